// Judges the loads that bring undefined values into kernel code: from UB, from GM and from local variables.
#pragma once

#include <atomic>

#include "check/launch_trial.h"
#include "machine/memory/definedness.h"

namespace jumar::check {

// The instruction that read unwritten bytes and so spoilt those of this load, if any did.
using OriginOf = std::function<diag::Site(const machine::Core&, const machine::UndefinedLoad&)>;

// The registers in which reductions leave a second copy of their result.
struct ResultRegisters {
  struct Junk {
    uint64_t bits = 0;
    machine::UndefinedLoad cause{};
    std::optional<uint64_t> value;  // once the instruction has run; a later one may replace it
  };

  std::map<const uint64_t*, Junk> junk;

  // Call it before each instruction, and before a read.
  void settle() {
    for (auto& [result, known] : junk)
      if (!known.value) known.value = *result;
  }
};

class UndefinedLoads final : public machine::LoadWatcher {
 public:
  explicit UndefinedLoads(OriginOf origin_of) : origin_of_(std::move(origin_of)) {}

  Filler on_undefined_load(const machine::Core& core, const machine::UndefinedLoad& load) override;
  void on_thread_access(const machine::Core& core, const isa::Access& access) override;
  void on_result_read(const machine::Core& core, uint64_t& result) override;
  // Marks the GM that the loaded values have spoilt.
  void end_launch();

  LaunchTrial& trial() { return trial_; }

 private:
  void report(const machine::Core& core, const machine::UndefinedLoad& load, bool steers);

  OriginOf origin_of_;
  LaunchTrial trial_;
  const machine::Core* first_core_ = nullptr;
  machine::UndefinedLoad first_{};
  std::atomic<bool> steering_is_reported_ = false;
};

}  // namespace jumar::check
