#include "machine/order/global_history.h"

#include <utility>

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

std::vector<AllocationUse> GlobalHistory::take_uses() {
  std::vector<AllocationUse> uses;
  for (auto& [allocation, tracked] : std::exchange(allocations_, {})) {
    const uint64_t bytes = allocation->end - allocation->begin;
    const auto kept = std::make_shared<Tracked>(std::move(tracked));
    uses.push_back({allocation, kept->written, [kept, bytes](const AllocationUse::Visit& visit) {
                      kept->history.for_each_access(bytes, visit);
                      for (const Batch& batch : kept->unjudged)
                        for (const Entry& entry : batch.entries) visit(entry.access, entry.region);
                    }});
  }
  std::ranges::sort(uses, {}, [](const AllocationUse& use) { return use.allocation->begin; });
  return uses;
}

void GlobalHistory::enter(Batch& batch) {
  Tracked& tracked = allocations_.try_emplace(batch.allocation, batch.allocation->begin).first->second;
  tracked.written |= batch.writes;
  if (tracked.written || tracked.unjudged_entries >= kMaxUnjudgedReads) enter_unjudged(tracked);
  if (tracked.written) {
    for (const Entry& entry : batch.entries) judge(tracked, entry);
  } else {
    tracked.unjudged_entries += batch.entries.size();
    tracked.unjudged.push_back(std::move(batch));
  }
}

void GlobalHistory::judge(Tracked& tracked, const Entry& entry) {
  const PastAccess& later = entry.access;
  conflicts_.clear();
  ConflictSearch search(later, entry.clock, ConflictSearch::Wanted::All, conflicts_);
  tracked.history.record(entry.region, search);
  bool races_with_store = false;
  for (const Conflict& conflict : conflicts_) {
    const bool ordered = announce(conflict, entry);
    if (later.kind != isa::AccessKind::Write) continue;
    races_with_store |= !ordered && conflict.earlier.kind == isa::AccessKind::Write;
    if (ordered && conflict.earlier.is_ordinary_read())
      tracked.displaced.enter(conflict.earlier, {conflict.begin, conflict.end - conflict.begin});
  }
  if (!races_with_store) return;
  conflicts_.clear();
  ConflictSearch behind(later, entry.clock, ConflictSearch::Wanted::Unordered, conflicts_);
  tracked.displaced.record(entry.region, behind);
  for (Conflict& conflict : conflicts_) {
    conflict.read_from = {};
    if (conflict.earlier.kind == isa::AccessKind::Read) announce(conflict, entry);
  }
}

// Returns whether the two are ordered.
bool GlobalHistory::announce(const Conflict& conflict, const Entry& entry) {
  const PastAccess &earlier = conflict.earlier, &later = entry.access;
  const Core& core = *launch_.cores()[later.core];
  const bool ordered = core.engine().ordering().is_ordered_in_shared_memory(earlier, later, entry.clock);
  if (!ordered && earlier.orders_by_hand && later.orders_by_hand) return true;
  if (!ordered && earlier.core != later.core) mark_simulated_race();
  const Dependence dependence{earlier, later,       Space::GM, conflict.begin,    conflict.end,
                              ordered, entry.clock, false,     conflict.read_from};
  core.engine().audience().announce(Topic::Dependence,
                                    [&](Observer& observer) { observer.on_dependence(core, dependence); });
  return ordered;
}

void GlobalHistory::enter_unjudged(Tracked& tracked) {
  for (const Batch& batch : tracked.unjudged)
    for (const Entry& entry : batch.entries) tracked.history.enter(entry.access, entry.region);
  tracked.unjudged.clear();
  tracked.unjudged_entries = 0;
}

}  // namespace jumar::machine
