#pragma once

#include <stdexcept>

namespace jumar::base {

// Bad input from the user. The message is one line that names the cause; the exit status is 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace jumar::base
