// Bounds on integer values, and what divides them.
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
  // Whether a For may run no iteration.
  bool may_skip(const Op& loop);
  // A number that a scalar integer is evidently a multiple of; 0 if the value is 0.
  int64_t divisor_of(Value* value);
  bool is_multiple(Value* value, int64_t unit) { return divisor_of(value) % unit == 0; }

 private:
  Interval compute(Value* value);
  Interval arithmetic(const Op& op);
  int64_t compute_divisor(Value* value);

  const Kernel& kernel_;
  std::map<const Value*, Interval> known_;
  std::map<const Value*, int64_t> divisors_;
};

}  // namespace jumar::compiler
