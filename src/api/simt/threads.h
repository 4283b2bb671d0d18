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

#include "api/simt/call_path.h"
#include "jumar/abi/simt.h"
#include "machine/core.h"
#include "machine/host/fiber.h"
#include "machine/thread_events.h"

namespace jumar::api::simt {

using abi::vector::simt::Exchange;
using abi::vector::simt::kWarpSize;

struct WarpCall {
  Exchange kind;
  DataType type;
  int32_t distance, width;
  uint64_t value;
};

class Threads {
 public:
  enum class State : uint8_t { Fresh, Ready, Polling, AtWarpCall, AtFence, AtBarrier, Done };

  struct Thread {
    State state = State::Fresh;
    // Since it last met its warp it has gone by a flag or an atomic, and may be in a section of its own.
    bool went_alone = false;
    bool device_fence = false;  // the one that it waits at
    uint32_t epoch = 0;         // see ThreadEvent
    uint32_t repeats = 0;       // of its last poll
    uintptr_t polled = 0;
    uint64_t polled_value = 0;
    uint64_t steps = 0, round_trips = 0;
    CallPath waits_at;
    WarpCall call{};
    uint64_t result = 0;
    bool source_absent = false;  // its last shuffle read a lane that took no part
    std::unique_ptr<machine::Fiber> fiber;
    std::vector<std::byte> stack;
  };

  struct Hooks {
    std::function<void(const machine::ThreadEvent&)> on_meeting;
    std::function<void()> on_idle;  // other blocks should run, since threads may be waiting for them
  };

  Threads(machine::Core& core, uint32_t count, void (*body)(void*), void* closure, Hooks hooks);

  void run();
  void barrier(uint32_t line);
  void fence(bool device, uint32_t line);
  // The result is in current().
  void exchange(const WarpCall& call, uint32_t line);

  // For trials. The first puts all threads back at their start. After the second, the running thread waits
  // for nobody.
  void reset();
  void run_alone(std::function<void()> at_end) { alone_until_ = std::move(at_end); }

  uint32_t index() const { return current_; }
  // Counts the stretches that threads have run, from 1.
  uint32_t turn() const { return turn_; }
  uint64_t steps_in_turn() const { return core_.steps() - steps_before_turn_; }
  std::span<const Thread> all() const { return threads_; }
  Thread& current() { return threads_[current_]; }
  // Lets the others run until this state ends.
  void wait(State state);

 private:
  void wait_at(State state, uint32_t line);
  void resume();
  void end_turn(State state);
  std::span<Thread> warp_at(uint32_t first);
  void complete_warp_call(uint32_t first);
  bool complete_fence(uint32_t first);
  void complete_barrier();
  void meet(machine::ThreadEvent::Kind kind, uint32_t first, uint32_t lanes);

  machine::Core& core_;
  std::vector<Thread> threads_;
  void (*body_)(void*);
  void* closure_;
  Hooks hooks_;
  std::function<void()> alone_until_;
  uint32_t current_ = 0, turn_ = 1;
  uint64_t steps_before_turn_ = 0;
  machine::Fiber* running_ = nullptr;
  uintptr_t stack_top_ = 0, stack_pointer_ = 0;
};

}  // namespace jumar::api::simt
