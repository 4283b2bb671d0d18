// Entry points for synchronisation within a core.
#include <bit>
#include <bitset>
#include <utility>

#include "api/core/allocation.h"
#include "jumar/abi/buffers.h"
#include "jumar/abi/sync.h"
#include "machine/duties.h"

namespace jumar {
namespace {

using isa::FenceKind;
using machine::Core;
using machine::Duties;

constexpr uint32_t kUserMutexes = 28;
constexpr uint32_t kMutexes = 32;
constexpr uint32_t kFlagsHeldByPipe = 3;

constexpr machine::Duty kReleaseEvent{FindingKind::Leak, Severity::Advice, "this event id is never released",
                                      "call `ReleaseEventID` after its last use"};
constexpr machine::Duty kReleaseMutex{FindingKind::Leak, Severity::Advice, "this mutex id is never released",
                                      "call `ReleaseMutexID` after its last use"};

uint64_t subject_of(Pipe from, Pipe to, uint32_t id) {
  return (index_of(from) * kPipeCount + index_of(to)) * arch::kMaxEventIds + id;
}

// The ids of one event, a bit for each.
struct EventIds {
  uint8_t taken = 0;
  uint8_t of_queues = 0;
  uint8_t unpaired = 0;  // the program has a set with no wait so far, or the reverse
  std::array<diag::Site, arch::kMaxEventIds> last_use;
};

struct TakenIds {
  std::array<EventIds, kPipeCount * kPipeCount> events;
  uint32_t mutexes = 0;
  std::bitset<kMutexes> only_claimed;  // last locked without blocking
  bool held_by_pipe = false;

  EventIds& of(Pipe from, Pipe to) { return events[index_of(from) * kPipeCount + index_of(to)]; }
};

// The manual says that the ids can clash, but not which one a queue takes. That is inferred.
void report_shared(Core& core, Pipe from, Pipe to, uint32_t id, const char* other_use) {
  const EventIds& ids = core.block_state<TakenIds>().of(from, to);
  core.warning(FindingKind::EventMisuse, "a queue and the program both use flag {} of {}_{}", id, from, to)
      .label({ids.last_use[id], other_use, from, core.name()})
      .note("either wait can pass on the other's set, before its own work is done")
      .fix("take the id from `AllocEventID`, or from `FetchEventID` just before `SetFlag`");
}

void flag(FenceKind kind, Pipe from, Pipe to, int32_t id) {
  Core& core = Core::current();
  const Core::ActingFor call(core, core.site(), core.origin());
  auto index = static_cast<uint32_t>(id);
  if (const uint32_t count = core.architecture().event_ids; index >= count) {
    core.error(FindingKind::EventMisuse, "event id {} does not exist; ids run from 0 to {}", id, count - 1)
        .note("the hardware keeps only the low bits, so this flag is confused with another");
    index %= count;
  }
  if (from != to && !core.architecture().has_event(from, to))
    core.error(FindingKind::EventMisuse, "there is no event from pipe {} to pipe {}", from, to);
  EventIds& ids = core.block_state<TakenIds>().of(from, to);
  ids.unpaired ^= 1U << index;
  if ((ids.of_queues >> index & 1) == 0)
    ids.last_use[index] = core.site();
  else if ((ids.unpaired >> index & 1) != 0)
    report_shared(core, from, to, index, "the queue sets it here");
  core.fence({kind, from, to, index});
}

void require_mutexes(Core& core) {
  if (!core.has("mutexes")) core.not_on_this_chip("mutexes", "use SetFlag and WaitFlag");
}

void check_free_for_use(Core& core, uint32_t id) {
  if (id >= kUserMutexes)
    core.warning(FindingKind::EventMisuse, "mutex id {} is reserved for the system", id)
        .fix("use an id from 0 to 27");
  else if (api::has_queues(core) && (core.block_state<TakenIds>().mutexes >> id & 1) == 0)
    core.warning(FindingKind::EventMisuse, "mutex id {} is locked, but `AllocMutexID` has not given it out",
                 id)
        .note("the queues of a TPipe may use the same id")
        .fix("take the id from `AllocMutexID`");
}

void mutex(FenceKind kind, Pipe pipe, uint32_t id, bool of_c_api) {
  Core& core = Core::current();
  require_mutexes(core);
  if (id >= kMutexes)
    core.error(FindingKind::EventMisuse, "mutex id {} does not exist; ids run from 0 to {}", id,
               kMutexes - 1);
  else if (!of_c_api && kind == FenceKind::Lock)
    check_free_for_use(core, id);
  core.fence({kind, pipe, pipe, id % kMutexes});
}

}  // namespace

uint8_t api::hold_event_id(Core& core, Pipe from, Pipe to) {
  if (!core.has("queues_take_event_ids")) return 0;
  EventIds& ids = core.block_state<TakenIds>().of(from, to);
  const uint32_t id = std::countr_one<uint8_t>(ids.taken | ids.of_queues);
  if (id == core.architecture().event_ids) {
    core.warning(FindingKind::EventMisuse, "this queue needs an id of event {}_{}, but all {} are taken",
                 from, to, id)
        .note("a buffer holds one from `EnQue` to `DeQue`, and from `FreeTensor` to its next `AllocTensor`")
        .fix("use fewer buffers, or call `FreeAllEvent` on the queues that are done");
    return 0;
  }
  if ((ids.unpaired >> id & 1) != 0) report_shared(core, from, to, id, "the program uses it here");
  ids.last_use[id] = core.site();
  ids.of_queues |= 1U << id;
  return 1U << id;
}

void api::drop_event_id(Core& core, Pipe from, Pipe to, uint8_t bit) {
  if (bit != 0) core.block_state<TakenIds>().of(from, to).of_queues &= ~bit;
}

void api::forget_event_ids(Core& core) {
  auto& all = core.block_state<TakenIds>();
  for (EventIds& ids : all.events) ids.taken = ids.of_queues = 0;
  if (all.held_by_pipe) all.of(Pipe::M, Pipe::MTE1).taken = (1U << kFlagsHeldByPipe) - 1;
}

void api::forgive_event_ids(Core& core) { core.block_state<Duties>().end_all(kReleaseEvent); }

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
  EventIds& ids = core.block_state<TakenIds>().of(from, to);
  const int32_t id = std::countr_one<uint8_t>(ids.taken | ids.of_queues);
  if (std::cmp_equal(id, core.architecture().event_ids)) {
    core.report(FindingKind::EventMisuse, ids.of_queues != 0 ? Severity::Warning : Severity::Error,
                "all {} ids of event {}_{} are taken", id, from, to)
        .fix("call `ReleaseEventID` on one first");
    return id - 1;
  }
  if (!keep) return id;
  ids.taken |= 1U << id;
  core.block_state<Duties>().begin(kReleaseEvent, subject_of(from, to, id), core.site());
  return id;
}

void release_event_id(Pipe from, Pipe to, int32_t id) {
  Core& core = Core::current();
  uint8_t& taken = core.block_state<TakenIds>().of(from, to).taken;
  const uint32_t bit = 1U << static_cast<uint32_t>(id) % core.architecture().event_ids;
  if ((taken & bit) == 0)
    core.warning(FindingKind::EventMisuse,
                 "id {} of {}_{} is released, but `AllocEventID` has not given it out", id, from, to);
  taken &= ~bit;
  core.block_state<Duties>().end(kReleaseEvent, subject_of(from, to, id));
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

void finish_scalar_accesses() {
  Core& core = Core::current();
  if (core.kind() == CoreKind::Cube) return;
  for (const Pipe later : {Pipe::V, Pipe::MTE2, Pipe::MTE3}) core.order(Pipe::S, later);
}

void mark_task_boundary(bool next_starts) {
  Core& core = Core::current();
  if (const diag::Site first = std::exchange(core.block_state<Duties>().task_marks[next_starts], core.site()))
    core.warning(FindingKind::EventMisuse, "`{}` is called a second time on this core",
                 machine::kTaskMarkNames[next_starts])
        .label({first, "called before here", {}, core.name()})
        .note("in a SuperKernel the kernels' signals no longer pair up, and it hangs");
}

uint32_t take_mutex_id() {
  Core& core = Core::current();
  require_mutexes(core);
  uint32_t& taken = core.block_state<TakenIds>().mutexes;
  const uint32_t id = std::countr_one(taken);
  if (id >= kUserMutexes) {
    core.error(FindingKind::EventMisuse, "all 28 mutex ids are taken")
        .fix("call `ReleaseMutexID` on one first");
    return kUserMutexes - 1;
  }
  taken |= 1U << id;
  core.block_state<Duties>().begin(kReleaseMutex, id, core.site());
  return id;
}

void release_mutex_id(uint32_t id) {
  Core& core = Core::current();
  require_mutexes(core);
  uint32_t& taken = core.block_state<TakenIds>().mutexes;
  if ((taken >> id % kMutexes & 1) == 0)
    core.warning(FindingKind::EventMisuse, "mutex id {} is released, but `AllocMutexID` has not given it out",
                 id);
  taken &= ~(1U << id % kMutexes);
  core.block_state<Duties>().end(kReleaseMutex, id);
}

}  // namespace abi
}  // namespace jumar
