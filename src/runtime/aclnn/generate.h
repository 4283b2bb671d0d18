// The steps of an operator package's build that need its prototypes. They run in a program that is linked
// with its host code.
#pragma once

#include "runtime/operator/package.h"

namespace jumar::aclnn {

// Writes aclnn_<operator>.h and .cpp for each operator that has a kernel. `name` is the package's.
void write_interface(const operators::Package& package, const std::string& name, const std::string& folder);

// Writes the source that adds the package when its library is loaded. It must be linked after the host code.
void write_contents(const operators::Package& package, const std::string& name, const std::string& file);

// Compiles each kernel for each of its combinations of types, and puts a copy of its files into the package.
void compile_and_keep_kernels(operators::Package& package);

}  // namespace jumar::aclnn
