// One core's side of hand-made flags. A load that meets another core's small store, and that nothing orders
// after it, is either a poll or a race. A WaitTrial tells which, and which stores the load waits for; only
// those order it. Where no trial has said, it is ordered after all of them, and observers are told.
#pragma once

#include <functional>
#include <set>

#include "machine/order/wait_trial.h"

namespace jumar::machine {

class Core;

class Polls {
 public:
  explicit Polls(Core& core);

  static bool may_be_poll(const isa::Access& access);
  static bool may_be_flag(const isa::Access& access);

  // Both come just before the access takes effect, and may suspend the core. `self` describes it.
  void before_load(const PastAccess& self, const isa::Access& access);
  void before_store(const PastAccess& self, const isa::Access& access);
  // For a store that runs between rounds, or that native work has already made.
  void publish(const PastAccess& self, const isa::Access& access, bool has_run);

  // Performs the scalar atomic that before_load was last told of.
  void update(const std::function<void()>& apply);
  void note_result(uint64_t result);
  // The kernel uses an atomic's result, which may order it after the earlier stores to that word: see
  // ResultTrial. Returns the value to go on with.
  uint64_t use_atomic_result(uint64_t result);

  bool has_used_result_of(diag::Site atomic) const { return used_sites_.contains(atomic); }

  // Whether the core has run alone since this was last called, and so should let the others run.
  bool owes_yield() { return std::exchange(ran_alone_, false); }
  CoreTrial* trial() const { return trial_.get(); }  // null in the real run

 private:
  struct Result {
    uint64_t value, value_if_first;
    PastAccess atomic;
    Clock before;
  };

  FlagWords& words() const;
  FlagStore describe(const PastAccess& self, const isa::Access& access) const;
  std::vector<FlagStores> unknown_stores(const PastAccess& self, const isa::Region& region) const;
  void meet(const PastAccess& self, const isa::Access& access);
  void acquire(const PastAccess& self, const isa::Access& access, const FlagStore& store, bool never_flushed);
  void run_alone();

  Core& core_;
  bool active_, proves_;
  bool ran_alone_ = false;
  uint32_t agent_ = 0;
  std::map<uintptr_t, uint64_t> met_;  // for each word, the serial of the last store that this agent acquired
  PastAccess atomic_;
  std::optional<isa::Access> atomic_access_;
  uint64_t last_seen_ = 0;                               // the serial of the last store that meet() looked at
  std::vector<Result> results_;                          // the latest, which the kernel has not yet used
  std::vector<std::pair<uint64_t, diag::Site>> unused_;  // the same, with those that order nothing
  std::set<diag::Site> used_sites_;
  std::unique_ptr<CoreTrial> trial_;
};

}  // namespace jumar::machine
