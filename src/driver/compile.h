// From one Ascend C file to one ordinary object.
#pragma once

#include "driver/passes.h"

namespace jumar::driver {

// The object lies in the cache. Its inputs are all the files that it depends on, and paths that must stay
// absent. Throws BuildFailure.
Product compile(const std::string& source, const CompileFlags& flags);

// The text that the host pass compiles, as -E gives it.
std::string preprocess(const std::string& source, const CompileFlags& flags);

}  // namespace jumar::driver
