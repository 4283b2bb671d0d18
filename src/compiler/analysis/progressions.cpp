#include "compiler/analysis/progressions.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "compiler/analysis/axes.h"

namespace jumar::compiler {
namespace {

// Whether the result depends on the operand's value itself, and not only on its remainder.
bool needs_true_value(const Op& op, const Type& operand) {
  if (!operand.is_integer()) return false;
  if (op.opcode == Opcode::Advance) return !operand.is(Element::I64);
  if (op.opcode == Opcode::Convert || op.opcode == Opcode::ConvertU)
    return width_of(op.type().element) > width_of(operand.element);
  return op.opcode == Opcode::Lt || op.opcode == Opcode::Le;
}

std::vector<int> axes_before(const Op& view, const std::vector<int>& axes) {
  std::vector<int> sources;
  for (const int axis : axes) {
    const int source = view.opcode == Opcode::Slice ? axis : source_axis(view, 0, axis);
    if (source == kMixedAxis) return view.operands[0]->type.long_axes();
    if (source != kNoAxis) sources.push_back(source);
  }
  return sources;
}

class ProgressionFinder {
 public:
  explicit ProgressionFinder(Ranges& ranges) : ranges_(ranges) {}

  void visit(Value* value, std::vector<int> axes, std::vector<Op*> views) {
    std::erase_if(axes, [&](int axis) { return value->type.shape[axis] == 1; });
    if (axes.empty() || !seen_.emplace(value, axes, views).second) return;
    Op& op = *value->op;
    if (is_view(op.opcode) || op.opcode == Opcode::Slice) {
      views.push_back(&op);
      return visit(op.operands[0], axes_before(op, axes), views);
    }
    for (Value* operand : op.operands) {
      if (needs_true_value(op, operand->type)) require({operand, op.opcode == Opcode::ConvertU, axes, views});
      visit(operand, axes, views);
    }
  }

  std::vector<Progression> found;

 private:
  void require(Progression progression) {
    Value* value = progression.value;
    std::erase_if(progression.axes, [&](int axis) { return stride_of(value, axis)->constant() == 0; });
    if (progression.axes.empty() || std::ranges::count(found, progression) > 0) return;
    if (ranges_.may_overflow(value) || (progression.is_unsigned && ranges_.of(value).low < 0))
      found.push_back(std::move(progression));
  }

  Ranges& ranges_;
  std::set<std::tuple<Value*, std::vector<int>, std::vector<Op*>>> seen_;
};

}  // namespace

std::vector<Progression> unproved_progressions(Value* value, const std::vector<int>& axes, Ranges& ranges) {
  ProgressionFinder finder(ranges);
  finder.visit(value, axes, {});
  return std::move(finder.found);
}

std::vector<Progression> unproved_progressions(const Op& access, const Window& window, Ranges& ranges) {
  ProgressionFinder finder(ranges);
  for (const size_t operand : {kPointer, kMask}) finder.visit(access.operands[operand], window.axes(), {});
  return std::move(finder.found);
}

}  // namespace jumar::compiler
