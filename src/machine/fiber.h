// A stack that can be suspended, and abandoned without unwinding.
#pragma once

#include <functional>
#include <memory>

namespace jumar::machine {

class Fiber {
 public:
  // The stack stays the caller's. A fiber must be resumed only by the thread that first resumed it, as
  // compiled code caches the addresses of thread-local variables.
  Fiber(uintptr_t stack_bottom, uintptr_t stack_top, std::function<void()> body);
  ~Fiber();

  void resume();
  void suspend();

 private:
  struct Contexts;

  std::function<void()> body_;
  std::unique_ptr<Contexts> contexts_;
};

}  // namespace jumar::machine
