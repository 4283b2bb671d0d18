// The mathematical functions of SIMT code that the C library lacks, and its short vector types. The C library
// supplies the rest.
#pragma once

#include <math.h>

#include "jumar/scalar/cast.h"
#include "jumar/simt/threads.h"

#define ASCRT_PI_F 3.14159265358979323846F
#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("")

#define JUMAR_SHORT_VECTORS(name, T)                                            \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 8 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                 \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }         \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
JUMAR_SHORT_VECTORS(char, signed char)
JUMAR_SHORT_VECTORS(uchar, unsigned char)
JUMAR_SHORT_VECTORS(short, short)
JUMAR_SHORT_VECTORS(ushort, unsigned short)
JUMAR_SHORT_VECTORS(int, int)
JUMAR_SHORT_VECTORS(uint, unsigned)
JUMAR_SHORT_VECTORS(long, long)
JUMAR_SHORT_VECTORS(ulong, unsigned long)
JUMAR_SHORT_VECTORS(longlong, long long)
JUMAR_SHORT_VECTORS(ulonglong, unsigned long long)
JUMAR_SHORT_VECTORS(float, float)
#undef JUMAR_SHORT_VECTORS

namespace jumar::simt {

template <class T>
struct alignas(4) Pair {
  T x, y;

  friend constexpr Pair operator+(Pair a, Pair b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Pair operator-(Pair a, Pair b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Pair operator*(Pair a, Pair b) { return {a.x * b.x, a.y * b.y}; }
  friend constexpr Pair operator/(Pair a, Pair b) { return {a.x / b.x, a.y / b.y}; }
};

}  // namespace jumar::simt

using half2 = jumar::simt::Pair<half>;
using bfloat16x2_t = jumar::simt::Pair<bfloat16_t>;
constexpr half2 make_half2(half x, half y) { return {x, y}; }

// Not templates, so that they win over std::min and std::max where both are in sight.
#define JUMAR_EXTREMES(T)                             \
  constexpr T min(T a, T b) { return b < a ? b : a; } \
  constexpr T max(T a, T b) { return a < b ? b : a; }
JUMAR_EXTREMES(int)
JUMAR_EXTREMES(unsigned)
JUMAR_EXTREMES(long)
JUMAR_EXTREMES(unsigned long)
JUMAR_EXTREMES(long long)
JUMAR_EXTREMES(unsigned long long)
JUMAR_EXTREMES(float)
#undef JUMAR_EXTREMES

inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rcbrtf(float x) { return 1 / cbrtf(x); }
inline float rhypotf(float x, float y) { return 1 / hypotf(x, y); }
inline float normcdff(float x) { return static_cast<float>(erfc(-x * M_SQRT1_2) / 2); }
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

#if defined(__NPU_ARCH__)
// The C library's would store through their pointers unseen. enable_if makes these the better match.
JUMAR_INLINE void sincosf(float x, float* sine, float* cosine) __attribute__((enable_if(true, ""))) {
  *sine = sinf(x);
  *cosine = cosf(x);
}
JUMAR_INLINE float modff(float x, float* whole) __attribute__((enable_if(true, ""))) {
  *whole = truncf(x);
  return copysignf(__builtin_isinf(x) ? 0 : x - truncf(x), x);
}
#endif

// For half and bfloat16_t, one at a time and in pairs.
#define JUMAR_NARROW(name, expression)                                             \
  template <class T, std::enable_if_t<jumar::numbers::is_small_float<T>, int> = 0> \
  T h##name(T x) {                                                                 \
    return expression;                                                             \
  }                                                                                \
  template <class T>                                                               \
  jumar::simt::Pair<T> h2##name(jumar::simt::Pair<T> pair) {                       \
    return {h##name(pair.x), h##name(pair.y)};                                     \
  }
JUMAR_NARROW(exp, expf(x))
JUMAR_NARROW(exp2, exp2f(x))
JUMAR_NARROW(exp10, exp10f(x))
JUMAR_NARROW(log, logf(x))
JUMAR_NARROW(log2, log2f(x))
JUMAR_NARROW(log10, log10f(x))
JUMAR_NARROW(sin, sinf(x))
JUMAR_NARROW(cos, cosf(x))
JUMAR_NARROW(tanh, tanhf(x))
JUMAR_NARROW(sqrt, sqrtf(x))
JUMAR_NARROW(rsqrt, rsqrtf(x))
JUMAR_NARROW(rcp, 1.0F / x)
JUMAR_NARROW(floor, floorf(x))
JUMAR_NARROW(ceil, ceilf(x))
JUMAR_NARROW(rint, rintf(x))
JUMAR_NARROW(trunc, truncf(x))
#undef JUMAR_NARROW

constexpr half __float2half(float x) { return x; }
constexpr half __float2half_rn(float x) { return x; }
constexpr float __half2float(half x) { return x; }
constexpr bfloat16_t __float2bfloat16(float x) { return x; }
constexpr bfloat16_t __float2bfloat16_rn(float x) { return x; }
constexpr float __bfloat162float(bfloat16_t x) { return x; }

#define JUMAR_TO_INTEGER(name, T)                                                                   \
  constexpr T name##_rn(float x) { return jumar::to_integer<T>(x, jumar::Rounding::NearestEven); }  \
  constexpr T name##_rna(float x) { return jumar::to_integer<T>(x, jumar::Rounding::NearestAway); } \
  constexpr T name##_rd(float x) { return jumar::to_integer<T>(x, jumar::Rounding::Floor); }        \
  constexpr T name##_ru(float x) { return jumar::to_integer<T>(x, jumar::Rounding::Ceil); }         \
  constexpr T name##_rz(float x) { return jumar::to_integer<T>(x, jumar::Rounding::Truncate); }
JUMAR_TO_INTEGER(__float2int, int32_t)
JUMAR_TO_INTEGER(__float2uint, uint32_t)
JUMAR_TO_INTEGER(__float2ll, int64_t)
JUMAR_TO_INTEGER(__float2ull, uint64_t)
#undef JUMAR_TO_INTEGER

constexpr float __int_as_float(int32_t x) { return __builtin_bit_cast(float, x); }
constexpr float __uint_as_float(uint32_t x) { return __builtin_bit_cast(float, x); }
constexpr int32_t __float_as_int(float x) { return __builtin_bit_cast(int32_t, x); }
constexpr uint32_t __float_as_uint(float x) { return __builtin_bit_cast(uint32_t, x); }

constexpr int32_t __mulhi(int32_t a, int32_t b) { return AscendC::Simt::MulHi(a, b); }
constexpr uint32_t __umulhi(uint32_t a, uint32_t b) { return AscendC::Simt::MulHi(a, b); }
constexpr int64_t __mul64hi(int64_t a, int64_t b) { return AscendC::Simt::MulHi(a, b); }
constexpr uint64_t __umul64hi(uint64_t a, uint64_t b) { return AscendC::Simt::MulHi(a, b); }
template <class T>
constexpr int32_t __popc(T x) {
  return AscendC::Simt::Popc(x);
}
template <class T>
constexpr int32_t __clz(T x) {
  return x ? __builtin_clzll(static_cast<std::make_unsigned_t<T>>(x)) - (64 - 8 * sizeof(T)) : 8 * sizeof(T);
}
constexpr int32_t __ffs(int64_t x) { return __builtin_ffsll(x); }
constexpr uint32_t __brev(uint32_t x) { return __builtin_bitreverse32(x); }
