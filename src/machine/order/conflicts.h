// What a history finds: the earlier accesses that a new one shares bytes with, one of the two being a write.
#pragma once

#include <vector>

#include "machine/observer.h"
#include "machine/order/clock.h"

namespace jumar::machine {

struct Conflict {
  PastAccess earlier;
  uintptr_t begin, end;  // the first stretch of shared bytes
  uintptr_t low, high;   // these span all of them
  OpRef read_from;       // see Dependence

  std::string_view hull() const { return {reinterpret_cast<const char*>(low), high - low}; }
};

// `clock` is that of the later access's pipe. The scalar unit runs in order.
inline bool is_ordered(const PastAccess& earlier, const PastAccess& later, const Clock& clock) {
  const bool both_scalar = later.pipe == Pipe::S && earlier.pipe == Pipe::S && earlier.agent == later.agent;
  return earlier.sequence <= (both_scalar ? later.sequence : clock.known(earlier.agent, earlier.pipe));
}

// Gathers the conflicts of one access, each op once.
class ConflictSearch {
 public:
  enum class Wanted : uint8_t { Unordered, All };

  // `clock` is that of the access's pipe.
  ConflictSearch(const PastAccess& access, const Clock& clock, Wanted wanted, std::vector<Conflict>& found)
      : access_(access), clock_(clock), wanted_(wanted), found_(found), first_(found.size()) {}

  const PastAccess& access() const { return access_; }
  bool wants_all() const { return wanted_ == Wanted::All; }
  bool is_ordered_after(const PastAccess& earlier) const { return is_ordered(earlier, access_, clock_); }

  void add(const PastAccess& earlier, uintptr_t begin, uintptr_t end) {
    add(earlier, begin, end, begin, end);
  }
  void add(const PastAccess& earlier, uintptr_t begin, uintptr_t end, uintptr_t low, uintptr_t high,
           OpRef read_from = {}) {
    if (wants_all() || !is_ordered_after(earlier)) append({earlier, begin, end, low, high, read_from});
  }

 private:
  static bool same_op(const PastAccess& a, const PastAccess& b) {
    return a.sequence == b.sequence && a.core == b.core && a.site == b.site;
  }

  void append(const Conflict& conflict) {
    const PastAccess& earlier = conflict.earlier;
    // The lines of one vector or SIMT function are judged against each other by checks of their own.
    const bool same_function =
        access_.pipe != Pipe::S && earlier.sequence == access_.sequence && earlier.core == access_.core;
    if (!earlier.name || same_function || same_op(earlier, access_)) return;
    // Neighbouring bytes mostly repeat one another, so a short look back finds the repeats.
    for (size_t at = found_.size(); at > first_ && at + 16 > found_.size(); --at) {
      Conflict& known = found_[at - 1];
      if (!same_op(known.earlier, earlier)) continue;
      if (known.end == conflict.begin) known.end = conflict.end;
      known.low = std::min(known.low, conflict.low);
      known.high = std::max(known.high, conflict.high);
      return;
    }
    found_.push_back(conflict);
  }

  const PastAccess& access_;
  const Clock& clock_;
  Wanted wanted_;
  std::vector<Conflict>& found_;
  size_t first_;
};

}  // namespace jumar::machine
