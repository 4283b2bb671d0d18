#pragma once

#include <cstdint>
#include <optional>

namespace jumar::machine {

struct Options {
  unsigned threads = 1;
  // Keep vector clocks, and the histories that automatic fences go by. The timing model needs them.
  bool track_order = true;
  // With track_order: announce the dependences in every memory. The checks need them.
  bool find_dependences = true;
  // Leave out arithmetic; see SkippedWork.
  bool timing_only = false;
  // Overrides what each kernel was built with.
  std::optional<bool> auto_sync;
  // Run pipes in a legal but unlucky order, drawn from this seed, instead of in program order.
  std::optional<uint64_t> adversarial_seed;
  // Basic blocks that one core may run in one block of a launch before its loop counts as endless. An
  // instruction or a fence counts as 100.
  uint64_t step_budget = 2'000'000'000;

  bool compares_stores() const { return track_order && find_dependences; }
};

}  // namespace jumar::machine
