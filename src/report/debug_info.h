// The line tables of the files that this process has loaded.
#pragma once

#include <memory>

#include "report/report.h"

namespace jumar::report {

class DebugInfo {
 public:
  DebugInfo();
  ~DebugInfo();

  // The source of the call that returns here: the innermost inlined function first. Empty for libjumar's
  // own code, and for code built without line tables.
  const std::vector<Position>& frames_at(uintptr_t return_address);

  // The lines of `file` that code was generated for, in the units that frames_at() has looked into.
  std::set<uint32_t> compiled_lines(const std::string& file);

  // The files that code came from, in every unit of the modules that frames_at() has looked into.
  std::set<std::string> compiled_files();

 private:
  class Module;

  std::map<uintptr_t, std::unique_ptr<Module>> modules_;  // by load address
  std::map<uintptr_t, std::vector<Position>> frames_;
};

}  // namespace jumar::report
