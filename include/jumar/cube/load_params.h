// The parameters of LoadData, Fill and their registers.
#pragma once

#include <cstdint>

namespace AscendC {

inline constexpr int32_t PAD_SIZE = 4;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadData2DParams {
  constexpr LoadData2DParams() {}
  constexpr LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t src_stride, uint8_t stream,
                             uint16_t dst_gap, bool transpose, uint8_t descending)
      : startIndex(start),
        srcStride(src_stride),
        dstGap(dst_gap),
        repeatTimes(repeats),
        sid(stream),
        addrMode(descending),
        ifTranspose(transpose) {}

  uint16_t startIndex = 0, srcStride = 0, dstGap = 0;
  uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
  bool ifTranspose = false;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  constexpr LoadData2DParamsV2() {}
  constexpr LoadData2DParamsV2(uint32_t m_start, uint32_t k_start, uint16_t m_step, uint16_t k_step,
                               int32_t src_stride, uint16_t dst_stride, bool transpose, uint8_t stream)
      : mStartPosition(m_start),
        kStartPosition(k_start),
        mStep(m_step),
        kStep(k_step),
        srcStride(src_stride),
        dstStride(dst_stride),
        ifTranspose(transpose),
        sid(stream) {}

  uint32_t mStartPosition = 0, kStartPosition = 0;
  uint16_t mStep = 0, kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

struct LoadData2DMxParams {
  constexpr LoadData2DMxParams() {}
  constexpr LoadData2DMxParams(uint16_t x_start, uint16_t y_start, uint8_t x_step, uint8_t y_step,
                               uint16_t src_stride, uint16_t dst_stride)
      : xStartPosition(x_start),
        yStartPosition(y_start),
        xStep(x_step),
        yStep(y_step),
        srcStride(src_stride),
        dstStride(dst_stride) {}

  uint16_t xStartPosition = 0, yStartPosition = 0;
  uint8_t xStep = 0, yStep = 0;
  uint16_t srcStride = 0, dstStride = 0;
};

struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() {}
  constexpr LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t src_stride, uint16_t dst_gap,
                                      uint16_t dst_fractal_gap, uint8_t descending = 0)
      : startIndex(start),
        srcStride(src_stride),
        dstGap(dst_gap),
        dstFracGap(dst_fractal_gap),
        repeatTimes(repeats),
        addrMode(descending) {}

  uint16_t startIndex = 0, srcStride = 0, dstGap = 0, dstFracGap = 0;
  uint8_t repeatTimes = 0, addrMode = 0;
};

struct LoadData2dTransposeParamsV2 : LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParamsV2() {}
  constexpr LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t src_stride,
                                        uint16_t dst_gap, uint16_t dst_fractal_gap, uint16_t src_fractal_gap,
                                        uint8_t descending = 0)
      : LoadData2dTransposeParams(start, repeats, src_stride, dst_gap, dst_fractal_gap, descending),
        srcFracGap(src_fractal_gap) {}

  uint16_t srcFracGap = 0;
};

// Whether a 3D load sets these registers from its parameters.
struct IsResetLoad3dConfig {
  bool isSetFMatrix = true, isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{};

}  // namespace AscendC

namespace jumar::cube {

// The image and the window, which both generations of the 3D load describe alike.
template <class T>
struct ImageParams {
  uint8_t padList[AscendC::PAD_SIZE] = {};  // left, right, top, bottom
  uint16_t l1H = 0, l1W = 0;
  uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
  T padValue{};
};

}  // namespace jumar::cube

namespace AscendC {

template <class T>
struct LoadData3DParamsV1 : jumar::cube::ImageParams<T> {
  constexpr LoadData3DParamsV1() {}
  constexpr LoadData3DParamsV1(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint16_t c1,
                               uint8_t point_w, uint8_t point_h, int16_t left, int16_t top, uint8_t step_w,
                               uint8_t step_h, uint8_t size_w, uint8_t size_h, uint8_t spread_w,
                               uint8_t spread_h, uint8_t dst_stride, uint8_t along_m, uint8_t repeats,
                               uint8_t small_channels, T pad)
      : jumar::cube::ImageParams<T>{{pads[0], pads[1], pads[2], pads[3]},
                                    height,
                                    width,
                                    step_w,
                                    step_h,
                                    size_w,
                                    size_h,
                                    spread_w,
                                    spread_h,
                                    pad},
        c1Index(c1),
        leftTopW(left),
        leftTopH(top),
        fetchFilterW(point_w),
        fetchFilterH(point_h),
        jumpStride(dst_stride),
        repeatMode(along_m),
        repeatTime(repeats),
        cSize(small_channels) {}

  uint16_t c1Index = 0;
  int16_t leftTopW = 0, leftTopH = 0;
  uint8_t fetchFilterW = 0, fetchFilterH = 0, jumpStride = 0, repeatMode = 0, repeatTime = 0, cSize = 0;
};

template <class T>
struct LoadData3DParamsV2 : jumar::cube::ImageParams<T> {
  constexpr LoadData3DParamsV2() {}
  constexpr LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width,
                               uint16_t channels, uint16_t k, uint16_t m, uint16_t k_start, uint16_t m_start,
                               uint8_t stride_w, uint8_t stride_h, uint8_t filter_w, uint8_t filter_h,
                               uint8_t dilation_w, uint8_t dilation_h, bool transpose, bool small_k, T pad,
                               bool wide, bool tall, bool second_map)
      : jumar::cube::ImageParams<T>{{pads[0], pads[1], pads[2], pads[3]},
                                    height,
                                    width,
                                    stride_w,
                                    stride_h,
                                    filter_w,
                                    filter_h,
                                    dilation_w,
                                    dilation_h,
                                    pad},
        channelSize(channels),
        kExtension(k),
        mExtension(m),
        kStartPt(k_start),
        mStartPt(m_start),
        enTranspose(transpose),
        enSmallK(small_k),
        filterSizeW(wide),
        filterSizeH(tall),
        fMatrixCtrl(second_map) {}
  // No defaults above: a bare list of 19 values must mean LoadData3DParamsV1.
  constexpr LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width,
                               uint16_t channels, uint16_t k, uint16_t m, uint16_t k0, uint16_t m0,
                               uint8_t sw, uint8_t sh, uint8_t fw, uint8_t fh, uint8_t dw, uint8_t dh,
                               bool transpose, bool small_k, T pad)
      : LoadData3DParamsV2(pads, height, width, channels, k, m, k0, m0, sw, sh, fw, fh, dw, dh, transpose,
                           small_k, pad, false, false, false) {}

  uint16_t channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
  bool enTranspose = false, enSmallK = false;
  bool filterSizeW = false, filterSizeH = false;  // each adds 256 to the filter's size
  bool fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
  constexpr LoadData3DParamsV2Pro() {}
  constexpr LoadData3DParamsV2Pro(uint16_t channels, bool transpose, bool small_k, bool wide, bool tall,
                                  bool second_map, uint64_t extents, uint64_t filter)
      : channelSize(channels),
        enTranspose(transpose),
        enSmallK(small_k),
        filterSizeW(wide),
        filterSizeH(tall),
        fMatrixCtrl(second_map),
        extConfig(extents),
        filterConfig(filter) {}

  uint16_t channelSize = 0;
  bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
  uint64_t extConfig = 0;                    // 16 bits each, from the lowest: k, m, k's start, m's start
  uint64_t filterConfig = 0x0101'0101'0101;  // 8 bits each, width before height: stride, size, dilation
};

struct LoadDataRepeatParam {
  constexpr LoadDataRepeatParam() {}
  constexpr LoadDataRepeatParam(uint16_t stride, uint8_t times, uint8_t along_k, uint16_t dst_stride = 0)
      : repeatStride(stride), repeatTime(times), repeatMode(along_k), dstStride(dst_stride) {}

  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1, repeatMode = 0;
  uint16_t dstStride = 0;  // dav-3510 only
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

template <class T>
struct InitConstValueParams {
  constexpr InitConstValueParams() {}
  constexpr InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}
  constexpr InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

  uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
  T initValue{};
};

}  // namespace AscendC
