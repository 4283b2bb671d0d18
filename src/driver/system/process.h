// Other programs. No shell is involved, so arguments stay as they are.
#pragma once

#include <optional>
#include <string>

#include "driver/system/text.h"

namespace jumar::driver {

struct ProcessResult {
  int status = 0;  // as a shell gives it: 128 + N after signal N
  int signal = 0;
  std::string output;
};

// Collects what the command writes to both streams.
ProcessResult run_captured(const Strings& command);

// Gives the command our streams and Ctrl-C, and passes on a request to terminate.
ProcessResult run_attached(const Strings& command);

// Empty if the variable is not set.
std::string environment(const std::string& name);

// Searches PATH, unless the name has a slash.
std::optional<std::string> find_program(const std::string& name);

}  // namespace jumar::driver
