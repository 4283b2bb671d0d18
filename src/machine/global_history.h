// The history of GM. Groups of cores log their accesses while they run in parallel; between rounds the
// logs are entered in core order. Order passes from group to group only between rounds, so that is one of
// the orders in which the accesses could have happened, whatever the threads did.
#pragma once

#include <map>

#include "machine/access_history.h"
#include "machine/clock.h"

namespace jumar::machine {

struct Allocation;

class GlobalHistory {
 public:
  GlobalHistory(Launch& launch, uint32_t groups) : launch_(launch), logs_(groups) {}

  void log(uint32_t group, const PastAccess& access, const isa::Region& region, const Clock& clock) {
    logs_[group].entries.reserve(512);
    logs_[group].entries.push_back({access, region, clock});
  }

  // Announces the dependences of all that was logged. No core may be running.
  void commit();

 private:
  struct Entry {
    PastAccess access;
    isa::Region region;
    Clock clock;
  };
  // Neighbouring groups run on different threads.
  struct alignas(64) Log {
    std::vector<Entry> entries;
  };
  // Inputs are read many times and never written, so reads are only set aside until the first write.
  struct Tracked {
    AccessHistory history;
    bool written = false;
    std::vector<std::pair<PastAccess, isa::Region>> unjudged_reads;
  };

  void enter(const Entry& entry);
  void enter_reads(Tracked& tracked);

  Launch& launch_;
  std::vector<Log> logs_;
  std::map<const Allocation*, Tracked> allocations_;
  std::vector<Conflict> conflicts_;
};

}  // namespace jumar::machine
