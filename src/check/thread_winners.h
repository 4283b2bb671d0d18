// Clocks judge all timings that go with one order of the atomics. But a race may need another thread to win a
// lock, or to draw the last ticket:
//
//   block 0:  data = 7;  lock;  unlock;         ordered only if block 0 gets the lock first
//   block 1:  lock;  unlock;  y = data;
//
// So at a kernel's first such atomic, a copy of the process runs the rest of the launch, in which the blocks
// make their first such atomics in the opposite order. So do the warps of the first. The real run reports the
// races that only the copy has found.
#pragma once

#include "check/thread_history.h"
#include "machine/core.h"

namespace jumar::check::other_winner {

struct Race {
  ThreadConflict conflict;
  Space space;
  uint32_t core;
};

// Just before an atomic that may take a lock or a ticket. Returns true in the copy, if there is one, and the
// running thread must then wait.
bool try_once(const machine::Core& core);

bool in_copy();
[[noreturn]] void end_copy(std::span<const Race> races);

// For the real run, when the launch ends.
std::vector<Race> take_races();

}  // namespace jumar::check::other_winner
