#include "machine/host/traps.h"

#include <dlfcn.h>
#include <ucontext.h>

#include <array>

#include "diag/leniencies.h"
#include "machine/core.h"
#include "machine/host/division.h"
#include "machine/memory/definedness.h"
#include "machine/memory/on_chip_memory.h"

namespace jumar::machine {
namespace {

constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
std::array<struct sigaction, kSignals.size()> previous_actions;

void restore_actions() {
  for (size_t index = 0; index < kSignals.size(); ++index)
    sigaction(kSignals[index], &previous_actions[index], nullptr);
}

diag::Site interrupted_site(const ucontext_t& context, uintptr_t stack_top) {
#if defined(__x86_64__)
  const uintptr_t pc = context.uc_mcontext.gregs[REG_RIP];
  uintptr_t frame = context.uc_mcontext.gregs[REG_RBP];
#else
  const uintptr_t pc = context.uc_mcontext.pc;
  uintptr_t frame = context.uc_mcontext.regs[29];
#endif
  // Sites hold return addresses, which lie just past their instruction.
  std::vector<uintptr_t> stack = {pc + 1};
  uintptr_t floor = stack_top - OnChipMemory::kStackTop + OnChipMemory::kStackGuardBytes;
  while (frame >= floor && frame + 16 <= stack_top && stack.size() < 16) {
    stack.push_back(reinterpret_cast<const uintptr_t*>(frame)[1]);
    floor = frame + 1;
    frame = reinterpret_cast<const uintptr_t*>(frame)[0];
  }
  return diag::intern_site(stack);
}

bool is_in_library(const void* code) {
  Dl_info theirs{}, ours{};
  return dladdr(code, &theirs) && dladdr(&kSignals, &ours) && theirs.dli_fbase == ours.dli_fbase;
}

void on_signal(int signal, siginfo_t* info, void* context) {
  Core* core = Core::current_or_null();
  // Returning repeats the fault under the old handler.
  if (!core) return restore_actions();
  const uintptr_t below_top = core->stack_top() - reinterpret_cast<uintptr_t>(info->si_addr);
  const bool memory = signal == SIGSEGV || signal == SIGBUS;
  const char* problem =
      signal == SIGFPE ? "the kernel divides an integer by zero"
      : !memory
          ? "the kernel reaches code that must not run, such as the end of a function that lacks a `return`"
      : below_top <= OnChipMemory::kStackTop ? "the kernel overflows its stack"
                                             : "the kernel touches memory that it cannot reach";
  const diag::Site site = interrupted_site(*static_cast<ucontext_t*>(context), core->stack_top());
  // A kernel may go on after dividing by zero. Jumar's own code must not.
  if (signal == SIGFPE && !is_in_library(info->si_addr) &&
      finish_division_by_zero(*static_cast<ucontext_t*>(context),
                              undefined_result(*core, site, Pipe::S, "an integer is divided by zero here"))) {
    core->findings()
        .add(FindingKind::BadParameter, diag::severity_of(diag::Leniency::DivisionByZero),
             {problem, site, {}}, core->name(), "{}", problem)
        .note("the result is undefined, which is harmless only if nothing uses it");
    return;
  }
  core->findings()
      .add(memory ? FindingKind::OutOfBounds : FindingKind::BadParameter, Severity::Error,
           {problem, site, {}}, core->name(), "{}", problem)
      .note("the launch ends here");
  core->abort_launch();
}

}  // namespace

TrapHandlers::TrapHandlers() {
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  for (size_t index = 0; index < kSignals.size(); ++index) {
    // The handler may not return, so the signal must not stay blocked. That of a division may suspend its
    // core, so it stays on the core's stack.
    action.sa_flags = SA_SIGINFO | SA_NODEFER | (kSignals[index] == SIGFPE ? 0 : SA_ONSTACK);
    sigaction(kSignals[index], &action, &previous_actions[index]);
  }
}

TrapHandlers::~TrapHandlers() { restore_actions(); }

TrapStack::TrapStack() : memory_(size_t{64} << 10) {
  const stack_t stack{.ss_sp = memory_.data(), .ss_flags = 0, .ss_size = memory_.size()};
  sigaltstack(&stack, &previous_);
}

TrapStack::~TrapStack() { sigaltstack(&previous_, nullptr); }

}  // namespace jumar::machine
