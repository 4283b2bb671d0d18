// How much scratch space the high-level library works in. The host's size functions and the routines both
// ask here, so they agree. A routine cuts its work into tiles that fit what it is given.
#pragma once

#include "jumar/numbers/multiples.h"

namespace jumar::abi::scratch {

// A float for each element, in whole repeats.
constexpr uint32_t for_floats(int64_t elements) {
  constexpr int64_t kRepeat = 256;
  return static_cast<uint32_t>(elements < 1 ? kRepeat : round_up(4 * elements, kRepeat));
}

// A softmax or a normalisation wants room for a row; any other routine has a `row_length` of 1.
constexpr uint32_t least(int64_t row_length) { return for_floats(row_length); }
constexpr uint32_t most(int64_t elements) { return for_floats(elements); }

// TopK merges records of 8 bytes to and fro between two lists.
constexpr uint32_t for_top_k(int64_t row_length) { return for_floats(4 * row_length); }

constexpr uint32_t for_sort(int64_t elements) { return for_floats(2 * elements); }
// Sum and Mean keep the sum of each repeat of a row.
constexpr uint32_t for_partial_sums(int64_t row_length, int64_t element_bytes) {
  return static_cast<uint32_t>(round_up(divide_up(row_length * element_bytes, 256) * element_bytes, 32));
}

// The shapes for which a softmax or a normalisation may be told `isBasicBlock`.
constexpr bool is_basic_block(int64_t rows, int64_t columns) {
  return rows % 8 == 0 && columns % 64 == 0 && columns < 2048;
}

}  // namespace jumar::abi::scratch
