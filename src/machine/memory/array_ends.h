// Finds out whether a pointer to the end of an array only marks the end, or is used to reach an element.
//
// Its address may be that of the next member, so an access to it proves nothing, but only such an access can
// be a use. At a launch's first such pointer, a copy of the process scouts the rest of the launch with a
// watch on each of those elements. A pointer whose element is touched, by a call that is new for its line, is
// then tried. In a first copy it is the end of a copy of the array, which no other pointer leads to. That may
// change the outcome of a comparison, so a second copy, with the true pointer, must make the same access.
#pragma once

#include <cstddef>

#include "diag/site.h"

namespace jumar::machine {

class Core;

struct ArrayEnd {
  std::byte* address;
  size_t array_bytes, element_bytes;
};

struct FollowedEnd {
  void* pointer;      // for the kernel; only a copy gets another than its own
  diag::Site access;  // where the element is used, if it is
};

// Kernel code is making a pointer to this end. It may suspend the core.
FollowedEnd follow_end(Core& core, ArrayEnd end);

}  // namespace jumar::machine
