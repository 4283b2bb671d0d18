// The engine's part in accesses that other cores or queued instructions may be waiting on.
#include "machine/core.h"
#include "machine/engine.h"
#include "machine/global_memory.h"
#include "machine/launch.h"
#include "machine/scheduler.h"

namespace jumar::machine {
namespace {

// Ending a round now and then also bounds the GM log.
constexpr uint32_t kGlobalAccessesPerRound = 2048;
constexpr int64_t kStepsPerPoll = 20000;
// A kernel may well fetch one bias several times in a row; a poll goes on.
constexpr uint32_t kRepeatsThatCost = 4096;

bool is_small(const isa::Access& access, size_t limit) {
  return !access.region.empty() && access.region.high() - access.region.low() <= limit;
}

}  // namespace

bool Engine::count_global_access(diag::Site site, const isa::Access& access) {
  const bool may_poll = access.kind != isa::AccessKind::Write && is_small(access, FlagWords::kMaxLoadBytes);
  if (may_poll && last_load_.site == site && last_load_.address == access.region.low()) {
    if (++last_load_.repeats > kRepeatsThatCost) {
      scalar_.steps_left -= kStepsPerPoll;
      steps_left_at_last_op_ -= kStepsPerPoll;
      scalar_.step();
    }
    for (Observer* observer : core_.launch().observers()) observer->on_poll(core_, site);
    return true;
  }
  if (access.writes() && scalar_.steps_left < budget_ - budget_ / 128)
    renew_budget_on_progress(access.region);
  last_load_ = {site, access.region.low()};
  return ++global_accesses_ % kGlobalAccessesPerRound == 0;
}

// A core that keeps storing to new parts of GM is not in an endless loop, as memory is finite.
void Engine::renew_budget_on_progress(const isa::Region& stored) {
  auto& [low, high] =
      stored_hulls_.try_emplace(GlobalMemory::instance().find(stored.low()), UINTPTR_MAX, 0).first->second;
  if (stored.low() >= low && stored.high() <= high) return;
  low = std::min(low, stored.low());
  high = std::max(high, stored.high());
  const int64_t used = budget_ - scalar_.steps_left;
  steps_before_budget_ += used;
  steps_left_at_last_op_ += used;
  scalar_.steps_left = budget_;
}

void Engine::publish_flag(const Op& op, Pipe pipe, const isa::Access& access) {
  if (!is_small(access, FlagWords::kMaxStoreBytes) || core_.launch().cores().size() == 1) return;
  // A flag must not overtake streamed copies; the lock below holds it back too.
  if (!tracks_order_) return std::atomic_thread_fence(std::memory_order_seq_cst);
  core_.launch().scheduler().flag_words().publish(access.region.low(),
                                                  {access.region.high(),
                                                   {core_.index(), op.sequence},
                                                   ordering_.agent(),
                                                   op.site,
                                                   pipe,
                                                   ordering_.release_store(pipe, op.sequence)},
                                                  access.kind == isa::AccessKind::Atomic);
}

void Engine::acquire_flags(const Op& op, Pipe pipe, ScalarPath path, const isa::Access& access) {
  if (core_.launch().cores().size() == 1 || !is_small(access, FlagWords::kMaxLoadBytes)) return;
  const auto stores = core_.launch().scheduler().flag_words().unknown_stores(
      access.region.low(), access.region.high(), ordering_.agent(), ordering_.clock(pipe));
  if (stores.empty()) return;
  // What follows must enter the GM history after what the storer did.
  yield();
  for (const FlagWords::Store& store : stores) {
    for (Observer* observer : core_.launch().observers())
      observer->on_flag_seen(core_, op, access, pipe, path, store.op, store.site);
    ordering_.acquire(pipe, store.clock);
  }
}

std::optional<Pipe> Engine::pipe_in_the_way(const isa::Access& scalar) const {
  if (!auto_sync_) return std::nullopt;
  for (const Pipe pipe : kPipes) {
    if (!Ordering::auto_sync_covers(pipe, Pipe::S)) continue;
    for (const Queued& entry : queue(pipe)) {
      if (!entry.instruction) continue;
      for (const isa::Access& access : entry.instruction->footprint) {
        // An instruction that finds its addresses in memory may touch anything in its buffer.
        if (access.steers && access.place.space == scalar.place.space) return pipe;
        if ((access.writes() || scalar.writes()) && access.region.overlaps(scalar.region)) return pipe;
      }
    }
  }
  return std::nullopt;
}

void Engine::make_way_for_scalar(const isa::Access& access) {
  while (const std::optional<Pipe> pipe = pipe_in_the_way(access)) drain(*pipe);
}

}  // namespace jumar::machine
