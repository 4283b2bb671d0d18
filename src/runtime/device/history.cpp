#include "runtime/device/history.h"

#include <map>
#include <optional>

#include "machine/memory/global_memory.h"
#include "machine/order/access_history.h"
#include "runtime/device/commands.h"
#include "runtime/device/host_threads.h"
#include "runtime/session.h"

namespace jumar::runtime {
namespace {

using isa::AccessKind;
using machine::AllocationUse;
using machine::PastAccess;
using KeepsValues = std::function<bool(uintptr_t, uintptr_t)>;

constexpr size_t kMostSetAside = 32;

// One command's accesses to one block.
struct Footprint {
  PastAccess command;
  bool writes;
  std::function<void(const AllocationUse::Visit&)> for_each;

  // Each access keeps its kind and its line in the kernel, and is otherwise the command's.
  template <class Visit>
  void visit(Visit on_access) const {
    for_each([&](const PastAccess& made, const isa::Region& region) {
      PastAccess access = command;
      access.kind = made.kind;
      access.site = made.site;
      on_access(access, region);
    });
  }
};

struct BlockHistory {
  std::vector<Footprint> set_aside;
  std::optional<machine::AccessHistory> bytes;
  std::vector<Epoch> accesses, writes;  // the last of each agent, unless a later one follows it

  void enter_all(uintptr_t base) {
    if (!bytes) bytes.emplace(base);
    for (const Footprint& footprint : set_aside)
      footprint.visit(
          [&](const PastAccess& access, const isa::Region& region) { bytes->enter(access, region); });
    set_aside.clear();
  }
};

// Never destroyed: the destructors of a user's globals may call the API.
std::map<uintptr_t, BlockHistory>& histories() {
  static auto& by_start = *new std::map<uintptr_t, BlockHistory>;
  return by_start;
}

bool knows_all(const machine::Clock& clock, const std::vector<Epoch>& epochs) {
  return std::ranges::all_of(epochs, [&](const Epoch& epoch) { return epoch.is_known_to(clock); });
}

void add_latest(std::vector<Epoch>& epochs, const Actor& actor) {
  std::erase_if(epochs, [&](const Epoch& epoch) { return epoch.is_known_to(actor.clock); });
  epochs.push_back(actor.epoch);
}

struct Verbs {
  const char *may, *has, *does;
};

Verbs verbs_of(const PastAccess& access, bool frees) {
  if (frees) return {"free", "freed", "frees"};
  return access.kind == AccessKind::Read ? Verbs{"read", "read", "reads"}
                                         : Verbs{"write", "written", "writes"};
}

std::string fix_for(const PastAccess& first, const PastAccess& second) {
  if (!Agent::is_stream(first.agent))
    return "order the two host threads, with a join, a lock or a condition variable";
  if (Devices::instance().is_scripted)
    return fmt::format(
        "make this stream wait for the stream of {}, with `wait_stream` or an event. If a tensor was freed "
        "meanwhile, call `record_stream` on it first",
        first.name);
  if (!Agent::is_stream(second.agent))
    return fmt::format("first call `aclrtSynchronizeStream` on the stream of {}", first.name);
  return fmt::format(
      "call `aclrtRecordEvent` after {}, and `aclrtStreamWaitEvent` before this; or put both on one stream",
      first.name);
}

void report(const Actor& actor, const Block& block, const machine::Conflict& conflict,
            const PastAccess& later, bool frees, const KeepsValues& keeps_values) {
  const PastAccess& earlier = conflict.earlier;
  if (earlier.kind == AccessKind::Atomic && later.kind == AccessKind::Atomic) return;
  const bool in_issue_order = earlier.ordinal < later.ordinal;
  const PastAccess &first = in_issue_order ? earlier : later, &second = in_issue_order ? later : earlier;
  const Verbs of_first = verbs_of(first, false), of_second = verbs_of(second, frees);
  const bool harmless = keeps_values && keeps_values(conflict.low, conflict.high);
  const bool may_be_ordered = Epoch{earlier.agent, earlier.sequence}.is_known_to(actor.known_to_any_thread);
  diag::FindingDraft draft = Session::instance().host_findings().add(
      FindingKind::Race, harmless || may_be_ordered ? Severity::Warning : Severity::Error,
      {harmless         ? "commands, equal values"
       : may_be_ordered ? "host threads"
                        : "commands",
       second.call, first.call},
      "", "{} may {} {} before {} has {} it", second.name, of_second.may,
      block.on_host ? "host memory" : "device memory", first.name, of_first.has);
  // One forgotten wait is one finding, so the thread counts as having waited from here on.
  if (Agent::is_stream(earlier.agent) && !Agent::is_stream(later.agent) && !harmless) {
    machine::Clock waited(earlier.agent);
    waited.advance(Pipe::S, earlier.sequence);
    this_host_thread().clock.merge(waited);
  }
  if (!draft) return;
  const std::string bytes =
      fmt::format("bytes {}..{}", conflict.begin - block.begin, conflict.end - block.begin);
  draft.here(second.site ? "launched here" : fmt::format("this {} {}", of_second.does, bytes))
      .label({second.site, fmt::format("this {} {}", of_second.does, bytes)})
      .label({first.call, first.site ? fmt::format("{} may still be running", first.name)
                                     : fmt::format("this {} the same bytes", of_first.does)})
      .label({first.site, fmt::format("this {} the same bytes", of_first.does)})
      .label({block.site, "allocated here"})
      .fix(fix_for(first, second));
  if (harmless) draft.note("in this run the bytes already held the same values");
  if (may_be_ordered) {
    draft.note(
        "another host thread had waited for it, but Jumar sees no order between the two threads. It sees "
        "joins, locks and futures, but not atomics");
  } else if (!Agent::is_stream(second.agent)) {
    draft.note("a synchronous call waits for no stream, not even the default one");
  } else if (Agent::is_stream(first.agent)) {
    draft.note("no stream waits for another, not even for the default one");
  }
}

PastAccess command_of(const Actor& actor) {
  // The history keeps the last read of each core and program.
  return {.name = actor.title,
          .sequence = actor.epoch.sequence,
          .ordinal = actor.issued,
          .call = actor.site,
          .agent = actor.epoch.agent,
          .program = actor.epoch.agent,
          .core = static_cast<uint8_t>(actor.epoch.agent)};
}

void record(const Actor& actor, const Block& block, Footprint footprint, bool frees = false,
            const KeepsValues& keeps_values = nullptr) {
  if (!Session::instance().options().check) return;
  BlockHistory& history = histories()[block.begin];
  if (!has_queued_commands() && std::ranges::all_of(history.accesses, is_known_to_every_host_thread))
    history = {};
  const bool writes = footprint.writes;
  if (knows_all(actor.clock, writes ? history.accesses : history.writes)) {
    if (history.set_aside.size() == kMostSetAside) history.enter_all(block.begin);
    history.set_aside.push_back(std::move(footprint));
  } else {
    history.enter_all(block.begin);
    std::vector<machine::Conflict> conflicts;
    footprint.visit([&](const PastAccess& access, const isa::Region& region) {
      conflicts.clear();
      machine::ConflictSearch search(access, actor.clock, machine::ConflictSearch::Wanted::Unordered,
                                     conflicts);
      history.bytes->record(region, search);
      for (const machine::Conflict& conflict : conflicts)
        report(actor, block, conflict, access, frees, keeps_values);
    });
  }
  add_latest(history.accesses, actor);
  if (writes) add_latest(history.writes, actor);
}

Footprint footprint_of(const Actor& actor, AccessKind kind, const isa::Region& region) {
  return {command_of(actor), kind != AccessKind::Read,
          [=](const AllocationUse::Visit& visit) { visit({.kind = kind}, region); }};
}

}  // namespace

bool host_may_race(const Block& block) {
  if (!Session::instance().options().check) return false;
  if (working_stream() || has_queued_commands() || has_other_host_threads()) return true;
  const auto history = histories().find(block.begin);
  if (history == histories().end()) return false;
  if (!knows_all(this_host_thread().clock, history->second.accesses)) return true;
  histories().erase(history);
  return false;
}

void record_access(const Actor& actor, const Block& block, AccessKind kind, const isa::Region& region,
                   const KeepsValues& keeps_values) {
  record(actor, block, footprint_of(actor, kind, region), false, keeps_values);
}

void record_launch(const Actor& actor, AllocationUse use) {
  record(actor, {use.allocation->begin, use.allocation->site},
         {command_of(actor), use.writes, std::move(use.for_each)});
}

void record_free(const Actor& actor, const Block& block, uint64_t bytes) {
  record(actor, block, footprint_of(actor, AccessKind::Write, {block.begin, bytes}), true);
  forget_history(block.begin);
}

void forget_history(uintptr_t block) { histories().erase(block); }

}  // namespace jumar::runtime
