// The warnings that say what a run as a whole left unchecked. A check that gives up reports that by itself.
#pragma once

#include "report/report.h"

namespace jumar::report {

bool has_errors(const Report& report);
size_t count_ended_early(const Report& report);

// Adds nothing to a report that has the warning already.
void warn_if_checks_were_off(Report& report);

// An error that ended a launch speaks for itself. Call this when findings have been accepted, since then it
// may not. Nothing can accept this warning.
void warn_if_ended_early(Report& report);
// What a stored report says of that depended on its own baseline.
void forget_early_ends(Report& report);

Finding no_launch_warning();
Finding outlived_warning(const std::vector<std::string>& processes);

// Phrases for the last line, whether or not their warnings were accepted.
std::vector<std::string> gaps_in(const Report& report);

}  // namespace jumar::report
