// Advice on speed. Each kind looks for its cause in a replayed launch, takes the cause out of the trace, and
// replays that. The difference is the gain, so a delay that another pipe hides is not promised.
#pragma once

#include "diag/finding.h"
#include "timing/summary.h"

namespace jumar::timing {

struct Advice {
  diag::Finding finding;
  double gain_us = 0;
};

// `checked` is what the checks found in this launch; their advice on fences is given its gain too.
std::vector<Advice> advise(const Baseline& baseline, const std::vector<diag::Finding>& checked);

}  // namespace jumar::timing
