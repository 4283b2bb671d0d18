// The parameter structs of the high-level library's kernel side.
#pragma once

#include "jumar/core/types.h"
#include "jumar/library/tilings.h"
#include "jumar/vector/params.h"

namespace jumar::vector {

struct ReuseConfig {
  bool isReuseSource = false;
  int8_t scalarTensorIndex = 1;
};
inline constexpr ReuseConfig kDefaultReuse{};

enum class QuantizationPolicy : int32_t {
  PER_TENSOR,
  PER_CHANNEL,
  PER_TOKEN,
  PER_GROUP,
  PER_CHANNEL_PER_GROUP,
  PER_TOKEN_PER_GROUP
};

}  // namespace jumar::vector

namespace AscendC {

// clang-format off
#define JUMAR_CONFIG(Name, NAME) \
  using Name##Config = jumar::vector::ReuseConfig; \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG{};
JUMAR_CONFIG(BitwiseAnd, BITWISE_AND) JUMAR_CONFIG(BitwiseOr, BITWISE_OR) JUMAR_CONFIG(BitwiseXor, BITWISE_XOR)
JUMAR_CONFIG(BitwiseNot, BITWISE_NOT) JUMAR_CONFIG(LogicalAnd, LOGICAL_AND) JUMAR_CONFIG(LogicalOr, LOGICAL_OR)
JUMAR_CONFIG(LogicalXor, LOGICAL_XOR) JUMAR_CONFIG(LogicalNot, LOGICAL_NOT) JUMAR_CONFIG(LogicalAnds, LOGICAL_ANDS)
JUMAR_CONFIG(LogicalOrs, LOGICAL_ORS) JUMAR_CONFIG(Clamp, CLAMP) JUMAR_CONFIG(Fma, FMA) JUMAR_CONFIG(IsNan, IS_NAN)
JUMAR_CONFIG(IsInf, IS_INF) JUMAR_CONFIG(Rint, RINT) JUMAR_CONFIG(SinCos, SINCOS)
#undef JUMAR_CONFIG

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
// clang-format on
struct CumSumConfig {
  bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
  CumSumAlgorithm algorithm{};
};
inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};
struct CumSumInfo {
  uint32_t outter = 0, inner = 0;
};

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
struct PhiloxRandomParams {
  uint32_t stride, row, column;
};

struct SumParams {
  uint32_t outter = 1, inner, n;
};
using MeanParams = SumParams;

namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
  constexpr SoftmaxConfig(bool checks = true, uint32_t rows = 0, uint32_t columns = 0,
                          SoftmaxMode layout = {})
      : isCheckTiling(checks), oriSrcM(rows), oriSrcK(columns), mode(layout) {}

  bool isCheckTiling;
  uint32_t oriSrcM, oriSrcK;
  SoftmaxMode mode;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};
struct SoftMaxShapeInfo {
  uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};
struct SoftMaxParams : SoftMaxShapeInfo {
  uint32_t loopCnt = 1, splitMeanCnt = 8;
  float alpha = 0.9375F;
};

struct LayerNormConfig {
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM{};
struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
inline constexpr NormalizeConfig NLCFG_NORM{};
struct LayerNormPara {
  uint32_t aLength, rLength, rLengthWithPadding;
};
using NormalizePara = LayerNormPara;
struct LayerNormGradShapeInfo {
  DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateConfig {
  bool isInplace = false;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG{};
struct WelfordUpdateParam {
  uint32_t rnLength, abLength, abComputeLength;
  float nRec;
};
struct WelfordFinalizeConfig {
  bool isCorrection = false;
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG{};
struct WelfordFinalizePara {
  uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
  float abRec, rRec, rRecWithCorrection;
};

using QuantizePolicy = jumar::vector::QuantizationPolicy;
using DequantizePolicy = QuantizePolicy;
using AntiQuantizePolicy = QuantizePolicy;
using AscendQuantPolicy = QuantizePolicy;
using AscendDeQuantPolicy = QuantizePolicy;
using AscendAntiQuantPolicy = QuantizePolicy;
struct QuantizeConfig {
  QuantizePolicy policy;
  bool hasOffset;
  RoundMode roundMode = RoundMode::CAST_RINT;
  int32_t kDim = 1;
};
struct DequantizeConfig {
  QuantizePolicy policy;
  bool hasOffset = false;
  int32_t kDim = 1;
};
using AntiQuantizeConfig = DequantizeConfig;
struct QuantizeParams {
  uint32_t m, n, groupSize = 0;
};
using DequantizeParams = QuantizeParams;
using AntiQuantizeParams = QuantizeParams;

struct AscendQuantConfig {
  constexpr AscendQuantConfig() : AscendQuantConfig(0, 0, 0, 0) {}
  constexpr AscendQuantConfig(uint32_t count, uint32_t offsets, uint32_t scales, uint32_t scratch,
                              bool offset = false, int32_t axis = 1, RoundMode mode = RoundMode::CAST_RINT)
      : calcCount(count),
        offsetCount(offsets),
        scaleCount(scales),
        workLocalSize(scratch),
        hasOffset(offset),
        kDim(axis),
        roundMode(mode) {}
  constexpr AscendQuantConfig(bool offset, int32_t axis, RoundMode mode = RoundMode::CAST_RINT)
      : AscendQuantConfig(0, 0, 0, 0, offset, axis, mode) {}

  uint32_t calcCount, offsetCount, scaleCount, workLocalSize;
  bool hasOffset;
  int32_t kDim;
  RoundMode roundMode;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{0, 0, 0, 0};
struct AscendDeQuantConfig {
  bool hasOffset;
  int32_t kDim = 1;
};
struct AscendAntiQuantConfig {
  bool hasOffset, isTranspose;
  int32_t kDim = 1;
};
struct AscendQuantParam {
  uint32_t m, n, calCount, groupSize = 0;
};
using AscendDeQuantParam = AscendQuantParam;
using AscendAntiQuantParam = AscendQuantParam;
enum class DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
  uint32_t m, n, calCount;
};
struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

inline constexpr SortConfig DEFAULT_SORT_CONFIG{};
inline constexpr TopKConfig defaultTopKConfig{};
struct TopKInfo {
  int32_t outter = 1, inner, n;
};

struct DropOutShapeInfo {
  uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
using SelectWithBytesMaskShapeInfo = DropOutShapeInfo;

struct PadParams {
  uint16_t leftPad = 0, rightPad = 0;
  int32_t padValue = 0;
};
struct UnPadParams {
  uint16_t leftPad = 0, rightPad = 0;
};
struct BroadcastTiling {
  uint32_t rank = 0;
};
template <class SrcLayout, class DstLayout>
struct TransDataParams {
  SrcLayout srcLayout;
  DstLayout dstLayout;
};

}  // namespace AscendC
