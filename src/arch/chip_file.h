// Reads a chip file. docs/hardware.md has the format.
#pragma once

#include "arch/soc.h"

namespace jumar::arch {

// Jumar's own files define the names of features, numbers and operations. A user's file may use only those.
enum class Author : uint8_t { Jumar, User };

// Throws InputError, with the path and the line.
Architecture read_chip(std::string_view text, std::string_view path, Author author);

// The absolute path of the user's file that describes this architecture; empty for one of Jumar's own.
std::string file_of(Arch arch);

}  // namespace jumar::arch
