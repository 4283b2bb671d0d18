// What a launch did to one allocation of GM. Later launches and copies are judged against it.
#pragma once

#include <functional>

#include "machine/observer.h"

namespace jumar::machine {

struct Allocation;

struct AllocationUse {
  using Visit = std::function<void(const PastAccess&, const isa::Region&)>;

  const Allocation* allocation;
  bool writes;
  // Gives each byte's last write, and the reads and atomics after it.
  std::function<void(const Visit&)> for_each;
};

}  // namespace jumar::machine
