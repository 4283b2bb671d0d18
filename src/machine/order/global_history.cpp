#include "machine/order/global_history.h"

#include "machine/core.h"
#include "machine/launch.h"
#include "machine/memory/global_memory.h"
#include "machine/pipes/engine.h"

#if defined(JUMAR_TSAN)
#include <sanitizer/common_interface_defs.h>

#include <fstream>
#endif

namespace jumar::machine {
namespace {

constexpr size_t kMaxUnjudgedReads = 1 << 13;

// For tools/sanitized.sh.
void mark_simulated_race() {
#if defined(JUMAR_TSAN)
  static const std::ofstream mark(std::string(__sanitizer_get_report_path()) + ".simulated-race");
#endif
}

}  // namespace

void GlobalHistory::log(uint32_t group, const PastAccess& access, const isa::Region& region,
                        const Clock& clock) {
  std::vector<Batch>& batches = logs_[group].batches;
  auto batch = std::ranges::find_if(batches, [&](const Batch& known) {
    return known.allocation->begin <= region.low() && region.low() < known.allocation->end;
  });
  if (batch == batches.end()) batch = batches.insert(batch, {GlobalMemory::instance().find(region.low())});
  batch->writes |= access.kind != isa::AccessKind::Read;
  batch->entries.emplace_back(access, region, clock);
}

void GlobalHistory::commit() {
  for (Log& log : logs_) {
    for (Batch& batch : log.batches) enter(batch);
    log.batches.clear();
  }
}

void GlobalHistory::enter(Batch& batch) {
  Tracked& tracked = allocations_.try_emplace(batch.allocation, batch.allocation->begin).first->second;
  tracked.written |= batch.writes;
  if (tracked.written || tracked.unjudged_entries >= kMaxUnjudgedReads) enter_unjudged(tracked);
  if (tracked.written) {
    for (const Entry& entry : batch.entries) judge(tracked.history, entry);
  } else {
    tracked.unjudged_entries += batch.entries.size();
    tracked.unjudged.push_back(std::move(batch));
  }
}

void GlobalHistory::judge(AccessHistory& history, const Entry& entry) {
  const PastAccess& later = entry.access;
  conflicts_.clear();
  ConflictSearch search(later, entry.clock, ConflictSearch::Wanted::All, conflicts_);
  history.record(entry.region, search);
  Core& core = *launch_.cores()[later.core];
  for (const auto& [earlier, begin, end] : conflicts_) {
    const Dependence dependence{
        earlier,    later, Space::GM,
        begin,      end,   core.engine().ordering().is_ordered_in_shared_memory(earlier, later, entry.clock),
        entry.clock};
    if (!dependence.ordered && earlier.orders_by_hand && later.orders_by_hand) continue;
    if (!dependence.ordered && earlier.core != later.core) mark_simulated_race();
    core.engine().audience().announce(Topic::Dependence,
                                      [&](Observer& observer) { observer.on_dependence(core, dependence); });
  }
}

void GlobalHistory::enter_unjudged(Tracked& tracked) {
  for (const Batch& batch : tracked.unjudged)
    for (const Entry& entry : batch.entries) tracked.history.enter(entry.access, entry.region);
  tracked.unjudged.clear();
  tracked.unjudged_entries = 0;
}

}  // namespace jumar::machine
