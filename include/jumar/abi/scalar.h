// What the scalar unit and SIMT threads both do to memory: atomics on one element, and cache flushes.
#pragma once

#include "jumar/abi/types.h"

namespace jumar::abi {

// Increment and Decrement wrap within [0, value].
enum class Update : uint8_t {
  Add,
  Sub,
  Max,
  Min,
  Exchange,
  CompareExchange,
  And,
  Or,
  Xor,
  Increment,
  Decrement
};

// Values are bit patterns. Returns what the element held before. A pair is two elements of `type`.
JUMAR_ENTRY uint64_t atomic_update(Update update, DataType type, volatile void* address, uint64_t value,
                                   uint64_t expected, bool is_pair = false);
// Returns its argument. The chip has a quicker atomic for when the result goes unused, and in that case the
// compiler drops this call.
JUMAR_ENTRY __attribute__((pure)) uint64_t atomic_result(uint64_t old);

// On the scalar unit the basic API swaps only unsigned integers, though the C API swaps other types too.
JUMAR_ENTRY void check_basic_swap(const char* api, DataType type);

// `CeilDivision` takes no negative numbers. Host code draws no finding.
JUMAR_ENTRY void report_negative_division(int32_t dividend, int32_t divisor);

// Drops the line that holds the address, or all lines. The driver notes which kernels can reach this.
JUMAR_ENTRY void invalidate_data_cache(const volatile void* address, bool entire);

}  // namespace jumar::abi
