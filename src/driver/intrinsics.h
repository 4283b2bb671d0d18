// The vendor's compiler knows its intrinsics without an include. Few programs use them, so only those get the
// header.
#pragma once

#include "base/lexer.h"

namespace jumar::driver {

// Whether the file calls a name of jumar/intrinsics.
bool calls_intrinsics(const base::LexedFile& file);

}  // namespace jumar::driver
