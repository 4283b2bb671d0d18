// Flags, barriers and mutexes within a core, and every form of synchronisation across cores.
#pragma once

#include "jumar/abi/groups.h"
#include "jumar/abi/sync.h"
#include "jumar/core/events.h"
#include "jumar/core/tensor.h"

JUMAR_INLINE void set_flag(pipe_t from, pipe_t to, int32_t id) {
  jumar::abi::set_flag(jumar::pipe_of(from), jumar::pipe_of(to), id);
}
JUMAR_INLINE void wait_flag(pipe_t from, pipe_t to, int32_t id) {
  jumar::abi::wait_flag(jumar::pipe_of(from), jumar::pipe_of(to), id);
}
JUMAR_INLINE void pipe_barrier(pipe_t pipe) {
  if (pipe == PIPE_ALL) return jumar::abi::all_pipes_barrier();
  jumar::abi::pipe_barrier(jumar::pipe_of(pipe));
}

namespace AscendC {

template <HardEvent kEvent>
JUMAR_INLINE void SetFlag(int32_t id) {
  jumar::abi::set_flag(jumar::source_of(kEvent), jumar::target_of(kEvent), id);
}
template <HardEvent kEvent>
JUMAR_INLINE void WaitFlag(int32_t id) {
  jumar::abi::wait_flag(jumar::source_of(kEvent), jumar::target_of(kEvent), id);
}
template <pipe_t kPipe>
JUMAR_INLINE void PipeBarrier() {
  ::pipe_barrier(kPipe);
}

template <pipe_t kFrom, pipe_t kTo>
class TQueSync {
 public:
  JUMAR_INLINE void SetFlag(TEventID id) { ::set_flag(kFrom, kTo, id); }
  JUMAR_INLINE void WaitFlag(TEventID id) { ::wait_flag(kFrom, kTo, id); }
};

class Mutex {
 public:
  template <pipe_t kPipe>
  static JUMAR_INLINE void Lock(MutexID id) {
    static_assert(kPipe != PIPE_ALL, "a mutex is locked on one pipe");
    jumar::abi::lock_mutex(jumar::pipe_of(kPipe), id);
  }
  template <pipe_t kPipe>
  static JUMAR_INLINE void Unlock(MutexID id) {
    static_assert(kPipe != PIPE_ALL, "a mutex is unlocked on one pipe");
    jumar::abi::unlock_mutex(jumar::pipe_of(kPipe), id);
  }
};
JUMAR_INLINE MutexID AllocMutexID() { return jumar::abi::take_mutex_id(); }
JUMAR_INLINE void ReleaseMutexID(MutexID id) { jumar::abi::release_mutex_id(id); }

template <uint8_t kMode, pipe_t kPipe>
JUMAR_INLINE void CrossCoreSetFlag(uint16_t id) {
  if constexpr (kPipe == PIPE_ALL) {
    jumar::abi::report(jumar::FindingKind::EventMisuse, jumar::Severity::Error,
                       "`CrossCoreSetFlag` cannot name PIPE_ALL; name the pipe that wrote the data");
    jumar::abi::all_pipes_barrier();
  }
  jumar::abi::cross_core_set(kMode, jumar::pipe_of(kPipe == PIPE_ALL ? PIPE_MTE3 : kPipe), id);
}
template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
JUMAR_INLINE void CrossCoreWaitFlag(uint16_t id) {
  if constexpr (kPipe == PIPE_ALL)
    jumar::abi::report(jumar::FindingKind::EventMisuse, jumar::Severity::Warning,
                       "`CrossCoreWaitFlag` cannot name PIPE_ALL; name the pipe that needs the data");
  jumar::abi::cross_core_wait(kMode, jumar::pipe_of(kPipe == PIPE_ALL ? PIPE_S : kPipe), id);
}
// Older names, for flags between a cube core and its vector cores.
template <pipe_t kPipe>
JUMAR_INLINE void NotifyEvent(uint16_t id) {
  CrossCoreSetFlag<2, kPipe>(id);
}
JUMAR_INLINE void WaitEvent(uint16_t id) { CrossCoreWaitFlag(id); }

struct SyncAllConfig {
  pipe_t triggerPipe;
  pipe_t waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool kVectorOnly = true, const SyncAllConfig& kConfig = DEFAULT_SYNC_ALL_CONFIG>
JUMAR_INLINE void SyncAll() {
  jumar::abi::needs(
      JUMAR_HAS(sync_all_config) || (kConfig.triggerPipe == PIPE_ALL && kConfig.waitPipe == PIPE_ALL),
      "SyncAllConfig");
  constexpr auto narrowed = [](pipe_t pipe) {
    return pipe == PIPE_ALL || !kVectorOnly ? jumar::Pipe::S : jumar::pipe_of(pipe);
  };
  jumar::abi::sync_all(kVectorOnly, narrowed(kConfig.triggerPipe), narrowed(kConfig.waitPipe));
}
template <bool kVectorOnly = true>
JUMAR_INLINE void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch,
                          int32_t cores = 0) {
  jumar::abi::sync_all_through_gm(kVectorOnly, jumar::operand(workspace), jumar::operand(scratch), cores);
}

template <bool kVectorOnly = true>
JUMAR_INLINE void IBSet(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch,
                        int32_t block, int32_t event) {
  jumar::abi::mailbox_set(jumar::operand(workspace), jumar::operand(scratch), block, event);
}
template <bool kVectorOnly = true>
JUMAR_INLINE void IBWait(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch,
                         int32_t block, int32_t event) {
  jumar::abi::mailbox_wait(jumar::operand(workspace), jumar::operand(scratch), block, event);
}

JUMAR_INLINE void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& workspace,
                                                const LocalTensor<int32_t>& scratch) {
  jumar::abi::begin_block_chain(jumar::operand(workspace), jumar::operand(scratch));
}
JUMAR_INLINE void WaitPreBlock(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch) {
  jumar::abi::wait_for_previous_block(jumar::operand(workspace), jumar::operand(scratch));
}
JUMAR_INLINE void NotifyNextBlock(const GlobalTensor<int32_t>& workspace,
                                  const LocalTensor<int32_t>& scratch) {
  jumar::abi::notify_next_block(jumar::operand(workspace), jumar::operand(scratch));
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

// Some cores arrive; others wait until all of those have.
template <PipeMode kMode>
class GroupBarrier {
  static_assert(kMode == PipeMode::MTE3_MODE, "GroupBarrier has only MTE3_MODE");

 public:
  GroupBarrier(uint8_t* workspace, uint32_t arrivers, uint32_t waiters)
      : workspace_(workspace), arrivers_(arrivers), waiters_(waiters) {
    jumar::abi::groups::check_barrier(workspace);
  }

  JUMAR_INLINE void Arrive(uint32_t index) {
    CountRound(arrivals_);
    jumar::abi::group_arrive(Workspace(), index, arrivers_, waiters_);
  }
  JUMAR_INLINE void Wait(uint32_t index) {
    CountRound(waits_);
    jumar::abi::group_wait(Workspace(), index, arrivers_, waiters_);
  }
  uint64_t GetWorkspaceLen() const { return uint64_t{512} * (arrivers_ > waiters_ ? arrivers_ : waiters_); }

 private:
  static JUMAR_INLINE void CountRound(uint32_t& rounds) {
    if (++rounds == 1U << 20)
      jumar::abi::report(jumar::FindingKind::EventMisuse, jumar::Severity::Warning,
                         "a GroupBarrier serves at most 1,048,575 rounds");
  }
  jumar::abi::Operand Workspace() const { return jumar::operand(workspace_, jumar::Space::GM); }

  uint8_t* workspace_;
  uint32_t arrivers_;
  uint32_t waiters_;
  uint32_t arrivals_ = 0, waits_ = 0;
};

// Jumar's scalar unit completes each access before its next, so this adds only an order with the other pipes.
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
template <MemDsbT kMemory>
JUMAR_INLINE void DataSyncBarrier() {
  if constexpr (!JUMAR_HAS(data_sync_barrier)) jumar::abi::not_on_this_chip("DataSyncBarrier", nullptr);
  if constexpr (kMemory == MemDsbT::ALL || kMemory == MemDsbT::UB) jumar::abi::finish_scalar_accesses();
}

// These let kernels fused into one task overlap. Here each launch ends before the next begins.
template <pipe_t kVectorPipe = PIPE_MTE3, pipe_t kCubePipe = PIPE_FIX, bool = false>
JUMAR_INLINE void SetNextTaskStart() {
  if constexpr (kVectorPipe == PIPE_M || kVectorPipe == PIPE_MTE1 || kVectorPipe == PIPE_FIX ||
                kVectorPipe == PIPE_ALL || kCubePipe == PIPE_S || kCubePipe == PIPE_V ||
                kCubePipe == PIPE_ALL)
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Error,
                       "`SetNextTaskStart` names a pipe that its kind of core cannot use here");
  jumar::abi::mark_task_boundary(true);
}
template <bool = false>
JUMAR_INLINE void WaitPreTaskEnd() {
  jumar::abi::mark_task_boundary(false);
}

}  // namespace AscendC
