// The data cache of one block's SIMT threads. Stores go straight to GM, but a plain load takes what the cache
// holds, and only the threads' own stores update that. So a load may be stale even though it is ordered:
//
//   block 0:  a = data[1];  while (*flag == 0);  b = data[0];     the first load may cache the old data[0]
//   block 1:  data[0] = 7;  fence;  *flag = 1;
//
// Each line keeps what was known when it was filled. A load is stale if it follows a write that was not known
// then, whichever of the two came first in this run. A thread's write is judged at once. The others, by
// copies, scalar units and functions that fences order, are known only when the machine announces the
// dependence.
//
// A load caches its whole line. A plain store caches only its own words: the vendor's last-block reduction
// stores one sum of a line, and then loads those of the other blocks.
#pragma once

#include <map>
#include <optional>

#include "check/thread_history.h"
#include "machine/observer.h"

namespace jumar::check {

struct StaleLoad {
  diag::Site site, cached_at, write;
  uint32_t thread;
  uint32_t writer;  // an agent
  Pipe writing_pipe;
  uintptr_t begin, end;
};

class ThreadCache {
 public:
  using Event = machine::ThreadEvent;

  void begin_block();
  // A function begins as op `sequence`, or has waited for a pipe of another core.
  void learn(uint32_t sequence, machine::Clock pipe_clock);
  void begin_talking();

  // For a plain load of GM, or QuietLoads. `sequence` is that of the instruction that it will be part of.
  std::optional<StaleLoad> load(const Event& loads, uint32_t sequence, const ThreadOrder& order,
                                ThreadHistory& history);
  void store(const Event& store, const ThreadOrder& order);
  // The line that holds `begin`; all lines if `end` is UINTPTR_MAX.
  void flush(uintptr_t begin, uintptr_t end);

  // For a function's load that follows a write.
  std::optional<StaleLoad> find_stale(const machine::Dependence& dependence) const;

 private:
  struct Knowledge {
    uint32_t sequence;
    machine::Clock pipes;
    ThreadClock threads;
  };
  using Known = std::shared_ptr<const Knowledge>;
  struct Fill {
    uintptr_t number = 0;  // of the line
    uint32_t words = 0;    // a mask
    diag::Site site;
  };
  struct Line : Fill {
    uint64_t used = 0;    // a value of `fills_`
    uint32_t lesson = 0;  // a value of `lessons_`
    Known known;
  };
  // The loads of one site from a line that was filled before the last learn().
  struct Hits {
    uint32_t first, last;  // sequence numbers
    uint32_t thread;
    diag::Site cached_at;
    Known known;
  };

  void touch(const Fill& fill, const ThreadClock& learnt);
  Line& slot_of(uintptr_t number);
  bool holds(const Line& line, uint32_t words) const;
  void drop_evicted();
  void note_hit(const Line& line, const Event& loads, uint32_t sequence);

  Known known_;
  uint32_t lessons_ = 0;
  // Most blocks run one function that never talks, so until they do more, fills are only noted, in a ring.
  bool exact_ = false;
  std::vector<Fill> early_;
  size_t early_count_ = 0;
  std::vector<Line> lines_;  // a hash table with linear probing
  size_t slots_taken_ = 0;
  uint64_t fills_ = 0;
  std::map<std::tuple<uintptr_t, diag::Site, uint32_t>, Hits> hits_;  // by line, site and Line::lesson
};

}  // namespace jumar::check
