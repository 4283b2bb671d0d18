// What the vendor's compilers accept, and clang only after a change that its errors show the need for.
#pragma once

#include <optional>

#include "driver/flags.h"

namespace jumar::driver {

// Each of these changes the flags for another try, and returns whether the messages held anything new.

// Asks for the names of jumar/operator/common_words.h that an operator lacks.
bool learn_common_words(const std::string& messages, CompileFlags& flags);
// Notes each `?:` between a small float and another number.
bool learn_mixed_choices(const std::string& messages, CompileFlags& flags);

// GCC lets `= {}` or `= {0}` clear an array whose length is a variable. This is the text with a statement for
// each of those that the messages name in it.
std::optional<std::string> with_arrays_cleared(const std::string& source, const std::string& messages);

}  // namespace jumar::driver
