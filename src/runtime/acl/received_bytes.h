#pragma once

#include "runtime/acl/host_call.h"

namespace jumar::runtime {

// Warns if the bytes [begin, end), which the host is copying out, look like results that are undefined.
void check_received_bytes(HostCall& call, const machine::Allocation& allocation, uintptr_t begin,
                          uintptr_t end);

}  // namespace jumar::runtime
