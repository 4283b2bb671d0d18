// Which chips the C API declares a name for. The other headers declare the same names for every chip.
#pragma once

#include "driver/system/text.h"
#include "jumar/abi/types.h"

namespace jumar::driver {

// The architectures that have the name, if `arch` does not. It runs the preprocessor for each, so it is
// only for a build that has failed.
Strings other_chips_with(const std::string& name, Arch arch);

}  // namespace jumar::driver
