// Finds out whether threads really go by the value of a volatile load or an atomic. One run cannot tell: a
// thread that waits for a flag and one that only glances at it look alike if the flag is already up. So the
// block runs on in copies of the process, once with the true value and then with others.
//
//   while (*flag == 0);  y = data;    given 0, the load repeats for ever:      it waits
//   if (*flag) y = data;              given 0, the thread does something else:  it steers
//   x = *flag;           y = data;    given anything, the thread does the same: it is data
//   if (*flag) ++n;      y = data;    it steers, but `data` is read anyway:     it does not guard
//
// A plain load can only wait, and only if its line is flushed before each repeat.
//
// A trial is slow, so its verdict holds for the line of code, and only a few of a line's reads are tried.
#pragma once

#include <optional>
#include <set>
#include <tuple>
#include <unordered_set>

#include "check/thread_counts.h"
#include "machine/core.h"
#include "machine/host/trial.h"

namespace jumar::check {

struct ReadVerdict {
  enum class Use : uint8_t { Unknown, Data, Steers, Waits };

  Use use = Use::Unknown;
  bool unguarded = false;        // threads touch what the flag protects, whatever its value
  bool is_bare = false;          // the loop that waits has no other branch than its exit
  bool changes_results = false;  // what the block stores to GM depends on whether this read comes first

  bool acquires() const { return use != Use::Data && !unguarded; }
};

// Verdicts last as long as the process. They change only while one core runs alone.
ReadVerdict verdict_on(diag::Site read);

// A conflict in memory that a copy shares with the real run. Its origins hold no release, so it is plain
// data.
class PostedConflict {
 public:
  void post(const ThreadConflict& conflict);
  ThreadConflict take() const;

 private:
  ThreadConflict conflict_;
  machine::PostedSite earlier_, later_;
};

// The trials of one launch.
class ThreadTrials {
 public:
  using Event = machine::ThreadEvent;

  ThreadTrials();
  ~ThreadTrials();

  // Whether the read is worth a trial. It is `telling` if it meets a write that the thread does not know.
  bool wanted(const machine::Core& core, const Event& read, bool telling) const;
  // Returns in the real run, with a new verdict, and in each copy, with another value in the read's place.
  void run(const machine::Core& core, const Event& read, const ThreadHistory::Flag& flag, bool telling,
           machine::PausedRead& paused);

  // For a read that threads go by, and that meets a write which they do not know. Returns a race that follows
  // if the read comes before some of the word's writes.
  std::optional<ThreadConflict> try_earlier_values(const machine::Core& core, const Event& read,
                                                   const FlagWrites& writes, const ThreadOrder& order,
                                                   machine::PausedRead& paused);

  // The rest is for a copy.
  bool in_copy() const { return copy_ != nullptr; }
  bool holds_back(const Event& read) const;
  // For such a read: marks its thread, and so all that would learn from it.
  void acquire_mark(const Event& read, ThreadOrder& order) const;
  // For a read that it holds back, and that races with the word's last write.
  void glance(const Event& read, machine::PausedRead& paused) const;
  void watch_flush(uintptr_t begin, uintptr_t end);
  // These may end the copy.
  void watch(const Event& event);
  void watch(const ThreadConflict& conflict, const ThreadOrder& order);

 private:
  struct Outcome;
  struct Copy;
  // A thread's loads of one word in one basic block.
  struct Streak {
    using Place = std::tuple<uint32_t, uint64_t, uintptr_t, uint32_t>;  // core, step, address and thread
    Place place;
    diag::Site first;
    uint32_t loads = 0;
  };

  diag::Site leader_of(const machine::Core& core, const Event& read);
  std::optional<Outcome> attempt(const Event& read, const ThreadClock& held_back, uint64_t race);
  void try_glance(const Event& read, const Outcome& actual, uint64_t older, machine::PausedRead& paused);
  bool wants_earlier_values(const machine::Core& core, const Event& read) const;

  std::map<diag::Site, uint32_t> taken_;
  std::unordered_set<uint32_t> taken_in_last_block_;  // sites
  // By line: the words, with their values, whose earlier ones have been tried.
  std::map<diag::Site, std::set<std::pair<uintptr_t, uint64_t>>> counts_tried_;
  Streak streak_;
  std::unique_ptr<Copy> copy_;
};

}  // namespace jumar::check
