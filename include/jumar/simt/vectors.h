// The short vector types of SIMT code.
#pragma once

#include "jumar/numbers/numbers.h"

namespace jumar::simt {
template <class T>
inline constexpr int short_vector_length = 0;
}

// One of three elements takes the room of four.
#define JUMAR_SHORT_VECTORS(name, T)                                    \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                    \
  struct alignas(4 * sizeof(T)) name##3 { T x, y, z; };                 \
  struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };              \
  template <>                                                           \
  inline constexpr int jumar::simt::short_vector_length<name##2> = 2;   \
  template <>                                                           \
  inline constexpr int jumar::simt::short_vector_length<name##3> = 3;   \
  template <>                                                           \
  inline constexpr int jumar::simt::short_vector_length<name##4> = 4;   \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
JUMAR_SHORT_VECTORS(char, signed char)
JUMAR_SHORT_VECTORS(uchar, unsigned char)
JUMAR_SHORT_VECTORS(short, short)
JUMAR_SHORT_VECTORS(ushort, unsigned short)
JUMAR_SHORT_VECTORS(int, int)
JUMAR_SHORT_VECTORS(uint, unsigned)
JUMAR_SHORT_VECTORS(long, long)
JUMAR_SHORT_VECTORS(ulong, unsigned long)
JUMAR_SHORT_VECTORS(longlong, long long)
JUMAR_SHORT_VECTORS(ulonglong, unsigned long long)
JUMAR_SHORT_VECTORS(float, float)
#undef JUMAR_SHORT_VECTORS

namespace jumar::simt {

template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T x, y;

  friend constexpr Pair operator+(Pair a, Pair b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Pair operator-(Pair a, Pair b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Pair operator*(Pair a, Pair b) { return {a.x * b.x, a.y * b.y}; }
  friend constexpr Pair operator/(Pair a, Pair b) { return {a.x / b.x, a.y / b.y}; }
  friend constexpr Pair operator-(Pair a) { return {-a.x, -a.y}; }
  friend constexpr Pair& operator+=(Pair& a, Pair b) { return a = a + b; }
  friend constexpr Pair& operator-=(Pair& a, Pair b) { return a = a - b; }
  friend constexpr Pair& operator*=(Pair& a, Pair b) { return a = a * b; }
  friend constexpr Pair& operator/=(Pair& a, Pair b) { return a = a / b; }
  friend constexpr Pair& operator++(Pair& a) { return a += {1, 1}; }
  friend constexpr Pair& operator--(Pair& a) { return a -= {1, 1}; }
  friend constexpr Pair operator++(Pair& a, int) { return replace(a, a + Pair{1, 1}); }
  friend constexpr Pair operator--(Pair& a, int) { return replace(a, a - Pair{1, 1}); }

  static constexpr Pair replace(Pair& place, Pair value) {
    const Pair old = place;
    place = value;
    return old;
  }
};

template <class T>
inline constexpr int short_vector_length<Pair<T>> = 2;

}  // namespace jumar::simt

using half2 = jumar::simt::Pair<half>;
using bfloat16x2_t = jumar::simt::Pair<bfloat16_t>;
using hifloat8x2_t = jumar::simt::Pair<hifloat8_t>;
using float8_e4m3x2_t = jumar::simt::Pair<fp8_e4m3fn_t>;
using float8_e5m2x2_t = jumar::simt::Pair<fp8_e5m2_t>;
constexpr half2 make_half2(half x, half y) { return {x, y}; }
constexpr bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }
