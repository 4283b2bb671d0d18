#pragma once

#include "report/source.h"

namespace jumar::report {

// Whether a position is in the condition or the body of a `while`, a `do` or a `for (;` loop. A poll that
// succeeds at once runs exactly as a single load does, and only the source tells them apart.
bool is_in_waiting_loop(const SourceFile& source, const Position& at);

}  // namespace jumar::report
