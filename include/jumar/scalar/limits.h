// The extreme and special values of each number type.
#pragma once

#include <limits>

#include "jumar/core/tensor.h"

namespace jumar {

template <class T, class = void>
struct Limits : std::numeric_limits<T> {
  static_assert(std::is_arithmetic_v<T>, "NumericLimits has no values for this type");
};

// half and bfloat16_t, from the width of the fraction.
template <class T>
struct Limits<T, std::enable_if_t<numbers::is_small_float<T> && sizeof(T) == 2>> {
  static constexpr uint16_t kSign = 0x8000;
  static constexpr uint16_t kUnit = std::is_same_v<T, half> ? 1 << 10 : 1 << 7;  // of the exponent
  static constexpr uint16_t kInfinity = kSign - kUnit;
  static constexpr bool has_infinity = true;

  static constexpr T max() { return T::from_bits(kInfinity - 1); }
  static constexpr T lowest() { return T::from_bits(kSign | (kInfinity - 1)); }
  static constexpr T min() { return T::from_bits(kUnit); }
  static constexpr T denorm_min() { return T::from_bits(1); }
  static constexpr T infinity() { return T::from_bits(kInfinity); }
  static constexpr T quiet_NaN() { return T::from_bits(kInfinity | kUnit / 2); }
  static constexpr T signaling_NaN() { return T::from_bits(kInfinity | kUnit / 4); }
};

}  // namespace jumar

namespace AscendC {

// Each has a second form that fills a tensor.
#define JUMAR_LIMIT(Name, value, any_type)                                                   \
  static JUMAR_INLINE constexpr T Name() {                                                   \
    static_assert((any_type) || Values::has_infinity, #Name " needs a floating-point type"); \
    jumar::abi::needs(JUMAR_HAS(numeric_limits), "`NumericLimits`");                         \
    jumar::listed_in<T>("utility.NumericLimits", "`NumericLimits`");                         \
    return value;                                                                            \
  }                                                                                          \
  static JUMAR_INLINE void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), count); }

template <class T>
struct NumericLimits {
  using Values = jumar::Limits<T>;

  JUMAR_LIMIT(Max, Values::max(), true)
  JUMAR_LIMIT(Lowest, Values::lowest(), true)
  JUMAR_LIMIT(Min, Values::min(), true)
  JUMAR_LIMIT(Infinity, Values::infinity(), false)
  JUMAR_LIMIT(NegativeInfinity, -Values::infinity(), false)
  JUMAR_LIMIT(QuietNaN, Values::quiet_NaN(), false)
  JUMAR_LIMIT(SignalingNaN, Values::signaling_NaN(), false)
  JUMAR_LIMIT(DeNormMin, Values::denorm_min(), false)
};
#undef JUMAR_LIMIT

// Bit patterns.
inline constexpr uint32_t F32_INF = 0x7F800000;
inline constexpr uint32_t F32_NEG_INF = 0xFF800000;

}  // namespace AscendC
