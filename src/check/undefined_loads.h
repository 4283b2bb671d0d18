// Judges the loads that bring undefined values into kernel code: from UB, from GM and from local variables.
#pragma once

#include <atomic>

#include "check/launch_trial.h"
#include "machine/definedness.h"

namespace jumar::check {

// The instruction that read unwritten bytes and so spoilt those of this load, if any did.
using OriginOf = std::function<diag::Site(machine::Core&, const machine::UndefinedLoad&)>;

class UndefinedLoads final : public machine::LoadWatcher {
 public:
  explicit UndefinedLoads(OriginOf origin_of) : origin_of_(std::move(origin_of)) {}

  Filler on_undefined_load(machine::Core& core, const machine::UndefinedLoad& load) override;
  void on_thread_access(machine::Core& core, const isa::Access& access) override;
  // Marks the GM that the loaded values have spoilt.
  void end_launch();

  LaunchTrial& trial() { return trial_; }

 private:
  void report(machine::Core& core, const machine::UndefinedLoad& load, bool steers);

  OriginOf origin_of_;
  LaunchTrial trial_;
  machine::Core* first_core_ = nullptr;
  machine::UndefinedLoad first_{};
  std::atomic<bool> steering_is_reported_ = false;
};

}  // namespace jumar::check
