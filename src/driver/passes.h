// How clang is called for each of a file's passes.
#pragma once

#include "driver/cache.h"
#include "driver/sources.h"

namespace jumar::driver {

// On dav-2002 the Vector pass is the only device pass, and does cube work too.
enum class Pass : uint8_t { Host, Cube, Vector };

// What a pass starts from: the prelude and, where that is safe, the API that the file includes.
struct Preamble {
  Strings headers;
  SourceFiles files;
  bool has_standard_library = true;
};

Preamble choose_preamble(SourceScanner& scanner, const SourceFiles& program, const CompileFlags& flags);

// The preamble as a precompiled header. The standard library, which seldom changes, has one of its own.
Product precompile(Pass pass, const CompileFlags& flags, const Preamble& preamble);

// The start of a command that compiles the user's code: it lacks the preamble, the source and the output.
Strings pass_command(Pass pass, const CompileFlags& flags);

// Runs clang, and adds the files that it read to the product's inputs. Throws BuildFailure.
Product run_clang(Strings command, const std::string& output);

// The files that clang read to make `output`, even if it then failed.
Strings read_dependencies(const std::string& output);

// What a compiler or linker printed when it failed.
struct BuildFailure {
  std::string messages;
};

}  // namespace jumar::driver
