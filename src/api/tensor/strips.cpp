#include "api/tensor/strips.h"

#include <utility>

#include "diag/names.h"
#include "machine/core.h"

namespace jumar::api::tensor {

std::optional<Strips> strips_of(const abi::TensorView& view) {
  const abi::TensorAxis &rows = view.rows, &columns = view.columns;
  const bool even = rows.inner == 1 || rows.outer_stride == rows.inner * rows.inner_stride;
  if (!even || (columns.inner != 1 && columns.inner_stride != 1)) return std::nullopt;
  return Strips{.rows = rows.inner * rows.outer,
                .columns = columns.inner * columns.outer,
                .width = columns.inner,
                .row_stride = rows.inner == 1 ? rows.outer_stride : rows.inner_stride,
                .strip_stride = columns.outer_stride,
                .element_bits = view.element_bits};
}

bool runs_down_columns(const abi::TensorView& view) {
  if (view.rows.inner > 1) return view.rows.inner_stride == 1;
  return view.columns.inner == 1 && view.rows.outer_stride == 1 && view.columns.outer_stride != 1;
}

abi::TensorView transposed(abi::TensorView view) {
  std::swap(view.rows, view.columns);
  return view;
}

abi::TensorView in_pairs(abi::TensorView view) {
  abi::TensorAxis& columns = view.columns;
  if (columns.inner == 2) {
    columns = {1, columns.outer, 0, columns.outer_stride / 2};
  } else {
    columns.outer = divide_up(columns.outer, 2);
  }
  view.rows.inner_stride /= 2;
  view.rows.outer_stride /= 2;
  view.batch_stride /= 2;
  view.type = DataType::UInt16;
  view.element_bits = 16;
  return view;
}

abi::Operand operand_of(const abi::TensorView& view, int64_t matrix) {
  const uint64_t address =
      view.address + static_cast<uint64_t>(matrix * view.batch_stride * view.element_bits / 8);
  // Programs derive a scale's address from that of its values, which here may be a host address.
  using abi::cube::kValueBytesPerScale;
  if (view.space == Space::L0AMx) return {.address = address * kValueBytesPerScale, .space = Space::L0A};
  if (view.space == Space::L0BMx) return {.address = address * kValueBytesPerScale, .space = Space::L0B};
  return {.address = address, .space = view.space};
}

const char* layout_name(const abi::TensorView& view) {
  const bool down = runs_down_columns(view);
  if (view.rows.inner == 1 || view.columns.inner == 1) return down ? "DN" : "ND";
  if (strips_of(down ? transposed(view) : view)) return down ? "ZN" : "NZ";
  return down ? "NN" : "ZZ";
}

void require_tensor_api(const char* api) {
  machine::Core& core = machine::Core::current();
  if (core.has("tensor_api")) return;
  core.not_on_this_chip(fmt::format("the Tensor API's {}", api),
                        "DataCopy, LoadData, Mmad and Fixpipe of the basic API");
}

bool check_place(const char* api, const char* role, const abi::TensorView& view, Space expected) {
  if (view.space == expected) return true;
  machine::Core::current().error(FindingKind::BadParameter,
                                 "`{}` needs its {} in {}, but the tensor is in {}", api, role, expected,
                                 view.space);
  return false;
}

}  // namespace jumar::api::tensor
