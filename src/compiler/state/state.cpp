#include "compiler/state/state.h"

#include "compiler/buffers/regions.h"
#include "compiler/ir/builder.h"

namespace jumar::compiler {
namespace {

bool is_mark(const Op& op) {
  return op.opcode == Opcode::Mode && (op.text.starts_with("pad_") || op.text.starts_with("random_"));
}

// Flags of mode 0 are among all the cores of one kind.
bool is_half_of_barrier(const Op& op, std::string_view flag) {
  return op.opcode == Opcode::Sync && (op.text == "all" || (op.text.starts_with(flag) && op.numbers[0] == 0));
}

bool has_state(const Op& op) {
  return op.opcode == Opcode::Mode || op.opcode == Opcode::Atomic || arrives(op) ||
         (op.opcode == Opcode::Copy && has_word(op, "add"));
}

}  // namespace

bool arrives(const Op& op) { return is_half_of_barrier(op, "cross_set"); }
bool waits(const Op& op) { return is_half_of_barrier(op, "cross_wait"); }

bool stores_globally(const Op& op) {
  return op.opcode == Opcode::Atomic || (op.opcode == Opcode::Copy && writes_in(op, Scope::Global));
}

void check_state(Kernel& kernel, const arch::Soc& soc, Remarks& remarks) {
  check_versions(kernel, arch::architecture(soc.arch), remarks);
  if (!any_op(kernel.body, has_state)) return;
  const std::vector<CorePaths> cores = follow_paths(kernel);
  check_modes(kernel, cores, remarks);
  check_barriers(cores, soc, remarks);
  check_atomics(kernel, cores, remarks);

  erase_ops(kernel, is_mark);
  // A core may go on to another block of this kernel, which expects full precision.
  if (any_op(kernel.body,
             [](const Op& op) { return op.opcode == Opcode::Mode && op.text.starts_with("hf32_nearest"); }))
    Builder(kernel, kernel.body.ops, kernel.location).append(Opcode::Mode, {})->text = "hf32_off";
}

}  // namespace jumar::compiler
