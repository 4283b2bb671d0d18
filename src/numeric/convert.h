// Conversion between any two number types, in every rounding mode. A code is an element's bits, in the low
// end of a word. Arrays need no alignment; 4-bit elements pack two to a byte, the first in the low bits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "jumar/numbers/formats.h"

namespace jumar::numeric {

constexpr bool is_integer(DataType type) { return type >= DataType::Bool && type <= DataType::UInt64; }
constexpr bool is_float(DataType type) { return type >= DataType::Fp4E2M1 && type <= DataType::Double; }
constexpr bool is_complex(DataType type) { return type >= DataType::Complex32; }
constexpr bool is_unsigned(DataType type) {
  return type == DataType::Bool || type == DataType::UInt8 || type == DataType::UInt16 ||
         type == DataType::UInt32 || type == DataType::UInt64;
}
// The type of a complex number's parts. Any other type is its own.
constexpr DataType part_of(DataType type) {
  return type == DataType::Complex32 ? DataType::Half : type == DataType::Complex64 ? DataType::Float : type;
}
constexpr size_t bytes_of(DataType type, size_t count = 1) { return (count * bits_of(type) + 7) / 8; }

// One element at a time. These are the definition that the array forms are tested against.
uint64_t load(DataType type, const void* array, size_t index);
void store(DataType type, void* array, size_t index, uint64_t code);
double decode(DataType type, uint64_t code);
int64_t decode_integer(DataType type, uint64_t code);
uint64_t encode(DataType type, double value, Conversion how = {});
uint64_t encode_integer(DataType type, __int128 value, Conversion how = {});
uint64_t convert(DataType to, DataType from, uint64_t code, Conversion how = {});
double round_to_integer(double value, Rounding rounding);

// Arrays, with SIMD. Source and destination must not overlap, unless they are one array of one width.
void round_to_integers(const float* source, float* destination, size_t count, Rounding rounding);
void widen(DataType from, const void* source, float* destination, size_t count);
void narrow(DataType to, const float* source, void* destination, size_t count, Conversion how = {});
void convert(DataType to, void* destination, DataType from, const void* source, size_t count,
             Conversion how = {});

}  // namespace jumar::numeric
