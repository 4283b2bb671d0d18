// Lets a kernel go on after an integer division by zero, as a chip does. Of Jumar's hosts only x86-64 traps.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <optional>

namespace jumar::machine {

// If the thread stopped at a division, steps over it with a quotient of 0 and the dividend as the remainder,
// which is what an aarch64 host computes; or with a trial's `result` as both.
bool finish_division_by_zero(ucontext_t& context, std::optional<uint64_t> result);

}  // namespace jumar::machine
