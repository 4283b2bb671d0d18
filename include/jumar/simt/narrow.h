// Arithmetic and comparisons of SIMT code on half and bfloat16_t, one at a time and in pairs.
#pragma once

#include "jumar/simt/functions.h"
#include "jumar/simt/vectors.h"

namespace jumar::simt {

template <class T>
using IfNarrow = std::enable_if_t<numbers::is_small_float<T>, int>;

template <class T>
constexpr T or_nan(T x, T y, T otherwise) {
  return x != x ? x : y != y ? y : otherwise;
}

// For half it is the reciprocal of a square root that has been saturated itself.
template <class T>
JUMAR_INLINE T reciprocal_root(T x) {
  if constexpr (std::is_same_v<T, half>) {
    const bool is_zeroed = (saturated(T(__builtin_sqrtf(x))) == 0) & (x != 0);
    x.bits &= is_zeroed - 1;
  }
  return AscendC::Simt::Rsqrt(x);
}

template <class T>
JUMAR_INLINE Pair<T> update_pair(::jumar::abi::Update update, Pair<T>* address, Pair<T> value,
                                 Pair<T> expected = {}) {
  return from_bit_pattern<Pair<T>>(::jumar::abi::atomic_result(::jumar::abi::atomic_update(
      update, data_type_of<T>, address, bit_pattern(value), bit_pattern(expected), true)));
}

}  // namespace jumar::simt

#define JUMAR_PAIR jumar::simt::Pair<T>

#define JUMAR_OF_ONE(name, pair_name, expression)   \
  template <class T, jumar::simt::IfNarrow<T> = 0>  \
  JUMAR_INLINE T name(T x) {                        \
    return expression;                              \
  }                                                 \
  template <class T>                                \
  JUMAR_INLINE JUMAR_PAIR pair_name(JUMAR_PAIR a) { \
    return {name(a.x), name(a.y)};                  \
  }
#define JUMAR_MATH(name, Function) JUMAR_OF_ONE(h##name, h2##name, AscendC::Simt::Function(x))
JUMAR_MATH(exp, Exp)
JUMAR_MATH(exp2, Exp2)
JUMAR_MATH(exp10, Exp10)
JUMAR_MATH(log, Log)
JUMAR_MATH(log2, Log2)
JUMAR_MATH(log10, Log10)
JUMAR_MATH(sin, Sin)
JUMAR_MATH(cos, Cos)
JUMAR_MATH(tanh, Tanh)
JUMAR_MATH(sqrt, Sqrt)
JUMAR_OF_ONE(hrsqrt, h2rsqrt, jumar::simt::reciprocal_root(x))
JUMAR_OF_ONE(hfloor, h2floor, jumar::simt::converted<T>(x, jumar::Rounding::Floor))
JUMAR_OF_ONE(hceil, h2ceil, jumar::simt::converted<T>(x, jumar::Rounding::Ceil))
JUMAR_OF_ONE(hrint, h2rint, jumar::simt::converted<T>(x, jumar::Rounding::NearestEven))
JUMAR_OF_ONE(htrunc, h2trunc, jumar::simt::converted<T>(x, jumar::Rounding::Truncate))
JUMAR_OF_ONE(hrcp, h2rcp, T(1) / x)
JUMAR_OF_ONE(__hneg, __hnegx2, jumar::numbers::saturated_if_half(-x))

// These differ from their forms for pairs, which saturate, and in which a NaN wins.
template <class T, jumar::simt::IfNarrow<T> = 0>
constexpr T __habs(T x) {
  return AscendC::Simt::Abs(x);
}
template <class T>
constexpr JUMAR_PAIR __habsx2(JUMAR_PAIR a) {
  return {jumar::numbers::saturated_if_half(__habs(a.x)), jumar::numbers::saturated_if_half(__habs(a.y))};
}
#define JUMAR_EXTREME(name, Function)                                           \
  template <class T, jumar::simt::IfNarrow<T> = 0>                              \
  constexpr T name(T x, jumar::Given<T> y) {                                    \
    return AscendC::Simt::Function(x, y);                                       \
  }                                                                             \
  JUMAR_OF_TWO(name##_nan, name##x2_nan, jumar::simt::or_nan(x, y, name(x, y))) \
  template <class T>                                                            \
  constexpr JUMAR_PAIR name##x2(JUMAR_PAIR a, JUMAR_PAIR b) {                   \
    return {jumar::numbers::saturated_if_half(name##_nan(a.x, b.x)),            \
            jumar::numbers::saturated_if_half(name##_nan(a.y, b.y))};           \
  }

#define JUMAR_OF_TWO(name, pair_name, expression)              \
  template <class T, jumar::simt::IfNarrow<T> = 0>             \
  constexpr T name(T x, jumar::Given<T> y) {                   \
    return expression;                                         \
  }                                                            \
  template <class T>                                           \
  constexpr JUMAR_PAIR pair_name(JUMAR_PAIR a, JUMAR_PAIR b) { \
    return {name(a.x, b.x), name(a.y, b.y)};                   \
  }
JUMAR_OF_TWO(__hadd, __haddx2, x + y)
JUMAR_OF_TWO(__hsub, __hsubx2, x - y)
JUMAR_OF_TWO(__hmul, __hmulx2, (x * y))
JUMAR_OF_TWO(__hdiv, __hdivx2, x / y)
JUMAR_EXTREME(__hmax, Max)
JUMAR_EXTREME(__hmin, Min)

#define JUMAR_OF_THREE(name, pair_name, expression)                             \
  template <class T, jumar::simt::IfNarrow<T> = 0>                              \
  JUMAR_INLINE T name(T x, jumar::Given<T> y, jumar::Given<T> z) {              \
    return expression;                                                          \
  }                                                                             \
  template <class T>                                                            \
  JUMAR_INLINE JUMAR_PAIR pair_name(JUMAR_PAIR a, JUMAR_PAIR b, JUMAR_PAIR c) { \
    return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)};                          \
  }
JUMAR_OF_THREE(__hfma, __hfmax2, AscendC::Simt::Fma(x, y, z))
JUMAR_OF_THREE(__hfma_relu, __hfmax2_relu, __hmax_nan(__hfma(x, y, z), T(0)))

// a * b + c, as complex numbers.
template <class T>
JUMAR_INLINE JUMAR_PAIR __hcmadd(JUMAR_PAIR a, JUMAR_PAIR b, JUMAR_PAIR c) {
  return __hfmax2<T>({-a.y, a.y}, {b.y, b.x}, __hfmax2<T>({a.x, a.x}, b, c));
}

// For one value; for each of a pair, as ones and zeros or as a mask; and for both of a pair.
#define JUMAR_TEST(name, expression)                                                      \
  template <class T, jumar::simt::IfNarrow<T> = 0>                                        \
  constexpr bool __h##name(T x, jumar::Given<T> y) {                                      \
    return expression;                                                                    \
  }                                                                                       \
  template <class T>                                                                      \
  constexpr JUMAR_PAIR __h##name##x2(JUMAR_PAIR a, JUMAR_PAIR b) {                        \
    return {__h##name(a.x, b.x), __h##name(a.y, b.y)};                                    \
  }                                                                                       \
  template <class T>                                                                      \
  constexpr uint32_t __h##name##x2_mask(JUMAR_PAIR a, JUMAR_PAIR b) {                     \
    return (__h##name(a.x, b.x) ? 0xffffU : 0) | (__h##name(a.y, b.y) ? 0xffff0000U : 0); \
  }                                                                                       \
  template <class T>                                                                      \
  constexpr bool __hb##name##x2(JUMAR_PAIR a, JUMAR_PAIR b) {                             \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                    \
  }
// With a NaN, the plain form is false and the `u` form is true.
#define JUMAR_COMPARISON(name, relation)             \
  JUMAR_TEST(name, x == x && y == y && x relation y) \
  JUMAR_TEST(name##u, x != x || y != y || x relation y)
JUMAR_COMPARISON(eq, ==)
JUMAR_COMPARISON(ne, !=)
JUMAR_COMPARISON(lt, <)
JUMAR_COMPARISON(le, <=)
JUMAR_COMPARISON(gt, >)
JUMAR_COMPARISON(ge, >=)

template <class T, jumar::simt::IfNarrow<T> = 0>
constexpr bool __hisnan(T x) {
  return AscendC::Simt::IsNan(x);
}
template <class T, jumar::simt::IfNarrow<T> = 0>
constexpr bool __hisinf(T x) {
  return AscendC::Simt::IsInf(x);
}
template <class T>
constexpr JUMAR_PAIR __isnanx2(JUMAR_PAIR a) {
  return __hneux2(a, a);
}

#define JUMAR_PAIR_ATOMIC(name, update)                                               \
  template <class T>                                                                  \
  JUMAR_INLINE JUMAR_PAIR name(JUMAR_PAIR* address, jumar::Given<JUMAR_PAIR> value) { \
    return jumar::simt::update_pair(jumar::abi::Update::update, address, value);      \
  }
JUMAR_PAIR_ATOMIC(asc_atomic_add, Add)
JUMAR_PAIR_ATOMIC(asc_atomic_sub, Sub)
JUMAR_PAIR_ATOMIC(asc_atomic_max, Max)
JUMAR_PAIR_ATOMIC(asc_atomic_min, Min)
JUMAR_PAIR_ATOMIC(asc_atomic_exch, Exchange)
template <class T>
JUMAR_INLINE JUMAR_PAIR asc_atomic_cas(JUMAR_PAIR* address, jumar::Given<JUMAR_PAIR> compare,
                                       jumar::Given<JUMAR_PAIR> value) {
  return jumar::simt::update_pair(jumar::abi::Update::CompareExchange, address, value, compare);
}

#undef JUMAR_PAIR_ATOMIC
#undef JUMAR_COMPARISON
#undef JUMAR_TEST
#undef JUMAR_OF_THREE
#undef JUMAR_OF_TWO
#undef JUMAR_EXTREME
#undef JUMAR_MATH
#undef JUMAR_OF_ONE
#undef JUMAR_PAIR
