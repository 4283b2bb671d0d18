// Filling and copying within UB.
#pragma once

#include "jumar/vector/arguments.h"

namespace AscendC {

template <class T, bool isSetMask = true>
JUMAR_INLINE void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalarValue, jvec::Mask mask,
                            jvec::Repeats repeatTime, uint16_t dstBlockStride, uint8_t dstRepeatStride) {
  jvec::map(jvec::repeated<isSetMask>("Duplicate", mask, repeatTime), jvec::Operation::Copy,
            jvec::strided(dst, dstBlockStride, dstRepeatStride), jvec::scalar<T>(scalarValue));
}
template <class T>
JUMAR_INLINE void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalarValue, int32_t count) {
  jvec::map(jvec::counted("Duplicate", count), jvec::Operation::Copy, jvec::strided(dst),
            jvec::scalar<T>(scalarValue));
}
template <class T>
JUMAR_INLINE void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {
  jvec::map(jvec::counted("Duplicate", count), jvec::Operation::Copy, jvec::strided(dst),
            {jumar::operand(src), jvec::type_of<T>, jvec::Form::Element});
}

template <class T>
JUMAR_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, jvec::Repeats repeatTime,
                       const BrcbRepeatParams& strides) {
  jvec::broadcast_to_blocks(jvec::unmasked("Brcb", repeatTime),
                            jvec::strided(dst, strides.dstBlkStride, strides.dstRepStride),
                            jumar::operand(src));
}

template <class T>
JUMAR_INLINE void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, jvec::Mask mask,
                                 jvec::Repeats repeatTime, uint16_t dstBlkStride, uint8_t dstRepStride) {
  jvec::count_up(jvec::repeated("CreateVecIndex", mask, repeatTime),
                 jvec::strided(dst, dstBlkStride, dstRepStride), jumar::bit_pattern(firstValue));
}
template <class T>
JUMAR_INLINE void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, uint32_t count) {
  jvec::count_up(jvec::counted("CreateVecIndex", count), jvec::strided(dst), jumar::bit_pattern(firstValue));
}

template <class T, bool isSetMask = true>
JUMAR_INLINE void VectorPadding(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t padMode,
                                bool padSide, jvec::Mask mask, jvec::Repeats repeatTime,
                                const UnaryRepeatParams& strides) {
  jvec::pad(jvec::repeated<isSetMask>("VectorPadding", mask, repeatTime),
            jvec::strided(dst, strides.dstBlkStride, strides.dstRepStride),
            jvec::strided(src, strides.srcBlkStride, strides.srcRepStride), padMode, padSide);
}
template <class T>
JUMAR_INLINE void VectorPadding(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t padMode,
                                bool padSide, uint32_t count) {
  jvec::pad(jvec::counted("VectorPadding", count), jvec::strided(dst), jvec::strided(src), padMode, padSide);
}

template <class T, bool isSetMask = true>
JUMAR_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, jvec::Mask mask,
                       jvec::Repeats repeatTime, const CopyRepeatParams& strides) {
  jvec::copy(jvec::repeated<isSetMask>("Copy", mask, repeatTime),
             jvec::strided(dst, strides.dstStride, strides.dstRepeatSize),
             jvec::strided(src, strides.srcStride, strides.srcRepeatSize));
}
template <class T, bool isSetMask = true>
JUMAR_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  jvec::copy(jvec::counted("Copy", count), jvec::strided(dst), jvec::strided(src));
}

}  // namespace AscendC
