// Hand-made flags: one core stores a word in GM and another polls it. Any small store may be such a flag,
// so each leaves the storer's clock here before it takes effect, for a core that reads the word to acquire.
#pragma once

#include <map>
#include <mutex>

#include "machine/clock.h"
#include "machine/observer.h"

namespace jumar::machine {

class FlagWords {
 public:
  static constexpr size_t kMaxStoreBytes = 64;
  static constexpr size_t kMaxLoadBytes = 4096;  // a poll may fetch every core's flag at once

  struct Store {
    uintptr_t end;
    OpRef op;
    uint32_t agent;
    diag::Site site;
    Pipe pipe;
    Clock clock;
  };

  // An atomic update passes on the clocks of the updates before it.
  void publish(uintptr_t begin, Store store, bool atomic) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, added] = stores_.try_emplace(begin, store);
    if (!added && atomic) store.clock.merge(entry->second.clock);
    entry->second = std::move(store);
  }

  // The stores to [begin, end) that other cores made and that `known` does not cover.
  std::vector<Store> unknown_stores(uintptr_t begin, uintptr_t end, uint32_t agent, const Clock& known) {
    const std::scoped_lock lock(mutex_);
    std::vector<Store> result;
    for (auto entry = stores_.lower_bound(begin - kMaxStoreBytes);
         entry != stores_.end() && entry->first < end; ++entry) {
      const Store& store = entry->second;
      if (store.end > begin && store.agent != agent &&
          known.known(store.agent, store.pipe) < store.op.sequence)
        result.push_back(store);
    }
    return result;
  }

 private:
  std::mutex mutex_;
  std::map<uintptr_t, Store> stores_;
};

}  // namespace jumar::machine
