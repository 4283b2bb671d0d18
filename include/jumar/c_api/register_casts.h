// The C API's register casts. A name is the pair of types, then a rounding, then `_sat`, then `_v2` to `_v4`
// for the place of the narrower type within a lane. Each line below lists the parts that a pair takes.
#pragma once

#include "jumar/c_api/common.h"
#include "jumar/registers/registers.h"

namespace jumar::c_api {

// What a cast's name says of results that are out of range.
enum Naming { kOnlyForm, kWrapping, kSaturating };

}  // namespace jumar::c_api

namespace jumar::c_api::calls {

#define JUMAR_CAST(name, To, From, rounding, naming, position)                                          \
  JUMAR_INLINE void name(reg::Vector<To>& dst, const reg::Vector<From>& src, const vector_bool& mask) { \
    reg::abi::cast({data_type_of<To>, data_type_of<From>, position, abi::vector::RoundMode::rounding,   \
                    naming == kSaturating, false, naming != kOnlyForm},                                 \
                   dst, src, mask);                                                                     \
  }
#define JUMAR_PLACES_1(name, ...) JUMAR_CAST(name, __VA_ARGS__, 0)
#define JUMAR_PLACES_2(name, ...) JUMAR_PLACES_1(name, __VA_ARGS__) JUMAR_CAST(name##_v2, __VA_ARGS__, 1)
#define JUMAR_PLACES_4(name, ...)   \
  JUMAR_PLACES_2(name, __VA_ARGS__) \
  JUMAR_CAST(name##_v3, __VA_ARGS__, 2) JUMAR_CAST(name##_v4, __VA_ARGS__, 3)
#define JUMAR_PLAIN(places, name, ...) JUMAR_PLACES_##places(name, __VA_ARGS__, kOnlyForm)
#define JUMAR_OR_SATURATED(places, name, ...)         \
  JUMAR_PLACES_##places(name, __VA_ARGS__, kWrapping) \
      JUMAR_PLACES_##places(name##_sat, __VA_ARGS__, kSaturating)
#define JUMAR_ROUNDED(FORMS, places, name, To, From) \
  FORMS(places, name##_rn, To, From, Rint)           \
  FORMS(places, name##_rd, To, From, Floor)          \
  FORMS(places, name##_ru, To, From, Ceil)           \
  FORMS(places, name##_rna, To, From, Round)         \
  FORMS(places, name##_rz, To, From, Trunc)

JUMAR_PLAIN(2, asc_half2float, float, half, None)
JUMAR_PLAIN(2, asc_bfloat162float, float, bfloat16_t, None)
JUMAR_PLAIN(4, asc_e4m32float, float, fp8_e4m3fn_t, None)
JUMAR_PLAIN(4, asc_e5m22float, float, fp8_e5m2_t, None)
JUMAR_PLAIN(4, asc_hif82float, float, hifloat8_t, None)
JUMAR_PLAIN(2, asc_hif82half, half, hifloat8_t, None)
JUMAR_PLAIN(4, asc_e2m1x22bfloat16, bfloat16_t, fp4x2_e2m1_t, None)
JUMAR_PLAIN(4, asc_e1m2x22bfloat16, bfloat16_t, fp4x2_e1m2_t, None)
JUMAR_PLAIN(4, asc_int4x22bfloat16, bfloat16_t, int4x2_t, None)
JUMAR_PLAIN(4, asc_int4x22half, half, int4x2_t, None)
JUMAR_PLAIN(4, asc_int4x22int16, int16_t, int4x2_t, None)
JUMAR_PLAIN(2, asc_int82half, half, int8_t, None)
JUMAR_PLAIN(2, asc_int82int16, int16_t, int8_t, None)
JUMAR_PLAIN(4, asc_int82int32, int32_t, int8_t, None)
JUMAR_PLAIN(2, asc_uint82half, half, uint8_t, None)
JUMAR_PLAIN(2, asc_uint82uint16, uint16_t, uint8_t, None)
JUMAR_PLAIN(4, asc_uint82uint32, uint32_t, uint8_t, None)
JUMAR_PLAIN(2, asc_int162float, float, int16_t, None)
JUMAR_PLAIN(2, asc_int162int32, int32_t, int16_t, None)
JUMAR_PLAIN(2, asc_int162uint32, uint32_t, int16_t, None)
JUMAR_PLAIN(2, asc_uint162uint32, uint32_t, uint16_t, None)
JUMAR_PLAIN(2, asc_int322int64, int64_t, int32_t, None)

JUMAR_OR_SATURATED(2, asc_int162uint8, uint8_t, int16_t, None)
JUMAR_OR_SATURATED(2, asc_uint162uint8, uint8_t, uint16_t, None)
JUMAR_OR_SATURATED(2, asc_int322int16, int16_t, int32_t, None)
JUMAR_OR_SATURATED(2, asc_int322uint16, uint16_t, int32_t, None)
JUMAR_OR_SATURATED(4, asc_int322uint8, uint8_t, int32_t, None)
JUMAR_OR_SATURATED(2, asc_uint322int16, int16_t, uint32_t, None)
JUMAR_OR_SATURATED(2, asc_uint322uint16, uint16_t, uint32_t, None)
JUMAR_OR_SATURATED(4, asc_uint322uint8, uint8_t, uint32_t, None)
JUMAR_OR_SATURATED(2, asc_int642int32, int32_t, int64_t, None)
JUMAR_OR_SATURATED(2, asc_float2half_ro, half, float, Odd)
JUMAR_OR_SATURATED(4, asc_float2e4m3_rn, fp8_e4m3fn_t, float, Rint)
JUMAR_OR_SATURATED(4, asc_float2e5m2_rn, fp8_e5m2_t, float, Rint)
JUMAR_OR_SATURATED(4, asc_float2hif8_rna, hifloat8_t, float, Round)
JUMAR_OR_SATURATED(4, asc_float2hif8_rh, hifloat8_t, float, Hybrid)
JUMAR_OR_SATURATED(2, asc_half2hif8_rna, hifloat8_t, half, Round)
JUMAR_OR_SATURATED(2, asc_half2hif8_rh, hifloat8_t, half, Hybrid)

JUMAR_ROUNDED(JUMAR_PLAIN, 4, asc_bfloat162e2m1x2, fp4x2_e2m1_t, bfloat16_t)
JUMAR_ROUNDED(JUMAR_PLAIN, 4, asc_bfloat162e1m2x2, fp4x2_e1m2_t, bfloat16_t)
JUMAR_ROUNDED(JUMAR_PLAIN, 1, asc_half2bfloat16, bfloat16_t, half)
JUMAR_ROUNDED(JUMAR_PLAIN, 2, asc_half2int32, int32_t, half)
JUMAR_ROUNDED(JUMAR_PLAIN, 1, asc_int162half, half, int16_t)
JUMAR_ROUNDED(JUMAR_PLAIN, 1, asc_int322float, float, int32_t)
JUMAR_ROUNDED(JUMAR_PLAIN, 2, asc_int642float, float, int64_t)
JUMAR_ROUNDED(JUMAR_OR_SATURATED, 1, asc_bfloat162half, half, bfloat16_t)
JUMAR_ROUNDED(JUMAR_OR_SATURATED, 2, asc_bfloat162int32, int32_t, bfloat16_t)
JUMAR_ROUNDED(JUMAR_OR_SATURATED, 2, asc_float2bfloat16, bfloat16_t, float)
JUMAR_ROUNDED(JUMAR_OR_SATURATED, 2, asc_float2half, half, float)
JUMAR_ROUNDED(JUMAR_OR_SATURATED, 2, asc_float2int16, int16_t, float)
JUMAR_ROUNDED(JUMAR_OR_SATURATED, 1, asc_float2int32, int32_t, float)
JUMAR_ROUNDED(JUMAR_OR_SATURATED, 2, asc_float2int64, int64_t, float)
JUMAR_ROUNDED(JUMAR_OR_SATURATED, 4, asc_half2int4x2, int4x2_t, half)
JUMAR_ROUNDED(JUMAR_OR_SATURATED, 2, asc_half2int8, int8_t, half)
JUMAR_ROUNDED(JUMAR_OR_SATURATED, 2, asc_half2uint8, uint8_t, half)
JUMAR_ROUNDED(JUMAR_OR_SATURATED, 1, asc_half2int16, int16_t, half)

#undef JUMAR_ROUNDED
#undef JUMAR_OR_SATURATED
#undef JUMAR_PLAIN
#undef JUMAR_PLACES_4
#undef JUMAR_PLACES_2
#undef JUMAR_PLACES_1
#undef JUMAR_CAST

}  // namespace jumar::c_api::calls
