// Finds the kernels in a file's compiled passes, and works out which cores each runs on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/object/elf.h"
#include "jumar/abi/launch.h"

namespace jumar::driver {

// On dav-2002 the one device pass is held as `vector`.
struct Passes {
  elf::Object host;
  std::optional<elf::Object> cube;
  std::optional<elf::Object> vector;
};

struct Kernel {
  std::string symbol;
  uint32_t section;  // where the host pass left room for a jump
  uint64_t offset;
  std::optional<abi::KernelType> qualifier;  // from __vector__, __cube__ or __mix__
};

std::vector<Kernel> find_kernels(const elf::Object& host);

// What the qualifier or KERNEL_TASK_TYPE_DEFAULT says, as far as the passes compiled so far tell.
std::optional<abi::KernelType> declared_type(const Kernel& kernel, const Passes& passes);

// What KERNEL_TASK_TYPE says of single tiling keys.
std::vector<abi::KeyedType> keyed_types(const Kernel& kernel, const Passes& passes);

// The declared type; otherwise the one that suits the work that the kernel can reach.
abi::KernelType kernel_type(const Kernel& kernel, const Passes& passes, Arch arch);

bool can_call_simt(const Kernel& kernel, const Passes& passes);
bool can_flush(const Kernel& kernel, const Passes& passes);

bool runs_on_cube(abi::KernelType type);
bool runs_on_vector(abi::KernelType type);

// For each section, whether relocations lead to it from these symbols.
std::vector<bool> reachable_sections(const elf::Object& object, std::vector<uint32_t> symbols);

}  // namespace jumar::driver
