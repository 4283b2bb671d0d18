// The variables that make Jumar the toolchain of a shell or of a command.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace jumar::cli {

struct Setting {
  std::string name;
  std::optional<std::string> value;  // none to unset it
};

// Both start from this process's environment, and applying either twice changes nothing more.
std::vector<Setting> activation();
std::vector<Setting> deactivation();

// Applies activation() to this process, and so to the commands that it starts.
void activate();

// What the variable held before Jumar was activated.
std::string users_own(const std::string& name);

// The interpreter for `.py` scripts: JUMAR_PYTHON, an active environment's, the checkout's, or python3.
std::optional<std::string> find_python();
// Throws UserError if there is none.
std::string required_python();

}  // namespace jumar::cli
