// An operator's host files, which are plain C++: the kernel language's names do not exist in them.
#pragma once

#include "driver/flags.h"

namespace jumar::driver {

// Compiles the files side by side, and returns their objects, which lie in the cache. Throws BuildFailure.
Strings compile_host_code(const Strings& sources, const CompileFlags& flags);

}  // namespace jumar::driver
