// AscendC::Std's min and max. They return by value, unlike the standard ones.
#pragma once

namespace AscendC::Std {

template <class T, class U>
constexpr auto min(const T& a, const U& b) {
  return b < a ? b : a;
}

template <class T, class U>
constexpr auto max(const T& a, const U& b) {
  return a < b ? b : a;
}

}  // namespace AscendC::Std
