// TQueBind, TQue and TBuf. Their state is in libjumar; these hold only a handle.
#pragma once

#include "jumar/core/tensor.h"

namespace AscendC {

struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

enum class TBufState : uint8_t { FREE, OCCUPIED, ENQUE, DEQUE };

}  // namespace AscendC

namespace jumar {

// The pipes that a queue between two positions joins. They follow from the positions alone, whatever
// instructions touch the tensor.
constexpr abi::Route route_of(AscendC::TPosition source, AscendC::TPosition target) {
  const Space from = space_of(source), to = space_of(target);
  if (from == Space::L0C) return {Pipe::M, JUMAR_HAS(fixpipe) ? Pipe::FIX : Pipe::V};
  if (from == Space::GM)
    return {Pipe::MTE2, to == Space::UB ? Pipe::V : to == Space::L1 ? Pipe::MTE1 : Pipe::M};
  if (from == Space::UB && to == Space::GM) return {Pipe::V, Pipe::MTE3};
  if (from == Space::UB && to == Space::L1) return {Pipe::MTE3, Pipe::MTE1};
  if (source == target) return {Pipe::V, Pipe::V};
  if (from == Space::UB ? to == Space::UB : to == Space::GM) return {Pipe::MTE2, Pipe::MTE3};
  if (to == Space::FB) return {Pipe::FIX, Pipe::FIX};
  return {Pipe::MTE1, Pipe::M};
}

// A queue's mask is a pointer to a TQueConfig, or the bits of its first three fields.
constexpr AscendC::TQueConfig queue_config(const AscendC::TQueConfig* config) { return *config; }
constexpr AscendC::TQueConfig queue_config(int bits) {
  return {(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0};
}

// The two ends of TQue<position>.
constexpr AscendC::TPosition queue_source(AscendC::TPosition position) {
  using P = AscendC::TPosition;
  switch (position) {
    case P::A2: return P::A1;
    case P::B2: return P::B1;
    case P::C2:
    case P::C2PIPE2GM: return P::C1;
    case P::CO1:
    case P::CO2:
    case P::VECOUT:
    case P::VECCALC: return position;
    default: return P::GM;
  }
}
constexpr AscendC::TPosition queue_target(AscendC::TPosition position) {
  using P = AscendC::TPosition;
  return position == P::CO1 ? P::CO2 : position == P::CO2 || position == P::VECOUT ? P::GM : position;
}

// Whether the manual lists a queue between these positions.
constexpr bool is_listed_route(AscendC::TPosition source, AscendC::TPosition target) {
  using P = AscendC::TPosition;
  const Space from = space_of(source), to = space_of(target);
  if (source == P::CO1 || source == P::C1) return target == P::CO2 || to >= Space::L0C;
  if (source == P::CO2) return target == P::GM || to == Space::UB;
  if (from == Space::GM) return to == Space::UB || to == Space::L1;
  return from == Space::UB ? to <= Space::L1 : from == Space::L1 && (to == Space::L0A || to == Space::L0B);
}

}  // namespace jumar

namespace AscendC {

template <TPosition kSource, TPosition kTarget, int32_t kDepth, auto kMask = 0>
class TQueBind {
 public:
  template <class T>
  JUMAR_INLINE LocalTensor<T> AllocTensor() {
    RequireInPlace<false>("AllocTensor");
    return LocalTensor<T>(jumar::address_of(jumar::abi::alloc_from_queue(queue_), kPosition));
  }
  template <class T>
  JUMAR_INLINE void AllocTensor(LocalTensor<T>& tensor) {
    RequireInPlace<true>("AllocTensor");
    tensor = LocalTensor<T>(jumar::address_of(jumar::abi::alloc_from_queue(queue_), kPosition));
  }

  template <TPosition kFrom, TPosition kTo, class T>
  JUMAR_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    return jumar::abi::enqueue(queue_, jumar::operand(tensor).buffer, NamedRoute<kFrom, kTo>());
  }
  template <class T>
  JUMAR_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    return jumar::abi::enqueue(queue_, jumar::operand(tensor).buffer, jumar::route_of(kSource, kTarget));
  }
  JUMAR_INLINE bool EnQue(TBufHandle handle) {
    return jumar::abi::enqueue(queue_, jumar::id_of(handle), jumar::route_of(kSource, kTarget));
  }

  template <class T>
  JUMAR_INLINE LocalTensor<T> DeQue() {
    RequireInPlace<false>("DeQue");
    return LocalTensor<T>(jumar::address_of(jumar::abi::dequeue(queue_, 0), kPosition));
  }
  JUMAR_INLINE TBufHandle DeQue() { return DeQue<uint8_t>().GetBufferHandle(); }
  template <TPosition kFrom, TPosition kTo, class T>
  JUMAR_INLINE LocalTensor<T> DeQue() {
    RequireInPlace<false>("DeQue");
    return LocalTensor<T>(
        jumar::address_of(jumar::abi::dequeue_on(queue_, NamedRoute<kFrom, kTo>()), kPosition));
  }
  template <class T>
  JUMAR_INLINE void DeQue(LocalTensor<T>& tensor) {
    RequireInPlace<true>("DeQue");
    tensor.SetAddr(jumar::address_of(jumar::abi::dequeue(queue_, jumar::operand(tensor).buffer), kPosition));
  }

  template <class T>
  JUMAR_INLINE void FreeTensor(const LocalTensor<T>& tensor) {
    FreeBuffer(tensor.GetBufferHandle());
  }
  JUMAR_INLINE void FreeBuffer(TBufHandle handle) { jumar::abi::free_to_queue(queue_, jumar::id_of(handle)); }
  JUMAR_INLINE void FreeAllEvent() {
    if constexpr (kDepth == 0) Lacks("FreeAllEvent");
    jumar::abi::free_queue_events(queue_);
  }

  JUMAR_INLINE int32_t GetTensorCountInQue() { return Status("GetTensorCountInQue").enqueued; }
  JUMAR_INLINE bool HasTensorInQue() { return Status("HasTensorInQue").enqueued > 0; }
  JUMAR_INLINE bool VacantInQue() { return Status("VacantInQue").enqueued < kDepth; }
  JUMAR_INLINE bool HasIdleBuffer() { return Status("HasIdleBuffer").idle > 0; }
  template <class T>
  TBufState GetState(const LocalTensor<T>& tensor) const {
    return static_cast<TBufState>(jumar::abi::buffer_state(jumar::operand(tensor).buffer));
  }

  // For pools of the user's own.
  JUMAR_INLINE void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) { queue_ = 0; }
  template <class Pool>
  JUMAR_INLINE void InitBufHandle(Pool* pool, uint32_t index, TBufHandle, uint32_t offset, uint32_t bytes) {
    if (index == 0) jumar_open(pool->jumar_pool);
    jumar::abi::place_in_pool(pool->jumar_pool, jumar::space_of(kPosition), offset, bytes);
    jumar_add(offset, bytes);
  }

  // For TPipe and TBufPool.
  static constexpr TPosition kPosition = kTarget == TPosition::GM || kSource == TPosition::CO1 ||
                                                 (kSource == TPosition::VECIN && kTarget == TPosition::VECOUT)
                                             ? kSource
                                             : kTarget;
  static constexpr bool kFromUb = jumar::space_of(kSource) == jumar::Space::UB;
  static constexpr TQueConfig kConfig = jumar::queue_config(kMask);
  JUMAR_INLINE void jumar_open(jumar::abi::PoolId pool) {
    jumar::listed_if(jumar::is_listed_route(kSource, kTarget), "a queue between these positions");
    jumar::listed_if(kTarget != TPosition::TSCM || JUMAR_HAS(tscm_queues), "a TSCM queue");
    jumar::listed_if(
        (!kConfig.nd2nz || (JUMAR_HAS(coupled) && (kTarget == TPosition::A1 || kTarget == TPosition::B1))) &&
            (!kConfig.nz2nd || (JUMAR_HAS(coupled) && kSource == TPosition::CO2)),
        "nd2nz or nz2nd in this position's queue");
    queue_ = jumar::abi::make_queue(pool, jumar::space_of(kPosition), static_cast<uint8_t>(kPosition),
                                    jumar::route_of(kSource, kTarget), kDepth);
  }
  JUMAR_INLINE void jumar_add(uint32_t offset, uint32_t bytes) {
    jumar::abi::add_to_queue(queue_, offset, bytes);
  }

 private:
  // A queue of depth 0 works on the caller's tensors in place, and only such a queue does.
  template <bool kInPlace>
  static JUMAR_INLINE void RequireInPlace(const char* call) {
    if constexpr (kInPlace != (kDepth == 0))
      jumar::abi::report(jumar::FindingKind::QueueMisuse, jumar::Severity::Error,
                         kInPlace ? "the form of `%s` that takes a tensor needs a queue of depth 0"
                                  : "a queue of depth 0 has only the form of `%s` that takes a tensor",
                         call);
  }
  template <TPosition kFrom, TPosition kTo>
  static JUMAR_INLINE jumar::abi::Route NamedRoute() {
    constexpr jumar::Space kStart = jumar::space_of(kFrom), kEnd = jumar::space_of(kTo);
    jumar::listed_if(kFrom != kTo && kStart <= jumar::Space::UB && kEnd <= jumar::Space::UB,
                     "these positions in `EnQue` or `DeQue`");
    return jumar::route_of(kFrom, kTo);
  }
  static JUMAR_INLINE void Lacks(const char* call) {
    jumar::abi::report(jumar::FindingKind::QueueMisuse, jumar::Severity::Error, "%s has no `%s`",
                       kDepth == 0 ? "a queue of depth 0" : "a TSCM queue", call);
  }
  JUMAR_INLINE jumar::abi::QueueStatus Status(const char* call) const {
    if constexpr (kDepth == 0 || kTarget == TPosition::TSCM) Lacks(call);
    return jumar::abi::queue_status(queue_);
  }

  jumar::abi::QueueId queue_ = 0;
};

template <TPosition kPosition, int32_t kDepth, auto kMask = 0>
class TQue : public TQueBind<jumar::queue_source(kPosition), jumar::queue_target(kPosition), kDepth, kMask> {
};

template <TPosition kSource, int32_t kDepth = 1, auto kMask = 0>
using TSCM = TQueBind<kSource, TPosition::TSCM, kDepth, kMask>;

// Scratch memory: one buffer, and no synchronisation.
template <TPosition kWhere = TPosition::LCM>
class TBuf {
 public:
  template <class T>
  JUMAR_INLINE LocalTensor<T> Get() {
    return View<T>(buffer_.bytes, 0);
  }
  template <class T>
  JUMAR_INLINE LocalTensor<T> Get(uint32_t count) {
    return GetWithOffset<T>(count, 0);
  }
  template <class T>
  JUMAR_INLINE LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset) {
    if (offset % ONE_BLK_SIZE != 0)
      jumar::abi::report(jumar::FindingKind::Misaligned, jumar::Severity::Warning,
                         "`GetWithOffset` needs a multiple of 32 bytes, not %u", offset);
    return View<T>(jumar::bytes_of<PrimT<T>>(count), offset);
  }

  JUMAR_INLINE TBuffAddr GetBufferAddr(TBufHandle) const { return jumar::address_of(buffer_, kWhere); }

  // The queue calls are accepted, and order nothing.
  template <class T>
  JUMAR_INLINE LocalTensor<T> AllocTensor() {
    return Get<T>();
  }
  template <class T>
  JUMAR_INLINE LocalTensor<T> DeQue() {
    return Get<T>();
  }
  template <class T>
  void EnQue(const LocalTensor<T>&) {}
  template <class T>
  void FreeTensor(const LocalTensor<T>&) {}

  JUMAR_INLINE void InitStartBufHandle(TBufHandle, uint8_t count, uint32_t) {
    if (count != 1)
      jumar::abi::report(jumar::FindingKind::QueueMisuse, jumar::Severity::Error,
                         "a TBuf has one buffer, not %u", count);
    buffer_ = {};
  }
  template <class Pool>
  JUMAR_INLINE void InitBufHandle(Pool* pool, uint32_t, TBufHandle, uint32_t offset, uint32_t bytes) {
    jumar::abi::place_in_pool(pool->jumar_pool, jumar::space_of(kWhere), offset, bytes);
    jumar_add(offset, bytes, pool->jumar_pool);
  }

  static constexpr TPosition kPosition = kWhere;
  static constexpr bool kFromUb = false;
  static constexpr TQueConfig kConfig{};
  void jumar_open(jumar::abi::PoolId) { buffer_ = {}; }
  JUMAR_INLINE void jumar_add(uint32_t offset, uint32_t bytes, jumar::abi::PoolId pool = 0) {
    jumar::listed_if(kWhere != TPosition::GM, "a TBuf in GM");
    is_of_custom_pool_ = pool != 0;
    buffer_ = {jumar::abi::allocate_buffer(jumar::space_of(kWhere), offset, bytes, pool), offset, bytes};
  }

 private:
  template <class T>
  JUMAR_INLINE LocalTensor<T> View(uint32_t bytes, uint32_t offset) {
    if (is_of_custom_pool_) jumar::abi::check_not_reset(buffer_.id);
    if (buffer_.id == 0)
      jumar::abi::report(jumar::FindingKind::QueueMisuse, jumar::Severity::Warning,
                         "this TBuf is used before `InitBuffer`");
    else if (uint64_t{offset} + bytes > buffer_.bytes)
      jumar::abi::report(jumar::FindingKind::OutOfBounds, jumar::Severity::Warning,
                         "a tensor of %u bytes at offset %u does not fit in its TBuf of %u", bytes, offset,
                         buffer_.bytes);
    return LocalTensor<T>(jumar::address_of({buffer_.id, buffer_.offset + offset, bytes}, kWhere));
  }

  jumar::abi::Buffer buffer_;
  bool is_of_custom_pool_ = false;
};

}  // namespace AscendC
