#pragma once

#include "base/options.h"
#include "cli/commands.h"

namespace jumar::cli {

// Writes `folder`/op_api, with the aclnn functions of the operators in those folders. Returns the exit
// status.
int write_package(const Strings& operators, const std::string& folder, base::Options options);

}  // namespace jumar::cli
