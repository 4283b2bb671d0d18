// Accepts findings by a comment in the source, or by a rule of jumar.toml.
#pragma once

#include "base/options.h"
#include "report/source.h"

namespace jumar::report {

// Moves the findings that a comment or a rule covers to report.suppressed.
void apply_suppressions(Report& report, const std::vector<base::Suppression>& rules, Sources& sources);

}  // namespace jumar::report
