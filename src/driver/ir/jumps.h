// A variable whose declaration a `goto` or a `switch` jumps over has no lifetime markers, so the IR does not
// say where it is declared. But that is between some jump and its target, which mostly tells whether a loop
// encloses it:
//
//   for (...) switch (k) { int x; case 0: ... }       the jump is in the loop, so each round has a new `x`
//   if (k) goto end;  int x;  for (...) ...;  end:    the jump passes the loop, so `x` outlives the rounds
#pragma once

#include "driver/ir/uses.h"

namespace jumar::driver::ir {

// A branch that goes back to before the declaration, or may do so.
struct Restart {
  size_t line;
  bool is_certain;
};

std::vector<Restart> restarts_of(const Module& module, const Function& function, const FunctionUses& found,
                                 const Variable& variable);

}  // namespace jumar::driver::ir
