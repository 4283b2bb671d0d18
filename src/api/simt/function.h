// One run of a SIMT function. It accounts for what its threads do, and becomes an instruction of pipe V.
#pragma once

#include <set>

#include "api/simt/accesses.h"
#include "api/simt/guess_trial.h"
#include "api/simt/pipe_links.h"
#include "api/simt/rules.h"
#include "api/simt/scalar_flags.h"
#include "machine/memory/locals.h"
#include "machine/native_work.h"

namespace jumar::api::simt {

// A block's state. It has a value if the kernel's body is one thread's work.
using Grid = std::optional<abi::Dim3>;

abi::Dim3 grid_of(machine::Core& core);
// If so, no scalar code has set the core up.
inline bool is_whole_kernel(machine::Core& core) { return core.block_state<Grid>().has_value(); }

class Function final : public machine::NativeWork {
 public:
  Function(machine::Core& core, abi::Dim3 size, void (*body)(void*), void* closure);

  static void call(machine::Core& core, abi::Dim3 size, void (*body)(void*), void* closure);
  // Null unless one of its threads is the caller.
  static Function* running(machine::Core& core) { return core.block_state<Latest>().running; }

  bool claim(uintptr_t address, size_t bytes, isa::AccessKind kind, machine::ScalarPath path,
             uintptr_t caller) override;
  // The running thread may then carry these out at once.
  void claim_store(uintptr_t address, size_t bytes, machine::ThreadEvent::Caching caching, uintptr_t caller);
  void claim_atomic(const AtomicCall& atomic);
  // The thread wants the result of the atomic that it has just made. Returns it, or another in a trial.
  uint64_t use_atomic_result(uint64_t old);
  void fence(bool device, uint32_t line);
  void note_bare_round() {
    ++bare_rounds_;
    if (machine::current_trial() != machine::Trial::OfCore) return;
    log_.add(
        {.kind = machine::ThreadEvent::Kind::BareRound, .thread = static_cast<uint16_t>(threads.index())});
  }
  void flush_data_cache(uintptr_t begin, uintptr_t end);

  const abi::Dim3 size, grid;
  Threads threads;
  ThreadBound bound;

 private:
  // The block owns the function, as a launch may end without unwinding it.
  struct Latest {
    std::unique_ptr<Function> function;
    Function* running = nullptr;
  };

  struct Atomic {
    size_t span = 0;
    AtomicCall call{};
    uint32_t thread = 0;
    bool global = false;
  };

  void begin();
  bool run();
  void resume();
  void end();
  void retire(const isa::SimtWork& work);
  isa::SimtWork work_done() const;
  void try_other_winner(const AtomicCall& atomic);
  void judge_guesses(const AtomicCall& atomic);
  void begin_turn(uintptr_t address, bool global);
  void prepare_to_talk(uintptr_t address, size_t bytes, isa::AccessKind kind, bool global);
  void note_progress();
  void take_turn();
  bool give_way();
  bool waits_for_scalar_unit();
  void raise_flag(uintptr_t address, size_t bytes, bool is_atomic);
  void on_meeting(const machine::ThreadEvent& meeting);
  void link_pipes(const Span& span, uintptr_t address, machine::ScalarPath path);
  void learn_from_pipes();
  bool report_if_outside(uintptr_t address, size_t bytes, isa::AccessKind kind);
  void count_repeats(uint32_t loads, bool are_plain);

  const bool mixed_ = !is_whole_kernel(core_);
  EventLog log_;
  Turn turn_;
  Accesses accesses_;
  PipeLinks links_;
  ScalarFlags scalar_flags_{core_};
  const int64_t& steps_left_;  // changes with each basic block
  int64_t steps_left_at_load_ = 0;
  uint32_t counted_turn_ = 0, accesses_in_turn_ = 0, polled_turn_ = 0, bare_rounds_ = 0;
  uint32_t loaded_turn_ = 0;  // the last with a volatile load of UB
  Atomic last_atomic_;
  uint32_t result_due_ = 0;  // in accesses of this turn
  bool may_wait_ = false;    // the atomic that is being claimed
  bool fenced_ = false, fenced_since_part_ = false;
  bool has_suspended_ = false, had_turn_ = false;
  Latecomers latecomers_;                                 // at atomics in UB
  uint64_t progress_ = 0, progress_when_idle_ = 0;        // it rises whenever a thread does more than wait
  machine::Trial trial_at_start_ = machine::Trial::None;  // of this stretch
  // Stands between the threads' watched variables and the scalar unit's, which may go out of scope.
  machine::Local first_local_{};
  uint64_t repeated_loads_ = 0;  // in a row, each finding what its thread found last
  uint64_t progress_seen_ = 0, polled_step_ = 0;
  std::set<std::pair<uintptr_t, size_t>> fresh_waits_;  // the words polled since the last plain load of GM
  std::set<std::pair<uintptr_t, uintptr_t>> judged_;    // the callers of loads and of their atomics
  std::unique_ptr<GuessTrial> trial_;                   // null in the real run
};

}  // namespace jumar::api::simt
