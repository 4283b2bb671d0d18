#include "check/thread_findings.h"

#include "check/per_core.h"
#include "check/race_text.h"
#include "check/thread_trials.h"
#include "diag/leniencies.h"
#include "machine/memory/bounds.h"

namespace jumar::check {
namespace {

using Finding = ThreadConflict::Finding;
using Side = ThreadConflict::Side;
using Use = ReadVerdict::Use;

enum class Distance : uint8_t { Warp, Block, Grid };

Distance distance_of(const ThreadConflict& conflict) {
  if (conflict.earlier.origin.agent != conflict.later.origin.agent) return Distance::Grid;
  return conflict.earlier.thread / kWarpSize == conflict.later.thread / kWarpSize ? Distance::Warp
                                                                                  : Distance::Block;
}

// Both sides mean to share the word, as with a flag that ends a search early. A plain store is of data.
bool is_glance(const ThreadConflict& conflict) {
  const Origin& read = (conflict.earlier.writes ? conflict.later : conflict.earlier).origin;
  const Origin& write = (conflict.earlier.writes ? conflict.earlier : conflict.later).origin;
  const ReadVerdict verdict = verdict_on(read.site);
  return read.is_load() && read.is_volatile && verdict.use == Use::Steers && !verdict.changes_results &&
         (write.is_volatile || write.is_update());
}

// Nothing if the pair is a hand-made flag at work.
std::optional<Severity> severity_of(const ThreadConflict& conflict, const std::set<diag::Site>& guesses) {
  if (conflict.finding == Finding::EqualStores) return Severity::Advice;
  const Side &earlier = conflict.earlier, &later = conflict.later;
  const Severity unless_flag = distance_of(conflict) == Distance::Warp
                                   ? diag::severity_of(diag::Leniency::RaceInWarp)
                                   : Severity::Error;
  if (earlier.writes && later.writes)
    return earlier.origin.is_update() || later.origin.is_update() ? unless_flag : Severity::Error;

  const Side &read = earlier.writes ? later : earlier, &write = earlier.writes ? earlier : later;
  if (guesses.contains(read.origin.site) && (write.origin.is_update() || write.hands_over)) return {};
  const Use use = verdict_on(read.origin.site).use;
  if (!read.origin.is_volatile && !read.origin.is_update() && use != Use::Waits) return unless_flag;
  const bool signals = write.hands_over || write.origin.swaps;
  if (read.origin.is_update() && (signals || write.origin.is_volatile)) return {};
  switch (use) {
    case Use::Waits: return {};
    case Use::Steers:
      if (read.origin.is_update()) break;
      if (signals) return {};
      return is_glance(conflict) ? diag::severity_of(diag::Leniency::GlanceAtFlag) : unless_flag;
    case Use::Unknown: return signals ? Severity::Warning : unless_flag;
    case Use::Data: break;
  }
  return unless_flag;
}

const char* verb(const Side& side) {
  return !side.writes ? "reads" : side.origin.is_update() ? "atomically updates" : "writes";
}

void describe(diag::FindingDraft draft, const machine::Core& core, const ThreadConflict& conflict,
              Space space) {
  const Side &earlier = conflict.earlier, &later = conflict.later;
  const Distance distance = distance_of(conflict);
  const auto who = [&](const Side& side) {
    const uint32_t block = side.origin.agent / core.launch().group_size();
    return distance == Distance::Grid ? fmt::format("thread {} of block {}", side.thread, block)
                                      : fmt::format("thread {}", side.thread);
  };
  draft
      .here(fmt::format("{} {} {}", who(later), verb(later),
                        machine::describe_bytes(space, conflict.begin, conflict.end)),
            Pipe::V)
      .label({earlier.origin.site, fmt::format("{} {} them here", who(earlier), verb(earlier)), Pipe::V,
              distance == Distance::Grid ? "" : core.name()});
  if (conflict.finding == Finding::Unknown) {
    draft->message = "too many threads touched these bytes for Jumar to tell whether flags order them all";
    return void(draft.fix("put `asc_syncthreads()` between those accesses and the flag"));
  }
  const bool equal = conflict.finding == Finding::EqualStores;
  const bool two_stores =
      earlier.writes && later.writes && !earlier.origin.is_update() && !later.origin.is_update();
  draft->message =
      fmt::format("{} {} the same bytes of {} with {}",
                  std::array{"two threads of one warp", "two threads of one block",
                             "threads of two blocks"}[index_of(distance)],
                  equal        ? "store equal values to"
                  : two_stores ? "store different values to"
                               : "touch",
                  space, distance == Distance::Grid ? "nothing to order them" : "no barrier between them");
  if (equal) return void(draft.fix("let one thread do the store"));
  if (distance == Distance::Warp && !two_stores) draft.note(diag::note_on(diag::Leniency::RaceInWarp));
  if (is_glance(conflict)) draft.note(diag::note_on(diag::Leniency::GlanceAtFlag));
  if (conflict.after_short_wait)
    draft.note(
        "a flag orders them in this run, but the thread that goes by it also goes on with an earlier "
        "value");
  if (earlier.origin.is_update() != later.origin.is_update())
    draft.note("an atomic update is safe only against other atomic updates");
  const bool two_atomics = earlier.origin.is_update() && later.origin.is_update();
  if (two_atomics) draft.note("the two are different operations, so the result depends on their order");
  if (earlier.origin.is_volatile || later.origin.is_volatile)
    draft.note("`volatile` orders nothing, unless a thread waits until the value changes");
  draft.fix(distance == Distance::Grid ? kOrderBlocksFix
            : two_atomics              ? "put `asc_syncthreads()` between the two"
                                       : "put `asc_syncthreads()` between the two, or make both atomic");
}

}  // namespace

void ThreadFindings::add(const ThreadConflict& conflict, Space space) {
  uint32_t traits = index_of(conflict.finding) * 4 + index_of(distance_of(conflict));
  for (const Side* side : {&conflict.earlier, &conflict.later})
    traits = traits * 4 + side->writes * 2 + side->hands_over;
  if (sorts_.emplace(conflict.earlier.origin.site, conflict.later.origin.site, traits).second)
    conflicts_.emplace_back(conflict, space);
}

void ThreadFindings::report(const machine::Core& core, const std::set<diag::Site>& guesses) const {
  // One pair of lines is one cause, whichever came first. Its worst conflict speaks for it.
  std::set<std::pair<diag::Site, diag::Site>> reported;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Advice}) {
    for (const auto& [conflict, space] : conflicts_) {
      std::optional<Severity> own = severity_of(conflict, guesses);
      const bool unknown = conflict.finding == Finding::Unknown;
      if (own && unknown) own = Severity::Warning;
      const auto [low, high] = std::minmax(conflict.earlier.origin.site, conflict.later.origin.site);
      if (own != severity || !reported.emplace(low, high).second) continue;
      constexpr std::array kRules = {"race between threads", "possible race between threads", "equal stores"};
      const diag::Cause cause{unknown ? "crowded word" : kRules[index_of(severity)], low, high};
      diag::FindingDraft draft = core.findings().count(unknown ? FindingKind::Unchecked : FindingKind::Race,
                                                       severity, cause, core.name());
      if (!draft) continue;
      draft->labels.front().site = conflict.later.origin.site;
      describe(draft, core, conflict, space);
    }
  }
}

void ThreadFindings::list_errors(const machine::Core& core, const std::set<diag::Site>& guesses,
                                 std::vector<other_winner::Race>& races) const {
  for (const auto& [conflict, space] : conflicts_) {
    const other_winner::Race race{conflict, space, core.index()};
    if (conflict.finding == Finding::Race && severity_of(conflict, guesses) == Severity::Error &&
        std::ranges::none_of(races, [&](const auto& known) { return have_same_lines(known, race); }))
      races.push_back(race);
  }
}

bool have_same_lines(const other_winner::Race& one, const other_winner::Race& other) {
  return std::minmax(one.conflict.earlier.origin.site, one.conflict.later.origin.site) ==
         std::minmax(other.conflict.earlier.origin.site, other.conflict.later.origin.site);
}

void report_other_winner(const machine::Core& core, const other_winner::Race& race) {
  const ThreadConflict& conflict = race.conflict;
  diag::FindingDraft draft = report(core, FindingKind::Race, Severity::Error, conflict.later.origin.site,
                                    conflict.earlier.origin.site, "race with another winner");
  if (!draft) return;
  describe(draft, core, conflict, race.space);
  draft.note("this happens if the threads reach a lock or a ticket in the opposite order");
}

void report_stale_load(const machine::Core& core, const StaleLoad& load) {
  report(core, FindingKind::CacheCoherence, Severity::Warning, load.site, load.write,
         "this thread's load may get a stale value from the data cache")
      .here(fmt::format("thread {} reads {}", load.thread,
                        machine::describe_bytes(Space::GM, load.begin, load.end)),
            Pipe::V)
      .label({load.cached_at == load.site ? diag::Site{} : load.cached_at, "the line was cached here",
              Pipe::V, core.name()})
      .label({load.write, fmt::format("block {} changes them here", load.writer / core.launch().group_size()),
              load.writing_pipe})
      .note("the manual says that this cache is not kept coherent, but not when a line leaves it")
      .fix("read through a `volatile` pointer or with `asc_ldcg`, or call `asc_dcci_single` after the wait");
}

void report_wait_in_warp(const machine::Core& core, const WaitInWarp& wait) {
  const bool hangs = wait.wait_together && verdict_on(wait.site).is_bare;
  diag::FindingDraft draft =
      hangs ? report(core, FindingKind::Deadlock, Severity::Error, wait.site, wait.write,
                     "a thread waits for another thread of its own warp, which the same loop holds back")
            : report(core, FindingKind::Deadlock, diag::severity_of(diag::Leniency::WaitInWarp), wait.site,
                     wait.write, "a thread waits for another thread of its own warp, which may hang the chip")
                  .note(diag::note_on(diag::Leniency::WaitInWarp));
  draft.here(fmt::format("thread {} waits here", wait.thread), Pipe::V)
      .label({wait.write, fmt::format("for this write by thread {}", wait.writer), Pipe::V, core.name()})
      .note(
          "the chip runs the branches of a warp one after the other; Jumar lets each thread go on by itself")
      .fix("let one lane of each warp take the lock or wait, and pass values on with `asc_shfl`");
}

void report_absence(const machine::Core& core, const machine::ThreadEvent& absence,
                    const machine::ThreadEvent& barrier) {
  diag::FindingDraft draft =
      report(core, FindingKind::Deadlock, Severity::Error, barrier.site, absence.site,
             "threads wait at a barrier that {} of their block's threads do not reach", absence.threads);
  if (!draft) return;
  draft.here(fmt::format("thread {} waits here", barrier.thread), Pipe::V);
  if (absence.site) {
    draft.label(
        {absence.site, fmt::format("thread {} waits here instead", absence.thread), Pipe::V, core.name()});
  } else {
    draft.note(fmt::format("thread {} has ended", absence.thread));
  }
  draft.note("the manual says that the chip then hangs; Jumar lets the threads go on")
      .fix("move the barrier out of the branch or loop, and let no thread return before it");
}

}  // namespace jumar::check
