// Each store of a result ends a piece of work. The trace to replay deals each core's pieces out to several.
#include <algorithm>

#include "timing/advice/adviser.h"

namespace jumar::timing {
namespace {

// Steps [begin, end) as the trace of core `index`. A signal from outside them counts as given.
CoreTrace part_of(const CoreTrace& whole, uint32_t begin, uint32_t end, uint32_t index) {
  CoreTrace part{whole.name, whole.kind, index};
  for (const Step& step : std::span(whole.steps).subspan(begin, end - begin)) {
    part.steps.push_back(
        {.shape = step.shape, .scalar_steps = step.scalar_steps, .gm_address = step.gm_address});
    for (const StepRef signal : whole.signals_of(step))
      if (signal.step >= begin && signal.step < end)
        add_signal(part, part.steps.back(), {index, signal.step - begin});
  }
  return part;
}

// A piece's last step is the last that frees a buffer after its store.
std::vector<uint32_t> piece_ends(const Trace& trace, const CoreTrace& core, diag::Site store) {
  std::vector<uint32_t> ends;
  for (uint32_t index = 0; index < core.steps.size(); ++index) {
    const Shape& shape = trace.shapes[core.steps[index].shape];
    if (shape.site == store && shape.action == Action::Work) ends.push_back(index + 1);
    if (shape.action == Action::Set && !ends.empty() && ends.back() == index) ++ends.back();
  }
  return ends;
}

}  // namespace

void advise_on_idle_cores(Adviser& adviser) {
  const Baseline& base = adviser.base;
  const Trace& trace = adviser.trace;
  const bool vector = trace.cores.front().kind == CoreKind::Vector;
  const size_t available = vector ? trace.soc->vector_cores : trace.soc->cube_cores;
  // Cores that signal one another cannot be divided without knowing the algorithm.
  if (trace.cores.size() != trace.blocks || 2 * size_t{trace.blocks} > available ||
      std::ranges::any_of(trace.shapes, &Shape::cross_core))
    return;
  const std::vector<uint32_t> stores = adviser.heaviest_sites(
      [&](uint32_t shape) {
        const Traffic& traffic = base.costs[shape].traffic;
        return traffic.write ? traffic.region.bytes() * base.uses[shape] : 0;
      },
      1);
  if (stores.empty()) return;

  Trace spread{.soc = trace.soc, .shapes = trace.shapes};
  for (const CoreTrace& core : trace.cores) {
    const std::vector<uint32_t> ends = piece_ends(trace, core, trace.shapes[stores[0]].site);
    const size_t parts = std::clamp<size_t>(ends.size(), 1, available / trace.blocks);
    for (uint32_t part = 1, begin = 0; part <= parts; ++part) {
      const uint32_t end = part == parts ? core.steps.size() : ends[ends.size() * part / parts - 1];
      spread.cores.push_back(part_of(core, begin, end, spread.cores.size()));
      begin = end;
    }
  }
  if (spread.cores.size() == trace.cores.size()) return;
  const double gained = adviser.gain(spread, base.costs);
  if (!adviser.matters(gained / 5)) return;
  adviser
      .add(FindingKind::IdleCores, "idle cores", stores,
           fmt::format("the launch uses {} of the chip's {} {} cores", trace.blocks, available,
                       vector ? "vector" : "cube"),
           gained)
      .here("each block stores many tiles here, one after another", trace.shapes[stores[0]].pipe)
      .fix(fmt::format("launch {} blocks and share the tiles among them, if the tiles are independent",
                       spread.cores.size()));
}

}  // namespace jumar::timing
