// How the CTRL register and a call's options decide what becomes of a value that its type cannot hold.
#pragma once

#include "jumar/abi/vector.h"
#include "machine/core.h"
#include "machine/modes.h"
#include "numeric/convert.h"

namespace jumar::api {

// RoundMode lists the roundings in their own order, after None.
constexpr Rounding rounding_of(abi::vector::RoundMode mode) {
  using enum abi::vector::RoundMode;
  return mode == None || mode > Hybrid ? Rounding::NearestEven : static_cast<Rounding>(index_of(mode) - 1);
}

// Of half or float. dav-3510 flushes smaller results of some operations to zero.
constexpr float smallest_normal(DataType type) { return type == DataType::Half ? 0x1p-14F : 0x1p-126F; }

class Control {
 public:
  Control() = default;
  explicit Control(machine::Core& core) : bits_(core.registers<machine::Modes>().control) {}
  bool operator==(const Control&) const = default;

  bool overrides_calls() const { return bit(kOverridesCalls); }
  bool reads_fp8_as_hifloat8() const { return bit(kHiFloat8); }

  // For copies, and for the vector API on tensors, which have no option of their own.
  bool saturates_floats() const { return !bit(kKeepsInfinity); }
  Conversion on_tensors(DataType result, bool is_cast, Rounding rounding) const {
    result = numeric::part_of(result);
    if (numeric::is_integer(result)) return {rounding, is_cast ? !bit(kCastsWrap) : bit(kSaturatesIntegers)};
    const bool follows = bits_of(result) < 32 && (is_cast || result == DataType::Half);
    const bool is_fp8 = result == DataType::Fp8E4M3 || result == DataType::Fp8E5M2;
    return {rounding, follows && saturates_floats(), is_fp8 && bit(kKeepsFp8NaN)};
  }

  // In registers and in threads a call says whether it saturates, unless the register overrides it.
  bool saturates_cast(DataType to, bool asked) const {
    return overrides_calls() ? !bit(numeric::is_integer(to) ? kCastsWrap : kKeepsInfinity) : asked;
  }
  Conversion register_arithmetic(DataType type) const {
    if (numeric::is_integer(type)) return {.saturate = bit(kSaturatesIntegers)};
    return {.saturate = type == DataType::Half && saturates_cast(type, false)};
  }
  Conversion register_cast(DataType to, Rounding rounding, bool asked) const {
    const bool is_fp8 = to >= DataType::Fp8E4M3 && to <= DataType::Fp8E8M0;
    return {rounding, saturates_cast(to, asked) && to != DataType::Float, is_fp8 && bit(kKeepsFp8NaN)};
  }

 private:
  enum Bit {
    kHiFloat8 = 45,
    kKeepsInfinity = 48,
    kKeepsFp8NaN = 50,
    kSaturatesIntegers = 53,
    kCastsWrap = 59,
    kOverridesCalls = 60
  };

  bool bit(Bit which) const { return (bits_ >> which & 1) != 0; }

  uint64_t bits_ = 0;
};

}  // namespace jumar::api
