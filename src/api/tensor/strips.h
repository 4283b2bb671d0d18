// The one form that all of the Tensor API's layouts reduce to.
//
// A matrix is cut into vertical strips, `width` elements wide. Row-major and column-major matrices have
// strips of one element, and Nz has strips of 32 bytes. Zn is Nz transposed, and the MX scale layouts are
// among these too once each pair of scales counts as one 16-bit element. So a copy needs to tell only three
// forms apart, whichever pattern the user named, or none.
#pragma once

#include <optional>

#include "isa/cube/fractal.h"
#include "jumar/abi/tensor.h"

namespace jumar::api::tensor {

using isa::kBlockBytes;
using isa::kFractalRows;

// Element (r, c) lies at r * row_stride + c / width * strip_stride + c % width.
struct Strips {
  int64_t rows, columns, width, row_stride, strip_stride;
  int64_t element_bits;

  bool row_major() const { return width == 1 && (strip_stride == 1 || columns == 1); }
  bool column_major() const { return width == 1 && row_stride == 1; }
  bool fractal() const { return width > 1 && row_stride == width; }
  // The cube reads only fractals whose rows are 32 bytes.
  bool nz() const { return fractal() && bytes(width) == kBlockBytes; }

  int64_t strips() const { return divide_up(columns, width); }
  int64_t fractals_per_strip() const { return strip_stride / (kFractalRows * width); }
  int64_t bytes(int64_t elements) const { return divide_up(elements * element_bits, 8); }
};

// Nothing if the rows are not evenly spaced.
std::optional<Strips> strips_of(const abi::TensorView& view);
// Whether the view's fractals run down its columns, as in Zn, or it is column-major.
bool runs_down_columns(const abi::TensorView& view);
abi::TensorView transposed(abi::TensorView view);
// Joins neighbouring columns of 8-bit scales into 16-bit elements.
abi::TensorView in_pairs(abi::TensorView view);

// The start of one matrix of the batch.
abi::Operand operand_of(const abi::TensorView& view, int64_t matrix = 0);
// The layout's usual name, for messages.
const char* layout_name(const abi::TensorView& view);

// These report what is wrong at the user's call.
void require_tensor_api(const char* api);
bool check_place(const char* api, const char* role, const abi::TensorView& view, Space expected);

}  // namespace jumar::api::tensor
