// The entry points that compare, select and gather.
#include "api/vector/request.h"
#include "diag/leniencies.h"
#include "isa/vector/gather.h"
#include "isa/vector/select.h"
#include "numeric/convert.h"

namespace jumar::abi::vector {
namespace {

using namespace api::vector;
using isa::vector::BitSource;
using isa::vector::IndexedMove;
using isa::vector::kBlockBytes;
using isa::vector::kRepeatBlocks;
using isa::vector::lanes_per_repeat;

// Before dav-3510 a comparison ignores the mask, and so leaves out the tail of a count.
Lanes whole_repeats(const Request& request, const Call& call, const Lanes& asked) {
  if (call.coverage != Coverage::Count)
    return Lanes::leading(asked.width, request.modes().mask_counts ? asked.repeats : request.repeats(),
                          asked.width);
  if (asked.empty() || asked.whole()) return asked;
  const bool compares_tail = request.has("compare_takes_mask");
  request.core()
      .warning(FindingKind::BadParameter, "the count of `{}` is {}, which does not fill whole repeats of {}",
               call.api, call.mask, asked.width)
      .note(compares_tail
                ? diag::note_on(diag::Leniency::TailOfCompare)
                : fmt::format("{} leaves the last {} elements uncompared", request.chip().id, asked.last_end))
      .fix("round the count up to a multiple of 256 bytes");
  return compares_tail ? asked : Lanes::leading(asked.width, asked.repeats - 1, asked.width);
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
  if (base % layout.bytes(1) != 0)
    request.core().error(FindingKind::Misaligned,
                         "the base address of `{}` is {}, which is not a multiple of the element size",
                         call.api, base);
  request.issue(IndexedMove(call.api, layout, index, lanes));
}

// In bytes: the gathered blocks and a block for each weight, or only a copy of the offsets.
uint64_t interpolation_scratch(const Request& request, uint64_t terms, bool weight_per_block) {
  const arch::Operation& rules = request.chip().operation("vector.BilinearInterpolation");
  const uint64_t blocks = terms * kRepeatBlocks;
  if (rules.has_form("scratch_for_blocks"))
    return (blocks + (weight_per_block ? blocks : terms)) * kBlockBytes;
  return rules.has_form("scratch_for_offsets") ? blocks * sizeof(uint32_t) : 0;
}

// Of `src0` only the start is known before the offsets are read.
void check_sources_apart(const Request& request, const isa::Instruction& instruction,
                         const isa::vector::Interpolate::Terms& terms) {
  const isa::Access &offsets = instruction.footprint[0], &weights = instruction.footprint[1];
  if (offsets.region.overlaps(weights.region)) request.warn_of_overlap(weights.operand, offsets.operand);
  for (const isa::Access* other : {&offsets, &weights})
    if (other->region.touches(terms.src.address, terms.src.address + kBlockBytes))
      request.warn_of_overlap(other->operand, "src0");
}

}  // namespace

void compare(const Call& call, Comparison comparison, const Argument& dst, const Argument& a,
             const Argument& b) {
  Request request(call);
  if (!request || !request.in_range("cmpMode", index_of(comparison), 0, index_of(Comparison::NotEqual)))
    return;
  const bool of_tensors = a.form == Form::Vector && b.form == Form::Vector;
  request.require(dst.form == Form::Absent          ? Key("vector.CompareToRegister")
                  : comparison == Comparison::Equal ? Key("vector.CompareEqual")
                  : of_tensors                      ? Key("vector.Compare")
                                                    : Key("vector.Compares"),
                  a.type);
  request.require_scalar_form(a, b);
  request.require_same_type(a, b);
  Lanes lanes = request.lanes(lanes_per_repeat(a.type));
  if (dst.form != Form::Absent && (call.coverage == Coverage::Count || !request.has("compare_takes_mask")))
    lanes = whole_repeats(request, call, lanes);
  const auto to = dst.form == Form::Absent ? std::nullopt : std::optional(request.place("dst", dst.tensor));
  const Source first = request.source("src0", a, lanes.width),
               second = request.source("src1", b, lanes.width);
  for (const Source& source : {first, second})
    if (to && source.is_vector())
      request.check_chain(Layout::of_bits("dst", *to, lanes.width / 8), source.layout, lanes);
  isa::vector::Compare instruction(call.api, comparison, to, first, second, lanes, request.results());
  if (!to) request.core().block_state<LeftBehind>().has_compare_mask = true;
  instruction.keeps_masked_bits = !request.has("compare_takes_mask");
  request.issue(std::move(instruction));
}

void select(const Call& call, const Argument& dst, const Argument& bits, bool advance, const Argument& a,
            const Argument& b) {
  Request request(call);
  if (!request) return;
  request.require("vector.Select", dst.type);
  request.require_scalar_form(a, b);
  request.require_same_type(dst, a);
  request.require_same_type(dst, b);
  if (bits.form != Form::Absent && !numeric::is_unsigned(bits.type) && request.is_users_basic_call())
    warn(call.api, "needs a `selMask` of an unsigned integer type");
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
  for (const Source* source : {&first, &second}) {
    request.check_overlap(to, *source, lanes);
    request.check_scalar_element(to, *source, lanes);
  }
  if (choice.layout) request.check_chain(to, *choice.layout, lanes);
  isa::vector::Select instruction(call.api, to, choice, first, second, lanes);
  // The call passes the scalar or the address of the bits through there, unless the program has done so
  // itself.
  if (advance && bits.form != Form::Absent && b.form != Form::Absent)
    instruction.reserved_bytes = kBlockBytes;
  request.issue(std::move(instruction));
}

void compress(const Call& call, const Argument& dst, const Argument& src, const Argument& pattern) {
  Request request(call);
  if (!request) return;
  const arch::Operation& rules = request.require("vector.GatherMask", src.type);
  const uint32_t width = lanes_per_repeat(src.type);
  request.in_range("repeatTimes", call.repeats, 0, UINT16_MAX);
  Lanes lanes = Lanes::leading(width, call.repeats, width);
  if (call.coverage == Coverage::Count) {
    if (call.mask == 0) warn(call.api, "needs a mask of at least 1 in Counter mode");
    const Lanes all = request.lanes(width);
    lanes = request.has("gather_mask_counts_all") ? all : Lanes::leading(call.mask, call.repeats, call.mask);
  }
  request.modes().mask_counts = false;

  BitSource bits;
  if (pattern.form == Form::Vector) {
    if ((!numeric::is_unsigned(pattern.type) || bits_of(pattern.type) != bits_of(src.type)) &&
        request.is_users_basic_call())
      warn(call.api, "needs a `src1Pattern` of the unsigned type that is as wide as the elements");
    bits.layout = Layout::of_bits("src1Pattern", request.place("src1Pattern", pattern.tensor),
                                  int64_t{kBlockBytes} * pattern.repeat_stride);
  } else if (request.in_range(rules, "src1Pattern", pattern.tensor.address) &&
             request.in_range("src1Pattern", pattern.tensor.address, 1, 7)) {
    constexpr std::array<uint8_t, 7> kPatterns = {0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};
    bits.fixed = isa::vector::first_lanes(128) / 0xff * kPatterns[pattern.tensor.address - 1];
  }
  if (lanes.empty()) request.results().kept = 0;
  const isa::Place to = request.place("dst", dst.tensor);
  const Layout from = request.layout("src0", src, width);
  // From the source's start or before it, the result never overtakes what is still to be read.
  if (!lanes.empty() && to.address > from.place.address &&
      to.address < from.place.address + from.extent(lanes))
    request.warn_of_overlap("dst", "src0");
  request.issue(isa::vector::Compress(call.api, to, from, bits, lanes, request.results()));
  request.note_result(Result::Kept, src.type);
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
  request.in_range("vRepeat", call.repeats, 1, Request::kMaxRepeats);
  request.core().check_range(call.api, "vROffset", interpolation.dst_step, 128, UINT16_MAX - 1);
  const Lanes lanes = request.lanes(lanes_per_repeat(dst.type));
  Layout to = request.destination(dst, lanes);
  to.repeat_step = to.bytes(interpolation.dst_step);
  if (to.repeat_step % kBlockBytes != 0) refuse(call.api, "needs a vROffset that is a multiple of 32 bytes");
  if (lanes.empty()) return;
  for (uint32_t block = 1; block * to.block_lanes < lanes.end && to.repeat_step > 0; ++block)
    if (const int64_t at = block * to.block_step;
        at > 0 && at % to.repeat_step == 0 && std::cmp_less(at / to.repeat_step, lanes.repeats))
      request.core().error(FindingKind::Overlap, "two vertical repeats of `{}` write the same block",
                           call.api);
  const isa::vector::Interpolate::Terms terms{
      request.place("src0", interpolation.src), request.place("src0Offset", interpolation.offsets),
      request.place("src1", interpolation.weights), static_cast<uint32_t>(interpolation.terms),
      interpolation.weight_per_block};
  isa::vector::Interpolate instruction(call.api, to, terms, lanes, request.conversion(dst.type, false));
  check_sources_apart(request, instruction, terms);
  instruction.cover_scratch(
      request.place("sharedTmpBuffer", interpolation.scratch),
      interpolation_scratch(request, instruction.work.repeats, interpolation.weight_per_block));
  request.issue(std::move(instruction));
}

}  // namespace jumar::abi::vector
