#include "machine/memory/on_chip_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "machine/memory/global_memory.h"

namespace jumar::machine {
namespace {

[[noreturn]] void out_of_address_space() {
  std::fputs("jumar: cannot map the cores' buffers; raise the limit on virtual memory (ulimit -v)\n", stderr);
  std::exit(2);
}

}  // namespace

OnChipMemory::OnChipMemory() {
  for (const unsigned bits : {32, 24}) {
    const size_t slot_bytes = size_t{1} << bits;
    void* range = mmap(nullptr, (kSlots + 1) * slot_bytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED) continue;
    slot_bits_ = bits;
    base_ = (reinterpret_cast<uintptr_t>(range) + slot_bytes - 1) & ~(slot_bytes - 1);
    return;
  }
  out_of_address_space();
}

// Returns whether the slot was new.
bool OnChipMemory::map(size_t slot, size_t from, size_t to) {
  if (mapped_[slot]) return false;
  void* start = reinterpret_cast<void*>(base_ + (slot << slot_bits_) + from);
  if (mprotect(start, to - from, PROT_READ | PROT_WRITE) != 0) out_of_address_space();
  // A huge page would cost each small buffer 2 MiB of zeroing.
  madvise(start, to - from, MADV_NOHUGEPAGE);
  mapped_[slot] = true;
  return true;
}

uintptr_t OnChipMemory::buffer(uint32_t hardware_id, Space space, size_t capacity) {
  const size_t slot = hardware_id * kSlotsPerCore + static_cast<size_t>(space);
  const uintptr_t start = base_ + (slot << slot_bits_);
  if (map(slot, 0, kMappedBytes)) std::memset(reinterpret_cast<void*>(start), kPoison, capacity);
  return start;
}

uintptr_t OnChipMemory::private_slot(uint32_t hardware_id) {
  const size_t slot = hardware_id * kSlotsPerCore + kSpaceCount;
  map(slot, kStackGuardBytes, private_bytes());
  return base_ + (slot << slot_bits_);
}

size_t OnChipMemory::private_bytes() const { return std::min(size_t{1} << slot_bits_, size_t{512} << 20); }

}  // namespace jumar::machine
