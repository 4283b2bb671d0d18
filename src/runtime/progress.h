#pragma once

#include <memory>

#include "machine/observer.h"

namespace jumar::runtime {

// Draws a bar on stderr, which must be a terminal, once a launch has run for two seconds.
std::unique_ptr<machine::Observer> make_progress_line();

}  // namespace jumar::runtime
