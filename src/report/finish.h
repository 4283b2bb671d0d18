// The end of a run: from its report to the files, the text and the exit status.
#pragma once

#include "base/options.h"
#include "report/report.h"

namespace jumar::report {

inline constexpr int kStatusBadInput = 2;
inline constexpr int kStatusFault = 66;
inline constexpr int kStatusUnsupported = 69;

// Applies suppressions and the baseline, prints to stderr, and writes the files that `options` names.
// Returns the exit status. The last line printed names report.arch and report.arch_source.
int finish(Report report, const base::Options& options, int program_status);

// The same, and leaves the report as it was judged.
int finish_in_place(Report& report, const base::Options& options);

// As finish(), for a run of a program, which is there to launch kernels.
int finish_run(Report report, const base::Options& options, int program_status);

}  // namespace jumar::report
