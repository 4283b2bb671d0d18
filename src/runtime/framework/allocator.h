#pragma once

#include "runtime/device/device.h"

namespace jumar::runtime {

// Whether a framework has freed a block here of at least this size, which only that stream will use again.
bool is_cached_for(const Stream& stream, const void* memory, size_t bytes);

}  // namespace jumar::runtime
