// Sub-tiling is driven by the stores. Each is cut along one axis, and asks for the matching slice of its
// operands; an operation gives a slice of its result by asking for slices of its own operands, and so on back
// to the loads. Where an operation mixes the positions of the axis, it is computed whole and then cut.
// Dead-code removal takes away the whole tiles that nobody asks for any more.
//
// The loop over the parts goes round the whole program if that provably keeps the order of the accesses to
// each address. Otherwise it goes inside the loops that hold the stores, so that all parts of one iteration
// come before those of the next.
#include "compiler/analysis/arrays.h"
#include "compiler/analysis/axes.h"
#include "compiler/analysis/overlaps.h"
#include "compiler/analysis/windows.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

std::optional<int> axis_to_cut(const Op& write, int64_t parts) {
  const Shape& shape = write.operands[kMask]->type.shape;
  const auto divisible = std::ranges::find_if(shape, [&](int64_t extent) { return extent % parts == 0; });
  return divisible == shape.end() ? std::nullopt : std::optional(static_cast<int>(divisible - shape.begin()));
}

class Slicer {
 public:
  Slicer(Kernel& kernel, int64_t parts, Value* step)
      : kernel_(kernel), written_(written_arrays(kernel)), parts_(parts), step_(step) {}

  // A write with no axis to cut happens in the last step alone.
  void cut(Op& write) {
    const Type type = write.operands[kMask]->type;
    const std::optional<int> axis = axis_to_cut(write, parts_);
    if (!axis) {
      Builder build(kernel_, insertions.before(&write), write.location);
      Value* is_last = build.binary(Opcode::Eq, step_, build.word(parts_ - 1, step_->type));
      write.operands[kMask] =
          build.binary(Opcode::And, write.operands[kMask], build.broadcast(is_last, type.shape));
      return;
    }
    for (Value*& operand : write.operands) operand = slice(operand, *axis);
    for (Value* result : write.results) result->type = sliced(result->type, *axis);
  }

  void cut_message(Op& send) {
    const Type& type = send.operands[0]->type;
    if (!has_rows_to_share(type)) return;
    send.operands[0] = slice(send.operands[0], 0);
    send.numbers = {parts_};
  }

  // Once the wholes are gone, makes each Receive take only its own rows. Returns whether all of them can.
  bool narrow_receives() {
    const Uses uses(kernel_);
    return !any_op(kernel_.body, [&](const Op& op) {
      if (op.opcode != Opcode::Receive) return false;
      Value* whole = op.result();
      const auto part = slices_.find({whole, 0});
      if (part == slices_.end() || !has_rows_to_share(whole->type) || uses.of(whole).size() != 1 ||
          uses.of(whole)[0].op != part->second->op)
        return true;
      whole->type = part->second->type;
      whole->op->numbers = {parts_};
      replace_uses(kernel_.body, part->second, whole);
      return false;
    });
  }

  Insertions insertions;
  std::set<const Op*> outside;  // the operations that come before the step is known
  std::vector<Op*> prologue;    // makes the slices of their results

 private:
  bool has_rows_to_share(const Type& type) const {
    return type.rank() == 2 && type.shape[0] % parts_ == 0 && type.shape[1] > 1;
  }

  Type sliced(Type type, int axis) const {
    type.shape[axis] /= parts_;
    return type;
  }

  std::vector<Op*>& place_after(const Op& op) {
    return outside.contains(&op) ? prologue : insertions.after(&op);
  }

  // Whether it gives the same result if it is done again later.
  bool can_repeat(const Op& op) const {
    return is_pure(op.opcode) || (op.opcode == Opcode::Load && op.text.empty() &&
                                  !may_reach(kernel_, op.operands[kPointer], written_));
  }

  Value* slice(Value* value, int axis) {
    if (axis == kNoAxis) return value;
    if (!slices_.contains({value, axis})) {
      if (outside.contains(value->op) && !can_repeat(*value->op))
        slices_[{value, axis}] = cut_from_whole(value, axis);
      else if (const std::optional<Carried> carried = carried_by(value))
        slice_carried(*carried, axis);
      else
        slice_operation(*value->op, axis);
    }
    return slices_.at({value, axis});
  }

  // The new slot is registered before its sources are sliced, since they may lead back to it.
  void slice_carried(const Carried& whole, int axis) {
    Op& op = *whole.op;
    const Carried part = add_carried(kernel_, op, sliced(whole.result()->type, axis), nullptr);
    const Values wholes = whole.aliases(), parts = part.aliases();
    for (size_t index = 0; index < wholes.size(); ++index) {
      slices_[{wholes[index], axis}] = parts[index];
      parts[index]->name = wholes[index]->name;
    }
    Value* first = slice(whole.sources()[0], axis);
    Value* next = slice(whole.next(), axis);
    (op.opcode == Opcode::If ? op.regions[0].yielded()[part.slot] : part.initial()) = first;
    part.next() = next;
  }

  void slice_operation(Op& op, int axis) {
    bool keeps_axis = op.opcode != Opcode::Iota && op.opcode != Opcode::Receive;
    for (size_t index = 0; index < op.operands.size(); ++index)
      keeps_axis = keeps_axis && source_axis(op, index, axis) != kMixedAxis;
    if (!keeps_axis) {
      for (Value* result : op.results) slices_[{result, axis}] = cut_from_whole(result, axis);
      return;
    }
    std::map<const Value*, Value*> copies;
    Op* part = kernel_.copy_op(op, copies);
    for (size_t index = 0; index < op.results.size(); ++index) {
      part->results[index]->type = sliced(op.results[index]->type, axis);
      slices_[{op.results[index], axis}] = part->results[index];
    }
    for (size_t index = 0; index < op.operands.size(); ++index)
      part->operands[index] = slice(op.operands[index], source_axis(op, index, axis));
    place_after(op).push_back(part);
  }

  Value* cut_from_whole(Value* whole, int axis) {
    const Op& op = *whole->op;
    const Type type = sliced(whole->type, axis);
    Builder build(kernel_, place_after(op), op.location);
    Value* start = build.binary(Opcode::Mul, step_, build.word(type.shape[axis], step_->type));
    if (op.opcode == Opcode::Iota) return build.offset(build.remake(op, {}, type), start);
    return build.slice(whole, axis, start, type.shape[axis]);
  }

  Kernel& kernel_;
  ArraySet written_;
  int64_t parts_;
  Value* step_;
  std::map<std::pair<const Value*, int>, Value*> slices_;
};

// The steps reorder accesses to different lanes. That can be shown harmless only if each array that is
// written is reached through one tile of pointers.
std::optional<std::string> find_hazard(const Kernel& kernel) {
  std::optional<std::string> hazard;
  const Uses uses(kernel);
  walk(kernel.body, [&](const Op& write) {
    if (write.opcode == Opcode::Print || (write.opcode == Opcode::Atomic && !uses.of(write.result()).empty()))
      hazard =
          fmt::format("the `{}` on line {} would be repeated", name_of(write.opcode), write.location.line);
    if (!is_write(write.opcode)) return;
    const ArraySet written = arrays_of(kernel, write.operands[kPointer]);
    walk(kernel.body, [&](const Op& other) {
      if (is_access(other.opcode) && other.operands[kPointer] != write.operands[kPointer] &&
          may_reach(kernel, other.operands[kPointer], written))
        hazard = fmt::format("lines {} and {} may reach the same memory", write.location.line,
                             other.location.line);
    });
  });
  return hazard;
}

bool holds(const Block& block, const Op& op) {
  return any_op(block, [&](const Op& other) { return &other == &op; });
}

// Whether parts of `scope` keep the order in which the accesses through the pointers of `write` reach an
// address.
bool keeps_order(const Kernel& kernel, const Block& scope, const Op& write, int64_t parts) {
  const std::optional<int> axis = axis_to_cut(write, parts);
  if (!axis) return true;
  std::vector<const Op*> accesses;
  bool repeats = false;
  walk(scope, [&](const Op& op) {
    if (is_access(op.opcode) && op.operands[kPointer] == write.operands[kPointer]) accesses.push_back(&op);
    if (op.opcode == Opcode::For || op.opcode == Opcode::While)
      repeats |= std::ranges::any_of(op.regions, [&](const Block& region) { return holds(region, write); });
  });
  const bool commute = std::ranges::all_of(accesses, [&](const Op* access) {
    return access->opcode == Opcode::Atomic && access->text == write.text && opcode_named(write.text);
  });
  const bool takes_lanes_in_order =
      accesses.size() == 1 && !repeats && axis == write.operands[kMask]->type.long_axes().front();
  return commute || takes_lanes_in_order || keeps_positions_apart(kernel, accesses, *axis, scope);
}

std::vector<Op*> writes_within(const Block& block) {
  std::vector<Op*> writes;
  walk(block, [&](Op& op) {
    if (is_write(op.opcode)) writes.push_back(&op);
  });
  return writes;
}

// The region directly inside `block` that has all of its writes, or null.
Block* inner_scope(const Block& block) {
  for (Op* op : block.ops)
    for (Block& region : op->regions)
      if (writes_within(region).size() == writes_within(block).size()) return &region;
  return nullptr;
}

void erase_effects(Block& block) {
  std::erase_if(block.ops, [](const Op* op) { return has_effect(op->opcode); });
  for (Op* op : block.ops) std::ranges::for_each(op->regions, erase_effects);
}

// Moves the effects of `scope` into a loop over the parts. The rest stays too, for what the scope yields.
Op& repeat_in_parts(Kernel& kernel, Block& scope, int64_t parts) {
  std::vector<Op*> added;
  Builder build(kernel, added, kernel.location);
  Op& loop = *build.append(Opcode::For, {build.word(0, {}), build.word(parts, {}), build.word(1, {})});
  Block& body = loop.regions.emplace_back(Block{{kernel.new_value({}, &loop, true, "part")}, {}});
  const ptrdiff_t yields = &scope == &kernel.body ? 0 : 1;
  std::map<const Value*, Value*> copies;
  for (auto op = scope.ops.begin(); op != scope.ops.end() - yields; ++op)
    body.ops.push_back(kernel.copy_op(**op, copies));
  Builder(kernel, body.ops, kernel.location).append(Opcode::Yield, {});
  erase_effects(scope);
  scope.ops.insert(scope.ops.end() - yields, added.begin(), added.end());
  return loop;
}

// An array that is updated in place must be read one slice at a time, too.
std::optional<std::string> find_stale_read(const Kernel& kernel, Value* step) {
  std::optional<std::string> hazard;
  const ArraySet written = written_arrays(kernel);
  walk(kernel.body, [&](const Op& op) {
    if (op.opcode == Opcode::Load && may_reach(kernel, op.operands[kPointer], written) &&
        !computed_from({op.operands[kPointer]}).contains(step))
      hazard = fmt::format("line {} would read what an earlier part wrote", op.location.line);
  });
  return hazard ? hazard : find_hazard(kernel);
}

// Two cores that run at once must not update, print or read what is written, nor store to one address.
bool can_run_halves_at_once(const Kernel& kernel) {
  const ArraySet written = written_arrays(kernel);
  return !find_hazard(kernel) && !any_op(kernel.body, [&](const Op& op) {
    if (op.opcode == Opcode::Load) return may_reach(kernel, op.operands[kPointer], written);
    if (op.opcode != Opcode::Store) return op.opcode == Opcode::Atomic;
    return std::ranges::any_of(op.operands[kPointer]->type.long_axes(), [&](int axis) {
      const std::optional<Polynomial> stride = stride_of(op.operands[kPointer], axis);
      return !stride || stride->constant() == 0;
    });
  });
}

}  // namespace

bool share_between_vector_cores(Kernel& kernel) {
  if (!can_run_halves_at_once(kernel)) return false;
  const Uses uses(kernel);
  std::vector<Op*> effects, top;
  walk(kernel.body, [&](Op& op) {
    if (op.opcode == Opcode::Store || op.opcode == Opcode::Send) effects.push_back(&op);
  });
  Slicer slicer(kernel, 2, Builder(kernel, top, kernel.location).make(Opcode::Core, {}, {}, {}, "sub"));
  for (Op* op : effects) {
    if (op->opcode == Opcode::Send) {
      slicer.cut_message(*op);
      continue;
    }
    slicer.cut(*op);
    // A later iteration may give the same addresses to the other core.
    bool repeats = false;
    for (const Op* outer = uses.parent(op); outer != nullptr; outer = uses.parent(outer))
      repeats |= outer->opcode != Opcode::If;
    if (repeats)
      Builder(kernel, slicer.insertions.after(op), op->location).append(Opcode::Barrier, {})->text =
          kBetweenHalves;
  }
  slicer.insertions.apply(kernel.body);
  kernel.body.ops.insert(kernel.body.ops.begin(), top.begin(), top.end());
  remove_dead_code(kernel);
  if (!slicer.narrow_receives()) return false;
  simplify(kernel);
  return true;
}

std::vector<int64_t> sub_tile_counts(const Kernel& kernel) {
  Type largest;
  walk(kernel.body, [&](const Op& op) {
    if (is_write(op.opcode) && op.operands[kData]->type.count() > largest.count())
      largest = op.operands[kData]->type;
  });
  std::vector<int64_t> counts;
  if (largest.count() == 1) return counts;
  const int64_t extent = largest.shape[largest.long_axes().front()];
  for (int64_t parts = 2; parts <= extent; ++parts)
    if (extent % parts == 0) counts.push_back(parts);
  return counts;
}

std::optional<std::string> sub_tile(Kernel& kernel, int64_t parts) {
  if (std::optional<std::string> hazard = find_hazard(kernel)) return hazard;
  const std::vector<Op*> writes = writes_within(kernel.body);
  Block* scope = &kernel.body;
  for (const Op* write : writes)
    while (!keeps_order(kernel, *scope, *write, parts))
      if (scope = inner_scope(*scope); scope == nullptr)
        return fmt::format(
            "two lanes of line {} may reach one address, and the parts would change their order",
            write->location.line);

  Block& body = repeat_in_parts(kernel, *scope, parts).regions[0];
  Value* step = body.arguments[0];
  Slicer slicer(kernel, parts, step);
  walk(kernel.body, [&](const Op& op) { slicer.outside.insert(&op); });
  walk(body, [&](const Op& op) { slicer.outside.erase(&op); });
  for (Op* write : writes_within(body)) slicer.cut(*write);
  slicer.insertions.apply(body);
  body.ops.insert(body.ops.begin(), slicer.prologue.begin(), slicer.prologue.end());
  remove_dead_code(kernel);
  return find_stale_read(kernel, step);
}

}  // namespace jumar::compiler
