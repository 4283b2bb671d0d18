// Where Jumar's own files are, and which clang it uses. A build tree has the shape of an installation.
#pragma once

#include <optional>
#include <string>

namespace jumar::driver {

struct Installation {
  std::string prefix;
  std::string include_folder;
  std::string library_folder;
  std::string toolkit_home;   // laid out like the vendor's toolkit, for ASCEND_HOME_PATH
  std::string python_folder;  // holds the `jumar` package
};

const Installation& installation();
const char* version();

struct Clang {
  std::string path;
  int version = 0;
  std::string identity;               // changes when the compiler does
  std::optional<std::string> linker;  // its lld; otherwise the system's linker is used
};

// JUMAR_CLANG, or else the best one on PATH. Throws UserError if there is none.
const Clang& clang();

// Headers that win over any on the user's include path. Projects ship the vendor's copy of these, which
// only the vendor's compiler can build.
inline std::string preferred_headers() { return installation().include_folder + "/preferred"; }

}  // namespace jumar::driver
