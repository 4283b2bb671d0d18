// Tells the findings that an earlier report has from new ones.
#pragma once

#include "report/source.h"

namespace jumar::report {

// A fingerprint is a hash of the kind, the severity, and each side's file name, function and line of code.
// Stored reports hold them, so the recipe must not change.
void add_fingerprints(std::vector<Finding>& findings, Sources& sources);

// Sets `in_baseline`. A finding stays the same one when its lines move, when Jumar comes to judge it more
// severely, and when Jumar comes to locate it inside the function whose call it used to point at.
void apply_baseline(std::vector<Finding>& findings, const std::vector<Finding>& baseline, Sources& sources);

}  // namespace jumar::report
