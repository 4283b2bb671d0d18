// Functions that talk through GM take turns, in core order, so that atomics give the same values on any
// number of host threads.
#pragma once

#include <deque>
#include <set>

#include "api/simt/latecomers.h"
#include "machine/core.h"
#include "machine/host/trial.h"
#include "machine/launch.h"

namespace jumar::api::simt {

class Turn {
 public:
  // What those functions share during a launch. Only the one whose turn it is may touch it.
  struct Shared {
    std::set<uintptr_t> written;  // allocations, by their first address
    bool fenced = false;          // so that a read may acquire something
    uint64_t progress = 0;        // rises whenever threads do more than wait
    Latecomers latecomers;
  };

  explicit Turn(machine::Core& core) : core_(core), line_(core.launch().state<Line>()) {}

  bool held() const { return held_; }
  Shared& shared() const { return line_.shared; }

  // In a trial of this core, no other runs.
  void take() {
    if (std::exchange(held_, true) || machine::current_trial() == machine::Trial::OfCore) return;
    core_.in_core_order([this] { line_.queue.push_back(this); });
    core_.wait_until([this] { return line_.queue.front() == this; },
                     "another core's threads to finish their atomics");
  }
  void release() {
    if (!std::exchange(held_, false) || machine::current_trial() == machine::Trial::OfCore) return;
    core_.in_core_order([this] { line_.queue.pop_front(); });
  }

 private:
  struct Line {
    std::deque<const Turn*> queue;  // changes only between rounds
    Shared shared;
  };

  machine::Core& core_;
  Line& line_;
  bool held_ = false;
};

}  // namespace jumar::api::simt
