// What barriers, warp operations, fences and flags order among the threads of one SIMT function.
//
// A thread knows an access if that is sure to be complete before the thread's next one. A barrier makes all
// of the block's past known to all its threads, and a warp operation does so for its lanes. A fence makes
// nothing known. It sets what the thread's later writes release, and a thread that waits for such a write
// acquires that:
//
//   thread 0, epoch 4:  data = 7;  fence;     releases {thread 0 before epoch 5}
//   thread 0, epoch 5:  flag = 1;  more = 8;
//   thread 40:          while (flag == 0);    acquires it, and so knows `data` but not `more`
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "machine/order/clock.h"
#include "machine/thread_events.h"

namespace jumar::check {

inline constexpr uint32_t kWarpSize = 32, kMostThreads = 2048;

// For each thread of each agent, the first epoch that is not known. A whole warp or block takes one entry.
class ThreadClock {
 public:
  enum Entry : uint32_t {
    kFirstWarp = kMostThreads,
    kBlock = kFirstWarp + kMostThreads / kWarpSize,
    kLoads,
    kTriedFlag,  // stands in a trial for what the flag on trial releases
  };

  uint32_t known(uint32_t agent, uint32_t entry) const { return clock_.known(key(agent, entry), Pipe::V); }
  void advance(uint32_t agent, uint32_t entry, uint32_t epoch);
  void merge(const ThreadClock& other) { clock_.merge(other.clock_); }
  bool empty() const { return *this == ThreadClock{}; }
  bool operator==(const ThreadClock&) const = default;

 private:
  static uint32_t key(uint32_t agent, uint32_t entry) { return agent * 2 * kMostThreads + entry; }

  machine::Clock clock_{UINT32_MAX};
};

// What a write hands to a thread of the same block that waits for it, and to one of another block.
struct Release {
  ThreadClock block, device;

  void merge(const Release& other) {
    block.merge(other.block);
    device.merge(other.device);
  }
  bool operator==(const Release&) const = default;
};

// What many accesses have in common: a line of code in one epoch.
struct Origin {
  diag::Site site;
  uint32_t agent, epoch;
  uint32_t sequence;  // of the function among its core's ops
  machine::ThreadEvent::Kind kind;
  bool is_volatile, swaps;
  abi::Atomic operation;
  std::shared_ptr<const Release> release;  // of a write; may be null

  bool is_load() const { return kind == machine::ThreadEvent::Kind::Load; }
  bool is_update() const { return kind == machine::ThreadEvent::Kind::Update; }
};

bool covers(const ThreadClock& clock, const Origin& origin, uint32_t thread);

class ThreadOrder {
 public:
  // `pipe_clock` is what the vector pipe knows as the function starts.
  ThreadOrder(uint32_t agent, uint32_t sequence, machine::Clock pipe_clock, uint32_t threads, uint32_t epoch);

  uint32_t agent() const { return agent_; }
  uint32_t sequence() const { return sequence_; }
  bool has_fenced() const { return has_fenced_; }

  // Whether `thread` knows the access that thread `other` made.
  [[gnu::always_inline]] bool knows(uint32_t thread, const Origin& origin, uint32_t other) const {
    if (origin.agent == agent_) {
      if (other == thread || origin.epoch < barrier_epoch_) return true;
      if (other / kWarpSize == thread / kWarpSize && origin.epoch < warp_epochs_[other / kWarpSize])
        return true;
    }
    return has_learnt(thread, origin, other);
  }
  // The same for all threads of the origin's block.
  bool knows_all(uint32_t thread, const Origin& origin) const;

  // What the thread has learnt from flags.
  const ThreadClock& learnt(uint32_t thread) const { return state(thread).known; }
  bool precedes_function(const Origin& origin) const {
    return origin.sequence <= pipe_clock_.known(origin.agent, Pipe::V);
  }

  const std::shared_ptr<const Release>& release_of(uint32_t thread) const { return state(thread).release; }
  // Whether this write is the thread's first since a fence, and so is meant as a flag.
  bool note_write(uint32_t thread) {
    return state(thread).just_fenced && std::exchange(own_state(thread).just_fenced, false);
  }

  void barrier(uint32_t epoch);
  void warp_call(const machine::ThreadEvent& call);
  void fence(const machine::ThreadEvent& fence);
  // `released.block` is all that this thread learns, and `released.device` what it may pass to other blocks.
  void acquire(uint32_t thread, const Release& released);
  bool would_learn(uint32_t thread, const Release& released) const;

 private:
  struct State {
    ThreadClock known;  // besides the barrier's and the warp's epochs
    std::shared_ptr<const Release> release;
    bool just_fenced = false;
  };
  // The threads of a block often wait for one flag, one after another.
  struct LastAcquire {
    Release released;
    State from, to;
  };

  using LaneEpochs = std::array<uint32_t, kWarpSize>;

  const State& state(uint32_t thread) const { return states_.empty() ? common_ : states_[thread]; }
  State& own_state(uint32_t thread);
  bool has_learnt(uint32_t thread, const Origin& origin, uint32_t other) const;
  bool is_whole_warp(const machine::ThreadEvent& event) const;
  ThreadClock pooled(const machine::ThreadEvent& event) const;
  LaneEpochs pooled_lanes(const machine::ThreadEvent& event) const;

  uint32_t agent_, sequence_;
  machine::Clock pipe_clock_;
  uint32_t threads_;
  uint32_t barrier_epoch_;
  std::array<uint32_t, kMostThreads / kWarpSize> warp_epochs_{};  // of the last call that all lanes made
  // For each thread, what it knows of its warp's lanes by calls that only some made. Empty if there were
  // none.
  std::vector<LaneEpochs> lane_epochs_;
  State common_;
  std::vector<State> states_;  // empty while all are `common_`, as after a barrier
  LastAcquire last_acquire_;
  bool has_fenced_ = false, fenced_since_barrier_ = false;
};

}  // namespace jumar::check
