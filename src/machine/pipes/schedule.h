// When a core's ops run. Any order is legal that the queues and counters allow; clocks have no say.
#pragma once

#include <bitset>
#include <optional>

#include "machine/pipes/queues.h"

namespace jumar::machine {

// This one runs each op as soon as it can, and the oldest first.
class Schedule {
 public:
  using Pipes = std::bitset<kPipeCount>;

  virtual ~Schedule() = default;

  // How many ops a pipe that could run may keep, until the scalar unit has to wait for one.
  size_t slack() const { return slack_; }

  // The pipe whose first op runs next, of those that are ready. It may reorder that pipe's queue.
  virtual std::optional<Pipe> pick(PipeQueues& queues, Pipes ready);
  // Comes just before a queued instruction runs, and may suspend the core.
  virtual void before_running(const isa::Instruction&) {}

 protected:
  size_t slack_ = 0;
};

// For --schedule adversarial.
std::unique_ptr<Schedule> make_adversary(Core& core, uint64_t seed);

}  // namespace jumar::machine
