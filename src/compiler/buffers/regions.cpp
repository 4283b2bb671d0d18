#include "compiler/buffers/regions.h"

#include <algorithm>
#include <sstream>

namespace jumar::compiler {
namespace {

constexpr auto kScopeNames =
    std::to_array<std::string_view>({"global", "ub", "l1", "l0a", "l0b", "l0c", "scalar", "workspace"});

}  // namespace

std::optional<Scope> scope_named(std::string_view name) {
  const auto* found = std::find(kScopeNames.begin() + 1, kScopeNames.end(), name);
  if (found == kScopeNames.end()) return std::nullopt;
  return static_cast<Scope>(found - kScopeNames.begin());
}

Space space_of(Scope scope) {
  constexpr std::array kSpaces = {Space::GM, Space::UB, Space::L1, Space::L0A, Space::L0B, Space::L0C};
  return is_global(scope) ? Space::GM : kSpaces.at(static_cast<size_t>(scope));
}

bool is_region(const Value* value) { return value->made_by(Opcode::Alloc) || value->made_by(Opcode::Region); }

Value* base_of(Value* region) { return region->made_by(Opcode::Region) ? region->op->operands[0] : region; }

Scope scope_of(Value* region) {
  const Op* alloc = base_of(region)->made_by(Opcode::Alloc);
  return alloc != nullptr ? scope_named(alloc->text).value_or(Scope::Global) : Scope::Global;
}

Value* target_of(const Op& op) {
  const bool has_target = has_effect(op.opcode) && !op.operands.empty() && is_region(op.operands[kTarget]);
  return has_target ? op.operands[kTarget] : nullptr;
}

bool writes_in(const Op& op, Scope scope) {
  Value* target = target_of(op);
  return target != nullptr && scope_of(target) == scope;
}

Value* offset_in(const Op& region) { return region.operands[1]; }
Value* stride_in(const Op& region, int axis) { return region.operands[2 + axis]; }
Value* count_in(const Op& region, int axis) { return region.operands[2 + region.type().rank() + axis]; }

bool uses_buffers(const Kernel& kernel) {
  return any_op(kernel.body, [](const Op& op) { return is_buffer_level(op.opcode); });
}

bool has_pragma(const Kernel& kernel, std::string_view name) {
  return any_op(kernel.body, [&](const Op& op) { return op.opcode == Opcode::Pragma && op.text == name; });
}

bool is_sub_core(const Op& op) { return op.opcode == Opcode::Core && op.text == "sub"; }

bool asks_for_sub_core(const Kernel& kernel) { return any_op(kernel.body, is_sub_core); }

std::vector<std::string> words_of(const Op& op) {
  std::vector<std::string> words;
  std::istringstream text(op.text);
  for (std::string word; text >> word;) words.push_back(word);
  return words;
}

bool has_word(const Op& op, std::string_view word) { return std::ranges::count(words_of(op), word) > 0; }

std::string_view atomic_kind(const Op& op) {
  for (const std::string_view kind : {"add", "max", "min"})
    if (has_word(op, kind)) return kind;
  return {};
}

std::optional<Pipe> pipe_named(std::string_view name) {
  for (const Pipe pipe : {Pipe::S, Pipe::V, Pipe::M, Pipe::MTE1, Pipe::MTE2, Pipe::MTE3, Pipe::FIX})
    if (name_of(pipe) == name) return pipe;
  return std::nullopt;
}

}  // namespace jumar::compiler
