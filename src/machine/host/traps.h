// Turns a host signal raised by kernel code into a finding. The hooks catch wild addresses first, so these
// are for what they cannot see: a stack overflow, a division by zero, a missing return.
#pragma once

#include <csignal>
#include <vector>

namespace jumar::machine {

// Installs the handlers for its lifetime. Signals from outside a kernel go to whoever had them before.
class TrapHandlers {
 public:
  TrapHandlers();
  ~TrapHandlers();
  TrapHandlers(const TrapHandlers&) = delete;
  TrapHandlers& operator=(const TrapHandlers&) = delete;
};

// Gives this thread a stack for the handlers, as the fiber's own may be the problem.
class TrapStack {
 public:
  TrapStack();
  ~TrapStack();
  TrapStack(const TrapStack&) = delete;
  TrapStack& operator=(const TrapStack&) = delete;

 private:
  std::vector<char> memory_;
  stack_t previous_{};
};

}  // namespace jumar::machine
