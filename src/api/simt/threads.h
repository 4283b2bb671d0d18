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

inline constexpr int64_t kMostThreads = 2048;

struct WarpCall {
  Exchange kind;
  DataType type;
  int32_t distance, width;
  uint64_t value;
};

class Threads {
 public:
  enum class State : uint8_t { Fresh, Ready, Polling, AtLoad, AtWarpCall, AtFence, AtBarrier, Done };

  struct Thread {
    State state = State::Fresh;
    // Since it last met its warp it has gone by an atomic, and may be in a section of its own.
    bool went_alone = false;
    bool has_drawn_twice = false;  // from one counter
    bool reconverges = false;      // its warp call is no operation
    bool device_fence = false;     // the one that it waits at
    uint32_t epoch = 0;            // see ThreadEvent
    bool waits = false;            // its last poll has proved to be a wait
    uint32_t repeats = 0;          // of its polls, since one found anything new
    uint32_t passes_held = 0;      // at a load or a fence
    uintptr_t polled = 0;
    std::array<uint32_t, 4> seen{};  // hashes of the last words that it polled, and of their values
    uint64_t steps = 0, round_trips = 0;
    CallPath waits_at;
    WarpCall call{};
    uint64_t result = 0;
    bool source_absent = false;  // its last shuffle read a lane that took no part
    std::unique_ptr<machine::Fiber> fiber;
    std::vector<std::byte> stack;

    bool polls() const { return state == State::Polling || (state == State::AtLoad && repeats != 0); }
  };

  struct Hooks {
    std::function<void(const machine::ThreadEvent&)> on_meeting;
    // Others should run, since threads may be waiting for them. Returns whether run() should return for that.
    std::function<bool()> on_idle;
  };

  Threads(machine::Core& core, uint32_t count, void (*body)(void*), void* closure, Hooks hooks);

  // Returns whether the threads have ended. If not, it may be called again.
  bool run();
  void barrier(uint32_t line);
  void fence(bool device, uint32_t line);
  // Waits for the lanes that are behind this one in the source, and orders nothing.
  void reconverge();
  // Before a volatile load of UB, which the lanes of a warp make together.
  void keep_step() { wait_at(State::AtLoad, 0); }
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
  uint64_t steps_of_current() const { return threads_[current_].steps + steps_in_turn(); }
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
  bool complete_load(uint32_t first);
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
