// Works out which cores a kernel needs from the functions that it can reach. The driver asks for one file,
// and the runtime asks again if the kernel calls into others.
#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "arch/soc.h"
#include "jumar/abi/launch.h"

namespace jumar::arch {

struct Reach {
  using Names = std::set<std::string_view>;  // mangled

  // No other name bears on the answers.
  static constexpr std::string_view kOwnPrefix = "_ZN5jumar";

  // What KERNEL_TASK_TYPE_DEFAULT says.
  std::optional<abi::KernelType> default_type() const;
  // What KERNEL_TASK_TYPE says of single tiling keys.
  std::vector<abi::KeyedType> keyed_types() const;
  // The default type; otherwise the one that suits the work.
  abi::KernelType type(Arch arch) const;
  bool calls_simt() const;
  bool flushes() const;

  Names cube, vector;  // by pass
};

// What both passes reach in all the files of the program.
Reach follow_calls(const abi::Calls* cube, const abi::Calls* vector);

}  // namespace jumar::arch
