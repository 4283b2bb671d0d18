// Where the strides of windows.h may be untrue.
//
// Sums and products of evenly spaced lanes stay evenly spaced even if they wrap. Widening and comparing do
// not: -1, 0, 1 become 4294967295, 0, 1. So the operands of those are what must not wrap between two lanes.
#pragma once

#include "compiler/analysis/ranges.h"
#include "compiler/analysis/windows.h"

namespace jumar::compiler {

// A tile that must stay within its type while it grows by its strides along `axes`.
struct Progression {
  Value* value;
  bool is_unsigned;
  std::vector<int> axes;
  std::vector<Op*> views;  // and slices, that lead to it; outermost first

  bool operator==(const Progression&) const = default;
};

// Those that the strides of `value` along `axes` rest on, and that the ranges do not prove.
std::vector<Progression> unproved_progressions(Value* value, const std::vector<int>& axes, Ranges& ranges);
// The same for the pointers and the mask of an access.
std::vector<Progression> unproved_progressions(const Op& access, const Window& window, Ranges& ranges);

}  // namespace jumar::compiler
