// The processes that a command leaves behind. They become this process's children, which lets it see them.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>

#include "driver/system/text.h"

namespace jumar::driver {

class Orphans {
 public:
  // Make one before the command starts.
  Orphans();

  // Returns as soon as there are none, or else after `patience` with the names of those that still run.
  Strings wait(std::chrono::milliseconds patience) const;

 private:
  // A shell's own jobs, if it has made way for this program by exec.
  std::map<pid_t, std::string> inherited_;
};

}  // namespace jumar::driver
