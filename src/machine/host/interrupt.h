// Ctrl-C during a launch stops every core at its next step, so that the report can say where each was.
#pragma once

#include <csignal>

namespace jumar::machine {

class Launch;

// Takes SIGINT for its lifetime, unless the process ignores it, and raises it again at the end. A second key
// press goes at once to whoever had it before. Keep it until the launch is recorded.
class InterruptHandler {
 public:
  explicit InterruptHandler(Launch& launch);
  ~InterruptHandler();
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;
};

}  // namespace jumar::machine
