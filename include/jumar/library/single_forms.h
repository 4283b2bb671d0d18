// The routines that never take a scratch buffer, or always do. Part of library.h.
#pragma once

#define JUMAR_LOGIC(Name)                                                                                   \
  template <const jvec::ReuseConfig& = jvec::kDefaultReuse, class T, class U>                               \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
                         uint32_t count) {                                                                  \
    jvec::apply({#Name}, jvec::Function::Name, count, jvec::strided(dst), jvec::strided(src0),              \
                jvec::strided(src1));                                                                       \
  }

#define JUMAR_LOGIC_WITH_SCALAR(Name)                                                                  \
  template <const jvec::ReuseConfig& config = jvec::kDefaultReuse, class T, class A, class B>          \
  JUMAR_INLINE void Name##s(const LocalTensor<T>& dst, const A& src0, const B& src1, uint32_t count) { \
    const jvec::TensorAndScalar sources(src0, src1, config.scalarIndex);                               \
    jvec::apply({#Name "s"}, jvec::Function::Name, count, jvec::strided(dst), sources.a, sources.b);   \
  }

#define JUMAR_BROADCAST(Name)                                                                              \
  template <class T, int32_t dim, int32_t axis, bool = false>                                              \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,   \
                         const uint32_t* srcShape, const LocalTensor<uint8_t>& /*sharedTmpBuffer*/ = {}) { \
    jvec::broadcast({#Name}, jvec::strided(dst), jumar::operand(src), dstShape, srcShape, dim);            \
  }

#define JUMAR_SELECT_BY_BYTES(Name)                                                               \
  template <class T, class U, bool = true, class A, class B>                                      \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const A& src0, const B& src1,                 \
                         const LocalTensor<U>& mask, const LocalTensor<uint8_t>& sharedTmpBuffer, \
                         const SelectWithBytesMaskShapeInfo& info) {                              \
    jvec::filter({#Name, jvec::strided(sharedTmpBuffer)},                                         \
                 {jvec::strided(dst),                                                             \
                  jvec::either<T>(src1),                                                          \
                  jvec::either<T>(src0),                                                          \
                  jvec::strided(mask),                                                            \
                  {info.firstAxis, info.srcLastAxis, info.srcLastAxis},                           \
                  info.maskLastAxis,                                                              \
                  false,                                                                          \
                  1});                                                                            \
  }

#define JUMAR_ARANGE(Name)                                                                                   \
  template <class T>                                                                                         \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, PrimT<T> firstValue, PrimT<T> diffValue,                 \
                         int32_t count) {                                                                    \
    jvec::arange({#Name}, jvec::strided(dst), jumar::bit_pattern(firstValue), jumar::bit_pattern(diffValue), \
                 count);                                                                                     \
  }

namespace AscendC {

JUMAR_LOGIC(BitwiseAnd)
JUMAR_LOGIC(BitwiseOr)
JUMAR_LOGIC(BitwiseXor)
JUMAR_LOGIC(LogicalAnd)
JUMAR_LOGIC(LogicalOr)
JUMAR_LOGIC(LogicalXor)
JUMAR_LOGIC_WITH_SCALAR(LogicalAnd)
JUMAR_LOGIC_WITH_SCALAR(LogicalOr)
JUMAR_BROADCAST(Broadcast)
JUMAR_BROADCAST(BroadCast)
JUMAR_SELECT_BY_BYTES(Select)
JUMAR_SELECT_BY_BYTES(SelectWithBytesMask)
JUMAR_ARANGE(Arange)
JUMAR_ARANGE(ArithProgression)

template <class T, class U>
JUMAR_INLINE void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t count) {
  jvec::apply({"IsFinite"}, jvec::Function::IsFinite, count, jvec::strided(dst), jvec::strided(src));
}

template <const ClampConfig& = DEFAULT_CLAMP_CONFIG, class T, class Low, class High>
JUMAR_INLINE void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Low& low,
                        const High& high, uint32_t count) {
  jvec::apply({"Clamp"}, jvec::Function::Clamp, count, jvec::strided(dst), jvec::strided(src),
              jvec::either<T>(low), jvec::either<T>(high));
}

template <class T, class A, class B, class V>
JUMAR_INLINE void Where(const LocalTensor<T>& dst, const A& src0, const B& src1,
                        const LocalTensor<V>& condition, uint32_t count) {
  jvec::apply({"Where"}, jvec::Function::Where, count, jvec::strided(dst), jvec::either<T>(src0),
              jvec::either<T>(src1), jvec::strided(condition));
}

template <class T, bool = false>
JUMAR_INLINE void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  jvec::apply({"Silu"}, jvec::Function::Swish, count, jvec::strided(dst), jvec::strided(src),
              jvec::scalar<T>(1));
}
template <class T, bool = false>
JUMAR_INLINE void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, PrimT<T> beta) {
  jvec::apply({"Swish"}, jvec::Function::Swish, count, jvec::strided(dst), jvec::strided(src),
              jvec::scalar<T>(beta));
}

template <class T, class U, bool = false>
JUMAR_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> scalarValue,
                       const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count) {
  jvec::apply({"Axpy", jvec::strided(sharedTmpBuffer)}, jvec::Function::Fma, count, jvec::strided(dst),
              jvec::strided(src), jvec::scalar<U>(scalarValue), jvec::strided(dst));
}

template <uint16_t Rounds = 7, class T>
JUMAR_INLINE void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                               const PhiloxRandomParams& params) {
  jvec::philox({"PhiloxRandom"}, jvec::strided(dst),
               {{key[0], key[1]}, {counter[0], counter[1], counter[2], counter[3]}, Rounds},
               {params.row, params.column, params.stride});
}
template <uint16_t Rounds = 7, class T>
JUMAR_INLINE void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                               uint16_t count) {
  PhiloxRandom<Rounds>(dst, key, counter, PhiloxRandomParams{count, 1, count});
}

template <class T, class S, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
JUMAR_INLINE bool AdjustSoftMaxRes(const LocalTensor<T>& result, const LocalTensor<S>& max, uint32_t from,
                                   PrimT<T> to, const SoftMaxShapeInfo& shape) {
  jvec::Softmax call = jvec::softmax_of<isDataFormatNZ>(jvec::Softmax::Plain, result, result, shape, shape);
  call.src = jvec::scalar<T>(to);
  call.max = jvec::strided(max);
  call.packed = stepSizeMode != 0;
  return jvec::adjust_softmax({"AdjustSoftMaxRes"}, call, from);
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t, uint32_t, uint32_t,
                                                 bool = false, bool = false, bool = false, bool = false) {
  return {shape.srcM, shape.srcK, shape.srcM * shape.srcK};
}

template <class T, int constRank = -1, uint32_t* = nullptr, uint32_t* = nullptr>
JUMAR_INLINE void GetBroadcastTilingInfo(uint32_t rank, const uint32_t*, const uint32_t*, bool srcInnerPad,
                                         BroadcastTiling& tiling) {
  if (srcInnerPad) jumar::abi::unsupported("`Broadcast` with srcInnerPad");
  tiling.rank = rank;
}
template <class T, int constRank = -1, uint32_t* = nullptr, uint32_t* = nullptr, bool = false>
JUMAR_INLINE void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,
                            const uint32_t* srcShape, const BroadcastTiling* tiling) {
  jvec::broadcast({"Broadcast"}, jvec::strided(dst), jumar::operand(src), dstShape, srcShape,
                  static_cast<int>(tiling->rank));
}

// Sorting by records, which are proposals on dav-2002.
template <class T>
JUMAR_INLINE uint32_t GetSortLen(uint32_t count) {
  return JUMAR_HAS(proposals) ? count * 8 : count * 8 / sizeof(T);
}
template <class T>
JUMAR_INLINE uint32_t GetSortOffset(uint32_t index) {
  return GetSortLen<T>(index);
}

template <class T>
JUMAR_INLINE void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& tmp,
                         int32_t repeatTime) {
  constexpr int32_t kScoreField = 4;
  if constexpr (JUMAR_HAS(proposals)) ProposalConcat(tmp, src, repeatTime, kScoreField);
  concat = JUMAR_HAS(proposals) ? tmp : src;
}

template <class T, bool isFullSort>
JUMAR_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat,
                       const LocalTensor<uint32_t>& index, const LocalTensor<T>& tmp, int32_t repeatTime) {
  jvec::sort_records({"Sort", jvec::strided(tmp)}, jvec::strided(dst), jumar::operand(concat),
                     jumar::operand(index), repeatTime, isFullSort);
}

template <class T, bool isExhaustedSuspension = false>
JUMAR_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t* lengths,
                          uint32_t* sortedNum, uint16_t validBit, int32_t repeatTime) {
  jvec::merge_lists("MrgSort", dst, lists, MrgSort4Info(lengths, isExhaustedSuspension, validBit, repeatTime),
                    JUMAR_HAS(proposals));
  if constexpr (isExhaustedSuspension) {
    const uint64_t taken = jvec::result(jvec::Result::Merged);
    for (int list = 0; list < MRG_SORT_ELEMENT_LEN; ++list)
      sortedNum[list] = static_cast<uint16_t>(taken >> (16 * list));
  }
}

template <class T>
JUMAR_INLINE void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex,
                          const LocalTensor<T>& sorted, int32_t repeatTime) {
  jvec::split_records({"Extract"}, jvec::strided(dstValue), jumar::operand(dstIndex), jumar::operand(sorted),
                      repeatTime);
}

}  // namespace AscendC

#undef JUMAR_ARANGE
#undef JUMAR_SELECT_BY_BYTES
#undef JUMAR_BROADCAST
#undef JUMAR_LOGIC_WITH_SCALAR
#undef JUMAR_LOGIC
