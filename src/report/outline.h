// The functions of a C++ source, and the parts of them that some inputs may skip or repeat.
#pragma once

#include "report/source.h"

namespace jumar::report {

struct Region {
  enum class Kind : uint8_t {
    Branch,       // an arm of an `if`, a case, or what follows a `return`, `break` or `continue` in an arm
    Alternative,  // an arm of an #if
    Loop,         // or a block that a macro heads, which may be one
    Tangle,       // a `goto`, or a choice of calls by `?:`, `&&` or `||`
  };
  Kind kind;
  Span span;
  size_t keyword;  // its offset, which the arms of one #if share
};

struct Function {
  std::vector<std::string_view> names;  // each word before a `(` in its head; one is its name
  Span body;
};

std::vector<Function> functions_of(const SourceFile& source);

// In the order of the text.
std::vector<Region> regions_of(const SourceFile& source, Span body);

// Whether the code may call a function.
bool has_call(const SourceFile& source, Span span);

}  // namespace jumar::report
