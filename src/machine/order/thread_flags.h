// What a core keeps about flags between its SIMT threads and its other pipes: see api/simt/scalar_flags.h.
#pragma once

#include <algorithm>
#include <array>
#include <set>

#include "diag/site.h"
#include "machine/order/clock.h"

namespace jumar::machine {

// A block's latest small copies, any of which may be a flag that threads wait for.
class CopiedFlags {
 public:
  struct Flag {
    uintptr_t begin = 0, end = 0;
    Clock release;
  };

  void add(Flag flag) { flags_[count_++ % flags_.size()] = std::move(flag); }
  // Of the latest copy to this address, or null.
  const Clock* release_at(uintptr_t address) const {
    for (size_t age = 1; age <= std::min(count_, flags_.size()); ++age)
      if (const Flag& flag = flags_[(count_ - age) % flags_.size()];
          flag.begin <= address && address < flag.end)
        return &flag.release;
    return nullptr;
  }

 private:
  std::array<Flag, 32> flags_;
  size_t count_ = 0;
};

// The scalar loads of GM that have proved to be waits, and so do not race with the core's own threads. It
// outlives the block, as GM is judged between rounds.
struct WaitsBesideThreads {
  std::set<uintptr_t> callers;  // return addresses

  bool include(diag::Site load) const {
    return !callers.empty() && std::ranges::any_of(diag::frames_of(load),
                                                   [&](uintptr_t frame) { return callers.contains(frame); });
  }
};

}  // namespace jumar::machine
