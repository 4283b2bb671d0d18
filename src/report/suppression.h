// The three ways to accept a finding: a comment in the source, jumar.toml and a baseline.
#pragma once

#include "report/options.h"
#include "report/source.h"

namespace jumar::report {

// Moves the findings that a comment or a rule covers to report.suppressed.
void apply_suppressions(Report& report, const std::vector<Suppression>& rules, Sources& sources);

// Names each finding by its kind and the text of its lines, so that it is known again once they have moved.
void add_fingerprints(std::vector<Finding>& findings, Sources& sources);

// Marks the findings that `baseline` has. Each of those accounts for one at most.
void apply_baseline(std::vector<Finding>& findings, std::vector<Finding> baseline);

}  // namespace jumar::report
