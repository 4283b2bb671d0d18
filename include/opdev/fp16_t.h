// Half precision for host code. Arithmetic is done in float.
#pragma once

#include <type_traits>

#include "acl/acl_base.h"
#include "jumar/host/narrow_float.h"

namespace op {

struct fp16_t : jumar::CompoundAssignment<fp16_t> {
  uint16_t val = 0;

  fp16_t() = default;
  // As in the vendor's type, a uint16_t is a bit pattern and every other number a value.
  constexpr fp16_t(uint16_t bits) : val(bits) {}
  template <class T, class = std::enable_if_t<std::is_convertible_v<T, float>>>
  fp16_t(const T& number) : val(aclFloatToFloat16(static_cast<float>(number))) {}

  operator float() const { return aclFloat16ToFloat(val); }
  float toFloat() const { return *this; }
};

}  // namespace op
