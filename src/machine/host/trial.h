// Asks what a core would do if memory held something else, by letting it run on in a throwaway copy of the
// process. Nothing that happens there reaches the real run, so a trial is free to change any memory.
//
//   if (const std::optional<uint8_t> verdict = fork_trial(Trial::OfCore, kLeft)) return *verdict;
//   hold_back(store);  // only the copy gets here; it returns to the kernel, and later calls end_trial
#pragma once

#include <cstdint>
#include <optional>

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

}  // namespace jumar::machine
