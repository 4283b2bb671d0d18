// Ordering between pipes, and between the cube core and the vector core of one group.
#pragma once

#include "ascend_tile/scalar.h"

namespace tile {

// The compiler places these for every path and every count of iterations, so one launch may not need them
// all.
template <pipe_t kPipe>
__aicore__ inline void barrier() {
  AscendC::PipeBarrier<kPipe>();
}

// The second pipe of the event waits for all earlier work of the first.
template <AscendC::HardEvent kEvent>
__aicore__ inline void fence(int32_t id = 0) {
  AscendC::SetFlag<kEvent>(id);
  AscendC::WaitFlag<kEvent>(id);
}

// dav-3510 orders dependent vector instructions by itself.
__aicore__ inline void vector_barrier() {
#if defined(__NPU_ARCH__) && !ASCEND_TILE_HAS(vector_pipe_in_order)
  barrier<PIPE_V>();
#endif
}

// Two versions of some buffers. `kFree` leads from the pipe that drains them to the one that fills them.
template <AscendC::HardEvent kFree, int32_t kFirstId, int32_t kSecondId>
struct Ring {
  uint32_t version = 0;
  uint32_t released = 0;

  __aicore__ inline void acquire() {
    if (released == 2) AscendC::WaitFlag<kFree>(event());
  }
  __aicore__ inline void release() {
    AscendC::SetFlag<kFree>(event());
    released = smaller(released + 1, 2U);
    version ^= 1;
  }
  // A flag that is left set would be seen by the next kernel.
  __aicore__ inline void drain() {
    for (; released > 0; --released) {
      version ^= 1;
      AscendC::WaitFlag<kFree>(event());
    }
  }

 private:
  __aicore__ inline int32_t event() const { return version == 0 ? kFirstId : kSecondId; }
};

// Neither vector core of a group goes on until both have finished their stores. The channels use flags 0
// to 3.
__aicore__ inline void meet_other_vector_core() {
  AscendC::CrossCoreSetFlag<1, PIPE_MTE3>(4);
  AscendC::CrossCoreWaitFlag<1>(4);
}

// Carries tiles one way through two slots of global memory. All cores count the messages alike.
// Each flag is waited for by one pipe only: on dav-3510 a second could take a signal meant for the first.
class Channel {
 public:
  __aicore__ inline Channel(GM_ADDR workspace, int32_t group, int64_t slot_bytes, uint16_t direction)
      : slots_(workspace + (group * 2 + direction) * 2 * slot_bytes),
        slot_bytes_(slot_bytes),
        full_(2 * direction),
        free_(2 * direction + 1) {}

  template <class T, pipe_t kPipe>
  __aicore__ inline __gm__ T* begin_write() {
    if (messages_ >= 2) AscendC::CrossCoreWaitFlag<2, kPipe>(free_);
    return next_slot<T>();
  }
  template <pipe_t kPipe>
  __aicore__ inline void end_write() {
    AscendC::CrossCoreSetFlag<2, kPipe>(full_);
  }
  template <class T>
  __aicore__ inline __gm__ T* begin_read() {
    AscendC::CrossCoreWaitFlag<2, PIPE_MTE2>(full_);
    return next_slot<T>();
  }
  __aicore__ inline void end_read() { AscendC::CrossCoreSetFlag<2, PIPE_MTE2>(free_); }

  // For the writer, at its end.
  template <pipe_t kPipe>
  __aicore__ inline void drain() {
    for (int64_t slot = 0; slot < smaller(messages_, int64_t(2)); ++slot)
      AscendC::CrossCoreWaitFlag<2, kPipe>(free_);
  }

 private:
  template <class T>
  __aicore__ inline __gm__ T* next_slot() {
    return reinterpret_cast<__gm__ T*>(slots_ + messages_++ % 2 * slot_bytes_);
  }

  GM_ADDR slots_;
  int64_t slot_bytes_;
  int64_t messages_ = 0;
  uint16_t full_, free_;
};

}  // namespace tile
