// Which races one fence would fix, for the life of the process. The report folds them into one finding.
#pragma once

#include <optional>

#include "diag/site.h"
#include "jumar/abi/types.h"

namespace jumar::diag {

// A fence that is missing between two places. Within a core, `after` is nowhere: any earlier work will do.
struct MissingFence {
  Site after, before;
  Pipe from = Pipe::S, to = Pipe::S;

  bool operator==(const MissingFence&) const = default;
};

// The sites of a race may come in either order. One that different fences fix at different times has no
// shared cause, unless one of them stands just before it.
void note_missing_fence(Site one, Site other, const MissingFence& fence);
std::optional<MissingFence> missing_fence_of(Site one, Site other);

}  // namespace jumar::diag
