#include "machine/scheduler.h"

#include <link.h>

#include <barrier>
#include <thread>

#include "machine/core.h"
#include "machine/host/traps.h"
#include "machine/host/trial.h"
#include "machine/launch.h"
#include "machine/memory/on_chip_memory.h"
#include "machine/pipes/engine.h"

namespace jumar::machine {
namespace {

constinit thread_local Core* running __attribute__((tls_model("initial-exec"))) = nullptr;

// One thread can claim all the groups of a small kernel before the next has started, and TSan would then have
// no race to see.
#if defined(JUMAR_TSAN)
constexpr bool kDealsGroups = true;
#else
constexpr bool kDealsGroups = false;
#endif

int add_segments(dl_phdr_info* module, size_t, void* segments) {
  for (const auto& header : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    const uintptr_t begin = module->dlpi_addr + header.p_vaddr;
    if (header.p_type == PT_LOAD)
      static_cast<std::map<uintptr_t, uintptr_t>*>(segments)->emplace(begin + header.p_memsz, begin);
  }
  return 0;
}

}  // namespace

Scheduler::Scheduler(Launch& launch)
    : launch_(launch),
      tasks_(size_t{launch.group_count()} * launch.group_size()),
      groups_(launch.group_count()),
      signals_(launch, tasks_.size()),
      global_history_(launch, launch.group_count()),
      flag_words_(tasks_.size()),
      store_values_(groups_.size()) {
  dl_iterate_phdr(add_segments, &program_segments_);
}

Core* Scheduler::running_core() { return running; }

uintptr_t Scheduler::program_segment_end(uintptr_t address) const {
  const auto segment = program_segments_.upper_bound(address);
  return segment != program_segments_.end() && address >= segment->second ? segment->first : 0;
}

bool Scheduler::run() {
  for (const auto& core : launch_.cores())
    tasks_[core->index()].fiber = std::make_unique<Fiber>(
        core->private_slot_ + OnChipMemory::kStackGuardBytes, core->private_slot_ + OnChipMemory::kStackTop,
        [this, &core] { run_blocks(*core); });
  for (uint32_t group = 0; group < groups_.size(); ++group) begin_block(group, group);

  const TrapHandlers traps;
  const unsigned threads = std::clamp<size_t>(launch_.options().threads, 1, groups_.size());
  for (uint32_t group = 0; kDealsGroups && group < groups_.size(); ++group)
    groups_[group].thread = group % threads;
  bool going = true;
  std::barrier round_end(threads, [&]() noexcept {
    going = end_round();
    if (current_trial() == Trial::OfLaunch) finish_trial(going);
  });
  const auto work = [&](unsigned thread) {
    const TrapStack trap_stack;
    do {
      run_round(thread);
      round_end.arrive_and_wait();
    } while (going);
  };
  {
    std::vector<std::jthread> workers;
    for (unsigned thread = 1; thread < threads; ++thread) workers.emplace_back(work, thread);
    work(0);
  }
  return std::all_of(tasks_.begin(), tasks_.end(),
                     [](const Task& task) { return task.state == State::Done; });
}

// A copy of the process has only the thread that made it.
void Scheduler::finish_trial(bool going) {
  for (Group& group : groups_) group.thread = 0;
  for (; going; going = end_round()) run_round(0);
  for (Observer* observer : launch_.observers()) observer->on_launch_end(launch_);
  stop_trial(Trial::OfLaunch);
}

// The body of a core's fiber. A group's cores move from block to block together.
void Scheduler::run_blocks(Core& core) {
  core.kernel_frame_ = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  Group& group = groups_[core.group()];
  for (uint32_t block = core.group(); block < launch_.spec().blocks; block += groups_.size()) {
    core.wait_until([&] { return group.block == block; }, {});
    launch_.spec().body(core);
    core.engine().end_block();
    stop_trial(Trial::OfCore);
    for (Observer* observer : launch_.observers()) observer->on_block_end(core);
    const uint32_t next = block + groups_.size();
    if (++group.finished_cores == launch_.group_size() && next < launch_.spec().blocks)
      begin_block(core.group(), next);
  }
  tasks_[core.index()].state = State::Done;
}

void Scheduler::begin_block(uint32_t group, uint32_t block) {
  groups_[group].block = block;
  groups_[group].finished_cores = 0;
  for (const auto& core : launch_.cores_of(group)) {
    core->begin_block(block);
    for (Observer* observer : launch_.observers()) observer->on_block_begin(*core);
  }
}

uint32_t Scheduler::claim_group() { return next_unclaimed_.fetch_add(1, std::memory_order_relaxed); }

// In the first round threads claim groups as they fall idle. After that a group stays where it is.
void Scheduler::run_round(unsigned thread) {
  if (alone_) {
    if (groups_[alone_->group()].thread == thread) resume(*alone_);
    return;
  }
  if (round_ == 0 && !kDealsGroups) {
    for (uint32_t group = claim_group(); group < groups_.size(); group = claim_group()) {
      groups_[group].thread = thread;
      run_group(group);
    }
    return;
  }
  for (uint32_t group = 0; group < groups_.size(); ++group)
    if (groups_[group].thread == thread && !groups_[group].rests) run_group(group);
}

bool Scheduler::can_run(const Task& task) const {
  return task.state == State::Ready || (task.state == State::Blocked && (*task.can_go_on)());
}

void Scheduler::run_group(uint32_t group) {
  for (bool progress = true; progress;) {
    progress = false;
    for (const auto& core : launch_.cores_of(group)) {
      if (cut_short_ || !can_run(tasks_[core->index()])) continue;
      progress = true;
      resume(*core);
    }
  }
}

void Scheduler::resume(Core& core) {
  Task& task = tasks_[core.index()];
  task.state = State::Ready;
  running = &core;
  ScalarUnit::current() = &core.engine().scalar();
  jumar_selector.pass = core.kind() == CoreKind::Cube ? abi::Pass::Cube : abi::Pass::Vector;
  task.fiber->resume();
  running = nullptr;
  ScalarUnit::current() = nullptr;
}

// Returns whether another round follows.
bool Scheduler::end_round() {
  ++round_;
  global_history_.commit();
  for (Task& task : tasks_) {
    if (task.action) (*std::exchange(task.action, nullptr))();
    if (task.state == State::Parked) task.state = State::Ready;
  }
  signals_.commit();
  if (current_trial() == Trial::None) launch_.flush_output();

  const auto any_is = [&](State state) {
    return std::any_of(tasks_.begin(), tasks_.end(), [&](const Task& task) { return task.state == state; });
  };
  if (any_is(State::Aborted)) return false;
  // Cores take their turns alone in order, and then all run, so that none is starved.
  const auto next = std::ranges::find(tasks_.begin() + (alone_ ? alone_->index() + 1 : 0), tasks_.end(),
                                      State::WantsToRunAlone, &Task::state);
  alone_ = next == tasks_.end() ? nullptr : launch_.cores()[next - tasks_.begin()].get();
  if (any_is(State::WantsToRunAlone)) return true;
  rest_suspects();
  if (std::any_of(tasks_.begin(), tasks_.end(), [&](const Task& task) { return can_run(task); })) return true;
  if (any_is(State::Halted)) {
    report_interruption();
  } else if (any_is(State::Blocked)) {
    report_deadlock();
  }
  return false;
}

// In an endless loop every core would use up its whole budget. So of the groups that may be in one, the first
// goes ahead, and the others take only an occasional turn.
void Scheduler::rest_suspects() {
  constexpr uint64_t kRoundsPerTurn = 64;
  bool works = false;
  size_t running_cores = 0;
  for (const auto& core : launch_.cores()) {
    if (!can_run(tasks_[core->index()])) continue;
    ++running_cores;
    works |= core->engine().repeated_loads() == 0;
  }
  if (std::exchange(running_cores_, running_cores) != running_cores || works) last_progress_ = round_;
  const auto runs_on = [&](const auto& core) {
    return core->engine().may_be_endless() && tasks_[core->index()].state == State::Ready &&
           (all_repeat_loads() || core->engine().repeated_loads() == 0);
  };
  bool has_leader = false;
  for (uint32_t group = 0; group < groups_.size(); ++group)
    groups_[group].rests = round_ % kRoundsPerTurn != 0 &&
                           std::ranges::any_of(launch_.cores_of(group), runs_on) &&
                           std::exchange(has_leader, true);
}

void Scheduler::suspend(Core& core, State state) {
  if (current_trial() == Trial::OfCore && (state == State::Parked || state == State::WantsToRunAlone)) return;
  stop_trial(Trial::OfCore);
  Task& task = tasks_[core.index()];
  task.state = state;
  task.fiber->suspend();
}

void Scheduler::block(Core& core, const std::function<bool()>& can_go_on, std::string_view waiting_for) {
  Task& task = tasks_[core.index()];
  task.can_go_on = &can_go_on;
  task.waiting_for = waiting_for;
  task.site = core.site();
  suspend(core, State::Blocked);
}

void Scheduler::park(Core& core) { suspend(core, State::Parked); }

void Scheduler::in_core_order(Core& core, const std::function<void()>& action) {
  if (groups_.size() == 1) return action();
  between_rounds(core, action);
}

void Scheduler::between_rounds(Core& core, const std::function<void()>& action) {
  if (current_trial() == Trial::OfCore) return action();
  tasks_[core.index()].action = &action;
  park(core);
}

void Scheduler::run_alone(Core& core) { suspend(core, State::WantsToRunAlone); }

void Scheduler::halt(Core& core) {
  tasks_[core.index()].site = core.site();
  suspend(core, State::Halted);
  std::abort();  // a halted core is never resumed
}

void Scheduler::abort(Core& core) {
  suspend(core, State::Aborted);
  std::abort();  // an aborted core is never resumed
}

}  // namespace jumar::machine
