// Runs kernels on the machine, under the session's checks.
#pragma once

#include <optional>

#include "jumar/abi/launch.h"

namespace jumar::runtime {

// What the driver recorded of the kernel that the request calls, completed from the other files.
std::optional<abi::KernelInfo> describe(const abi::LaunchRequest& request);

// The type that the kernel declares for the current tiling key.
abi::KernelType own_type(const abi::KernelInfo& kernel);

// `type` overrides the type that the kernel was built with.
void launch(const abi::LaunchRequest& request, std::optional<abi::KernelType> type = {},
            bool is_direct = false);

// The device's error code for a launch that has failed since the last call, or 0.
int take_launch_error();

}  // namespace jumar::runtime
