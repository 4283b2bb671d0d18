// Bounds and alignment. They belong to the machine, as an instruction must not run on a wild address even
// with checks off.
#pragma once

#include <string>

#include "machine/observer.h"

namespace jumar::machine {

// The rule of an access that leaves its tensor. check/overruns.cpp replaces it by an error if it does harm.
inline constexpr std::string_view kOverrun = "past a tensor";

// Reports what is wrong with the access and clears `in_bounds` if it leaves its memory. A wild access ends
// the launch. `what` is the instruction's name, or null for the scalar unit.
void check_bounds(Core& core, diag::Site site, const char* what, Pipe pipe, isa::Access& access);

// "UB 0x0100..0x0200", or "GM bytes 64..128 of a 4096-byte allocation".
std::string describe_bytes(Space space, uintptr_t begin, uintptr_t end);

}  // namespace jumar::machine
