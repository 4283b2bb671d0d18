// Gemm and Conv2D: dav-2002's deprecated products of whole operands in L1.
#pragma once

#include "jumar/abi/cube.h"
#include "jumar/core/tensor.h"

namespace AscendC {

enum class LoopMode : uint8_t { MODE_NM, MODE_MN, MODE_KM, MODE_KN };

}  // namespace AscendC

namespace jumar::cube {

// What both tilings have. It describes the product as one tile; the library cuts that to fit L0 itself.
struct ProductTiling {
  const uint32_t blockSize = 16;
  AscendC::LoopMode loopMode = AscendC::LoopMode::MODE_NM;
  uint32_t c0Size = 32;
  uint32_t mNum = 0, nNum = 0, kNum = 0, roundM = 0, roundN = 0, roundK = 0;
  uint32_t mBlockNum = 0, nBlockNum = 0, kBlockNum = 0, mIterNum = 0, nIterNum = 0, kIterNum = 0;
  uint32_t mTileBlock = 0, nTileBlock = 0, kTileBlock = 0, mTailBlock = 0, nTailBlock = 0, kTailBlock = 0;
  bool mHasTail = false, nHasTail = false, kHasTail = false;

 protected:
  void describe(uint32_t m, uint32_t k, uint32_t n, uint32_t element_bytes) {
    c0Size = 32 / element_bytes;
    mNum = m, kNum = k, nNum = n;
    roundM = round_up(m, blockSize), roundK = round_up(k, c0Size), roundN = round_up(n, blockSize);
    mTileBlock = mBlockNum = roundM / blockSize;
    kTileBlock = kBlockNum = roundK / c0Size;
    nTileBlock = nBlockNum = roundN / blockSize;
    mIterNum = kIterNum = nIterNum = 1;
  }
};

template <class C, class A, class B>
JUMAR_INLINE abi::cube::WholeProduct product_of(const char* api, const C& c, const A& a, const B& b,
                                                uint32_t overwrites, bool keeps_in_l0c) {
  return {api,
          operand(c),
          operand(a),
          operand(b),
          data_type_of<typename C::PrimType>,
          data_type_of<typename A::PrimType>,
          data_type_of<typename B::PrimType>,
          overwrites,
          keeps_in_l0c};
}

}  // namespace jumar::cube

namespace AscendC {

struct GemmTiling : jumar::cube::ProductTiling {
  GemmTiling() = default;
  GemmTiling(uint32_t m, uint32_t k, uint32_t n, uint32_t bytes) : dtypeSize(bytes) {
    describe(m, k, n, bytes);
    kTailEle = k % c0Size;
    kHasTailEle = kTailEle != 0;
  }

  uint32_t dtypeSize = 1, kTailEle = 0;
  bool kHasTailEle = false;
};

template <class T>
GemmTiling GetGemmTiling(uint32_t m, uint32_t k, uint32_t n) {
  return {m, k, n, sizeof(PrimT<T>)};
}

template <class T, class U, class S>
JUMAR_INLINE void Gemm(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<S>& src1,
                       uint32_t m, uint32_t k, uint32_t n, const GemmTiling& tiling, bool partialsum = true,
                       int32_t initValue = 0) {
  if (tiling.mNum != m || tiling.kNum != k || tiling.nNum != n || tiling.dtypeSize != sizeof(PrimT<U>))
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Error,
                       "the tiling of `Gemm` is for another shape or type");
  jumar::abi::cube::gemm(jumar::cube::product_of("Gemm", dst, src0, src1, initValue, partialsum), m, k, n);
}

inline constexpr uint8_t CONV2D_IMG_SIZE = 2, CONV2D_KERNEL_SIZE = 2, CONV2D_STRIDE = 2, CONV2D_PAD = 4,
                         CONV2D_DILATION = 2;

// Pairs are height and width. The padding is left, right, top and bottom.
struct Conv2dParams {
  uint32_t imgShape[CONV2D_IMG_SIZE], kernelShapeIn[CONV2D_KERNEL_SIZE], stride[CONV2D_STRIDE];
  uint32_t cin, cout;
  uint32_t padList[CONV2D_PAD], dilation[CONV2D_DILATION];
  uint32_t initY, partialSum;
};

struct Conv2dTilling : jumar::cube::ProductTiling {
  Conv2dTilling() = default;
  Conv2dTilling(const Conv2dParams& p, uint32_t bytes)
      : dTypeSize(bytes),
        strideH(p.stride[0]),
        strideW(p.stride[1]),
        dilationH(p.dilation[0]),
        dilationW(p.dilation[1]),
        hi(p.imgShape[0]),
        wi(p.imgShape[1]),
        height(p.kernelShapeIn[0]),
        width(p.kernelShapeIn[1]),
        ho(positions(hi + p.padList[2] + p.padList[3], height, dilationH, strideH)),
        wo(positions(wi + p.padList[0] + p.padList[1], width, dilationW, strideW)),
        howo(ho * wo) {
    describe(howo, p.cin * height * width, p.cout, bytes);
    mTileNums = roundM;
  }

  uint32_t dTypeSize = 1, strideH = 0, strideW = 0, dilationH = 0, dilationW = 0, hi = 0, wi = 0;
  uint32_t height = 0, width = 0, ho = 0, wo = 0, howo = 0, mTileNums = 0, mTailNums = 0;

 private:
  static uint32_t positions(uint32_t padded, uint32_t window, uint32_t dilation, uint32_t stride) {
    const uint32_t reach = dilation * (window - 1) + 1;
    return stride == 0 || reach > padded ? 0 : (padded - reach) / stride + 1;
  }
};

template <class T>
Conv2dTilling GetConv2dTiling(const Conv2dParams& params) {
  return {params, sizeof(PrimT<T>)};
}

template <class T, class U>
JUMAR_INLINE void Conv2D(const LocalTensor<T>& dst, const LocalTensor<U>& featureMap,
                         const LocalTensor<U>& weight, const Conv2dParams& p, const Conv2dTilling& tiling) {
  const Conv2dTilling own = GetConv2dTiling<U>(p);
  if (tiling.mNum != own.mNum || tiling.kNum != own.kNum || tiling.nNum != own.nNum)
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Error,
                       "the tiling of `Conv2D` is for another shape");
  jumar::abi::cube::convolve(
      jumar::cube::product_of("Conv2D", dst, featureMap, weight, p.initY, p.partialSum != 0),
      {p.imgShape, p.kernelShapeIn, p.stride, p.dilation, p.padList, p.cin, p.cout, own.howo});
}

}  // namespace AscendC
