// What the driver knows about the running kernel, from its code and its flags: see src/driver/ir/kernels.cpp.
#pragma once

#include <cstdint>
#include <span>

#include "jumar/abi/types.h"

namespace jumar::machine {

class Core;

enum KernelTrait : uint32_t {
  // It issues instructions in a function that is not inline, so the vendor's compiler adds no fences.
  kComputesOutOfLine = 1,
  // Its end invalidates the data cache, and writes nothing back.
  kDiscardsDataCache = 2,
  // It may use a part of the reserved UB: the stack of vector functions, or the API's own.
  kOwnsStackUb = 4,
  kOwnsLibraryUb = 8,
};

struct KernelFacts {
  // What it compares values with, the likeliest first. A trial needs them to see that `x == 5` steers.
  std::span<const uint64_t> constants;
  uint32_t traits = 0;
};

const KernelFacts& kernel_facts(const Core& core);

// The capacity, and the reserved bytes that the kernel's flags have released.
uint32_t usable_bytes(const Core& core, Space space);

}  // namespace jumar::machine
