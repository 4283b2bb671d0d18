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
    jvec::require(config.scalarTensorIndex == 0 || config.scalarTensorIndex == 1, #Name "s",           \
                  "a `scalarTensorIndex` of 0 or 1");                                                  \
    const jvec::TensorAndScalar sources(src0, src1, config.scalarTensorIndex);                         \
    jvec::apply({#Name "s"}, jvec::Function::Name, count, jvec::strided(dst), sources.a, sources.b);   \
  }

#define JUMAR_NEGATION(Name)                                                                     \
  template <const jvec::ReuseConfig& = jvec::kDefaultReuse, class T, class U>                    \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) { \
    jvec::apply({#Name}, jvec::Function::Name, count, jvec::strided(dst), jvec::strided(src));   \
  }

#define JUMAR_LOGARITHM(Name)                                                                            \
  template <class T, bool = false>                                                                       \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, jvec::Count count = {}) { \
    jvec::apply({#Name}, jvec::Function::Name, count.or_size_of(src), jvec::strided(dst),                \
                jvec::strided(src));                                                                     \
  }

#define JUMAR_SELECT_BY_BYTES(Name)                                                                    \
  template <class T, class U, bool isReuseMask = true, class A, class B>                               \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const A& src0, const B& src1,                      \
                         const LocalTensor<U>& mask, const LocalTensor<uint8_t>& sharedTmpBuffer,      \
                         const SelectWithBytesMaskShapeInfo& info) {                                   \
    jvec::select_by_bytes<isReuseMask>({#Name, jvec::strided(sharedTmpBuffer)}, dst, src0, src1, mask, \
                                       info);                                                          \
  }

#define JUMAR_ARANGE(Name)                                                                                   \
  template <class T>                                                                                         \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, PrimT<T> firstValue, PrimT<T> diffValue,                 \
                         int32_t count) {                                                                    \
    jvec::arange({#Name}, jvec::strided(dst), jumar::bit_pattern(firstValue), jumar::bit_pattern(diffValue), \
                 count);                                                                                     \
  }

namespace jumar::vector {

template <bool kReusesMask, class T, class A, class B, class U>
JUMAR_INLINE void select_by_bytes(const Invocation& invocation, const LocalTensor<T>& dst, const A& src0,
                                  const B& src1, const LocalTensor<U>& mask,
                                  const AscendC::SelectWithBytesMaskShapeInfo& info) {
  static_assert(is_tensor<A> != is_tensor<B>, "one source is a tensor, and the other a scalar");
  const int64_t rows = info.firstAxis, columns = info.srcLastAxis, mask_pitch = info.maskLastAxis;
  require(mask_pitch >= columns && mask_pitch % 16 == 0 && mask_pitch * sizeof(PrimT<U>) % 32 == 0,
          invocation.api,
          "a `maskLastAxis` of at least `srcLastAxis` that is a multiple of 16 elements and of 32 bytes");
  require(Count().or_size_of(src0, src1) == rows * columns && mask.GetSize() == rows * mask_pitch,
          invocation.api, "a source and a mask whose sizes are those that its shape gives",
          Severity::Warning);
  require(rows > 1 || columns * sizeof(PrimT<T>) % 32 == 0, invocation.api,
          "a `srcLastAxis` that is a multiple of 32 bytes", Severity::Warning);
  filter(invocation, {strided(dst),
                      either<T>(src1),
                      either<T>(src0),
                      strided(mask),
                      {rows, columns, columns},
                      mask_pitch,
                      false,
                      1,
                      kReusesMask && mask_pitch != columns});
}

template <class T>
JUMAR_INLINE uint32_t elements_of_records(const char* api, uint32_t count) {
  require(type_of<T> == DataType::Half || type_of<T> == DataType::Float, api, "half or float");
  return JUMAR_HAS(proposals) ? count * 8 : count * 8 / sizeof(T);
}

JUMAR_INLINE Philox philox_start(const AscendC::PhiloxKey& key, const AscendC::PhiloxCounter& counter,
                                 int rounds) {
  return {{key[0], key[1]}, {counter[0], counter[1], counter[2], counter[3]}, rounds};
}

}  // namespace jumar::vector

namespace AscendC {

JUMAR_LOGIC(BitwiseAnd)
JUMAR_LOGIC(BitwiseOr)
JUMAR_LOGIC(BitwiseXor)
JUMAR_LOGIC(LogicalAnd)
JUMAR_LOGIC(LogicalOr)
JUMAR_LOGIC(LogicalXor)
JUMAR_LOGIC_WITH_SCALAR(LogicalAnd)
JUMAR_LOGIC_WITH_SCALAR(LogicalOr)
JUMAR_NEGATION(BitwiseNot)
JUMAR_NEGATION(LogicalNot)
JUMAR_LOGARITHM(Log)
JUMAR_LOGARITHM(Log10)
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
  jvec::require_scalars_of<T, Low, High>("Clamp");
  jvec::apply({"Clamp"}, jvec::Function::Clamp, count, jvec::strided(dst), jvec::strided(src),
              jvec::either<T>(low), jvec::either<T>(high));
}

template <class T, class A, class B, class V>
JUMAR_INLINE void Where(const LocalTensor<T>& dst, const A& src0, const B& src1,
                        const LocalTensor<V>& condition, uint32_t count) {
  jvec::require_scalars_of<T, A, B>("Where");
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
  jvec::apply({"Axpy", jvec::strided(sharedTmpBuffer)}, jvec::Function::Axpy, count, jvec::strided(dst),
              jvec::strided(src), jvec::scalar<U>(scalarValue), jvec::strided(dst));
}

template <uint16_t Rounds = 7, class T>
JUMAR_INLINE void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                               const PhiloxRandomParams& params) {
  jvec::require(params.column % 4 == 0 && params.stride % 4 == 0 && params.stride >= params.column,
                "PhiloxRandom",
                "a `column` and a `stride` that are multiples of 4, and a `stride` of at least `column`");
  jvec::philox({"PhiloxRandom"}, jvec::strided(dst), jvec::philox_start(key, counter, Rounds),
               {params.row, params.column, params.stride});
}
template <uint16_t Rounds = 7, class T>
JUMAR_INLINE void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                               uint16_t count) {
  jvec::philox({"PhiloxRandom"}, jvec::strided(dst), jvec::philox_start(key, counter, Rounds),
               {1, count, count});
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
  jvec::require(!srcInnerPad, "GetBroadcastTilingInfo", "`srcInnerPad` to be false");
  jvec::require(rank >= 1 && rank <= 9, "GetBroadcastTilingInfo", "a rank from 1 to 9");
  jvec::require(constRank <= 0 || constRank == int64_t{rank}, "GetBroadcastTilingInfo",
                "`constRank` to equal the rank");
  tiling.rank = rank;
}
template <class T, int constRank = -1, uint32_t* = nullptr, uint32_t* = nullptr, bool = false>
JUMAR_INLINE void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,
                            const uint32_t* srcShape, const BroadcastTiling* tiling) {
  jvec::require(constRank <= 0 || constRank == int64_t{tiling->rank}, "Broadcast",
                "`constRank` to equal the tiling's rank");
  jvec::broadcast({"Broadcast"}, jvec::strided(dst), jumar::operand(src), dstShape, srcShape,
                  static_cast<int>(tiling->rank));
}

// Sorting by records, which are proposals on dav-2002.
template <class T>
JUMAR_INLINE uint32_t GetSortLen(uint32_t count) {
  return jvec::elements_of_records<T>("GetSortLen", count);
}
template <class T>
JUMAR_INLINE uint32_t GetSortOffset(uint32_t index) {
  return jvec::elements_of_records<T>("GetSortOffset", index);
}

template <class T>
JUMAR_INLINE void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& tmp,
                         int32_t repeatTime) {
  constexpr int32_t kScoreField = 4;
  jvec::require(repeatTime >= 0 && repeatTime <= 255, "Concat", "a `repeatTime` from 0 to 255",
                jumar::Severity::Warning);
  jvec::check_scores({"Concat"}, jvec::strided(src));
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
    const uint64_t taken = jvec::result({"MrgSort"}, jvec::Result::Merged);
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
#undef JUMAR_LOGARITHM
#undef JUMAR_NEGATION
#undef JUMAR_LOGIC_WITH_SCALAR
#undef JUMAR_LOGIC
