// Two treatments of a value that a loop only ever adds to.
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

// What one iteration adds to the carried value, if adding is all that it does.
std::optional<Values> increments_of(const Carried& carried) {
  const Type& type = carried.result()->type;
  if (type.is_float() || type.is(Element::Bool)) return std::nullopt;
  Values increments;
  for (Value* value = carried.next(); value != carried.argument(); value = value->op->operands[0]) {
    if (!value->made_by(type.pointer ? Opcode::Advance : Opcode::Add)) return std::nullopt;
    increments.push_back(value->op->operands[1]);
  }
  return increments;
}

// Repeated additions to a pointer do not wrap, so its offset needs 64 bits. An integer's must keep wrapping.
Element offset_element(const Type& type) { return type.pointer ? Element::I64 : type.element; }

Value* total(Builder& build, const Values& increments, Element element) {
  Value* sum = nullptr;
  for (Value* increment : increments) {
    Value* term = build.convert(increment, element);
    sum = sum != nullptr ? build.binary(Opcode::Add, sum, term) : term;
  }
  return sum;
}

// Computes the slot from its initial value and an offset, in the body and after the loop.
void rebase(Kernel& kernel, const Carried& carried,
            const std::function<Value*(Builder&, bool in_body)>& offset) {
  Op& loop = *carried.op;
  const auto recompute = [&](Builder& build, Value* old_value, bool in_body) {
    Value* new_value = build.offset(carried.initial(), offset(build, in_body));
    new_value->name = old_value->name;
    replace_uses(kernel.body, old_value, new_value);
  };
  Insertions insertions;
  Builder at_start(kernel, insertions.before(loop.regions[0].ops.front()), loop.location);
  recompute(at_start, carried.argument(), true);
  Builder after(kernel, insertions.after(&loop), loop.location);
  recompute(after, carried.result(), false);
  insertions.apply(kernel.body);
}

// Calls `treat` on each slot of each For, inner loops first.
void for_each_slot(Kernel& kernel, const std::function<void(const Carried&)>& treat) {
  std::vector<Op*> loops;
  walk(kernel.body, [&](Op& op) {
    if (op.opcode == Opcode::For) loops.insert(loops.begin(), &op);
  });
  for (Op* loop : loops)
    for (size_t slot = loop->results.size(); slot-- > 0;) treat({loop, slot});
  remove_dead_code(kernel);
}

// How many iterations have ended: before this one, or in all.
Value* iterations(Builder& build, const Op& loop, bool in_body) {
  const auto wide = [&](Value* value) { return build.convert(value, Element::I64); };
  Value* step = wide(loop.operands[kStep]);
  Value* distance =
      build.binary(Opcode::Sub, wide(in_body ? loop.regions[0].arguments[0] : loop.operands[kUpper]),
                   wide(loop.operands[kLower]));
  if (!in_body) {
    Value* rounded = build.offset(build.offset(distance, step), build.word(-1, step->type));
    distance = build.binary(Opcode::Max, rounded, build.word(0, step->type));
  }
  return build.binary(Opcode::Div, distance, step);
}

}  // namespace

void pointer_to_offset(Kernel& kernel, Remarks& remarks) {
  for_each_slot(kernel, [&](const Carried& carried) {
    const Type type = carried.result()->type;
    const Value* next = carried.next();
    const auto report = [&](bool applied, std::string_view reason) {
      if (!type.pointer) return;
      const Location& location = (next->op != nullptr ? next->op : carried.op)->location;
      const std::string& name = carried.argument()->name;
      remarks.add(RewriteNote{.name = "pointer-to-offset",
                              .applied = applied,
                              .location = location,
                              .reason = fmt::format("`{}` {}", name, reason),
                              .pointer = applied ? name : ""});
    };
    const std::optional<Values> increments = increments_of(carried);
    if (!increments || increments->empty())
      return report(false, "is not advanced in the same way on every path");
    const Uses uses(kernel);
    if (std::ranges::any_of(*increments, [&](const Value* step) { return uses.is_inside(step, carried.op); }))
      return report(false, "advances by an amount that is computed in the loop");
    report(true, "is computed from the iteration number, in 64 bits");
    rebase(kernel, carried, [&](Builder& build, bool in_body) {
      Value* step = total(build, *increments, offset_element(type));
      Value* count = build.convert(iterations(build, *carried.op, in_body), step->type.element);
      return build.binary(Opcode::Mul, step, build.broadcast(count, type.shape));
    });
  });
}

void carry_offsets(Kernel& kernel) {
  for_each_slot(kernel, [&](const Carried& carried) {
    const Type type = carried.result()->type;
    std::optional<Values> increments = increments_of(carried);
    if (type.is_scalar() || !increments || increments->empty()) return;
    std::ranges::transform(*increments, increments->begin(), uniform);
    if (std::ranges::count(*increments, nullptr) > 0) return;

    Op& loop = *carried.op;
    Insertions insertions;
    const Type scalar{offset_element(type)};
    Value* zero = Builder(kernel, insertions.before(&loop), loop.location).word(0, scalar);
    const Carried offset = add_carried(kernel, loop, scalar, zero);
    offset.argument()->name = carried.argument()->name + "_offset";
    increments->insert(increments->begin(), offset.argument());
    Builder at_end(kernel, insertions.before(loop.regions[0].ops.back()), loop.location);
    offset.next() = total(at_end, *increments, scalar.element);
    insertions.apply(kernel.body);
    rebase(kernel, carried,
           [&](Builder&, bool in_body) { return in_body ? offset.argument() : offset.result(); });
  });
}

}  // namespace jumar::compiler
