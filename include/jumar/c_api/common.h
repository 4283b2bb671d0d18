// What the parts of the C API share. The vendor's compiler adds no fences to these calls.
//
// The vendor declares a prototype for each type. Here one template stands for them all, and says with
// takes() which they are, unless they are just those of the instruction in the chip's file.
#pragma once

#include "jumar/abi/c_api.h"
#include "jumar/core/sync.h"

// Declares `name_sync`, which also waits for every pipe, for the forms whose count of arguments passes
// `test`.
#define JUMAR_WITH_SYNC_IF(name, test)                                                  \
  template <class... Arguments, std::enable_if_t<(sizeof...(Arguments) test), int> = 0> \
  JUMAR_INLINE void name##_sync(Arguments&&... arguments) {                             \
    name(arguments...);                                                                 \
    abi::all_pipes_barrier();                                                           \
  }
#define JUMAR_WITH_SYNC(name) JUMAR_WITH_SYNC_IF(name, > 0)

namespace jumar::c_api {

// A mode register that several calls fill in, or that only the C API reads. It starts as zeros.
template <class State>
JUMAR_INLINE State& state() {
  static constexpr char kKey = 0;
  return *static_cast<State*>(abi::block_local(&kKey, sizeof(State)));
}

inline constexpr bool kVersion2 = JUMAR_HAS(c_api_v2);

// For a call that only the first or only the second version of the API has.
JUMAR_INLINE constexpr void only_in_version(int version, const char* api, const char* instead = nullptr) {
  if (kVersion2 != (version == 2)) abi::c_api::unlisted_call(api, instead);
}

using abi::c_api::Types;

template <class... T>
inline constexpr Types kTypes = ((Types{1} << static_cast<int>(data_type_of<T>)) | ...);
inline constexpr Types kInts8 = kTypes<int8_t, uint8_t>, kInts16 = kTypes<int16_t, uint16_t>,
                       kInts32 = kTypes<int32_t, uint32_t>, kInts64 = kTypes<int64_t, uint64_t>,
                       kInts = kInts8 | kInts16 | kInts32, kFloats = kTypes<half, float>,
                       kBFloat = kTypes<bfloat16_t>, kNumbers = kInts | kFloats | kBFloat,
                       kFp8 = kTypes<fp8_e4m3fn_t, fp8_e5m2_t>, kHiFloat = kTypes<hifloat8_t>,
                       kScale = kTypes<fp8_e8m0_t>, kFp4 = kTypes<fp4x2_e2m1_t, fp4x2_e1m2_t>,
                       kInt4 = kTypes<int4b_t>, kAny16 = kInts16 | kTypes<half> | kBFloat,
                       kAny32 = kInts32 | kTypes<float>;

JUMAR_INLINE constexpr bool is_in(Types listed, DataType type) {
  return (listed >> static_cast<int>(type) & 1) != 0;
}

JUMAR_INLINE void takes(const char* api, Types listed, DataType type) {
  if (!is_in(listed, type)) abi::c_api::unlisted_type(api, type, listed);
}
JUMAR_INLINE void takes_pair(const char* api, bool listed, DataType first, DataType second) {
  if (!listed) abi::c_api::unlisted_pair(api, first, second);
}

JUMAR_INLINE void in_range(const char* api, const char* parameter, int64_t value, int64_t low, int64_t high) {
  if (value < low || value > high) abi::c_api::out_of_range(api, parameter, value, low, high);
}
// For a count whose range starts at 1, although the instruction does nothing with 0.
JUMAR_INLINE void not_zero(const char* api, const char* parameter, int64_t value) {
  if (value == 0)
    abi::report(FindingKind::BadParameter, Severity::Warning, "%s of `%s` is 0, but its range starts at 1",
                parameter, api);
}

// A parameter of type T, which reports an argument that does not fit.
template <class T>
struct Narrow {
  template <class Given, std::enable_if_t<std::is_convertible_v<Given, T>, int> = 0>
  JUMAR_INLINE Narrow(Given given) : value(static_cast<T>(given)) {
    if constexpr (std::is_integral_v<Given>)
      if (static_cast<int64_t>(given) != value) abi::c_api::truncated(static_cast<int64_t>(given), value);
  }
  JUMAR_INLINE operator T() const { return value; }

  T value;
};
using U8 = Narrow<uint8_t>;
using U16 = Narrow<uint16_t>;

// The vendor's names. Programs see them in the global namespace.
namespace calls {}

}  // namespace jumar::c_api

using namespace jumar::c_api::calls;
