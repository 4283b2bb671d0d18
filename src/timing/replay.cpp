#include "timing/replay.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "timing/reserve.h"

namespace jumar::timing {
namespace {

struct Queued {
  uint32_t step;
  double issued;
};

struct PipeState {
  std::deque<Queued> queue;  // issued, and not yet worked out
  // The last instructions to be worked out: the queue has room once the oldest has started.
  std::vector<Moment> recent_starts;
  uint64_t issue_slot = 0, start_slot = 0;  // in recent_starts
  uint64_t unstarted = 0;                   // instructions
  Moment free, done;
  const StepTimes* awaited = nullptr;  // a step of the same core that held its front up
  bool in_turn_queue = false;
  Cursor cursor;
};

struct CoreState {
  uint32_t next = 0;  // the step that the scalar unit is at
  Moment scalar;
  std::array<PipeState, kPipeCount> pipes;
  std::array<double, 2> l1_written_until{};
  std::vector<uint32_t> waiters;  // cores that need one of this core's signals
  bool runnable = false, set_up = false;
  bool unbounded = false;  // its queues, once their depth has been found to block the kernel for good
};

struct Turn {
  double time;
  uint32_t core;
  Pipe pipe;

  bool operator>(const Turn& other) const {
    return time != other.time   ? time > other.time
           : core != other.core ? core > other.core
                                : pipe > other.pipe;
  }
};

class Replay {
 public:
  Replay(const Trace& trace, const std::vector<Cost>& costs, const arch::Speeds& speeds)
      : trace_(trace),
        costs_(costs),
        speeds_(speeds),
        depth_(static_cast<uint64_t>(speeds.queue_depth)),
        memory_(*trace.soc, speeds),
        cores_(trace.cores.size()) {
    schedule_.cores.resize(cores_.size());
    schedule_.lost.resize(trace.shapes.size());
    for (uint32_t core = 0; core < cores_.size(); ++core) {
      reserve_at_once(schedule_.cores[core].steps, trace.cores[core].steps.size());
      schedule_.cores[core].steps.resize(trace.cores[core].steps.size());
      for (PipeState& pipe : cores_[core].pipes) pipe.recent_starts.resize(depth_);
      wake(core);
    }
  }

  Schedule run() {
    do {
      while (!runnable_.empty() || !turns_.empty()) {
        if (runnable_.empty()) take_turn();
        while (!runnable_.empty()) advance();
      }
    } while (unblock());
    for (uint32_t core = 0; core < cores_.size(); ++core) {
      schedule_.cores[core].end = drained(core);
      schedule_.last.raise_to(schedule_.cores[core].end);
    }
    schedule_.cycles =
        schedule_.last.time + cycles(speeds_.launch_us + speeds_.core_start_us * cores_started());
    schedule_.memory = memory_.totals();
    return std::move(schedule_);
  }

 private:
  double cycles(double microseconds) const { return microseconds * trace_.soc->clock_mhz; }
  double cores_started() const {
    const double vector = std::ranges::count(trace_.cores, CoreKind::Vector, &CoreTrace::kind);
    return std::max(cores_.size() - vector, vector / 2);
  }
  const Step& step_at(uint32_t core, uint32_t step) const { return trace_.cores[core].steps[step]; }
  StepTimes& times_of(uint32_t core, uint32_t step) { return schedule_.cores[core].steps[step]; }
  static Event run_of(uint32_t core, uint32_t step) { return {step, static_cast<uint16_t>(core), false}; }
  static Event issue_of(uint32_t core, uint32_t step) { return {step, static_cast<uint16_t>(core), true}; }

  uint64_t next_slot(uint64_t& slot) const { return std::exchange(slot, slot + 1 == depth_ ? 0 : slot + 1); }

  void stall(uint32_t core, Pipe pipe, auto cause, double length) {
    schedule_.cores[core].stalls[index_of(pipe)][index_of(cause)] += std::max(length, 0.0);
  }

  // Blames a wait on the pipe of the event that ended it.
  void stall_until(uint32_t core, Pipe pipe, double from, const Moment& until) {
    const Event cause = until.cause;
    if (until.time <= from || !cause) return;
    if (cause.core != core) return stall(core, pipe, Stall::OtherCore, until.time - from);
    stall(core, pipe, cause.is_issue ? Pipe::S : trace_.shapes[step_at(core, cause.step).shape].pipe,
          until.time - from);
  }

  void wake(uint32_t core) {
    if (!cores_[core].runnable) runnable_.push_back(core);
    cores_[core].runnable = true;
  }

  void advance() {
    const uint32_t core = runnable_.front();
    runnable_.pop_front();
    cores_[core].runnable = false;
    for (bool moved = true; moved;) {
      moved = false;
      while (issue(core)) moved = true;
      for (const Pipe pipe : kPipes)
        while (run_front(core, pipe)) moved = true;
    }
  }

  // The machine's queues have no depth, so it can finish kernels that this model cannot. Neither can the
  // model always match a wait in a trace that advice has reshaped. Returns whether anything was left.
  bool unblock() {
    for (const bool drop_wait : {false, true}) {
      for (uint32_t core = 0; core < cores_.size(); ++core) {
        CoreState& state = cores_[core];
        const bool idle =
            std::ranges::all_of(state.pipes, [](PipeState& pipe) { return pipe.queue.empty(); });
        if (idle || (state.unbounded && !drop_wait)) continue;
        state.unbounded = true;
        drop_next_wait_ = drop_wait;
        wake(core);
        return true;
      }
    }
    return false;
  }

  Moment drained(uint32_t core) const {
    Moment all = cores_[core].scalar;
    for (const PipeState& pipe : cores_[core].pipes) {
      all.raise_to(pipe.free);
      all.raise_to(pipe.done);
    }
    return all;
  }

  bool issue(uint32_t core) {
    CoreState& state = cores_[core];
    PipeState& own = state.pipes[index_of(Pipe::S)];
    if (state.next == trace_.cores[core].steps.size() || !own.queue.empty()) return false;
    const Step& step = step_at(core, state.next);
    const Shape& shape = trace_.shapes[step.shape];
    PipeState& pipe = state.pipes[index_of(shape.pipe)];
    state.scalar.raise_to(own.free);
    if (shape.action == Action::Work) {
      if (!state.unbounded && pipe.unstarted >= depth_) return false;
      ++pipe.unstarted;
      const Moment& room = pipe.recent_starts[next_slot(pipe.issue_slot)];
      stall(core, Pipe::S, Stall::FullQueue, room.time - state.scalar.time);
      state.scalar.raise_to(room);
    }
    const Cost& cost = costs_[step.shape];
    double length = step.scalar_steps * speeds_.scalar_step + cost.issue;
    if (cost.setup > 0 && !std::exchange(state.set_up, true)) length += cost.setup;
    times_of(core, state.next).issue = state.scalar;
    schedule_.cores[core].busy[index_of(Pipe::S)] += length;
    state.scalar = {state.scalar.time + length, issue_of(core, state.next)};
    pipe.queue.push_back({state.next++, state.scalar.time});
    return true;
  }

  // Raises `start` to the last of the step's signals, or returns false if one is not yet known.
  bool gather_signals(uint32_t core, PipeState& pipe, const Step& step, bool follows, Moment& start) {
    for (const StepRef signal : trace_.cores[core].signals_of(step)) {
      const StepTimes& times = times_of(signal.core, signal.step);
      if (times.end >= 0) {
        start.raise_to(follows ? times.start : Moment{times.end, run_of(signal.core, signal.step)});
      } else if (!std::exchange(drop_next_wait_, false)) {
        std::vector<uint32_t>& waiters = cores_[signal.core].waiters;
        if (signal.core != core && !std::ranges::count(waiters, core)) waiters.push_back(core);
        if (signal.core == core) pipe.awaited = &times;
        return false;
      }
    }
    return true;
  }

  bool run_front(uint32_t core, Pipe on) {
    CoreState& state = cores_[core];
    PipeState& pipe = state.pipes[index_of(on)];
    if (pipe.queue.empty() || pipe.in_turn_queue) return false;
    if (pipe.awaited && pipe.awaited->end < 0 && !drop_next_wait_) return false;
    pipe.awaited = nullptr;
    const auto [index, issued] = pipe.queue.front();
    const Step& step = step_at(core, index);
    const Action action = trace_.shapes[step.shape].action;
    const Cost& cost = costs_[step.shape];

    Moment start{issued, issue_of(core, index)};
    start.raise_to(pipe.free);
    const double arrived = std::max(start.time, pipe.done.time);
    if (!gather_signals(core, pipe, step, action == Action::Work, start)) return false;
    if (action == Action::Set || action == Action::Barrier) start.raise_to(pipe.done);
    if (action == Action::BarrierAll || action == Action::NextBlock) {
      for (const PipeState& other : state.pipes)
        if (&other != &pipe && !other.queue.empty()) return false;
      start.raise_to(drained(core));
    }
    if (action != Action::Set && action != Action::NextBlock) stall_until(core, on, arrived, start);
    StepTimes& times = times_of(core, index);
    times.start = start;

    if (action == Action::Work) {
      --pipe.unstarted;
      pipe.recent_starts[next_slot(pipe.start_slot)] = start;
      if (cost.traffic.region.empty() && !cost.l1_reads && !trace_.shapes[step.shape].is_simt()) {
        complete(core, on, start.time + cost.cycles, cost.latency, cost.conflict);
      } else {
        pipe.in_turn_queue = true;
        pipe.cursor = {};
        turns_.push({start.time, core, on});
      }
      return true;
    }
    times.end = start.time + cost.latency + (action == Action::NextBlock ? cycles(speeds_.block_us) : 0);
    if (action != Action::Set) pipe.free = {times.end, run_of(core, index)};
    pipe.queue.pop_front();
    if (action == Action::Set && !state.waiters.empty() && trace_.shapes[step.shape].cross_core) {
      for (const uint32_t waiter : state.waiters) wake(waiter);
      state.waiters.clear();
    }
    return true;
  }

  void complete(uint32_t core, Pipe on, double free, double latency, double conflict) {
    PipeState& pipe = cores_[core].pipes[index_of(on)];
    const uint32_t index = pipe.queue.front().step;
    const Step& step = step_at(core, index);
    StepTimes& times = times_of(core, index);
    const double started = times.start.time;
    // A unit flag hands over block by block: the follower starts with its leader and cannot overtake it.
    for (const StepRef leader : trace_.cores[core].signals_of(step)) {
      const StepTimes& ahead = times_of(core, leader.step);
      if (ahead.end <= free) continue;
      times.start = {ahead.end, run_of(core, leader.step)};
      free = ahead.end;
    }
    times.end = std::max(free + latency, pipe.done.time);
    pipe.free = {free, run_of(core, index)};
    schedule_.cores[core].busy[index_of(on)] += times.end - std::max(started, pipe.done.time);
    pipe.done = {times.end, run_of(core, index)};
    schedule_.lost[step.shape] += conflict;
    stall(core, on, Stall::Banks, conflict);
    pipe.queue.pop_front();
  }

  // MTE2 wins a bank, so a read is slowed for as long as the two overlap.
  double l1_conflict(const CoreState& state, const Cost& cost, double now) const {
    double overlap = 0;
    for (const size_t bank : {0, 1})
      if (cost.l1_reads >> bank & 1 && state.l1_written_until[bank] > now) overlap = cost.cycles;
    return overlap * speeds_.l1_conflict;
  }

  void take_turn() {
    const auto [now, core, on] = turns_.top();
    turns_.pop();
    CoreState& state = cores_[core];
    PipeState& pipe = state.pipes[index_of(on)];
    const Step& step = step_at(core, pipe.queue.front().step);
    const Cost& cost = costs_[step.shape];
    const isa::Region& region = cost.traffic.region;
    if (const Shape& shape = trace_.shapes[step.shape]; shape.is_simt()) {
      const double alone = now + cost.cycles, served = memory_.serve(shape, cost, core, now);
      stall(core, on, Stall::Memory, served - alone);
      complete(core, on, std::max(alone, served), cost.latency, 0);
    } else if (region.empty()) {
      const double conflict = l1_conflict(state, cost, now);
      complete(core, on, now + cost.cycles + conflict, cost.latency, conflict);
    } else {
      const Slice slice = memory_.transfer(cost.traffic, step.gm_address, pipe.cursor, core, now);
      const double alone = cost.cycles * slice.bytes / region.bytes();
      const double next = std::max(now + alone * slice.waste, slice.accepted);
      const double misaligned = (next - now) * (1 - 1 / slice.waste);
      schedule_.lost[step.shape] += misaligned;
      stall(core, on, Stall::Misalignment, misaligned);
      stall(core, on, Stall::Memory, next - now - alone - misaligned);
      for (const size_t bank : {0, 1})
        if (cost.l1_writes >> bank & 1) state.l1_written_until[bank] = next;
      if (pipe.cursor.run < region.run_count()) return turns_.push({next, core, on});
      complete(core, on, next, slice.latency, 0);
    }
    pipe.in_turn_queue = false;
    wake(core);
  }

  const Trace& trace_;
  const std::vector<Cost>& costs_;
  const arch::Speeds& speeds_;
  uint64_t depth_;
  MemorySystem memory_;
  std::vector<CoreState> cores_;
  std::deque<uint32_t> runnable_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  bool drop_next_wait_ = false;
  Schedule schedule_;
};

}  // namespace

Schedule replay(const Trace& trace, const std::vector<Cost>& costs, const arch::Speeds& speeds) {
  return Replay(trace, costs, speeds).run();
}

}  // namespace jumar::timing
