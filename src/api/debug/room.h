// The UB in which one vector function keeps what it prints and dumps.
#pragma once

#include "api/registers/function.h"
#include "machine/core.h"
#include "machine/pipes/engine.h"

namespace jumar::api {

// Does nothing outside a vector function.
inline void use_debug_room(machine::Core& core, size_t bytes) {
  constexpr size_t kRoomBytes = 2048;
  auto* function = dynamic_cast<abi::vector::reg::Function*>(core.engine().scalar().native_work);
  if (function && (function->debug_bytes += bytes) > kRoomBytes)
    core.warning(FindingKind::Capacity,
                 "this vector function prints and dumps more than its {} bytes of UB hold", kRoomBytes)
        .note("a chip does not check this, and writes past them");
}

}  // namespace jumar::api
