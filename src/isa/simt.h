// A SIMT function as an instruction, with what its warps asked of the hardware.
#pragma once

#include "isa/native.h"

namespace jumar::isa {

// GM is cached, and its atomics are queued, in lines of this size.
inline constexpr uintptr_t kSimtLineBytes = 128;

// Atomics on one line of GM, which L2 carries out one after another. A posted one has no result to send back.
struct AtomicTurns {
  uint64_t returning = 0, posted = 0;

  bool operator==(const AtomicTurns&) const = default;
};

// An access is what the lanes of one warp do together. Lanes that take 16 bytes or more need several.
struct SimtWork {
  bool whole_kernel = false;  // rather than a function that the scalar unit started
  uint64_t warps = 0;
  uint64_t steps = 0;        // basic blocks, summed over each warp's busiest lane
  uint64_t round_trips = 0;  // to GM, by the thread that makes most; the loads of a basic block share one
  uint64_t gm_accesses = 0, gm_lines = 0;
  uint64_t ub_turns = 0;  // each access takes one, or more if its lanes meet in a bank
  uintptr_t busiest_line = 0;
  AtomicTurns atomics;  // on that line

  bool operator==(const SimtWork&) const = default;
};

class SimtInstruction final : public NativeInstruction {
 public:
  explicit SimtInstruction(const SimtWork& done)
      : NativeInstruction("SIMT function", Opcode::Simt), simt(done) {}

  SimtWork simt;
};

}  // namespace jumar::isa
