// Which bytes of each memory hold a value that the program gave them.
#pragma once

#include "jumar/abi/types.h"
#include "machine/defined_bytes.h"

namespace jumar::machine {

class Core;

// Of the memory that holds `address`, which must be in bounds. On chip it lasts for one block.
DefinedBytes& defined_bytes(Core& core, Space space, uintptr_t address);

}  // namespace jumar::machine
