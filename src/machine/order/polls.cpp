#include "machine/order/polls.h"

#include <cstring>

#include "machine/core.h"
#include "machine/launch.h"
#include "machine/order/result_trial.h"
#include "machine/pipes/engine.h"
#include "machine/scheduler.h"

namespace jumar::machine {
namespace {

constexpr size_t kResultsKept = 16;
// A wait on a counter is judged this much later, so that the other cores that add to it are seen too.
constexpr int kRoundsForRivals = 16;

bool is_at_most(const isa::Access& access, size_t bytes) {
  return !access.region.empty() && access.region.high() - access.region.low() <= bytes;
}

// What a wait that needs this many of the stores is sure of. If a rival can stand in for one of them, it is
// sure of only what the rival knows too.
Clock assured_by(const FlagStores& stores, size_t needed) {
  const FlagStore& last = stores[needed - 1];
  Clock assured = last.clock;
  for (const FlagStore* rival : rivals_of(stores, needed - 1)) assured.intersect(rival->own_clock);
  return assured;
}

}  // namespace

Polls::Polls(Core& core)
    : core_(core),
      active_(core.launch().options().track_order &&
              core.launch().spec().blocks * core.launch().group_size() > 1),
      proves_(core.launch().options().find_dependences) {}

bool Polls::may_be_poll(const isa::Access& access) {
  return access.reads() && is_at_most(access, FlagWords::kMaxLoadBytes);
}

bool Polls::may_be_flag(const isa::Access& access) {
  return access.writes() && is_at_most(access, FlagWords::kMaxStoreBytes);
}

FlagWords& Polls::words() const { return core_.launch().scheduler().flag_words(); }

void Polls::run_alone() {
  core_.launch().scheduler().run_alone(core_);
  ran_alone_ = true;
}

FlagStore Polls::describe(const PastAccess& self, const isa::Access& access) const {
  return {access.region.low(), access.region.high(), self,
          core_.engine().ordering().release_store(self.pipe, self.sequence),
          std::string(access.region.high() - access.region.low(), 0)};
}

void Polls::before_store(const PastAccess& self, const isa::Access& access) {
  if (trial_ || !may_be_flag(access)) return;
  // A flag must not overtake streamed copies. The lock in publish() holds it back too.
  if (!active_) return std::atomic_thread_fence(std::memory_order_seq_cst);
  FlagStore store = describe(self, access);
  store.remember_replaced();
  if (words().publish(store, false)) return;
  run_alone();
  store.remember_replaced();
  words().publish(store, true);
}

// What native work has replaced is gone. Most flags start at zero.
void Polls::publish(const PastAccess& self, const isa::Access& access, bool has_run) {
  if (!active_ || trial_ || !may_be_flag(access)) return;
  FlagStore store = describe(self, access);
  if (!has_run) store.remember_replaced();
  // With no memory fence, one thread's store says nothing of the function's others.
  if (has_run) store.clock = core_.engine().ordering().clock(self.pipe);
  words().publish(store, true);
}

void Polls::before_load(const PastAccess& self, const isa::Access& access) {
  if (std::exchange(agent_, self.agent) != self.agent) {
    met_.clear();
    results_.clear();
  }
  if (self.kind == isa::AccessKind::Atomic) {
    atomic_ = self;
    atomic_access_ = access;
  } else if (active_ && !trial_ && may_be_poll(access) &&
             words().note_load(self, access.region.low(), access.region.high())) {
    meet(self, access);
  }
}

std::vector<FlagStores> Polls::unknown_stores(const PastAccess& self, const isa::Region& region) const {
  std::vector<FlagStores> found = words().unknown_stores(region.low(), region.high(), self.agent,
                                                         core_.engine().ordering().clock(self.pipe), met_);
  std::erase_if(found, [&](const FlagStores& stores) {
    return !region.touches(stores.back().begin, stores.back().end);
  });
  // A lock goes back and forth, so only its last store says anything. Atomics do not race with each other.
  if (self.kind != isa::AccessKind::Atomic) return found;
  std::erase_if(found, [](const FlagStores& stores) { return stores.back().is_atomic(); });
  for (FlagStores& stores : found) stores.erase(stores.begin(), stores.end() - 1);
  return found;
}

void Polls::meet(const PastAccess& self, const isa::Access& access) {
  if (unknown_stores(self, access.region).empty()) return;
  // The stores take effect, and what the storers did enters the GM history first.
  core_.engine().scalar().flush();
  core_.engine().yield();
  const auto wants_trial = [&](const FlagStores& stores) {
    return proves_ && words().wants_trial(self.site, stores.back());
  };
  std::vector<FlagStores> found = unknown_stores(self, access.region);
  const bool alone = std::ranges::any_of(found, wants_trial);
  if (alone) {
    if (std::ranges::any_of(found, [](const FlagStores& stores) { return stores.back().is_atomic(); }))
      for (int round = 0; round < kRoundsForRivals; ++round) core_.engine().yield();
    run_alone();
    found = unknown_stores(self, access.region);
  }
  for (const FlagStores& stores : found) {
    last_seen_ = std::max(last_seen_, stores.back().serial);
    WaitTrial::Verdict verdict{.stores_needed = stores.size(), .inconclusive = true};
    if (alone && wants_trial(stores)) {
      const std::optional<WaitTrial::Verdict> tried =
          WaitTrial::run(stores, words().is_poll(self.site), trial_);
      if (!tried) return core_.engine().begin_trial();
      verdict = *tried;
      if (verdict.failed)
        core_.findings()
            .add(FindingKind::Unchecked, Severity::Warning, {"poll", self.site, {}}, core_.name(),
                 "this load meets another core's store, and was taken for a poll without proof")
            .note("the proof needs a copy of the process, which could not be made or did not finish")
            .fix("allow more processes (`ulimit -u`), or free some memory");
      words().note_trial(self.site, stores.back(), !verdict.inconclusive && verdict.stores_needed != 0);
    }
    if (verdict.stores_needed == 0) continue;
    FlagStore awaited = stores[verdict.stores_needed - 1];
    if (!verdict.inconclusive && !verdict.failed) {
      awaited.clock = assured_by(stores, verdict.stores_needed);
      words().note_wait(self, awaited, stores.back().serial);
    }
    acquire(self, access, awaited, verdict.never_flushed);
  }
}

void Polls::acquire(const PastAccess& self, const isa::Access& access, const FlagStore& store,
                    bool never_flushed) {
  met_[store.begin] = store.serial;
  const uintptr_t begin = std::max(store.begin, access.region.low()),
                  end = std::min(store.end, access.region.high());
  Ordering& ordering = core_.engine().ordering();
  const Dependence dependence{store.access, self,  access.place.space,       begin,
                              end,          false, ordering.clock(self.pipe)};
  for (Observer* observer : core_.launch().observers())
    observer->on_flag_seen(core_, dependence, never_flushed);
  ordering.acquire(self.pipe, store.clock);
}

void Polls::update(const std::function<void()>& apply) {
  const std::optional<isa::Access> access = std::exchange(atomic_access_, std::nullopt);
  if (!active_ || trial_ || !access) return core_.in_core_order(apply);
  // A plain store may arrive while the core waits for its turn.
  const auto must_meet = [&] {
    const std::vector<FlagStores> found = unknown_stores(atomic_, access->region);
    return std::ranges::any_of(found, [&](const FlagStores& one) { return one.back().serial > last_seen_; });
  };
  last_seen_ = 0;
  for (bool done = false; !done;) {
    core_.in_core_order([&] {
      done = trial_ || !must_meet();
      if (!done) return;
      if (const auto stores = words().first_and_last_stores(access->region.low())) {
        if (results_.size() == kResultsKept) results_.erase(results_.begin());
        Result& result = results_.emplace_back(Result{.atomic = atomic_, .before = stores->second.clock});
        std::memcpy(&result.value, access->place.data(), access->region.bytes());
        std::memcpy(&result.value_if_first, stores->first.replaced.data(),
                    std::min<size_t>(access->region.bytes(), stores->first.replaced.size()));
      }
      publish(atomic_, *access, false);
      apply();
    });
    if (!done) meet(atomic_, *access);
  }
}

void Polls::note_result(uint64_t result) {
  if (unused_.size() == kResultsKept) unused_.erase(unused_.begin());
  unused_.emplace_back(result, atomic_.site);
}

// The compiler may move the use past other atomics, so it is matched by its value.
uint64_t Polls::use_atomic_result(uint64_t value) {
  const auto latest =
      std::ranges::find(unused_.rbegin(), unused_.rend(), value, &decltype(unused_)::value_type::first);
  if (latest != unused_.rend()) {
    used_sites_.insert(latest->second);
    unused_.erase(std::next(latest).base());
  }
  std::vector<Result> used;
  std::erase_if(results_,
                [&](Result& result) { return result.value == value && (used.push_back(result), true); });
  if (used.empty() || trial_) return value;
  core_.engine().scalar().flush();
  const Result& last = used.back();
  const auto wants_trial = [&] {
    return proves_ && used.size() == 1 && last.value_if_first != value &&
           words().wants_result_trial(last.atomic.site);
  };
  if (wants_trial()) run_alone();
  if (wants_trial()) {
    std::array<ResultTrial::Path, 2> paths;
    for (const bool as_if_first : {false, true}) {
      const std::optional<ResultTrial::Path> path = ResultTrial::run(trial_);
      if (!path) core_.engine().begin_trial();
      if (!path) return as_if_first ? last.value_if_first : value;
      paths[as_if_first ? 1 : 0] = *path;
    }
    const bool steers = !paths[0].is_same_as(paths[1]);
    words().note_result_trial(last.atomic.site, steers);
    if (!steers) return value;
  }
  for (const Result& result : used) core_.engine().ordering().acquire(Pipe::S, result.before);
  for (Observer* observer : core_.launch().observers()) observer->on_atomic_result(core_, last.atomic);
  return value;
}

}  // namespace jumar::machine
