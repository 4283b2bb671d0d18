// The entry points that broadcast, transpose, interleave and sort.
#include "api/vector/request.h"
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
      if (part > 0) whole.alignment = size;  // it may be the second half of one tensor
      const Rearrange::Move join{whole,
                                 single,
                                 static_cast<uint32_t>(size),
                                 {{{static_cast<uint64_t>(end - first), 2 * size, size}}}};
      moves.push_back(joins ? join : reversed(join));
    }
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
  const Layout to = request.destination(dst, Lanes::leading(width, 1, width));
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
  // One repeat reads its eight values before it writes, and working programs rely on that.
  if (instruction.overwrites_source() && overwrites_later_values(to, from, request.repeats()))
    request.report_overlap();
  request.issue(std::move(instruction));
}

void transpose(const Call& call, const Argument& dst, const Operand& src, int64_t batches, int64_t rows,
               int64_t columns) {
  Request request(call);
  if (!request) return;
  request.require("vector.Transpose", dst.type);
  request.in_range("rows", rows, 0, 4095);
  request.in_range("columns", columns, 0, 4095);
  const int64_t size = numeric::bytes_of(dst.type), matrix = rows * columns * size;
  const auto axis = [](int64_t count, int64_t dst_step, int64_t src_step) {
    return Rearrange::Axis{static_cast<uint64_t>(count), dst_step, src_step};
  };
  const Rearrange::Move move{
      plain(request, "dst", dst.tensor, dst.type),
      plain(request, "src", src, dst.type),
      static_cast<uint32_t>(size),
      {axis(rows, size, columns * size), axis(columns, rows * size, size), axis(batches, matrix, matrix)}};
  Rearrange instruction(call.api, Opcode::Transpose, {move});
  if (batches == 1 && rows == 16 && columns == 16) return request.issue(std::move(instruction));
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
  request.issue(isa::vector::TransposeBlocks(
      call.api, lists.type, side("dstList", lists.dst, lists.dst_repeat_stride, lists.dst_upper_half),
      side("srcList", lists.src, lists.src_repeat_stride, lists.src_upper_half), repeats));
}

void interleave(const Call& call, const Strands& strands) { weave(call, strands, true); }
void deinterleave(const Call& call, const Strands& strands) { weave(call, strands, false); }

void sort_32(const Call& call, const Argument& dst, const Operand& scores, const Operand& indices) {
  Request request(call);
  if (!request) return;
  request.require("vector.Sort32", dst.type);
  request.issue(isa::vector::SortGroups(call.api, dst.type, request.place("dst", dst.tensor),
                                        request.place("src0", scores), request.place("src1", indices),
                                        request.repeats()));
}

void sort_16_proposals(const Call& call, const Argument& dst, const Operand& src) {
  Request request(call);
  if (!request) return;
  request.require("vector.RpSort16", dst.type);
  request.issue(isa::vector::SortGroups(call.api, dst.type, request.place("dst", dst.tensor),
                                        request.place("src", src), std::nullopt, request.repeats()));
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
  isa::vector::Merge::Lists merging{{}, {}, request.repeats(), lists.stop_when_one_ends};
  for (size_t list = 0; list < merging.starts.size(); ++list) {
    if (((lists.valid >> list) & 1) == 0 || !request.in_range("elementLengths", lists.lengths[list], 0, 4095))
      continue;
    merging.starts[list] = request.place("src", lists.lists[list]);
    merging.lengths[list] = lists.lengths[list];
  }
  if (merging.repeats > 1 &&
      (lists.stop_when_one_ends ||
       std::count(merging.lengths.begin(), merging.lengths.end(), lists.lengths[0]) != 4)) {
    request.core().warning(
        FindingKind::BadParameter,
        "`{}` repeats only with four lists of one length and no suspension, so it runs once", call.api);
    merging.repeats = 1;
  }
  isa::vector::Merge instruction(
      call.api, lists.proposals ? RecordFormat::proposal(dst.type) : RecordFormat::indexed(dst.type),
      request.place("dst", dst.tensor), merging, request.results());
  if (instruction.overwrites_source()) request.report_overlap();
  request.issue(std::move(instruction));
}

}  // namespace jumar::abi::vector
