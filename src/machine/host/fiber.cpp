#include "machine/host/fiber.h"

#include <boost/context/fiber.hpp>
#include <utility>

#include "machine/host/stack_switches.h"
#include "machine/memory/locals.h"

namespace jumar::machine {
namespace {

namespace context = boost::context;

struct BorrowedStack {
  void deallocate(context::stack_context&) noexcept {}
};

}  // namespace

// Destroying a suspended boost fiber would unwind it, and so run the destructors of a kernel that has
// deadlocked. The union keeps it from being destroyed; all that it owns is on the borrowed stack.
struct Fiber::Contexts {
  Contexts(uintptr_t bottom, uintptr_t top)
      : inside(), switches(reinterpret_cast<void*>(bottom), top - bottom) {}
  ~Contexts() {}

  union {
    context::fiber inside;
  };
  context::fiber* outside = nullptr;
  StackSwitches switches;
  Local* locals = innermost_local();
};

Fiber::Fiber(uintptr_t stack_bottom, uintptr_t stack_top, std::function<void()> body)
    : body_(std::move(body)), contexts_(std::make_unique<Contexts>(stack_bottom, stack_top)) {
  context::stack_context stack;
  stack.sp = reinterpret_cast<void*>(stack_top);
  stack.size = stack_top - stack_bottom;
  contexts_->inside = context::fiber(std::allocator_arg, context::preallocated(stack.sp, stack.size, stack),
                                     BorrowedStack{}, [this](context::fiber&& outside) {
                                       contexts_->outside = &outside;
                                       contexts_->switches.entered();
                                       body_();
                                       contexts_->switches.leaving();
                                       return std::move(outside);
                                     });
}

Fiber::~Fiber() = default;

void Fiber::resume() {
  Local* const outside = std::exchange(innermost_local(), contexts_->locals);
  contexts_->switches.entering();
  contexts_->inside = std::move(contexts_->inside).resume();
  contexts_->switches.left();
  contexts_->locals = std::exchange(innermost_local(), outside);
}

void Fiber::suspend() {
  contexts_->switches.leaving();
  *contexts_->outside = std::move(*contexts_->outside).resume();
  contexts_->switches.entered();
}

void Fiber::set_aside(uintptr_t begin, uintptr_t end, std::vector<std::byte>& frames) {
  StackSwitches::forget_frames(reinterpret_cast<void*>(begin), end - begin);
  frames.assign(reinterpret_cast<std::byte*>(begin), reinterpret_cast<std::byte*>(end));
}

}  // namespace jumar::machine
