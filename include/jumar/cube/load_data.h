// LoadData in all its forms, and the other ways to fill L1 and L0.
#pragma once

#include "jumar/abi/cube.h"
#include "jumar/copy/transfer.h"
#include "jumar/cube/bit_mode.h"

namespace jumar::cube {

using copy::transfer;

// With packed parameters the template's positions choose the path, whatever the tensors say.
template <AscendC::TPosition kDst, AscendC::TPosition kSrc, class Tensor>
JUMAR_INLINE abi::Transfer transfer_between(const Tensor& dst, const Tensor& src) {
  const abi::Transfer moved = transfer("LoadData", dst, src);
  if (moved.dst.space != space_of(kDst) || moved.src.space != space_of(kSrc))
    abi::report(FindingKind::BadParameter, Severity::Error,
                "the positions in `LoadData<Dst, Src>` are not those of its tensors");
  return moved;
}

// For a field that is wider than its range, and whose wrong value does no harm yet.
JUMAR_INLINE void check_range(const char* api, const char* field, int value, int low, int high) {
  if (value < low || value > high)
    abi::report(FindingKind::BadParameter, Severity::Warning, "`%s` needs %s to be %d to %d, but it is %d",
                api, field, low, high, value);
}

JUMAR_INLINE abi::cube::Load2D load_of(const AscendC::LoadData2DParams& p) {
  return {p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.ifTranspose, p.addrMode != 0};
}

JUMAR_INLINE abi::cube::LoadBlock load_of(const AscendC::LoadData2DParamsV2& p) {
  return {p.mStartPosition, p.kStartPosition, p.mStep, p.kStep, p.srcStride, p.dstStride, p.ifTranspose};
}

JUMAR_INLINE abi::cube::LoadTransposed load_of(const AscendC::LoadData2dTransposeParams& p) {
  return {p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.dstFracGap, 0, false, p.addrMode != 0};
}

JUMAR_INLINE abi::cube::Window window_of(unsigned width, unsigned height, bool wide, bool tall,
                                         uint8_t stride_w, uint8_t stride_h, uint8_t dilation_w,
                                         uint8_t dilation_h) {
  return {uint16_t(width + (wide ? 256 : 0)),
          uint16_t(height + (tall ? 256 : 0)),
          stride_w,
          stride_h,
          dilation_w,
          dilation_h};
}

JUMAR_INLINE void set_feature_map(uint16_t height, uint16_t width, const uint8_t* pads, bool second) {
  abi::cube::set_feature_map({height, width, pads[0], pads[1], pads[2], pads[3]}, second);
}

// Callers name the members of their configuration one by one. If it is a local of a template, clang 19 emits
// the whole object as zeros, and only constant evaluation sees its value.
template <class T>
JUMAR_INLINE void set_image(const ImageParams<T>& image, AscendC::IsResetLoad3dConfig which, bool second) {
  if (which.isSetFMatrix) set_feature_map(image.l1H, image.l1W, image.padList, second);
  if (which.isSetPadding) abi::cube::set_load_padding(bit_pattern(image.padValue));
}

template <class T>
JUMAR_INLINE void load_3d(const abi::Transfer& moved, const AscendC::LoadData3DParamsV2<T>& p,
                          AscendC::IsResetLoad3dConfig which) {
  if (p.enSmallK) abi::not_on_this_chip("enSmallK", nullptr);
  set_image(p, which, p.fMatrixCtrl);
  const abi::cube::Window window = window_of(p.filterW, p.filterH, p.filterSizeW, p.filterSizeH, p.strideW,
                                             p.strideH, p.dilationFilterW, p.dilationFilterH);
  abi::cube::load_3d(moved, {window, p.channelSize, p.mStartPt, p.kStartPt, p.mExtension, p.kExtension,
                             p.enTranspose, p.fMatrixCtrl});
}

// `extents` has 16 bits each, from the lowest, for k, m, k's start and m's start.
JUMAR_INLINE void load_3d(const abi::Transfer& moved, const abi::cube::Window& window, uint16_t channels,
                          uint64_t extents, bool transpose, bool second_map) {
  abi::cube::load_3d(moved, {window, channels, uint16_t(extents >> 48), uint16_t(extents >> 32),
                             uint16_t(extents >> 16), uint16_t(extents), transpose, second_map});
}

}  // namespace jumar::cube

namespace AscendC {

template <class T>
JUMAR_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2DParams& params) {
  jumar::abi::cube::load_2d(jumar::cube::transfer("LoadData", dst, src), jumar::cube::load_of(params));
}
template <class T>
JUMAR_INLINE void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const LoadData2DParams& params) {
  jumar::abi::cube::load_2d(jumar::cube::transfer("LoadData", dst, src), jumar::cube::load_of(params));
}

template <class T>
JUMAR_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2DParamsV2& params) {
  jumar::abi::cube::load_block(jumar::cube::transfer("LoadData", dst, src), jumar::cube::load_of(params));
}
template <class T>
JUMAR_INLINE void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const LoadData2DParamsV2& params) {
  jumar::abi::cube::load_block(jumar::cube::transfer("LoadData", dst, src), jumar::cube::load_of(params));
}
template <TPosition kDst, TPosition kSrc, class T>
JUMAR_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const Load2DBitModeParam& p) {
  jumar::abi::needs(JUMAR_HAS(bit_mode), "Load2DBitModeParam", "LoadData2DParams");
  jumar::abi::cube::load_block(jumar::cube::transfer_between<kDst, kSrc>(dst, src),
                               {p.GetMStartPosition(), p.GetKStartPosition(), p.GetMStep(), p.GetKStep(),
                                p.GetSrcStride(), p.GetDstStride(), p.GetIfTranspose()});
}

// Values and their MX scales.
template <class T, class U = T>
JUMAR_INLINE void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src,
                           const LocalTensor<fp8_e8m0_t>& scales, const LoadData2DParamsV2& params,
                           const LoadData2DMxParams& mx) {
  constexpr jumar::DataType kType = jumar::data_type_of<PrimT<T>>;
  jumar::abi::needs(kType >= jumar::DataType::Fp4E2M1 && kType <= jumar::DataType::Fp8E5M2,
                    "`LoadData` with MX scales for this type");
  jumar::listed_if(kType == jumar::data_type_of<PrimT<U>>, "`LoadData` between different types");
  jumar::abi::cube::load_block(jumar::cube::transfer("LoadData", dst, src), jumar::cube::load_of(params));
  jumar::abi::cube::load_scales(
      jumar::cube::transfer("LoadData", dst, scales),
      {mx.xStartPosition, mx.yStartPosition, mx.xStep, mx.yStep, mx.srcStride, mx.dstStride});
}

// Image to column.
template <class T, const IsResetLoad3dConfig& Config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
JUMAR_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData3DParamsV1<U>& p) {
  jumar::cube::check_range("LoadData", "repeatMode", p.repeatMode, 0, 1);
  jumar::cube::set_image(p, {Config.isSetFMatrix, Config.isSetPadding}, false);
  jumar::abi::cube::load_3d_fractals(
      jumar::cube::transfer("LoadData", dst, src),
      {{p.filterW, p.filterH, p.strideW, p.strideH, p.dilationFilterW, p.dilationFilterH},
       p.leftTopW,
       p.leftTopH,
       p.c1Index,
       p.fetchFilterW,
       p.fetchFilterH,
       p.repeatTime,
       p.jumpStride,
       p.repeatMode != 0,
       p.cSize != 0});
}
template <class T, const IsResetLoad3dConfig& Config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
JUMAR_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData3DParamsV2<U>& params) {
  jumar::cube::load_3d(jumar::cube::transfer("LoadData", dst, src), params,
                       {Config.isSetFMatrix, Config.isSetPadding});
}
template <class T, const IsResetLoad3dConfig& Config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
JUMAR_INLINE void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                     const LoadData3DParamsV2<U>& params) {
  if (!JUMAR_HAS(load_3d_stride)) jumar::abi::not_on_this_chip("`LoadDataWithStride`", "LoadData");
  jumar::cube::load_3d(jumar::cube::transfer("LoadDataWithStride", dst, src), params,
                       {Config.isSetFMatrix, Config.isSetPadding});
}
template <class T>
JUMAR_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData3DParamsV2Pro& p) {
  const auto byte = [&](int index) { return uint8_t(p.filterConfig >> 8 * index); };
  jumar::cube::load_3d(jumar::cube::transfer("LoadData", dst, src),
                       jumar::cube::window_of(byte(2), byte(3), p.filterSizeW, p.filterSizeH, byte(0),
                                              byte(1), byte(4), byte(5)),
                       p.channelSize, p.extConfig, p.enTranspose, p.fMatrixCtrl);
}
template <TPosition kDst, TPosition kSrc, class T>
JUMAR_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const Load3DBitModeParam& p) {
  jumar::abi::needs(JUMAR_HAS(bit_mode), "Load3DBitModeParam", "LoadData3DParamsV2");
  jumar::cube::load_3d(
      jumar::cube::transfer_between<kDst, kSrc>(dst, src),
      jumar::cube::window_of(p.GetFilterW(), p.GetFilterH(), p.GetFilterSizeW(), p.GetFilterSizeH(),
                             p.GetStrideW(), p.GetStrideH(), p.GetDilationFilterW(), p.GetDilationFilterH()),
      p.GetChannelSize(), p.GetConfig0(), p.GetTranspose(), p.GetFMatrixCtrl());
}

JUMAR_INLINE void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE],
                             FmatrixMode which) {
  jumar::cube::check_range("SetFmatrix", "l1H", height, 1, INT16_MAX);
  jumar::cube::check_range("SetFmatrix", "l1W", width, 1, INT16_MAX);
  jumar::cube::set_feature_map(height, width, pads, which == FmatrixMode::FMATRIX_RIGHT);
}
JUMAR_INLINE void SetFmatrix(const SetFMatrixBitModeParams& p, FmatrixMode which) {
  jumar::abi::needs(JUMAR_HAS(bit_mode), "SetFMatrixBitModeParams");
  const uint8_t pads[] = {p.GetPad(0), p.GetPad(1), p.GetPad(2), p.GetPad(3)};
  SetFmatrix(p.GetL1H(), p.GetL1W(), pads, which);
}
JUMAR_INLINE void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE]) {
  SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_LEFT);
}
template <class T>
JUMAR_INLINE void SetLoadDataPaddingValue(T value) {
  jumar::listed_in<T>("utility.LoadPadding", "`SetLoadDataPaddingValue`");
  jumar::abi::cube::set_load_padding(jumar::bit_pattern(value));
}
JUMAR_INLINE void SetLoadDataBoundary(uint32_t boundary) { jumar::abi::cube::set_load_boundary(boundary); }
JUMAR_INLINE void SetLoadDataRepeat(const LoadDataRepeatParam& p) {
  jumar::cube::check_range("SetLoadDataRepeat", "repeatMode", p.repeatMode, 0, 1);
  jumar::listed_if(JUMAR_HAS(load_3d_stride) || p.dstStride == 0, "dstStride in `SetLoadDataRepeat`");
  jumar::abi::cube::set_load_repeat({p.repeatStride, p.repeatTime, p.repeatMode != 0,
                                     JUMAR_HAS(load_3d_stride) ? p.dstStride : uint16_t{0}});
}
JUMAR_INLINE void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params) {
  if (!JUMAR_HAS(load_3d_stride))
    jumar::abi::not_on_this_chip("`SetLoadDataRepeatWithStride`", "SetLoadDataRepeat");
  SetLoadDataRepeat(params);
}

template <class T>
JUMAR_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                        const LoadData2dTransposeParams& params) {
  jumar::abi::cube::load_transposed(jumar::cube::transfer("LoadDataWithTranspose", dst, src),
                                    jumar::cube::load_of(params));
}
// The type must be named, so that a bare list of six values means the older parameters.
template <class T, class Params,
          std::enable_if_t<std::is_same_v<Params, LoadData2dTransposeParamsV2>, int> = 0>
JUMAR_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                        const Params& params) {
  jumar::abi::cube::LoadTransposed load = jumar::cube::load_of(params);
  load.src_fractal_gap = params.srcFracGap;
  load.by_fractal = true;
  jumar::abi::cube::load_transposed(jumar::cube::transfer("LoadDataWithTranspose", dst, src), load);
}

template <class T = int8_t, class U = uint8_t>
JUMAR_INLINE void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                     const LocalTensor<U>& indices, const LoadData2DParams& params) {
  static_assert(std::is_same_v<PrimT<T>, int8_t> && std::is_same_v<PrimT<U>, uint8_t>,
                "sparse weights are int8_t, and their indices uint8_t");
  jumar::listed_if(!params.ifTranspose && params.dstGap == 0 && params.srcStride <= 1,
                   "a transpose or a stride in `LoadDataWithSparse`");
  jumar::abi::cube::load_sparse(jumar::cube::transfer("LoadDataWithSparse", dst, src),
                                jumar::operand(indices), params.startIndex, params.repeatTimes);
}

template <class T, class U = PrimT<T>>
JUMAR_INLINE void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& p) {
  static_assert(std::is_same_v<PrimT<T>, U>, "the value of Fill must have the tensor's type");
  jumar::abi::fill(jumar::copy::filling("Fill", dst), {p.repeatTimes, p.blockNum, 0, p.dstGap},
                   jumar::bit_pattern(p.initValue));
}
template <class T, class U = PrimT<T>>
JUMAR_INLINE void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  Fill(dst, params);
}

template <class T, class U>
JUMAR_INLINE void BroadCastVecToMM(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t bursts,
                                   uint8_t length, uint8_t src_gap, uint8_t dst_gap) {
  static_assert(std::is_same_v<PrimT<T>, PrimT<U>>, "BroadCastVecToMM does not convert");
  jumar::abi::cube::broadcast_rows(jumar::cube::transfer("BroadCastVecToMM", dst, src),
                                   {bursts, length, src_gap, dst_gap});
}

template <class... Arguments>
JUMAR_INLINE void LoadDataUnzip(const Arguments&...) {
  jumar::abi::needs(JUMAR_HAS(unzip), "`LoadDataUnzip`");
  jumar::abi::unsupported("`LoadDataUnzip`");
}
template <class... Arguments>
JUMAR_INLINE void LoadUnzipIndex(const Arguments&...) {
  jumar::abi::needs(JUMAR_HAS(unzip), "`LoadUnzipIndex`");
  jumar::abi::unsupported("`LoadUnzipIndex`");
}

}  // namespace AscendC
