// Whole builds: what `jumar cc` and `jumar run` ask of the driver. Both throw BuildFailure.
#pragma once

#include "driver/passes.h"

namespace jumar::driver {

// Does what the command line says, as the vendor's compiler would. Returns the exit status.
int build(const CommandLine& line);

// Builds a program into the cache and returns its path. `inputs` are sources, objects and libraries.
std::string build_program(const Strings& inputs, const CompileFlags& flags);

}  // namespace jumar::driver
