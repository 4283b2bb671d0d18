// printf's formatting, as the chip does it.
#pragma once

#include <string>

#include "jumar/abi/debug.h"

namespace jumar::api {

struct Formatted {
  std::string text;
  std::string fault;        // the first conversion that its argument does not fit; empty if there is none
  std::string unlisted;     // a conversion or a character that the manual does not list
  size_t string_bytes = 0;  // of the arguments that %s has printed
};

Formatted format_message(const abi::Message& message);

}  // namespace jumar::api
