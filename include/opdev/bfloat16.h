// bfloat16 for host code. Arithmetic is done in float.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "jumar/host/narrow_float.h"

namespace op {

struct bfloat16 : jumar::CompoundAssignment<bfloat16> {
  uint16_t value = 0;

  bfloat16() = default;
  template <class T, class = std::enable_if_t<std::is_convertible_v<T, float>>>
  bfloat16(const T& number) {
    const auto wide = static_cast<float>(number);
    uint32_t bits = 0;
    std::memcpy(&bits, &wide, sizeof bits);
    const uint32_t nearest_even = bits + 0x7FFF + (bits >> 16 & 1);
    value = wide != wide ? 0x7FC0 : nearest_even >> 16;
  }

  operator float() const {
    const uint32_t bits = uint32_t{value} << 16;
    float wide = 0;
    std::memcpy(&wide, &bits, sizeof wide);
    return wide;
  }
};

}  // namespace op
