// jumar.toml: a project's options and suppressions.
#pragma once

#include <filesystem>

#include "base/options.h"

namespace jumar::report {

// Paths in the file are relative to its folder. Throws InputError.
void read_config(const std::filesystem::path& file, base::Options& options);

}  // namespace jumar::report
