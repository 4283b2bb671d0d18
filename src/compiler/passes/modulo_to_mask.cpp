// With 0 <= i, `i % m` differs from `i` only in the lanes where i >= m. Call those dead. Dropping the modulo
// and masking the loads changes what dead lanes hold, so it is right exactly when no effect depends on one.
//
// The proof follows the dead lanes forwards. A value is tainted along an axis if it may change, but only at
// the dead positions of that axis. Taint passes through whatever keeps those positions apart, and must end at
// a store or a `where` that drops them by testing the unwrapped index. Anything else refuses the rewrite.
#include "compiler/analysis/arrays.h"
#include "compiler/analysis/axes.h"
#include "compiler/analysis/progressions.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

using Refusal = std::optional<std::string>;

class DeadLanes {
 public:
  DeadLanes(const Kernel& kernel, Op& modulo)
      : uses_(kernel), modulo_(modulo), axis_(modulo.type().long_axes().front()) {}

  Refusal follow() {
    Refusal refusal = taint(modulo_.result(), axis_, modulo_);
    while (!refusal && !pending_.empty()) {
      Value* value = pending_.back();
      pending_.pop_back();
      for (const Use& use : uses_.of(value))
        if (!refusal) refusal = pass(use, tainted_.at(value));
    }
    return refusal;
  }

  // The loads that would reach other addresses, with the axis of their dead lanes.
  const std::map<const Op*, int>& loads() const { return loads_; }

 private:
  static std::string reach(std::string_view what, const Op& op) {
    return fmt::format("wrapped lanes reach {} on line {}", what, op.location.line);
  }

  Refusal taint(Value* value, int axis, const Op& op) {
    const auto [entry, added] = tainted_.try_emplace(value, axis);
    if (added) pending_.push_back(value);
    return entry->second == axis ? Refusal() : reach("two axes of one tile", op);
  }

  // The value behind views, with the axis that `axis` is there.
  static std::pair<Value*, int> behind_views(Value* value, int axis) {
    for (; axis >= 0 && value->maker() && is_view(value->op->opcode); value = value->op->operands[0])
      axis = source_axis(*value->op, 0, axis);
    return {value, axis};
  }

  // Whether the mask is false in every dead lane, both before and after the rewrite.
  bool drops_dead_lanes(Value* mask, int axis) const {
    return std::ranges::any_of(terms_of(mask), [&](const MaskTerm& term) {
      const Op* test = term.condition->made_by(Opcode::Lt);
      return test != nullptr && uniform(test->operands[1]) == uniform(modulo_.operands[1]) &&
             behind_views(test->operands[0], term.axis(axis)) == behind_views(modulo_.operands[0], axis_);
    });
  }

  Refusal pass(const Use& use, int axis) {
    Op& op = *use.op;
    if (const std::optional<Carried> carried = uses_.feeds(use)) {
      if (uses_.is_inside(modulo_.result(), carried->op))
        return reach("beyond the loop or branch", *carried->op);
      for (Value* alias : carried->aliases())
        if (Refusal refusal = taint(alias, axis, op)) return refusal;
      return std::nullopt;
    }
    if (is_write(op.opcode)) {
      if (drops_dead_lanes(op.operands[kMask], axis)) return std::nullopt;
      return reach("a store", op) + ", whose mask does not test the unwrapped index";
    }
    if (op.opcode == Opcode::Select && use.operand == 1 && drops_dead_lanes(op.operands[0], axis))
      return std::nullopt;
    if (op.opcode == Opcode::Load && use.operand != kData) loads_[&op] = axis;
    const bool divides = divides_integers(op);
    if (use.operand == 1 && (divides || op.opcode == Opcode::Gather))
      return reach(divides ? "an integer divisor" : "a gather's indices", op);

    const bool scans_forwards = op.opcode == Opcode::Scan && op.numbers[1] == 0;
    const int kept = scans_forwards ? axis : result_axis(op, use.operand, axis);
    if (kept < 0) {
      if (op.opcode == Opcode::Dot) return reach("the summed axis of a dot", op);
      return reach(op.opcode == Opcode::Reduce ? "a reduction" : fmt::format("`{}`", name_of(op.opcode)), op);
    }
    for (Value* result : op.results)
      if (Refusal refusal = taint(result, kept, op)) return refusal;
    return std::nullopt;
  }

  Uses uses_;
  Op& modulo_;
  int axis_;
  std::map<const Value*, int> tainted_;
  std::map<const Op*, int> loads_;
  Values pending_;
};

// A counting tile, modulo one number, in an address.
bool is_candidate(const Op& op, const std::set<Value*>& addresses) {
  if (op.opcode != Opcode::Rem || !addresses.contains(op.result()) || !op.type().is_integer()) return false;
  const std::vector<int> axes = op.type().long_axes();
  if (axes.size() != 1 || uniform(op.operands[1]) == nullptr) return false;
  const std::optional<Polynomial> stride = stride_of(op.operands[0], axes[0]);
  return stride && stride->constant() > 0;
}

void mask_loads(Kernel& kernel, const Op& modulo, const std::map<const Op*, int>& loads) {
  rewrite(kernel, [&](Op& op, Builder& build) -> Replacement {
    if (&op == &modulo) return Values{op.operands[0]};
    if (!loads.contains(&op)) return std::nullopt;
    Shape along(op.type().rank(), 1);
    along[loads.at(&op)] = modulo.type().count();
    Value* live = build.reshape(build.binary(Opcode::Lt, modulo.operands[0], modulo.operands[1]), along);
    op.operands[kMask] =
        build.binary(Opcode::And, op.operands[kMask], build.broadcast(live, op.type().shape));
    return std::nullopt;
  });
}

void try_to_drop(Kernel& kernel, Op& modulo, Remarks& remarks) {
  const auto report = [&](bool applied, std::string reason) {
    remarks.add(RewriteNote{"modulo-to-mask", applied, modulo.location, std::move(reason)});
  };
  Ranges ranges(kernel);
  const Interval index = ranges.of(modulo.operands[0]);
  if (index.low < 0 || !unproved_progressions(modulo.operands[0], modulo.type().long_axes(), ranges).empty())
    return report(false, ranges.may_overflow(modulo.operands[0])
                             ? fmt::format("the index may overflow {} bits", width_of(modulo.type().element))
                             : "the index may be negative");
  if (index.high < ranges.of(modulo.operands[1]).low) {
    mask_loads(kernel, modulo, {});
    return report(true, "the index never reaches the modulus");
  }
  DeadLanes lanes(kernel, modulo);
  if (Refusal refusal = lanes.follow()) return report(false, *refusal);
  mask_loads(kernel, modulo, lanes.loads());
  report(true, "no stored value depends on a wrapped lane");
}

}  // namespace

void modulo_to_mask(Kernel& kernel, Remarks& remarks) {
  Values pointers;
  walk(kernel.body, [&](const Op& op) {
    if (is_access(op.opcode)) pointers.push_back(op.operands[kPointer]);
  });
  const std::set<Value*> addresses = computed_from(pointers);
  std::vector<Op*> candidates;
  walk(kernel.body, [&](Op& op) {
    if (is_candidate(op, addresses)) candidates.push_back(&op);
  });
  for (Op* modulo : candidates) try_to_drop(kernel, *modulo, remarks);
}

}  // namespace jumar::compiler
