// The paths that kernels took through their code, for the life of the process. Only launches that draw advice
// to narrow a barrier add to them: they tell whether that advice rests on enough of the kernel to be applied.
#pragma once

#include <set>

#include "diag/site.h"

namespace jumar::diag {

struct Paths {
  // Ops that a core issued one after the other. A block comes from nowhere, and ends there.
  std::set<std::pair<Site, Site>> steps;
  std::set<Site> fences;
  std::set<Site> fills;    // instructions that write an on-chip buffer
  std::set<Site> refills;  // those of them that came back, in one block, to the bytes that they wrote first
};

void add_paths(Paths more);
Paths paths_taken();

}  // namespace jumar::diag
