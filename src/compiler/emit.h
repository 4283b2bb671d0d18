// Writes scheduled programs as one Ascend C file: the kernel, and a host function that launches it.
#pragma once

#include "arch/soc.h"
#include "compiler/lower/program.h"

namespace jumar::compiler {

// How many cores share the grid. The cube core's program comes first, if there is one.
uint32_t cores_for(const std::vector<Program>& programs, const arch::Soc& soc);

// The launcher is
//   extern "C" const char* launch_NAME(void* stream, int32_t grid_x, int32_t grid_y, int32_t grid_z, ...)
// with a tile::Array for each pointer, and a value for each scalar. It waits for the kernel,
// and returns null or what went wrong.
std::string launcher_name(const Kernel& kernel);
std::string emit(const Kernel& kernel, const std::vector<Program>& programs, const arch::Soc& soc);

}  // namespace jumar::compiler
