// LoadImageToLocal, and the settings of the image preprocessor that it uses.
#pragma once

#include "jumar/abi/image.h"
#include "jumar/copy/transfer.h"

namespace AscendC {

enum class AippInputFormat : uint8_t { YUV420SP_U8 = 0, XRGB8888_U8 = 1, RGB888_U8 = 4, YUV400_U8 = 9 };

template <class T>
struct AippPaddingParams {
  uint32_t paddingMode = 0;
  T paddingValueCh0{}, paddingValueCh1{}, paddingValueCh2{}, paddingValueCh3{};
};
struct AippSwapParams {
  bool isSwapRB = false, isSwapUV = false, isSwapAX = false;
};
struct AippSingleLineParams {
  bool isSingleLineCopy = false;
};
struct AippDataTypeConvParams {
  uint8_t dtcMeanCh0 = 0, dtcMeanCh1 = 0, dtcMeanCh2 = 0;
  half dtcMinCh0{}, dtcMinCh1{}, dtcMinCh2{};
  half dtcVarCh0 = 1, dtcVarCh1 = 1, dtcVarCh2 = 1;
  uint32_t dtcRoundMode = 0;  // none of Jumar's chips reads it
};
template <class T>
struct AippChannelPaddingParams {
  uint32_t cPaddingMode = 0;
  T cPaddingValue{};
};
struct AippColorSpaceConvParams {
  bool isEnableCsc = false;
  int16_t cscMatrixR0C0 = 0, cscMatrixR0C1 = 0, cscMatrixR0C2 = 0;
  int16_t cscMatrixR1C0 = 0, cscMatrixR1C1 = 0, cscMatrixR1C2 = 0;
  int16_t cscMatrixR2C0 = 0, cscMatrixR2C1 = 0, cscMatrixR2C2 = 0;
  uint8_t cscBiasIn0 = 0, cscBiasIn1 = 0, cscBiasIn2 = 0, cscBiasOut0 = 0, cscBiasOut1 = 0, cscBiasOut2 = 0;
};
template <class T>
struct AippParams {
  AippPaddingParams<T> paddingParams;
  AippSwapParams swapParams;
  AippSingleLineParams singleLineParams;
  AippDataTypeConvParams dtcParams;
  AippChannelPaddingParams<T> cPaddingParams;
  AippColorSpaceConvParams cscParams;
};

struct LoadImageToLocalParams {
  uint16_t horizSize = 0, vertSize = 0, horizStartPos = 0, vertStartPos = 0, srcHorizSize = 0;
  uint16_t topPadSize = 0, botPadSize = 0, leftPadSize = 0, rightPadSize = 0;
  uint8_t sid = 0;
};

template <class T, class U>
JUMAR_INLINE void SetAippFunctions(const GlobalTensor<T>& pixels, const GlobalTensor<T>& chroma,
                                   AippInputFormat format, const AippParams<U>& config) {
  static_assert(std::is_same_v<PrimT<T>, uint8_t>, "images are made of uint8_t");
  jumar::listed_if(config.cPaddingParams.cPaddingMode <= 1, "a cPaddingMode above 1");
  jumar::listed_if(config.dtcParams.dtcRoundMode == 0, "dtcRoundMode");
  const auto bits = [](U value) { return static_cast<uint16_t>(jumar::bit_pattern(value)); };
  const auto& [border, swaps, line, conversion, channels, colours] = config;
  jumar::abi::set_image(
      {jumar::operand(pixels),
       jumar::operand(chroma),
       static_cast<jumar::abi::ImageFormat>(format),
       jumar::data_type_of<U>,
       static_cast<jumar::abi::ImageBorder>(border.paddingMode),
       {bits(border.paddingValueCh0), bits(border.paddingValueCh1), bits(border.paddingValueCh2),
        bits(border.paddingValueCh3)},
       swaps.isSwapRB,
       swaps.isSwapUV,
       swaps.isSwapAX,
       line.isSingleLineCopy,
       {float(conversion.dtcMeanCh0), float(conversion.dtcMeanCh1), float(conversion.dtcMeanCh2)},
       {conversion.dtcMinCh0, conversion.dtcMinCh1, conversion.dtcMinCh2},
       {conversion.dtcVarCh0, conversion.dtcVarCh1, conversion.dtcVarCh2},
       channels.cPaddingMode != 0,
       bits(channels.cPaddingValue),
       colours.isEnableCsc});
}
template <class T, class U>
JUMAR_INLINE void SetAippFunctions(const GlobalTensor<T>& pixels, AippInputFormat format,
                                   const AippParams<U>& config) {
  SetAippFunctions(pixels, GlobalTensor<T>(), format, config);
}

template <class T>
JUMAR_INLINE void LoadImageToLocal(const LocalTensor<T>& dst, const LoadImageToLocalParams& p) {
  jumar::abi::load_image(jumar::copy::filling("LoadImageToLocal", dst),
                         {p.horizSize, p.vertSize, p.horizStartPos, p.vertStartPos, p.srcHorizSize,
                          p.topPadSize, p.botPadSize, p.leftPadSize, p.rightPadSize});
}

}  // namespace AscendC
