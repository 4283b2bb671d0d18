// The checks and the Matmul library find needless waiting. This gives their advice its gain.
#include <algorithm>

#include "timing/advice/adviser.h"

namespace jumar::timing {
namespace {

using Edges = std::vector<std::pair<Pipe, Pipe>>;

bool is_users_fence(const Shape& shape) {
  return shape.action != Action::Work && shape.action != Action::Scalar && !shape.cross_core &&
         shape.fence_origin == isa::FenceOrigin::User;
}

Trace with_fences_replaced(const Trace& trace, const std::map<diag::Site, Edges>& changes) {
  Trace changed{trace.soc, trace.blocks, trace.shapes};
  const uint32_t first_new = changed.shapes.size();
  for (const Pipe pipe : kPipes)
    for (const Action action : {Action::Set, Action::Wait, Action::Barrier})
      changed.shapes.push_back({action, pipe});
  const auto shape_of = [&](Pipe pipe, uint32_t action) {
    return first_new + 3 * static_cast<uint32_t>(pipe) + action;
  };

  std::vector<std::vector<uint32_t>> moved(trace.cores.size());
  for (uint32_t core = 0; core < trace.cores.size(); ++core) {
    const CoreTrace& old = trace.cores[core];
    CoreTrace& now = changed.cores.emplace_back(CoreTrace{old.name, old.kind, old.group});
    for (const Step& step : old.steps) {
      const Shape& shape = trace.shapes[step.shape];
      const auto change = is_users_fence(shape) ? changes.find(shape.site) : changes.end();
      moved[core].push_back(change == changes.end() ? now.steps.size() : kNone);
      if (change == changes.end()) {
        now.steps.push_back(
            {.shape = step.shape, .scalar_steps = step.scalar_steps, .gm_address = step.gm_address});
        continue;
      }
      for (const auto& [from, to] : change->second) {
        now.steps.push_back({shape_of(from, from == to ? 2 : 0), step.scalar_steps});
        if (from == to) continue;
        const StepRef set{core, static_cast<uint32_t>(now.steps.size() - 1)};
        add_signal(now, now.steps.emplace_back(Step{shape_of(to, 1), 0}), set);
      }
    }
  }
  for (uint32_t core = 0; core < trace.cores.size(); ++core)
    for (size_t step = 0; step < moved[core].size(); ++step)
      for (const StepRef signal : trace.cores[core].signals_of(trace.cores[core].steps[step]))
        if (moved[core][step] != kNone && moved[signal.core][signal.step] != kNone)
          add_signal(changed.cores[core], changed.cores[core].steps[moved[core][step]],
                     {signal.core, moved[signal.core][signal.step]});
  return changed;
}

void add_gain(Adviser& adviser, diag::Finding finding, double gained, std::string_view how) {
  finding.notes.insert(finding.notes.begin(),
                       adviser.matters(gained)
                           ? adviser.gain_note(gained) + std::string(how)
                           : "the model sees no gain worth having: other work hides the wait");
  adviser.advice.push_back({std::move(finding), adviser.base.microseconds(std::max(gained, 0.0))});
}

// One call has a site for each place in the library that it reaches. They share their outer frames.
std::vector<bool> signals_sent_by(const Trace& trace, diag::Site call) {
  const std::vector<uintptr_t> frames = diag::frames_of(call);
  std::vector<ptrdiff_t> shared;
  for (const Shape& shape : trace.shapes) {
    const std::vector<uintptr_t> others = diag::frames_of(shape.cross_core ? shape.site : diag::Site{});
    shared.push_back(std::mismatch(frames.rbegin(), frames.rend(), others.rbegin(), others.rend()).first -
                     frames.rbegin());
  }
  const ptrdiff_t most = *std::ranges::max_element(shared);
  std::vector<bool> sent(shared.size());
  for (size_t shape = 0; shape < sent.size(); ++shape) sent[shape] = shared[shape] == most;
  return sent;
}

// Asked once for all tiles, the cube core waits for none of the later Iterates, nor for the GetTensorC
// that follows each.
Trace with_cube_running_ahead(Trace trace, diag::Site iterate) {
  const std::vector<bool> of_iterate = signals_sent_by(trace, iterate);
  for (CoreTrace& core : trace.cores) {
    if (core.kind != CoreKind::Cube) continue;
    std::map<uint32_t, int> other_requests;  // by client, since its last Iterate
    for (Step& step : core.steps) {
      if (!trace.shapes[step.shape].cross_core || step.signal_count != 1) continue;
      const StepRef request = core.signals_of(step)[0];
      const bool iterates = of_iterate[trace.cores[request.core].steps[request.step].shape];
      int& since = other_requests.try_emplace(request.core, 2).first->second;
      if (since < (iterates ? 2 : 1)) step.signal_count = 0;
      since = iterates ? 0 : since + 1;
    }
  }
  return trace;
}

}  // namespace

// One barrier often hides the cost of the next, so the gain is that of taking all the advice.
void advise_on_fences(Adviser& adviser) {
  std::vector<diag::Finding> needless;
  std::map<diag::Site, Edges> changes;
  for (const diag::Finding& finding : adviser.checked) {
    if (finding.kind != FindingKind::BroadBarrier && finding.kind != FindingKind::RedundantFence) continue;
    needless.push_back(finding);
    for (const diag::Label& label : finding.labels) changes[label.site] = finding.replacement;
  }
  if (needless.empty()) return;
  const Trace changed = with_fences_replaced(adviser.trace, changes);
  const double gained = adviser.gain(changed, costs_of(changed, adviser.base.speeds));
  for (const diag::Finding& finding : needless)
    add_gain(adviser, finding, gained, needless.size() > 1 ? ", if all the advice on fences is taken" : "");
}

void advise_on_iterate(Adviser& adviser) {
  for (const diag::Finding& finding : adviser.checked)
    if (finding.kind == FindingKind::SyncIterate)
      add_gain(adviser, finding,
               adviser.gain(with_cube_running_ahead(adviser.trace, finding.labels.front().site),
                            adviser.base.costs),
               "");
}

}  // namespace jumar::timing
