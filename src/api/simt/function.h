// What the rest of the library needs of SIMT.
#pragma once

#include "jumar/abi/scalar.h"
#include "jumar/abi/simt.h"
#include "machine/core.h"

namespace jumar::api::simt {

// Accounts for an atomic by the running thread, which the caller may then carry out at once. Returns false
// if the core is running no SIMT function.
bool begin_atomic(machine::Core& core, abi::Update update, uintptr_t address, size_t bytes, uintptr_t caller);

}  // namespace jumar::api::simt
