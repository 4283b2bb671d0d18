// A replayed launch as spans on each pipe's track, with an arrow from a set to each wait that it held up.
#pragma once

#include <functional>

#include "timing/summary.h"

namespace jumar::timing {

// Gives a site its index in Profile::sites.
using LineOf = std::function<uint32_t(diag::Site)>;

Timeline draw_timeline(const Baseline& baseline, const LineOf& line_of);

}  // namespace jumar::timing
