#include "compiler/analysis/axes.h"

namespace jumar::compiler {
namespace {

// A reshape keeps an axis if one on the other side has its extent, and as many lanes before it.
int reshaped_axis(const Shape& from, const Shape& to, int axis) {
  int64_t wanted = 1, before = 1;
  for (int earlier = 0; earlier < axis; ++earlier) wanted *= to[earlier];
  for (size_t source = 0; source < from.size(); before *= from[source++])
    if (before == wanted && from[source] == to[axis]) return static_cast<int>(source);
  return to[axis] == 1 ? kNoAxis : kMixedAxis;
}

}  // namespace

int source_axis(const Op& op, size_t operand, int axis) {
  const Type& from = op.operands[operand]->type;
  if (from.is_scalar()) return kNoAxis;
  if (is_elementwise(op.opcode) || is_access(op.opcode)) return axis;
  const Type& to = op.type();
  switch (op.opcode) {
    case Opcode::Broadcast: return from.shape[axis] == to.shape[axis] ? axis : kNoAxis;
    case Opcode::Reshape: return reshaped_axis(from.shape, to.shape, axis);
    case Opcode::Permute: return static_cast<int>(op.numbers[axis]);
    case Opcode::Slice:
    case Opcode::Insert:
      return from.shape[axis] == to.shape[axis] && op.numbers[axis] == 1 ? axis : kMixedAxis;
    case Opcode::Concat:
    case Opcode::Gather:
    case Opcode::Scan: return axis == op.numbers[0] ? kMixedAxis : axis;
    case Opcode::Reduce: return axis < op.numbers[0] ? axis : axis + 1;
    case Opcode::Dot: {
      const bool is_contracted =
          (operand == 0 && axis == to.rank() - 1) || (operand == 1 && axis == to.rank() - 2);
      return is_contracted ? kNoAxis : axis;
    }
    default: return kMixedAxis;
  }
}

int result_axis(const Op& op, size_t operand, int axis) {
  if (op.results.empty()) return kMixedAxis;
  for (int candidate = 0; candidate < op.type().rank(); ++candidate)
    if (source_axis(op, operand, candidate) == axis) return candidate;
  return kMixedAxis;
}

}  // namespace jumar::compiler
