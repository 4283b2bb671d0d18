#include "compiler/analysis/arrays.h"

#include <algorithm>

#include "compiler/buffers/regions.h"

namespace jumar::compiler {

std::set<Value*> computed_from(Values roots) {
  std::set<Value*> found;
  while (!roots.empty()) {
    Value* value = roots.back();
    roots.pop_back();
    if (!found.insert(value).second || value->op == nullptr || is_access(value->op->opcode)) continue;
    const Op& op = *value->op;
    Values sources = op.operands;
    if (const std::optional<Carried> carried = carried_by(value)) {
      sources = carried->sources();
      if (op.opcode == Opcode::If) sources.push_back(op.operands[0]);
    } else if (op.opcode == Opcode::For) {
      sources = steering_of(op);
    }
    roots.insert(roots.end(), sources.begin(), sources.end());
  }
  return found;
}

ArraySet arrays_of(const Kernel& kernel, Value* pointer) {
  const std::set<Value*> sources = computed_from({pointer});
  // A pointer made from an integer may point anywhere.
  const bool anywhere = std::ranges::any_of(sources, [](const Value* source) {
    return source->type.pointer && (source->made_by(Opcode::Convert) || source->made_by(Opcode::ConvertU));
  });
  ArraySet arrays;
  for (const Parameter& parameter : kernel.parameters)
    if (parameter.value->type.pointer && (anywhere || sources.contains(parameter.value)))
      arrays.insert(parameter.array);
  if (anywhere) arrays.insert(0);  // which orders such accesses even if no parameter is a pointer
  return arrays;
}

bool may_reach(const Kernel& kernel, Value* pointer, const ArraySet& arrays) {
  return intersect(arrays_of(kernel, pointer), arrays);
}

ArraySet written_arrays(const Kernel& kernel, const Op& op) {
  if (is_write(op.opcode)) return arrays_of(kernel, op.operands[kPointer]);
  return writes_in(op, Scope::Global) ? arrays_of(kernel, base_of(op.operands[kTarget])) : ArraySet{};
}

ArraySet written_arrays(const Kernel& kernel) {
  ArraySet written;
  walk(kernel.body, [&](const Op& op) { written.merge(written_arrays(kernel, op)); });
  return written;
}

bool intersect(const ArraySet& left, const ArraySet& right) {
  return std::ranges::any_of(left, [&](int array) { return right.contains(array); });
}

}  // namespace jumar::compiler
