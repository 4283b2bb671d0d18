// A thread that waits acquires all that the word's writes have released. But its wait may not need them all:
//
//   each of 4 blocks:  data[b] = 1;  fence;  atomic_add(count, 1);
//   a fifth:           while (*count < 3);  y = data[0] + ... + data[3];
//
// A trial finds out whether the thread goes on with an earlier value of the word (thread_trials.h). The later
// writes may then be missing. So may an earlier one that has a rival among those: one that adds as much, or
// that stores the same value.
#pragma once

#include <set>
#include <unordered_map>

#include "check/thread_history.h"

namespace jumar::check {

// The latest volatile stores and atomics that one word has had since a fence. A count is of the first so
// many.
class FlagWrites {
 public:
  void note_write(const machine::ThreadEvent& write, const ThreadOrder& order);
  // A block that has read the word never sees an older value.
  void note_read(const ThreadOrder& order) { seen_[order.agent()] = dropped_ + writes_.size(); }

  // Whether the last of them gave the word this value, and could as well have come later.
  bool ends_with(uint64_t value, uint32_t bytes) const;
  // The two lowest that the thread could see, and the highest but one.
  std::set<size_t> counts_to_try(const ThreadOrder& order, uint32_t thread) const;
  uint64_t value_after(size_t count) const { return writes_[count].event.before; }
  // Whether the word could have that value with none of the writes that release this access.
  bool may_not_release(const ThreadConflict::Side& access, size_t count) const;

 private:
  struct Write {
    machine::ThreadEvent event;
    Origin origin;
  };

  std::vector<Write> writes_;
  size_t dropped_ = 0;
  ThreadClock released_by_dropped_;
  std::map<uint32_t, size_t> seen_;  // by agent, with the dropped ones
  bool is_lock_ = false;
};

using FlagWritesByAddress = std::unordered_map<uintptr_t, FlagWrites>;

}  // namespace jumar::check
