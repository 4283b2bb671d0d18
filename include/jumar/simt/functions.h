// The mathematical functions of AscendC::Simt. Those of floats compute in float, whatever type they take.
#pragma once

#include "jumar/scalar/cast.h"
#include "jumar/simt/threads.h"

namespace jumar::simt {

using numbers::saturated;
using numbers::without_subnormal;

template <class To, class From>
JUMAR_INLINE To converted(From value, Rounding rounding, bool saturate = false) {
  return from_bit_pattern<To>(
      abi::convert(data_type_of<To>, data_type_of<From>, bit_pattern(value), rounding, saturate));
}

// A NaN loses, and +0 is above -0.
constexpr float larger(float a, float b) {
  return b != b || a > b || (a == b && __builtin_signbit(b)) ? a : b;
}
constexpr float smaller(float a, float b) { return -larger(-a, -b); }

// In double, where no sum of squares of floats overflows. An infinity outweighs a NaN. The first value always
// counts. The chip divides by the largest value, which gives a NaN if that is a subnormal.
template <class T>
JUMAR_INLINE double length_of(int count, const T* values) {
  double sum = 0, normal = 0;
  for (int i = 0; i == 0 || i < count; ++i) {
    const double value = static_cast<float>(values[i]);
    if (__builtin_isinf(value)) return __builtin_inf();
    sum += value * value;
    normal += __builtin_fabsf(without_subnormal(value));
  }
  return sum > 0 && normal == 0 && count > 0 ? __builtin_nan("") : __builtin_sqrt(sum);
}

// A length that overflows a float is infinite by the time the chip inverts it.
JUMAR_INLINE double inverse_length(double length) {
  return (static_cast<float>(length) != __builtin_inff()) / length;
}

// As length_of for two, with no branches for the timing model to count.
JUMAR_INLINE double length_of_two(float x, float y) {
  const bool is_subnormal = (without_subnormal(x) == 0) & (without_subnormal(y) == 0) & ((x != 0) | (y != 0));
  return __builtin_hypot(x, y) * (is_subnormal ? __builtin_nan("") : 1);
}

// Declared here, so that kernel_operator.h need not bring the C library's names into sight.
namespace libc {
float j0(float) noexcept __asm__("j0f");
float j1(float) noexcept __asm__("j1f");
float y0(float) noexcept __asm__("y0f");
float y1(float) noexcept __asm__("y1f");
float jn(int, float) noexcept __asm__("jnf");
float yn(int, float) noexcept __asm__("ynf");
float lgamma(float, int*) noexcept __asm__("lgammaf_r");
}  // namespace libc

JUMAR_INLINE void check_order(const char* call, int64_t order) {
  constexpr int64_t kHighest = 128;
  if (order > kHighest) abi::report_beyond(call, order, kHighest);
}

JUMAR_INLINE float log_gamma(float x) {
  int sign = 0;
  return libc::lgamma(x, &sign);
}

}  // namespace jumar::simt

#define JUMAR_OF_ONE(Name, expression)                         \
  template <class T>                                           \
  JUMAR_INLINE T Name(T argument) {                            \
    const float x = argument;                                  \
    return jumar::simt::saturated(static_cast<T>(expression)); \
  }
#define JUMAR_OF_TWO(Name, expression)                         \
  template <class T>                                           \
  JUMAR_INLINE T Name(T first, T second) {                     \
    const float x = first, y = second;                         \
    return jumar::simt::saturated(static_cast<T>(expression)); \
  }
#define JUMAR_BUILT_IN(Name, name) JUMAR_OF_ONE(Name, __builtin_##name##f(x))
#define JUMAR_FLUSHED(value) jumar::simt::without_subnormal(value)
// These take and give zero in place of a subnormal.
#define JUMAR_FLUSHING(Name, name) JUMAR_OF_ONE(Name, JUMAR_FLUSHED(__builtin_##name##f(JUMAR_FLUSHED(x))))
#define JUMAR_SPECIAL(Name, kind) \
  JUMAR_OF_ONE(Name, jumar::simt::abi::special(jumar::simt::abi::Special::kind, x))

namespace AscendC::Simt {

enum class SatMode { NO_SAT, SAT };

JUMAR_BUILT_IN(Sin, sin)
JUMAR_BUILT_IN(Cos, cos)
JUMAR_BUILT_IN(Tan, tan)
JUMAR_BUILT_IN(Asin, asin)
JUMAR_BUILT_IN(Acos, acos)
JUMAR_BUILT_IN(Atan, atan)
JUMAR_SPECIAL(Sinh, Sinh)
JUMAR_SPECIAL(Cosh, Cosh)
JUMAR_BUILT_IN(Tanh, tanh)
JUMAR_SPECIAL(Asinh, Asinh)
JUMAR_SPECIAL(Acosh, Acosh)
JUMAR_BUILT_IN(Atanh, atanh)
JUMAR_FLUSHING(Exp, exp)
JUMAR_FLUSHING(Exp2, exp2)
JUMAR_FLUSHING(Exp10, exp10)
JUMAR_FLUSHING(Expm1, expm1)
JUMAR_BUILT_IN(Log, log)
JUMAR_BUILT_IN(Log2, log2)
JUMAR_BUILT_IN(Log10, log10)
JUMAR_BUILT_IN(Log1p, log1p)
JUMAR_BUILT_IN(Logb, logb)
JUMAR_FLUSHING(Sqrt, sqrt)
JUMAR_BUILT_IN(Cbrt, cbrt)
JUMAR_BUILT_IN(Erf, erf)
JUMAR_FLUSHING(Erfc, erfc)
JUMAR_BUILT_IN(Tgamma, tgamma)
JUMAR_BUILT_IN(Round, round)
JUMAR_BUILT_IN(Rint, rint)
JUMAR_BUILT_IN(NearbyInt, nearbyint)
JUMAR_BUILT_IN(Floor, floor)
JUMAR_BUILT_IN(Ceil, ceil)
JUMAR_BUILT_IN(Trunc, trunc)
JUMAR_SPECIAL(Sinpi, SinPi)
JUMAR_SPECIAL(Cospi, CosPi)
JUMAR_SPECIAL(Tanpi, TanPi)
JUMAR_SPECIAL(Erfinv, ErfInv)
JUMAR_SPECIAL(Erfcinv, ErfcInv)
JUMAR_SPECIAL(CylBesselI0, BesselI0)
JUMAR_SPECIAL(CylBesselI1, BesselI1)
JUMAR_OF_ONE(Erfcx, JUMAR_FLUSHED(jumar::simt::abi::special(jumar::simt::abi::Special::Erfcx, x)))
JUMAR_OF_ONE(J0, jumar::simt::libc::j0(x))
JUMAR_OF_ONE(J1, jumar::simt::libc::j1(x))
JUMAR_OF_ONE(Y0, jumar::simt::libc::y0(x))
JUMAR_OF_ONE(Y1, jumar::simt::libc::y1(JUMAR_FLUSHED(x)))
JUMAR_OF_ONE(Lgamma, jumar::simt::log_gamma(x))
JUMAR_OF_ONE(Rsqrt, 1 / __builtin_sqrt(JUMAR_FLUSHED(x)))
JUMAR_OF_ONE(Rcbrt, 1 / __builtin_cbrt(x))
JUMAR_OF_ONE(Normcdf, __builtin_erfc(-x / __builtin_sqrt(2.0)) / 2)
JUMAR_OF_TWO(Atan2, jumar::simt::abi::special(jumar::simt::abi::Special::Atan2, x, y))
JUMAR_OF_TWO(Pow, JUMAR_FLUSHED(__builtin_powf(JUMAR_FLUSHED(x), JUMAR_FLUSHED(y))))
JUMAR_OF_TWO(Hypot, jumar::simt::length_of_two(x, y))
JUMAR_OF_TWO(Fdim, __builtin_fdimf(x, y))
JUMAR_OF_TWO(Remainder, __builtin_remainderf(x, y))
JUMAR_OF_TWO(CopySign, __builtin_copysignf(x, y >= 0 ? 1.0F : -1.0F))
JUMAR_OF_TWO(NextAfter, __builtin_nextafterf(x, y))
JUMAR_OF_TWO(Mod, __builtin_fmodf(x, y))
JUMAR_OF_TWO(Rhypot, jumar::simt::inverse_length(jumar::simt::length_of_two(x, y)))

template <class T>
constexpr T Abs(T x) {
  if constexpr (std::is_integral_v<T>)
    return x < 0 ? -x : x;
  else
    return __builtin_fabsf(x);
}
template <class T>
constexpr T Max(T x, T y) {
  if constexpr (std::is_integral_v<T>)
    return x < y ? y : x;
  else
    return jumar::simt::larger(x, y);
}
template <class T>
constexpr T Min(T x, T y) {
  if constexpr (std::is_integral_v<T>)
    return y < x ? y : x;
  else
    return jumar::simt::smaller(x, y);
}
template <class T>
JUMAR_INLINE T Fma(T x, T y, T z) {
  if constexpr (std::is_same_v<T, float>)
    return __builtin_fmaf(x, y, z);
  else
    return jumar::numbers::saturated_if_half<T>(double{x.ToFloat()} * y.ToFloat() + z.ToFloat());
}

template <class T>
constexpr bool IsNan(T x) {
  return __builtin_isnan(static_cast<float>(x));
}
template <class T>
constexpr bool IsInf(T x) {
  return __builtin_isinf(static_cast<float>(x));
}
template <class T>
constexpr bool IsFinite(T x) {
  return !IsNan(x) && !IsInf(x);
}

// The C library's results pass through locals, since it would store through a pointer unseen.
template <class T, class U>
JUMAR_INLINE T Frexp(T x, U& exponent) {
  int found = 0;
  const float fraction = __builtin_frexpf(x, &found);
  exponent = found;
  return fraction;
}
template <class T, class U>
JUMAR_INLINE T RemQuo(T x, T y, U* quotient) {
  int found = 0;
  const float remainder = __builtin_remquof(x, y, &found);
  *quotient = found;
  return remainder;
}
template <class T, class U>
JUMAR_INLINE T Ldexp(T x, U exponent) {
  return __builtin_scalblnf(x, exponent);
}
template <class T, class U>
JUMAR_INLINE T ScaLbn(T x, U exponent) {
  const float scaled = __builtin_scalblnf(x, exponent);
  // A negative exponent is a division.
  return exponent < 0 ? JUMAR_FLUSHED(scaled) : scaled;
}
template <class T>
JUMAR_INLINE int Ilogb(T x) {
  const int exponent = __builtin_ilogbf(x);
  return __builtin_fabsf(x) > 0 ? exponent : INT32_MIN;
}
template <class T>
JUMAR_INLINE void Sincos(T x, T& sine, T& cosine) {
  sine = Sin(x);
  cosine = Cos(x);
}
template <class T>
JUMAR_INLINE void Sincospi(T x, T& sine, T& cosine) {
  sine = Sinpi(x);
  cosine = Cospi(x);
}
template <class Order, class T>
JUMAR_INLINE T Jn(Order order, T x) {
  jumar::simt::check_order("jnf", order);
  return order < 0 ? __builtin_nanf("") : JUMAR_FLUSHED(jumar::simt::libc::jn(order, x));
}
template <class Order, class T>
JUMAR_INLINE T Yn(Order order, T x) {
  jumar::simt::check_order("ynf", order);
  return order < 0 ? __builtin_nanf("")
                   : jumar::simt::libc::yn(order, order > 0 ? JUMAR_FLUSHED(x) : float{x});
}

#define JUMAR_NORMS(Name, expression)                                \
  template <class Count, class T>                                    \
  JUMAR_INLINE std::remove_const_t<T> Name(Count count, T* values) { \
    const double length = jumar::simt::length_of(count, values);     \
    return static_cast<std::remove_const_t<T>>(expression);          \
  }                                                                  \
  template <class T>                                                 \
  JUMAR_INLINE T Name##4d(T a, T b, T c, T d) {                      \
    const T values[] = {a, b, c, d};                                 \
    return Name(4, values);                                          \
  }                                                                  \
  template <class T>                                                 \
  JUMAR_INLINE T Name##3d(T a, T b, T c) {                           \
    return Name##4d(a, b, c, T(0));                                  \
  }
JUMAR_NORMS(Norm, length)
JUMAR_NORMS(Rnorm, jumar::simt::inverse_length(length))

template <class To, class From, RoundMode kMode, SatMode kSaturation = SatMode::NO_SAT>
JUMAR_INLINE To Cast(From x) {
  return jumar::simt::converted<To>(x, jumar::rounding_of(kMode), kSaturation == SatMode::SAT);
}

template <class T>
constexpr T MulHi(T a, T b) {
  return static_cast<T>(static_cast<__uint128_t>(a) * static_cast<__uint128_t>(b) >> 8 * sizeof(T));
}
// With the constants of GetUintDivMagicAndShift.
template <class T>
constexpr T UintDiv(T dividend, T magic, T shift) {
  return (MulHi(dividend, magic) + dividend) >> shift;
}
template <class T>
constexpr int32_t Popc(T value) {
  return __builtin_popcountll(static_cast<std::make_unsigned_t<T>>(value));
}
template <class T>
constexpr int32_t Clz(T value) {
  constexpr int kBits = 8 * sizeof(T);
  return value ? __builtin_clzll(static_cast<std::make_unsigned_t<T>>(value)) - (64 - kBits) : kBits;
}
template <class T>
constexpr int32_t Ffs(T value) {
  return __builtin_ffsll(value);
}
template <class T>
constexpr T Brev(T value) {
  return static_cast<T>(__builtin_bitreverse64(value) >> (64 - 8 * sizeof(T)));
}
// Each hexadecimal digit of `choice` picks one of the eight bytes.
template <class T>
constexpr T BytePerm(T low, T high, T choice) {
  const uint64_t bytes = uint64_t{static_cast<uint32_t>(high)} << 32 | static_cast<uint32_t>(low);
  uint32_t result = 0;
  for (int place = 0; place < 4; ++place)
    result |= (bytes >> 8 * (choice >> 4 * place & 7) & 0xff) << 8 * place;
  return result;
}

}  // namespace AscendC::Simt

#undef JUMAR_NORMS
#undef JUMAR_SPECIAL
#undef JUMAR_FLUSHING
#undef JUMAR_FLUSHED
#undef JUMAR_BUILT_IN
#undef JUMAR_OF_TWO
#undef JUMAR_OF_ONE
