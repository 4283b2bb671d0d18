// Whether different lanes of a tile of pointers can reach one address.
#pragma once

#include "compiler/ir/ir.h"

namespace jumar::compiler {

// Whether two different positions along `axis` are proved never to reach one address, even in different
// iterations of the loops inside `scope`. The accesses share one tile of pointers.
bool keeps_positions_apart(const Kernel& kernel, const std::vector<const Op*>& accesses, int axis,
                           const Block& scope);

}  // namespace jumar::compiler
