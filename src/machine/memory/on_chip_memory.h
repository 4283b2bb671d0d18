// The host addresses of every core's buffers. Each has a slot of its own, 4 GiB apart where the address
// space allows, so that an address tells its core and buffer and its low 32 bits are its offset.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>

#include "jumar/abi/types.h"

namespace jumar::machine {

class OnChipMemory {
 public:
  static constexpr uint32_t kMaxCores = 128;
  // The mapped part of a buffer's slot: the largest buffer, and room for overruns that are reported and run.
  static constexpr size_t kMappedBytes = size_t{3} << 20;
  // The private slot has an unmapped guard, the stack, the core's heap, and then its local arrays.
  static constexpr size_t kStackGuardBytes = size_t{1} << 20;
  static constexpr size_t kStackTop = size_t{8} << 20;

  struct Location {
    uint32_t hardware_id;
    Space space;
    uint64_t offset;
  };

  static OnChipMemory& instance() {
    static OnChipMemory memory;
    return memory;
  }

  // Maps the buffer at first use, and poisons its first `capacity` bytes.
  uintptr_t buffer(uint32_t hardware_id, Space space, size_t capacity);
  uintptr_t first_slot(uint32_t hardware_id) const {
    return base_ + (hardware_id * kSlotsPerCore << slot_bits_);
  }
  uintptr_t private_slot(uint32_t hardware_id);
  size_t private_bytes() const;
  size_t heap_end() const { return (kStackTop + private_bytes()) / 2; }
  uintptr_t slot_of(uintptr_t address) const { return address >> slot_bits_ << slot_bits_; }

  // Nothing for an address outside every mapped buffer.
  std::optional<Location> locate(uintptr_t address) const {
    const uintptr_t slot = (address - base_) >> slot_bits_, offset = (address - base_) - (slot << slot_bits_);
    if (slot >= kSlots || slot % kSlotsPerCore >= kSpaceCount || !mapped_[slot] || offset >= kMappedBytes)
      return {};
    return Location{static_cast<uint32_t>(slot / kSlotsPerCore), static_cast<Space>(slot % kSlotsPerCore),
                    offset};
  }

 private:
  static constexpr size_t kSlotsPerCore = kSpaceCount + 1;
  static constexpr size_t kSlots = kMaxCores * kSlotsPerCore;

  OnChipMemory();
  bool map(size_t slot, size_t from, size_t to);

  uintptr_t base_ = 0;
  unsigned slot_bits_ = 0;
  std::bitset<kSlots> mapped_;
};

}  // namespace jumar::machine
