// Turns conflicts between threads into findings. That waits for the launch's end, since a load may turn out
// to be a poll only after it has met a write.
#pragma once

#include <map>
#include <set>

#include "check/thread_cache.h"
#include "check/thread_history.h"
#include "check/thread_waits.h"
#include "check/thread_winners.h"
#include "machine/core.h"

namespace jumar::check {

// One core's conflicts, each sort once.
class ThreadFindings {
 public:
  void add(const ThreadConflict& conflict, Space space);
  // `guesses` are the loads that only prepare an atomic.
  void report(const machine::Core& core, const std::set<diag::Site>& guesses) const;
  // Adds those that are errors, unless their lines are there already.
  void list_errors(const machine::Core& core, const std::set<diag::Site>& guesses,
                   std::vector<other_winner::Race>& races) const;

 private:
  using Sort = std::tuple<diag::Site, diag::Site, uint32_t>;

  std::set<Sort> sorts_;
  std::vector<std::pair<ThreadConflict, Space>> conflicts_;
};

// One that only another order of the atomics has.
void report_other_winner(const machine::Core& core, const other_winner::Race& race);
bool have_same_lines(const other_winner::Race& one, const other_winner::Race& other);

// Some threads of the block are missing from a barrier.
void report_absence(const machine::Core& core, const machine::ThreadEvent& absence,
                    const machine::ThreadEvent& barrier);

void report_stale_load(const machine::Core& core, const StaleLoad& load);
void report_wait_in_warp(const machine::Core& core, const WaitInWarp& wait);

}  // namespace jumar::check
