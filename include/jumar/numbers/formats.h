// The bit layouts of the floating-point formats, and exact conversion between them and double. All of it is
// constexpr, so the number classes and libjumar share one definition.
#pragma once

#include "jumar/abi/types.h"

namespace jumar {

// Hybrid is for hifloat8_t: NearestAway near 1, and elsewhere against a threshold from the source's low bits.
enum class Rounding : uint8_t { NearestEven, Floor, Ceil, NearestAway, Truncate, Odd, Hybrid };

// How a value that the destination cannot hold is treated.
struct Conversion {
  Rounding rounding = Rounding::NearestEven;
  // Overflow and infinity give the largest value, and NaN gives 0. Otherwise floats follow IEEE 754, and
  // integers keep their low bits.
  bool saturate = false;
  bool keep_nan = false;  // even when saturating
};

}  // namespace jumar

namespace jumar::numbers {

// A sign, a biased exponent and a fraction, with gradual underflow. The last three are codes of magnitudes;
// a format that has no infinity or no NaN gives the code that stands in for it.
struct Format {
  int bits, fraction_bits, bias;
  uint32_t largest, infinity, nan;
};

constexpr Format format_of(DataType type) {
  switch (type) {
    case DataType::Fp4E2M1: return {4, 1, 1, 7, 7, 0};
    case DataType::Fp4E1M2: return {4, 2, 1, 7, 7, 0};
    case DataType::Fp8E4M3: return {8, 3, 7, 0x7e, 0x7f, 0x7f};
    case DataType::Fp8E5M2: return {8, 2, 15, 0x7b, 0x7c, 0x7e};
    case DataType::Half: return {16, 10, 15, 0x7bff, 0x7c00, 0x7e00};
    case DataType::BFloat16: return {16, 7, 127, 0x7f7f, 0x7f80, 0x7fc0};
    default: return {32, 23, 127, 0x7f7fffff, 0x7f800000, 0x7fc00000};
  }
}

constexpr float power_of_two(int exponent) {
  return __builtin_bit_cast(float, exponent > -127 ? uint32_t(exponent + 127) << 23 : 1U << (exponent + 149));
}

// Drops the low `shift` bits (1 to 63) of a magnitude.
constexpr uint64_t shift_rounding(uint64_t magnitude, int shift, Rounding rounding, bool negative) {
  const uint64_t tie = uint64_t{1} << (shift - 1);
  const uint64_t kept = magnitude >> shift, dropped = magnitude & (2 * tie - 1);
  switch (rounding) {
    case Rounding::NearestEven: return kept + (dropped + (kept & 1) > tie);
    case Rounding::Floor: return kept + (negative && dropped != 0);
    case Rounding::Ceil: return kept + (!negative && dropped != 0);
    case Rounding::Truncate: return kept;
    case Rounding::Odd: return kept | uint64_t{dropped != 0};
    default: return kept + (dropped >= tie);
  }
}

// Whether a finite value that is too large stops at the largest one.
constexpr bool overflow_stays_finite(Rounding rounding, bool negative) {
  return rounding == Rounding::Truncate || rounding == Rounding::Odd ||
         rounding == (negative ? Rounding::Ceil : Rounding::Floor);
}

// The fields of a double.
struct Unpacked {
  explicit constexpr Unpacked(double value)
      : magnitude(__builtin_bit_cast(uint64_t, value) << 1 >> 1),
        exponent(magnitude >> 52 ? int(magnitude >> 52) - 1023 : -1022),
        negative(__builtin_bit_cast(int64_t, value) < 0) {}

  constexpr bool infinite() const { return magnitude == uint64_t{0x7ff} << 52; }
  constexpr bool nan() const { return magnitude > uint64_t{0x7ff} << 52; }
  constexpr uint64_t significand() const { return magnitude - (uint64_t(exponent + 1022) << 52); }

  uint64_t magnitude;
  int exponent;
  bool negative;
};

constexpr float decode_binary(const Format& format, uint32_t code) {
  const uint32_t sign = 1U << (format.bits - 1), magnitude = code & (sign - 1);
  float value = 0;
  if (magnitude > format.largest)
    value = magnitude == format.infinity && magnitude != format.nan ? __builtin_inff() : __builtin_nanf("");
  else if (magnitude >> format.fraction_bits == 0)
    value = float(magnitude) * power_of_two(1 - format.bias - format.fraction_bits);
  else
    value = __builtin_bit_cast(
        float, (magnitude << (23 - format.fraction_bits)) + (uint32_t(127 - format.bias) << 23));
  return code & sign ? -value : value;
}

constexpr uint32_t encode_binary(const Format& format, double value, Conversion how) {
  const Unpacked source(value);
  const uint32_t sign = uint32_t{source.negative} << (format.bits - 1);
  if (source.nan()) return (how.saturate && !how.keep_nan) || format.nan == 0 ? 0 : sign | format.nan;
  // With the exponent left above the fraction, a carry out of the fraction steps it, as it should.
  const int above_smallest = source.exponent - (1 - format.bias);
  const uint64_t scaled = source.significand() + (above_smallest > 0 ? uint64_t(above_smallest) << 52 : 0);
  const int shift = 52 - format.fraction_bits + (above_smallest < 0 ? -above_smallest : 0);
  const uint64_t code = shift_rounding(scaled, shift < 63 ? shift : 63, how.rounding, source.negative);
  if (code <= format.largest) return sign | uint32_t(code);
  const bool finite =
      how.saturate || (!source.infinite() && overflow_stays_finite(how.rounding, source.negative));
  return sign | (finite ? format.largest : format.infinity);
}

// fp8_e8m0_t is a bare exponent. It has no sign, no zero and no infinity.
constexpr float decode_e8m0(uint32_t code) {
  return code == 0xff ? __builtin_nanf("") : power_of_two(int(code) - 127);
}

constexpr uint32_t encode_e8m0(double value, Conversion how) {
  const Unpacked source(value);
  if (source.nan()) return how.saturate && !how.keep_nan ? 0 : 0xff;
  if (source.exponent < -127) return 0;
  // A significand in [1, 2) rounds to 1 or to 2.
  const uint64_t code = source.exponent + 126 + shift_rounding(source.significand(), 52, how.rounding, false);
  return code < 0xff ? uint32_t(code) : how.saturate ? 0xfe : 0xff;
}

// hifloat8_t tapers: a prefix gives the width of a sign-and-magnitude exponent whose leading 1 is implied,
// and the fraction takes the bits that are left.
constexpr int hifloat8_fraction_bits(int exponent) {
  const int distance = exponent < 0 ? -exponent : exponent;
  return distance < 4 ? 3 : distance < 8 ? 2 : distance < 16 ? 1 : 0;
}

constexpr float decode_hifloat8(uint32_t code) {
  const uint32_t magnitude = code & 0x7f;
  if (magnitude == 0) return code == 0 ? 0.0F : __builtin_nanf("");
  float value = __builtin_inff();
  if (magnitude < 8) {
    value = power_of_two(int(magnitude) - 23);
  } else if (magnitude != 0x6f) {
    const int width = magnitude >= 0x20 ? int(magnitude >> 5) + 1 : int(magnitude >> 4);
    const int fraction_bits = width < 3 ? 3 : 5 - width;
    const uint32_t top = (1U << width) >> 1, field = (magnitude >> fraction_bits) & ((1U << width) - 1);
    const int exponent = field & top ? -int(field) : int(field | top);
    const uint32_t one = 1U << fraction_bits;
    value = float(one | (magnitude & (one - 1))) * power_of_two(exponent - fraction_bits);
  }
  return code & 0x80 ? -value : value;
}

constexpr uint32_t encode_hifloat8(double value, Conversion how) {
  const Unpacked source(value);
  if (source.nan()) return how.saturate ? 0 : 0x80;
  const uint32_t sign = source.negative ? 0x80 : 0;
  int exponent = source.exponent < -22 ? -22 : source.exponent;
  const int shift = 52 - hifloat8_fraction_bits(exponent) + (exponent - source.exponent);
  const uint64_t steps =
      shift_rounding(source.significand(), shift < 63 ? shift : 63, how.rounding, source.negative);
  if (steps == 0) return 0;
  const uint32_t one = 1U << hifloat8_fraction_bits(exponent), fraction = steps & (one - 1);
  exponent += steps == 2 * uint64_t{one};
  if (exponent > 15 || (exponent == 15 && fraction != 0)) return sign | (how.saturate ? 0x6e : 0x6f);
  if (exponent < -15) return sign | uint32_t(exponent + 23);
  const uint32_t distance = exponent < 0 ? -exponent : exponent;
  const int width = distance == 0 ? 0 : 32 - __builtin_clz(distance);
  const uint32_t prefix = width < 2 ? 8U << width : uint32_t(width - 1) << 5;
  const uint32_t field = exponent < 0 ? distance : distance ^ ((1U << width) >> 1);
  return sign | prefix | field << hifloat8_fraction_bits(exponent) | fraction;
}

// For floating-point types of at most 32 bits.
constexpr float decode_float(DataType type, uint32_t code) {
  if (type == DataType::Fp8E8M0) return decode_e8m0(code);
  if (type == DataType::HiFloat8) return decode_hifloat8(code);
  return decode_binary(format_of(type), code);
}

constexpr uint32_t encode_float(DataType type, double value, Conversion how = {}) {
  if (type == DataType::Fp8E8M0) return encode_e8m0(value, how);
  if (type == DataType::HiFloat8) return encode_hifloat8(value, how);
  return encode_binary(format_of(type), value, how);
}

}  // namespace jumar::numbers
