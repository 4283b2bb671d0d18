// Conversions on the scalar unit.
#pragma once

#include "jumar/abi/core.h"
#include "jumar/numbers/numbers.h"
#include "jumar/vector/params.h"

namespace jumar {

constexpr Rounding rounding_of(AscendC::RoundMode mode) {
  return mode == AscendC::RoundMode::CAST_NONE ? Rounding::NearestEven
                                               : static_cast<Rounding>(static_cast<int>(mode) - 1);
}

// Saturates, and gives 0 for a NaN.
template <class Integer>
constexpr Integer to_integer(float value, Rounding rounding) {
  constexpr Integer kLowest =
      std::is_signed_v<Integer> ? Integer(Integer{1} << (8 * sizeof(Integer) - 1)) : 0;
  constexpr Integer kHighest = ~kLowest;
  if (value != value) return 0;
  if (value <= static_cast<float>(kLowest)) return kLowest;
  if (value >= static_cast<float>(kHighest)) return kHighest;
  const auto whole = static_cast<Integer>(value);
  const float rest = value - static_cast<float>(whole), distance = rest < 0 ? -rest : rest;
  bool away = false;
  if (rounding == Rounding::Floor) away = rest < 0;
  if (rounding == Rounding::Ceil) away = rest > 0;
  if (rounding == Rounding::NearestAway) away = distance >= 0.5F;
  if (rounding == Rounding::NearestEven) away = distance > 0.5F || (distance == 0.5F && whole % 2);
  return away ? whole + (rest < 0 ? -1 : 1) : whole;
}

}  // namespace jumar

namespace AscendC {

template <class T, class U, RoundMode kMode>
JUMAR_INLINE constexpr U Cast(T valueIn) {
  jumar::abi::needs(std::is_same_v<T, float> && (std::is_same_v<U, half> || std::is_same_v<U, int32_t>),
                    "a scalar `Cast` between these types", "float to half or to int32_t");
  jumar::abi::needs(std::is_same_v<U, half> ? kMode == RoundMode::CAST_ODD
                                            : kMode >= RoundMode::CAST_RINT && kMode <= RoundMode::CAST_ROUND,
                    "a scalar `Cast` with this rounding mode",
                    "CAST_ODD for half, and CAST_RINT, CAST_FLOOR, CAST_CEIL or CAST_ROUND for int32_t");
  if constexpr (std::is_same_v<U, half>)
    return half::from_bits(
        jumar::numbers::encode_float(jumar::DataType::Half, valueIn, {jumar::rounding_of(kMode)}));
  else
    return jumar::to_integer<int32_t>(valueIn, jumar::rounding_of(kMode));
}
template <class T, class U, RoundMode kMode>
JUMAR_INLINE constexpr U ScalarCast(T valueIn) {
  return Cast<T, U, kMode>(valueIn);
}

template <bool kHas = JUMAR_HAS(scalar_bfloat16)>
JUMAR_INLINE constexpr bfloat16_t Cast(const float& value) {
  jumar::abi::needs(kHas, "a scalar `Cast` to bfloat16_t");
  return value;
}
template <class T, class U = float, std::enable_if_t<jumar::numbers::is_small_float<T>, int> = 0>
JUMAR_INLINE constexpr U Cast(T value) {
  jumar::abi::needs(JUMAR_HAS(scalar_bfloat16), "a scalar `Cast` to float", "static_cast<float>");
  jumar::abi::needs(std::is_same_v<U, float> &&
                        (std::is_same_v<T, bfloat16_t> || (sizeof(T) == 1 && JUMAR_HAS(scalar_small_floats) &&
                                                           !std::is_same_v<T, fp8_e8m0_t>)),
                    "a scalar `Cast` between these types", "static_cast");
  return value;
}
template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
JUMAR_INLINE bfloat16_t Cast(T) {
  jumar::abi::not_on_this_chip("a scalar `Cast` of an integer", "`Cast(float(value))`");
}

// Older names.
constexpr bfloat16_t ToBfloat16(const float& value) { return value; }
template <class T, std::enable_if_t<jumar::numbers::is_number<T>, int> = 0>
constexpr float ToFloat(const T& value) {
  return value;
}

}  // namespace AscendC
