#pragma once

#include <fmt/core.h>

#include "base/input_error.h"

namespace jumar::driver {

// A fault in the command line, the input or the machine's set-up. The command prints it and exits with 2.
using UserError = base::InputError;

template <class... Args>
[[noreturn]] void fail(fmt::format_string<const Args&...> message, const Args&... args) {
  throw UserError(fmt::vformat(message, fmt::make_format_args(args...)));
}

}  // namespace jumar::driver
