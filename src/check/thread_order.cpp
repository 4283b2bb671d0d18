#include "check/thread_order.h"

#include <bit>

namespace jumar::check {
namespace {

using machine::ThreadEvent;

template <class Visit>
void for_each_lane(const ThreadEvent& event, Visit visit) {
  for (uint64_t lanes = event.value; lanes != 0; lanes &= lanes - 1)
    visit(event.thread + std::countr_zero(lanes));
}

bool covers_block(const ThreadClock& clock, const Origin& origin) {
  return origin.epoch < clock.known(origin.agent, ThreadClock::kBlock) ||
         (origin.is_load() && origin.epoch < clock.known(origin.agent, ThreadClock::kLoads));
}

}  // namespace

void ThreadClock::advance(uint32_t agent, uint32_t entry, uint32_t epoch) {
  if (epoch == 0 || known(agent, entry) >= epoch) return;
  machine::Clock single(key(agent, entry));
  single.advance(Pipe::V, epoch);
  clock_.merge(single);
}

bool covers(const ThreadClock& clock, const Origin& origin, uint32_t thread) {
  return covers_block(clock, origin) || origin.epoch < clock.known(origin.agent, thread) ||
         origin.epoch < clock.known(origin.agent, ThreadClock::kFirstWarp + thread / kWarpSize);
}

ThreadOrder::ThreadOrder(uint32_t agent, uint32_t sequence, machine::Clock pipe_clock, uint32_t threads,
                         uint32_t epoch)
    : agent_(agent),
      sequence_(sequence),
      pipe_clock_(std::move(pipe_clock)),
      threads_(threads),
      barrier_epoch_(epoch) {}

bool ThreadOrder::has_learnt(uint32_t thread, const Origin& origin, uint32_t other) const {
  if (!lane_epochs_.empty() && origin.agent == agent_ && other / kWarpSize == thread / kWarpSize &&
      origin.epoch < lane_epochs_[thread][other % kWarpSize])
    return true;
  return covers(state(thread).known, origin, other) || precedes_function(origin);
}

bool ThreadOrder::knows_all(uint32_t thread, const Origin& origin) const {
  if (origin.agent == agent_) return origin.epoch < barrier_epoch_;
  return covers_block(state(thread).known, origin) || precedes_function(origin);
}

ThreadOrder::State& ThreadOrder::own_state(uint32_t thread) {
  if (states_.empty()) states_.assign(threads_, common_);
  return states_[thread];
}

// What one thread has fenced, any thread's flag releases after the barrier. Loads need no fence: they have
// their values by then.
void ThreadOrder::barrier(uint32_t epoch) {
  barrier_epoch_ = epoch;
  common_.just_fenced = false;
  const bool fenced = std::exchange(fenced_since_barrier_, false);
  bool releases = common_.release != nullptr;
  ThreadClock device = releases ? common_.release->device : ThreadClock{};
  const State* before = &common_;
  for (const State& state : states_) {
    common_.just_fenced |= fenced && state.just_fenced;
    if (state.known != before->known) common_.known.merge(state.known);
    if (state.release && state.release != before->release) device.merge(state.release->device);
    releases |= state.release != nullptr;
    before = &state;
  }
  states_.clear();
  common_.release = nullptr;
  if (!releases || device.empty()) return;
  device.advance(agent_, ThreadClock::kLoads, epoch);
  common_.release = std::make_shared<const Release>(Release{device, device});
}

bool ThreadOrder::is_whole_warp(const ThreadEvent& event) const {
  return std::cmp_equal(std::popcount(event.value), std::min(kWarpSize, threads_ - event.thread));
}

ThreadClock ThreadOrder::pooled(const ThreadEvent& event) const {
  ThreadClock known = common_.known;
  if (states_.empty()) return known;
  const ThreadClock* before = &common_.known;
  for_each_lane(event, [&](uint32_t thread) {
    if (states_[thread].known != *before) known.merge(*(before = &states_[thread].known));
  });
  return known;
}

ThreadOrder::LaneEpochs ThreadOrder::pooled_lanes(const ThreadEvent& event) const {
  LaneEpochs epochs{};
  for_each_lane(event, [&](uint32_t thread) {
    epochs[thread % kWarpSize] = event.epoch;
    if (lane_epochs_.empty()) return;
    const LaneEpochs own = lane_epochs_[thread];
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) epochs[lane] = std::max(epochs[lane], own[lane]);
  });
  return epochs;
}

void ThreadOrder::warp_call(const ThreadEvent& call) {
  if (is_whole_warp(call)) {
    warp_epochs_[call.thread / kWarpSize] = call.epoch;
  } else {
    lane_epochs_.resize(threads_);
    const LaneEpochs epochs = pooled_lanes(call);
    for_each_lane(call, [&](uint32_t thread) { lane_epochs_[thread] = epochs; });
  }
  if (states_.empty()) return;
  const ThreadClock known = pooled(call);
  // What one lane has acquired or fenced, any lane's flag releases from here on.
  std::shared_ptr<const Release> release;
  for_each_lane(call, [&](uint32_t thread) {
    const auto& own = state(thread).release;
    if (!own || own == release) return;
    if (!release) return void(release = own);
    Release both = *release;
    both.merge(*own);
    if (both != *release) release = std::make_shared<const Release>(std::move(both));
  });
  for_each_lane(call, [&](uint32_t thread) {
    State& lane = own_state(thread);
    if (lane.known != known) lane.known = known;
    if (lane.release != release) lane.release = release;
  });
}

// Lanes that reach a fence together do so as one instruction, which covers the accesses of them all.
void ThreadOrder::fence(const ThreadEvent& fence) {
  has_fenced_ = fenced_since_barrier_ = true;
  const uint32_t warp = fence.thread / kWarpSize;
  Release release{pooled(fence)};
  release.block.advance(agent_, ThreadClock::kBlock, barrier_epoch_);
  const uint32_t warp_epoch = is_whole_warp(fence) ? fence.epoch : warp_epochs_[warp];
  release.block.advance(agent_, ThreadClock::kFirstWarp + warp, warp_epoch);
  const LaneEpochs epochs = pooled_lanes(fence);
  for (uint32_t lane = 0; lane < kWarpSize; ++lane)
    if (epochs[lane] > std::max(warp_epoch, barrier_epoch_))
      release.block.advance(agent_, fence.thread + lane, epochs[lane]);
  const Release* before = nullptr;
  for_each_lane(fence, [&](uint32_t thread) {
    const Release* own = state(thread).release.get();
    if (!own || std::exchange(before, own) == own) return;
    release.block.merge(own->block);
    if (fence.kind == ThreadEvent::Kind::BlockFence) release.device.merge(own->device);
  });
  if (fence.kind == ThreadEvent::Kind::DeviceFence) release.device = release.block;
  const auto shared = std::make_shared<const Release>(std::move(release));
  for_each_lane(fence, [&](uint32_t thread) {
    own_state(thread).release = shared;
    own_state(thread).just_fenced = true;
  });
}

bool ThreadOrder::would_learn(uint32_t thread, const Release& released) const {
  if (released.block.empty()) return false;
  ThreadClock known = state(thread).known;
  known.merge(released.block);
  return known != state(thread).known;
}

// What a thread acquires has been fenced already, so its own flags pass that on with no further fence.
void ThreadOrder::acquire(uint32_t thread, const Release& released) {
  if (released.block.empty()) return;
  State& own = own_state(thread);
  auto& [last_released, from, to] = last_acquire_;
  if (released == last_released && own.known == to.known && own.release == to.release) return;
  if (released != last_released || own.known != from.known || own.release != from.release) {
    last_acquire_ = {released, own, own};
    to.known.merge(released.block);
    Release passed_on = own.release ? *own.release : Release{};
    passed_on.merge(released);
    if (!own.release || passed_on != *own.release)
      to.release = std::make_shared<const Release>(std::move(passed_on));
  }
  own.known = to.known;
  own.release = to.release;
}

}  // namespace jumar::check
