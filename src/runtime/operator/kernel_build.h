// Builds an operator's kernel for one set of types and one tiling key, with the `jumar` command.
#pragma once

#include "runtime/operator/package.h"
#include "runtime/operator/tiling_key.h"

namespace jumar::operators {

// All that tells one build of a kernel from another.
struct Variant {
  std::vector<std::pair<ge::DataType, ge::Format>> parameters;  // of the inputs, then of the outputs
  uint64_t key = 0;
  std::optional<Instantiation> instantiation;
  std::set<std::string> absent;  // the optional parameters that the call leaves out
};

// The host's tiling classes as plain structs. JUMAR_KERNEL_DEFINES_<name> leaves out one that the kernel's
// files have themselves.
std::string tiling_structs(const Package& package, const std::string& type, uint64_t key);

// Both throw Refusal. What the vendor's API has and Jumar lacks is then a finding of this process.
const abi::OperatorKernel& load_kernel(Package& package, const Prototype& prototype, const arch::Soc& soc,
                                       const Variant& variant);
// Only compiles the file, and does not look for its entry. Returns the user's files that it may include.
std::vector<std::string> compile_kernel(const Package& package, const Prototype& prototype,
                                        const arch::Soc& soc, const Variant& variant);

}  // namespace jumar::operators
