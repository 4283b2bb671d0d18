// The entry points that reduce.
#include "api/vector/request.h"
#include "isa/vector/reduce.h"
#include "numeric/convert.h"

namespace jumar::abi::vector {

using namespace api::vector;
using isa::vector::lanes_per_repeat;
using isa::vector::ReduceAll;

namespace {

const char* flaw_of_extreme(const Request& request, const Call& call, const Layout& src) {
  if (call.coverage != Coverage::Count && request.modes().mask_counts)
    return "has no result after a reduction in Counter mode";
  if (src.blocks_adjoin() && (src.repeat_step == isa::vector::kRepeatBytes || call.repeats == 1))
    return nullptr;
  return "has no result after a reduction whose source has gaps";
}

void note_extreme(const Request& request, const Call& call, Reduction reduction, DataType type,
                  const Layout& src) {
  request.note_result(Result::Extreme, type, flaw_of_extreme(request, call, src));
  request.core().block_state<LeftBehind>().extreme_is_maximum = reduction == Reduction::Max;
}

// The C API's pages ask for more than the basic API's do of the same instruction. `in_pairs` says that there
// must be room for a value and an index, whichever of them is asked for.
void check_for_c_api(const Request& request, const Call& call, const isa::vector::Reduce& instruction,
                     const Layout& src, Group group, bool in_pairs) {
  const Layout& dst = instruction.destination();
  const uintptr_t start = dst.place.address;
  const unsigned wanted = in_pairs ? src.bits / 4 : group == Group::Block ? isa::vector::kBlockBytes : 1;
  // What the instruction itself cannot take is an error, and is reported when it issues.
  if (start % wanted != 0 && start % dst.alignment == 0)
    request.core().warning(FindingKind::Misaligned, "the `dst` of `{}` is not aligned to {} bytes", call.api,
                           wanted);
  if (instruction.aliasing_with_source() == Aliasing::Shifted && start != src.place.address)
    request.check_overlap(dst, src, Aliasing::Shifted);
}

ReduceAll::Order order_of_sum(const Request& request, const Call& call, const Layout& src, const Lanes& lanes,
                              bool takes_count) {
  if (takes_count && request.has("reduce_sum_in_turn")) return ReduceAll::Order::InTurn;
  const bool counted = call.coverage == Coverage::Count || request.modes().mask_counts;
  const bool is_short = counted && lanes.repeats > 1 && lanes.repeats <= 4 && src.blocks_adjoin();
  return is_short && request.has("reduce_short_sums_by_lane") ? ReduceAll::Order::LanesFirst
                                                              : ReduceAll::Order::Tree;
}

}  // namespace

void reduce(const Call& call, Reduction reduction, Group group, const Argument& dst, const Argument& src,
            ReduceOrder order) {
  Request request(call);
  if (!request) return;
  const arch::Operation& rules = request.require(group == Group::Repeat  ? Key("vector.ReduceRepeat")
                                                 : group == Group::Block ? Key("vector.ReduceDataBlock")
                                                                         : Key("vector.ReducePairElem"),
                                                 src.type);
  const bool sums = reduction == Reduction::Sum;
  if (!sums && group == Group::Pair)
    request.core().not_on_this_chip("`ReducePairElem` with MAX or MIN", "ReduceType::SUM");
  if (sums && numeric::is_integer(src.type))
    api::require_types(request.core(), call.api, rules, dst.type, src.type);
  else
    request.require_same_type(dst, src);
  if (sums || group != Group::Repeat)
    order = ReduceOrder::OnlyValue;
  else if (order >= ReduceOrder::OnlyValue && !request.has("reduce_value_or_index"))
    request.core().not_on_this_chip(fmt::format("`{}` with only values, or only indices", call.api),
                                    "ORDER_VALUE_INDEX");
  if (!request.in_range("dstRepStride", dst.repeat_stride, 0, UINT16_MAX)) return;

  if (call.coverage == Coverage::Leading) request.check_not_empty("mask", call.mask);
  const Lanes lanes = request.lanes(lanes_per_repeat(src.type));
  const Layout from = request.layout("src", src, lanes.width);
  const isa::vector::Reduce::Output output{request.place("dst", dst.tensor), dst.repeat_stride,
                                           group == Group::Pair    ? 2
                                           : group == Group::Block ? from.block_lanes
                                                                   : lanes.width,
                                           order, request.has("reduce_fills_masked_groups")};
  isa::vector::Reduce instruction(call.api, {reduction, dst.type, request.conversion(dst.type, false)},
                                  output, from, lanes, request.results());
  const Aliasing aliasing = instruction.aliasing_with_source();
  if (aliasing == Aliasing::Chained) request.check_overlap(instruction.destination(), from, aliasing);
  if (!call.auto_synced)
    check_for_c_api(request, call, instruction, from, group, !sums && group == Group::Repeat);
  request.issue(std::move(instruction));
  if (!sums && group == Group::Repeat) note_extreme(request, call, reduction, dst.type, from);
}

void reduce_all(const Call& call, Reduction reduction, const Argument& dst, const Argument& src,
                const Operand& scratch, bool with_index) {
  Request request(call);
  if (!request) return;
  const bool sums = reduction == Reduction::Sum;
  request.require(sums ? Key("vector.ReduceSum") : Key("vector.ReduceMax"), src.type);
  if (call.coverage == Coverage::Leading) request.check_not_empty("mask", call.mask);
  const Lanes lanes = request.lanes(lanes_per_repeat(src.type), INT32_MAX);
  const Layout from = request.layout("src", src, lanes.width);
  ReduceAll::Output output{request.place("dst", dst.tensor), with_index};
  if (sums) output.order = order_of_sum(request, call, from, lanes, src.repeat_stride == kDense);
  if (sums ? output.order == ReduceAll::Order::Tree && lanes.repeats > 1
           : !request.has("reduce_extreme_in_registers"))
    output.scratch = request.place("sharedTmpBuffer", scratch);
  if (with_index && bits_of(src.type) == 16 && !lanes.empty() &&
      (lanes.repeats - 1) * lanes.width + lanes.last_end > UINT16_MAX + 1)
    refuse(call.api, "covers more than 65536 elements, but an index of this type has 16 bits");
  request.issue(ReduceAll(call.api, {reduction, dst.type, request.conversion(dst.type, false)}, output, from,
                          lanes, request.results()));
  if (!sums) return note_extreme(request, call, reduction, dst.type, from);
  request.note_result(
      Result::Sum, dst.type,
      src.repeat_stride == kDense ? nullptr : "has a result only after the ReduceSum that takes a count");
}

}  // namespace jumar::abi::vector
