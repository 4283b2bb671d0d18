// Streams and host threads are ordered as pipes are, by vector clocks. Each of them is one agent.
#pragma once

#include "machine/order/clock.h"

namespace jumar::runtime {

// One command of one agent. Sequence numbers are counted through the whole process.
struct Epoch {
  uint32_t agent = 0, sequence = 0;

  bool is_known_to(const machine::Clock& clock) const { return sequence <= clock.known(agent, Pipe::S); }
};

// Use it with the device locked.
class Agent {
 public:
  enum class Kind : uint8_t { HostThread, Stream };

  explicit Agent(Kind kind) : id_(2 * next_id()++ + (kind == Kind::Stream)), clock(id_) {}

  static bool is_stream(uint32_t agent) { return agent % 2 == 1; }

  // Starts the agent's next command.
  Epoch step() {
    static uint32_t last = 0;
    clock.advance(Pipe::S, ++last);
    return latest();
  }
  Epoch latest() const { return {id_, clock.own(Pipe::S)}; }

 private:
  static uint32_t& next_id() {
    static uint32_t id = 0;
    return id;
  }

  uint32_t id_;

 public:
  machine::Clock clock;  // the commands that are known to be complete before its next one starts
};

}  // namespace jumar::runtime
