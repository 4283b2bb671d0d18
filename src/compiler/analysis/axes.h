// How the axes of an operation's result relate to those of its operands.
#pragma once

#include "compiler/ir/ir.h"

namespace jumar::compiler {

inline constexpr int kNoAxis = -1;     // every position on the result's axis sees the same operand
inline constexpr int kMixedAxis = -2;  // a position depends on other positions

// The operand's axis whose position p is all that position p of the result's `axis` depends on.
int source_axis(const Op& op, size_t operand, int axis);

// The inverse: the result's axis that keeps the positions of the operand's `axis` apart, or kMixedAxis.
int result_axis(const Op& op, size_t operand, int axis);

}  // namespace jumar::compiler
