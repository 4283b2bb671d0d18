// One cause is one finding. Races that one fence would fix are accepted one by one, and then shown as one.
#pragma once

#include "report/report.h"

namespace jumar::report {

// Takes findings in the order of normalize(). The worst of each cause keeps the others in `folded`.
void fold(std::vector<Finding>& findings);

// With the repeats of those folded into it.
uint64_t total_count(const Finding& finding);

// The lines that only the findings folded into it point at.
std::set<Position> folded_lines(const Finding& finding);

}  // namespace jumar::report
