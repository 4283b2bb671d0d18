// What the rest of the library needs of SIMT.
#pragma once

#include "jumar/abi/scalar.h"
#include "jumar/abi/simt.h"
#include "machine/core.h"

namespace jumar::api::simt {

// Accounts for an atomic by the running thread, which the caller may then carry out at once. Returns false
// if the core is running no SIMT function.
bool begin_atomic(machine::Core& core, abi::Update update, uintptr_t address, size_t bytes, uintptr_t caller);
// The thread wants the result of the atomic that it has just made. Returns it, or another in a trial.
uint64_t use_atomic_result(machine::Core& core, uint64_t old);
// The running thread flushes [begin, end). Returns false if the core is running no SIMT function.
bool flush_data_cache(machine::Core& core, uintptr_t begin, uintptr_t end);

// Whether the kernel's body is one thread's work, so that no scalar code has set the core up.
bool is_whole_kernel(machine::Core& core);

}  // namespace jumar::api::simt
