// Finds accesses to the same bytes that no fence orders, however the pipes and cores happen to be timed.
#include "check/factories.h"
#include "check/fence_text.h"
#include "check/harmless_stores.h"
#include "check/per_core.h"
#include "check/race_rules.h"
#include "jumar/abi/matmul.h"
#include "machine/bounds.h"
#include "machine/buffer_table.h"
#include "machine/last_dump.h"
#include "machine/ordering.h"

namespace jumar::check {
namespace {

using isa::AccessKind;
using isa::FenceKind;
using machine::Core;
using machine::Dependence;
using machine::PastAccess;

constexpr std::string_view kWithinCore = "race within a core";
constexpr std::string_view kAcrossCores = "race across cores";

struct PastFence {
  machine::Op op;
  isa::Fence fence{};
};

// A race between the pipes of one core, whose fix can be written once the kernel's event ids are known.
struct PendingFix {
  diag::FindingDraft draft;
  diag::Site before;
  Pipe from, to;
};

struct State {
  std::array<PastFence, 16> recent_fences;
  size_t fence_count = 0;
  FenceWriter writer;
  StoreDigests stores;
  std::vector<PendingFix> fixes;
  std::set<diag::Site> polling_sites;
  diag::FindingLog across_cores;   // held back until it is known which loads are polls
  RepeatedStores repeated_stores;  // of the whole group, on its first core
};

std::string actor(const PastAccess& access) {
  return access.pipe == Pipe::S ? fmt::format("a {}", access.name) : fmt::format("`{}`", access.name);
}
const char* verb(const PastAccess& access) { return access.kind == AccessKind::Read ? "read" : "write"; }

std::string headline(const PastAccess& first, const PastAccess& second, Space space, std::string_view where) {
  return fmt::format("{} may {} {} before {}{} has finished {} it", actor(second),
                     second.kind == AccessKind::Read ? "read" : "overwrite", space, actor(first), where,
                     first.kind == AccessKind::Read ? "reading" : "writing");
}

// One page of the manual puts a fill of L1 on MTE2 and another on MTE1, and the vendor's dav-3510 programs
// fence it either way.
bool is_disputed_fill(const Core& core, const Dependence& dependence) {
  constexpr std::string_view kFill = "Fill";
  return core.arch() == Arch::Dav3510 && dependence.space == Space::L1 && dependence.earlier.name == kFill &&
         (dependence.later.pipe == Pipe::MTE1 || dependence.later.name == kFill);
}

class RaceCheck final : public PerCoreCheck<State> {
 public:
  void on_block_begin(Core& core) override { follow(core, machine::Topic::QueueFence); }

  void on_fence(Core& core, const machine::Op& op, const isa::Fence& fence) override {
    State& own = state(core);
    if (fence.kind == FenceKind::SetFlag)
      own.recent_fences[own.fence_count++ % own.recent_fences.size()] = {op, fence};
    own.writer.note(fence);
  }

  void on_execute(Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    if (core.launch().group_size() > 1) repeated_stores(core).watch(core, op, instruction);
    if (instruction.pipe == Pipe::MTE3 || instruction.pipe == Pipe::FIX)
      state(core).stores.note(op, instruction);
  }

  void on_poll(Core& core, diag::Site site) override { state(core).polling_sites.insert(site); }

  void on_flag_seen(Core& core, const machine::Op& load, const isa::Access& access, Pipe pipe,
                    machine::ScalarPath path, machine::OpRef store, diag::Site store_site) override {
    if (path == machine::ScalarPath::Volatile || path == machine::ScalarPath::Bypass) return;
    const std::string& other = core.launch().cores()[store.core]->name();
    diag::FindingDraft draft = state(core).across_cores.add(
        FindingKind::Race, Severity::Error, {kAcrossCores, load.site, store_site}, core.name(),
        "this may read GM before another core has finished writing it");
    if (!draft) return;
    draft->possible_poll = load.site;
    draft
        .here(fmt::format("pipe {} reads {}", pipe,
                          machine::describe_bytes(Space::GM, access.region.low(), access.region.high())),
              pipe)
        .label({store_site, fmt::format("{} writes some of those bytes here", other), {}, other})
        .fix("order the cores with `CrossCoreSetFlag` and `CrossCoreWaitFlag`, or with `SyncAll`");
  }

  void on_dependence(Core& core, const Dependence& dependence) override {
    if (dependence.ordered) return;
    const PastAccess &earlier = dependence.earlier, &later = dependence.later;
    const bool same_core = earlier.core == later.core && earlier.block == later.block;
    const std::optional<Severity> severity = severity_if_unordered(dependence);
    if (!severity) {
      if (earlier.kind == AccessKind::Atomic && later.kind == AccessKind::Atomic)
        note_float_atomics(core, dependence);
    } else if (same_core) {
      report_within_core(core, dependence,
                         is_disputed_fill(core, dependence) ? Severity::Warning : *severity);
    } else if (earlier.block == later.block && (repeated_stores(core).changed_nothing(earlier) ||
                                                repeated_stores(core).changed_nothing(later))) {
      report_repeated_store(core, dependence);
    } else {
      const bool same_values =
          state(core).stores.same(later.sequence, state(earlier.core).stores, earlier.sequence);
      report_across_cores(core, dependence, same_values ? Severity::Advice : *severity);
    }
  }

  void on_launch_end(machine::Launch& launch) override {
    FenceWriter writer;
    std::set<diag::Site> polling;
    for (const auto& core : launch.cores()) {
      writer.merge(state(*core).writer, core->buffers());
      polling.merge(state(*core).polling_sites);
    }
    for (const auto& core : launch.cores()) {
      for (PendingFix& fix : state(*core).fixes)
        fix.draft.edit({diag::Edit::Action::InsertBefore, fix.before, writer.lines(fix.from, fix.to)});
      state(*core).across_cores.erase_if([&](const diag::Cause& cause) {
        return polling.contains(cause.site) || polling.contains(cause.other);
      });
      core->findings().merge(state(*core).across_cores);
    }
  }

 private:
  static void label_both(diag::FindingDraft& draft, Core& core, const Dependence& dependence,
                         const PastAccess& first, const PastAccess& second) {
    const auto& cores = core.launch().cores();
    draft->labels.front() = {second.site,
                             fmt::format("pipe {} {}s the same bytes", second.pipe, verb(second)),
                             second.pipe, cores[second.core]->name()};
    draft.label({first.site,
                 fmt::format("pipe {} {}s {} here", first.pipe, verb(first),
                             machine::describe_bytes(dependence.space, dependence.begin, dependence.end)),
                 first.pipe, cores[first.core]->name()});
    for (const PastAccess* access : {&second, &first})
      if (access->call != access->site)
        draft.label({access->call, "the function is called here", access->pipe, cores[access->core]->name()});
    if (dependence.space != Space::GM) draft.buffer(cores[second.core]->buffers()[second.buffer].site);
  }

  void report_within_core(Core& core, const Dependence& dependence, Severity severity) {
    // A pipe that was waiting may have run the two against program order.
    const bool in_order = dependence.earlier.sequence <= dependence.later.sequence;
    const PastAccess& first = in_order ? dependence.earlier : dependence.later;
    const PastAccess& second = in_order ? dependence.later : dependence.earlier;
    const auto& dump = core.block_state<machine::LastDump>();
    const bool across_dump =
        severity == Severity::Error && first.sequence <= dump.sequence && dump.sequence < second.sequence;
    if (across_dump) severity = Severity::Warning;
    const std::string_view rule = across_dump                    ? "race across a dump"
                                  : severity == Severity::Advice ? "distant race within a pipe"
                                                                 : kWithinCore;
    diag::FindingDraft draft =
        core.findings().count(FindingKind::Race, severity, {rule, second.call, first.call}, core.name());
    if (!draft) return;
    draft->message = headline(first, second, dependence.space, "");
    label_both(draft, core, dependence, first, second);
    label_near_misses(draft, core, first, second);
    if (across_dump) draft.label({dump.site, "only this dump waits between the two", {}, core.name()});
    if (first.pipe == second.pipe)
      draft.note("a pipe starts its instructions in order, but may start one before the last has finished");
    if (severity == Severity::Advice)
      draft.note(
          "more than 32 instructions of the pipe lie between the two, so a chip is unlikely to show this");
    if (first.pipe == Pipe::M && second.pipe == Pipe::M)
      draft.note("the hardware orders Mmads only when (m/16)*(n/16) is at least 10");
    if (dependence.space == Space::L0C && core.arch() == Arch::Dav2002 && first.pipe != second.pipe)
      draft.note("on dav-2002 the vector pipe performs copies from L0C to UB");
    if (core.kind() != CoreKind::Cube && machine::Ordering::auto_sync_covers(first.pipe, second.pipe))
      draft.note(
          "the vendor's compiler adds no fence here: automatic sync is off, or does not cover this call");
    draft.fix(first.pipe == second.pipe
                  ? fmt::format("put {} between the two", name_of_fence(first.pipe, second.pipe))
                  : fmt::format("make {} wait for {} with {}", second.pipe, first.pipe,
                                name_of_fence(first.pipe, second.pipe)));
    state(core).fixes.push_back({draft, second.call, first.pipe, second.pipe});
  }

  // Points at the fence that the author most likely thought was enough.
  void label_near_misses(diag::FindingDraft& draft, Core& core, const PastAccess& first,
                         const PastAccess& second) {
    const PastFence* too_early = nullptr;
    const PastFence* wrong_pipe = nullptr;
    for (const PastFence& past : state(core).recent_fences) {
      const isa::Fence& fence = past.fence;
      if (fence.kind != FenceKind::SetFlag || fence.from != first.pipe ||
          fence.origin == isa::FenceOrigin::Library || !past.op.site)
        continue;
      const uint32_t at = past.op.sequence;
      if (fence.to == second.pipe && at < first.sequence && at + 4 >= first.sequence &&
          (!too_early || at > too_early->op.sequence))
        too_early = &past;
      if (fence.to != second.pipe && at > first.sequence && at < second.sequence &&
          (!wrong_pipe || at < wrong_pipe->op.sequence))
        wrong_pipe = &past;
    }
    if (first.pipe == second.pipe) return;
    if (too_early) {
      draft.label({too_early->op.site,
                   fmt::format("this lets {} go before {} is done", second.pipe, actor(first)), first.pipe,
                   core.name()});
    } else if (wrong_pipe) {
      draft.label({wrong_pipe->op.site,
                   fmt::format("this makes {} wait for {}, but not {}", wrong_pipe->fence.to, first.pipe,
                               second.pipe),
                   first.pipe, core.name()});
    }
  }

  RepeatedStores& repeated_stores(const Core& core) {
    return state(*core.launch().cores_of(core.group()).front()).repeated_stores;
  }

  void report_repeated_store(Core& core, const Dependence& dependence) {
    const PastAccess &first = dependence.earlier, &second = dependence.later;
    diag::FindingDraft draft = state(core).across_cores.count(
        FindingKind::Race, Severity::Warning, {"repeated store", second.site, first.site}, core.name());
    if (!draft) return;
    draft->message = headline(first, second, dependence.space, " on another core");
    label_both(draft, core, dependence, first, second);
    draft
        .note(
            "the store repeats bytes that are already there, so this run's result does not depend on the "
            "order")
        .fix("if both vector cores do the same work, give each its own part, or declare `__mix__(1, 1)`");
  }

  void report_across_cores(Core& core, const Dependence& dependence, Severity severity) {
    // Neither came first, so name the writer first; both orders are then one cause.
    const bool swap = dependence.earlier.kind == AccessKind::Read;
    const PastAccess& first = swap ? dependence.later : dependence.earlier;
    const PastAccess& second = swap ? dependence.earlier : dependence.later;
    const bool unawaited = first.block == second.block && second.kind == AccessKind::Read &&
                           std::string_view(first.name) == abi::cube::matmul::kUnawaitedStore;
    diag::FindingDraft draft = state(core).across_cores.count(
        unawaited ? FindingKind::MatmulMisuse : FindingKind::Race, severity,
        {severity == Severity::Error ? kAcrossCores : diag::name_of(severity), second.site, first.site},
        core.name());
    if (!draft) return;
    if (unawaited) {
      draft->message = fmt::format("`{}` reads C before `WaitIterateAll` has waited for it", second.name);
      label_both(draft, core, dependence, first, second);
      return void(draft.fix("pass true for `waitIterateAll`, and call `WaitIterateAll` before the read"));
    }
    draft->message = headline(first, second, dependence.space,
                              first.block == second.block ? " on another core" : " in another block");
    label_both(draft, core, dependence, first, second);
    draft.note(fmt::format("the two are in blocks {} and {}, on {} and {}", first.block, second.block,
                           core.launch().cores()[first.core]->name(),
                           core.launch().cores()[second.core]->name()));
    if (first.kind == AccessKind::Atomic || second.kind == AccessKind::Atomic)
      draft.note("an atomic update is safe only against other atomic updates");
    if (severity == Severity::Warning) draft.note("this is harmless if both store the same values");
    if (severity == Severity::Advice)
      draft.note("both stored the same values in this run, so it only wastes work");
    const bool both_write = second.kind != AccessKind::Read;
    draft.fix(
        fmt::format("{}order the cores: `CrossCoreSetFlag` on PIPE_{} after the first access and "
                    "`CrossCoreWaitFlag` before the second, or `SyncAll`",
                    both_write ? "give each core its own bytes, or " : "",
                    first.pipe == Pipe::S ? Pipe::MTE3 : first.pipe));
  }

  static void note_float_atomics(Core& core, const Dependence& dependence) {
    const DataType type = dependence.later.type;
    if (type != DataType::Half && type != DataType::BFloat16 && type != DataType::Float) return;
    if (!dependence.later.sums || !dependence.earlier.sums) return;
    report(core, FindingKind::OrderDependent, Severity::Advice, dependence.later.site, {},
           "floats are added to the same bytes in no fixed order, so the result's last bits vary "
           "from run to run")
        .here("the atomic add", dependence.later.pipe)
        .fix(
            "if results must repeat exactly, order the adds with flags or barriers, or sum per-core results "
            "afterwards");
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_race_check() { return std::make_unique<RaceCheck>(); }

}  // namespace jumar::check
