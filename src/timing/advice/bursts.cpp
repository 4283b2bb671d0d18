#include "timing/advice/adviser.h"

namespace jumar::timing {
namespace {

constexpr size_t kMostSites = 3;
constexpr uint64_t kLineBytes = 512;

void advise_on_alignment(Adviser& adviser) {
  const Baseline& base = adviser.base;
  const auto lost = [&](uint32_t shape) {
    return base.costs[shape].traffic.region.empty() ? 0 : base.schedule.lost[shape];
  };
  std::vector<Cost> costs = base.costs;
  double total = 0;
  for (uint32_t shape = 0; shape < costs.size(); ++shape) {
    costs[shape].traffic.ideal = lost(shape) > 0;
    total += lost(shape);
  }
  if (!adviser.matters(total)) return;
  const double gained = adviser.gain(adviser.trace, costs);
  if (!adviser.matters(gained)) return;
  diag::FindingDraft draft =
      adviser.add(FindingKind::ShortBurst, "misaligned burst", adviser.heaviest_sites(lost, kMostSites),
                  fmt::format("copies straddle GM's lines of {} bytes", base.speeds.fetch_bytes), gained);
  for (diag::Label& label : draft->labels) label.text = "its bursts touch more lines than their length needs";
  draft.fix(fmt::format("start each row and each tile at a multiple of {} bytes, by padding the rows in GM",
                        base.speeds.fetch_bytes));
}

void advise_on_length(Adviser& adviser) {
  const Baseline& base = adviser.base;
  std::vector<Cost> costs = base.costs;
  std::vector<bool> chosen(costs.size());
  std::map<diag::Site, uint64_t> calls;
  for (size_t shape = 0; shape < costs.size(); ++shape)
    calls[adviser.trace.shapes[shape].site] += base.uses[shape];
  for (size_t shape = 0; shape < costs.size(); ++shape) {
    Cost& cost = costs[shape];
    const isa::Region& region = cost.traffic.region;
    const bool repeated =
        region.run_count() > 1 || calls[adviser.trace.shapes[shape].site] > adviser.trace.blocks;
    chosen[shape] =
        !region.empty() && region.run_bytes() < kLineBytes && repeated && cost.cycles > cost.floor;
    // Matmul chooses its own bursts.
    if (costs[shape].setup > 0) chosen[shape] = false;
    if (!chosen[shape]) continue;
    cost.cycles = cost.floor;
    cost.traffic.ideal = true;
    if (region.contiguous()) cost.issue = 0;
  }
  if (!adviser.matters(adviser.on_path(chosen))) return;
  // Copies that merge into one take their loop with them.
  Trace merged = adviser.trace;
  for (CoreTrace& core : merged.cores)
    for (Step& step : core.steps)
      if (chosen[step.shape] && costs[step.shape].issue == 0) step.scalar_steps = 0;
  const double gained = adviser.gain(merged, costs);
  if (!adviser.matters(gained)) return;

  const std::vector<uint32_t> shapes = adviser.heaviest_sites(
      [&](uint32_t shape) { return (base.costs[shape].cycles - costs[shape].cycles) * base.uses[shape]; },
      kMostSites);
  diag::FindingDraft draft = adviser.add(FindingKind::ShortBurst, "short burst", shapes,
                                         "copies move too few bytes at a time to use the bandwidth", gained);
  for (size_t index = 0; index < shapes.size(); ++index) {
    const isa::Region& region = costs[shapes[index]].traffic.region;
    draft->labels[index].text =
        fmt::format("{} x {} bytes in each call", region.run_count(), region.run_bytes());
  }
  draft.fix(fmt::format("copy rows of at least {} bytes, and many rows in one call", kLineBytes));
}

}  // namespace

void advise_on_bursts(Adviser& adviser) {
  advise_on_alignment(adviser);
  advise_on_length(adviser);
}

}  // namespace jumar::timing
