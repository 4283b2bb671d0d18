// Asks what a core would do if memory held something else, by letting it run on in a throwaway copy of the
// process. Nothing that happens there reaches the real run, so a trial is free to change any memory.
//
//   if (const std::optional<uint8_t> verdict = fork_trial(Trial::OfCore, kLeft)) return *verdict;
//   hold_back(store);  // only the copy gets here; it returns to the kernel, and later calls end_trial
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "diag/site.h"

namespace jumar::machine {

// What the real run gets if the copy could not be made, or crashed.
inline constexpr uint8_t kTrialFailed = 255;

enum class Trial : uint8_t {
  None,
  // Only the calling core runs on, which must have called Scheduler::run_alone. A yield returns at once, and
  // the trial stops when the core blocks, ends its block, aborts or uses up its steps.
  OfCore,
  // The rest of the launch runs, on one thread and with no output. Start it in Scheduler::between_rounds. It
  // stops after Observer::on_launch_end.
  OfLaunch,
};

// Returns nothing in the copy, and the copy's verdict in the real run. A trial costs about a millisecond.
std::optional<uint8_t> fork_trial(Trial kind, uint8_t if_stopped);

Trial current_trial();
void set_verdict_if_stopped(uint8_t verdict);
[[noreturn]] void end_trial(uint8_t verdict);
// Ends a trial of this kind, if one is running.
void stop_trial(Trial kind);

struct Unmap {
  template <class T>
  void operator()(T* object) const {
    munmap(object, sizeof(T));
  }
};
template <class T>
using Shared = std::unique_ptr<T, Unmap>;

// An object that the real run and its later copies all see. Null if the host refuses.
template <class T>
Shared<T> share_with_trials() {
  void* place = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return Shared<T>(place == MAP_FAILED ? nullptr : new (place) T{});
}

// A site's id means nothing to another process.
class PostedSite {
 public:
  void post(diag::Site site) {
    const std::vector<uintptr_t> frames = diag::frames_of(site);
    count_ = std::min(frames.size(), frames_.size());
    std::copy_n(frames.begin(), count_, frames_.begin());
  }
  diag::Site take() const { return count_ == 0 ? diag::Site{} : diag::intern_site({frames_.data(), count_}); }

 private:
  size_t count_;
  std::array<uintptr_t, 64> frames_;
};

}  // namespace jumar::machine
