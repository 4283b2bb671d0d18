// DataCopy and DataCopyPad, but for the copies out of L0C that cube/fixpipe.h has.
#pragma once

#include "jumar/abi/cube.h"
#include "jumar/copy/transfer.h"

namespace jumar::copy {

// Only a bias changes its type on the way: 16-bit floats become float.
template <class Dst>
JUMAR_INLINE void check_arrival(const abi::Transfer& moved) {
  const bool widens =
      moved.dst.space == Space::BT && (moved.type == DataType::Half || moved.type == DataType::BFloat16);
  if (data_type_of<typename Dst::PrimType> != (widens ? DataType::Float : moved.type))
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "`DataCopy` does not convert to the type of this destination");
}

template <class Dst, class Src>
JUMAR_INLINE void by_bursts(const Dst& dst, const Src& src, const AscendC::DataCopyParams& params) {
  const abi::Transfer moved = transfer("DataCopy", dst, src);
  abi::Bursts shape = bursts(params);
  // DataCopy counts FB in 128 bytes on every chip, though dav-3510's instruction counts it in 64.
  if (JUMAR_CHIP(table_copy_unit) == 32 && moved.dst.space == Space::FB)
    shape.length *= 2, shape.dst_gap *= 2;
  if (JUMAR_HAS(even_bias_blocks) && moved.dst.space == Space::BT && shape.length % 2 != 0)
    abi::report(FindingKind::BadParameter, Severity::Warning, "`DataCopy` to BT needs an even blockLen");
  abi::copy_bursts(moved, shape);
}

// DataCopy's pages allow a smaller stride between matrices in L1 than the instruction can hold.
template <class Dst, class Src>
JUMAR_INLINE void to_fractals(const Dst& dst, const Src& src, const abi::NdToNz& shape) {
  const abi::Transfer moved = transfer("DataCopy", dst, src);
  listed_if(shape.matrices <= 1 || shape.dst_matrix_stride <= 16384 || moved.dst.space != Space::L1,
            "a dstNzMatrixStride above 16384");
  abi::copy_nd_to_nz(moved, shape);
}

JUMAR_INLINE abi::NdToNz nd_to_nz(const AscendC::Nd2NzParams& p, bool small_c0 = false) {
  return {p.ndNum,
          p.nValue,
          p.dValue,
          int64_t(p.srcNdMatrixStride),
          int64_t(p.srcDValue),
          p.dstNzC0Stride,
          p.dstNzNStride,
          p.dstNzMatrixStride,
          false,
          small_c0};
}

// A slice with no shapeValue takes its axis from the tensor's shape.
template <class Tensor>
inline void read_slices(abi::Slice* slices, const AscendC::SliceInfo* given, uint32_t rank,
                        const Tensor& tensor) {
  for (uint32_t axis = 0; axis < rank && axis < abi::kMaxSliceRank; ++axis) {
    const AscendC::SliceInfo& slice = given[axis];
    const uint32_t extent = slice.shapeValue != 0 ? slice.shapeValue : tensor.shapeInfo_.shape[axis];
    slices[axis] = {slice.startIndex, slice.endIndex, slice.stride, slice.burstLen, extent};
  }
}

template <class Dst, class Src>
JUMAR_INLINE void by_slices(const Dst& dst, const Src& src, const AscendC::SliceInfo* dst_slices,
                            const AscendC::SliceInfo* src_slices, uint32_t rank) {
  abi::Slice to[abi::kMaxSliceRank], from[abi::kMaxSliceRank];
  read_slices(to, dst_slices, rank, dst);
  read_slices(from, src_slices, rank, src);
  abi::copy_slices(transfer("DataCopy", dst, src), to, from, rank);
}

template <class Value>
JUMAR_INLINE abi::Padding padding(const AscendC::DataCopyPadExtParams<Value>& params,
                                  AscendC::PaddingMode mode) {
  return {params.leftPadding, params.rightPadding, params.isPad, bit_pattern(params.paddingValue),
          mode == AscendC::PaddingMode::Compact};
}

constexpr abi::LoopPath loop_path(AscendC::DataCopyMVType direction) {
  return direction == AscendC::DataCopyMVType::UB_TO_OUT ? abi::LoopPath::ToGm : abi::LoopPath::ToUb;
}

inline abi::cube::AccumulatorCopy accumulator_copy(const AscendC::DataCopyParams& params,
                                                   const AscendC::DataCopyEnhancedParams& extra,
                                                   DataType dst_type) {
  using abi::cube::Dequant;
  using AscendC::DeqScale;
  if (extra.blockMode > AscendC::BlockMode::BLOCK_MODE_VECTOR ||
      extra.blockMode == AscendC::BlockMode::BLOCK_MODE_NORMAL)
    abi::not_on_this_chip("this blockMode for L0C", "BLOCK_MODE_MATRIX or BLOCK_MODE_VECTOR");
  const DeqScale scale = extra.deqScale;
  abi::cube::AccumulatorCopy copy;
  copy.bursts = bursts(params);
  copy.first_rows = extra.blockMode == AscendC::BlockMode::BLOCK_MODE_VECTOR;
  copy.dst_type = dst_type;
  copy.dequant = scale == DeqScale::DEQ_NONE ? Dequant::None
                 : scale <= DeqScale::VDEQ   ? Dequant::ByHalf
                                             : Dequant::ByWord;
  copy.per_column = scale == DeqScale::VDEQ || scale == DeqScale::VDEQ8 || scale == DeqScale::VDEQ16;
  copy.factor = extra.deqValue;
  copy.table = {extra.deqTensorAddr, 0, 0, Space::UB};
  copy.store_mode = extra.sidStoreMode;
  copy.relu = extra.isRelu;
  return copy;
}

}  // namespace jumar::copy

namespace AscendC {

// A count of contiguous elements.
template <class T>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
  jumar::abi::copy_elements(jumar::copy::transfer("DataCopy", dst, src),
                            jumar::copy::whole_bytes_count<T>(count));
}
template <class T>
JUMAR_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  jumar::abi::copy_elements(jumar::copy::transfer("DataCopy", dst, src),
                            jumar::copy::whole_bytes_count<T>(count));
}
template <class T>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  jumar::copy::check_arrival<LocalTensor<T>>(jumar::copy::transfer("DataCopy", dst, src));
  jumar::abi::copy_elements(jumar::copy::transfer("DataCopy", dst, src),
                            jumar::copy::whole_bytes_count<T>(count));
}

// Bursts of blocks. The types may differ only for a bias that widens on its way to BT.
template <class T>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const DataCopyParams& params) {
  jumar::copy::by_bursts(dst, src, params);
}
template <class T>
JUMAR_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                           const DataCopyParams& params) {
  jumar::copy::by_bursts(dst, src, params);
}
template <class T, class U = T>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                           const DataCopyParams& params) {
  jumar::copy::check_arrival<LocalTensor<T>>(jumar::copy::transfer("DataCopy", dst, src));
  jumar::copy::by_bursts(dst, src, params);
}

// The enhanced parameters have an effect only between L0C and UB, on dav-2002.
template <class T>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const DataCopyParams& params, const DataCopyEnhancedParams&) {
  jumar::copy::by_bursts(dst, src, params);
}
template <class T>
JUMAR_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                           const DataCopyParams& params, const DataCopyEnhancedParams&) {
  jumar::copy::by_bursts(dst, src, params);
}
template <class T, class U = T>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params,
                           [[maybe_unused]] const DataCopyEnhancedParams& extra) {
  if constexpr (JUMAR_HAS(enhanced_data_copy)) {
    const auto moved = jumar::copy::transfer("DataCopy", dst, src);
    if (moved.src.space == jumar::Space::L0C || moved.dst.space == jumar::Space::L0C)
      return jumar::abi::cube::copy_accumulator(
          moved, jumar::copy::accumulator_copy(params, extra, jumar::data_type_of<PrimT<T>>));
  }
  jumar::copy::by_bursts(dst, src, params);
}

// Between plain and fractal layouts.
template <class T>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
  jumar::copy::to_fractals(dst, src, jumar::copy::nd_to_nz(params));
}
template <class T, bool SmallC0>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
  jumar::listed_if(SmallC0 || JUMAR_HAS(small_c0), "the template argument enableSmallC0");
  jumar::copy::to_fractals(dst, src, jumar::copy::nd_to_nz(params, SmallC0));
}
template <class T>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params) {
  jumar::copy::to_fractals(dst, src, jumar::copy::nd_to_nz(params));
}
// The type must be named, so that a bare list of eight values means Nd2NzParams.
template <class T, bool SmallC0 = false, class Params,
          std::enable_if_t<std::is_same_v<Params, Dn2NzParams>, int> = 0>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& p) {
  jumar::listed_if(jumar::bits_of_type<PrimT<T>> != 4 || p.nValue % 2 == 0,
                   "an odd nValue of 4-bit elements in Dn2NzParams");
  jumar::copy::to_fractals(dst, src,
                           {p.dnNum, p.nValue, p.dValue, int64_t(p.srcDnMatrixStride), int64_t(p.srcDValue),
                            p.dstNzC0Stride, p.dstNzNStride, p.dstNzMatrixStride, true, SmallC0});
}
template <class T>
JUMAR_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& p) {
  jumar::abi::copy_nz_to_nd(
      jumar::copy::transfer("DataCopy", dst, src),
      {p.ndNum, p.nValue, p.dValue, p.srcNdMatrixStride, p.srcNStride, p.dstDStride, p.dstNdMatrixStride});
}

// Slices.
template <class T>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo to[],
                           const SliceInfo from[], uint32_t rank = 1) {
  jumar::copy::by_slices(dst, src, to, from, rank);
}
template <class T>
JUMAR_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo to[],
                           const SliceInfo from[], uint32_t rank = 1) {
  jumar::copy::by_slices(dst, src, to, from, rank);
}

// NDDMA. A `false` for enableSmallC0 must not be tried as a rank of 0.
template <class T, uint8_t Rank, const NdDmaConfig& Config = kDefaultNdDmaConfig,
          std::enable_if_t<Rank != 0, int> = 0>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const MultiCopyParams<T, Rank>& params) {
  static_assert((Config.loopLpSize <= UINT8_MAX || Config.loopLpSize == Config.unsetPad) &&
                    (Config.loopRpSize <= UINT8_MAX || Config.loopRpSize == Config.unsetPad),
                "an NDDMA copy pads each side with at most 255 elements");
  jumar::listed_if(!Config.ascOptimize, "`ascOptimize` in an NdDmaConfig");
  const MultiCopyLoopInfo<Rank>& loops = params.loopInfo;
  jumar::abi::Axes axes{{}, Rank, Config.isNearestValueMode, jumar::bit_pattern(params.constantValue)};
  for (uint8_t i = 0; i < Rank; ++i)
    axes.axes[i] = {loops.loopSize[i], loops.loopSrcStride[i], loops.loopDstStride[i],
                    uint32_t(Config.loopLpSize == Config.unsetPad ? loops.loopLpSize[i] : Config.loopLpSize),
                    uint32_t(Config.loopRpSize == Config.unsetPad ? loops.loopRpSize[i] : Config.loopRpSize)};
  jumar::abi::copy_axes(jumar::copy::transfer("DataCopy", dst, src), axes);
}
JUMAR_INLINE void NdDmaDci() {
  if (!JUMAR_HAS(nddma)) jumar::abi::not_on_this_chip("`NdDmaDci`", nullptr);
  jumar::abi::invalidate_nddma_cache();
}

template <class T, uint8_t SubBlock = 0>
JUMAR_INLINE void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  auto moved = jumar::copy::transfer("DataCopyL1ToUB", dst, src);
  moved.sub_block = SubBlock;
  jumar::abi::copy_elements(moved, jumar::copy::whole_bytes_count<T>(count));
}
template <class T, uint8_t SubBlock = 0>
JUMAR_INLINE void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                 const DataCopyParams& params) {
  auto moved = jumar::copy::transfer("DataCopyL1ToUB", dst, src);
  moved.sub_block = SubBlock;
  jumar::abi::copy_bursts(moved, jumar::copy::bursts(params));
}

// Bursts of bytes.
template <class T, PaddingMode Mode = PaddingMode::Normal>
JUMAR_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                              const DataCopyExtParams& params, const DataCopyPadExtParams<PrimT<T>>& pad) {
  jumar::abi::copy_padded(jumar::copy::transfer("DataCopyPad", dst, src), jumar::copy::bursts(params),
                          jumar::copy::padding(pad, Mode));
}
template <class T, PaddingMode Mode = PaddingMode::Normal>
JUMAR_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                              const DataCopyParams& params, const DataCopyPadParams& pad) {
  jumar::abi::copy_padded(jumar::copy::transfer("DataCopyPad", dst, src), jumar::copy::bursts(params),
                          jumar::copy::padding(pad, Mode));
}
template <class T, PaddingMode Mode = PaddingMode::Normal>
JUMAR_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                              const DataCopyExtParams& params) {
  jumar::abi::copy_padded(jumar::copy::transfer("DataCopyPad", dst, src), jumar::copy::bursts(params),
                          {0, 0, false, 0, Mode == PaddingMode::Compact});
}
template <class T, PaddingMode Mode = PaddingMode::Normal>
JUMAR_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                              const DataCopyParams& p) {
  DataCopyPad<T, Mode>(dst, src, DataCopyExtParams(p.blockCount, p.blockLen, p.srcStride, p.dstStride, 0));
}
template <class T>
JUMAR_INLINE void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const DataCopyExtParams& params, const Nd2NzParams& shape) {
  jumar::abi::copy_padded_to_nz(jumar::copy::transfer("DataCopyPad", dst, src), jumar::copy::bursts(params),
                                jumar::copy::nd_to_nz(shape));
}
template <class T>
JUMAR_INLINE void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p,
                              const Nd2NzParams& shape) {
  DataCopyPad(dst, src, DataCopyExtParams(p.blockCount, p.blockLen, p.srcStride, p.dstStride, 0), shape);
}

template <class T, TPosition kPosition = TPosition::MAX>
JUMAR_INLINE void SetPadValue(T value) {
  if constexpr (GetPhyType(kPosition) != Hardware::UB)
    jumar::abi::not_on_this_chip("`SetPadValue` for this position", "VECIN or VECOUT");
  jumar::abi::set_pad_value(jumar::bit_pattern(value), jumar::data_type_of<T>);
}

JUMAR_INLINE void SetLoopModePara(const LoopModeParams& p, DataCopyMVType direction) {
  jumar::abi::set_loop_mode(jumar::copy::loop_path(direction),
                            {p.loop1Size, int64_t(p.loop1SrcStride), int64_t(p.loop1DstStride)},
                            {p.loop2Size, int64_t(p.loop2SrcStride), int64_t(p.loop2DstStride)});
}
JUMAR_INLINE void ResetLoopModePara(DataCopyMVType direction) {
  jumar::abi::set_loop_mode(jumar::copy::loop_path(direction), {}, {});
}

}  // namespace AscendC
