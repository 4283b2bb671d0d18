#include "machine/pipes/engine.h"

#include "machine/core.h"
#include "machine/launch.h"
#include "machine/memory/bounds.h"
#include "machine/scheduler.h"

namespace jumar::machine {
namespace {

using isa::FenceKind;

// Far deeper than the chip's queues, so that only a real deadlock can fill one.
constexpr size_t kQueueDepth = 4096;

bool is_global_atomic(const isa::Access& access) {
  return access.kind == isa::AccessKind::Atomic && access.place.space == Space::GM && access.in_bounds;
}

bool is_of_queue(const isa::Fence& fence) { return fence.origin == isa::FenceOrigin::Queue; }

}  // namespace

Engine::Engine(Core& core, uintptr_t private_begin, size_t private_bytes)
    : core_(core),
      tracks_order_(core.launch().options().track_order),
      auto_sync_(core.launch().auto_sync() && core.kind() != CoreKind::Cube),
      budget_(static_cast<int64_t>(std::min<uint64_t>(core.launch().options().step_budget, INT64_MAX))),
      audience_(core.launch().observers()),
      ordering_(core),
      scalar_(core, *this, private_begin, private_bytes),
      polls_(core) {
  scalar_.steps_left = budget_;
  const Options& options = core.launch().options();
  schedule_ = options.adversarial_seed ? make_adversary(core, *options.adversarial_seed)
                                       : std::make_unique<Schedule>();
  effects_ = options.timing_only ? std::make_unique<SkippedWork>(core) : std::make_unique<Effects>(core);
}

void Engine::begin_block() {
  ordering_.begin_block();
  scalar_.native_work = nullptr;
  steps_before_budget_ = steps();
  scalar_.steps_left = steps_left_at_last_op_ = budget_;
  unit_flags_ = {};
  for (auto& counters : flags_) counters.clear();
  mutexes_.fill({});
}

void Engine::end_block() {
  wait_until([this] { return queued_ == 0; }, "its pipes to finish");
  if (CoreTrial* trial = polls_.trial()) trial->note_block_end();
}

Op Engine::next_op(diag::Site site) {
  const int64_t steps = std::exchange(steps_left_at_last_op_, scalar_.steps_left) - scalar_.steps_left;
  return {++sequence_, site, static_cast<uint32_t>(std::min<int64_t>(steps, UINT32_MAX))};
}

[[gnu::always_inline]] inline Op Engine::begin_issue() {
  scalar_.flush();
  const Op op = next_op(backdated_site_ ? std::exchange(backdated_site_, {}) : core_.site());
  scalar_.steps_left -= kStepsPerOp - 1;
  scalar_.step();
  steps_left_at_last_op_ = scalar_.steps_left;
  return op;
}

Op Engine::announce(isa::Instruction& instruction) {
  const Op op = begin_issue();
  for (isa::Access& access : instruction.footprint)
    check_bounds(core_, op.site, instruction.name, instruction.pipe, access);
  audience_.announce(Topic::Issue, [&](Observer& observer) { observer.on_issue(core_, op, instruction); });
  return op;
}

[[gnu::always_inline]] inline void Engine::advance_while_due() {
  while (queued_ != 0 && !holds_back() && advance()) {
  }
}

bool Engine::runs_at_once(const isa::Instruction& instruction) {
  scalar_.flush();
  advance_while_due();
  return !holds_back() && queue(instruction.pipe).empty() && can_run(instruction);
}

void Engine::run_now(isa::Instruction& instruction, bool completed) {
  const Op op = announce(instruction);
  // The scalar unit has moved on since suspended work began.
  if (!completed || !holds_vector_pipe_) ordering_.catch_up(instruction.pipe);
  run(op, instruction, completed);
  advance_while_due();
}

void Engine::enqueue(std::unique_ptr<isa::Instruction> instruction) {
  const Op op = announce(*instruction);
  const Pipe pipe = instruction->pipe;
  push(pipe, {.op = op, .instruction = std::move(instruction)});
}

void Engine::push(Pipe pipe, QueuedOp entry) {
  entry.scalar_clock = ordering_.clock(Pipe::S);
  queue(pipe).push_back(std::move(entry));
  ++queued_;
  if (pipe == Pipe::S) return drain(Pipe::S);
  const auto has_room = [&] {
    return queue(pipe).size() < (holds_back() && can_run(pipe) ? schedule_->slack() : kQueueDepth);
  };
  if (!has_room()) wait_until(has_room, "room in a pipe's queue");
}

[[gnu::always_inline]] inline Token Engine::release(const Op& op, Pipe pipe) const {
  return {ordering_.release(pipe, op.sequence), {core_.index(), op.sequence}};
}

[[gnu::always_inline]] inline Counter& Engine::flag_of(const isa::Fence& fence) {
  std::vector<Counter>& counters = flags_[index_of(fence.from) * kPipeCount + index_of(fence.to)];
  if (fence.id >= counters.size()) [[unlikely]]
    counters.resize(fence.id + 1);
  return counters[fence.id];
}

// Most ops are flags that find every pipe idle.
[[gnu::always_inline]] inline bool Engine::run_flag_at_once(const Op& op, const isa::Fence& fence) {
  if (queued_ != 0 || holds_back() || fence.kind > FenceKind::WaitFlag) return false;
  Counter& flag = flag_of(fence);
  if (fence.kind == FenceKind::SetFlag) {
    ordering_.catch_up(fence.from);
    flag.emplace_back(ordering_.clock(fence.from), OpRef{core_.index(), op.sequence})
        .clock.advance(fence.from, op.sequence);
    return true;
  }
  if (flag.size() != 1) return false;
  ordering_.catch_up(fence.to);
  pass(op, fence, flag.front());
  flag.pop_back();
  return true;
}

void Engine::fence(const isa::Fence& fence) {
  const Op op = begin_issue();
  audience_.announce(is_of_queue(fence) ? Topic::QueueFence : Topic::Fence,
                     [&](Observer& observer) { observer.on_fence(core_, op, fence); });
  if (!run_flag_at_once(op, fence)) run_or_queue(op, fence);
}

[[gnu::noinline]] void Engine::run_or_queue(const Op& op, const isa::Fence& fence) {
  if (fence.kind == FenceKind::BarrierAll) {
    if (queued_ != 0) wait_until([this] { return queued_ == 0; }, "all pipes to finish");
    return ordering_.barrier_all(op.sequence);
  }
  uint64_t ticket = 0;
  if (fence.kind == FenceKind::Lock) ticket = mutexes_.at(fence.id).unlocks_issued;
  if (fence.kind == FenceKind::Unlock) ++mutexes_.at(fence.id).unlocks_issued;

  const Pipe pipe = fence.pipe();
  if (holds_back() || !queue(pipe).empty() || !can_run(fence, ticket)) {
    push(pipe, {.op = op, .fence = fence, .ticket = ticket});
  } else {
    ordering_.catch_up(pipe);
    run(op, fence);
  }
  advance_while_due();
}

Counter& Engine::counter_of(const isa::Fence& fence) {
  if (fence.kind == FenceKind::Await) return core_.launch().scheduler().signals().counter(core_, fence);
  return flag_of(fence);
}

bool Engine::can_run(const isa::Instruction& instruction) const {
  return instruction.unit_flag == isa::UnitFlag::Off ||
         unit_flags_.admit(instruction, core_.base_of(Space::L0C));
}

bool Engine::can_run(const isa::Fence& fence, uint64_t ticket) {
  if (fence.kind == FenceKind::Lock) return mutexes_[fence.id].unlocks_run >= ticket;
  return (fence.kind != FenceKind::WaitFlag && fence.kind != FenceKind::Await) || !counter_of(fence).empty();
}

bool Engine::can_run(Pipe pipe) {
  const QueuedOp* head = head_of(pipe);
  return head && (head->instruction ? can_run(*head->instruction) : can_run(head->fence, head->ticket));
}

void Engine::run(const Op& op, isa::Instruction& instruction, bool completed) {
  isa::Footprint& footprint = instruction.footprint;
  const size_t known_at_issue = footprint.size();
  effects_->prepare(op, instruction);
  if (!completed) instruction.locate();
  for (isa::Access& access : std::span(footprint).subspan(known_at_issue))
    check_bounds(core_, op.site, instruction.name, instruction.pipe, access);

  const bool should_yield = prepare_global_accesses(op, instruction, completed);
  if (!completed && std::ranges::any_of(footprint, is_global_atomic)) {
    core_.launch().scheduler().in_core_order(core_, [&] {
      for (const isa::Access& access : footprint)
        if (is_global_atomic(access))
          polls_.publish(ordering_.describe(op, instruction.name, instruction.pipe, access), access, false);
      take_effect(op, instruction, completed);
    });
  } else {
    take_effect(op, instruction, completed);
  }
  if (instruction.unit_flag != isa::UnitFlag::Off) unit_flags_.pass(instruction, core_.base_of(Space::L0C));
  if (tracks_order_) ordering_.finish(op, instruction);
  if (should_yield) yield();
}

// Returns whether to yield afterwards.
bool Engine::prepare_global_accesses(const Op& op, const isa::Instruction& instruction, bool completed) {
  if (op.sequence <= issued_before_trial_) return false;
  bool should_yield = false;
  for (const isa::Access& access : instruction.footprint) {
    if (access.place.space != Space::GM || !access.in_bounds) continue;
    should_yield |= count_global_access(op.site, access);
    const auto self = [&] { return ordering_.describe(op, instruction.name, instruction.pipe, access); };
    if (completed) {
      if (Polls::may_be_flag(access) && !instruction.told_flags) polls_.publish(self(), access, true);
    } else if (!access.writes()) {
      if (Polls::may_be_poll(access)) polls_.before_load(self(), access);
    } else if (access.kind != isa::AccessKind::Atomic && Polls::may_be_flag(access)) {
      polls_.before_store(self(), access);
    }
  }
  return should_yield;
}

void Engine::take_effect(const Op& op, const isa::Instruction& instruction, bool completed) {
  audience_.announce(Topic::Execute,
                     [&](Observer& observer) { observer.on_execute(core_, op, instruction); });
  if (tracks_order_) ordering_.begin(op, instruction, completed);
  effects_->apply(op, instruction, completed);
}

void Engine::run(const Op& op, const isa::Fence& fence) {
  switch (fence.kind) {
    case FenceKind::SetFlag: return counter_of(fence).push_back(release(op, fence.from));
    case FenceKind::Signal:
      for (Observer* observer : core_.launch().observers()) observer->on_signal(core_, op, fence);
      return core_.launch().scheduler().signals().send(core_, fence, release(op, fence.from));
    case FenceKind::WaitFlag:
    case FenceKind::Await: return pass(op, fence, take_token(counter_of(fence)));
    case FenceKind::Lock: {
      const Mutex& mutex = mutexes_[fence.id];
      if (mutex.unlocks_run == 0) return;
      const bool unlocked_here =
          fence.to != Pipe::S && mutex.last.clock.own(fence.to) == mutex.last.signal.sequence;
      if (!unlocked_here) return pass(op, fence, mutex.last);
      // A pipe does not wait for its own Unlock, so its earlier work may still be in flight.
      Token of_others{Clock(ordering_.agent()), mutex.last.signal};
      for (const Pipe pipe : kPipes)
        if (pipe != fence.to) of_others.clock.advance(pipe, mutex.last.clock.own(pipe));
      return pass(op, fence, of_others);
    }
    case FenceKind::Claim: return;
    case FenceKind::Unlock: {
      Mutex& mutex = mutexes_[fence.id];
      Token token = release(op, fence.from);
      if (mutex.unlocks_run++ != 0) token.clock.merge(mutex.last.clock);
      mutex.last = std::move(token);
      return;
    }
    default: return ordering_.barrier(fence.from, op.sequence);
  }
}

void Engine::pass(const Op& op, const isa::Fence& fence, const Token& token) {
  if (!tracks_order_) return;
  // First, so that observers see what the pipe knew when it began to wait.
  audience_.announce(is_of_queue(fence) ? Topic::QueueWake : Topic::Wake,
                     [&](Observer& observer) { observer.on_wake(core_, op, fence, token); });
  ordering_.acquire(fence.to, token.clock);
}

void Engine::run_head(Pipe pipe) {
  const QueuedOp entry = std::move(queue(pipe).front());
  queue(pipe).pop_front();
  --queued_;
  if (tracks_order_) ordering_.acquire(pipe, entry.scalar_clock);
  if (entry.instruction) schedule_->before_running(*entry.instruction);
  if (entry.instruction) return run(entry.op, *entry.instruction, false);
  run(entry.op, entry.fence);
}

// Runs one queued op, if any can run.
bool Engine::advance() {
  Schedule::Pipes ready;
  for (const Pipe pipe : kPipes) ready[index_of(pipe)] = can_run(pipe);
  const std::optional<Pipe> chosen = schedule_->pick(queues_, ready);
  if (chosen) run_head(*chosen);
  return chosen.has_value();
}

void Engine::drain(Pipe pipe) {
  scalar_.flush();
  if (!queue(pipe).empty()) wait_until([&] { return queue(pipe).empty(); }, "a pipe to finish");
}

void Engine::settle(Pipe pipe) {
  drain(pipe);
  for (Observer* observer : core_.launch().observers()) observer->on_drain(core_, pipe);
}

void Engine::wait_until(const std::function<bool()>& ready, std::string_view waiting_for) {
  scalar_.flush();
  const std::function<bool()> can_go_on = [&] {
    return ready() || (queued_ != 0 &&
                       std::any_of(kPipes.begin(), kPipes.end(), [&](Pipe pipe) { return can_run(pipe); }));
  };
  while (!ready()) {
    if (advance()) continue;
    if (!resume_native_work()) {
      core_.launch().scheduler().block(core_, can_go_on, waiting_for);
    } else if (resume_native_work_ && !can_go_on()) {
      yield();
    }
  }
}

// The pipe's queue begins with a wait for a flag that nothing sets.
void Engine::suspend_native_work(std::function<void()> resume) {
  resume_native_work_ = std::move(resume);
  if (std::exchange(holds_vector_pipe_, true)) return;
  queue(Pipe::V).push_front(
      {.op = {UINT32_MAX}, .fence = {FenceKind::WaitFlag, Pipe::V, Pipe::V, kFirstPrivateFlag - 2}});
  ++queued_;
  ordering_.run_beside_vector_pipe();
}

bool Engine::resume_native_work() {
  if (!resume_native_work_) return false;
  scalar_.flush();
  std::exchange(resume_native_work_, {})();
  return true;
}

void Engine::end_native_work() {
  if (!std::exchange(holds_vector_pipe_, false)) return;
  queue(Pipe::V).pop_front();
  --queued_;
  // What was issued meanwhile comes after all of its parts.
  ordering_.barrier(Pipe::V, sequence_);
  advance_while_due();
}

void Engine::yield() { core_.launch().scheduler().park(core_); }

void Engine::let_others_run() {
  scalar_.flush();
  yield();
  while (queued_ != 0 && advance()) {
  }
}

}  // namespace jumar::machine
