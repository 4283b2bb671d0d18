// Finds races between commands: launches, copies, fills and frees, on any streams and host threads.
//
// Most commands follow all that came before them. Their footprints are only set aside, and dropped once the
// host has waited for them. They enter a history of bytes when a command comes that does not follow them.
#pragma once

#include <functional>

#include "diag/site.h"
#include "machine/order/allocation_use.h"
#include "runtime/device/agent.h"

namespace jumar::runtime {

// The command that is running.
struct Actor {
  const char* title;  // "`aclrtMemcpy`"; static storage
  diag::Site site;    // of the host's call
  uint32_t issued;    // counts the calls, which may run in another order
  Epoch epoch;
  const machine::Clock& clock;
  machine::Clock known_to_any_thread;  // when it was issued
};

// An allocation of device memory, or a block of pinned host memory.
struct Block {
  uintptr_t begin;
  diag::Site site;
  bool on_host = false;
};

// Use these with the device locked.

// Whether a command of the calling host thread could race with any that has run, or is yet to run.
bool host_may_race(const Block& block);

// Call it before the bytes change. `keeps_values` tells whether a write leaves a range as it is.
void record_access(const Actor& actor, const Block& block, isa::AccessKind kind, const isa::Region& region,
                   const std::function<bool(uintptr_t, uintptr_t)>& keeps_values = nullptr);
void record_launch(const Actor& actor, machine::AllocationUse use);
// The block's history ends here.
void record_free(const Actor& actor, const Block& block, uint64_t bytes);
void forget_history(uintptr_t block);

}  // namespace jumar::runtime
