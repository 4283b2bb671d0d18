// The versions of a buffer are all in use throughout the loop that rotates them, so those of one loop cannot
// share memory.
#include <algorithm>

#include "compiler/buffers/regions.h"
#include "compiler/state/state.h"

namespace jumar::compiler {
namespace {

constexpr int64_t kVersionAlignment = 32;

int64_t versions_of(const Op& alloc) { return alloc.numbers.empty() ? 0 : alloc.numbers[kVersions]; }

std::vector<const Op*> versioned_in(const Block& body, Scope scope) {
  std::vector<const Op*> allocs;
  walk(body, [&](const Op& op) {
    for (Value* operand : op.operands)
      if (const Op* alloc = operand->made_by(Opcode::Alloc))
        if (scope_of(operand) == scope && versions_of(*alloc) > 1 && std::ranges::count(allocs, alloc) == 0)
          allocs.push_back(alloc);
  });
  return allocs;
}

void check_loop(const Op& loop, Scope scope, const arch::Architecture& architecture, Remarks& remarks) {
  const int64_t capacity = architecture.capacity(space_of(scope));
  int64_t needed = 0;
  std::vector<std::string> table;
  for (const Op* alloc : versioned_in(loop.regions.back(), scope)) {
    const int64_t slot = round_up(alloc->type().count() * bytes_of(alloc->type().element), kVersionAlignment);
    needed += versions_of(*alloc) * slot;
    table.push_back(fmt::format("`{}` {} x {} = {}", alloc->result()->name, versions_of(*alloc), slot,
                                versions_of(*alloc) * slot));
  }
  if (needed <= capacity) return;
  remarks.add(
      Remark{FindingKind::Capacity, Severity::Warning, loop.location,
             fmt::format("upstream TileLang would refuse this loop, and Jumar keeps fewer versions: they "
                         "need {} bytes of {}, which holds {}. Versions x bytes, each rounded up to {}: {}",
                         needed, name_of(space_of(scope)), capacity, kVersionAlignment, join(table, "; ")),
             fmt::format("ask for fewer versions or smaller tiles, to save {} bytes", needed - capacity)});
}

}  // namespace

void check_versions(const Kernel& kernel, const arch::Architecture& architecture, Remarks& remarks) {
  const auto is_loop = [](const Op& op) { return op.opcode == Opcode::For || op.opcode == Opcode::While; };
  const auto is_pipelined = [](const Op& op) { return op.opcode == Opcode::For && !op.numbers.empty(); };
  walk(kernel.body, [&](const Op& op) {
    if (!is_loop(op) || (!is_pipelined(op) && any_op(op.regions.back(), is_loop))) return;
    for (const Scope scope : {Scope::UB, Scope::L1, Scope::L0A, Scope::L0B, Scope::L0C})
      check_loop(op, scope, architecture, remarks);
  });
}

}  // namespace jumar::compiler
