// A stack that can be suspended, and abandoned without unwinding.
#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace jumar::machine {

class Fiber {
 public:
  // The stack stays the caller's. A fiber must be resumed only by the thread that first resumed it, as
  // compiled code caches the addresses of thread-local variables.
  Fiber(uintptr_t stack_bottom, uintptr_t stack_top, std::function<void()> body);
  ~Fiber();

  void resume();
  void suspend();

  // Copies the frames of a suspended fiber, so that another can use its stack meanwhile.
  static void set_aside(uintptr_t begin, uintptr_t end, std::vector<std::byte>& frames);

 private:
  struct Contexts;

  std::function<void()> body_;
  std::unique_ptr<Contexts> contexts_;
};

}  // namespace jumar::machine
