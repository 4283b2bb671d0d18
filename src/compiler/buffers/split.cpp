#include <algorithm>
#include <set>

#include "compiler/analysis/arrays.h"
#include "compiler/buffers/cores.h"
#include "compiler/ir/text.h"

namespace jumar::compiler {
namespace {

using EffectVisitor = std::function<void(Op&, std::optional<CoreKind> scope)>;

void visit_effects(const Block& block, std::optional<CoreKind> scope, const EffectVisitor& visit) {
  for (Op* op : block.ops) {
    if (has_effect(op->opcode)) visit(*op, scope);
    for (size_t index = 0; index < op->regions.size(); ++index) {
      const std::optional<CoreKind> inner = scope_core(*op, index);
      visit_effects(op->regions[index], inner ? inner : scope, visit);
    }
  }
}

// Variables are set on every core at first, from values that a core may be unable to compute.
void drop_unread_variables(Kernel& kernel) {
  const Uses uses(kernel);
  std::multimap<const Value*, Op*> assignments;
  std::vector<Op*> pending;
  walk(kernel.body, [&](Op& op) {
    if (writes_in(op, Scope::Scalar))
      assignments.emplace(base_of(op.operands[kTarget]), &op);
    else if (has_effect(op.opcode))
      pending.push_back(&op);
  });
  std::set<const Op*> needed;
  while (!pending.empty()) {
    Op* op = pending.back();
    pending.pop_back();
    if (op == nullptr || !needed.insert(op).second) continue;
    pending.push_back(uses.parent(op));
    for (const Value* operand : op->operands) pending.push_back(operand->op);
    for (const Block& region : op->regions) pending.push_back(region.ops.back());
    if (op->opcode != Opcode::Read) continue;
    for (auto [next, end] = assignments.equal_range(base_of(op->operands[0])); next != end; ++next)
      pending.push_back(next->second);
  }
  erase_ops(kernel, [&](const Op& op) { return writes_in(op, Scope::Scalar) && !needed.contains(&op); });
}

Kernel part_for(const Kernel& whole, CoreKind core, bool is_mixed) {
  Kernel part = whole.clone();
  std::set<const Op*> foreign;
  visit_effects(part.body, std::nullopt, [&](Op& op, std::optional<CoreKind> scope) {
    // What is not tied to a core falls to the only one there is.
    if (!is_mixed && !scope && !native_core(op)) return;
    if (core_of(op, scope).value_or(core) != core) foreign.insert(&op);
    if (op.opcode == Opcode::Sync && op.text == "all" && !scope) op.numbers = {1};
  });
  rewrite(part, [&](Op& op, Builder& build) -> Replacement {
    if (foreign.contains(&op)) return Values{};
    if (op.opcode != Opcode::Core || (is_sub_core(op) && core == CoreKind::Vector)) return std::nullopt;
    return Values{build.word(op.text == core_word(core) ? 1 : 0, op.type())};
  });
  simplify(part);
  drop_unread_variables(part);
  simplify(part);
  walk(part.body, [&](const Op& op) {
    if (op.opcode == Opcode::Read && core == CoreKind::Cube && native_core(op))
      throw CompileError(FindingKind::Unsupported, op.location,
                         "the cube core's work depends on this value, but it cannot read UB",
                         "read the value from global memory");
  });
  return part;
}

}  // namespace

CorePrograms split_buffer_kernel(Kernel kernel) {
  walk(kernel.body, [](const Op& op) {
    if (op.opcode == Opcode::Dot)
      throw CompileError(FindingKind::Unsupported, op.location, "a kernel with buffers cannot use `dot`",
                         "use `gemm`");
  });
  // The scalar unit's cache is not coherent, so it serves only arrays that no core writes.
  const ArraySet written = written_arrays(kernel);
  walk(kernel.body, [&](Op& op) {
    if (op.opcode == Opcode::Read && scope_of(op.operands[0]) == Scope::Global)
      op.text = may_reach(kernel, base_of(op.operands[0]), written) ? "" : "constant";
    if (op.opcode == Opcode::Load && may_reach(kernel, op.operands[kPointer], written)) op.text = "volatile";
  });
  route_through_workspace(kernel);
  std::set<CoreKind> cores;
  visit_effects(kernel.body, std::nullopt, [&](const Op& op, std::optional<CoreKind> scope) {
    if (const std::optional<CoreKind> core = core_of(op, scope); core && needs_core(op)) cores.insert(*core);
  });
  const bool is_mixed = cores.size() == 2;
  if (is_mixed) order_cores(kernel);
  verify(kernel);
  CorePrograms programs;
  if (cores.contains(CoreKind::Cube)) programs.cube = part_for(kernel, CoreKind::Cube, is_mixed);
  if (is_mixed || !programs.cube) programs.vector = part_for(kernel, CoreKind::Vector, is_mixed);
  return programs;
}

}  // namespace jumar::compiler
