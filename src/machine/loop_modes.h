// dav-3510's loop mode, which repeats copies between GM and the chip: Core::registers<LoopModes>().
#pragma once

#include "diag/site.h"
#include "isa/copy/movement.h"

namespace jumar::machine {

struct LoopMode {
  isa::Loop inner, outer;
  diag::Site site;  // of the call that last changed it

  bool on() const { return inner.count != 1 || outer.count != 1; }
};

struct LoopModes {
  std::array<LoopMode, 3> paths;  // by abi::LoopPath
};

}  // namespace jumar::machine
