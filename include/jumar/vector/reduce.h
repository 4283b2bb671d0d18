// Reductions, in their current spellings and their older ones.
#pragma once

#include "jumar/vector/arguments.h"

namespace jumar::vector {

template <bool kSetsMask, class T, class U>
JUMAR_INLINE void reduce_groups(const char* api, AscendC::ReduceType type, Group group,
                                const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask,
                                Repeats repeats, int32_t dst_stride, int32_t block_stride,
                                int32_t repeat_stride,
                                AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE) {
  reduce(repeated<kSetsMask>(api, mask, repeats), static_cast<Reduction>(type), group,
         strided(dst, 1, dst_stride), strided(src, block_stride, repeat_stride),
         static_cast<abi::vector::ReduceOrder>(order));
}

}  // namespace jumar::vector

#define JUMAR_STRIDES int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride
#define JUMAR_REDUCE_GROUPS(Name, type, group, ...)                                                         \
  jvec::reduce_groups<isSetMask>(#Name, type, jvec::Group::group, dst, src, mask, repeatTime, dstRepStride, \
                                 srcBlkStride, srcRepStride __VA_ARGS__)

#define JUMAR_REDUCE(Name, group)                                                               \
  template <ReduceType reduceType, class T, class U, bool isSetMask = true>                     \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, jvec::Mask mask, \
                         int32_t repeatTime, JUMAR_STRIDES,                                     \
                         ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                  \
    JUMAR_REDUCE_GROUPS(Name, reduceType, group, , order);                                      \
  }

#define JUMAR_WHOLE_REDUCE(Name, type)                                                          \
  template <class T, bool isSetMask = true, class U>                                            \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, jvec::Mask mask, \
                         int32_t repeatTime, JUMAR_STRIDES,                                     \
                         ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                  \
    JUMAR_REDUCE_GROUPS(Name, ReduceType::type, Repeat, , order);                               \
  }

// These take the repeats before the mask.
#define JUMAR_PARTIAL_REDUCE(Name, type, group)                                                    \
  template <class T, bool isSetMask = true>                                                        \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, \
                         jvec::Mask mask, JUMAR_STRIDES) {                                         \
    JUMAR_REDUCE_GROUPS(Name, ReduceType::type, group, );                                          \
  }

#define JUMAR_REDUCE_TO_EXTREME(Name, reduction)                                                        \
  template <class T>                                                                                    \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                          \
                         const LocalTensor<T>& sharedTmpBuffer, jvec::Mask mask, int32_t repeatTime,    \
                         int32_t srcRepStride, bool calIndex = false) {                                 \
    jvec::reduce_all(jvec::repeated(#Name, mask, repeatTime), jvec::Reduction::reduction,               \
                     jvec::strided(dst), jvec::strided(src, 1, srcRepStride),                           \
                     jumar::operand(sharedTmpBuffer), calIndex);                                        \
  }                                                                                                     \
  template <class T>                                                                                    \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                          \
                         const LocalTensor<T>& sharedTmpBuffer, int32_t count, bool calIndex = false) { \
    jvec::reduce_all(jvec::counted(#Name, count), jvec::Reduction::reduction, jvec::strided(dst),       \
                     jvec::strided(src), jumar::operand(sharedTmpBuffer), calIndex);                    \
  }

namespace AscendC {

JUMAR_REDUCE(ReducePairElem, Pair)
JUMAR_REDUCE(ReduceDataBlock, Block)
JUMAR_REDUCE(ReduceRepeat, Repeat)
JUMAR_WHOLE_REDUCE(WholeReduceSum, SUM)
JUMAR_WHOLE_REDUCE(WholeReduceMax, MAX)
JUMAR_WHOLE_REDUCE(WholeReduceMin, MIN)
JUMAR_PARTIAL_REDUCE(BlockReduceSum, SUM, Block)
JUMAR_PARTIAL_REDUCE(BlockReduceMax, MAX, Block)
JUMAR_PARTIAL_REDUCE(BlockReduceMin, MIN, Block)
JUMAR_PARTIAL_REDUCE(PairReduceSum, SUM, Pair)
JUMAR_REDUCE_TO_EXTREME(ReduceMax, Max)
JUMAR_REDUCE_TO_EXTREME(ReduceMin, Min)

template <class T, bool isSetMask = true, class U>
JUMAR_INLINE void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t repeatTime,
                                  int32_t mask, int32_t /*dstBlkStride*/, int32_t srcBlkStride,
                                  int32_t dstRepStride, int32_t srcRepStride) {
  JUMAR_REDUCE_GROUPS(RepeatReduceSum, ReduceType::SUM, Repeat, );
}

template <class T>
JUMAR_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const LocalTensor<T>& sharedTmpBuffer, jvec::Mask mask, int32_t repeatTime,
                            int32_t srcRepStride) {
  jvec::reduce_all(jvec::repeated("ReduceSum", mask, repeatTime), jvec::Reduction::Sum, jvec::strided(dst),
                   jvec::strided(src, 1, srcRepStride), jumar::operand(sharedTmpBuffer), false);
}
template <class T, bool isSetMask = true>
JUMAR_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const LocalTensor<T>& sharedTmpBuffer, int32_t count) {
  constexpr bool kSetsMask = isSetMask || JUMAR_HAS(reduce_sum_sets_mask);
  jvec::reduce_all(jvec::counted<kSetsMask>("ReduceSum", count), jvec::Reduction::Sum, jvec::strided(dst),
                   jvec::strided(src), jumar::operand(sharedTmpBuffer), false);
}

template <class T>
JUMAR_INLINE T GetReduceRepeatSumSpr() {
  return jumar::from_bit_pattern<T>(
      jvec::result({"GetReduceRepeatSumSpr"}, jvec::Result::Sum, jvec::type_of<T>));
}
template <class T>
JUMAR_INLINE T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}

// The index comes as the bits of a T.
template <class T>
JUMAR_INLINE void GetReduceRepeatMaxMinSpr(T& maxMinValue, T& maxMinIndex) {
  if (!JUMAR_HAS(extreme_register_has_index))
    jumar::abi::not_on_this_chip("`GetReduceRepeatMaxMinSpr` with an index", "the form with only a value");
  const uint64_t both = jvec::result({"GetReduceRepeatMaxMinSpr"}, jvec::Result::Extreme, jvec::type_of<T>);
  maxMinValue = jumar::from_bit_pattern<T>(both);
  maxMinIndex = jumar::from_bit_pattern<T>(both >> 32);
}
template <class T>
JUMAR_INLINE void GetReduceRepeatMaxMinSpr(T& maxMinValue) {
  maxMinValue = jumar::from_bit_pattern<T>(
      jvec::result({"GetReduceRepeatMaxMinSpr"}, jvec::Result::Extreme, jvec::type_of<T>));
  if (JUMAR_HAS(extreme_register_has_index))
    jvec::warn("GetReduceRepeatMaxMinSpr", "has only the form with an index on this chip");
}
template <class T, class... Index>
JUMAR_INLINE void GetReduceMaxMinCount(T& maxMinValue, Index&... maxMinIndex) {
  GetReduceRepeatMaxMinSpr(maxMinValue, maxMinIndex...);
}

}  // namespace AscendC

#undef JUMAR_REDUCE_TO_EXTREME
#undef JUMAR_PARTIAL_REDUCE
#undef JUMAR_WHOLE_REDUCE
#undef JUMAR_REDUCE
#undef JUMAR_REDUCE_GROUPS
#undef JUMAR_STRIDES
