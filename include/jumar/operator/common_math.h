// The operator library's helpers for sizes and shapes. A unit of 0 leaves the value as it is.
#pragma once

#include "jumar/operator/values.h"

namespace Ops::Base {

template <class T>
T FloorDiv(T value, T unit) {
  return unit == 0 ? value : value / unit;
}
template <class T>
T CeilDiv(T value, T unit) {
  return unit == 0 ? value : (value + unit - 1) / unit;
}
template <class T>
T FloorAlign(T value, T unit) {
  return unit == 0 ? value : value / unit * unit;
}
template <class T>
T CeilAlign(T value, T unit) {
  return unit == 0 ? value : CeilDiv(value, unit) * unit;
}

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

}  // namespace Ops::Base
