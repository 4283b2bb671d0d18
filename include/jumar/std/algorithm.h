// AscendC::Std's min and max. They return by value, unlike the standard ones.
#pragma once

#include <type_traits>

#include "jumar/core/listed.h"

namespace jumar {

template <class T, class U>
inline constexpr bool are_unlike_numbers =
    std::is_arithmetic_v<T> && std::is_arithmetic_v<U> && !std::is_same_v<T, U>;

// Opaque types, such as Std::Int, bring their own comparison.
template <class T>
inline constexpr bool is_unlisted_extreme =
    data_type_of<T> != DataType::Opaque && !std::is_integral_v<T> && !std::is_same_v<T, float>;

}  // namespace jumar

namespace AscendC::Std {

#define JUMAR_EXTREME(name, choice)                                                                        \
  template <class T, class U, std::enable_if_t<!jumar::are_unlike_numbers<T, U>, int> = 0>                 \
  constexpr auto name(const T& a, const U& b) {                                                            \
    if constexpr (jumar::is_unlisted_extreme<T>) jumar::listed_if(false, "`Std::" #name "` of this type"); \
    return choice;                                                                                         \
  }                                                                                                        \
  template <class T, class U, std::enable_if_t<jumar::are_unlike_numbers<T, U>, int> = 0>                  \
  [[deprecated("the vendor's manual requires both arguments to have one type")]] constexpr auto name(      \
      const T& a, const U& b) {                                                                            \
    return choice;                                                                                         \
  }

JUMAR_EXTREME(min, b < a ? b : a)
JUMAR_EXTREME(max, a < b ? b : a)
#undef JUMAR_EXTREME

}  // namespace AscendC::Std
