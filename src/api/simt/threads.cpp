#include "api/simt/threads.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "api/scalar/update.h"

namespace jumar::api::simt {
namespace {

using State = Threads::State;
using Kind = machine::ThreadEvent::Kind;

// Other blocks get a turn at least this often, in case threads wait for them in a way that goes unnoticed.
constexpr uint32_t kPassesPerTurn = 256;
constexpr uint32_t kMostPassesHeld = 64;

// The block's next function starts from here.
struct Epoch {
  uint32_t next = 0;
};

// The threads' stack is the unused part of their core's, which ends in a guard.
constexpr size_t kSchedulerStackBytes = size_t{256} << 10, kThreadStackBytes = size_t{1} << 20;
// More than a switch of fibers pushes.
constexpr size_t kSwitchBytes = 384;

[[gnu::noinline]] uintptr_t stack_pointer() {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}

// The lane that a shuffle reads. One outside the caller's section of the warp is the caller itself.
int32_t source_lane(const WarpCall& call, int32_t lane) {
  const int32_t first = lane / call.width * call.width;
  switch (call.kind) {
    case Exchange::Lane: return first + (call.distance & (call.width - 1));
    case Exchange::Up:
      return int64_t{lane} - static_cast<uint32_t>(call.distance) >= first ? lane - call.distance : lane;
    case Exchange::Down:
      return int64_t{lane} + static_cast<uint32_t>(call.distance) < first + call.width ? lane + call.distance
                                                                                       : lane;
    default:
      return static_cast<uint32_t>(lane ^ call.distance) < static_cast<uint32_t>(first + call.width)
                 ? lane ^ call.distance
                 : lane;
  }
}

using Values = std::array<std::optional<uint64_t>, kWarpSize>;

// The chip combines neighbours, then pairs of them, and so on. That decides how floats round.
uint64_t reduced(const WarpCall& call, Values values) {
  const abi::Update update = call.kind == Exchange::Sum   ? abi::Update::Add
                             : call.kind == Exchange::Max ? abi::Update::Max
                                                          : abi::Update::Min;
  for (size_t distance = 1; distance < values.size(); distance *= 2) {
    for (size_t lane = 0; lane < values.size(); lane += 2 * distance) {
      std::optional<uint64_t>&low = values[lane], &high = values[lane + distance];
      if (high) low = low ? updated(update, call.type, *low, *high, 0) : *high;
    }
  }
  return values[0].value_or(0);
}

}  // namespace

Threads::Threads(machine::Core& core, uint32_t count, void (*body)(void*), void* closure, Hooks hooks)
    : core_(core), threads_(count), body_(body), closure_(closure), hooks_(std::move(hooks)) {
  const uint32_t epoch = core.block_state<Epoch>().next;
  for (Thread& thread : threads_) thread.epoch = epoch;
}

void Threads::reset() {
  for (Thread& thread : threads_) thread = {};
  stack_top_ = 0;
}

bool Threads::run() {
  if (stack_top_ == 0) stack_top_ = (stack_pointer() - kSchedulerStackBytes) / 64 * 64;
  if (stack_pointer() < stack_top_ + kSchedulerStackBytes / 2)
    core_.unsupported("such large local variables in scalar code that runs beside a SIMT function");
  steps_before_turn_ = core_.steps();
  const auto any = [&](State state) {
    return std::ranges::find(threads_, state, &Thread::state) != threads_.end();
  };
  for (uint32_t pass = 1;; ++pass) {
    bool works = false, polls = false;
    for (current_ = 0; current_ < threads_.size(); ++current_) {
      if (current().state > State::Polling) continue;
      resume();
      const State state = current().state;
      works |=
          state == State::Ready || state == State::Done || (state == State::AtLoad && !current().polls());
      polls |= current().polls();
    }
    for (uint32_t first = 0; first < threads_.size(); first += kWarpSize) {
      const bool fences = complete_fence(first);
      if (!complete_load(first) && !fences) complete_warp_call(first);
    }
    if ((polls && !works) || pass % kPassesPerTurn == 0)
      if (hooks_.on_idle()) return false;
    if (std::ranges::any_of(threads_, [](const Thread& thread) { return thread.state <= State::AtLoad; }))
      continue;
    if (!any(State::AtBarrier)) break;
    complete_barrier();
  }
  core_.block_state<Epoch>().next = std::ranges::max_element(threads_, {}, &Thread::epoch)->epoch + 1;
  return true;
}

void Threads::wait_at(State state, uint32_t line) {
  if (alone_until_) return;
  current().waits_at = {core_.site(), line};
  wait(state);
}

void Threads::barrier(uint32_t line) { wait_at(State::AtBarrier, line); }

void Threads::reconverge() {
  current().reconverges = true;
  wait_at(State::AtWarpCall, 0);
  current().reconverges = false;
}

void Threads::exchange(const WarpCall& call, uint32_t line) {
  current().call = call;
  current().result = call.value;
  wait_at(State::AtWarpCall, line);
}

// The lanes of a warp run a fence as one instruction, so one lane's flag may follow the stores of all.
// A lane that holds a lock does not wait for the others: they would only queue for the lock.
void Threads::fence(bool device, uint32_t line) {
  if (current().went_alone)
    return meet(device ? Kind::DeviceFence : Kind::BlockFence, current_ / kWarpSize * kWarpSize,
                1U << current_ % kWarpSize);
  current().device_fence = device;
  wait_at(State::AtFence, line);
}

std::span<Threads::Thread> Threads::warp_at(uint32_t first) {
  return std::span(threads_).subspan(first, std::min<size_t>(kWarpSize, threads_.size() - first));
}

void Threads::meet(Kind kind, uint32_t first, uint32_t lanes) {
  const std::span<Thread> warp = warp_at(first);
  const uint32_t epoch = std::ranges::max_element(warp, {}, &Thread::epoch)->epoch + 1;
  for (uint32_t rest = lanes; rest != 0; rest &= rest - 1) warp[std::countr_zero(rest)].epoch = epoch;
  hooks_.on_meeting({.kind = kind, .thread = static_cast<uint16_t>(first), .epoch = epoch, .value = lanes});
}

// Returns whether any lane was at a fence. Lanes that poll are not waited for, as they may wait for these.
bool Threads::complete_fence(uint32_t first) {
  const std::span<Thread> warp = warp_at(first);
  const auto leader = std::ranges::find(warp, State::AtFence, &Thread::state);
  if (leader == warp.end()) return false;
  if (std::ranges::find(warp, State::Ready, &Thread::state) != warp.end()) return true;
  const auto loads = [](const Thread& lane) { return lane.state == State::AtLoad && !lane.polls(); };
  if (std::ranges::any_of(warp, loads) && ++leader->passes_held < kMostPassesHeld) return true;
  leader->passes_held = 0;
  uint32_t lanes = 0;
  for (size_t index = 0; index < warp.size(); ++index) {
    Thread& lane = warp[index];
    if (lane.state != State::AtFence || lane.waits_at != leader->waits_at) continue;
    lanes |= 1U << index;
    lane.state = State::Ready;
  }
  meet(leader->device_fence ? Kind::DeviceFence : Kind::BlockFence, first, lanes);
  return true;
}

// Returns whether any lane was at a load. One that is held for long goes on by itself, as the others may be
// waiting for it; and so does one that may hold a lock.
bool Threads::complete_load(uint32_t first) {
  const std::span<Thread> warp = warp_at(first);
  const Thread* leader = nullptr;
  bool all_wait = true;
  for (const Thread& lane : warp) {
    all_wait &= lane.state > State::Polling;
    if (lane.state == State::AtLoad && (!leader || lane.waits_at < leader->waits_at)) leader = &lane;
  }
  if (!leader) return false;
  for (Thread& lane : warp) {
    if (lane.state != State::AtLoad) continue;
    const bool in_step = all_wait && lane.waits_at == leader->waits_at;
    if (!in_step && !lane.went_alone && ++lane.passes_held < kMostPassesHeld) continue;
    lane.state = lane.polls() ? State::Polling : State::Ready;
    lane.passes_held = 0;
    lane.went_alone &= !in_step;
  }
  return true;
}

// No thread can go on, so those that are not at this barrier will never come.
void Threads::complete_barrier() {
  const auto leader = std::ranges::find(threads_, State::AtBarrier, &Thread::state);
  const auto index_of = [&](auto thread) { return static_cast<uint16_t>(thread - threads_.begin()); };
  machine::ThreadEvent absence{.kind = Kind::Absence, .threads = 0};
  const uint32_t epoch = std::ranges::max_element(threads_, {}, &Thread::epoch)->epoch + 1;
  for (auto thread = threads_.begin(); thread != threads_.end(); ++thread) {
    const bool waits = thread->state == State::AtBarrier;
    if ((!waits || thread->waits_at != leader->waits_at) && absence.threads++ == 0) {
      absence.thread = index_of(thread);
      if (waits) absence.site = thread->waits_at.site;
    }
    if (waits) thread->state = State::Ready;
    thread->epoch = epoch;
    thread->went_alone = false;
  }
  if (absence.threads != 0) hooks_.on_meeting(absence);
  hooks_.on_meeting(
      {.kind = Kind::Barrier, .thread = index_of(leader), .epoch = epoch, .site = leader->waits_at.site});
}

void Threads::resume() {
  std::unique_ptr<machine::Fiber> fiber = std::move(current().fiber);
  if (fiber) {
    const std::vector<std::byte>& saved = current().stack;
    std::memcpy(reinterpret_cast<void*>(stack_top_ - saved.size()), saved.data(), saved.size());
  } else {
    fiber = std::make_unique<machine::Fiber>(stack_top_ - kThreadStackBytes, stack_top_, [this] {
      for (;; ++current_) {
        body_(closure_);
        if (alone_until_) alone_until_();
        end_turn(State::Done);
        if (current_ + 1 == threads_.size() || threads_[current_ + 1].state != State::Fresh) return;
      }
    });
  }
  running_ = fiber.get();
  fiber->resume();
  if (current().state == State::Done) return;
  machine::Fiber::set_aside(stack_pointer_, stack_top_, current().stack);
  current().fiber = std::move(fiber);
}

void Threads::end_turn(State state) {
  const uint64_t steps = core_.steps();
  current().steps += steps - std::exchange(steps_before_turn_, steps);
  current().state = state;
  ++turn_;
}

void Threads::wait(State state) {
  end_turn(state);
  stack_pointer_ = stack_pointer() - kSwitchBytes;
  running_->suspend();
}

// Lanes that have diverged wait at different calls. The earliest in the source goes first, so that they meet
// again at the later one.
void Threads::complete_warp_call(uint32_t first) {
  const std::span<Thread> warp = warp_at(first);
  std::optional<CallPath> earliest;
  for (const Thread& lane : warp) {
    if (lane.state <= State::Polling) return;
    if (lane.state == State::AtWarpCall && (!earliest || lane.waits_at < *earliest)) earliest = lane.waits_at;
  }
  if (!earliest) return;

  uint32_t active = 0;
  std::optional<uint64_t> total;
  Values values;
  const WarpCall* reduction = nullptr;
  for (size_t index = 0; index < warp.size(); ++index) {
    const WarpCall& call = warp[index].call;
    if (warp[index].state != State::AtWarpCall || warp[index].waits_at != *earliest) continue;
    if (warp[index].reconverges) {
      warp[index].state = State::Ready;
      continue;
    }
    active |= 1U << index;
    if (call.kind == Exchange::Ballot) total = total.value_or(0) | uint64_t{call.value != 0} << index;
    if (call.kind < Exchange::Sum) continue;
    reduction = &call;
    values[index] = call.value;
  }
  if (active == 0) return;
  if (reduction) total = reduced(*reduction, values);
  for (int32_t index = 0; index < std::ssize(warp); ++index) {
    if (!(active >> index & 1)) continue;
    Thread& lane = warp[index];
    const int32_t source = total ? index : source_lane(lane.call, index);
    lane.source_absent = !(active >> source & 1);
    lane.result = total.value_or(warp[lane.source_absent ? index : source].call.value);
    lane.state = State::Ready;
    lane.went_alone = false;
  }
  meet(Kind::WarpCall, first, active);
}

}  // namespace jumar::api::simt
