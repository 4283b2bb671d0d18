// Reads the head of a function's definition.
#pragma once

#include "driver/rewrite/tokens.h"
#include "driver/system/text.h"

namespace jumar::driver::rewrite {

struct Parameter {
  Strings type;      // its tokens
  std::string name;  // empty if it has none, or none that can be told from its type
  bool is_pack = false;
  bool is_workspace = false;
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
};

// The `{` of the definition whose head holds `at`, or kNone for a mere declaration.
size_t body_of(const Tokens& tokens, size_t at);

// `open` is the bracket before them. A conditional among them adds a parameter with no name.
std::vector<Parameter> parameters_of(const Tokens& tokens, size_t open);

// The kernels that are defined outside any namespace and are not templates.
std::vector<Signature> plain_kernels(const Tokens& tokens);

}  // namespace jumar::driver::rewrite
