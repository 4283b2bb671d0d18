// Sub-tiling is driven by the stores. Each is cut along one axis, and asks for the matching slice of its
// operands; an operation gives a slice of its result by asking for slices of its own operands, and so on back
// to the loads. Where an operation mixes the positions of the axis, it is computed whole and then cut.
// Dead-code removal takes away the whole tiles that nobody asks for any more.
#include "compiler/analysis/arrays.h"
#include "compiler/analysis/axes.h"
#include "compiler/analysis/windows.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

class Slicer {
 public:
  Slicer(Kernel& kernel, int64_t parts, Value* step) : kernel_(kernel), parts_(parts), step_(step) {}

  // A write with no axis to cut happens in the last step alone.
  void cut(Op& write) {
    const Type type = write.operands[kMask]->type;
    const auto divisible =
        std::ranges::find_if(type.shape, [&](int64_t extent) { return extent % parts_ == 0; });
    if (divisible == type.shape.end()) {
      Builder build(kernel_, insertions.before(&write), write.location);
      Value* is_last = build.binary(Opcode::Eq, step_, build.word(parts_ - 1, step_->type));
      write.operands[kMask] =
          build.binary(Opcode::And, write.operands[kMask], build.broadcast(is_last, type.shape));
      return;
    }
    const int axis = static_cast<int>(divisible - type.shape.begin());
    for (Value*& operand : write.operands) operand = slice(operand, axis);
    for (Value* result : write.results) result->type = sliced(result->type, axis);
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

 private:
  bool has_rows_to_share(const Type& type) const {
    return type.rank() == 2 && type.shape[0] % parts_ == 0 && type.shape[1] > 1;
  }

  Type sliced(Type type, int axis) const {
    type.shape[axis] /= parts_;
    return type;
  }

  Value* slice(Value* value, int axis) {
    if (axis == kNoAxis) return value;
    if (!slices_.contains({value, axis})) {
      if (const std::optional<Carried> carried = carried_by(value))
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
    Op* part = insertions.after(&op).emplace_back(kernel_.copy_op(op, copies));
    for (size_t index = 0; index < op.results.size(); ++index) {
      part->results[index]->type = sliced(op.results[index]->type, axis);
      slices_[{op.results[index], axis}] = part->results[index];
    }
    for (size_t index = 0; index < op.operands.size(); ++index)
      part->operands[index] = slice(op.operands[index], source_axis(op, index, axis));
  }

  Value* cut_from_whole(Value* whole, int axis) {
    const Op& op = *whole->op;
    const Type type = sliced(whole->type, axis);
    Builder build(kernel_, insertions.after(&op), op.location);
    Value* start = build.binary(Opcode::Mul, step_, build.word(type.shape[axis], step_->type));
    if (op.opcode == Opcode::Iota) return build.offset(build.remake(op, {}, type), start);
    return build.slice(whole, axis, start, type.shape[axis]);
  }

  Kernel& kernel_;
  int64_t parts_;
  Value* step_;
  std::map<std::pair<const Value*, int>, Value*> slices_;
};

// The steps reorder accesses to different lanes. That is harmless if each array that is written is reached
// through one tile of pointers only, since then each lane has its own address.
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
  std::vector<Op*> writes, top;
  walk(kernel.body, [&](Op& op) {
    if (is_write(op.opcode)) writes.push_back(&op);
  });
  Builder build(kernel, top, kernel.location);
  Op* loop = build.append(Opcode::For, {build.word(0, {}), build.word(parts, {}), build.word(1, {})});
  Value* step = kernel.new_value({}, loop, true, "part");
  Block& body = loop->regions.emplace_back(Block{{step}, kernel.body.ops});
  Builder(kernel, body.ops, kernel.location).append(Opcode::Yield, {});
  kernel.body.ops = top;

  Slicer slicer(kernel, parts, step);
  for (Op* write : writes) slicer.cut(*write);
  slicer.insertions.apply(body);
  remove_dead_code(kernel);
  return find_stale_read(kernel, step);
}

}  // namespace jumar::compiler
