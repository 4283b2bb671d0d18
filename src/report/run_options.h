// Where a run's options come from, and whether their files can be used.
#pragma once

#include "base/options.h"

namespace jumar::report {

// The nearest jumar.toml at or above the working directory, then JUMAR_OPTIONS. Throws InputError.
base::Options default_options();

// Throws InputError if the baseline cannot be read or an output cannot be written. Call it before a run.
void check_files(const base::Options& options);

}  // namespace jumar::report
