// Products of small floats that have a power-of-two scale for every 32 elements along the depth, on dav-3510.
// In L1 the scales are a matrix of 16-bit pairs, with a row for every 64 of depth.
#pragma once

#include "ascend_tile/fractals.h"

namespace tile {

#if !defined(__NPU_ARCH__) || ASCEND_TILE_HAS(mx_scales)
template <class T>
using Scaled = typename AscendC::GetL0DataType<T, true>::Type;

// From L1 to L0A or L0B, for a source whose rows run along the depth.
template <class T>
__aicore__ inline void stage_scaled(AscendC::LocalTensor<int8_t> target, AscendC::LocalTensor<int8_t> source,
                                    int32_t height, int32_t outer, int32_t depth,
                                    AscendC::LocalTensor<int16_t> scales, int32_t scales_height) {
  AscendC::LoadData2DParamsV2 part;
  part.mStep = part.dstStride = outer / 16;
  part.kStep = depth / 32;
  part.srcStride = height / 16;
  AscendC::LoadData(target.ReinterpretCast<Scaled<T>>(), source.ReinterpretCast<T>(),
                    scales.ReinterpretCast<fp8_e8m0_t>(), part,
                    AscendC::LoadData2DMxParams(0, 0, outer / 16, depth / 64, scales_height, depth / 64));
}

// The scales alone, for the values that `target` holds or will hold: a load of no fractals goes with them.
__aicore__ inline void stage_scales(AscendC::LocalTensor<int8_t> target, AscendC::LocalTensor<int16_t> scales,
                                    int32_t height, int32_t outer, int32_t pairs) {
  AscendC::LoadData2DParamsV2 nothing;
  nothing.mStep = nothing.kStep = 0;
  AscendC::LoadData(target.ReinterpretCast<Scaled<fp8_e4m3fn_t>>(), scales.ReinterpretCast<fp8_e4m3fn_t>(),
                    scales.ReinterpretCast<fp8_e8m0_t>(), nothing,
                    AscendC::LoadData2DMxParams(0, 0, outer / 16, pairs, height, pairs));
}

// 4-bit floats from L1 to L0A or L0B, for a source whose rows run along the outer axis.
__aicore__ inline void stage_nibbles(AscendC::LocalTensor<int8_t> target, AscendC::LocalTensor<int8_t> source,
                                     int32_t height, int32_t outer, int32_t depth) {
  AscendC::LoadData2DParamsV2 part;
  part.mStep = depth / 16;
  part.kStep = outer / 64;
  part.srcStride = height / 16;
  part.dstStride = outer / 16;
  part.ifTranspose = true;
  AscendC::LoadData(target.ReinterpretCast<fp4x2_e2m1_t>(), source.ReinterpretCast<fp4x2_e2m1_t>(), part);
}

template <class Left, class Right>
__aicore__ inline void multiply_scaled(const AscendC::LocalTensor<float>& sum,
                                       AscendC::LocalTensor<Left> left, AscendC::LocalTensor<Right> right,
                                       int32_t m, int32_t n, int32_t k, bool clears) {
  AscendC::MmadMx(sum, left.template ReinterpretCast<Scaled<Left>>(),
                  right.template ReinterpretCast<Scaled<Right>>(),
                  AscendC::MmadParams(larger(m, 2), n, k, 0, false, clears));
}
#endif

}  // namespace tile
