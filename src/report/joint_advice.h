// A fence is judged for each call stack and each launch, but a user edits lines. This keeps the advice
// that can be acted on: where the fence's line also serves a call that needs it, the advice moves out to
// the caller that has nothing else to do, or is dropped.
#pragma once

#include <functional>

#include "diag/finding.h"
#include "report/report.h"

namespace jumar::report {

// For each site that advice may replace, how many callers out from its own line the edit belongs. A
// finding whose sites are missing must not be shown.
std::map<diag::Site, size_t> place_advice(const std::vector<diag::Finding>& findings,
                                          const std::function<const Call&(diag::Site)>& call_of);

}  // namespace jumar::report
