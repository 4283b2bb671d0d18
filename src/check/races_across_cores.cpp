// Finds accesses to the same bytes that nothing orders, by two cores, two blocks or two tile programs. They
// are judged when the launch ends: by then it is known which loads are polls, and which stores differ.
#include "check/factories.h"
#include "check/per_core.h"
#include "check/race_rules.h"
#include "check/race_text.h"
#include "machine/pipes/engine.h"
#include "machine/scheduler.h"

namespace jumar::check {
namespace {

using isa::AccessKind;
using machine::Core;
using machine::Dependence;
using machine::PastAccess;

// All the unordered pairs of two lines, and the first of them. A write comes first, if only one is.
struct Suspect {
  PastAccess first, second;
  Space space;
  uintptr_t begin, end;
  uint64_t count = 0;
  bool only_repeats = true;  // each store left the bytes as the reader was sure to find them
};

struct Suspects {
  std::map<std::pair<diag::Site, diag::Site>, size_t> index;
  std::vector<Suspect> found;  // in the order seen, which site ids do not keep
};

bool both_store(const Suspect& pair) {
  return pair.first.kind == AccessKind::Write && pair.second.kind == AccessKind::Write;
}

class RaceAcrossCoresCheck final : public PerCoreCheck<Suspects> {
 public:
  Topics topics() const override { return {Topic::Dependence}; }

  void on_flag_seen(const Core& core, const Dependence& flag, bool) override { suspect(core, flag); }

  void on_dependence(const Core& core, const Dependence& dependence) override {
    if (!dependence.ordered && !is_within_core(dependence) && !is_line_fill(dependence) &&
        severity_if_unordered(dependence))
      suspect(core, dependence);
  }

  void on_launch_end(const machine::Launch& launch) override {
    const machine::FlagWords& flags = launch.scheduler().flag_words();
    const auto polls = [&](const PastAccess& access) {
      return access.kind != AccessKind::Write && flags.is_poll(access.site);
    };
    // A core that uses an atomic's result expects any order.
    const auto is_used = [&](const PastAccess& atomic) {
      return launch.cores()[atomic.core]->engine().polls().has_used_result_of(atomic.site);
    };
    // A read beside equal stores has the same cause as their race.
    std::set<diag::Site> racing_stores, blamed;
    for (const auto& core : launch.cores())
      for (const Suspect& pair : state(*core).found)
        if (both_store(pair)) racing_stores.insert({pair.first.site, pair.second.site});
    for (const auto& core : launch.cores()) {
      for (const Suspect& pair : state(*core).found) {
        if ((pair.only_repeats && racing_stores.contains(pair.first.site)) || polls(pair.first) ||
            polls(pair.second))
          continue;
        const bool atomics = pair.first.kind == AccessKind::Atomic && pair.second.kind == AccessKind::Atomic;
        if (atomics && (is_used(pair.first) || is_used(pair.second))) continue;
        if (report_pair(*core, pair) == Severity::Error) blamed.insert({pair.first.site, pair.second.site});
      }
    }
    for (const auto& [load, store] : flags.late_rivals())
      report(*launch.cores()[load.core], FindingKind::Unchecked, Severity::Warning, load.site, store.site,
             "more than one core can end this wait, and what follows it was checked against only the first")
          .label({store.site, "this store came later, but could have come first", store.pipe,
                  launch.cores()[store.core]->name()})
          .fix("wait for every core whose data is read afterwards");
    for (const auto& [first, second, space, begin, end] : launch.scheduler().store_values().differences()) {
      const bool one_agent = first.agent == second.agent && first.program == second.program;
      if (!one_agent && !(first.orders_by_hand && second.orders_by_hand) && !blamed.contains(first.site) &&
          !blamed.contains(second.site))
        report_pair(*launch.cores()[second.core], {first, second, space, begin, end, 1, false});
    }
  }

 private:
  // Neither came first, so both orders are one cause.
  void suspect(const Core& core, const Dependence& dependence) {
    const bool swap =
        dependence.earlier.kind == AccessKind::Read ||
        (dependence.earlier.kind == AccessKind::Atomic && dependence.later.kind == AccessKind::Write);
    const PastAccess& first = swap ? dependence.later : dependence.earlier;
    const PastAccess& second = swap ? dependence.earlier : dependence.later;
    Suspects& own = state(core);
    const auto [entry, added] = own.index.try_emplace({first.site, second.site}, own.found.size());
    if (added) own.found.push_back({first, second, dependence.space, dependence.begin, dependence.end});
    Suspect& pair = own.found[entry->second];
    ++pair.count;
    pair.only_repeats = pair.only_repeats && core.launch().scheduler().store_values().is_harmless(dependence);
  }

  static Severity severity_of(const machine::Launch& launch, const Suspect& pair) {
    if (pair.only_repeats) return Severity::Advice;
    if (!both_store(pair)) return Severity::Error;
    return severity_of_stores(launch, pair.first, pair.second);
  }

  static Severity report_pair(const Core& core, const Suspect& pair) {
    const machine::Launch& launch = core.launch();
    const PastAccess &first = pair.first, &second = pair.second;
    const Severity severity = severity_of(launch, pair);
    const bool unawaited = first.block == second.block && second.kind == AccessKind::Read &&
                           first.origin == isa::Origin::UnawaitedMatmul;
    diag::FindingDraft draft =
        core.findings().count(unawaited ? FindingKind::MatmulMisuse : FindingKind::Race, severity,
                              {severity == Severity::Error ? "race across cores" : diag::name_of(severity),
                               second.site, first.site},
                              core.name());
    if (!draft) return severity;
    draft->count = pair.count;
    label_race(draft, launch, {first, second, pair.space, pair.begin, pair.end, false, {}}, first, second);
    if (unawaited) {
      draft->message = fmt::format("`{}` reads C before `WaitIterateAll` has waited for it", second.name);
      draft.fix("pass true for `waitIterateAll`, and call `WaitIterateAll` before the read");
      return severity;
    }
    describe(draft, launch, pair);
    if (severity == Severity::Warning)
      draft.note("both seemed to store the same values; `--threads 1` compares them exactly");
    if (severity == Severity::Advice)
      draft.note(pair.only_repeats ? "the store repeats bytes that are already there, so it only wastes work"
                                   : kEqualValuesNote);
    return severity;
  }

  static void describe(diag::FindingDraft& draft, const machine::Launch& launch, const Suspect& pair) {
    const PastAccess &first = pair.first, &second = pair.second;
    const bool programs = first.program != second.program;
    draft->message = race_headline(first, second, pair.space,
                                   programs                      ? " in another program"
                                   : first.block == second.block ? " on another core"
                                                                 : " in another block");
    if (programs) {
      draft.note(fmt::format("the two are in programs {} and {}, which may run side by side",
                             first.program - 1, second.program - 1));
    } else {
      draft.note(fmt::format("the two are in blocks {} and {}, on {} and {}", first.block, second.block,
                             launch.cores()[first.core]->name(), launch.cores()[second.core]->name()));
    }
    if (first.kind == AccessKind::Atomic || second.kind == AccessKind::Atomic)
      draft.note("an atomic update is safe only against other atomic updates of the same operation and type");
    if (programs) return void(draft.fix("give each program its own elements, or use two launches"));
    // Of pipe V, only SIMT threads reach GM.
    if (first.pipe == Pipe::V && second.pipe == Pipe::V && pair.space == Space::GM)
      return void(draft.fix(kOrderBlocksFix));
    draft.fix(
        fmt::format("{}order the cores: `CrossCoreSetFlag` on PIPE_{} after the first access and "
                    "`CrossCoreWaitFlag` before the second, or `SyncAll`",
                    second.kind != AccessKind::Read ? "give each core its own bytes, or " : "",
                    first.pipe == Pipe::S ? Pipe::MTE3 : first.pipe));
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_race_across_cores_check() {
  return std::make_unique<RaceAcrossCoresCheck>();
}

}  // namespace jumar::check
