// One missing fence makes a race of every pair of accesses that it should have parted. This finds which races
// share one, by where they stand in the order that ran.
//
// Within a core, the fence that fixes a race stands just before its later access. It also fixes every race of
// the same two pipes that spans that point. Between cores, a core's work in GM falls into stretches of loads
// and stretches of stores, and one barrier parts all of one stretch from all of another.
#include "diag/shared_causes.h"

#include <algorithm>

#include "check/factories.h"
#include "check/per_core.h"
#include "check/race_rules.h"

namespace jumar::check {
namespace {

using machine::Core;
using machine::Op;
using machine::PastAccess;

// Races in later stretches are reported one by one.
constexpr size_t kMostStretches = 1 << 12;

struct State {
  std::array<std::array<Op, kPipeCount>, kPipeCount> last_fence;  // that is missing, from and to
  std::vector<Op> stretches;                                      // the first access of each
  std::optional<bool> is_storing;
  Op last_issued;
  std::map<std::pair<diag::Site, diag::Site>, diag::MissingFence> noted;  // spares the table's lock
};

class SharedCauseTracker final : public PerCoreCheck<State> {
 public:
  Topics topics() const override { return {Topic::Issue, Topic::Dependence}; }

  void on_block_begin(const Core& core) override { state(core).is_storing.reset(); }
  void on_signal(const Core& core, const Op&, const isa::Fence&) override { state(core).is_storing.reset(); }

  void on_issue(const Core& core, const Op& op, const isa::Instruction& instruction) override {
    state(core).last_issued = op;
    for (const isa::Access& access : instruction.footprint) note_access(state(core), op, access);
  }
  void on_scalar(const Core& core, const Op& op, const isa::Access& access, machine::ScalarPath) override {
    note_access(state(core), op, access);
  }

  void on_dependence(const Core& core, const machine::Dependence& dependence) override {
    if (dependence.ordered || !severity_if_unordered(dependence)) return;
    const PastAccess &earlier = dependence.earlier, &later = dependence.later;
    const diag::MissingFence fence = earlier.core == later.core && earlier.block == later.block
                                         ? within_core(earlier, later)
                                         : across_cores(dependence);
    if (std::exchange(state(core).noted[{earlier.site, later.site}], fence) != fence)
      diag::note_missing_fence(earlier.site, later.site, fence);
  }

 private:
  static void note_access(State& own, const Op& op, const isa::Access& access) {
    if (access.place.space != Space::GM || own.stretches.size() == kMostStretches) return;
    if (std::exchange(own.is_storing, access.writes()) != access.writes()) own.stretches.push_back(op);
  }

  diag::MissingFence within_core(const PastAccess& one, const PastAccess& other) {
    const bool in_order = one.sequence <= other.sequence;
    const PastAccess &first = in_order ? one : other, &second = in_order ? other : one;
    Op& fence = state(first.core).last_fence[index_of(first.pipe)][index_of(second.pipe)];
    // An access of a vector function has a line of its own, but the fence must stand before the call.
    const Op& issued = state(first.core).last_issued;
    if (fence.sequence <= first.sequence || fence.sequence > second.sequence)
      fence = issued.sequence == second.sequence ? issued : Op{second.sequence, second.site};
    return {{}, fence.site, first.pipe, second.pipe};
  }

  diag::MissingFence across_cores(const machine::Dependence& dependence) {
    const bool loads_first = dependence.earlier.kind == isa::AccessKind::Read;
    const PastAccess& load = loads_first ? dependence.earlier : dependence.later;
    const PastAccess& store = loads_first ? dependence.later : dependence.earlier;
    // Two stores to the same bytes are more often a fault in the tiling, and each its own.
    if (load.kind != isa::AccessKind::Read || dependence.space != Space::GM) return {store.site, load.site};
    return {stretch_of(store), stretch_of(load)};
  }

  diag::Site stretch_of(const PastAccess& access) {
    const std::vector<Op>& stretches = state(access.core).stretches;
    const auto next = std::ranges::upper_bound(stretches, access.sequence, {}, &Op::sequence);
    const bool is_known =
        next != stretches.begin() && (next != stretches.end() || stretches.size() < kMostStretches);
    // A function that loads and stores starts two stretches, and belongs to neither alone.
    return is_known && next[-1].sequence != access.sequence ? next[-1].site : access.site;
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_shared_cause_tracker() {
  return std::make_unique<SharedCauseTracker>();
}

}  // namespace jumar::check
