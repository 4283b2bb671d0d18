// Copies that change the order of their elements.
#include <algorithm>

#include "api/copy/call.h"
#include "api/copy/relay.h"
#include "api/core/allocation.h"
#include "isa/copy/copies.h"

namespace jumar::abi {
namespace {

using api::MoveCall;
using isa::kBlockBytes;
using enum Space;

constexpr int64_t kMaxMatrices = 4095, kMaxRows = 16384;

struct NddmaCache {
  uint32_t invalidations = 0;
};

// A stride that is never taken does no harm in this run.
void check_stride(MoveCall& call, const char* api, const char* name, int64_t value, int64_t high,
                  bool is_taken) {
  if (is_taken) return call.range(name, value, 1, high);
  if ((value < 1 || value > high) && call.core().origin() == isa::Origin::User)
    call.core().warning(FindingKind::BadParameter,
                        "`{}` of `{}` is {}, outside its range of 1 to {}, though this copy does not use it",
                        name, api, value, high);
}

// The page of the copy to UB gives each stride a range whether it is taken or not. Its own example passes
// 0 for an idle dstNzMatrixStride.
void check_idle_strides(MoveCall& call, const Transfer& transfer, const NdToNz& shape) {
  const auto idle = [&](const char* name, int64_t value, int64_t high) {
    check_stride(call, transfer.api, name, value, high, false);
  };
  if (shape.rows == 1) idle("srcDValue", shape.src_pitch, UINT16_MAX);
  if (shape.rows == 1) idle("dstNzNStride", shape.dst_row_stride, kMaxRows);
  if (shape.columns * transfer.element_bytes <= kBlockBytes)
    idle("dstNzC0Stride", shape.dst_column_stride, kMaxRows);
}

void check(MoveCall& call, const NdToNz& shape, int64_t element) {
  const arch::Operation& rules = call.chip().operation("copy.Nd2Nz");
  call.range("ndNum", shape.matrices, 0, kMaxMatrices);
  call.range("nValue", shape.rows, 0, kMaxRows);
  call.range(rules, "dValue", shape.columns);
  // A stride that is never taken may be anything.
  if (shape.matrices > 1) call.range(rules, "srcNdMatrixStride", shape.src_matrix_stride);
  if ((shape.column_major ? shape.columns : shape.rows) > 1) call.range(rules, "srcDValue", shape.src_pitch);
  if (shape.small_c0) return;
  if (shape.columns * element > kBlockBytes)
    call.range("dstNzC0Stride", shape.dst_column_stride, 1, kMaxRows);
  if (shape.rows > 1) call.range("dstNzNStride", shape.dst_row_stride, 1, kMaxRows);
}

void issue_nd_to_nz(MoveCall& call, const NdToNz& given, int64_t element, int64_t src_pitch_bytes) {
  if (given.matrices <= 0 || given.rows <= 0 || given.columns <= 0) return;
  isa::NdToNzCopy::Shape shape{
      .rows = given.rows,
      .columns = given.columns,
      .src_pitch = src_pitch_bytes,
      .column_major = given.column_major,
      .dst_row_step = given.dst_row_stride * kBlockBytes,
      .dst_column_step = given.dst_column_stride * kBlockBytes,
      .matrices = {given.matrices, given.src_matrix_stride * element, given.dst_matrix_stride * element}};
  constexpr int64_t kSmallC0 = 4;
  if (given.small_c0 && given.columns <= kSmallC0) shape.cell_bytes = shape.dst_row_step = kSmallC0 * element;
  call.lands_once(shape.cell_bytes,
                  {{shape.rows, 1, shape.dst_row_step},
                   {divide_up(shape.columns * element, shape.cell_bytes), 1, shape.dst_column_step},
                   shape.matrices},
                  "dstNzC0Stride or dstNzMatrixStride");
  call.issue(isa::NdToNzCopy(call.endpoints(), shape));
}

void require_scratch(MoveCall& call, const Transfer& transfer, int64_t bytes) {
  if (const int64_t free = api::free_bytes(call.core(), UB); free < bytes)
    call.core().error(FindingKind::OutOfBounds, "`{}` needs {} bytes of UB as scratch, but only {} are free",
                      transfer.api, bytes, free);
}

// The vector core lays the matrix out in the UB that the TPipe has left, and sends it to GM from there.
void stage_as_nz(MoveCall& call, const Transfer& transfer, const NdToNz& shape) {
  const int64_t element = transfer.element_bytes, row = round_up(shape.columns * element, kBlockBytes);
  const int64_t scratch =
      ((row / kBlockBytes - 1) * shape.dst_column_stride + (shape.rows - 1) * shape.dst_row_stride + 1) *
      kBlockBytes;
  const auto [out, in] = api::legs_of(call, transfer, shape.rows * row);
  require_scratch(call, transfer, scratch);
  copy_strided(out, shape.columns * element, {uint64_t(shape.rows), shape.src_pitch * element, row}, {});
  NdToNz staged = shape;
  staged.src_pitch = row / element;
  copy_nd_to_nz(in, staged);
}

// How one side of a sliced copy walks an axis.
struct Walk {
  int64_t pieces, step, offset;
};

Walk walk_of(const Slice& slice, int64_t piece, int64_t index_bytes) {
  const int64_t period = piece + slice.gap;
  return {(int64_t{slice.last} - slice.first + 1 + slice.gap) / period, period * index_bytes,
          slice.first * index_bytes};
}

void check(MoveCall& call, const char* api, const Slice& slice, uint32_t axis, int64_t piece) {
  if (axis > 0) call.range("burstLen of an outer axis", slice.length, 1, 1);
  call.range("endIndex", slice.last, 0, slice.extent);
  if (slice.first >= slice.last ||
      (int64_t{slice.last} - slice.first + 1 + slice.gap) % (piece + slice.gap) != 0)
    call.core().warning(
        FindingKind::BadParameter,
        "on axis {}, `{}` needs endIndex to be the last index of a piece, and past startIndex", axis, api);
}

// With ascending strides the axes may not even interleave.
void check_destination(MoveCall& call, std::span<const Axes::Axis> axes) {
  isa::Loops written;
  int64_t extent = 1, last_stride = 0;
  bool ascending = true, nested = true;
  for (const Axes::Axis& axis : axes) {
    const int64_t count = axis.left_pad + axis.size + axis.right_pad, stride = axis.dst_stride;
    if (count == 1 || (stride == 0 && axis.src_stride == 0)) continue;
    written.wrap_in({count, 1, stride});
    ascending = ascending && stride >= std::exchange(last_stride, stride);
    nested = nested && stride >= extent;
    extent += (count - 1) * stride;
  }
  if (!ascending || nested) return call.lands_once(1, written, "loopDstStride");
  call.core()
      .error(FindingKind::Overlap,
             "the destination strides of this NDDMA copy ascend, but one axis reaches into the next")
      .fix("make each loopDstStride at least as long as the axes inside it, with their padding");
}

}  // namespace

void copy_nd_to_nz(const Transfer& transfer, const NdToNz& shape) {
  if (api::relayed(copy_nd_to_nz, transfer, shape)) return;
  MoveCall call(transfer);
  if (!call.between({GM, UB}, {L1, UB})) return;
  if (shape.column_major && !shape.by_library)
    call.needs("dn_to_nz", "a DN2NZ copy", "a copy with Nd2NzParams, then a transposing LoadData");
  if (shape.small_c0) call.needs("small_c0", "enableSmallC0");
  if (transfer.src.space == UB) {
    call.needs("ub_to_l1_as_nz", "a copy from UB with Nd2NzParams", "a copy from GM");
    call.range("ndNum", shape.matrices, 1, 1);
    if (shape.rows == 0 || shape.columns == 0)
      call.core().warning(FindingKind::BadParameter, "`{}` from UB needs nValue and dValue above 0",
                          transfer.api);
  }
  call.takes(transfer.dst.space == L1 ? arch::Key("copy.Nd2NzToL1") : arch::Key("copy.Nd2NzToUb"));
  if (shape.matrices == 0 || shape.rows == 0 || shape.columns == 0) return;
  check(call, shape, transfer.element_bytes);
  if (transfer.dst.space == UB) check_idle_strides(call, transfer, shape);
  if (call.has("nd_to_nz_needs_scratch") && call.core().origin() == isa::Origin::User)
    require_scratch(call, transfer, call.chip().number("select_scratch_bytes"));
  if (api::goes_through_gm(call, transfer)) return stage_as_nz(call, transfer, shape);
  issue_nd_to_nz(call, shape, transfer.element_bytes, shape.src_pitch * transfer.element_bytes);
}

void copy_padded_to_nz(const Transfer& transfer, const Bursts& bursts, const NdToNz& shape) {
  MoveCall call(transfer);
  if (!call.between({UB}, {L1})) return;
  call.needs("data_copy_pad", "`DataCopyPad`", "DataCopy of whole 32-byte blocks");
  call.range("ndNum", shape.matrices, 1, 1);
  check(call, shape, transfer.element_bytes);
  call.range("blockCount", bursts.count, 1, kMaxMatrices);
  call.range("blockLen", bursts.length, 1, (1 << 21) - 1);
  if (bursts.count > 1) {
    const arch::Operation& rules = call.chip().operation("copy.DataCopyPadToL1");
    call.range(rules, "srcStride", bursts.src_gap);
    call.range(rules, "dstStride", bursts.dst_gap);
  }
  if (!api::goes_through_gm(call, transfer))
    call.multiple("blockLen", bursts.length, transfer.element_bytes, Severity::Warning);
  const int64_t ub_step = round_up(bursts.length, kBlockBytes) + bursts.src_gap * kBlockBytes;
  const int64_t staged_step = bursts.length + bursts.dst_gap,
                pitch = shape.src_pitch * transfer.element_bytes;
  call.takes("copy.DataCopyPad");
  if (api::goes_through_gm(call, transfer)) {
    const auto [out, in] =
        api::legs_of(call, transfer, std::max(bursts.count * staged_step, shape.rows * pitch));
    copy_padded(out, bursts, {});
    return copy_nd_to_nz(in, shape);
  }
  const bool same_places = bursts.count == 1 || shape.rows == 1 || ub_step == staged_step;
  if (!same_places && pitch != staged_step)
    call.core().unsupported("`DataCopyPad` from UB to L1 whose blocks are not the rows of its matrix");
  issue_nd_to_nz(call, shape, transfer.element_bytes, same_places ? pitch : ub_step);
}

void copy_nz_to_nd(const Transfer& transfer, const NzToNd& shape) {
  MoveCall call(transfer);
  if (!call.between({UB}, {GM})) return;
  call.takes("copy.Nz2Nd");
  constexpr int64_t kWidth = 16, kMaxExtent = 8192;
  call.range("ndNum", shape.matrices, 0, kMaxMatrices);
  call.range("nValue", shape.rows, 1, kMaxExtent);
  call.range("dValue", shape.columns, 1, kMaxExtent);
  call.multiple("dValue", shape.columns, kWidth);
  call.range("srcNStride", shape.src_column_stride, 0, 4096);
  check_stride(call, transfer.api, "dstDStride", shape.dst_pitch, UINT16_MAX, shape.rows > 1);
  check_stride(call, transfer.api, "srcNdMatrixStride", shape.src_matrix_stride, 512, shape.matrices > 1);
  check_stride(call, transfer.api, "dstNdMatrixStride", shape.dst_matrix_stride, UINT16_MAX,
               shape.matrices > 1);
  const int64_t element = transfer.element_bytes, cell = kWidth * element;
  const isa::Loops cells{
      {shape.columns / kWidth, shape.src_column_stride * cell, cell},
      {shape.rows, cell, shape.dst_pitch * element},
      {shape.matrices, shape.src_matrix_stride * kWidth * cell, shape.dst_matrix_stride * element}};
  call.issue(isa::BurstCopy(call.endpoints(), {cell, cells}, Opcode::ConvertingCopy));
}

void copy_slices(const Transfer& transfer, const Slice* dst, const Slice* src, uint32_t rank) {
  MoveCall call(transfer);
  if (!call.between({GM, UB}, {GM, UB})) return;
  call.takes("copy.Slices");
  if (!call.core().check_range(transfer.api, "dimValue", rank, 1, kMaxSliceRank) ||
      !call.core().check_range(transfer.api, "burstLen", src[0].length, 1, UINT16_MAX))
    return;
  isa::BurstCopy::Shape shape{.bytes = src[0].length * kBlockBytes};
  int64_t src_index_bytes = transfer.element_bytes, dst_index_bytes = transfer.element_bytes;
  for (uint32_t axis = 0; axis < rank; ++axis) {
    const int64_t piece = axis == 0 ? shape.bytes / transfer.element_bytes : 1;
    const Walk from = walk_of(src[axis], piece, src_index_bytes),
               to = walk_of(dst[axis], piece, dst_index_bytes);
    if (from.pieces != to.pieces || from.pieces <= 0 || src[axis].length != dst[axis].length) {
      call.core().error(
          FindingKind::BadParameter,
          "the slices of `{}` differ on axis {}: {} pieces with burstLen {} in the source, and {} "
          "with burstLen {} in the destination",
          transfer.api, axis, from.pieces, src[axis].length, to.pieces, dst[axis].length);
      return;
    }
    check(call, transfer.api, src[axis], axis, piece);
    check(call, transfer.api, dst[axis], axis, piece);
    shape.loops.wrap_in({from.pieces, from.step, to.step});
    shape.src_offset += from.offset;
    shape.dst_offset += to.offset;
    src_index_bytes *= src[axis].extent;
    dst_index_bytes *= dst[axis].extent;
  }
  call.issue(isa::BurstCopy(call.burst_endpoints(shape.bytes), shape));
}

void copy_axes(const Transfer& transfer, const Axes& axes) {
  MoveCall call(transfer);
  if (!call.between({GM}, {UB})) return;
  call.needs("nddma", "an NDDMA copy", "DataCopyPad in a loop");
  call.takes("copy.Nddma");
  if (!call.core().check_range(transfer.api, "dim", axes.rank, 1, std::size(axes.axes))) return;
  constexpr int64_t kMax20Bits = (1 << 20) - 1;
  for (const Axes::Axis& axis : std::span(axes.axes, axes.rank)) {
    if (axis.size == 0) return;
    call.range("loopSize", axis.size, 0, kMax20Bits);
    if (axis.size == 1) continue;
    call.range("loopSrcStride", axis.src_stride, 0, (int64_t{1} << 40) - 1);
    call.range("loopDstStride", axis.dst_stride, 0, kMax20Bits);
  }
  const std::span used(axes.axes, axes.rank);
  const bool pads =
      std::ranges::any_of(used, [](const auto& axis) { return axis.left_pad + axis.right_pad != 0; });
  if (transfer.element_bytes == 8 && (axes.pad_with_nearest || axes.pad_value != 0))
    call.core().report(FindingKind::BadParameter, pads ? Severity::Error : Severity::Warning,
                       "an NDDMA copy can pad {} only with the constant 0", transfer.type);
  call.starts_on_element();
  check_destination(call, used);
  call.issue(isa::AxesCopy(call.endpoints(), axes, call.core().block_state<NddmaCache>().invalidations));
}

void invalidate_nddma_cache() { ++machine::Core::current().block_state<NddmaCache>().invalidations; }

}  // namespace jumar::abi
