#pragma once

#include <algorithm>

#include "compiler/ir/ir.h"

namespace jumar::compiler {

// Whether the op is a loop of scalar loads with no effect, such as one that waits for another program's flag.
// It computes nothing, but what follows must still come after it.
inline bool is_wait(const Op& op) {
  const auto anywhere = [&](const auto& test) {
    return std::ranges::any_of(op.regions, [&](const Block& region) { return any_op(region, test); });
  };
  const auto does_work = [](const Op& inner) {
    return has_effect(inner.opcode) ||
           std::ranges::any_of(inner.results, [](const Value* value) { return !value->type.is_scalar(); });
  };
  return op.opcode == Opcode::While &&
         anywhere([](const Op& inner) { return inner.opcode == Opcode::Load; }) && !anywhere(does_work);
}

}  // namespace jumar::compiler
