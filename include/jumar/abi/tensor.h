// The Tensor API's operations. A tensor crosses as plain numbers, and the library derives the instruction
// from its geometry, so that users' builds instantiate no routing templates.
#pragma once

#include "jumar/abi/cube.h"

namespace jumar::abi {

// Index i lies at i % inner * inner_stride + i / inner * outer_stride.
struct TensorAxis {
  int64_t inner, outer, inner_stride, outer_stride;
};

// A batch of matrices. Strides count elements, and four-bit values one by one.
struct TensorView {
  uint64_t address;
  Space space;
  DataType type;
  uint16_t element_bits;
  bool bypass_l2;
  TensorAxis rows, columns;
  int64_t batch, batch_stride;
};

// A copy atom, which fixes the two buffers.
struct TensorPath {
  const char* name;
  Space from, to;
};

JUMAR_ENTRY void copy_tensor(const TensorPath& path, const TensorView& dst, const TensorView& src);

namespace cube {

// From L0C. The tensors supply the geometry that `options` leaves out; `quant_table` may be null.
JUMAR_ENTRY void store_tensor(const TensorPath& path, const TensorView& dst, const TensorView& src,
                              const TensorView* quant_table, const Fixpipe& options, bool second_sub_block);

// The tensors supply the operands and types that `options` leaves out; `bias` may be null.
JUMAR_ENTRY void multiply_tensors(const TensorView& c, const TensorView& a, const TensorView& b,
                                  const TensorView* bias, const Mmad& options);

}  // namespace cube
}  // namespace jumar::abi
