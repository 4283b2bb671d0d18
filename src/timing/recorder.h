// Listens to a launch and writes its trace.
#pragma once

#include <memory>

#include "machine/observer.h"
#include "timing/trace.h"

namespace jumar::timing {

// Fills `trace` at the end of the launch. It stays empty if the launch did not complete.
std::unique_ptr<machine::Observer> make_recorder(Trace& trace);

}  // namespace jumar::timing
