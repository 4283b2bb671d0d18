#include "api/simt/threads.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "api/scalar/update.h"

namespace jumar::api::simt {
namespace {

using State = Threads::State;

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

}  // namespace

void Threads::run(const Hooks& hooks) {
  stack_top_ = (stack_pointer() - kSchedulerStackBytes) / 64 * 64;
  steps_before_turn_ = core_.steps();
  const auto any = [&](State state) {
    return std::ranges::find(threads_, state, &Thread::state) != threads_.end();
  };
  while (true) {
    bool progress = false;
    for (current_ = 0; current_ < threads_.size(); ++current_) {
      if (current().state > State::Polling) continue;
      resume();
      progress |= current().state != State::Polling;
    }
    for (size_t first = 0; first < threads_.size(); first += kWarpSize)
      progress |= complete_warp_call(
          std::span(threads_).subspan(first, std::min<size_t>(kWarpSize, threads_.size() - first)));
    if (any(State::Ready) || any(State::Polling)) {
      if (!progress) hooks.on_idle();
      continue;
    }
    if (!any(State::AtBarrier)) return;
    hooks.on_barrier();
    for (Thread& thread : threads_) {
      if (thread.state == State::AtBarrier) thread.state = State::Ready;
      thread.orders_by_hand = thread.met_warp = false;
    }
  }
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

// Lanes that have diverged wait at different calls. The earliest line goes first, so that they meet again
// at the later one.
bool Threads::complete_warp_call(std::span<Thread> warp) {
  uint32_t line = UINT32_MAX;
  for (const Thread& lane : warp) {
    if (lane.state <= State::Polling) return false;
    if (lane.state == State::AtWarpCall) line = std::min(line, lane.call.line);
  }
  if (line == UINT32_MAX) return false;

  uint32_t active = 0;
  std::optional<uint64_t> total;
  for (size_t index = 0; index < warp.size(); ++index) {
    const WarpCall& call = warp[index].call;
    if (warp[index].state != State::AtWarpCall || call.line != line) continue;
    active |= 1U << index;
    if (call.kind == Exchange::Ballot) total = total.value_or(0) | uint64_t{call.value != 0} << index;
    if (call.kind < Exchange::Sum) continue;
    const abi::Update update = call.kind == Exchange::Sum   ? abi::Update::Add
                               : call.kind == Exchange::Max ? abi::Update::Max
                                                            : abi::Update::Min;
    total = total ? updated(update, call.type, *total, call.value, 0) : call.value;
  }
  for (int32_t index = 0; index < std::ssize(warp); ++index) {
    if (!(active >> index & 1)) continue;
    Thread& lane = warp[index];
    const int32_t source = total ? index : source_lane(lane.call, index);
    lane.result = total.value_or(warp[active >> source & 1 ? source : index].call.value);
    lane.state = State::Ready;
    lane.met_warp = true;
  }
  return true;
}

}  // namespace jumar::api::simt
