// The entry points that broadcast, transpose, interleave and sort.
#include "api/vector/request.h"
#include "api/vector/value_rule.h"
#include "diag/leniencies.h"
#include "isa/vector/rearrange.h"
#include "isa/vector/sort.h"
#include "numeric/convert.h"

namespace jumar::abi::vector {
namespace {

using namespace api::vector;
using isa::vector::kBlockBytes;
using isa::vector::kRepeatBlocks;
using isa::vector::lanes_per_repeat;
using isa::vector::Rearrange;

Layout plain(Request& request, const char* name, const Operand& tensor, DataType type) {
  return request.layout(name, {tensor, type}, lanes_per_repeat(type));
}

// Whether a repeat of Brcb writes where a later one has its eight values.
bool overwrites_later_values(const Layout& to, const Layout& from, int64_t repeats) {
  const int64_t values = kRepeatBlocks * to.bytes(1), gap = to.place.address - from.place.address;
  for (int64_t repeat = 0; repeat + 1 < repeats; ++repeat)
    for (int64_t block = 0; block < kRepeatBlocks; ++block) {
      const int64_t written = gap + repeat * to.repeat_step + block * to.block_step;
      if (written < repeats * values && written + kBlockBytes > (repeat + 1) * values) return true;
    }
  return false;
}

void issue_apart(Request& request, Rearrange instruction) {
  if (instruction.overwrites_source()) request.report_overlap();
  request.issue(std::move(instruction));
}

Rearrange::Move transposing(Request& request, const Argument& dst, const Operand& src, int64_t batches,
                            int64_t rows, int64_t columns) {
  const int64_t size = numeric::bytes_of(dst.type), matrix = rows * columns * size;
  const auto axis = [](int64_t count, int64_t dst_step, int64_t src_step) {
    return Rearrange::Axis{static_cast<uint64_t>(count), dst_step, src_step};
  };
  return {
      plain(request, "dst", dst.tensor, dst.type),
      plain(request, "src", src, dst.type),
      static_cast<uint32_t>(size),
      {axis(rows, size, columns * size), axis(columns, rows * size, size), axis(batches, matrix, matrix)}};
}

// A repeat of a sort writes more than it reads, so in place it overwrites what the next one needs.
void issue_sort(Request& request, isa::vector::SortGroups instruction, bool may_replace_source) {
  const isa::Access& dst = instruction.footprint.back();
  for (const isa::Access& src : instruction.footprint) {
    if (src.writes() || instruction.work.repeats == 0 || !dst.region.overlaps(src.region)) continue;
    const int64_t repeats = instruction.work.repeats, gap = dst.place.address - src.place.address;
    const int64_t written = dst.region.bytes() / repeats, read = src.region.bytes() / repeats;
    bool harms = false;
    for (int64_t repeat = 1; repeat < repeats; ++repeat)
      harms |= gap < (repeat + 1) * read && gap + repeat * written > repeat * read;
    if (harms)
      request.report_overlap();
    else if (!may_replace_source || gap != 0)
      request.warn_of_overlap("dst", src.operand);
  }
  request.issue(std::move(instruction));
}

// An operand that misses even a block is reported as it is for any instruction.
void check_starts_on_repeats(const Request& request, const isa::Instruction& sort) {
  constexpr auto kLeniency = diag::Leniency::UnalignedSort;
  for (const isa::Access& access : sort.footprint) {
    const uint64_t bytes = access.region.bytes() / sort.work.repeats, past = access.place.address % bytes;
    if (past != 0 && past % kBlockBytes == 0)
      request.core()
          .report(FindingKind::Misaligned, diag::severity_of(kLeniency),
                  "the `{}` of `{}` is not aligned to {} bytes", access.operand, sort.name, bytes)
          .note(diag::note_on(kLeniency));
  }
}

Rearrange::Move reversed(Rearrange::Move move) {
  std::swap(move.dst, move.src);
  for (Rearrange::Axis& axis : move.axes) std::swap(axis.dst_step, axis.src_step);
  return move;
}

void weave(const Call& call, const Strands& strands, bool joins) {
  Request request(call);
  if (!request) return;
  request.require("vector.Interleave", strands.type);
  if (!request.in_range("count", call.mask, 0, INT32_MAX)) return;
  if (call.mask % 2 != 0 && !strands.one_tensor) refuse(call.api, "needs an even count");
  const int64_t size = numeric::bytes_of(strands.type), count = call.mask;
  const std::array<const char*, 4> names = {"src0", "src1", "dst0", "dst1"};
  std::vector<Rearrange::Move> moves;
  for (const int64_t part : {0, 1})
    for (const int64_t strand : {0, 1}) {
      // The strand's elements whose places in the whole fall in this part.
      const int64_t first = (part * count - strand + 1) / 2, end = ((part + 1) * count - strand + 1) / 2;
      Layout whole = plain(request, names[2 * joins + part], strands.whole[part], strands.type);
      Layout single =
          plain(request, names[2 * !joins + strand], strand == 0 ? strands.even : strands.odd, strands.type);
      whole = whole.advanced((2 * first + strand - part * count) * size);
      single = single.advanced(first * size);
      if (part > 0 && strands.one_tensor) whole.alignment = size;
      const Rearrange::Move join{whole,
                                 single,
                                 static_cast<uint32_t>(size),
                                 {{{static_cast<uint64_t>(end - first), 2 * size, size}}}};
      moves.push_back(joins ? join : reversed(join));
    }
  const auto [first, second] =
      joins ? std::tie(strands.whole[0], strands.whole[1]) : std::tie(strands.even, strands.odd);
  if (std::abs(static_cast<int64_t>(first.address - second.address)) < count * size)
    request.core().error(FindingKind::Overlap, "the two destinations of `{}` overlap", call.api);
  issue_apart(request, Rearrange(call.api, Opcode::Interleave, std::move(moves)));
}

void move_proposal_field(const Call& call, DataType type, const Operand& proposals, const Operand& values,
                         int field, bool sets) {
  Request request(call);
  if (!request) return;
  request.require("vector.ProposalConcat", type);
  request.in_range("modeNumber", field, 0, 5);
  const int64_t size = numeric::bytes_of(type);
  Layout fields = plain(request, sets ? "dst" : "src", proposals, type);
  fields = fields.advanced(field * size);
  const Rearrange::Move set{fields,
                            plain(request, sets ? "src" : "dst", values, type),
                            static_cast<uint32_t>(size),
                            {{{16 * request.repeats(), 8 * size, size}}}};
  request.issue(Rearrange(call.api, Opcode::ProposalField, {sets ? set : reversed(set)}));
}

}  // namespace

void broadcast_to_blocks(const Call& call, const Argument& dst, const Operand& src) {
  Request request(call);
  if (!request) return;
  request.require("vector.Brcb", dst.type);
  const uint32_t width = lanes_per_repeat(dst.type);
  Layout to = request.destination(dst, Lanes::leading(width, 1, width));
  to.block_step = std::max<int64_t>(to.block_step, kBlockBytes);
  Layout from = plain(request, "src", src, dst.type);
  from.rounding = kBlockBytes;
  const int64_t size = to.bytes(1);
  const Rearrange::Move move{to,
                             from,
                             static_cast<uint32_t>(size),
                             {{{to.block_lanes, size, 0},
                               {kRepeatBlocks, to.block_step, size},
                               {request.repeats(), to.repeat_step, kRepeatBlocks * size}}}};
  Rearrange instruction(call.api, Opcode::Brcb, {move});
  // One repeat reads its eight values before it writes.
  if (instruction.overwrites_source() && overwrites_later_values(to, from, request.repeats()))
    request.report_overlap();
  else if (to.place.address == from.place.address && request.repeats() > 0)
    request.warn_of_overlap("dst", "src");
  if (request.has("brcb_uses_reserved_ub")) instruction.reserved_bytes = kBlockBytes;
  request.issue(std::move(instruction));
}

void transpose(const Call& call, const Argument& dst, const Operand& src, bool with_params) {
  Request request(call);
  if (!request) return;
  request.require(with_params ? Key("vector.TransposeWithParams") : Key("vector.Transpose"), dst.type);
  const Rearrange::Move move = transposing(request, dst, src, 1, 16, 16);
  Rearrange instruction(call.api, Opcode::Transpose, {move});
  if (instruction.overwrites_source() && move.dst.place.address != move.src.place.address)
    request.warn_of_overlap("dst", "src");
  request.issue(std::move(instruction));
}

void transpose_images(const Call& call, const Argument& dst, const Operand& src, const Images& images) {
  Request request(call);
  if (!request) return;
  const arch::Operation& rules = request.require("vector.TransposeImages", dst.type);
  // The sizes count pairs of 4-bit elements.
  if (bits_of(dst.type) == 4) return transpose_images(call, {dst.tensor, DataType::UInt8}, src, images);
  request.in_range("cSize", images.channels, 0, 4095);
  request.in_range("hSize * wSize", images.pixels, 0, 4095);
  const int64_t size = numeric::bytes_of(dst.type);
  if (images.pixels * size % kBlockBytes != 0)
    refuse(call.api, "needs hSize * wSize elements to fill whole blocks of 32 bytes");
  Rearrange instruction(call.api, Opcode::Transpose,
                        {images.to_channels_last
                             ? transposing(request, dst, src, images.count, images.channels, images.pixels)
                             : transposing(request, dst, src, images.count, images.pixels, images.channels)});
  const int64_t squares = images.to_channels_last ? images.channels + 2 : 2 * images.channels + 1;
  if (rules.has_form("scratch"))
    instruction.cover_scratch(request.place("sharedTmpBuffer", images.scratch),
                              squares * (size == 1 ? 32 : 16) * kBlockBytes);
  issue_apart(request, std::move(instruction));
}

void transpose_blocks(const Call& call, const BlockLists& lists) {
  Request request(call);
  if (!request) return;
  request.require("vector.TransDataTo5HD", lists.type);
  const uint64_t repeats = request.repeats();
  const auto side = [&](const char* name, const Operand* blocks, int64_t stride, bool upper_half) {
    isa::vector::TransposeBlocks::Side result{{}, stride * kBlockBytes};
    // A single repeat starts one stride on.
    const int64_t skipped = (repeats == 1 ? result.repeat_step : 0) +
                            (upper_half && bits_of(lists.type) == 8 ? kBlockBytes / 2 : 0);
    for (size_t block = 0; block < result.blocks.size(); ++block)
      result.blocks[block] = request.place(name, blocks[block]) + skipped;
    return result;
  };
  isa::vector::TransposeBlocks instruction(
      call.api, lists.type, side("dstList", lists.dst, lists.dst_repeat_stride, lists.dst_upper_half),
      side("srcList", lists.src, lists.src_repeat_stride, lists.src_upper_half), repeats);
  const Aliasing aliasing = instruction.aliasing();
  if (aliasing == Aliasing::Shifted) request.warn_of_overlap("dstList", "srcList");
  if (aliasing == Aliasing::Chained)
    request.core().error(FindingKind::Overlap,
                         "`{}` overwrites a block of its `srcList` before a later repeat has read it",
                         call.api);
  request.issue(std::move(instruction));
}

void interleave(const Call& call, const Strands& strands) { weave(call, strands, true); }
void deinterleave(const Call& call, const Strands& strands) { weave(call, strands, false); }

void sort_32(const Call& call, const Argument& dst, const Operand& scores, const Operand& indices,
             bool starts_on_repeats) {
  Request request(call);
  if (!request) return;
  request.require("vector.Sort32", dst.type);
  isa::vector::SortGroups instruction(call.api, dst.type, request.place("dst", dst.tensor),
                                      request.place("src0", scores), request.place("src1", indices),
                                      request.repeats());
  if (starts_on_repeats && instruction.work.repeats > 0) check_starts_on_repeats(request, instruction);
  issue_sort(request, std::move(instruction), false);
}

void sort_16_proposals(const Call& call, const Argument& dst, const Operand& src) {
  Request request(call);
  if (!request) return;
  request.require("vector.RpSort16", dst.type);
  issue_sort(request,
             isa::vector::SortGroups(call.api, dst.type, request.place("dst", dst.tensor),
                                     request.place("src", src), std::nullopt, request.repeats()),
             true);
}

void set_proposal_field(const Call& call, const Argument& dst, const Operand& src, int field) {
  move_proposal_field(call, dst.type, dst.tensor, src, field, true);
}

void get_proposal_field(const Call& call, const Argument& dst, const Operand& src, int field) {
  move_proposal_field(call, dst.type, src, dst.tensor, field, false);
}

void merge(const Call& call, const Argument& dst, const MergeLists& lists) {
  using isa::vector::RecordFormat;
  Request request(call);
  if (!request) return;
  request.require(lists.proposals ? Key("vector.MrgSort4") : Key("vector.MrgSort"), dst.type);
  if (lists.valid != 3 && lists.valid != 7 && lists.valid != 15)
    request.core().error(FindingKind::BadParameter, "`{}` has a validBit of {}, which is not 3, 7 or 15",
                         call.api, lists.valid);
  if (lists.proposals) request.in_range("repeatTimes", call.repeats, 1, Request::kMaxRepeats);
  isa::vector::Merge::Lists merging{{}, {}, request.repeats(), lists.stop_when_one_ends};
  for (size_t list = 0; list < merging.starts.size(); ++list) {
    if (((lists.valid >> list) & 1) == 0 || !request.in_range("elementLengths", lists.lengths[list], 0, 4095))
      continue;
    merging.starts[list] = request.place("src", lists.lists[list]);
    merging.lengths[list] = lists.lengths[list];
  }
  const RecordFormat format =
      lists.proposals ? RecordFormat::proposal(dst.type) : RecordFormat::indexed(dst.type);
  const auto has_gap = [&](const isa::Place& one, const isa::Place& next) {
    return next.address != one.address + lists.lengths[0] * format.bytes;
  };
  if (merging.repeats > 1 &&
      (lists.stop_when_one_ends ||
       std::ranges::adjacent_find(merging.starts, has_gap) != merging.starts.end() ||
       std::count(merging.lengths.begin(), merging.lengths.end(), lists.lengths[0]) != 4)) {
    request.core().warning(
        FindingKind::BadParameter,
        "`{}` repeats only with four adjoining lists of one length and no suspension, so it runs once",
        call.api);
    merging.repeats = 1;
  }
  isa::vector::Merge instruction(call.api, format, request.place("dst", dst.tensor), merging,
                                 request.results());
  if (instruction.overwrites_source()) request.report_overlap();
  request.issue(WithValueRule<isa::vector::Merge>(
      std::move(instruction), request.core(), "each list to be sorted by falling score",
      [](const isa::vector::Merge& it) { return it.origin == isa::Origin::User && it.has_unsorted_list(); }));
  request.note_result(
      Result::Merged, dst.type,
      lists.stop_when_one_ends ? nullptr : "has a result only after a merge with ifExhaustedSuspension");
}

}  // namespace jumar::abi::vector
