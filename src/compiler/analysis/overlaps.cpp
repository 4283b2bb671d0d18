// An address is a sum of steps: one for each axis of the tile, and one for each loop round it. If each step
// is longer than all the shorter ones can reach together, the address tells how many of each were taken.
#include "compiler/analysis/overlaps.h"

#include <algorithm>

#include "compiler/analysis/progressions.h"

namespace jumar::compiler {
namespace {

using Growth = std::optional<int64_t>;

// Longer steps could wrap round to an earlier address.
Growth if_short(Growth step) { return step > -INT32_MAX && step <= INT32_MAX ? step : std::nullopt; }

// By how much every lane of a value grows from one iteration of a loop to the next.
class Growths {
 public:
  Growths(const Uses& uses, const Op& loop) : uses_(uses), loop_(loop) {}

  Growth of(Value* value) {
    if (!uses_.is_inside(value, &loop_)) return 0;
    if (!known_.contains(value))
      known_[value] = if_short(value->is_argument ? of_argument(value) : of_result(*value->op));
    return known_[value];
  }

 private:
  Growth of_argument(Value* value) {
    const Op& loop = *value->op;
    if (loop.opcode != Opcode::For) return std::nullopt;
    Value *first = loop.operands[kLower], *step = loop.operands[kStep];
    if (const std::optional<Carried> carried = carried_by(value)) {
      const Op* next = carried->next()->made_by(value->type.pointer ? Opcode::Advance : Opcode::Add);
      if (next == nullptr || next->operands[0] != value) return std::nullopt;
      first = carried->initial();
      step = next->operands[1];
    }
    return &loop == &loop_ || !constant_of(step) ? constant_of(step) : of(first);
  }

  Growth of_result(const Op& op) {
    if (!is_pure(op.opcode)) return std::nullopt;
    if (std::ranges::all_of(op.operands, [&](Value* operand) { return of(operand) == 0; })) return 0;
    const Growth left = of(op.operands[0]), right = of(op.operands.back());
    if (!left || !right || (op.type().is_integer() && width_of(op.type().element) < 32)) return std::nullopt;
    if (is_view(op.opcode)) return left;
    const Growth constant = if_short(constant_of(op.operands.back()));
    switch (op.type().is_float() ? Opcode::Math : op.opcode) {
      case Opcode::Convert:
        return op.operands[0]->type.is_integer() && op.type().is_integer() ? left : std::nullopt;
      case Opcode::Add:
      case Opcode::Advance: return *left + *right;
      case Opcode::Sub: return *left - *right;
      case Opcode::Mul:
        if (const Growth first = if_short(constant_of(op.operands[0]))) return *first * *right;
        return constant ? Growth(*left * *constant) : std::nullopt;
      case Opcode::Div:
        return constant > 0 && *left % *constant == 0 ? Growth(*left / *constant) : std::nullopt;
      default: return std::nullopt;
    }
  }

  const Uses& uses_;
  const Op& loop_;
  std::map<const Value*, Growth> known_;
};

// No more positions than this, from the first on, get past the mask.
int64_t live_extent(const Op& access, int axis, Ranges& ranges) {
  __int128_t extent = access.operands[kMask]->type.shape[axis];
  const std::optional<Window> window = find_window(access, axis, -1);
  if (!window || !unproved_progressions(access.operands[kMask], {axis}, ranges).empty())
    return static_cast<int64_t>(extent);
  for (const auto& [term, slope] : window->rows.bounds) {
    const Op& test = *term.condition->op;
    const __int128_t room = __int128_t{ranges.of(test.operands[1]).high} - ranges.of(test.operands[0]).low -
                            (test.opcode == Opcode::Lt ? 1 : 0);
    if (slope > 0) extent = std::clamp<__int128_t>(room / slope + 1, 1, extent);
  }
  return static_cast<int64_t>(extent);
}

int64_t most_iterations(const Op& loop, Ranges& ranges) {
  const Interval counter = ranges.of(loop.regions[0].arguments[0]);
  const int64_t step = std::max<int64_t>(ranges.of(loop.operands[kStep]).low, 1);
  return static_cast<int64_t>(
      std::min<__int128_t>((__int128_t{counter.high} - counter.low) / step + 1, INT64_MAX));
}

}  // namespace

bool keeps_positions_apart(const Kernel& kernel, const std::vector<const Op*>& accesses, int axis,
                           const Block& scope) {
  Value* pointer = accesses.front()->operands[kPointer];
  Ranges ranges(kernel);
  std::vector<std::pair<int64_t, int64_t>> steps;  // each with how many positions it has
  for (const int along : pointer->type.long_axes()) {
    const std::optional<Polynomial> stride = stride_of(pointer, along);
    const Growth step = stride ? if_short(stride->constant()) : std::nullopt;
    if (!step || (step == 0 && along == axis)) return false;
    int64_t live = 1;
    for (const Op* access : accesses) live = std::max(live, live_extent(*access, along, ranges));
    if (step != 0 && live > 1) steps.emplace_back(std::abs(*step), live);
  }
  const Uses uses(kernel);
  const bool is_irregular = any_op(scope, [&](const Op& loop) {
    if (loop.opcode != Opcode::For && loop.opcode != Opcode::While) return false;
    const Growth step = Growths(uses, loop).of(pointer);
    if (step && step != 0) steps.emplace_back(std::abs(*step), most_iterations(loop, ranges));
    return !step;
  });
  std::ranges::sort(steps);
  __int128_t reach = 0;
  for (const auto& [step, count] : steps) {
    if (step <= reach) return false;
    reach += __int128_t{step} * (count - 1);
  }
  return !is_irregular;
}

}  // namespace jumar::compiler
