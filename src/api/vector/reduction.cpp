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
  const Arch arch = request.arch();
  request.require({kHalfFloat, kHalfFloat, kHalfFloat | (group == Group::Repeat ? kInt16s | kInt32s : 0)},
                  src.type);
  const bool sums = reduction == Reduction::Sum;
  if (dst.type != src.type && !(sums && numeric::is_integer(src.type) && (set_of(dst.type) & kInt32s) != 0))
    request.core().not_on_this_chip(fmt::format("`{}` from {} to {}", call.api, src.type, dst.type));
  if (sums || group != Group::Repeat)
    order = ReduceOrder::OnlyValue;
  else if (arch == Arch::Dav2002 && order >= ReduceOrder::OnlyValue)
    request.core().not_on_this_chip(fmt::format("`{}` with only values, or only indices", call.api),
                                    "ORDER_VALUE_INDEX");
  if (!request.in_range("dstRepStride", dst.repeat_stride, 0, UINT16_MAX)) return;

  const Lanes lanes = request.lanes(lanes_per_repeat(src.type));
  const Layout from = request.layout("src", src, lanes.width);
  const isa::vector::Reduce::Output output{request.place("dst", dst.tensor), dst.repeat_stride,
                                           group == Group::Pair    ? 2
                                           : group == Group::Block ? from.block_lanes
                                                                   : lanes.width,
                                           order, arch == Arch::Dav3510};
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
  request.require({kHalfFloat, kHalfFloat, kHalfFloat | kInt64s | (sums ? 0 : kInt16s | kInt32s)}, src.type);
  const Lanes lanes = request.lanes(lanes_per_repeat(src.type), INT32_MAX);
  isa::vector::ReduceAll::Output output{request.place("dst", dst.tensor), with_index};
  output.sums_in_turn = sums && request.arch() == Arch::Dav2201 && src.repeat_stride == kDense;
  if (!output.sums_in_turn && (sums || request.arch() != Arch::Dav3510) && lanes.repeats > 1)
    output.scratch = request.place("sharedTmpBuffer", scratch);
  request.issue(isa::vector::ReduceAll(call.api, {reduction, dst.type, request.conversion(dst.type, false)},
                                       output, request.layout("src", src, lanes.width), lanes,
                                       request.results()));
}

}  // namespace jumar::abi::vector
