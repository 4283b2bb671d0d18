// The operator library's helpers for sizes and shapes. Dividing by 0 leaves a value as it is, and aligning to
// 0 gives 0. The user's copy of opbase takes the place of this, if there is one.
#pragma once

#include <limits>

#include "jumar/operator/values.h"

namespace Ops::Base {

template <class T>
T FloorDiv(T value, T unit) {
  return unit == 0 ? value : value / unit;
}
template <class T>
T CeilDiv(T value, T unit) {
  if (unit == 0) return value;
  const bool rounds_up = value % unit != 0 && (value > 0) == (unit > 0);
  return value / unit + (rounds_up ? 1 : 0);
}
template <class T>
T FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}
template <class T>
T CeilAlign(T value, T unit) {
  T aligned = 0;
  return __builtin_mul_overflow(CeilDiv(value, unit), unit, &aligned) ? std::numeric_limits<T>::max()
                                                                      : aligned;
}

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

}  // namespace Ops::Base
