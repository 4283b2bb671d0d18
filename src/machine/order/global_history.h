// The history of GM. Groups of cores log their accesses while they run in parallel; between rounds the
// logs are entered in core order. Order passes from group to group only between rounds, so that is one of
// the orders in which the accesses could have happened, whatever the threads did.
#pragma once

#include <map>

#include "machine/order/access_history.h"
#include "machine/order/allocation_use.h"
#include "machine/order/clock.h"

namespace jumar::machine {

class GlobalHistory {
 public:
  GlobalHistory(Launch& launch, uint32_t groups) : launch_(launch), logs_(groups) {}

  void log(uint32_t group, const PastAccess& access, const isa::Region& region, const Clock& clock);

  // Announces the dependences of all that was logged. No core may be running.
  void commit();
  // Empties the history.
  std::vector<AllocationUse> take_uses();

 private:
  struct Entry {
    PastAccess access;
    isa::Region region;
    Clock clock;
  };
  // One group's accesses to one allocation in one round.
  struct Batch {
    const Allocation* allocation;
    bool writes = false;
    std::vector<Entry> entries;
  };
  // Neighbouring groups run on different threads.
  struct alignas(64) Log {
    std::vector<Batch> batches;
  };
  // Inputs are read many times and never written, so reads are only set aside until the first write.
  struct Tracked {
    explicit Tracked(uintptr_t base) : history(base), displaced(base) {}

    AccessHistory history;
    // The reads that a store has replaced. A store that races with that one may be harmless to it, as it has
    // the same values, and still race with them.
    AccessHistory displaced;
    bool written = false;
    std::vector<Batch> unjudged;
    size_t unjudged_entries = 0;
  };

  void enter(Batch& batch);
  void judge(Tracked& tracked, const Entry& entry);
  bool announce(const Conflict& conflict, const Entry& entry);
  static void enter_unjudged(Tracked& tracked);

  Launch& launch_;
  std::vector<Log> logs_;
  std::map<const Allocation*, Tracked> allocations_;
  std::vector<Conflict> conflicts_;
};

}  // namespace jumar::machine
