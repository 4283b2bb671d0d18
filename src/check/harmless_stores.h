// Finds stores that race, but whose order changes nothing. A core cannot look at the destination while cores
// on other threads store to it, so across groups the evidence is what was stored, and within one what was
// there.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "machine/core.h"

namespace jumar::check {

// What one core stored in GM or L1, to tell whether another stored the same, as when every core runs the same
// set-up code. Such stores come early, so only the first few are remembered.
class StoreDigests {
 public:
  // Call before the instruction has its effect.
  void note(const machine::Op& op, const isa::Instruction& instruction);
  bool same(uint32_t sequence, const StoreDigests& other, uint32_t other_sequence) const;

 private:
  size_t bytes_ = 0;
  std::map<uint32_t, size_t> digests_;  // by sequence number
};

// The stores of one group that repeat what their line has already stored there. MIX kernels make them when
// both vector cores run work that was written for one.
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
