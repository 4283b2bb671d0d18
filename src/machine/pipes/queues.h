// What a core has issued, and its pipes have not yet run.
#pragma once

#include <array>
#include <deque>
#include <memory>

#include "machine/observer.h"
#include "machine/order/clock.h"

namespace jumar::machine {

struct QueuedOp {
  Op op;
  std::unique_ptr<isa::Instruction> instruction;  // null for a fence
  isa::Fence fence{};
  Clock scalar_clock;   // what the scalar unit had waited for when it issued the op
  uint64_t ticket = 0;  // a Lock waits for this many Unlocks
};

using PipeQueues = std::array<std::deque<QueuedOp>, kPipeCount>;

}  // namespace jumar::machine
