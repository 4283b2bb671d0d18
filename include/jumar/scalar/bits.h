// Bit counts and whole-number helpers on the scalar unit.
#pragma once

#include <cstdint>
#include <type_traits>

#include "jumar/abi/scalar.h"

namespace jumar {

template <class... Types>
struct IntegerPair {};
template <class T>
struct IntegerPair<T, T> : std::enable_if<std::is_integral_v<T>, T> {};

// Exists for two of one integer type.
template <class... Types>
using SharedInteger = typename IntegerPair<Types...>::type;

// A parameter that matches worse than any that a program declares.
struct AnyInteger {
  template <class T, class = std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>>
  constexpr AnyInteger(T given) : value(static_cast<int64_t>(given)) {}
  int64_t value;
};

}  // namespace jumar

namespace AscendC {

template <int countValue>
constexpr int64_t GetBitCount(uint64_t valueIn) {
  static_assert(countValue == 0 || countValue == 1, "a bit is 0 or 1");
  return __builtin_popcountll(countValue ? valueIn : ~valueIn);
}

// The position of the lowest bit with this value, or -1.
template <int countValue>
constexpr int64_t GetSFFValue(uint64_t valueIn) {
  static_assert(countValue == 0 || countValue == 1, "a bit is 0 or 1");
  return __builtin_ffsll(static_cast<long long>(countValue ? valueIn : ~valueIn)) - 1;
}

constexpr int64_t CountLeadingZero(uint64_t valueIn) { return valueIn ? __builtin_clzll(valueIn) : 64; }

constexpr int64_t CountBitsCntSameAsSignBit(int64_t valueIn) {
  return valueIn == 0 || valueIn == -1 ? -1 : __builtin_clrsbll(valueIn);
}

// Older names.
template <int countValue>
constexpr int64_t ScalarGetCountOfValue(uint64_t valueIn) {
  return GetBitCount<countValue>(valueIn);
}
template <int countValue>
constexpr int64_t ScalarGetSFFValue(uint64_t valueIn) {
  return GetSFFValue<countValue>(valueIn);
}
constexpr int64_t ScalarCountLeadingZero(uint64_t valueIn) { return CountLeadingZero(valueIn); }

// Not templates: programs bring their own of these names, and must not find ours as good a match.
constexpr int32_t CeilDivision(int32_t num1, int32_t num2) {
  if ((num1 | num2) < 0 && !__builtin_is_constant_evaluated())
    jumar::abi::report_negative_division(num1, num2);
  return num2 ? static_cast<int32_t>((int64_t{num1} + num2 - 1) / num2) : 0;
}
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return b ? (a + b - 1) / b : 0; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }

// These keep their arguments' type. With a pack they lose to a program's own template of the same name, and
// they do not compete for arguments of two types.
template <class... Two, class T = jumar::SharedInteger<Two...>>
constexpr T CeilDiv(Two... values) {
  return [](T value, T unit) -> T { return unit ? (value + unit - 1) / unit : 0; }(values...);
}
template <class... Two, class T = jumar::SharedInteger<Two...>>
constexpr T CeilAlign(Two... values) {
  return [](T value, T unit) -> T { return unit ? (value + unit - 1) / unit * unit : 0; }(values...);
}
// For arguments of two types.
constexpr int64_t CeilDiv(jumar::AnyInteger a, jumar::AnyInteger b) { return CeilDiv(a.value, b.value); }
constexpr int64_t CeilAlign(jumar::AnyInteger a, jumar::AnyInteger b) { return CeilAlign(a.value, b.value); }

// Granlund and Montgomery's constants, with which n / divisor is (high_half(n * magic) + n) >> shift.
template <class T>
constexpr void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
  static_assert(std::is_same_v<T, uint32_t> || std::is_same_v<T, uint64_t>, "T must be uint32_t or uint64_t");
  using Wide = __uint128_t;
  shift = divisor ? static_cast<T>(64 - CountLeadingZero(divisor - 1)) : 0;
  magic = divisor ? static_cast<T>((((Wide{1} << shift) - divisor) << (8 * sizeof(T))) / divisor + 1) : 0;
}

}  // namespace AscendC
