// The entry points that compare, select and gather.
#include "api/vector/request.h"
#include "isa/vector/gather.h"
#include "isa/vector/select.h"

namespace jumar::abi::vector {
namespace {

using namespace api::vector;
using isa::vector::BitSource;
using isa::vector::IndexedMove;
using isa::vector::kBlockBytes;
using isa::vector::kRepeatBlocks;
using isa::vector::lanes_per_repeat;

// Before dav-3510 a comparison ignores the mask, and takes whole repeats.
Lanes whole_repeats(const Request& request, const Call& call, const Lanes& asked) {
  if (call.coverage != Coverage::Count)
    return Lanes::leading(asked.width, request.modes().mask_counts ? asked.repeats : request.repeats(),
                          asked.width);
  if (asked.empty() || asked.whole()) return asked;
  request.core()
      .warning(FindingKind::BadParameter, "the count of `{}` is {}, which does not fill whole repeats of {}",
               call.api, call.mask, asked.width)
      .note(fmt::format("{} leaves the last {} elements uncompared", request.chip().id, asked.last_end))
      .fix("round the count up to a multiple of 256 bytes");
  return Lanes::leading(asked.width, asked.repeats - 1, asked.width);
}

void move_by_index(const Call& call, Key operation, const Argument& regular, const Operand& indexed,
                   const Operand& offsets, uint32_t base, bool scatters) {
  Request request(call);
  if (!request) return;
  request.require(operation, regular.type);
  const Lanes lanes = request.lanes(std::min(lanes_per_repeat(regular.type), 128U));
  const IndexedMove::Index index{request.place(scatters ? "dst" : "src", indexed),
                                 request.place("offsets", offsets), base, scatters};
  const Layout layout = request.layout(scatters ? "src" : "dst", regular, lanes.width);
  if (layout.place.address == index.indexed.address + base && lanes.repeats > 1)
    request.core()
        .warning(FindingKind::Overlap, "`{}` works in place over several repeats", call.api)
        .note("a chip gives wrong values if a repeat reads what an earlier one wrote; Jumar reads all first")
        .fix("give the destination a buffer of its own, unless each offset stays within its repeat");
  request.issue(IndexedMove(call.api, layout, index, lanes));
}

}  // namespace

void compare(const Call& call, Comparison comparison, const Argument& dst, const Argument& a,
             const Argument& b) {
  Request request(call);
  if (!request || !request.in_range("cmpMode", index_of(comparison), 0, index_of(Comparison::NotEqual)))
    return;
  request.require(comparison == Comparison::Equal ? Key("vector.CompareEqual") : Key("vector.Compare"),
                  a.type);
  Lanes lanes = request.lanes(lanes_per_repeat(a.type));
  if (!request.has("compare_takes_mask") && dst.form != Form::Absent)
    lanes = whole_repeats(request, call, lanes);
  const auto to = dst.form == Form::Absent ? std::nullopt : std::optional(request.place("dst", dst.tensor));
  request.issue(isa::vector::Compare(call.api, comparison, to, request.source("src0", a, lanes.width),
                                     request.source("src1", b, lanes.width), lanes, request.results()));
}

void select(const Call& call, const Argument& dst, const Argument& bits, bool advance, const Argument& a,
            const Argument& b) {
  Request request(call);
  if (!request) return;
  request.require("vector.Select", dst.type);
  const Lanes lanes = request.lanes(lanes_per_repeat(dst.type));
  const auto held =
      bits.form == Form::Absent || b.form == Form::Absent ? request.settled_results().compare_mask : 0;
  BitSource choice{std::nullopt, held};
  if (bits.form != Form::Absent || advance) {
    const Operand table = bits.form != Form::Absent
                              ? bits.tensor
                              : Operand{.address = static_cast<uint32_t>(held), .space = Space::UB};
    choice.layout =
        Layout::of_bits("selMask", request.place("selMask", table), advance ? lanes.width / 8 : 0);
  }
  const Layout to = request.destination(dst, lanes);
  const Source first = request.source("src0", a, lanes.width);
  const Source second =
      request.source("src1", b.form == Form::Absent ? scalar_argument(dst.type, held) : b, lanes.width);
  request.check_overlap(to, first, lanes);
  request.check_overlap(to, second, lanes);
  request.issue(isa::vector::Select(call.api, to, choice, first, second, lanes));
}

void compress(const Call& call, const Argument& dst, const Argument& src, const Argument& pattern) {
  Request request(call);
  if (!request) return;
  const arch::Operation& rules = request.require("vector.GatherMask", src.type);
  const uint32_t width = lanes_per_repeat(src.type);
  request.in_range("repeatTimes", call.repeats, 0, UINT16_MAX);
  Lanes lanes = Lanes::leading(width, call.repeats, width);
  if (call.coverage == Coverage::Count) {
    const Lanes all = request.lanes(width);
    lanes = request.has("gather_mask_counts_all") ? all : Lanes::leading(call.mask, call.repeats, call.mask);
  }
  request.modes().mask_counts = false;

  BitSource bits;
  if (pattern.form == Form::Vector) {
    bits.layout = Layout::of_bits("src1Pattern", request.place("src1Pattern", pattern.tensor),
                                  int64_t{kBlockBytes} * pattern.repeat_stride);
  } else if (request.in_range(rules, "src1Pattern", pattern.tensor.address) &&
             request.in_range("src1Pattern", pattern.tensor.address, 1, 7)) {
    constexpr std::array<uint8_t, 7> kPatterns = {0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};
    bits.fixed = isa::vector::first_lanes(128) / 0xff * kPatterns[pattern.tensor.address - 1];
  }
  if (lanes.empty()) request.results().kept = 0;
  request.issue(isa::vector::Compress(call.api, request.place("dst", dst.tensor),
                                      request.layout("src0", src, width), bits, lanes, request.results()));
}

void gather(const Call& call, const Argument& dst, const Operand& src, const Operand& offsets,
            uint32_t base) {
  move_by_index(call, "vector.Gather", dst, src, offsets, base, false);
}

void scatter(const Call& call, const Operand& dst, const Argument& src, const Operand& offsets,
             uint32_t base) {
  move_by_index(call, "vector.Scatter", src, dst, offsets, base, true);
}

void gather_blocks(const Call& call, const Argument& dst, const Operand& src, const Operand& offsets) {
  Request request(call);
  if (!request) return;
  request.require("vector.Gatherb", dst.type);
  Layout blocks = request.layout("dst", dst, lanes_per_repeat(dst.type));
  blocks.bits = 8 * kBlockBytes;
  blocks.block_lanes = 1;
  blocks.block_step = std::max<int64_t>(blocks.block_step, kBlockBytes);
  request.issue(IndexedMove(call.api, blocks,
                            {request.place("src", src), request.place("offset", offsets), 0, false},
                            Lanes::leading(kRepeatBlocks, request.repeats(), kRepeatBlocks)));
}

void interpolate(const Call& call, const Argument& dst, const Interpolation& interpolation) {
  Request request(call);
  if (!request) return;
  request.require("vector.BilinearInterpolation", dst.type);
  request.in_range("hRepeat", interpolation.terms, 1, Request::kMaxRepeats);
  const Lanes lanes = request.lanes(lanes_per_repeat(dst.type));
  const isa::vector::Interpolate::Terms terms{
      request.place("src0", interpolation.src), request.place("src0Offset", interpolation.offsets),
      request.place("src1", interpolation.weights), static_cast<uint32_t>(interpolation.terms),
      interpolation.weight_per_block};
  request.issue(isa::vector::Interpolate(call.api, request.destination(dst, lanes), terms, lanes,
                                         request.conversion(dst.type, false)));
}

}  // namespace jumar::abi::vector
