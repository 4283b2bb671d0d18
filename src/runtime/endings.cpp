#include "runtime/endings.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "jumar/abi/types.h"

namespace jumar::runtime {
namespace {

LastWords registered = nullptr;
// A child of vfork shares this memory, and has nothing of its own to report.
std::atomic<pid_t> owner = 0;

// Nothing here is safe in a signal handler, but the process is lost anyway and its findings are likely to say
// why. The alarm ends it if a lock was held.
int report_abruptly() {
  constexpr unsigned kSecondsAllowed = 20;
  if (owner != getpid()) return 0;
  std::signal(SIGALRM, SIG_DFL);
  alarm(kSecondsAllowed);
  return registered(true);
}

void on_exit() {
  std::fflush(stdout);
  // glibc lets a handler exit again: the remaining handlers run, and the later status counts.
  if (const int status = registered(false)) std::exit(status);
}

void on_quick_exit() {
  if (const int status = report_abruptly()) end_at_once(status);
}

void on_fatal_signal(int signal) {
  std::fflush(stdout);
  const int status = report_abruptly();
  if (status == 0 || signal == SIGTERM || signal == SIGINT) return void(std::raise(signal));
  std::fprintf(stderr, "jumar: the program was ended by a signal: %s\n", strsignal(signal));
  end_at_once(status);
}

}  // namespace

void before_any_ending(LastWords last_words) {
  registered = last_words;
  owner = getpid();
  pthread_atfork(nullptr, nullptr, [] { owner = getpid(); });
  std::atexit(on_exit);
  std::at_quick_exit(on_quick_exit);
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTERM, SIGINT}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_RESETHAND | SA_NODEFER;
    sigaction(signal, &action, nullptr);
  }
}

void end_at_once(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

}  // namespace jumar::runtime

// These run no handlers, so they take the place of the C library's in a program that links libjumar.
extern "C" JUMAR_ENTRY void _exit(int status) {
  jumar::runtime::on_quick_exit();
  jumar::runtime::end_at_once(status);
}

extern "C" JUMAR_ENTRY void _Exit(int status) noexcept { _exit(status); }
