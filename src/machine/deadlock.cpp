// Says what each core is waiting for once none can run.
#include "machine/core.h"
#include "machine/launch.h"
#include "machine/pipes/engine.h"
#include "machine/scheduler.h"

namespace jumar::machine {
namespace {

using isa::FenceKind;

struct Wait {
  std::string what;
  std::string_view fix;
};

Wait describe(const QueuedOp& head) {
  if (head.instruction) {
    const bool mmad = head.instruction->pipe == Pipe::M;
    return {fmt::format("`{}` waits for a unitFlag {}", head.instruction->name,
                        mmad ? "read to free its part of L0C" : "Mmad to finish its part of L0C"),
            "use unitFlag 2 on each Mmad but the last, and 3 on the last and on the Fixpipe that reads all "
            "of its result"};
  }
  const isa::Fence& fence = head.fence;
  if (fence.kind == FenceKind::Lock)
    return {fmt::format("pipe {} waits for mutex {}", fence.to, fence.id), "unlock it first"};
  if (fence.kind == FenceKind::WaitFlag && fence.origin == isa::FenceOrigin::User)
    return {fmt::format("pipe {} waits for {}_{} flag {}, which is never set", fence.to, fence.from, fence.to,
                        fence.id),
            "give every WaitFlag a SetFlag with the same event and id; a loop's first wait needs one before "
            "the loop"};
  if (fence.kind == FenceKind::WaitFlag)
    return {fmt::format("pipe {} waits for pipe {}, which is stuck", fence.to, fence.from), {}};
  if (fence.origin == isa::FenceOrigin::User)
    return {fmt::format("pipe {} waits for cross-core flag {}, which is not set often enough", fence.to,
                        fence.id),
            "make every core set and wait the same number of times, also on paths that skip their work"};
  return {fmt::format("pipe {} waits for other cores that never arrive", fence.to),
          "make every core that takes part reach this call, the same number of times"};
}

// The oldest op that is stuck, as the others are most likely stuck behind it.
const QueuedOp* oldest_head(const Core& core) {
  const QueuedOp* oldest = nullptr;
  for (const Pipe pipe : kPipes)
    if (const QueuedOp* head = core.engine().head_of(pipe);
        head && (!oldest || head->op.sequence < oldest->op.sequence))
      oldest = head;
  return oldest;
}

}  // namespace

void Scheduler::report_deadlock() {
  std::vector<diag::Label> labels;
  std::string_view fix;
  std::string message;
  size_t stuck = 0;
  for (const auto& core : launch_.cores()) {
    const Task& task = tasks_[core->index()];
    if (task.state != State::Blocked || task.waiting_for.empty()) continue;
    ++stuck;
    const QueuedOp* head = oldest_head(*core);
    const Wait wait =
        head ? describe(*head) : Wait{fmt::format("the scalar unit waits for {}", task.waiting_for), {}};
    const diag::Site site = head ? head->op.site : task.site;
    if (std::any_of(labels.begin(), labels.end(),
                    [&](const diag::Label& label) { return label.site == site; }))
      continue;
    const Pipe pipe = !head ? Pipe::S : head->instruction ? head->instruction->pipe : head->fence.pipe();
    // A wait of the user's own says more than one inside the library.
    const bool leads = labels.empty() || (fix.empty() && !wait.fix.empty());
    labels.insert(leads ? labels.begin() : labels.end(), {site, wait.what, pipe, core->name()});
    if (!leads) continue;
    message = fmt::format("the kernel hangs: on {}, {}", core->name(), wait.what);
    fix = wait.fix;
  }
  diag::FindingDraft draft =
      launch_.findings().add(FindingKind::Deadlock, Severity::Error, {"deadlock", labels.at(0).site, {}},
                             labels[0].core, "{}", message);
  if (draft) draft->labels = std::move(labels);
  draft.note(fmt::format("{} of {} cores are waiting; the others have finished", stuck, tasks_.size()))
      .fix(fix);
}

}  // namespace jumar::machine
