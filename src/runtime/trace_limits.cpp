#include "runtime/trace_limits.h"

#include <atomic>
#include <utility>

#include "base/text.h"
#include "machine/core.h"
#include "machine/launch.h"

namespace jumar::runtime {
namespace {

using machine::Core;
using machine::Op;

class TraceLimit final : public machine::Observer {
 public:
  explicit TraceLimit(uint64_t most_ops) : most_ops_(most_ops) {}

  Topics topics() const override { return {Topic::Issue, Topic::Fence}; }

  void on_launch_begin(const machine::Launch& launch) override { counted_.resize(launch.cores().size()); }
  void on_block_begin(const Core& core) override { follow(core, machine::Topic::QueueFence); }
  void on_issue(const Core& core, const Op& op, const isa::Instruction&) override { count(core, op); }
  void on_fence(const Core& core, const Op& op, const isa::Fence&) override { count(core, op); }

 private:
  // Cores add to the total in batches, so that threads seldom meet there.
  static constexpr uint32_t kBatch = 1024;

  void count(const Core& core, const Op& op) {
    uint32_t& counted = counted_[core.index()];
    if (op.sequence < counted + kBatch) return;
    const uint32_t batch = op.sequence - std::exchange(counted, op.sequence);
    if ((total_ += batch) <= most_ops_) return;
    core.findings()
        .add(FindingKind::Unsupported, Severity::Error, {"trace limit", op.site, {}}, core.name(),
             "this launch is too long to profile: over {} instructions and fences", most_ops_)
        .fix("profile a smaller input, raise `--trace-limit`, or check it with `jumar run`");
    core.abort_launch();
  }

  uint64_t most_ops_;
  std::vector<uint32_t> counted_;  // each core's last op that is in the total
  std::atomic<uint64_t> total_ = 0;
};

}  // namespace

std::unique_ptr<machine::Observer> make_trace_limit(uint64_t most_ops) {
  return std::make_unique<TraceLimit>(most_ops);
}

bool TimelineRoom::admit(const std::string& name, const timing::Trace& launch, uint64_t trace_limit) {
  constexpr uint64_t kMostLaunches = 32;
  // A step of a timeline takes far more memory than one of a trace, here and in the viewer.
  const uint64_t most_steps = trace_limit / 10;
  uint64_t steps = steps_;
  for (const timing::CoreTrace& core : launch.cores) steps += core.steps.size();
  if (launches_ < kMostLaunches && steps <= most_steps) {
    ++launches_;
    steps_ = steps;
    return true;
  }
  if (!std::exchange(has_refused_, true))
    fmt::print(
        stderr,
        "jumar: a timeline holds {} launches and {} instructions and fences, a tenth of --trace-limit; "
        "it leaves out a launch of `{}`, and later ones that do not fit\n",
        kMostLaunches, most_steps, base::printable(name));
  return false;
}

}  // namespace jumar::runtime
