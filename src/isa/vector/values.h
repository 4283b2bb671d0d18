// The lanes of a tile as numbers that can be ordered and added.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <type_traits>

#include "jumar/abi/vector.h"
#include "numeric/convert.h"

namespace jumar::isa::vector {

template <class Value>
void decode_all(DataType type, const void* codes, Value* values, size_t count) {
  if constexpr (std::is_same_v<Value, float>) {
    numeric::widen(type, codes, values, count);
  } else {
    for (size_t i = 0; i < count; ++i) {
      const uint64_t code = numeric::load(type, codes, i);
      if constexpr (std::is_same_v<Value, double>)
        values[i] = numeric::decode(type, code);
      else
        values[i] = type == DataType::UInt64 ? Value{code} : Value{numeric::decode_integer(type, code)};
    }
  }
}

inline uint64_t encode_value(DataType type, float value, Conversion how) {
  return type == DataType::Float ? std::bit_cast<uint32_t>(value) : numeric::encode(type, value, how);
}
inline uint64_t encode_value(DataType type, __int128 value, Conversion how) {
  return numeric::encode_integer(type, value, how);
}

// Rounds each value to a float type of 16 bits. Other types need no rounding.
template <class Value>
void round_all(DataType type, Conversion how, Value* values, size_t count) {
  if constexpr (std::is_same_v<Value, float>) {
    if (type == DataType::Float) return;
    uint16_t codes[1024];
    for (size_t done = 0; done < count; done += std::size(codes)) {
      const size_t length = std::min(std::size(codes), count - done);
      numeric::narrow(type, values + done, codes, length, how);
      numeric::widen(type, codes, values + done, length);
    }
  }
}

// Replaces each `group` values, a power of two, by their sum. It adds neighbours, level by level, and rounds
// each sum as the hardware's tree of adders does.
template <class Value>
void sum_groups(DataType type, Conversion how, Value* values, size_t count, size_t group) {
  for (; group > 1; group /= 2) {
    count /= 2;
    for (size_t i = 0; i < count; ++i) values[i] = values[2 * i] + values[2 * i + 1];
    round_all(type, how, values, count);
  }
}

template <class Value>
void compare_all(abi::vector::Comparison comparison, const Value* a, const Value* b, uint8_t* holds,
                 size_t count) {
  using abi::vector::Comparison;
  const auto each = [&](auto relation) {
    for (size_t i = 0; i < count; ++i) holds[i] = relation(a[i], b[i]);
  };
  switch (comparison) {
    case Comparison::Less: return each(std::less<>());
    case Comparison::Greater: return each(std::greater<>());
    case Comparison::Equal: return each(std::equal_to<>());
    case Comparison::LessEqual: return each(std::less_equal<>());
    case Comparison::GreaterEqual: return each(std::greater_equal<>());
    case Comparison::NotEqual: return each(std::not_equal_to<>());
  }
}

}  // namespace jumar::isa::vector
