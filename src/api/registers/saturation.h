// How the CTRL register and a call's options decide what happens to values that do not fit.
#pragma once

#include "jumar/abi/vector.h"
#include "machine/core.h"
#include "machine/modes.h"
#include "numeric/convert.h"

namespace jumar::abi::vector::reg {

inline bool control_bit(machine::Core& core, int bit) {
  return core.registers<machine::Modes>().control >> bit & 1;
}

constexpr Rounding rounding_of(RoundMode mode) {
  if (mode == RoundMode::None || mode > RoundMode::Hybrid) return Rounding::NearestEven;
  return static_cast<Rounding>(static_cast<int>(mode) - 1);
}

inline Conversion arithmetic_conversion(machine::Core& core, DataType type) {
  if (numeric::is_integer(type)) return {.saturate = control_bit(core, 53)};
  return {.saturate = type == DataType::Half && control_bit(core, 60) && !control_bit(core, 48)};
}

inline Conversion cast_conversion(machine::Core& core, DataType to, RoundMode mode, bool asked_to_saturate) {
  const bool saturate =
      control_bit(core, 60) ? !control_bit(core, numeric::is_integer(to) ? 59 : 48) : asked_to_saturate;
  const bool fp8 = to >= DataType::Fp8E4M3 && to <= DataType::Fp8E8M0;
  return {rounding_of(mode), saturate && to != DataType::Float, fp8 && control_bit(core, 50)};
}

}  // namespace jumar::abi::vector::reg
