// Starts a custom operator project from a prototype in JSON, as the vendor's msopgen does.
#pragma once

#include "driver/system/text.h"

namespace jumar::driver {

struct NewProject {
  std::string prototype;  // the JSON file
  Strings chips;          // as AddConfig names them
  std::string folder;
  std::string only;   // one of the file's operators; empty for all
  bool adds = false;  // to a project that exists
};

// Writes nothing unless it can write all, and replaces no file. Throws UserError.
void write_project(const NewProject& project);

}  // namespace jumar::driver
