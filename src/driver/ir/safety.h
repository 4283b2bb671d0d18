// Proves that a local variable needs no watching, as most do not. Those can then live in registers.
// Whatever cannot be proved, or only with too much work, is left to the run.
#pragma once

#include <functional>

#include "driver/ir/uses.h"

namespace jumar::driver::ir {

// Whether a function is the program's, and not Jumar's or the standard library's.
using IsUsers = std::function<bool(const Function&)>;

class Safety {
 public:
  Safety(const Module& module, Layouts& layouts, IsUsers is_users)
      : module_(module), layouts_(layouts), is_users_(std::move(is_users)) {}

  const FunctionUses& uses_in(const Function& function);
  // Whether every path writes each of the variable's bytes before it reads that byte.
  bool is_written_first(const Function& function, std::string_view variable, const Layout& layout);
  // Whether every access to the array has a constant offset within it, or a checked subscript.
  bool stays_inside(const Function& function, std::string_view array, const Layout& layout);

 private:
  // A letter for each byte of the variable: 1 while it may be unwritten.
  using Unwritten = std::string;

  // `root` is a variable or a parameter of the function. It points `base` bytes into the variable.
  bool follow(const Function& function, std::string_view root, size_t base, Unwritten& unwritten);
  bool apply(const Use& use, size_t base, Unwritten& unwritten);
  bool fits(const Function& function, std::string_view root, size_t room);

  const Module& module_;
  Layouts& layouts_;
  IsUsers is_users_;
  std::unordered_map<const Function*, FunctionUses> uses_;
  int calls_left_ = 0;  // to be followed for this variable
};

}  // namespace jumar::driver::ir
