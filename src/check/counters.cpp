// Checks the cross-core flags, which are counters that hold 0 to 15.
//
// When wait n takes set n, set n + 15 may follow; so each set must be ordered after the wait 15 before it,
// or some timing overflows the counter. The setter's clock at the set tells whether it is.
#include <deque>
#include <mutex>

#include "check/factories.h"
#include "check/per_core.h"
#include "machine/pipes/engine.h"

namespace jumar::check {
namespace {

using isa::FenceKind;
using machine::Core;

constexpr size_t kCounterLimit = 15;

struct Set {
  diag::Site site;
  isa::Fence fence;
  machine::Clock clock;
  bool taken = false;
};

struct Wait {
  uint32_t sequence;
  Pipe pipe;
  diag::Site site;
};

struct State {
  std::map<uint32_t, Set> sets;                                 // by sequence number
  std::map<std::pair<bool, uint32_t>, std::deque<Wait>> waits;  // the last few, by mode 4 or not, and id
};

class CounterCheck final : public PerCoreCheck<State> {
 public:
  Topics topics() const override { return {Topic::Wake}; }

  // Blocks that share a core cannot tell what the one before has waited for.
  void on_block_begin(const Core& core) override { state(core).waits.clear(); }

  void on_signal(const Core& core, const machine::Op& op, const isa::Fence& fence) override {
    if (fence.origin != isa::FenceOrigin::User) return;
    constexpr size_t kRemembered = 4096;
    const std::scoped_lock lock(mutex_);
    std::map<uint32_t, Set>& sets = state(core).sets;
    sets.emplace(op.sequence, Set{op.site, fence, core.engine().ordering().clock(fence.from)});
    if (sets.size() > kRemembered && sets.begin()->second.taken) sets.erase(sets.begin());
  }

  void on_wake(const Core& core, const machine::Op& op, const isa::Fence& fence,
               const machine::Token& token) override {
    if (fence.kind != FenceKind::Await || fence.origin != isa::FenceOrigin::User) return;
    const std::scoped_lock lock(mutex_);
    std::deque<Wait>& waits = state(core).waits[{fence.scope == isa::Scope::Peer, fence.id}];
    if (!waits.empty()) check_one_pipe_waits(core, op, fence, waits.back());
    const Set* last = nullptr;
    // A counter that needs several setters rises only when the last has set.
    bool held_back = waits.size() < kCounterLimit;
    for (const machine::OpRef& signal : token.signals()) {
      const auto found = state(signal.core).sets.find(signal.sequence);
      if (found == state(signal.core).sets.end()) continue;
      found->second.taken = true;
      last = &found->second;
      held_back =
          held_back ||
          last->clock.known(core.engine().ordering().agent(), waits.front().pipe) >= waits.front().sequence ||
          knows_a_later_op(*last, core, waits.front());
    }
    if (last && !held_back)
      report(core, FindingKind::EventMisuse, Severity::Error, last->site, op.site,
             "cross-core flag {} may be set more than 15 times before it is waited for", last->fence.id)
          .here("nothing holds this back", last->fence.from)
          .label({op.site, "the wait", fence.to, core.name()})
          .note("the counter has four bits; a chip aborts or hangs when it overflows")
          .fix("have the waiting core set a flag back, and wait for that at least every 15 sets");
    waits.push_back({op.sequence, fence.to, op.site});
    if (waits.size() > kCounterLimit) waits.pop_front();
  }

  void on_launch_end(const machine::Launch& launch) override {
    if (!launch.completed()) return;
    for (const auto& core : launch.cores())
      for (const auto& [sequence, set] : state(*core).sets)
        if (!set.taken)
          report(*core, FindingKind::EventMisuse, Severity::Warning, set.site, {},
                 "cross-core flag {} is set more often than it is waited for", set.fence.id)
              .here("nothing waits for this", set.fence.from)
              .note("the count outlives the kernel, so the next kernel's wait may pass too early");
  }

 private:
  // A count names no pipe, so of two pipes that wait at once either may take it.
  void check_one_pipe_waits(const Core& core, const machine::Op& op, const isa::Fence& fence,
                            const Wait& previous) {
    const machine::Ordering& ordering = core.engine().ordering();
    if (previous.pipe == fence.to || previous.pipe == Pipe::S ||
        ordering.clock(fence.to).known(ordering.agent(), previous.pipe) >= previous.sequence)
      return;
    report(core, FindingKind::EventMisuse, Severity::Warning, op.site, previous.site,
           "two pipes may wait for cross-core flag {} at the same time", fence.id)
        .here("this may take the count that is meant for the other", fence.to)
        .label({previous.site, "the other wait", previous.pipe, core.name()})
        .fix("give each pipe its own flag, or order the two waits");
  }

  // A wait that holds up the scalar unit comes before all that its core issues later.
  static bool knows_a_later_op(const Set& set, const Core& waiter, const Wait& wait) {
    return wait.pipe == Pipe::S && set.clock.latest(waiter.engine().ordering().agent()) >= wait.sequence;
  }

  std::mutex mutex_;  // a waiter looks at the sets of cores on other threads
};

}  // namespace

std::unique_ptr<machine::Observer> make_counter_check() { return std::make_unique<CounterCheck>(); }

}  // namespace jumar::check
