// What the host's caches can be expected to keep. It steers only the speed of the simulation.
#pragma once

#include "machine/memory/global_memory.h"

namespace jumar::machine {

// Whether runs of this length, stored to this address in GM, are better written past the caches.
inline bool worth_streaming(uintptr_t address, int64_t run_bytes) {
  constexpr int64_t kLeastRunBytes = 4096;
  constexpr size_t kHostCacheBytes = size_t{32} << 20;
  if (run_bytes < kLeastRunBytes) return false;
  const Allocation* allocation = GlobalMemory::instance().find(address);
  return allocation && allocation->end - allocation->begin >= kHostCacheBytes;
}

}  // namespace jumar::machine
