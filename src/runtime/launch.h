// Runs kernels on the machine, under the session's checks.
#pragma once

#include <optional>

#include "jumar/abi/launch.h"
#include "machine/order/allocation_use.h"

namespace jumar::runtime {

// What the driver recorded of the kernel that the request calls, completed from the other files.
std::optional<abi::KernelInfo> describe(const abi::LaunchRequest& request);

// The type that the kernel declares for the current tiling key.
abi::KernelType own_type(const abi::KernelInfo& kernel);

// What Jumar's own runners of kernels, for unit tests and for Python, may add to a launch.
struct Runner {
  std::optional<abi::KernelType> type;  // in place of the kernel's own
  std::function<void(const machine::AllocationUse&)> on_use;
};

// On the default stream, of device 0 if the thread has chosen none. Returns whether it ran to its end.
bool launch_and_wait(const abi::LaunchRequest& request, const Runner& runner);

}  // namespace jumar::runtime
