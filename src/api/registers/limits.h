// How many registers a vector function needs at once, against how many the chip has.
#pragma once

#include <vector>

#include "isa/registers/flow.h"
#include "machine/core.h"

namespace jumar::abi::vector::reg {

// The unaligned registers of one kind, for loads or for stores. The vendor's compiler cannot spill them.
class UnalignedRegisters {
 public:
  // From here on the variable needs a register. Null is one that a call declares for itself.
  void begin(const void* variable);
  // It has needed the register until now, and with `is_last` no longer.
  void use(const void* variable, bool is_last = false);
  // Reports if too many were needed at once, and forgets them.
  void check(machine::Core& core, const char* kind) {
    if (!lives_.empty()) check_lives(core, kind);
  }

 private:
  struct Life {
    const void* variable;
    uint32_t first, last;
    bool has_ended = false;
  };

  void check_lives(machine::Core& core, const char* kind);

  std::vector<Life> lives_;
  uint32_t now_ = 0;
};

// Advises if more values or masks live at once than the chip has registers for.
void check_spills(machine::Core& core, const isa::RegisterFlow& flow);

}  // namespace jumar::abi::vector::reg
