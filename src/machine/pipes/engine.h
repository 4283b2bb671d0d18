// A core's pipes. Each is a queue of instructions and fences that holds something only while the pipe
// waits, or under an adversarial schedule. All of this runs on the core's own fiber.
#pragma once

#include <functional>

#include "machine/audience.h"
#include "machine/order/ordering.h"
#include "machine/order/polls.h"
#include "machine/pipes/scalar_unit.h"
#include "machine/pipes/schedule.h"
#include "machine/pipes/signals.h"
#include "machine/pipes/skipped_work.h"
#include "machine/pipes/unit_flags.h"

namespace jumar::machine {

class Engine {
 public:
  static constexpr uint32_t kFirstPrivateFlag = 64;
  static constexpr uint32_t kMutexCount = 32;
  static constexpr int64_t kStepsPerOp = 100;

  Engine(Core& core, uintptr_t private_begin, size_t private_bytes);

  void begin_block();
  void end_block();

  bool runs_at_once(const isa::Instruction& instruction);
  // `completed` means that the scalar unit has done the work natively.
  void run_now(isa::Instruction& instruction, bool completed = false);
  void enqueue(std::unique_ptr<isa::Instruction> instruction);
  void fence(const isa::Fence& fence);
  void drain(Pipe pipe);
  // The same, for a wait of the program's own, which observers hear of.
  void settle(Pipe pipe);
  void wait_until(const std::function<bool()>& ready, std::string_view waiting_for);
  // Gives up the rest of the round.
  void yield();
  // The same for the scalar unit, whose loop may be waiting for its own pipes too.
  void let_others_run();

  // Native work lets the scalar unit go on, and holds up the vector pipe until it ends. `resume` runs it
  // until it suspends itself again, and is called whenever the scalar unit waits.
  void suspend_native_work(std::function<void()> resume);
  // Returns whether any was suspended.
  bool resume_native_work();
  void end_native_work();
  bool holds_vector_pipe() const { return holds_vector_pipe_; }

  Op next_op(diag::Site site);
  // The next instruction began at `site`, and the last `steps` were its own.
  void backdate_next_op(diag::Site site, uint64_t steps) {
    backdated_site_ = site;
    steps_left_at_last_op_ =
        std::max(scalar_.steps_left, steps_left_at_last_op_ - static_cast<int64_t>(steps));
  }
  uint32_t sequence() const { return sequence_; }
  uint64_t steps() const { return steps_before_budget_ + (budget_ - scalar_.steps_left); }
  bool auto_sync() const { return auto_sync_; }
  void turn_off_auto_sync() { auto_sync_ = false; }
  Audience& audience() const { return audience_; }
  Effects& effects() { return *effects_; }
  SkippedWork* skipped_work() {
    return dynamic_cast<SkippedWork*>(effects_.get());
  }  // null unless the run is for timing only
  Ordering& ordering() { return ordering_; }
  const Ordering& ordering() const { return ordering_; }
  ScalarUnit& scalar() { return scalar_; }
  const UnitFlags& unit_flags() const { return unit_flags_; }

  // Automatic sync holds a scalar access back until the queued instructions that it conflicts with have run.
  bool has_queued_work() const { return queued_ != 0; }
  bool blocks_scalar(const isa::Access& access) const { return pipe_in_the_way(access).has_value(); }
  void make_way_for_scalar(const isa::Access& access);

  Polls& polls() { return polls_; }
  const Polls& polls() const { return polls_; }
  // In the copy that a CoreTrial watches: only what the core issues from here on counts.
  void begin_trial();
  // Keeps cores fair to each other. Returns whether to yield.
  bool count_global_access(diag::Site site, const isa::Access& access);

  // Whether the core has worked for long without storing anything new.
  bool may_be_endless() const { return scalar_.steps_left < budget_ - budget_ / 64; }
  // How often in a row it has read the same few bytes of GM.
  uint32_t repeated_loads() const { return last_load_.repeats; }

  // For deadlock reports.
  const QueuedOp* head_of(Pipe pipe) const { return queue(pipe).empty() ? nullptr : &queue(pipe).front(); }

 private:
  struct Mutex {
    uint64_t unlocks_issued = 0;
    uint64_t unlocks_run = 0;
    Token last;
  };
  struct LastLoad {
    diag::Site site;
    uintptr_t address = 0;
    uint32_t repeats = 0;
  };

  std::deque<QueuedOp>& queue(Pipe pipe) { return queues_[index_of(pipe)]; }
  const std::deque<QueuedOp>& queue(Pipe pipe) const { return queues_[index_of(pipe)]; }
  bool holds_back() const { return schedule_->slack() != 0; }
  Op begin_issue();
  Op announce(isa::Instruction& instruction);
  void push(Pipe pipe, QueuedOp entry);
  Counter& counter_of(const isa::Fence& fence);
  Counter& flag_of(const isa::Fence& fence);
  bool run_flag_at_once(const Op& op, const isa::Fence& fence);
  void run_or_queue(const Op& op, const isa::Fence& fence);
  Token release(const Op& op, Pipe pipe) const;
  bool can_run(const isa::Instruction& instruction) const;
  bool can_run(const isa::Fence& fence, uint64_t ticket);
  bool can_run(Pipe pipe);
  void run(const Op& op, isa::Instruction& instruction, bool completed);
  bool prepare_global_accesses(const Op& op, const isa::Instruction& instruction, bool completed);
  void take_effect(const Op& op, const isa::Instruction& instruction, bool completed);
  void run(const Op& op, const isa::Fence& fence);
  void run_head(Pipe pipe);
  void pass(const Op& op, const isa::Fence& fence, const Token& token);
  bool advance();
  void advance_while_due();
  void renew_budget_on_progress(const isa::Region& stored);
  std::optional<Pipe> pipe_in_the_way(const isa::Access& access) const;

  Core& core_;
  bool tracks_order_;
  bool auto_sync_;
  int64_t budget_;
  mutable Audience audience_;
  std::unique_ptr<Schedule> schedule_;
  std::unique_ptr<Effects> effects_;
  Ordering ordering_;
  ScalarUnit scalar_;
  Polls polls_;
  UnitFlags unit_flags_;
  PipeQueues queues_;
  size_t queued_ = 0;
  std::array<std::vector<Counter>, kPipeCount * kPipeCount> flags_;  // by pair of pipes, then by id
  std::array<Mutex, kMutexCount> mutexes_;
  uint32_t sequence_ = 0;
  int64_t steps_left_at_last_op_ = 0;
  uint64_t steps_before_budget_ = 0;
  diag::Site backdated_site_;
  uint32_t global_accesses_ = 0;
  uint32_t issued_before_trial_ = 0;
  LastLoad last_load_;
  std::function<void()> resume_native_work_;
  bool holds_vector_pipe_ = false;
  std::map<const void*, std::pair<uintptr_t, uintptr_t>> stored_hulls_;  // by allocation
};

}  // namespace jumar::machine
