// The rules that only the C API has. Those of an instruction are with its entry point.
#pragma once

#include "jumar/abi/types.h"

namespace jumar::abi::c_api {

// A bit for each DataType.
using Types = uint32_t;

// These name a call that no prototype takes, and end the launch. `instead` may be null.
[[noreturn]] JUMAR_ENTRY void unlisted_call(const char* api, const char* instead);
[[noreturn]] JUMAR_ENTRY void unlisted_type(const char* api, DataType type, Types listed);
[[noreturn]] JUMAR_ENTRY void unlisted_pair(const char* api, DataType first, DataType second);

JUMAR_ENTRY void out_of_range(const char* api, const char* parameter, int64_t value, int64_t low,
                              int64_t high);
// For an argument that C++ cuts down to fit its parameter.
JUMAR_ENTRY void truncated(int64_t given, int64_t kept);

// The program places a buffer at this offset by itself.
JUMAR_ENTRY void place_by_offset(uint64_t offset);

JUMAR_ENTRY void set_hf32_rounding(uint32_t mode);
JUMAR_ENTRY void require_mix_kernel(const char* api);

// These come before the call that sets or reads a register of the vector unit.
JUMAR_ENTRY void check_mask(uint64_t high, uint64_t low);
JUMAR_ENTRY void require_compare_mask(const char* api);
JUMAR_ENTRY void require_extreme(const char* api, bool is_maximum);

}  // namespace jumar::abi::c_api
