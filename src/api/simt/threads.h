// The threads of one SIMT function.
//
// They run one after another on one fiber, so short threads that never synchronise cost no switch. A thread
// that must wait or give way keeps the fiber, and the next gets a new one on the same stack; only the few
// hundred bytes that a waiting thread uses are set aside.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "jumar/abi/simt.h"
#include "machine/core.h"
#include "machine/fiber.h"

namespace jumar::api::simt {

using abi::vector::simt::Exchange;
using abi::vector::simt::kWarpSize;

struct WarpCall {
  Exchange kind;
  DataType type;
  int32_t distance, width;
  uint32_t line;
  uint64_t value;
};

class Threads {
 public:
  enum class State : uint8_t { Fresh, Ready, Polling, AtWarpCall, AtBarrier, Done };

  struct Thread {
    State state = State::Fresh;
    bool orders_by_hand = false;  // since the last barrier
    bool met_warp = false;        // likewise
    uintptr_t polled = 0;         // the last address
    uint64_t steps = 0, round_trips = 0;
    WarpCall call{};
    uint64_t result = 0;
    std::unique_ptr<machine::Fiber> fiber;
    std::vector<std::byte> stack;
  };

  struct Hooks {
    std::function<void()> on_barrier;
    std::function<void()> on_idle;  // every thread that can run is polling memory
  };

  Threads(machine::Core& core, uint32_t count, void (*body)(void*), void* closure)
      : core_(core), threads_(count), body_(body), closure_(closure) {}

  void run(const Hooks& hooks);

  uint32_t index() const { return current_; }
  // Counts the stretches that threads have run, from 1.
  uint32_t turn() const { return turn_; }
  uint64_t steps_in_turn() const { return core_.steps() - steps_before_turn_; }
  std::span<const Thread> all() const { return threads_; }
  Thread& current() { return threads_[current_]; }
  // Lets the others run until this state ends.
  void wait(State state);

 private:
  void resume();
  void end_turn(State state);
  bool complete_warp_call(std::span<Thread> warp);

  machine::Core& core_;
  std::vector<Thread> threads_;
  void (*body_)(void*);
  void* closure_;
  uint32_t current_ = 0, turn_ = 1;
  uint64_t steps_before_turn_ = 0;
  machine::Fiber* running_ = nullptr;
  uintptr_t stack_top_ = 0, stack_pointer_ = 0;
};

}  // namespace jumar::api::simt
