#pragma once

#include <string>

namespace jumar::runtime {

// A folder that lasts until this process has made its report. A forked process gets its own. Throws
// InputError.
const std::string& scratch_folder();

}  // namespace jumar::runtime
