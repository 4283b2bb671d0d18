// How the CTRL register and a call's options decide what happens to values that do not fit.
#pragma once

#include "jumar/abi/vector.h"
#include "numeric/convert.h"

namespace jumar::abi::vector::reg {

constexpr bool control_bit(uint64_t control, int bit) { return control >> bit & 1; }

constexpr Rounding rounding_of(RoundMode mode) {
  if (mode == RoundMode::None || mode > RoundMode::Hybrid) return Rounding::NearestEven;
  return static_cast<Rounding>(static_cast<int>(mode) - 1);
}

constexpr Conversion arithmetic_conversion(uint64_t control, DataType type) {
  if (numeric::is_integer(type)) return {.saturate = control_bit(control, 53)};
  return {.saturate = type == DataType::Half && control_bit(control, 60) && !control_bit(control, 48)};
}

constexpr Conversion cast_conversion(uint64_t control, DataType to, RoundMode mode, bool asked_to_saturate) {
  const bool saturate =
      control_bit(control, 60) ? !control_bit(control, numeric::is_integer(to) ? 59 : 48) : asked_to_saturate;
  const bool fp8 = to >= DataType::Fp8E4M3 && to <= DataType::Fp8E8M0;
  return {rounding_of(mode), saturate && to != DataType::Float, fp8 && control_bit(control, 50)};
}

}  // namespace jumar::abi::vector::reg
