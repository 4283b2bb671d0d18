// The older way to start a kernel: ACLRT_LAUNCH_KERNEL(name)(blocks, stream, arguments...), from a plain C++
// file that includes a generated aclrtlaunch_<name>.h.
#pragma once

#include <string>

#include "driver/flags.h"

namespace jumar::driver {

// Writes `wrapper`, to be compiled in place of the source: it holds the source and the launchers. Beside it
// go its dependencies, in `wrapper`.d, and a header in `include` for each of the source's kernels.
void write_launchers(const std::string& source, const CompileFlags& flags, const std::string& wrapper);

}  // namespace jumar::driver
