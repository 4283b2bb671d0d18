#include "machine/host/trial.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#if defined(JUMAR_TSAN)
extern "C" void AnnotateBenignRaceSized(const char* file, int line, const volatile void* address,
                                        size_t bytes, const char* description);
#endif

namespace jumar::machine {
namespace {

constexpr unsigned kMostSecondsForCore = 60;

Trial running_trial = Trial::None;
// Shared with the real run, which cannot count on an exit status: its program may reap children itself.
uint8_t* verdict_slot = nullptr;
uint8_t verdict_if_stopped = 0;

}  // namespace

std::optional<uint8_t> fork_trial(Trial kind, uint8_t if_stopped) {
  Shared<uint8_t> slot = share_with_trials<uint8_t>();
  if (!slot) return kTrialFailed;
  *slot = kTrialFailed;
  const pid_t copy = fork();
  if (copy == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#if defined(JUMAR_TSAN)
    // The copy has one thread, but TSan follows no switch of fibers after a fork.
    AnnotateBenignRaceSized(__FILE__, __LINE__, nullptr, size_t{1} << 47, "a trial");
#endif
    // The program's handlers, and those that write the report, belong to the real run.
    for (const int signal : {SIGABRT, SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_DFL);
    // Another thread of the host may have held a lock that the copy needs.
    std::signal(SIGALRM, SIG_DFL);
    if (kind == Trial::OfCore) alarm(kMostSecondsForCore);
    running_trial = kind;
    verdict_slot = slot.release();
    verdict_if_stopped = if_stopped;
    return std::nullopt;
  }
  while (copy > 0 && waitpid(copy, nullptr, 0) < 0 && errno == EINTR) {
  }
  return *slot;
}

Trial current_trial() { return running_trial; }

void set_verdict_if_stopped(uint8_t verdict) { verdict_if_stopped = verdict; }

void end_trial(uint8_t verdict) {
  *verdict_slot = verdict;
  // Even `_exit` may be wrapped, by a sanitizer or to save findings.
  for (;;) std::raise(SIGKILL);
}

void stop_trial(Trial kind) {
  if (running_trial == kind) end_trial(verdict_if_stopped);
}

}  // namespace jumar::machine
