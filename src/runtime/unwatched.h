#pragma once

#include "diag/finding.h"

namespace jumar::runtime {

// Warns of each file that was built without the check of its local variables, once.
void report_unwatched_locals(diag::FindingLog& findings);

}  // namespace jumar::runtime
