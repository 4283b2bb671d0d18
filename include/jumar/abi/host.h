// What host code needs from libjumar besides acl.
#pragma once

#include "jumar/abi/types.h"

namespace jumar::abi {

// A `bad-parameter` finding at the host's current call. Repeats of one format at one line are counted.
JUMAR_ENTRY void report_on_host(Severity severity, const char* format, ...)
    __attribute__((format(printf, 2, 3)));

}  // namespace jumar::abi
