// The Tensor API's ways into and out of L0C.
#include <algorithm>

#include "api/tensor/strips.h"
#include "diag/names.h"
#include "machine/core.h"

namespace jumar::abi::cube {
namespace {

using namespace api::tensor;

// L0C holds fractals of 16 by 16 values, whatever their size.
constexpr int64_t kAccumulatorWidth = 16;

// The strips of a matrix that must be Nz with strips of `width`, or Zn.
std::optional<Strips> fractals_of(const char* api, const char* role, const TensorView& view, int64_t width,
                                  bool zn = false) {
  const std::optional<Strips> strips = strips_of(zn ? transposed(view) : view);
  if (strips && strips->fractal() && strips->width == width) return strips;
  machine::Core::current().error(
      FindingKind::Layout,
      "`{}` needs its {} as {} with C0 = {}, but the tensor is {} with fractals of {}x{}", api, role,
      zn ? "ZN" : "NZ", width, layout_name(view), view.rows.inner, view.columns.inner);
  return std::nullopt;
}

// Returns false if Fixpipe cannot write this layout.
bool describe_destination(Fixpipe& store, const Strips& dst) {
  if (dst.fractal()) {
    store.layout = Layout::Nz;
    store.dst_stride = dst.strip_stride;
  } else if (dst.row_major()) {
    store.layout = Layout::RowMajor;
    store.dst_stride = dst.rows == 1 ? std::max(dst.row_stride, dst.columns) : dst.row_stride;
  } else {
    store.layout = Layout::ColumnMajor;
    store.dst_stride = dst.strip_stride;
    return dst.column_major();
  }
  return true;
}

}  // namespace

void store_tensor(const TensorPath& path, const TensorView& dst, const TensorView& src,
                  const TensorView* quant_table, const Fixpipe& options, bool second_sub_block) {
  require_tensor_api(path.name);
  if (!check_place(path.name, "source", src, path.from) ||
      !check_place(path.name, "destination", dst, path.to))
    return;
  const std::optional<Strips> from = fractals_of(path.name, "source", src, kAccumulatorWidth),
                              to = strips_of(dst);
  if (!from) return;
  Fixpipe store = options;
  if (!to || !describe_destination(store, *to)) {
    machine::Core::current().error(FindingKind::Layout, "`{}` writes ND, DN or NZ, but its destination is {}",
                                   path.name, layout_name(dst));
    return;
  }
  if (store.layout == Layout::Nz && store.split == Split::Columns)
    machine::Core::current().error(FindingKind::BadParameter,
                                   "`{}` cannot split an NZ result by DUAL_DST_SPLIT_N", path.name);
  if (quant_table != nullptr && !check_place(path.name, "quantisation table", *quant_table, Space::L1))
    return;
  if (quant_table != nullptr && quant_table->type != DataType::UInt64)
    machine::Core::current().error(FindingKind::BadParameter,
                                   "`{}` needs quantisation words of uint64_t, not {}", path.name,
                                   quant_table->type);
  store.m = std::min(from->rows, to->rows);
  store.n = std::min(from->columns, to->columns);
  if (store.layout == Layout::Nz && dst.element_bits == 8 && store.n % (2 * kAccumulatorWidth) != 0)
    machine::Core::current().warning(FindingKind::BadParameter,
                                     "`{}` needs a multiple of 32 columns for an NZ result of 8 bits, not {}",
                                     path.name, store.n);
  store.src_stride = from->strip_stride / kAccumulatorWidth;
  store.dst_type = dst.type;
  if (quant_table != nullptr) store.scaling = Scaling::PerColumn;

  // One instruction serves a batch unless its result is Nz or each matrix has its own factors.
  const bool own_factors = quant_table != nullptr && quant_table->batch > 1;
  const int64_t matrices = std::min(src.batch, dst.batch);
  if (matrices > 1 && store.layout != Layout::Nz && !own_factors) {
    store.matrices = matrices;
    store.src_matrix_stride = src.batch_stride / kAccumulatorWidth;
    store.dst_matrix_stride = dst.batch_stride;
  }
  for (int64_t matrix = 0; matrix < matrices; matrix += store.matrices) {
    if (quant_table != nullptr) store.quant_table = operand_of(*quant_table, own_factors ? matrix : 0);
    fixpipe({.api = path.name,
             .dst = operand_of(dst, matrix),
             .src = operand_of(src, matrix),
             .type = src.type,
             .bypass_l2 = dst.bypass_l2,
             .sub_block = static_cast<uint8_t>(second_sub_block)},
            store);
  }
}

void multiply_tensors(const TensorView& c, const TensorView& a, const TensorView& b, const TensorView* bias,
                      const Mmad& options) {
  const char* api = options.api;
  require_tensor_api(api);
  if (!check_place(api, "result", c, Space::L0C) || !check_place(api, "left matrix", a, Space::L0A) ||
      !check_place(api, "right matrix", b, Space::L0B))
    return;
  // The instruction takes no layout, so it runs even if these are reported.
  fractals_of(api, "result", c, kAccumulatorWidth);
  if (!options.gemv || options.m != 1)
    fractals_of(api, "left matrix", a, isa::fractal_columns(a.element_bits));
  fractals_of(api, "right matrix", b, isa::fractal_columns(b.element_bits), /*zn=*/true);

  const auto extent = [](const TensorAxis& axis) { return axis.inner * axis.outer; };
  if (options.m > std::min(extent(a.rows), extent(c.rows)) ||
      options.n > std::min(extent(b.columns), extent(c.columns)) ||
      options.k > std::min(extent(a.columns), extent(b.rows)))
    machine::Core::current().warning(
        FindingKind::BadParameter, "`{}` has m = {}, n = {} and k = {}, which is more than its tensors hold",
        api, options.m, options.n, options.k);

  Mmad product = options;
  product.c = operand_of(c);
  product.a = operand_of(a);
  product.b = operand_of(b);
  product.c_type = c.type;
  product.a_type = a.type;
  product.b_type = b.type;
  product.bias = {.space = Space::BT};
  if (bias != nullptr && bias->space == Space::L0C) {
    if (bias->address != c.address)
      machine::Core::current().unsupported("an Mmad bias in L0C apart from the result");
    product.initial = Initial::Accumulator;
  } else if (bias != nullptr) {
    if (!check_place(api, "bias", *bias, Space::BT)) return;
    if (bias->type != c.type)
      machine::Core::current().error(FindingKind::BadParameter,
                                     "the bias of `{}` must have the result's type", api);
    product.bias = operand_of(*bias);
    product.initial = Initial::Bias;
  }
  mmad(product);
}

}  // namespace jumar::abi::cube
