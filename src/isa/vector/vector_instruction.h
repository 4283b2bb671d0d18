// The base of the vector pipe's instructions, which turns lanes and layouts into an exact footprint.
#pragma once

#include <functional>
#include <span>

#include "isa/vector/lanes.h"

namespace jumar::isa::vector {

// What instructions leave for later ones, or for the scalar unit: Core::registers<Results>().
struct Results {
  LaneBits compare_mask = 0;
  uint64_t sum = 0, extreme = 0, kept = 0, merged = 0;  // see abi::vector::Result
};

bool writes_what_it_reads(const Footprint& footprint);

class VectorInstruction : public Instruction {
 public:
  VectorInstruction(const char* api, Opcode what, DataType type, uint64_t repeats);

  void cover(const Layout& layout, AccessKind kind, const Lanes& lanes);
  void cover(const Source& source, const Lanes& lanes);
  Access& cover(const Layout& layout, AccessKind kind, const Region& region);
  // The chip's call keeps intermediate values there, which no program may count on.
  void cover_scratch(const Place& place, uint64_t bytes);

  uint32_t reserved_bytes = 0;  // at least this much of the area that the chip keeps at the top of UB is used

 protected:
  // Part of execute(), for an instruction that may have covered scratch space.
  void spoil_scratch() const;
  // Covers `size` bytes at each of these offsets from the layout's place.
  void cover_scattered(const Layout& layout, AccessKind kind, std::span<const uint32_t> offsets,
                       uint32_t size);
};

// For the rare operations that are not worth a kernel: a function gives each lane's value. The caller covers
// what the function reads.
class Generate final : public VectorInstruction {
 public:
  using Function = std::function<uint64_t(uint64_t repeat, uint32_t lane)>;

  Generate(const char* api, Opcode what, const Layout& dst, const Lanes& lanes, Function function);
  void execute() const override;

 private:
  Layout dst_;
  Lanes lanes_;
  Function function_;
};

}  // namespace jumar::isa::vector
