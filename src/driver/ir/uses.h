// What one function does with the memory of each of its variables and pointer parameters.
#pragma once

#include "driver/ir/layout.h"

namespace jumar::driver::ir {

struct Use {
  enum Kind : uint8_t {
    Begin,  // of the variable's lifetime
    End,
    Load,
    Store,
    Repeat,    // the elements from `offset` up to `until` are all initialised as the first one was
    Argument,  // of a call
    Escape,    // the address goes where it cannot be followed
  };

  Kind kind;
  size_t line, block;
  size_t offset = 0, bytes = 0;  // of an argument, the bytes that it refers to, if it is a reference
  // An index is not a constant. The place is then somewhere in those bytes, if the index is checked.
  bool is_vague = false, is_unchecked = false;
  size_t until = 0;
  std::string_view callee;
  size_t position = 0;     // among the arguments
  bool is_result = false;  // the callee returns an object there
};

struct Variable {
  size_t line;
  Instruction alloca;
};

struct FunctionUses {
  FunctionUses(const Module& module, Layouts& layouts, const Function& function);

  std::vector<Variable> variables;
  // By the name of the variable or the parameter, in the order of their lines.
  std::unordered_map<std::string_view, std::vector<Use>> uses;
  std::vector<std::vector<size_t>> successors;  // of each block
  std::map<size_t, size_t> returns;             // the line of each `ret`, by its block
};

}  // namespace jumar::driver::ir
