// A kernel gets on-chip memory from arrays or from asc_get_phy_buf_addr, and neither knows of the other.
#pragma once

#include "machine/core.h"

namespace jumar::api {

void note_placed_array(machine::Core& core);

}  // namespace jumar::api
