#include "timing/advice/adviser.h"

namespace jumar::timing {

void advise_on_scalar_loops(Adviser& adviser) {
  constexpr uint64_t kLeastAccesses = 128, kLanes = 64;
  const Baseline& base = adviser.base;
  const Trace& trace = adviser.trace;
  const auto accesses = [&](uint32_t shape) {
    return trace.shapes[shape].action == Action::Scalar
               ? trace.shapes[shape].scalar.accesses * base.uses[shape]
               : 0;
  };
  std::map<diag::Site, uint64_t> by_site;
  for (uint32_t shape = 0; shape < trace.shapes.size(); ++shape)
    by_site[trace.shapes[shape].site] += accesses(shape);

  std::vector<Cost> costs = base.costs;
  std::vector<bool> chosen(costs.size());
  for (uint32_t shape = 0; shape < costs.size(); ++shape) {
    chosen[shape] = accesses(shape) > 0 && by_site[trace.shapes[shape].site] >= kLeastAccesses * trace.blocks;
    if (chosen[shape]) costs[shape].issue = static_cast<double>(trace.shapes[shape].scalar.accesses) / kLanes;
  }
  if (!adviser.matters(adviser.on_path(chosen))) return;
  Trace vectorised = trace;
  for (CoreTrace& core : vectorised.cores)
    for (Step& step : core.steps)
      if (chosen[step.shape]) step.scalar_steps = 0;
  const double gained = adviser.gain(vectorised, costs);
  if (!adviser.matters(gained)) return;

  const auto weight = [&](uint32_t shape) { return chosen[shape] ? accesses(shape) : 0; };
  diag::FindingDraft draft =
      adviser.add(FindingKind::ScalarLoop, "scalar loop", adviser.heaviest_sites(weight, 3),
                  "the scalar unit works through a tensor one element at a time", gained);
  for (diag::Label& label : draft->labels)
    label.text = fmt::format("{} accesses in each block", by_site[label.site] / trace.blocks);
  draft.fix(
      "do this with vector instructions, or with one copy, if the elements do not depend on one another");
}

}  // namespace jumar::timing
