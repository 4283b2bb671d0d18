// Finds the kernels in a file's compiled passes, and what each can reach.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "arch/reach.h"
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

// Within the file, as far as the passes compiled so far tell.
arch::Reach reach_of(const Kernel& kernel, const Passes& passes);

bool runs_on_cube(abi::KernelType type);
bool runs_on_vector(abi::KernelType type);

// For each section, whether relocations lead to it from these symbols.
std::vector<bool> reachable_sections(const elf::Object& object, std::vector<uint32_t> symbols);

// The symbols that those sections refer to.
std::set<uint32_t> reached_symbols(const elf::Object& object, uint32_t root);

}  // namespace jumar::driver
