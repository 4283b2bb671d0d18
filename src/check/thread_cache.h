// The data cache of one SIMT function. Stores go straight to GM, but a plain load takes what the cache holds,
// and no other core's write updates that. So a load may be stale even though a flag orders it:
//
//   block 0:  a = data[1];  while (*flag == 0);  b = data[0];     the first load may cache the old data[0]
//   block 1:  data[0] = 7;  fence;  *flag = 1;
//
// Each line keeps what its first reader knew. A load is stale if it follows a write that was not known then,
// whichever of the two came first in this run.
#pragma once

#include <list>
#include <optional>
#include <unordered_map>

#include "check/thread_history.h"

namespace jumar::check {

struct StaleLoad {
  diag::Site site, cached_at, write;
  uint32_t thread;
  uint32_t writer;  // an agent
  uintptr_t begin, end;
};

class ThreadCache {
 public:
  using Event = machine::ThreadEvent;

  // Call it before the load's own fill().
  std::optional<StaleLoad> find_stale(const Event& load, const ThreadOrder& order,
                                      ThreadHistory& history) const;
  // For a plain load of GM, or QuietLoads.
  void fill(const Event& loads, const ThreadOrder& order);
  void begin_talking();
  // The line that holds `begin`; all lines if `end` is UINTPTR_MAX.
  void flush(uintptr_t begin, uintptr_t end);

 private:
  struct Line {
    uintptr_t number;
    diag::Site site;
    ThreadClock learnt;
  };
  struct EarlyFill {
    uintptr_t number;
    diag::Site site;
  };

  void touch(uintptr_t number, diag::Site site, const ThreadClock& learnt);

  bool talks_ = false;
  // Most functions never talk, so until then their latest fills are only noted, in a ring.
  std::vector<EarlyFill> early_;
  size_t early_count_ = 0;
  std::list<Line> lines_;  // the last used first
  std::unordered_map<uintptr_t, std::list<Line>::iterator> by_number_;
};

}  // namespace jumar::check
