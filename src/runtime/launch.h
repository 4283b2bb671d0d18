// Runs kernels on the machine, under the session's checks.
#pragma once

#include <optional>

#include "jumar/abi/launch.h"

namespace jumar::runtime {

// What the driver recorded of the kernel that the request calls; null if it calls none.
const abi::KernelInfo* describe(const abi::LaunchRequest& request);

// `type` overrides the type that the kernel was built with.
void launch(const abi::LaunchRequest& request, std::optional<abi::KernelType> type = {});

// The device's error code for a launch that has failed since the last call, or 0.
int take_launch_error();

}  // namespace jumar::runtime
