// From a replayed trace to the figures that a report shows.
#pragma once

#include "timing/profile.h"
#include "timing/replay.h"

namespace jumar::timing {

// A launch and its replay, as it was.
struct Baseline {
  Baseline(const Trace& recorded, const arch::Speeds& constants);

  double microseconds(double cycles) const { return cycles / trace.soc->clock_mhz; }

  const Trace& trace;
  const arch::Speeds& speeds;
  std::vector<Cost> costs;
  Schedule schedule;
  std::vector<uint64_t> uses;  // by shape
  // By shape: the cycles of the critical path that went on issuing it, and on running it.
  std::vector<double> path_issuing, path_running;
};

Profile summarize(const Baseline& baseline, bool with_timeline);

// The bytes of a buffer that any instruction touched.
uint64_t bytes_used(const Trace& trace, Space space);

}  // namespace jumar::timing
