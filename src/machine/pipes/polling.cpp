// The engine's part in accesses that other cores or queued instructions may be waiting on.
#include "machine/core.h"
#include "machine/launch.h"
#include "machine/memory/global_memory.h"
#include "machine/pipes/engine.h"
#include "machine/scheduler.h"

namespace jumar::machine {
namespace {

// Ending a round now and then also bounds the GM log.
constexpr uint32_t kGlobalAccessesPerRound = 2048;

}  // namespace

void Engine::begin_trial() {
  scalar_.steps_left = CoreTrial::kStepsPerRound;
  issued_before_trial_ = sequence_;
  schedule_ = std::make_unique<Schedule>();
}

bool Engine::count_global_access(diag::Site site, const isa::Access& access) {
  if (CoreTrial* trial = polls_.trial()) {
    if (trial->note_access(site, access)) scalar_.steps_left = CoreTrial::kStepsPerRound;
    return false;
  }
  const bool should_yield = polls_.owes_yield() || ++global_accesses_ % kGlobalAccessesPerRound == 0;
  Scheduler& scheduler = core_.launch().scheduler();
  if (Polls::may_be_poll(access) && last_load_.address == access.region.low()) {
    if (last_load_.site == site) {
      // It takes about as long as an instruction.
      scalar_.steps_left -= kStepsPerOp;
      steps_left_at_last_op_ -= kStepsPerOp;
      scalar_.step();
      ++last_load_.repeats;
      // It may be a poll, which should cost little while another core has work to do.
      return should_yield || !scheduler.all_repeat_loads();
    }
    if (last_load_.site) scheduler.flag_words().note_same_word(last_load_.site, site);
  }
  if (access.writes() && scalar_.steps_left < budget_ - budget_ / 128)
    renew_budget_on_progress(access.region);
  last_load_ = {access.reads() ? site : diag::Site{}, access.region.low()};
  return should_yield;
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

std::optional<Pipe> Engine::pipe_in_the_way(const isa::Access& scalar) const {
  if (!auto_sync_) return std::nullopt;
  for (const Pipe pipe : kPipes) {
    if (!Ordering::auto_sync_covers(pipe, Pipe::S)) continue;
    for (const QueuedOp& entry : queue(pipe)) {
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
