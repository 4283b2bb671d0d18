// Which kind of core runs what.
#include "compiler/buffers/cores.h"

namespace jumar::compiler {

const char* core_word(CoreKind core) { return core == CoreKind::Cube ? "cube" : "vector"; }

bool needs_core(const Op& op) {
  if (op.opcode == Opcode::Sync) return op.text.starts_with("cross") && op.numbers[0] >= 2;
  return op.opcode != Opcode::Mode && op.opcode != Opcode::Pragma && !writes_in(op, Scope::Scalar);
}

std::optional<CoreKind> native_core(const Op& op) {
  for (Value* operand : op.operands) {
    if (!is_region(operand)) continue;
    if (scope_of(operand) == Scope::UB) return CoreKind::Vector;
    if (holds_matrices(scope_of(operand))) return CoreKind::Cube;
  }
  if (op.opcode == Opcode::Mode && !op.text.starts_with("atomic")) return CoreKind::Cube;
  if (op.opcode != Opcode::Sync) return std::nullopt;
  if (has_word(op, "M") || has_word(op, "MTE1") || has_word(op, "FIX")) return CoreKind::Cube;
  if (has_word(op, "V") || has_word(op, "MTE3")) return CoreKind::Vector;
  return std::nullopt;
}

std::optional<CoreKind> scope_core(const Op& op, size_t region) {
  const Op* test = op.opcode == Opcode::If ? op.operands[0]->made_by(Opcode::Core) : nullptr;
  if (test == nullptr) return std::nullopt;
  return (test->text == "cube") == (region == 0) ? CoreKind::Cube : CoreKind::Vector;
}

std::optional<CoreKind> core_of(const Op& op, std::optional<CoreKind> scope) {
  const std::optional<CoreKind> native = native_core(op);
  if (scope && native && scope != native && op.opcode != Opcode::Sync)
    throw CompileError(FindingKind::BadParameter, op.location,
                       fmt::format("this needs the {} core, but stands in a scope of the {} core",
                                   core_word(*native), core_word(*scope)),
                       "move it out of the scope");
  if (scope || native) return scope ? scope : native;
  const bool is_shared = op.opcode == Opcode::Sync || !needs_core(op);
  return is_shared ? std::nullopt : std::optional(CoreKind::Vector);
}

void on_core(Builder& build, CoreKind core, const std::function<void(Builder&)>& body) {
  build.when(build.make(Opcode::Core, {}, {Element::Bool}, {}, core_word(core)), body);
}

}  // namespace jumar::compiler
