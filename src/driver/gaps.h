// Finds the build errors that are Jumar's fault: the program uses a part of the vendor's API that Jumar
// lacks.
#pragma once

#include "driver/messages.h"

namespace jumar::driver {

struct Gap {
  std::string what;  // as it reads in a sentence
  std::string reason;
  Diagnostic at;
};

struct SortedErrors {
  std::vector<Gap> gaps;
  std::string others;  // the messages that remain to be shown
};

SortedErrors sort_errors(const std::string& messages);

}  // namespace jumar::driver
