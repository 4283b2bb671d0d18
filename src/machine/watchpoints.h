// The ranges of UB that CheckLocalMemoryIA guards: Core::block_state<Watchpoints>().
#pragma once

#include <array>

#include "diag/site.h"
#include "jumar/abi/debug.h"

namespace jumar::machine {

struct Watchpoints {
  struct Register {
    abi::Watchpoint watch;
    diag::Site site;  // nowhere while it is off
  };

  std::array<Register, 4> registers;
  bool any = false;
};

}  // namespace jumar::machine
