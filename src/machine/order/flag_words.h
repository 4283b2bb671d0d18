// Hand-made flags: one core stores a word in GM and another polls it. Any small store may be such a flag,
// so each leaves here, before it takes effect, the storer's clock and the bytes that it replaces.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "machine/observer.h"
#include "machine/order/clock.h"

namespace jumar::machine {

struct FlagStore {
  uintptr_t begin = 0, end = 0;
  PastAccess access;
  Clock clock;  // what a core that waits for this store learns
  std::string replaced;
  uint64_t serial = 0;  // from 1, in the order of publication
  Clock own_clock;      // without the clocks that an atomic update passes on

  void remember_replaced() { replaced.assign(reinterpret_cast<const char*>(begin), end - begin); }
  bool is_atomic() const { return access.kind == isa::AccessKind::Atomic; }
};

// Stores to one address, the oldest first.
using FlagStores = std::vector<FlagStore>;

// What the word held before each of its latest stores, and then what it holds now.
std::vector<std::string> values_around(const FlagStores& stores);

// The later stores that could have taken the place of this one, and so have ended the same wait: other cores
// made them, in no order with it, and they set the same value or add the same amount.
std::vector<const FlagStore*> rivals_of(const FlagStores& stores, size_t index);

class FlagWords {
 public:
  static constexpr size_t kMaxStoreBytes = 256;
  static constexpr size_t kMaxLoadBytes = 4096;  // a poll may fetch every core's flag at once
  static constexpr size_t kMaxStoresKept = 100;  // for one address

  explicit FlagWords(size_t cores) : loads_(cores) {}

  // A load is native code, so no lock can cover it. Instead it says where it is about to read, and a store
  // that would race with it waits until its core runs alone. note_load returns whether to look for stores.
  bool note_load(const PastAccess& load, uintptr_t begin, uintptr_t end);
  // Returns false, and does nothing, if the store must wait so.
  bool publish(const FlagStore& store, bool runs_alone);

  // For each address in [begin, end): its stores from the first that `known` lacks and that `met` has not
  // yet passed. `met` holds a serial for each address.
  std::vector<FlagStores> unknown_stores(uintptr_t begin, uintptr_t end, uint32_t agent, const Clock& known,
                                         const std::map<uintptr_t, uint64_t>& met);
  std::optional<std::pair<FlagStore, FlagStore>> first_and_last_stores(uintptr_t begin);

  // The evidence on each load site. Only a core that runs alone adds to it, so it does not depend on the
  // threads.
  bool wants_trial(diag::Site load, const FlagStore& store);
  void note_trial(diag::Site load, const FlagStore& store, bool waited);
  // The load has waited for this store, and has seen the word's stores up to the serial `last_seen`.
  void note_wait(const PastAccess& load, const FlagStore& store, uint64_t last_seen);
  // Each load that a rival of its store, which came too late for it to see, could also have let through.
  std::vector<std::pair<PastAccess, PastAccess>> late_rivals() const;
  // A compiler may copy a loop's first test, so that one poll has two sites.
  void note_same_word(diag::Site load, diag::Site next_load);
  bool is_poll(diag::Site load) const;
  // The first few results of an atomic are tried, until one is seen to steer the kernel.
  bool wants_result_trial(diag::Site atomic);
  void note_result_trial(diag::Site atomic, bool steers);

 private:
  struct alignas(64) LoadInFlight {
    std::atomic<uint64_t> bytes = 0;  // the address, and below it the length
    std::atomic<uint32_t> agent = 0, sequence = 0;
    std::atomic<Pipe> pipe = Pipe::S;
  };
  struct Evidence {
    uint32_t trials = 0, waits = 0, result_trials = 0;
    std::set<uint64_t> tried;   // serials
    std::set<uintptr_t> words;  // that it has waited on
    std::set<diag::Site> next_loads;
  };

  struct Wait {
    PastAccess load;
    uintptr_t word;
    uint64_t serial, last_seen;
  };

  bool races_with_load(const FlagStore& store) const;

  std::vector<LoadInFlight> loads_;
  std::atomic<uint64_t> with_stores_ = 0, with_loads_ = 0;  // hash sets of allocations
  mutable std::mutex mutex_;
  std::map<uintptr_t, FlagStores> stores_;
  uint64_t published_ = 0;
  size_t replaced_kept_ = 0;
  std::map<diag::Site, Evidence> evidence_;
  std::vector<Wait> waits_;  // those that a trial has proved
};

}  // namespace jumar::machine
