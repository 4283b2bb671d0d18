// The older way to start a kernel: ACLRT_LAUNCH_KERNEL(name)(blocks, stream, arguments...), from a plain C++
// file that includes a generated aclrtlaunch_<name>.h.
#pragma once

#include <string>

namespace jumar::driver {

// Writes a header in `folder`/include for each of the source's kernels. Returns the path of a file in
// `folder` to compile in place of the source: it holds the source and the launchers.
std::string write_launchers(const std::string& source, const std::string& folder);

}  // namespace jumar::driver
