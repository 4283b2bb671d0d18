// TPipe and TBufPool, which share out the on-chip buffers and the event ids.
#pragma once

#include "jumar/abi/sync.h"
#include "jumar/copy/params.h"
#include "jumar/core/events.h"
#include "jumar/core/queue.h"

namespace jumar {

// What TPipe and TBufPool have in common.
class BufferSource {
 public:
  template <class Queue>
  JUMAR_INLINE bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
    constexpr Space kSpace = space_of(Queue::kPosition);
    constexpr bool kShared = Queue::kPosition == AscendC::TPosition::TSCM;
    if constexpr (kSpace != Space::UB && !kShared) abi::cube::mark();
    constexpr AscendC::TQueConfig kConfig = Queue::kConfig;
    if ((kConfig.bufferLen != 0 && bytes != kConfig.bufferLen) ||
        (kConfig.bufferNumber != 0 && count != kConfig.bufferNumber))
      abi::report(FindingKind::QueueMisuse, Severity::Error,
                  "`InitBuffer` asks for %u buffers of %u bytes, but the queue's TQueConfig says %u of %u",
                  count, bytes, kConfig.bufferNumber, kConfig.bufferLen);
    constexpr abi::Placement kPlacement = !kShared                ? abi::Placement::Next
                                          : kConfig.scmBlockGroup ? abi::Placement::SamePartOfTop
                                                                  : abi::Placement::OwnPartOfTop;
    if constexpr (kShared && Queue::kFromUb) abi::count_shared_buffers(count);
    const uint32_t first = abi::reserve(jumar_pool, kSpace, count, bytes, kPlacement);
    const uint32_t rounded = round_up(bytes, AscendC::ONE_BLK_SIZE);
    jumar_has_buffers = true;
    queue.jumar_open(jumar_pool);
    for (uint32_t index = 0; index < count; ++index) queue.jumar_add(first + index * rounded, rounded);
    return true;
  }
  template <AscendC::TPosition kPosition>
  JUMAR_INLINE bool InitBuffer(AscendC::TBuf<kPosition>& buffer, uint32_t bytes) {
    return InitBuffer(buffer, 1, bytes);
  }

  template <class Pool>
  JUMAR_INLINE bool InitBufPool(Pool& pool, uint32_t bytes) {
    pool.jumar_adopt(abi::make_pool(jumar_pool, space_of(Pool::poolPos), bytes, Pool::jumar_limit, 0));
    return true;
  }
  template <class Pool, class SharedPool>
  JUMAR_INLINE bool InitBufPool(Pool& pool, uint32_t bytes, SharedPool& shared) {
    pool.jumar_adopt(
        abi::make_pool(jumar_pool, space_of(Pool::poolPos), bytes, Pool::jumar_limit, shared.jumar_pool));
    return true;
  }

  JUMAR_INLINE void Reset() { abi::reset_pool(jumar_pool); }

  abi::PoolId jumar_pool = 0;
  bool jumar_has_buffers = false;
};

// Queues keep their own buffers, so a pool of the user's has no handles to give.
JUMAR_INLINE AscendC::TBufHandle pool_handle(void* pool, uint32_t index, uint32_t limit) {
  if (index >= limit)
    abi::report(FindingKind::Capacity, Severity::Error,
                "`GetBufHandle` asks for buffer %u of a pool that has %u", index, limit);
  // Only its identity matters: a queue learns where a buffer is from `InitBufHandle`.
  return reinterpret_cast<AscendC::TBufHandle>(reinterpret_cast<uintptr_t>(pool) << 8 | index);
}

}  // namespace jumar

namespace AscendC {

class TPipe : public jumar::BufferSource {
 public:
  JUMAR_INLINE TPipe() { Init(); }
  JUMAR_INLINE ~TPipe() { Destroy(); }

  JUMAR_INLINE void Init() { jumar::abi::open_pipe(this); }
  JUMAR_INLINE void Destroy() { jumar_close(true); }
  JUMAR_INLINE void DestroyWithoutPipeAll() { jumar_close(false); }
  // A kernel may make all its pipes at once and use them in turn. They share the last one's allocator here.
  JUMAR_INLINE void jumar_close(bool with_barrier) {
    void* const last = jumar_has_buffers ? jumar::abi::current_pipe() : this;
    jumar_has_buffers = false;
    jumar::abi::close_pipe(last ? last : this, with_barrier);
    if (last && last != this) jumar::abi::open_pipe(last);
  }

  using BufferSource::InitBuffer;
  // Each place is a Std::tuple of an offset and a length.
  template <class Queue, template <class...> class Tuple, class Offset, class Bytes, class... Places>
  JUMAR_INLINE bool InitBuffer(Queue& queue, const Tuple<Offset, Bytes>& first, const Places&... rest) {
    const auto add = [&](const auto& place) {
      const auto& [offset, bytes] = place;
      jumar::abi::place_in_pool(0, jumar::space_of(Queue::kPosition), offset, bytes);
      queue.jumar_add(offset, bytes);
    };
    queue.jumar_open(0);
    (add(first), ..., add(rest));
    return true;
  }

  template <HardEvent kEvent>
  JUMAR_INLINE TEventID AllocEventID() {
    return jumar::abi::take_event_id(jumar::source_of(kEvent), jumar::target_of(kEvent), true);
  }
  template <HardEvent kEvent>
  JUMAR_INLINE void ReleaseEventID(TEventID id) {
    jumar::abi::release_event_id(jumar::source_of(kEvent), jumar::target_of(kEvent), id);
  }
  JUMAR_INLINE TEventID FetchEventID(HardEvent event) {
    return jumar::abi::take_event_id(jumar::source_of(event), jumar::target_of(event), false);
  }
  template <HardEvent kEvent>
  JUMAR_INLINE TEventID FetchEventID() {
    return FetchEventID(kEvent);
  }

  JUMAR_INLINE MutexID AllocMutexID() { return jumar::abi::take_mutex_id(); }
  JUMAR_INLINE void ReleaseMutexID(MutexID id) { jumar::abi::release_mutex_id(id); }

  template <TPosition kPosition, class T>
  JUMAR_INLINE LocalTensor<T> GetAbsAddr(int32_t offset, int32_t count) const {
    return LocalTensor<T>(kPosition, offset * sizeof(T), count);
  }
  template <TPosition kPosition>
  JUMAR_INLINE TBuffAddr GetAbsAddr(int32_t offset, int32_t bytes) const {
    return GetAbsAddr<kPosition, uint8_t>(offset, bytes).address_;
  }

  JUMAR_INLINE uint8_t* GetBaseAddr(int8_t position) const {
    return static_cast<uint8_t*>(jumar::abi::on_chip_address(jumar::space_of(TPosition(position)), 0));
  }

  template <class T>
  JUMAR_INLINE void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes) {
    const jumar::abi::Operand place = jumar::operand(workspace);
    jumar::abi::open_spill_buffer(&place, bytes);
  }
  JUMAR_INLINE void InitSpmBuffer(int32_t bytes) { jumar::abi::open_spill_buffer(nullptr, bytes); }
  // `extent` is a count of elements, or DataCopyParams. The offset is in bytes.
  template <class T, class Extent = DataCopyParams>
  JUMAR_INLINE void WriteSpmBuffer(const LocalTensor<T>& tensor, const Extent& extent, int32_t offset = 0) {
    jumar::abi::spill("WriteSpmBuffer", true, jumar::operand(tensor), Blocks<T>(extent), offset);
  }
  template <class T, class Extent = DataCopyParams>
  JUMAR_INLINE void ReadSpmBuffer(const LocalTensor<T>& tensor, const Extent& extent, int32_t offset = 0) {
    jumar::abi::spill("ReadSpmBuffer", false, jumar::operand(tensor), Blocks<T>(extent), offset);
  }

 private:
  template <class T>
  static JUMAR_INLINE jumar::abi::Bursts Blocks(const DataCopyParams& params) {
    return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
  }
  template <class T>
  static JUMAR_INLINE jumar::abi::Bursts Blocks(int32_t count) {
    const auto bytes = static_cast<int64_t>(jumar::bytes_of<PrimT<T>>(count));
    if (bytes % ONE_BLK_SIZE != 0)
      jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Warning,
                         "the SPM buffer moves whole blocks of 32 bytes, so these %ld are rounded up", bytes);
    return {1, jumar::divide_up(bytes, ONE_BLK_SIZE)};
  }
};

template <TPosition kPosition, uint32_t kBufferLimit = 4>
class TBufPool : public jumar::BufferSource {
 public:
  static constexpr TPosition poolPos = kPosition;
  static constexpr uint32_t jumar_limit = kBufferLimit;

  // Until InitBufPool this must not stand for the TPipe.
  TBufPool() { jumar_pool = ~jumar::abi::PoolId{0}; }
  void jumar_adopt(jumar::abi::PoolId pool) { jumar_pool = pool; }
};

// All that the TPipe has not given out.
template <class T, TPosition kPosition>
JUMAR_INLINE bool PopStackBuffer(LocalTensor<T>& tensor) {
  jumar::listed_in<PrimT<T>>("utility.PopStackBuffer", "`PopStackBuffer`");
  const jumar::abi::Buffer rest = jumar::abi::unreserved(jumar::space_of(kPosition));
  tensor.SetAddr(jumar::address_of(rest, kPosition));
  return rest.bytes > 0;
}

}  // namespace AscendC

JUMAR_INLINE AscendC::TPipe* GetTPipePtr() {
  return static_cast<AscendC::TPipe*>(jumar::abi::current_pipe());
}
namespace AscendC {
using ::GetTPipePtr;
}

// Gives a class of the user's what a buffer pool needs; the class itself decides where buffers go.
#define EXTERN_IMPL_BUFPOOL(Class, position, limit)              \
 public:                                                         \
  static constexpr AscendC::TPosition poolPos = position;        \
  static constexpr uint32_t jumar_limit = limit;                 \
  void Init() { jumar_adopt(~jumar::abi::PoolId{0}); }           \
  void Reset() {                                                 \
    jumar::abi::reset_custom_pool(jumar_pool);                   \
    jumar_adopt(jumar_pool);                                     \
  }                                                              \
  JUMAR_INLINE AscendC::TBufHandle GetBufHandle(uint8_t index) { \
    return jumar::pool_handle(this, index, limit);               \
  }                                                              \
  uint32_t GetCurAddr() { return jumar_next; }                   \
  void SetCurAddr(uint32_t offset) { jumar_next = offset; }      \
  uint8_t GetCurBufSize() { return jumar_buffers; }              \
  void SetCurBufSize(uint8_t count) { jumar_buffers = count; }   \
  void jumar_adopt(jumar::abi::PoolId pool) {                    \
    jumar_pool = pool;                                           \
    jumar_next = jumar::abi::pool_start(pool);                   \
    jumar_buffers = 0;                                           \
  }                                                              \
  jumar::abi::PoolId jumar_pool = ~jumar::abi::PoolId{0};        \
  uint32_t jumar_next = 0;                                       \
  uint8_t jumar_buffers = 0
