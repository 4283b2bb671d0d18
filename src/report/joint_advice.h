// A fence is judged for each call stack and each launch, but a user edits lines. This keeps the advice
// that can be acted on: where the fence's line also serves a call that needs it, the advice moves out to
// the caller that has nothing else to do, or is dropped.
#pragma once

#include <functional>

#include "diag/finding.h"
#include "report/report.h"

namespace jumar::report {

struct Placement {
  std::set<const diag::Finding*> kept;  // other advice on fences must not be shown
  std::map<diag::Site, size_t> depths;  // how many callers out from its own line each site's edit belongs
};

Placement place_advice(const std::vector<diag::Finding>& findings,
                       const std::function<const Call&(diag::Site)>& call_of);

}  // namespace jumar::report
