// Ctrl-C during a launch stops every core at its next step, so that the report can say where each was.
#pragma once

#include <csignal>

namespace jumar::machine {

class Launch;

// Takes SIGINT for its lifetime, unless the process ignores it. A second one goes to whoever had it before.
class InterruptHandler {
 public:
  explicit InterruptHandler(Launch& launch);
  ~InterruptHandler();
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;
};

// Raises the SIGINT that a launch held back, if there was one. Call it once the launch is recorded.
void pass_on_interrupt();

}  // namespace jumar::machine
