// AscendC::Std's scalar mathematics.
#pragma once

#include "jumar/core/listed.h"
#include "jumar/std/type_traits.h"

namespace AscendC::Std {

// An integer's root is rounded down.
template <class T>
JUMAR_INLINE T sqrt(const T value) {
  jumar::listed_in<T>("utility.Sqrt", "`Std::sqrt`");
  if (jumar::runs_on_core() && static_cast<double>(value) < 0)
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Warning,
                       "`Std::sqrt` of a negative number has no meaning");
  if constexpr (is_integral_v<T>) {
    if (value <= 0) return 0;
    auto root = static_cast<T>(__builtin_sqrt(static_cast<double>(value)));
    // A double cannot hold every 64-bit integer, so the estimate may be one too high.
    return root > value / root ? root - 1 : root;
  } else if constexpr (is_same_v<T, double>) {
    return __builtin_sqrt(value);
  } else {
    return static_cast<T>(__builtin_sqrtf(static_cast<float>(value)));
  }
}

template <class T>
JUMAR_INLINE T abs(const T value) {
  jumar::listed_in<T>("utility.Abs", "`Std::abs`");
  if constexpr (is_integral_v<T>) {
    return value < 0 ? static_cast<T>(-value) : value;
  } else {
    return static_cast<T>(__builtin_fabs(static_cast<double>(value)));
  }
}

// These three keep constants constant.
template <class T, class U>
constexpr auto divide(const T& value, const U& divisor) {
  return value / divisor;
}

template <class T, class U>
constexpr auto ceil_division(const T& value, const U& divisor) {
  if constexpr (is_class_v<T> && is_class_v<U>) {
    return (value + divisor - Int<1>{}) / divisor;
  } else {
    return (value + divisor - 1) / divisor;
  }
}

template <class T, class U>
constexpr auto ceil_align(const T& value, const U& unit) {
  return ceil_division(value, unit) * unit;
}

}  // namespace AscendC::Std
