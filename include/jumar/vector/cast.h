// Conversion between types.
#pragma once

#include "jumar/vector/arguments.h"

namespace AscendC {

template <class T, class U, bool isSetMask = true>
JUMAR_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode,
                       jvec::Mask mask, jvec::Repeats repeatTime, const UnaryRepeatParams& strides) {
  jvec::cast(jvec::repeated<isSetMask>("Cast", mask, repeatTime),
             jvec::strided(dst, strides.dstBlkStride, strides.dstRepStride),
             jvec::strided(src, strides.srcBlkStride, strides.srcRepStride),
             static_cast<jvec::RoundMode>(roundMode));
}
template <class T, class U>
JUMAR_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode,
                       uint32_t count) {
  jvec::cast(jvec::counted("Cast", count), jvec::strided(dst), jvec::strided(src),
             static_cast<jvec::RoundMode>(roundMode));
}

template <class T, RoundMode roundMode>
JUMAR_INLINE void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  jumar::abi::needs(roundMode >= RoundMode::CAST_RINT && roundMode <= RoundMode::CAST_TRUNC,
                    "`Truncate` with this rounding mode",
                    "CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND or CAST_TRUNC");
  jvec::map(jvec::counted("Truncate", count), jvec::Operation::RoundToInteger, jvec::strided(dst),
            jvec::strided(src), {}, static_cast<jvec::RoundMode>(roundMode));
}

template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>
JUMAR_INLINE void CastDequant(const LocalTensor<T>& dst, const LocalTensor<U>& src, jvec::Mask mask,
                              jvec::Repeats repeatTime, const UnaryRepeatParams& strides) {
  jvec::dequantize(jvec::repeated<isSetMask>("CastDequant", mask, repeatTime),
                   jvec::strided(dst, strides.dstBlkStride, strides.dstRepStride),
                   jvec::strided(src, strides.srcBlkStride, strides.srcRepStride), isVecDeq, halfBlock);
}
template <class T, class U, bool isVecDeq = true, bool halfBlock = true>
JUMAR_INLINE void CastDequant(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {
  jvec::dequantize(jvec::counted("CastDequant", count), jvec::strided(dst), jvec::strided(src), isVecDeq,
                   halfBlock);
}

// The older spelling.
template <class T, class U, bool... options>
JUMAR_INLINE void CastDeq(const LocalTensor<T>& dst, const LocalTensor<U>& src, jvec::Mask mask,
                          jvec::Repeats repeatTime, const UnaryRepeatParams& strides) {
  CastDequant<T, U, options...>(dst, src, mask, repeatTime, strides);
}
template <class T, class U, bool... options>
JUMAR_INLINE void CastDeq(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {
  CastDequant<T, U, options...>(dst, src, count);
}

}  // namespace AscendC
