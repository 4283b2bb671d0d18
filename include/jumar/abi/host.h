// What host code needs from libjumar besides acl.
#pragma once

#include "jumar/abi/types.h"

namespace jumar::abi {

// A `bad-parameter` finding at the host's current call. Repeats of one format at one line are counted.
JUMAR_ENTRY void report_on_host(Severity severity, const char* format, ...)
    __attribute__((format(printf, 2, 3)));

// What the chip that the program runs on has. A routine that it lacks altogether takes anything here, since
// host code that serves several chips may size one that it will not launch.
JUMAR_ENTRY bool host_chip_has_newer_library();
JUMAR_ENTRY bool routine_takes_size(const char* routine, uint32_t bytes);
JUMAR_ENTRY bool routine_takes(const char* routine, DataType type);
JUMAR_ENTRY bool routine_gives(const char* routine, DataType result, DataType source);

}  // namespace jumar::abi
