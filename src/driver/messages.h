// Makes clang's diagnostics read as if it had compiled the user's own text, once.
#pragma once

#include "driver/sources.h"

namespace jumar::driver {

// Restores rewritten lines, and drops what several passes all said.
std::string tidy_messages(const std::string& messages, const SourceFiles& files);

// Writes to stderr, with paths relative to the working folder.
void print_messages(const std::string& messages);

// Each starts at an error or a warning, with the lines that say where its file was included.
Strings split_into_reports(const Strings& lines);

// `file:line:column: text`
struct Diagnostic {
  std::string file;
  uint32_t line = 0, column = 0;
  std::string text;  // starts with "error: ", "warning: ", "note: " or "fatal error: "
};

std::optional<Diagnostic> parse_diagnostic(const std::string& line);

}  // namespace jumar::driver
