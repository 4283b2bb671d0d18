// The conversions of SIMT code. A name is __<from>2<to>_<rounding>, and may end in _sat.
#pragma once

#include "jumar/simt/functions.h"
#include "jumar/simt/vectors.h"

namespace jumar::simt {

template <class To, bool kSaturate, class From>
JUMAR_INLINE To converted_by_name(From x, Rounding rounding) {
  if constexpr (kSaturate) abi::expect_own_saturation(data_type_of<From>);
  return converted<To>(x, rounding, kSaturate);
}

}  // namespace jumar::simt

#define JUMAR_ONE(name, To, From, rounding, saturate)                                  \
  JUMAR_INLINE To name(From x) {                                                       \
    return jumar::simt::converted_by_name<To, saturate>(x, jumar::Rounding::rounding); \
  }
#define JUMAR_TWO(name, To, From, rounding, saturate)                                              \
  JUMAR_INLINE To name(From pair) {                                                                \
    using Element = decltype(To::x);                                                               \
    return {jumar::simt::converted_by_name<Element, saturate>(pair.x, jumar::Rounding::rounding),  \
            jumar::simt::converted_by_name<Element, saturate>(pair.y, jumar::Rounding::rounding)}; \
  }
// Only a mixed kernel has the 8-bit floats' conversions.
#define JUMAR_EIGHT_BITS(name, To, From, rounding, saturate)                  \
  JUMAR_TWO(jumar##name, To, From, rounding, saturate)                        \
  JUMAR_INLINE To name(From pair) {                                           \
    return jumar::simt::abi::require_kernel(false, #name), jumar##name(pair); \
  }
#define JUMAR_PLAIN(DEFINE, name, To, From, rounding) DEFINE(name, To, From, rounding, false)
#define JUMAR_AND_SAT(DEFINE, name, To, From, rounding) \
  DEFINE(name, To, From, rounding, false) DEFINE(name##_sat, To, From, rounding, true)
#define JUMAR_ROUNDINGS(FORMS, DEFINE, name, To, From) \
  FORMS(DEFINE, name##_rn, To, From, NearestEven)      \
  FORMS(DEFINE, name##_rna, To, From, NearestAway)     \
  FORMS(DEFINE, name##_rd, To, From, Floor)            \
  FORMS(DEFINE, name##_ru, To, From, Ceil)             \
  FORMS(DEFINE, name##_rz, To, From, Truncate)

// To itself, which rounds to a whole number, and to and from the integers.
#define JUMAR_WITH_INTEGERS(name, T, FORMS_FROM_WORDS)                           \
  JUMAR_ROUNDINGS(JUMAR_PLAIN, JUMAR_ONE, __##name##2##name, T, T)               \
  JUMAR_ROUNDINGS(JUMAR_PLAIN, JUMAR_ONE, __##name##2int, int32_t, T)            \
  JUMAR_ROUNDINGS(JUMAR_PLAIN, JUMAR_ONE, __##name##2uint, uint32_t, T)          \
  JUMAR_ROUNDINGS(JUMAR_PLAIN, JUMAR_ONE, __##name##2ll, long long, T)           \
  JUMAR_ROUNDINGS(JUMAR_PLAIN, JUMAR_ONE, __##name##2ull, unsigned long long, T) \
  JUMAR_ROUNDINGS(FORMS_FROM_WORDS, JUMAR_ONE, __int2##name, T, int32_t)         \
  JUMAR_ROUNDINGS(FORMS_FROM_WORDS, JUMAR_ONE, __uint2##name, T, uint32_t)       \
  JUMAR_ROUNDINGS(JUMAR_PLAIN, JUMAR_ONE, __ll2##name, T, long long)             \
  JUMAR_ROUNDINGS(JUMAR_PLAIN, JUMAR_ONE, __ull2##name, T, unsigned long long)
JUMAR_WITH_INTEGERS(float, float, JUMAR_PLAIN)
JUMAR_WITH_INTEGERS(half, half, JUMAR_AND_SAT)
JUMAR_WITH_INTEGERS(bfloat16, bfloat16_t, JUMAR_PLAIN)

// To and from float, and putting pairs together and taking them apart.
#define JUMAR_NARROW(name, T, Two)                                                                   \
  JUMAR_ROUNDINGS(JUMAR_AND_SAT, JUMAR_ONE, __float2##name, T, float)                                \
  JUMAR_ROUNDINGS(JUMAR_AND_SAT, JUMAR_TWO, __float22##name##2, Two, float2)                         \
  JUMAR_INLINE T __float2##name(float x) { return __float2##name##_rn(x); }                          \
  JUMAR_INLINE Two __floats2##name##2_rn(float x, float y) { return __float22##name##2_rn({x, y}); } \
  JUMAR_INLINE Two __float2##name##2_rn(float x) { return __float22##name##2_rn({x, x}); }           \
  constexpr float __##name##2float(T x) { return x; }                                                \
  constexpr float2 __##name##22float2(Two pair) { return {pair.x, pair.y}; }                         \
  constexpr T __ushort_as_##name(unsigned short bits) { return T::from_bits(bits); }                 \
  constexpr Two __##name##2##name##2(T x) { return {x, x}; }                                         \
  constexpr Two __halves2##name##2(T x, T y) { return {x, y}; }                                      \
  constexpr float __low2float(Two pair) { return pair.x; }                                           \
  constexpr float __high2float(Two pair) { return pair.y; }                                          \
  constexpr T __low2##name(Two pair) { return pair.x; }                                              \
  constexpr T __high2##name(Two pair) { return pair.y; }                                             \
  constexpr Two __low2##name##2(Two pair) { return {pair.x, pair.x}; }                               \
  constexpr Two __high2##name##2(Two pair) { return {pair.y, pair.y}; }                              \
  constexpr Two __lows2##name##2(Two a, Two b) { return {a.x, b.x}; }                                \
  constexpr Two __highs2##name##2(Two a, Two b) { return {a.y, b.y}; }                               \
  constexpr Two __lowhigh2highlow(Two pair) { return {pair.y, pair.x}; }
JUMAR_NARROW(half, half, half2)
JUMAR_NARROW(bfloat16, bfloat16_t, bfloat16x2_t)

JUMAR_AND_SAT(JUMAR_ONE, __float2half_ro, half, float, Odd)
JUMAR_AND_SAT(JUMAR_TWO, __float22half2_ro, half2, float2, Odd)
JUMAR_ROUNDINGS(JUMAR_PLAIN, JUMAR_ONE, __half2bfloat16, bfloat16_t, half)
JUMAR_ROUNDINGS(JUMAR_AND_SAT, JUMAR_ONE, __bfloat162half, half, bfloat16_t)

JUMAR_AND_SAT(JUMAR_EIGHT_BITS, __float22hif82_rna, hifloat8x2_t, float2, NearestAway)
JUMAR_AND_SAT(JUMAR_EIGHT_BITS, __float22hif82_rh, hifloat8x2_t, float2, Hybrid)
JUMAR_AND_SAT(JUMAR_EIGHT_BITS, __half22hif82_rna, hifloat8x2_t, half2, NearestAway)
JUMAR_AND_SAT(JUMAR_EIGHT_BITS, __half22hif82_rh, hifloat8x2_t, half2, Hybrid)
JUMAR_PLAIN(JUMAR_EIGHT_BITS, __hif822half2, half2, hifloat8x2_t, NearestEven)
JUMAR_PLAIN(JUMAR_EIGHT_BITS, __hif822float2, float2, hifloat8x2_t, NearestEven)
JUMAR_PLAIN(JUMAR_EIGHT_BITS, __e4m3x22float2, float2, float8_e4m3x2_t, NearestEven)
JUMAR_PLAIN(JUMAR_EIGHT_BITS, __e5m2x22float2, float2, float8_e5m2x2_t, NearestEven)

enum __asc_fp8_interpretation_t : unsigned { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t : unsigned { __ASC_NOSAT, __ASC_SATFINITE };
using __asc_fp8x2_storage_t = unsigned short;

JUMAR_INLINE __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 pair, __asc_saturation_t saturation,
                                                             __asc_fp8_interpretation_t format) {
  jumar::simt::abi::require_kernel(false, __func__);
  jumar::simt::abi::expect_own_saturation(jumar::DataType::Float);
  if (saturation != __ASC_NOSAT && saturation != __ASC_SATFINITE)
    jumar::abi::vector::refuse(__func__, "needs __ASC_NOSAT or __ASC_SATFINITE");
  if (format != __ASC_E4M3 && format != __ASC_E5M2)
    jumar::abi::vector::refuse(__func__, "needs __ASC_E4M3 or __ASC_E5M2");
  const auto code = [&](float x) {
    return jumar::simt::abi::convert(
        format == __ASC_E4M3 ? jumar::DataType::Fp8E4M3 : jumar::DataType::Fp8E5M2, jumar::DataType::Float,
        jumar::bit_pattern(x), jumar::Rounding::NearestEven, saturation == __ASC_SATFINITE);
  };
  return code(pair.x) | code(pair.y) << 8;
}

#undef JUMAR_NARROW
#undef JUMAR_WITH_INTEGERS
#undef JUMAR_ROUNDINGS
#undef JUMAR_AND_SAT
#undef JUMAR_PLAIN
#undef JUMAR_EIGHT_BITS
#undef JUMAR_TWO
#undef JUMAR_ONE
