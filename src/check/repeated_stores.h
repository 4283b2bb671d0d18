// Finds stores that change nothing, because one line has already stored the same bytes there. MIX kernels
// make them when both vector cores run work that was written for one.
#pragma once

#include <optional>
#include <set>

#include "machine/core.h"

namespace jumar::check {

// Follows the stores of one group of cores.
class RepeatedStores {
 public:
  // Call before the instruction has its effect.
  void watch(const machine::Core& core, const machine::Op& op, const isa::Instruction& instruction);
  bool changed_nothing(const machine::PastAccess& store);

 private:
  using OpKey = std::pair<uint32_t, uint32_t>;  // the core, and the sequence number
  struct Suspect {
    OpKey op;
    isa::Region region;
    size_t hash_before;
  };

  // Judges the last store, before anything else can write its bytes.
  void settle();

  std::set<std::pair<diag::Site, uintptr_t>> seen_;
  std::optional<Suspect> suspect_;
  std::set<OpKey> harmless_;
};

}  // namespace jumar::check
