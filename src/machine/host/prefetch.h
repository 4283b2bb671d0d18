// A chip loads its next tiles while it multiplies. The host's cache can do the same: see isa/read_ahead.h.
#pragma once

#include "isa/read_ahead.h"
#include "machine/observer.h"

namespace jumar::machine {

inline void prefetch_next_sources(const Op& op, const isa::Instruction& instruction) {
  for (const isa::Access& access : instruction.footprint)
    if (access.place.space == Space::GM && access.in_bounds && !access.writes())
      isa::ReadAhead::of_thread().note(op.site.id, access.region);
}

}  // namespace jumar::machine
