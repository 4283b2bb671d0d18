// Scalar operations that are defined for every input: integers wrap, and x / 0 and x % 0 are 0.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascend_tile/chip.h"

namespace tile {

template <int kBytes>
using Unsigned = std::conditional_t<
    kBytes == 1, uint8_t,
    std::conditional_t<kBytes == 2, uint16_t, std::conditional_t<kBytes == 4, uint32_t, uint64_t>>>;

// The scalar unit computes on 16-bit floats as float.
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>, float, T>;

template <class To, class From>
__aicore__ inline To bit_cast(From value) {
  return __builtin_bit_cast(To, value);
}

template <class T>
__aicore__ inline Wide<T> widen(T value) {
  if constexpr (std::is_same_v<T, bfloat16_t>)
    return bit_cast<float>(uint32_t(bit_cast<uint16_t>(value)) << 16);
  else
    return static_cast<Wide<T>>(value);
}

// Rounds to nearest, ties to even.
template <class T>
__aicore__ inline T narrow(Wide<T> value) {
  if constexpr (std::is_same_v<T, bfloat16_t>) {
    const uint32_t bits = bit_cast<uint32_t>(value);
    return bit_cast<T>(
        uint16_t((value != value ? bits | 0x400000U : bits + 0x7FFFU + (bits >> 16 & 1)) >> 16));
  } else {
    return static_cast<T>(value);
  }
}

template <class T>
__aicore__ inline float rounded(float value) {
  return widen(narrow<T>(value));
}

// Saturates, and makes 0 of a NaN.
template <class T>
__aicore__ inline T truncate(float value) {
  constexpr T kMost = T(Unsigned<sizeof(T)>(-1) >> std::is_signed_v<T>), kLeast = ~kMost;
  return value != value ? 0 : value >= float(kMost) ? kMost : value <= float(kLeast) ? kLeast : T(value);
}

template <class T>
__aicore__ inline Unsigned<sizeof(T)> as_unsigned(T value) {
  return value;
}

template <class T>
__aicore__ inline T add(T left, T right) {
  return T(uint64_t(left) + uint64_t(right));
}

template <class T>
__aicore__ inline T subtract(T left, T right) {
  return T(uint64_t(left) - uint64_t(right));
}

template <class T>
__aicore__ inline T multiply(T left, T right) {
  return T(uint64_t(left) * uint64_t(right));
}

template <class T>
__aicore__ inline T multiply_high(T left, T right) {
  if constexpr (sizeof(T) < 8) {
    return T(uint64_t(left) * right >> 8 * sizeof(T));
  } else {
    const uint64_t low = uint32_t(left), high = left >> 32;
    const uint64_t middle = high * uint32_t(right) + (low * uint32_t(right) >> 32);
    return high * (right >> 32) + (middle >> 32) + ((low * (right >> 32) + uint32_t(middle)) >> 32);
  }
}

template <class T>
__aicore__ inline T negated(T value) {
  if constexpr (std::is_integral_v<T>)
    return subtract(T(0), value);
  else
    return -value;
}

template <class T>
__aicore__ inline T magnitude(T value) {
  if constexpr (std::is_integral_v<T>)
    return value < 0 ? negated(value) : value;
  else
    return bit_cast<float>(bit_cast<uint32_t>(value) & 0x7FFFFFFFU);
}

template <class T>
__aicore__ inline T divide(T left, T right) {
  return right == 0 ? 0 : std::is_signed_v<T> && right == T(-1) ? negated(left) : left / right;
}

template <class T>
__aicore__ inline T remainder(T left, T right) {
  return right == 0 || (std::is_signed_v<T> && right == T(-1)) ? 0 : left % right;
}

template <class T>
__aicore__ inline T shift_left(T value, T count) {
  return T(uint64_t(value) << (count & (8 * sizeof(T) - 1)));
}

template <class T>
__aicore__ inline T shift_right(T value, T count) {
  return value >> (count & (8 * sizeof(T) - 1));
}

// These propagate NaN, as the vector unit does.
template <class T>
__aicore__ inline T larger(T left, T right) {
  return left > right || left != left ? left : right;
}

template <class T>
__aicore__ inline T smaller(T left, T right) {
  return left < right || left != left ? left : right;
}

// These give NaN only if both are NaN.
__aicore__ inline float larger_number(float left, float right) {
  return left >= right || right != right ? left : right;
}

__aicore__ inline float smaller_number(float left, float right) {
  return left <= right || right != right ? left : right;
}

// A loop's next counter, which must not wrap round to below its bound.
template <class T>
__aicore__ inline T advanced(T counter, T step, T bound) {
  return step > 0 && uint64_t(step) > uint64_t(bound) - uint64_t(counter) ? bound : add(counter, step);
}

__aicore__ inline constexpr int32_t round_up(int32_t value, int32_t unit) {
  return (value + unit - 1) / unit * unit;
}

// The elements of T in a block of 32 bytes.
template <class T>
constexpr int32_t kPerBlock = 32 / sizeof(T);

// Programs are numbered with x fastest.
struct Grid {
  int32_t extents[3];

  __aicore__ inline int32_t count() const { return extents[0] * extents[1] * extents[2]; }
  __aicore__ inline int32_t position(int32_t program, int axis) const {
    for (int earlier = 0; earlier < axis; ++earlier) program /= extents[earlier];
    return program % extents[axis];
  }
};

}  // namespace tile
