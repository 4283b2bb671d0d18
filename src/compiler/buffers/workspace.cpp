// Copies between a cube core's buffers and UB go through global memory, since dav-2201 has no other path.
#include <algorithm>
#include <utility>

#include "compiler/analysis/arrays.h"
#include "compiler/buffers/cores.h"

namespace jumar::compiler {
namespace {

bool is_sub(const Value* value) { return value->maker() && is_sub_core(*value->op); }

bool depends_on_sub_core(Value* value) { return std::ranges::any_of(computed_from({value}), is_sub); }

// The value as the vector core `sub` sees it.
Value* as_seen_by(Value* value, Value* sub, Builder& build) {
  if (is_sub(value)) return sub;
  if (!depends_on_sub_core(value)) return value;
  if (!value->maker() || !value->op->regions.empty())
    throw CompileError(FindingKind::Unsupported, value->op->location,
                       "a copy between the cube core and a vector core depends on this loop or branch, which "
                       "differs between the two vector cores");
  Values operands;
  for (Value* operand : value->op->operands) operands.push_back(as_seen_by(operand, sub, build));
  return build.remake(*value->op, operands, value->type);
}

// Slot `slot` of `workspace`, dense, with the shape and the counts of `like`.
Value* slot_of(Value* workspace, Value* slot, Value* like, Builder& build) {
  const Type type = workspace->type.with(like->type.shape);
  Values operands{workspace, build.binary(Opcode::Mul, slot, build.word(type.count(), {}))};
  int64_t stride = type.count();
  for (const int64_t extent : type.shape) operands.push_back(build.word(stride /= extent, {}));
  for (int axis = 0; axis < type.rank(); ++axis)
    operands.push_back(like->made_by(Opcode::Region) ? count_in(*like->op, axis)
                                                     : build.word(type.shape[axis], {}));
  return build.make(Opcode::Region, operands, type);
}

class Router {
 public:
  explicit Router(const Kernel& kernel) : is_paired_(asks_for_sub_core(kernel)) {
    walk(kernel.body, [&](Op& op) {
      if (op.opcode == Opcode::Alloc && scope_of(op.result()) == Scope::Workspace)
        op.numbers = {1, reserve(op.type())};
    });
  }

  Replacement operator()(const Op& op, Builder& build) {
    if (op.opcode != Opcode::Copy) return std::nullopt;
    const Scope to = scope_of(op.operands[kTarget]), from = scope_of(op.operands[kSource]);
    if (from == Scope::L0C && to == Scope::L1)
      within_cube(op, build);
    else if ((from == Scope::L0C && to == Scope::UB) || (from == Scope::UB && to == Scope::L1))
      between_cores(op, build, from == Scope::L0C);
    else
      return std::nullopt;
    return Values{};
  }

 private:
  int64_t reserve(const Type& type) {
    return std::exchange(bytes_, bytes_ + round_up(type.count() * bytes_of(type.element), 512));
  }

  Value* allocate(const Op& op, int64_t slots, Builder& build) {
    const Type type = op.operands[kTarget]->type.with(Shape{slots, op.operands[kSource]->type.count()});
    Value* workspace = build.make(Opcode::Alloc, {}, type, {1, reserve(type)}, "workspace");
    workspace->name = "workspace";
    return workspace;
  }

  void within_cube(const Op& op, Builder& build) {
    Value* slot = slot_of(allocate(op, 1, build), build.word(0, {}), op.operands[kSource], build);
    build.append(Opcode::Copy, {slot, op.operands[kSource]})->text = op.text;
    build.append(Opcode::Copy, {op.operands[kTarget], slot});
  }

  void between_cores(const Op& op, Builder& build, bool from_cube) {
    Value *target = op.operands[kTarget], *source = op.operands[kSource];
    const int64_t slots = depends_on_sub_core(from_cube ? source : target) ? 2 : 1;
    Value *workspace = allocate(op, slots, build), *zero = build.word(0, {});
    Value* sub = is_paired_ ? build.make(Opcode::Core, {}, {}, {}, "sub") : zero;
    Value* own_slot = slot_of(workspace, slots == 2 ? sub : zero, source, build);
    if (!from_cube) {
      const auto send = [&](Builder& inner) {
        inner.append(Opcode::Copy, {own_slot, source})->text = op.text;
      };
      if (slots == 2)
        send(build);
      else
        build.when(build.binary(Opcode::Eq, sub, zero), send);
    }
    for (int64_t index = 0; index < slots; ++index) {
      Value* number = build.word(index, {});
      Value *seen = as_seen_by(source, number, build), *slot = slot_of(workspace, number, seen, build);
      if (from_cube)
        build.append(Opcode::Copy, {slot, seen})->text = op.text;
      else
        build.append(Opcode::Copy, {as_seen_by(target, number, build), slot});
    }
    if (!from_cube) return;
    Values operands = op.operands;
    operands[kSource] = own_slot;
    build.append(Opcode::Copy, operands);
  }

  bool is_paired_;
  int64_t bytes_ = 0;
};

}  // namespace

void route_through_workspace(Kernel& kernel) { rewrite(kernel, Router(kernel)); }

}  // namespace jumar::compiler
