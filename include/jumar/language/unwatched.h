// Included in a file that compiles only if its local variables are left alone, so that the run says so.
#pragma once

#include "jumar/abi/locals.h"

#ifndef JUMAR_DEVICE_PASS
[[gnu::constructor]] static void jumar_note_unwatched_locals() {
  jumar::abi::note_unwatched_locals(JUMAR_UNWATCHED_FILE);
}
#endif
