// Bounds on integer values.
#pragma once

#include "compiler/ir/ir.h"

namespace jumar::compiler {

struct Interval {
  int64_t low, high;      // both included, for every lane
  bool may_wrap = false;  // the operation that makes the value may overflow

  bool contains(int64_t value) const { return low <= value && value <= high; }
};

// Remembers its answers, so it must not outlive an edit that changes a value's meaning.
class Ranges {
 public:
  explicit Ranges(const Kernel& kernel) : kernel_(kernel) {}

  Interval of(Value* value);
  // Whether the value, or one that it is computed from, may overflow.
  bool may_overflow(Value* value);

 private:
  Interval compute(Value* value);
  Interval arithmetic(const Op& op);

  const Kernel& kernel_;
  std::map<const Value*, Interval> known_;
};

// Whether a scalar integer is evidently a multiple of `unit`, a power of two.
bool is_multiple(Value* value, int64_t unit);

}  // namespace jumar::compiler
