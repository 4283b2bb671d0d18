// Runs a launch's cores in rounds. In a round, groups run in parallel, each on one thread, until none of
// their cores can go on. Between rounds all that crosses groups (signals, atomics, output, the GM history)
// takes effect in core order. So a launch does the same on any number of threads, and a deadlock is a state
// in which no core can run, never a timeout.
#pragma once

#include <atomic>
#include <functional>

#include "machine/host/fiber.h"
#include "machine/order/flag_words.h"
#include "machine/order/global_history.h"
#include "machine/order/store_values.h"
#include "machine/pipes/signals.h"

namespace jumar::machine {

class Scheduler {
 public:
  explicit Scheduler(Launch& launch);

  // Returns whether every block ran to its end.
  bool run();

  // The core that this thread is running, or null.
  static Core* running_core();

  // These suspend the calling core.
  void block(Core& core, const std::function<bool()>& can_go_on, std::string_view waiting_for);
  void park(Core& core);
  void in_core_order(Core& core, const std::function<void()>& action);
  // The same, but off the core's fiber even if the launch has one group.
  void between_rounds(Core& core, const std::function<void()>& action);
  // No other core runs from when this returns until the core is next suspended.
  void run_alone(Core& core);
  [[noreturn]] void abort(Core& core);
  // After Ctrl-C: the core stays where it is, for the report.
  [[noreturn]] void halt(Core& core);
  // The other groups are most likely in the same endless loop, so the round does not wait for them.
  void cut_round_short() { cut_short_ = true; }

  // Whether every core that can run has long been reading the same few bytes of GM.
  bool all_repeat_loads() const { return round_ - last_progress_ > kRoundsOfPatience; }

  Signals& signals() { return signals_; }
  GlobalHistory& global_history() { return global_history_; }
  StoreValues& store_values() { return store_values_; }
  const StoreValues& store_values() const { return store_values_; }
  FlagWords& flag_words() { return flag_words_; }
  const FlagWords& flag_words() const { return flag_words_; }
  // The end of the loaded segment that holds this address, or 0: device code may use its own globals.
  uintptr_t program_segment_end(uintptr_t address) const;

 private:
  enum class State : uint8_t { Ready, Blocked, Parked, WantsToRunAlone, Done, Aborted, Halted };
  struct Task {
    std::unique_ptr<Fiber> fiber;
    State state = State::Ready;
    const std::function<bool()>* can_go_on = nullptr;
    const std::function<void()>* action = nullptr;
    std::string_view waiting_for;
    diag::Site site;
  };
  struct Group {
    uint32_t block = 0;
    uint32_t finished_cores = 0;  // of that block
    unsigned thread = kUnclaimed;
    bool rests = false;  // for this round
  };
  static constexpr unsigned kUnclaimed = ~0U;
  static constexpr uint64_t kRoundsOfPatience = 256;

  void run_blocks(Core& core);
  void begin_block(uint32_t group, uint32_t block);
  uint32_t claim_group();
  void run_round(unsigned thread);
  void run_group(uint32_t group);
  void resume(Core& core);
  bool can_run(const Task& task) const;
  bool end_round();
  void finish_trial(bool going);
  void suspend(Core& core, State state);
  void rest_suspects();
  void report_deadlock();
  void report_interruption();

  Launch& launch_;
  std::vector<Task> tasks_;
  std::vector<Group> groups_;
  std::atomic<uint32_t> next_unclaimed_ = 0;
  std::atomic<bool> cut_short_ = false;
  uint64_t round_ = 0;
  uint64_t last_progress_ = 0;  // the last round in which a core did more than repeat a load
  size_t running_cores_ = 0;
  Core* alone_ = nullptr;  // the only core to run in this round
  Signals signals_;
  GlobalHistory global_history_;
  FlagWords flag_words_;
  StoreValues store_values_;
  std::map<uintptr_t, uintptr_t> program_segments_;  // end to begin
};

}  // namespace jumar::machine
