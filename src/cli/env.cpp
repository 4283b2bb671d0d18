#include <fmt/core.h>

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/environment.h"

namespace jumar::cli {

int env_command(const Strings& words) {
  bool undo = false;
  parse({"env",
         "Prints shell lines after which find_package(ASC), bisheng and ASCEND_HOME_PATH lead to Jumar.\n"
         "Use them with: eval \"$(jumar env)\"",
         {{"--undo", "Print the lines that reverse them", &undo}}},
        words);
  for (const auto& [name, value] : undo ? deactivation() : activation()) {
    if (value) {
      fmt::print("export {}={}\n", name, base::shell_quote(*value));
    } else {
      fmt::print("unset {}\n", name);
    }
  }
  return 0;
}

}  // namespace jumar::cli
