// The parameters of DataCopy and DataCopyPad. Fields have the chip's widths, so a value that is too large
// wraps here as it does there.
#pragma once

#include <cstdint>
#include <type_traits>

#include "jumar/abi/copy.h"

enum pad_t {
  PAD_NONE,
  PAD_MODE1,
  PAD_MODE2,
  PAD_MODE3,
  PAD_MODE4,
  PAD_MODE5,
  PAD_MODE6,
  PAD_MODE7,
  PAD_MODE8
};

namespace jumar::copy {

// dav-3510 widened several fields.
template <class Before, class Since3510>
using Widened = std::conditional_t<JUMAR_HAS(wide_copy_fields), Since3510, Before>;

}  // namespace jumar::copy

namespace AscendC {

using ::pad_t;

enum class PaddingMode : uint8_t { Normal, Compact };
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };
enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE,
};

struct DataCopyParams {
  constexpr DataCopyParams(uint16_t bursts, uint16_t length, uint16_t src_gap, uint16_t dst_gap)
      : blockCount(bursts), blockLen(length), srcStride(src_gap), dstStride(dst_gap) {}
  constexpr DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}

  uint16_t blockCount, blockLen;
  union {
    uint16_t srcStride, srcGap;
  };
  union {
    uint16_t dstStride, dstGap;
  };
};

struct DataCopyExtParams {
  using Gap = jumar::copy::Widened<uint32_t, int64_t>;

  constexpr DataCopyExtParams() {}
  constexpr DataCopyExtParams(uint16_t bursts, uint32_t bytes, Gap src_gap, Gap dst_gap, uint32_t reserved)
      : blockCount(bursts), blockLen(bytes), srcStride(src_gap), dstStride(dst_gap), rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  Gap srcStride = 0, dstStride = 0;
  uint32_t rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
  constexpr DataCopyPadExtParams() {}
  constexpr DataCopyPadExtParams(bool use_value, uint8_t left, uint8_t right, T value)
      : isPad(use_value), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0, rightPadding = 0;
  T paddingValue{};
};

// Its value is the element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

struct DataCopyEnhancedParams {
  constexpr DataCopyEnhancedParams() {}
  constexpr DataCopyEnhancedParams(BlockMode unit, DeqScale scaling, uint64_t factor, uint8_t store_mode,
                                   bool relu, pad_t pad_mode, uint64_t pad_value)
      : blockMode(unit),
        deqScale(scaling),
        deqValue(factor),
        sidStoreMode(store_mode),
        isRelu(relu),
        padMode(pad_mode),
        padValue(pad_value) {}

  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
  pad_t padMode = PAD_NONE;
  uint64_t padValue = 0, deqTensorAddr = 0;
};

struct Nd2NzParams {
  using Length = jumar::copy::Widened<uint16_t, uint32_t>;
  using Stride = jumar::copy::Widened<uint16_t, uint64_t>;

  constexpr Nd2NzParams() {}
  constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, Length columns, Stride src_matrix, Stride src_pitch,
                        uint16_t dst_column, uint16_t dst_row, Length dst_matrix)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(src_matrix),
        srcDValue(src_pitch),
        dstNzC0Stride(dst_column),
        dstNzNStride(dst_row),
        dstNzMatrixStride(dst_matrix) {}

  uint16_t ndNum = 0, nValue = 0;
  Length dValue = 0;
  Stride srcNdMatrixStride = 0, srcDValue = 0;
  uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
  Length dstNzMatrixStride = 0;
};

struct Dn2NzParams {
  constexpr Dn2NzParams() {}
  constexpr Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t src_matrix,
                        uint64_t src_pitch, uint16_t dst_column, uint16_t dst_row, uint32_t dst_matrix)
      : dnNum(matrices),
        nValue(rows),
        dValue(columns),
        srcDnMatrixStride(src_matrix),
        srcDValue(src_pitch),
        dstNzC0Stride(dst_column),
        dstNzNStride(dst_row),
        dstNzMatrixStride(dst_matrix) {}

  uint16_t dnNum = 0, nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcDnMatrixStride = 0, srcDValue = 0;
  uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
  constexpr Nz2NdParamsFull() {}
  constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t src_matrix,
                            uint16_t src_column, uint16_t dst_pitch, uint16_t dst_matrix)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(src_matrix),
        srcNStride(src_column),
        dstDStride(dst_pitch),
        dstNdMatrixStride(dst_matrix) {}

  uint16_t ndNum = 1, nValue = 0, dValue = 0;
  uint16_t srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0, dstNdMatrixStride = 1;
};

struct SliceInfo {
  constexpr SliceInfo() {}
  constexpr SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t length, uint32_t extent = 0)
      : startIndex(first), endIndex(last), stride(gap), burstLen(length), shapeValue(extent) {}

  uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
};

struct LoopModeParams {
  constexpr LoopModeParams() {}
  constexpr LoopModeParams(uint32_t inner, uint32_t outer, uint64_t inner_src, uint64_t inner_dst,
                           uint64_t outer_src, uint64_t outer_dst)
      : loop1Size(inner),
        loop2Size(outer),
        loop1SrcStride(inner_src),
        loop1DstStride(inner_dst),
        loop2SrcStride(outer_src),
        loop2DstStride(outer_dst) {}

  uint32_t loop1Size = 0, loop2Size = 0;
  uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = UINT16_MAX;

  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;  // if set, the padding of every axis
  bool ascOptimize = false;
};
using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultNdDmaConfig{}, kDefaultMultiCopyConfig{};

template <uint8_t Rank>
struct MultiCopyLoopInfo {
  static_assert(Rank >= 1 && Rank <= 5, "an NDDMA copy has one to five axes");

  uint64_t loopSrcStride[Rank]{};
  uint32_t loopDstStride[Rank]{}, loopSize[Rank]{};
  uint8_t loopLpSize[Rank]{}, loopRpSize[Rank]{};
};
template <uint8_t Rank>
using NdDmaLoopInfo = MultiCopyLoopInfo<Rank>;

template <class T, uint8_t Rank>
struct MultiCopyParams {
  MultiCopyLoopInfo<Rank> loopInfo;
  T constantValue;
};
template <class T, uint8_t Rank>
using NdDmaParams = MultiCopyParams<T, Rank>;

}  // namespace AscendC
