// Entry points for synchronisation within a core.
#include <bit>
#include <bitset>

#include "api/core/allocation.h"
#include "jumar/abi/sync.h"

namespace jumar {
namespace {

using isa::FenceKind;
using machine::Core;

constexpr int32_t kEventIds = 8;
constexpr uint32_t kUserMutexes = 28;
constexpr uint32_t kMutexes = 32;
constexpr uint32_t kFlagsHeldByPipe = 3;

struct TakenIds {
  std::array<uint8_t, kPipeCount * kPipeCount> events{};
  uint32_t mutexes = 0;
  std::bitset<kMutexes> only_claimed;  // last locked without blocking
  bool held_by_pipe = false;

  uint8_t& of(Pipe from, Pipe to) { return events[index_of(from) * kPipeCount + index_of(to)]; }
};

void flag(FenceKind kind, Pipe from, Pipe to, int32_t id) {
  Core& core = Core::current();
  if (id < 0 || id >= kEventIds)
    core.error(FindingKind::EventMisuse, "event id {} does not exist; ids run from 0 to 7", id)
        .note("the hardware keeps only the low three bits, so this flag is confused with another");
  if (from != to && !core.architecture().has_event(from, to))
    core.error(FindingKind::EventMisuse, "there is no event from pipe {} to pipe {}", from, to);
  core.fence({kind, from, to, static_cast<uint32_t>(id) % kEventIds});
}

void mutex(FenceKind kind, Pipe pipe, uint32_t id, bool of_c_api) {
  Core& core = Core::current();
  if (!core.has("mutexes")) core.not_on_this_chip("mutexes", "use SetFlag and WaitFlag");
  if (const uint32_t ids = of_c_api ? kMutexes : kUserMutexes; id >= ids)
    core.error(FindingKind::EventMisuse, "mutex id {} is not free for use; ids run from 0 to {}", id,
               ids - 1);
  core.fence({kind, pipe, pipe, id % kMutexes});
}

}  // namespace

void api::forget_event_ids(Core& core) {
  auto& taken = core.block_state<TakenIds>();
  taken.events = {};
  if (taken.held_by_pipe) taken.of(Pipe::M, Pipe::MTE1) = (1U << kFlagsHeldByPipe) - 1;
}

void api::hold_pipe_flags(Core& core, bool hold) {
  if (core.kind() != CoreKind::Cube || std::exchange(core.block_state<TakenIds>().held_by_pipe, hold) == hold)
    return;
  for (uint32_t id = 0; id < kFlagsHeldByPipe; ++id)
    core.fence({hold ? FenceKind::SetFlag : FenceKind::WaitFlag, Pipe::M, Pipe::MTE1, id,
                isa::FenceOrigin::Library});
}

namespace abi {

void set_flag(Pipe from, Pipe to, int32_t id) { flag(FenceKind::SetFlag, from, to, id); }
void wait_flag(Pipe from, Pipe to, int32_t id) { flag(FenceKind::WaitFlag, from, to, id); }

void pipe_barrier(Pipe pipe) {
  Core& core = Core::current();
  if (pipe == Pipe::S) {
    core.error(FindingKind::EventMisuse,
               "there is no barrier for the scalar pipe, whose work is always in order")
        .fix("remove it");
    return;
  }
  core.fence({FenceKind::Barrier, pipe, pipe});
}

void all_pipes_barrier() { Core::current().fence({FenceKind::BarrierAll}); }

int32_t take_event_id(Pipe from, Pipe to, bool keep) {
  Core& core = Core::current();
  uint8_t& taken = core.block_state<TakenIds>().of(from, to);
  const int32_t id = std::countr_one(taken);
  if (id == kEventIds) {
    core.error(FindingKind::EventMisuse, "all 8 ids of event {}_{} are taken", from, to)
        .fix("call `ReleaseEventID` on one first");
    return kEventIds - 1;
  }
  if (keep) taken |= 1U << id;
  return id;
}

void release_event_id(Pipe from, Pipe to, int32_t id) {
  Core& core = Core::current();
  uint8_t& taken = core.block_state<TakenIds>().of(from, to);
  const uint32_t bit = 1U << static_cast<uint32_t>(id) % kEventIds;
  if ((taken & bit) == 0)
    core.warning(FindingKind::EventMisuse,
                 "id {} of {}_{} is released, but `AllocEventID` has not given it out", id, from, to);
  taken &= ~bit;
}

void lock_mutex(Pipe pipe, uint32_t id, bool blocking, bool of_c_api) {
  mutex(blocking ? FenceKind::Lock : FenceKind::Claim, pipe, id, of_c_api);
  Core::current().block_state<TakenIds>().only_claimed[id % kMutexes] = !blocking;
}

void unlock_mutex(Pipe pipe, uint32_t id, bool blocking, bool of_c_api) {
  mutex(FenceKind::Unlock, pipe, id, of_c_api);
  Core& core = Core::current();
  if (core.block_state<TakenIds>().only_claimed[id % kMutexes] == blocking)
    core.error(FindingKind::EventMisuse, "mutex {} is locked in one mode and unlocked in the other", id)
        .fix("give `asc_lock` and `asc_unlock` the same mode");
}

void mark_task_boundary(bool next_starts) {
  struct Marks {
    std::array<diag::Site, 2> sites;
  };
  Core& core = Core::current();
  if (const diag::Site first = std::exchange(core.block_state<Marks>().sites[next_starts], core.site()))
    core.warning(FindingKind::EventMisuse, "`{}` is called a second time on this core",
                 next_starts ? "SetNextTaskStart" : "WaitPreTaskEnd")
        .label({first, "called before here", {}, core.name()})
        .note("in a SuperKernel the kernels' signals no longer pair up, and it hangs");
}

uint32_t take_mutex_id() {
  Core& core = Core::current();
  uint32_t& taken = core.block_state<TakenIds>().mutexes;
  const uint32_t id = std::countr_one(taken);
  if (id >= kUserMutexes) {
    core.error(FindingKind::EventMisuse, "all 28 mutex ids are taken")
        .fix("call `ReleaseMutexID` on one first");
    return kUserMutexes - 1;
  }
  taken |= 1U << id;
  return id;
}

void release_mutex_id(uint32_t id) {
  Core& core = Core::current();
  uint32_t& taken = core.block_state<TakenIds>().mutexes;
  if ((taken >> id % kMutexes & 1) == 0)
    core.warning(FindingKind::EventMisuse, "mutex id {} is released, but `AllocMutexID` has not given it out",
                 id);
  taken &= ~(1U << id % kMutexes);
}

}  // namespace abi
}  // namespace jumar
