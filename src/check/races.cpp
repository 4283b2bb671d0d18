// Finds one core's accesses to the same bytes that no fence orders, however its pipes happen to be timed.
#include "check/factories.h"
#include "check/fence_text.h"
#include "check/per_core.h"
#include "check/race_rules.h"
#include "check/race_text.h"
#include "machine/last_dump.h"
#include "machine/order/ordering.h"
#include "machine/order/thread_flags.h"

namespace jumar::check {
namespace {

using diag::Leniency;
using isa::AccessKind;
using isa::FenceKind;
using machine::Core;
using machine::Dependence;
using machine::PastAccess;

constexpr std::string_view kWithinCore = "race within a core";
constexpr std::string_view kEqualStores = "equal stores within a core";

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
  std::vector<PendingFix> fixes;
};

bool is_disputed_fill(const Core& core, const Dependence& dependence) {
  return core.has("disputed_fill") && dependence.space == Space::L1 &&
         dependence.earlier.opcode == Opcode::Fill &&
         (dependence.later.pipe == Pipe::MTE1 || dependence.later.opcode == Opcode::Fill);
}

class RaceCheck final : public PerCoreCheck<State> {
 public:
  Topics topics() const override { return {Topic::Fence, Topic::Dependence, Topic::QueueFence}; }

  void on_fence(const Core& core, const machine::Op& op, const isa::Fence& fence) override {
    State& own = state(core);
    if (fence.kind == FenceKind::SetFlag)
      own.recent_fences[own.fence_count++ % own.recent_fences.size()] = {op, fence};
    own.writer.note(fence);
  }

  void on_dependence(const Core& core, const Dependence& dependence) override {
    if (dependence.ordered || is_line_fill(dependence)) return;
    if (severity_if_unordered(dependence)) {
      if (is_within_core(dependence) && !is_wait_for_threads(core, dependence))
        report_within_core(core, dependence);
    } else if (dependence.earlier.kind == AccessKind::Atomic && dependence.later.kind == AccessKind::Atomic) {
      note_float_atomics(core, dependence);
    }
  }

  void on_launch_end(const machine::Launch& launch) override {
    FenceWriter writer;
    for (const auto& core : launch.cores()) writer.merge(state(*core).writer, core->buffers());
    for (const auto& core : launch.cores())
      for (PendingFix& fix : state(*core).fixes)
        fix.draft.edit({diag::Edit::Action::InsertBefore, fix.before,
                        writer.lines(arch::architecture(launch.spec().soc->arch), fix.from, fix.to)});
  }

 private:
  static bool is_wait_for_threads(const Core& core, const Dependence& dependence) {
    const bool load_first = dependence.earlier.pipe == Pipe::S;
    const PastAccess &load = load_first ? dependence.earlier : dependence.later,
                     &store = load_first ? dependence.later : dependence.earlier;
    return dependence.space == Space::GM && store.pipe == Pipe::V &&
           core.registers<machine::WaitsBesideThreads>().include(load.site);
  }

  // Dependences through GM are announced between rounds, when the stores have been compared.
  static bool store_equal_values(const Core& core, const Dependence& dependence) {
    return dependence.space == Space::GM && dependence.earlier.kind == AccessKind::Write &&
           dependence.later.kind == AccessKind::Write &&
           severity_of_stores(core.launch(), dependence.earlier, dependence.later) == Severity::Advice;
  }

  void report_within_core(const Core& core, const Dependence& dependence) {
    // A pipe that was waiting may have run the two against program order.
    const bool in_order = dependence.earlier.sequence <= dependence.later.sequence;
    const PastAccess& first = in_order ? dependence.earlier : dependence.later;
    const PastAccess& second = in_order ? dependence.later : dependence.earlier;
    const auto& dump = core.block_state<machine::LastDump>();
    std::optional<Leniency> leniency =
        is_disputed_fill(core, dependence) ? Leniency::DisputedFill : leniency_of(dependence);
    const bool across_dump = !leniency && first.sequence <= dump.sequence && dump.sequence < second.sequence;
    if (across_dump) leniency = Leniency::RaceAcrossDump;
    const bool equal = store_equal_values(core, dependence);
    Severity severity = equal ? Severity::Advice : leniency ? diag::severity_of(*leniency) : Severity::Error;
    // The history forgets the earlier store, which may still land after a third. So this is more than advice.
    const bool equal_on_chip = severity == Severity::Error && dependence.stores_same_values &&
                               (dependence.space == Space::UB || dependence.space == Space::L1);
    if (equal_on_chip) severity = Severity::Warning;
    const std::string_view rule = equal || equal_on_chip         ? kEqualStores
                                  : across_dump                  ? "race across a dump"
                                  : severity == Severity::Advice ? "distant race within a pipe"
                                                                 : kWithinCore;
    diag::FindingDraft draft =
        core.findings().count(FindingKind::Race, severity, {rule, second.call, first.call}, core.name());
    if (!draft) return;
    draft->message = race_headline(first, second, dependence.space, "");
    label_race(draft, core.launch(), dependence, first, second);
    label_near_misses(draft, core, first, second);
    if (across_dump) draft.label({dump.site, "only this dump waits between the two", {}, core.name()});
    if (first.pipe == second.pipe)
      draft.note("a pipe starts its instructions in order, but may start one before the last has finished");
    if (equal) {
      draft.note(kEqualValuesNote);
    } else if (equal_on_chip) {
      draft.note("not an error: in this run both stored the same values");
    } else if (leniency) {
      draft.note(diag::note_on(*leniency));
    }
    if (first.pipe == Pipe::M && second.pipe == Pipe::M)
      draft.note(fmt::format("the hardware orders Mmads only when (m/16)*(n/16) is at least {}",
                             core.architecture().number("mmad_ordering_fractals")));
    if (dependence.space == Space::L0C && core.architecture().coupled && first.pipe != second.pipe)
      draft.note(fmt::format("on {} the vector pipe performs copies from L0C to UB", core.arch()));
    if (core.kind() != CoreKind::Cube && machine::Ordering::auto_sync_covers(first.pipe, second.pipe)) {
      const std::string& origin = core.launch().spec().auto_sync_origin;
      draft.note("the vendor's compiler adds no fence here: automatic sync is " +
                 (core.launch().auto_sync() || origin.empty()
                      ? "off, does not cover this call, or is prevented by a function that is not inline"
                      : "switched off by " + origin));
    }
    draft.fix(first.pipe == second.pipe
                  ? fmt::format("put {} between the two",
                                name_of_fence(core.architecture(), first.pipe, second.pipe))
                  : fmt::format("make {} wait for {} with {}", second.pipe, first.pipe,
                                name_of_fence(core.architecture(), first.pipe, second.pipe)));
    state(core).fixes.push_back({draft, second.call, first.pipe, second.pipe});
  }

  // Points at the fence that the author most likely thought was enough.
  void label_near_misses(diag::FindingDraft& draft, const Core& core, const PastAccess& first,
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

  static void note_float_atomics(const Core& core, const Dependence& dependence) {
    const DataType type = dependence.later.type;
    if (type != DataType::Half && type != DataType::BFloat16 && type != DataType::Float) return;
    if (dependence.later.atomic > abi::Atomic::Add || dependence.earlier.atomic > abi::Atomic::Add) return;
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
