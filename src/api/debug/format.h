// printf's formatting, as the chip does it.
#pragma once

#include <string>

#include "jumar/abi/debug.h"

namespace jumar::api {

struct Formatted {
  std::string text;
  std::string fault;  // the first conversion that its argument does not fit; empty if there is none
};

Formatted format_message(const abi::Message& message);

}  // namespace jumar::api
