// The local variables that kernel code has asked to have watched: see src/driver/ir/locals.cpp.
#pragma once

#include "isa/instruction.h"

namespace jumar::machine {

// What a load of a variable's unwritten bytes means.
enum class Contents : uint32_t {
  Initialised,
  Numbers,  // it is a fault
  Fields,   // it may only set a bit-field
  Padded,   // the same; or it may be part of a copy, with the padding
};

// It lives beside its variable, on the core's stack.
struct Local {
  uintptr_t begin;
  size_t bytes;
  uint8_t* unwritten;  // a flag for each byte, or null
  Local* outer;
  const char* name;
  const void* declaration;  // a return address
  Contents contents;
  bool has_moved;
  uint8_t few_flags[32];
};

// That of an array which has moved to a place with nothing on either side.
inline constexpr size_t kArenaAlignment = 64;

// The last of those that are in scope, or null. Each fiber has its own, and starts with its creator's.
inline Local*& innermost_local() {
  static constinit thread_local Local* local __attribute__((tls_model("initial-exec"))) = nullptr;
  return local;
}

// Kernel code is about to make this access, to any memory, while some local is watched. Returns whether the
// memory is private to the core.
bool watch_locals(uintptr_t address, size_t bytes, isa::AccessKind kind);

// In a trial, makes every later access by this fiber call the function first.
void intercept_accesses(void (*hook)(uintptr_t address, size_t bytes));

}  // namespace jumar::machine
