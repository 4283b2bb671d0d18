// Holds a register operation against its entry in the chip file.
#pragma once

#include "api/rules.h"
#include "jumar/abi/registers.h"

namespace jumar::abi::vector::reg {

// Each ends the launch unless the chip has the operation in this form. `scalar` says that a source is one.
void require(machine::Core& core, Arithmetic form, bool scalar);
void require(machine::Core& core, Cast form);
void require(machine::Core& core, Fold form);
void require(machine::Core& core, arch::Key entry, DataType type);

}  // namespace jumar::abi::vector::reg
