// Gathering, scattering, transposing and interleaving.
#pragma once

#include "jumar/abi/core.h"
#include "jumar/vector/arguments.h"

namespace AscendC {

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
  TRANSPOSE_ND2ND_021,
  TRANSPOSE_ND2ND_102,
  TRANSPOSE_ND2ND_210,
  TRANSPOSE_ND2NZ_WITH_INTLV,
};

struct TransposeParamsExt {
  constexpr TransposeParamsExt() = default;
  constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
  constexpr TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRep,
                                 uint16_t srcRep)
      : dstHighHalf(dstHigh),
        srcHighHalf(srcHigh),
        repeatTimes(repeats),
        dstRepStride(dstRep),
        srcRepStride(srcRep) {}

  bool dstHighHalf = false, srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0, srcRepStride = 0;
};

}  // namespace AscendC

namespace jumar::vector {

// The ways to list the blocks of a TransDataTo5HD.
template <class T>
JUMAR_INLINE abi::Operand block_in(T* const* list, int index) {
  return operand(list[index], Space::UB);
}
template <class T>
JUMAR_INLINE abi::Operand block_in(const LocalTensor<T>* list, int index) {
  return operand(list[index]);
}
JUMAR_INLINE abi::Operand block_in(const uint64_t* list, int index) { return {list[index], 0, 0, Space::UB}; }
JUMAR_INLINE abi::Operand block_in(const LocalTensor<uint64_t>& list, int index) {
  return {list.GetValue(index), 0, 0, Space::UB};
}

template <class T, class List>
JUMAR_INLINE void transpose_listed(const List& dst, const List& src,
                                   const AscendC::TransDataTo5HDParams& params) {
  BlockLists lists{
      {}, {}, type_of<T>, params.dstRepStride, params.srcRepStride, params.dstHighHalf, params.srcHighHalf};
  for (int index = 0; index < AscendC::NCHW_CONV_ADDR_LIST_SIZE; ++index) {
    lists.dst[index] = block_in(dst, index);
    lists.src[index] = block_in(src, index);
  }
  transpose_blocks(unmasked("TransDataTo5HD", params.repeatTimes), lists);
}

}  // namespace jumar::vector

namespace AscendC {

template <class T>
JUMAR_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseAddr, jvec::Mask mask,
                         jvec::Repeats repeatTime, uint16_t dstRepStride) {
  jvec::gather(jvec::repeated("Gather", mask, repeatTime), jvec::strided(dst, 1, dstRepStride),
               jumar::operand(src), jumar::operand(srcOffset), srcBaseAddr);
}
template <class T>
JUMAR_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseAddr, uint32_t count) {
  jvec::gather(jvec::counted("Gather", count), jvec::strided(dst), jumar::operand(src),
               jumar::operand(srcOffset), srcBaseAddr);
}

template <class T>
JUMAR_INLINE void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<uint32_t>& offset, jvec::Repeats repeatTime,
                          const GatherRepeatParams& strides) {
  jvec::gather_blocks(jvec::unmasked("Gatherb", repeatTime),
                      jvec::strided(dst, strides.dstBlkStride, strides.dstRepStride), jumar::operand(src),
                      jumar::operand(offset));
}

template <class T>
JUMAR_INLINE void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<uint32_t>& dstOffset, uint32_t dstBaseAddr, jvec::Mask mask,
                          jvec::Repeats repeatTime, uint8_t srcRepStride) {
  jvec::scatter(jvec::repeated("Scatter", mask, repeatTime), jumar::operand(dst),
                jvec::strided(src, 1, srcRepStride), jumar::operand(dstOffset), dstBaseAddr);
}
template <class T>
JUMAR_INLINE void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<uint32_t>& dstOffset, uint32_t dstBaseAddr, uint32_t count) {
  jvec::scatter(jvec::counted("Scatter", count), jumar::operand(dst), jvec::strided(src),
                jumar::operand(dstOffset), dstBaseAddr);
}

template <class T>
JUMAR_INLINE void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                                        const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1,
                                        jvec::Mask mask, uint8_t hRepeat, bool repeatMode,
                                        uint16_t dstBlkStride, uint16_t vROffset, uint8_t vRepeat,
                                        const LocalTensor<uint8_t>& sharedTmpBuffer) {
  jvec::interpolate(jvec::repeated("BilinearInterpolation", mask, vRepeat), jvec::strided(dst, dstBlkStride),
                    {jumar::operand(src0), jumar::operand(src0Offset), jumar::operand(src1),
                     jumar::operand(sharedTmpBuffer), vROffset, hRepeat, repeatMode});
}

template <class T>
JUMAR_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  jvec::transpose(jvec::unmasked("Transpose", 1), jvec::strided(dst), jumar::operand(src));
}
template <class T>
JUMAR_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const LocalTensor<uint8_t>& sharedTmpBuffer, const TransposeParamsExt& params) {
  const jvec::Call call = jvec::unmasked("Transpose", 1);
  switch (params.transposeType) {
    case TransposeType::TRANSPOSE_TYPE_NONE: return;
    case TransposeType::TRANSPOSE_ND2ND_B16:
      if (params.hSize != 16 || params.wSize != 16)
        jvec::warn(call.api, "needs an hSize and a wSize of 16 with TRANSPOSE_ND2ND_B16");
      return jvec::transpose(call, jvec::strided(dst), jumar::operand(src), true);
    case TransposeType::TRANSPOSE_NCHW2NHWC:
    case TransposeType::TRANSPOSE_NHWC2NCHW:
      return jvec::transpose_images(
          call, jvec::strided(dst), jumar::operand(src),
          {params.nSize, params.cSize, int64_t{params.hSize} * params.wSize,
           params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC, jumar::operand(sharedTmpBuffer)});
    default:
      jumar::abi::not_on_this_chip("`Transpose` with this transposeType and TransposeParamsExt",
                                   "the form that takes a tiling");
  }
}

template <class T>
JUMAR_INLINE void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                                 const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                                 const TransDataTo5HDParams& params) {
  jvec::transpose_listed<T>(+dstList, +srcList, params);
}
template <class T>
JUMAR_INLINE void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList,
                                 const TransDataTo5HDParams& params) {
  jvec::transpose_listed<T>(dstList, srcList, params);
}
template <class T>
JUMAR_INLINE void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                                 const TransDataTo5HDParams& params) {
  jvec::transpose_listed<T>(dst, src, params);
}

template <class T>
JUMAR_INLINE void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                             const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count) {
  using jumar::operand;
  jvec::interleave(jvec::counted("Interleave", count),
                   {{operand(dst0), operand(dst1)}, operand(src0), operand(src1), jvec::type_of<T>});
}
template <class T>
JUMAR_INLINE void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                               const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count) {
  using jumar::operand;
  jvec::deinterleave(jvec::counted("DeInterleave", count),
                     {{operand(src0), operand(src1)}, operand(dst0), operand(dst1), jvec::type_of<T>});
}
template <class T>
JUMAR_INLINE void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                               const LocalTensor<T>& src, int32_t srcCount) {
  using jumar::operand;
  // Each half may have an odd length.
  if (srcCount % 2 != 0) jvec::refuse("DeInterleave", "needs an even srcCount");
  jvec::deinterleave(
      jvec::counted("DeInterleave", srcCount / 2),
      {{operand(src), operand(src[srcCount / 2])}, operand(dst0), operand(dst1), jvec::type_of<T>, true});
}

}  // namespace AscendC
