// unitFlag: each fractal of L0C has a bit. Mmad waits for it to be clear and Fixpipe for it to be set, so
// the two hand results over with no flag.
#pragma once

#include <bitset>

#include "isa/instruction.h"

namespace jumar::machine {

class UnitFlags {
 public:
  bool admit(const isa::Instruction& instruction, uintptr_t l0c) const {
    const Bits touched = fractals_of(instruction, l0c);
    return instruction.pipe == Pipe::M ? (full_ & touched).none() : (full_ & touched) == touched;
  }

  void pass(const isa::Instruction& instruction, uintptr_t l0c) {
    if (instruction.unit_flag == isa::UnitFlag::Flip) full_ ^= fractals_of(instruction, l0c);
    if (instruction.unit_flag == isa::UnitFlag::ClearAll) full_.reset();
  }

  size_t full_count() const { return full_.count(); }

 private:
  static constexpr size_t kFractalBytes = 1024;
  using Bits = std::bitset<256>;

  static Bits fractals_of(const isa::Instruction& instruction, uintptr_t l0c) {
    Bits bits;
    for (const isa::Access& access : instruction.footprint) {
      if (access.place.space != Space::L0C) continue;
      access.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
        for (size_t at = (begin - l0c) / kFractalBytes; l0c + at * kFractalBytes < end && at < bits.size();
             ++at)
          bits.set(at);
      });
    }
    return bits;
  }

  Bits full_;
};

}  // namespace jumar::machine
