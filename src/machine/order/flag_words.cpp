#include "machine/order/flag_words.h"

#include <algorithm>
#include <cstring>

namespace jumar::machine {
namespace {

constexpr unsigned kLengthBits = 16;
// Stores that a later one has replaced, over all addresses.
constexpr size_t kMaxReplacedKept = 1 << 16;
// A barrier's poll is proved only by the last of its cores to arrive.
constexpr uint32_t kTrialsToProve = 160;
// A proved poll is tried some more, to learn which stores it waits for: at first always, and then for each
// word that it has not yet been seen to wait on.
constexpr uint32_t kWaitsToTry = 6, kTrialsOnceProved = 128;

constexpr uint32_t kResultsToTry = 16;

// Allocations lie whole GiB apart.
uint64_t allocation_bit(uintptr_t address) { return uint64_t{1} << (address >> 30) % 61; }

void add_allocation(std::atomic<uint64_t>& set, uintptr_t address) {
  if ((set & allocation_bit(address)) == 0) set |= allocation_bit(address);
}

bool is_known(const FlagStore& store, uint32_t agent, const Clock& known) {
  const PastAccess& access = store.access;
  return access.agent == agent || known.known(access.agent, access.pipe) >= access.sequence;
}

// In words of 32 bits, the width of nearly every counter.
std::vector<uint32_t> difference(const std::string& after, const std::string& before) {
  std::vector<uint32_t> sums((after.size() + 3) / 4), old(sums.size());
  std::memcpy(sums.data(), after.data(), after.size());
  std::memcpy(old.data(), before.data(), before.size());
  std::ranges::transform(sums, old, sums.begin(), std::minus());
  return sums;
}

}  // namespace

std::vector<std::string> values_around(const FlagStores& stores) {
  std::string value(reinterpret_cast<const char*>(stores.back().begin),
                    stores.back().end - stores.back().begin);
  std::vector<std::string> values(stores.size() + 1, value);
  for (size_t index = stores.size(); index-- > 0;) {
    stores[index].replaced.copy(value.data(), value.size());
    values[index] = value;
  }
  return values;
}

std::vector<const FlagStore*> rivals_of(const FlagStores& stores, size_t index) {
  const std::vector<std::string> values = values_around(stores);
  const FlagStore& store = stores[index];
  std::vector<const FlagStore*> rivals;
  for (size_t later = index + 1; later < stores.size(); ++later) {
    const FlagStore& other = stores[later];
    if (other.is_atomic() != store.is_atomic() || is_known(store, other.access.agent, other.own_clock))
      continue;
    if (store.is_atomic()
            ? difference(values[later + 1], values[later]) == difference(values[index + 1], values[index])
            : values[later + 1] == values[index + 1])
      rivals.push_back(&other);
  }
  return rivals;
}

// Each side writes and then reads, in one total order, so at least one sees the other.
bool FlagWords::note_load(const PastAccess& load, uintptr_t begin, uintptr_t end) {
  LoadInFlight& own = loads_[load.core];
  own.agent.store(load.agent, std::memory_order_relaxed);
  own.sequence.store(load.sequence, std::memory_order_relaxed);
  own.pipe.store(load.pipe, std::memory_order_relaxed);
  own.bytes = begin << kLengthBits | (end - begin);
  add_allocation(with_loads_, begin);
  return (with_stores_ & allocation_bit(begin)) != 0;
}

bool FlagWords::races_with_load(const FlagStore& store) const {
  if ((with_loads_ & allocation_bit(store.begin)) == 0) return false;
  return std::ranges::any_of(loads_, [&](const LoadInFlight& load) {
    const uint64_t bytes = load.bytes, begin = bytes >> kLengthBits;
    return begin < store.end && store.begin < begin + bytes % (1 << kLengthBits) &&
           &load != &loads_[store.access.core] && store.clock.known(load.agent, load.pipe) < load.sequence;
  });
}

bool FlagWords::publish(const FlagStore& store, bool runs_alone) {
  const std::scoped_lock lock(mutex_);
  add_allocation(with_stores_, store.begin);
  if (!runs_alone && races_with_load(store)) return false;
  FlagStores& stores = stores_[store.begin];
  FlagStore& added = stores.emplace_back(store);
  added.serial = ++published_;
  added.own_clock = added.clock;
  if (stores.size() == 1) return true;
  const auto previous = stores.end() - 2;
  // An atomic update passes on the clocks of the stores before it.
  if (added.is_atomic()) added.clock.merge(previous->clock);
  if (stores.size() <= kMaxStoresKept && replaced_kept_ < kMaxReplacedKept) {
    ++replaced_kept_;
  } else {
    added.replaced = previous->replaced;
    stores.erase(previous);
  }
  return true;
}

std::vector<FlagStores> FlagWords::unknown_stores(uintptr_t begin, uintptr_t end, uint32_t agent,
                                                  const Clock& known,
                                                  const std::map<uintptr_t, uint64_t>& met) {
  const std::scoped_lock lock(mutex_);
  std::vector<FlagStores> words;
  for (auto word = stores_.lower_bound(begin - kMaxStoreBytes); word != stores_.end() && word->first < end;
       ++word) {
    const FlagStores& stores = word->second;
    if (stores.back().end <= begin) continue;
    const auto passed = met.find(word->first);
    auto first = stores.end();
    for (auto store = stores.end(); store != stores.begin();) {
      --store;
      if (passed != met.end() && store->serial <= passed->second) break;
      if (!is_known(*store, agent, known)) {
        first = store;
      } else if (!store->is_atomic()) {
        break;
      }
    }
    if (first != stores.end()) words.emplace_back(first, stores.end());
  }
  return words;
}

std::optional<std::pair<FlagStore, FlagStore>> FlagWords::first_and_last_stores(uintptr_t begin) {
  const std::scoped_lock lock(mutex_);
  const auto word = stores_.find(begin);
  if (word == stores_.end()) return std::nullopt;
  return std::pair(word->second.front(), word->second.back());
}

bool FlagWords::wants_result_trial(diag::Site atomic) {
  const std::scoped_lock lock(mutex_);
  return evidence_[atomic].result_trials < kResultsToTry;
}

void FlagWords::note_result_trial(diag::Site atomic, bool steers) {
  const std::scoped_lock lock(mutex_);
  evidence_[atomic].result_trials += steers ? kResultsToTry : 1;
}

bool FlagWords::wants_trial(diag::Site load, const FlagStore& store) {
  const std::scoped_lock lock(mutex_);
  const Evidence& evidence = evidence_[load];
  if (evidence.waits != 0)
    return evidence.trials < kTrialsOnceProved &&
           (evidence.waits < kWaitsToTry || !evidence.words.contains(store.begin));
  return evidence.trials < kTrialsToProve && !evidence.tried.contains(store.serial);
}

void FlagWords::note_trial(diag::Site load, const FlagStore& store, bool waited) {
  const std::scoped_lock lock(mutex_);
  Evidence& evidence = evidence_[load];
  evidence.trials = waited && evidence.waits == 0 ? 0 : evidence.trials + 1;
  evidence.waits += waited;
  if (waited) evidence.words.insert(store.begin);
  evidence.tried.insert(store.serial);
}

void FlagWords::note_wait(const PastAccess& load, const FlagStore& store, uint64_t last_seen) {
  const std::scoped_lock lock(mutex_);
  waits_.push_back({load, store.begin, store.serial, last_seen});
}

std::vector<std::pair<PastAccess, PastAccess>> FlagWords::late_rivals() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::pair<PastAccess, PastAccess>> found;
  for (const auto& [load, word, serial, last_seen] : waits_) {
    const FlagStores& stores = stores_.at(word);
    const auto store = std::ranges::find(stores, serial, &FlagStore::serial);
    if (store == stores.end()) continue;
    for (const FlagStore* rival : rivals_of(stores, store - stores.begin()))
      if (rival->serial > last_seen && rival->access.agent != load.agent &&
          rival->own_clock.latest(load.agent) < load.sequence)
        found.emplace_back(load, rival->access);
  }
  return found;
}

void FlagWords::note_same_word(diag::Site load, diag::Site next_load) {
  const std::scoped_lock lock(mutex_);
  evidence_[load].next_loads.insert(next_load);
}

bool FlagWords::is_poll(diag::Site load) const {
  const std::scoped_lock lock(mutex_);
  const auto waits = [&](diag::Site site) {
    return evidence_.contains(site) && evidence_.at(site).waits != 0;
  };
  return waits(load) ||
         (evidence_.contains(load) && std::ranges::any_of(evidence_.at(load).next_loads, waits));
}

}  // namespace jumar::machine
