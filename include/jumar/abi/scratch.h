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

}  // namespace jumar::abi::scratch
