// The manual's rules on what the host may ask of a tiling.
#pragma once

#include "jumar/matmul/host_tiling.h"

namespace jumar::matmul {

// Reports what breaks a rule but can still be solved. Returns the request with the room that it may use.
TilingRequest checked(TilingRequest request);

}  // namespace jumar::matmul
