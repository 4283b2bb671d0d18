// Tells apart the calls at which threads wait: barriers, fences and warp operations.
//
// Neither a line nor a return address will do. Two calls of one helper share a line, and the host's compiler
// copies a call when it unrolls a loop or threads a branch. What counts is the path of calls in the source,
// inlined ones included, which the line tables give.
#pragma once

#include <compare>

#include "diag/site.h"

namespace jumar::api::simt {

struct CallPath {
  diag::Site site;
  uint32_t line = 0;  // of the last call, which is all that a program without line tables tells

  // In the order of the source, from the outermost call on.
  std::weak_ordering operator<=>(const CallPath& other) const {
    return site == other.site ? line <=> other.line : compare_stacks(other);
  }
  bool operator==(const CallPath& other) const { return (*this <=> other) == 0; }

 private:
  std::weak_ordering compare_stacks(const CallPath& other) const;
};

}  // namespace jumar::api::simt
