// The driver's side of building an operator's kernel for a call; src/runtime/operator/kernel_build.cpp asks
// for it.
#pragma once

#include "driver/system/text.h"

namespace jumar::driver {

// Writes the source that the request describes into the cache. Returns its path and its flags.
Strings operator_kernel_words(const std::string& request_file);

}  // namespace jumar::driver
