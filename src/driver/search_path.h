// A product goes stale when a file that clang read changes, and also when one appears where clang looked and
// found nothing. clang tells only of the first, so the second is worked out here.
#pragma once

#include <set>
#include <string>

#include "driver/system/text.h"

namespace jumar::driver {

// The folders that a variable such as CPATH lists, as absolute paths.
Strings folders_in(const std::string& variable);

// For a cache key: all that clang and the linker take from the environment.
Strings tool_environment();

// For a cache key: the files and folders that these flags name, such as that of -fsanitize-ignorelist=FILE.
Strings files_named_by(const Strings& flags);

class SearchPath {
 public:
  // Asks the compiler, which is the command's first word, where it looks for headers with those flags.
  explicit SearchPath(const Strings& command);

  // Watches each name, and each that may have led to one of the files, in every folder of the path.
  void watch_names(const Strings& names);
  void watch_rivals_of(const Strings& files);
  void watch(const std::string& folder, const std::string& name);

  // Paths, most of them absent, whose stamps change if a lookup would now end elsewhere.
  Strings watched() const { return {watched_.begin(), watched_.end()}; }

 private:
  Strings folders_;
  std::set<std::string> names_, watched_;
};

}  // namespace jumar::driver
