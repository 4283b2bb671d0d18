// Finds lanes that wait for a write by another lane of their own warp. The chip runs the branches of a warp
// one after the other, so the lane that should write may never get its turn. That cannot happen if the writer
// is on its way to the same wait:
//
//   if (lane == 0) *flag = 1;  while (*flag == 0);        the warp is whole again before it waits
//   if (lane == 0) *flag = 1;  else while (*flag == 0);   it may hang
//   while (asc_atomic_cas(lock, 0, 1) != 0);  ...         the winner is held until the others are through
#pragma once

#include <bitset>
#include <map>

#include "check/thread_history.h"

namespace jumar::check {

struct WaitInWarp {
  diag::Site site, write;
  uint32_t thread, writer;
  bool wait_together = false;  // the writer comes to this wait with the other, and writes only after it
};

// Those of one function.
class WarpWaits {
 public:
  // For a volatile load or an atomic, before it is entered or acquires anything. The thread has run
  // so many `steps`.
  void note_read(const machine::ThreadEvent& read, bool waits, uint64_t steps, const ThreadOrder& order,
                 ThreadHistory& history);
  // Any thread writes.
  void note_write() {
    if (lanes_ != 0) end_step();
  }
  // When the function has ended. One for each line of code.
  std::vector<WaitInWarp> found();

 private:
  struct Line {
    std::bitset<kMostThreads> reached, wrote_first;
    std::vector<uint64_t> arrivals;  // by thread, in its steps
    std::map<uint32_t, WaitInWarp> by_writer;
  };

  void end_step();

  std::map<diag::Site, Line> lines_;
  // The latest reads, which lanes of one warp made in step.
  diag::Site site_;
  uint32_t warp_ = 0, lanes_ = 0;
  std::optional<WaitInWarp> suspect_;
};

}  // namespace jumar::check
