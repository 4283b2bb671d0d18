// The local variables that kernel code has asked to have watched: see include/jumar/language/locals.h.
#pragma once

#include "isa/instruction.h"
#include "jumar/abi/locals.h"

namespace jumar::machine {

// The last of those that are in scope, or null. Each fiber has its own, and starts with its creator's.
inline const abi::Local*& innermost_local() {
  static constinit thread_local const abi::Local* local __attribute__((tls_model("initial-exec"))) = nullptr;
  return local;
}

// Kernel code is about to make this access, to any memory, while some local is watched. Returns whether the
// memory is private to the core.
bool watch_locals(uintptr_t address, size_t bytes, isa::AccessKind kind);

}  // namespace jumar::machine
