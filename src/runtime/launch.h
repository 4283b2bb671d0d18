// Runs kernels on the machine, under the session's checks.
#pragma once

#include <optional>

#include "jumar/abi/launch.h"

namespace jumar::runtime {

// What the driver recorded of the kernel that the request calls, completed from the other files.
std::optional<abi::KernelInfo> describe(const abi::LaunchRequest& request);

// On the default stream, of device 0 if the thread has chosen none. `type` overrides the type that the kernel
// was built with. Returns whether it ran to its end.
bool launch_and_wait(const abi::LaunchRequest& request, std::optional<abi::KernelType> type = {});

}  // namespace jumar::runtime
