#include "numeric/convert.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace jumar::numeric {
namespace {

constexpr uint64_t low_bits(unsigned count) { return ~uint64_t{0} >> (64 - count); }

// Rounds an integer to the 53 bits of a double.
double to_double(__int128 value, Rounding rounding) {
  const bool negative = value < 0;
  const auto magnitude = static_cast<uint64_t>(negative ? -value : value);
  const int excess = static_cast<int>(std::bit_width(magnitude)) - 53;
  if (excess <= 0) return static_cast<double>(static_cast<int64_t>(value));
  const double rounded =
      std::ldexp(static_cast<double>(numbers::shift_rounding(magnitude, excess, rounding, negative)), excess);
  return negative ? -rounded : rounded;
}

// Hybrid rounding compares the leading dropped bits with a threshold made of the source's last bits: 14 of
// a float's, or one of a half's followed by a 1.
Rounding resolve_hybrid(DataType from, uint64_t code) {
  const numbers::Unpacked source(decode(from, code));
  if (std::abs(source.exponent) < 4 || source.exponent < -22 || source.exponent > 15)
    return Rounding::NearestAway;
  const int width = from == DataType::Float ? 14 : 2;
  const uint64_t threshold = from == DataType::Float ? code & low_bits(14) : (code & 1) << 1 | 1;
  const int dropped_bits = 52 - numbers::hifloat8_fraction_bits(source.exponent);
  if (((source.significand() >> (dropped_bits - width)) & low_bits(width)) < threshold)
    return Rounding::Truncate;
  return source.negative ? Rounding::Floor : Rounding::Ceil;
}

}  // namespace

uint64_t load(DataType type, const void* array, size_t index) {
  const auto* bytes = static_cast<const uint8_t*>(array);
  const auto read = [&]<class T>(T code) {
    std::memcpy(&code, bytes + index * sizeof(T), sizeof(T));
    return code;
  };
  switch (bits_of(type)) {
    case 4: return (bytes[index / 2] >> (index % 2 * 4)) & 0xf;
    case 8: return bytes[index];
    case 16: return read(uint16_t{});
    case 32: return read(uint32_t{});
    default: return read(uint64_t{});
  }
}

void store(DataType type, void* array, size_t index, uint64_t code) {
  auto* bytes = static_cast<uint8_t*>(array);
  const auto write = [&]<class T>(T value) { std::memcpy(bytes + index * sizeof(T), &value, sizeof(T)); };
  const unsigned shift = index % 2 * 4;
  switch (bits_of(type)) {
    case 4: bytes[index / 2] = (bytes[index / 2] & ~(0xf << shift)) | (code & 0xf) << shift; return;
    case 8: return write(static_cast<uint8_t>(code));
    case 16: return write(static_cast<uint16_t>(code));
    case 32: return write(static_cast<uint32_t>(code));
    default: return write(code);
  }
}

int64_t decode_integer(DataType type, uint64_t code) {
  const unsigned unused = 64 - bits_of(type);
  code <<= unused;
  return is_unsigned(type) ? static_cast<int64_t>(code >> unused) : static_cast<int64_t>(code) >> unused;
}

double decode(DataType type, uint64_t code) {
  switch (type) {
    case DataType::Double: return std::bit_cast<double>(code);
    case DataType::Float: return std::bit_cast<float>(static_cast<uint32_t>(code));
    case DataType::UInt64: return static_cast<double>(code);
    default:
      if (!is_float(type)) return static_cast<double>(decode_integer(type, code));
      return numbers::decode_float(type, code & low_bits(bits_of(type)));
  }
}

double round_to_integer(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven: return std::nearbyint(value);
    case Rounding::Floor: return std::floor(value);
    case Rounding::Ceil: return std::ceil(value);
    case Rounding::Truncate: return std::trunc(value);
    case Rounding::Odd: {
      const double below = std::floor(value);
      return below == value || std::fmod(below, 2) != 0 ? below : below + 1;
    }
    default: return std::round(value);
  }
}

uint64_t encode_integer(DataType type, __int128 value, Conversion how) {
  if (type == DataType::Double) return std::bit_cast<uint64_t>(to_double(value, how.rounding));
  // Rounding to odd first keeps all that the second rounding needs to know.
  if (is_float(type)) return encode(type, to_double(value, Rounding::Odd), how);
  if (type == DataType::Bool) return value != 0;
  const unsigned bits = bits_of(type);
  if (how.saturate) {
    const __int128 largest = low_bits(is_unsigned(type) ? bits : bits - 1);
    value = std::clamp<__int128>(value, is_unsigned(type) ? 0 : -largest - 1, largest);
  }
  return static_cast<uint64_t>(value) & low_bits(bits);
}

uint64_t encode(DataType type, double value, Conversion how) {
  if (type == DataType::Double) return std::bit_cast<uint64_t>(value);
  if (is_float(type)) return numbers::encode_float(type, value, how);
  if (std::isnan(value)) return 0;
  if (std::isinf(value)) how.saturate = true;
  // From 2^120 on, the low 64 bits are all zero.
  const double whole = std::clamp(round_to_integer(value, how.rounding), -0x1p120, 0x1p120);
  return encode_integer(type, static_cast<__int128>(whole), how);
}

uint64_t convert(DataType to, DataType from, uint64_t code, Conversion how) {
  if (is_complex(from)) {
    const DataType to_part = part_of(to), from_part = part_of(from);
    return convert(to_part, from_part, code, how) |
           convert(to_part, from_part, code >> bits_of(from_part), how) << bits_of(to_part);
  }
  if (from == DataType::UInt64) return encode_integer(to, code, how);
  if (is_integer(from)) return encode_integer(to, decode_integer(from, code), how);
  if (how.rounding == Rounding::Hybrid && to == DataType::HiFloat8) how.rounding = resolve_hybrid(from, code);
  return encode(to, decode(from, code), how);
}

}  // namespace jumar::numeric
