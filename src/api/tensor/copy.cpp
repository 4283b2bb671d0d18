// Derives a copy or a load from the geometry of two tensors. The source's shape says how much is copied,
// except into L0, where the destination's does.
#include <algorithm>

#include "api/tensor/strips.h"
#include "arch/operations.h"
#include "diag/names.h"
#include "machine/core.h"

namespace jumar::api::tensor {
namespace {

// Both tensors turned, if need be, so that the destination is row-major or Nz.
struct Oriented {
  const char* api;
  abi::TensorView dst_view, src_view;

  int64_t matrices() const { return std::min(dst_view.batch, src_view.batch); }
  Oriented turned() const { return {api, transposed(dst_view), transposed(src_view)}; }

  abi::Transfer transfer(int64_t matrix = 0) const {
    return {.api = api,
            .dst = operand_of(dst_view, matrix),
            .src = operand_of(src_view, matrix),
            .type = src_view.type,
            .element_bytes = static_cast<uint32_t>(divide_up(src_view.element_bits, 8)),
            .bypass_l2 = src_view.bypass_l2 || dst_view.bypass_l2};
  }
};

bool holds_scales(const abi::TensorView& view) {
  return view.type == DataType::Fp8E8M0 && std::min(view.rows.inner, view.columns.inner) == 2;
}

Oriented orient(const char* api, const abi::TensorView& dst, const abi::TensorView& src) {
  Oriented copy{api, dst, src};
  if (runs_down_columns(dst)) copy = copy.turned();
  if (!holds_scales(dst)) return copy;
  return Oriented{api, in_pairs(copy.dst_view), in_pairs(copy.src_view)}.turned();
}

// Rows, or strips of fractals, that keep their form.
void copy_runs(const Oriented& copy, const Strips& dst, const Strips& src) {
  const bool by_strip = src.fractal();
  int64_t bytes = src.bytes(by_strip ? src.rows * src.width : src.columns);
  abi::Loop runs{static_cast<uint64_t>(by_strip ? src.strips() : src.rows),
                 src.bytes(by_strip ? src.strip_stride : src.row_stride),
                 dst.bytes(by_strip ? dst.strip_stride : dst.row_stride)};
  if (runs.src_step == bytes && runs.dst_step == bytes) {
    bytes *= static_cast<int64_t>(runs.count);
    runs = {};
  }
  if (copy.src_view.space == Space::GM && copy.dst_view.space == Space::L1 && bytes % kBlockBytes != 0)
    machine::Core::current()
        .warning(FindingKind::BadParameter,
                 "`{}` copies runs of {} bytes to L1, which is not a multiple of 32", copy.api, bytes)
        .note("the manual says that a chip drops the last part of a block; Jumar copies every byte")
        .fix("round the tensor's size up to whole blocks");
  const abi::Loop batch{static_cast<uint64_t>(copy.matrices()), src.bytes(copy.src_view.batch_stride),
                        dst.bytes(copy.dst_view.batch_stride)};
  abi::copy_strided(copy.transfer(), static_cast<uint64_t>(bytes), runs, batch);
}

void copy_to_nz(const Oriented& copy, const Strips& dst, const Strips& src) {
  const int64_t packed = src.element_bits == 4 ? 2 : 1;
  const bool column_major = !src.row_major();
  const bool batched = copy.matrices() > 1;
  abi::copy_nd_to_nz(copy.transfer(),
                     {.matrices = copy.matrices(),
                      .rows = src.rows,
                      .columns = divide_up(src.columns, packed),
                      .src_matrix_stride = batched ? copy.src_view.batch_stride / packed : 0,
                      .src_pitch = (column_major ? src.strip_stride : src.row_stride) / packed,
                      .dst_column_stride = dst.strip_stride / dst.width,
                      .dst_matrix_stride = batched ? copy.dst_view.batch_stride / packed : 0,
                      .column_major = column_major});
}

// Each of these returns false if the hardware has no such conversion.

bool move(const Oriented& copy, const Strips& dst) {
  const std::optional<Strips> src = strips_of(copy.src_view);
  if (!src) return false;
  if ((dst.row_major() && src->row_major()) || (dst.fractal() && src->fractal() && dst.width == src->width)) {
    copy_runs(copy, dst, *src);
  } else if (dst.nz() && (src->row_major() || (src->column_major() && src->element_bits != 4))) {
    copy_to_nz(copy, dst, *src);
  } else {
    return false;
  }
  return true;
}

bool load_values(const Oriented& copy, const Strips& dst) {
  const bool transpose = runs_down_columns(copy.src_view);
  const std::optional<Strips> src = strips_of(transpose ? transposed(copy.src_view) : copy.src_view);
  if (!dst.nz() || !src || !src->nz()) return false;
  const abi::cube::LoadBlock load{.m_step = divide_up(transpose ? dst.columns : dst.rows, kFractalRows),
                                  .k_step = divide_up(transpose ? dst.rows : dst.columns, dst.width),
                                  .src_stride = src->fractals_per_strip(),
                                  .dst_stride = dst.fractals_per_strip(),
                                  .transpose = transpose,
                                  .of_tensor_api = true};
  if (copy.matrices() > 1 && (copy.src_view.batch_stride != src->strips() * src->strip_stride ||
                              copy.dst_view.batch_stride != dst.strips() * dst.strip_stride))
    machine::Core::current().warning(FindingKind::BadParameter,
                                     "`{}` needs the matrices of a batch to follow each other with no gap",
                                     copy.api);
  for (int64_t matrix = 0; matrix < copy.matrices(); ++matrix)
    abi::cube::load_block(copy.transfer(matrix), load);
  return true;
}

// In pairs and turned, a strip holds the scales of 16 rows, and each of its rows is one fractal of them.
bool load_scales(const Oriented& copy, const Strips& dst) {
  const std::optional<Strips> src = strips_of(copy.src_view);
  if (!dst.nz() || !src || !src->nz()) return false;
  for (int64_t matrix = 0; matrix < copy.matrices(); ++matrix) {
    abi::Transfer transfer = copy.transfer(matrix);
    transfer.type = DataType::Fp8E8M0;
    transfer.element_bytes = 1;
    abi::cube::load_scales(transfer, {.x_step = dst.strips(),
                                      .y_step = dst.rows,
                                      .src_stride = src->strip_stride / src->width,
                                      .dst_stride = dst.strip_stride / dst.width});
  }
  return true;
}

// A row of bias or of quantisation words.
bool load_table(const Oriented& copy, const Strips& dst) {
  const std::optional<Strips> src = strips_of(copy.src_view);
  if (!dst.row_major() || !src || !src->row_major()) return false;
  const int64_t unit = copy.dst_view.space == Space::FB ? 2 * kBlockBytes : kBlockBytes;
  if (src->bytes(src->rows * src->columns) % kBlockBytes != 0)
    machine::Core::current().report(
        FindingKind::BadParameter, copy.matrices() > 1 ? Severity::Warning : Severity::Advice,
        "`{}` needs a size that is a multiple of 32 bytes, and rounds this one up", copy.api);
  else if (dst.bytes(dst.rows * dst.columns) % (2 * unit) != 0)
    machine::Core::current().report(FindingKind::BadParameter, Severity::Advice,
                                    "the page of `{}` asks for a destination that is a multiple of {} bytes",
                                    copy.api, 2 * unit);
  const abi::Bursts row{.length = divide_up(src->bytes(src->rows * src->columns), unit)};
  for (int64_t matrix = 0; matrix < copy.matrices(); ++matrix) abi::copy_bursts(copy.transfer(matrix), row);
  return true;
}

bool lower(const abi::TensorPath& path, const abi::TensorView& dst_view, const abi::TensorView& src_view) {
  const Oriented copy = orient(path.name, dst_view, src_view);
  const std::optional<Strips> dst = strips_of(copy.dst_view);
  if (!dst) return false;
  const bool down = runs_down_columns(dst_view);
  switch (path.to) {
    case Space::L0A: return !down && load_values(copy, *dst);
    case Space::L0B: return down && load_values(copy, *dst);
    case Space::L0AMx: return !down && holds_scales(dst_view) && load_scales(copy, *dst);
    case Space::L0BMx: return down && holds_scales(dst_view) && load_scales(copy, *dst);
    case Space::BT:
    case Space::FB: return load_table(copy, *dst);
    default: return move(copy, *dst);
  }
}

// Forms that Jumar can copy but the manual does not list.
void check_copy_to_l1(machine::Core& core, const Oriented& copy, const abi::TensorView& dst) {
  const auto unlisted = [&](bool applies, std::string_view form) {
    if (applies)
      core.warning(FindingKind::BadParameter, "the manual does not list {} for `{}`", form, copy.api);
  };
  core.check_range(copy.api, "batch", copy.matrices(), 1, 4095);
  const std::optional<Strips> from = strips_of(copy.src_view), to = strips_of(copy.dst_view);
  if (holds_scales(dst) || !from || !to) return;
  if ((core.architecture().operation("copy.TensorToL1").types & arch::set_of(dst.type)) == 0)
    unlisted(dst.type != DataType::Opaque, fmt::format("{} of {}", layout_name(dst), dst.type));
  unlisted(
      runs_down_columns(dst) && to->row_major() && from->row_major() && from->rows > 1 && from->columns > 1,
      "DN to DN");
  unlisted(copy.matrices() > 1 && from->fractal(), "a batch that is already NZ or ZN");
  unlisted(from->element_bits == 4 && from->row_major() &&
               (from->columns % 2 != 0 || (from->rows > 1 && from->row_stride % 2 != 0)),
           "rows of 4-bit elements that are not whole bytes");
}

bool is_empty(const abi::TensorView& view) {
  return view.batch == 0 || view.rows.outer == 0 || view.columns.outer == 0;
}

}  // namespace
}  // namespace jumar::api::tensor

namespace jumar::abi {

void copy_tensor(const TensorPath& path, const TensorView& dst, const TensorView& src) {
  using namespace api::tensor;
  require_tensor_api(path.name);
  if (!check_place(path.name, "source", src, path.from) ||
      !check_place(path.name, "destination", dst, path.to))
    return;
  if (is_empty(src) || is_empty(dst)) return;
  machine::Core& core = machine::Core::current();
  if (dst.batch != src.batch && path.from == Space::L1)
    core.error(FindingKind::BadParameter, "`{}` copies a batch of {} matrices to one of {}", path.name,
               src.batch, dst.batch);
  // Only a bias widens on its way.
  const bool widens = path.to == Space::BT && (src.type == DataType::Half || src.type == DataType::BFloat16);
  const DataType arriving = widens ? DataType::Float : src.type;
  if (dst.type != arriving && bits_of(dst.type) == bits_of(arriving))
    core.warning(FindingKind::BadParameter, "`{}` does not convert, so its {} tensor gets the bits of {}",
                 path.name, dst.type, arriving);
  if (dst.element_bits != (widens ? 32 : src.element_bits)) {
    core.error(FindingKind::BadParameter, "`{}` does not convert {} to {}", path.name, src.type, dst.type);
  } else if (!lower(path, dst, src)) {
    core.error(FindingKind::Layout,
               "`{}` cannot copy {} of {} (fractals of {}x{}) to {} (fractals of {}x{}); a row of a fractal "
               "must be 32 bytes, L0A takes NZ and L0B takes ZN",
               path.name, layout_name(src), src.type, src.rows.inner, src.columns.inner, layout_name(dst),
               dst.rows.inner, dst.columns.inner);
  } else if (path.from == Space::GM && path.to == Space::L1) {
    check_copy_to_l1(core, orient(path.name, dst, src), dst);
  }
}

}  // namespace jumar::abi
