// The entry points that reduce.
#include "api/vector/request.h"
#include "isa/vector/reduce.h"
#include "numeric/convert.h"

namespace jumar::abi::vector {

using namespace api::vector;
using isa::vector::lanes_per_repeat;

void reduce(const Call& call, Reduction reduction, Group group, const Argument& dst, const Argument& src,
            ReduceOrder order) {
  Request request(call);
  if (!request) return;
  request.require(group == Group::Repeat  ? Key("vector.ReduceRepeat")
                  : group == Group::Block ? Key("vector.ReduceDataBlock")
                                          : Key("vector.ReducePairElem"),
                  src.type);
  const bool sums = reduction == Reduction::Sum;
  if (dst.type != src.type &&
      !(sums && numeric::is_integer(src.type) && numeric::is_integer(dst.type) && bits_of(dst.type) == 32))
    request.core().not_on_this_chip(fmt::format("`{}` from {} to {}", call.api, src.type, dst.type));
  if (sums || group != Group::Repeat)
    order = ReduceOrder::OnlyValue;
  else if (order >= ReduceOrder::OnlyValue && !request.has("reduce_value_or_index"))
    request.core().not_on_this_chip(fmt::format("`{}` with only values, or only indices", call.api),
                                    "ORDER_VALUE_INDEX");
  if (!request.in_range("dstRepStride", dst.repeat_stride, 0, UINT16_MAX)) return;

  const Lanes lanes = request.lanes(lanes_per_repeat(src.type));
  const Layout from = request.layout("src", src, lanes.width);
  const isa::vector::Reduce::Output output{request.place("dst", dst.tensor), dst.repeat_stride,
                                           group == Group::Pair    ? 2
                                           : group == Group::Block ? from.block_lanes
                                                                   : lanes.width,
                                           order, request.has("reduce_fills_masked_groups")};
  isa::vector::Reduce instruction(call.api, {reduction, dst.type, request.conversion(dst.type, false)},
                                  output, from, lanes, request.results());
  if (instruction.aliasing_with_source() == Aliasing::Chained)
    request.check_overlap(instruction.destination(), from, Aliasing::Chained);
  request.issue(std::move(instruction));
}

void reduce_all(const Call& call, Reduction reduction, const Argument& dst, const Argument& src,
                const Operand& scratch, bool with_index) {
  Request request(call);
  if (!request) return;
  const bool sums = reduction == Reduction::Sum;
  request.require(sums ? Key("vector.ReduceSum") : Key("vector.ReduceMax"), src.type);
  const Lanes lanes = request.lanes(lanes_per_repeat(src.type), INT32_MAX);
  isa::vector::ReduceAll::Output output{request.place("dst", dst.tensor), with_index};
  output.sums_in_turn = sums && request.has("reduce_sum_in_turn") && src.repeat_stride == kDense;
  if (!output.sums_in_turn && (sums || !request.has("reduce_extreme_in_registers")) && lanes.repeats > 1)
    output.scratch = request.place("sharedTmpBuffer", scratch);
  request.issue(isa::vector::ReduceAll(call.api, {reduction, dst.type, request.conversion(dst.type, false)},
                                       output, request.layout("src", src, lanes.width), lanes,
                                       request.results()));
}

}  // namespace jumar::abi::vector
