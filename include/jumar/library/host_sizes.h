// How much scratch space the routines that have no tiling want. The sizes are those of Jumar's own routines.
#pragma once

#include <algorithm>

#include "jumar/host/platform.h"
#include "jumar/library/host_call.h"

namespace jumar::host_tiling {

using Platform = platform_ascendc::PlatformAscendC;

inline Range element_wise(Call call, const ge::Shape& shape, uint32_t size, uint32_t sizes = kFloatSizes,
                          bool needs_scratch = true) {
  call.shape(shape).type_size(size, sizes);
  return needs_scratch ? for_elements(shape, size) : Range{};
}

inline Range fold(const char* api, const char* routine, const ge::Shape& shape, ge::DataType type,
                  AscendC::ReducePattern pattern, bool reuses_source) {
  Call(api)
      .shape(shape, 2, 2)
      .type_size(size_of(type), kAnySize)
      .type_for(routine, type)
      .require(pattern <= AscendC::ReducePattern::RA, "the pattern AR or RA");
  // The pages promise one size. This holds the source after its first halving.
  const uint32_t bytes = reuses_source ? 0 : abi::scratch::most(shape.GetShapeSize() * size_of(type) / 8);
  return {bytes, bytes};
}

inline Call power(const char* api, bool of_integers, uint32_t size) {
  const DataType integer = size == 1 ? DataType::Int8 : size == 2 ? DataType::Int16 : DataType::Int32;
  return Call(api)
      .type_size(size, of_integers ? 1 | 2 | 4 : kFloatSizes)
      .require(!of_integers || abi::routine_takes("Power", integer), "integers that Power has on this chip");
}

inline Range selection(const char* api, const ge::Shape& first, const ge::Shape& second, uint32_t size,
                       const ge::Shape& mask, uint32_t mask_size) {
  const ge::Shape& source = first.GetShapeSize() > second.GetShapeSize() ? first : second;
  Call(api)
      .shape(first)
      .shape(second)
      .shape(mask)
      .type_size(size)
      .type_size(mask_size, 1 | 2 | 4)
      .require(std::min(first.GetShapeSize(), second.GetShapeSize()) == 1, "the shape {1} for its scalar")
      .require(extent_from_end(mask, 0) >= extent_from_end(source, 0),
               "a mask whose last axis is at least the source's");
  return for_elements(source);
}

inline Range anti_quantization(const char* api, const char* routine, const ge::Shape& shape,
                               const ge::Shape& scales, ge::DataType from, ge::DataType to) {
  Call(api)
      .shape(shape)
      .shape(scales, 0)
      .type_size(size_of(from), 1)
      .type_size(size_of(to))
      .require(abi::routine_gives(routine, type_of(to), type_of(from)),
               "types that its routine has on this chip");
  return {for_elements(shape).most, to == ge::DT_BF16 ? for_elements(shape).least : 0};
}

}  // namespace jumar::host_tiling

// These only stamp out names. `rules` goes on from a Call. The last argument is the parameter, if any, that
// comes before the usual ones.
#define JUMAR_RANGE(Function, sizes, needsScratch, rules, ...)                                        \
  inline void Function(__VA_ARGS__ const ge::Shape& srcShape, uint32_t typeSize,                      \
                       [[maybe_unused]] bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) { \
    jtile::element_wise(jtile::Call(#Function) rules, srcShape, typeSize, sizes, needsScratch)        \
        .give(maxValue, minValue);                                                                    \
  }
#define JUMAR_FACTORS(Function, sizes, needsScratch, rules, ...)                                        \
  inline void Function(__VA_ARGS__ uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuf) { \
    jtile::Call(#Function) rules.type_size(typeSize, sizes)                                             \
        .give_factors(needsScratch, typeSize, maxLiveNodeCount, extraBuf);                              \
  }
#define JUMAR_SIZES(Name, ...)                       \
  JUMAR_RANGE(Get##Name##MaxMinTmpSize, __VA_ARGS__) \
  JUMAR_FACTORS(Get##Name##TmpBufferFactorSize, __VA_ARGS__)
#define JUMAR_MATH(Name) JUMAR_SIZES(Name, jtile::kFloatSizes, true, , )
#define JUMAR_PLATFORM_MATH(Name) JUMAR_SIZES(Name, jtile::kFloatSizes, true, , const jtile::Platform&, )
#define JUMAR_LOGIC(Name) JUMAR_SIZES(Name, jtile::kAnySize, false, , const jtile::Platform&, )
#define JUMAR_WAVE(Name, rules, ...)                                       \
  JUMAR_RANGE(Get##Name##MaxMinTmpSize, jtile::kFloatSizes, true,          \
              rules.reuse_of_floats(isReuseSource, typeSize), __VA_ARGS__) \
  JUMAR_FACTORS(Get##Name##TmpBufferFactorSize, jtile::kFloatSizes, true, rules, __VA_ARGS__)
#define JUMAR_CONFIGURED_WAVE(Name)                                                                   \
  JUMAR_WAVE(Name, , )                                                                                \
  JUMAR_WAVE(Name, .newer_library(config.algo != Name##Algo{}, "the default algorithm on this chip"), \
             const Name##Config& config, )
#define JUMAR_FOLD(Name)                                                                                  \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& srcShape, ge::DataType dataType,                  \
                                       ReducePattern pattern, bool /*isSrcInnerPad*/, bool isReuseSource, \
                                       uint32_t& maxValue, uint32_t& minValue) {                          \
    jtile::fold(__func__, #Name, srcShape, dataType, pattern, isReuseSource).give(maxValue, minValue);    \
  }
// The three functions of a routine that can also be asked for one size at a time.
#define JUMAR_LIST(...) __VA_ARGS__
#define JUMAR_BOUNDS(Name, parameters, range)                                                           \
  inline uint32_t Get##Name##MaxTmpSize parameters { return range.most; }                               \
  inline uint32_t Get##Name##MinTmpSize parameters { return range.least; }                              \
  inline void Get##Name##MaxMinTmpSize(JUMAR_LIST parameters, uint32_t& maxValue, uint32_t& minValue) { \
    range.give(maxValue, minValue);                                                                     \
  }
#define JUMAR_SELECT(Name)                                                                    \
  JUMAR_BOUNDS(Name,                                                                          \
               (const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize, \
                const ge::Shape& maskShape, uint32_t maskTypeSize, bool /*isReuseMask*/),     \
               jtile::selection(__func__, src0Shape, src1Shape, srcTypeSize, maskShape, maskTypeSize))
#define JUMAR_QUANTIZATION(Name, sizes)                                                                  \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue, \
                                       uint32_t& minValue) {                                             \
    jtile::element_wise(jtile::Call(__func__), srcShape, typeSize, sizes).give(maxValue, minValue);      \
  }

namespace AscendC {

namespace jtile = jumar::host_tiling;
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

// clang-format off
JUMAR_MATH(Acos) JUMAR_MATH(Acosh) JUMAR_MATH(Asin) JUMAR_MATH(Asinh) JUMAR_MATH(Atan) JUMAR_MATH(Atanh)
JUMAR_MATH(Axpy) JUMAR_MATH(Ceil) JUMAR_MATH(Cosh) JUMAR_MATH(Digamma) JUMAR_MATH(Erf)
JUMAR_MATH(Erfc) JUMAR_MATH(Floor) JUMAR_MATH(Fmod) JUMAR_MATH(Frac) JUMAR_MATH(GeGLU) JUMAR_MATH(Hypot)
JUMAR_MATH(Lgamma) JUMAR_MATH(Sinh) JUMAR_MATH(Tan) JUMAR_MATH(Tanh) JUMAR_MATH(Trunc)
JUMAR_PLATFORM_MATH(Fma) JUMAR_PLATFORM_MATH(IsInf) JUMAR_PLATFORM_MATH(IsNan) JUMAR_PLATFORM_MATH(Rint)
JUMAR_PLATFORM_MATH(Round)
JUMAR_LOGIC(BitwiseAnd) JUMAR_LOGIC(BitwiseNot) JUMAR_LOGIC(BitwiseOr) JUMAR_LOGIC(BitwiseXor)
JUMAR_LOGIC(LogicalAnd) JUMAR_LOGIC(LogicalAnds) JUMAR_LOGIC(LogicalNot) JUMAR_LOGIC(LogicalOr)
JUMAR_LOGIC(LogicalOrs) JUMAR_LOGIC(LogicalXor) JUMAR_LOGIC(Where)
JUMAR_CONFIGURED_WAVE(Cos) JUMAR_CONFIGURED_WAVE(Sin) JUMAR_WAVE(SinCos, , const jtile::Platform&, )
JUMAR_SIZES(Clamp, jtile::kAnySize, true, .size_for(jumar::abi::host_chip_has_newer_library() ? "Clamp" : "ClampMax", typeSize), )
JUMAR_SIZES(Sign, jtile::kAnySize, true, .size_for("Sign", typeSize), )
JUMAR_SIZES(Xor, 2, true, , )
JUMAR_SIZES(Log, jtile::kFloatSizes, false, , )
JUMAR_SIZES(Log10, jtile::kFloatSizes, false, , )
JUMAR_SIZES(Log2, jtile::kFloatSizes, typeSize == 2, , )
JUMAR_RANGE(GetReGluMaxMinTmpSize, jtile::kFloatSizes, true, , )
JUMAR_RANGE(GetSigmoidMaxMinTmpSize, jtile::kFloatSizes, true, , )
JUMAR_RANGE(GetSiluTmpSize, jtile::kFloatSizes, false, , )
JUMAR_RANGE(GetSwishTmpSize, jtile::kFloatSizes, false, , )
JUMAR_RANGE(GetWelfordFinalizeMaxMinTmpSize, 4, true, , )
JUMAR_FACTORS(GetExpTmpBufferFactorSize, jtile::kFloatSizes, true, , )
JUMAR_FACTORS(GetMeanTmpBufferFactorSize, jtile::kFloatSizes, true, , )
JUMAR_FACTORS(GetSwiGLUTmpBufferFactorSize, jtile::kFloatSizes, true, , )
JUMAR_FOLD(ReduceSum) JUMAR_FOLD(ReduceMean) JUMAR_FOLD(ReduceProd)
JUMAR_FOLD(ReduceMax) JUMAR_FOLD(ReduceMin)
JUMAR_FOLD(ReduceAny) JUMAR_FOLD(ReduceAll)
JUMAR_SELECT(Select) JUMAR_SELECT(SelectWithBytesMask)
JUMAR_QUANTIZATION(Quantize, jtile::kFloatSizes) JUMAR_QUANTIZATION(AscendQuant, jtile::kFloatSizes)
JUMAR_QUANTIZATION(Dequantize, 4) JUMAR_QUANTIZATION(AscendDequant, 4)
JUMAR_BOUNDS(Gelu, (const ge::Shape& srcShape, uint32_t typeSize), jtile::element_wise(jtile::Call(__func__), srcShape, typeSize))
JUMAR_BOUNDS(DropOut, (const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/),
             jtile::element_wise(jtile::Call(__func__), srcShape, typeSize))
JUMAR_BOUNDS(AscendAntiQuant, (const ge::Shape& srcShape, const ge::Shape& scaleShape, bool /*isTranspose*/,
                               ge::DataType inputDataType, ge::DataType outputDataType),
             jtile::anti_quantization(__func__, "AscendAntiQuant", srcShape, scaleShape, inputDataType, outputDataType))

inline bool GetExpMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                uint32_t& maxValue, uint32_t& minValue) {
  // clang-format on
  return jtile::Call(__func__, jtile::kMayRefuse)
      .shape(srcShape)
      .type_size(typeSize)
      .give(jtile::for_elements(srcShape), maxValue, minValue);
}
inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                   uint32_t& minValue, bool /*isReuseSource*/) {
  jtile::element_wise(jtile::Call(__func__), srcShape, typeSize).give(maxValue, minValue);
}
// A scalar has the shape {1}, or no axes.
inline void GetPowerMaxMinTmpSize(const ge::Shape& srcShape1, const ge::Shape& srcShape2, bool typeIsInt,
                                  uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue,
                                  uint32_t& minValue) {
  const ge::Shape& larger = srcShape1.GetShapeSize() > srcShape2.GetShapeSize() ? srcShape1 : srcShape2;
  jtile::power(__func__, typeIsInt, typeSize)
      .shape(larger)
      .give(jtile::for_elements(larger), maxValue, minValue);
}
inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt,
                                        uint32_t typeSize, uint32_t& maxLiveNodeCount,
                                        uint32_t& extraBuffer) {
  jtile::power(__func__, typeIsInt, typeSize)
      .require(baseIsTensor || expIsTensor, "a base or an exponent that is a tensor")
      .give_factors(true, typeSize, maxLiveNodeCount, extraBuffer);
}
inline void GetCumSumMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isLastAxis*/,
                                   bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue) {
  jtile::Call(__func__)
      .shape(srcShape, 2, 2)
      .type_size(typeSize)
      .give(jtile::for_elements(srcShape), maxValue, minValue);
}
inline void GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) {
  maxValue = minValue = 0;
}

inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxSize,
                                uint32_t& minSize) {
  jtile::Call(__func__).length(n).type_size(typeSize);
  maxSize = minSize = jumar::abi::scratch::for_partial_sums(n, typeSize);
}
inline void GetReduceXorSumMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                         uint32_t& maxValue, uint32_t& minValue) {
  maxValue = minValue = jtile::element_wise(jtile::Call(__func__), srcShape, typeSize, 2).most;
}
inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize,
                                 bool /*isReuseSource*/, uint32_t& maxSize, uint32_t& minSize) {
  jtile::Call(__func__)
      .length(n)
      .type_size(srcTypeSize)
      .type_size(accTypeSize)
      .require(accTypeSize >= srcTypeSize, "an `accType` that is no narrower than the source");
  maxSize = minSize = jumar::abi::scratch::for_partial_sums(n, accTypeSize);
}

// The narrowest source of a quantisation is a half, and that of its inverse a word or a byte.
inline void GetQuantizeTmpBufferFactorSize(uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
  jtile::Call(__func__).give_factors(true, 2, maxLiveNodeCount, extraBuf);
}
inline void GetAscendQuantTmpBufferFactorSize(uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
  GetQuantizeTmpBufferFactorSize(maxLiveNodeCount, extraBuf);
}
inline void GetDequantizeTmpBufferFactorSize(const ge::Shape& srcShape, uint32_t& maxLiveNodeCount,
                                             uint32_t& extraBuf) {
  jtile::Call(__func__).shape(srcShape).give_factors(true, 4, maxLiveNodeCount, extraBuf);
}
inline void GetAscendDequantTmpBufferFactorSize(const ge::Shape& srcShape, uint32_t& maxLiveNodeCount,
                                                uint32_t& extraBuf) {
  jtile::Call(__func__).shape(srcShape).give_factors(true, 4, maxLiveNodeCount, extraBuf);
}
inline void GetAntiQuantizeMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                         bool isTranspose, ge::DataType inputDataType,
                                         ge::DataType outputDataType, uint32_t& maxValue,
                                         uint32_t& minValue) {
  jtile::Call(__func__).require(!isTranspose, "`isTranspose` to be false");
  jtile::anti_quantization(__func__, "AntiQuantize", srcShape, scaleShape, inputDataType, outputDataType)
      .give(maxValue, minValue);
}
inline void GetAntiQuantizeTmpBufferFactorSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                               ge::DataType inputDataType, ge::DataType outputDataType,
                                               uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
  jtile::anti_quantization(__func__, "AntiQuantize", srcShape, scaleShape, inputDataType, outputDataType);
  jtile::Call(__func__).give_factors(true, 1, maxLiveNodeCount, extraBuf);
}
inline void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape& srcShape, const ge::Shape& scaleShape,
                                                  bool /*isTranspose*/, ge::DataType inputDataType,
                                                  ge::DataType outputDataType, uint32_t& maxLiveNodeCount,
                                                  uint32_t& extraBuf) {
  jtile::anti_quantization(__func__, "AscendAntiQuant", srcShape, scaleShape, inputDataType, outputDataType);
  jtile::Call(__func__).give_factors(true, 1, maxLiveNodeCount, extraBuf);
}

inline void GetBroadCastMaxMinTmpSize(const jtile::Platform&, const ge::Shape& srcShape,
                                      const ge::Shape& dstShape, uint32_t typeSize, bool /*isReuseSource*/,
                                      uint32_t& maxValue, uint32_t& minValue) {
  jtile::Call call(__func__);
  call.shape(srcShape, 1, 9)
      .shape(dstShape, srcShape.GetDimNum(), srcShape.GetDimNum())
      .type_size(typeSize, jtile::kAnySize)
      .size_for("Broadcast", typeSize)
      .newer_library(srcShape.GetDimNum() > 2, "shapes of 1 or 2 axes on this chip");
  for (size_t axis = 0; axis < srcShape.GetDimNum(); ++axis)
    call.require(srcShape.GetDim(axis) == 1 || srcShape.GetDim(axis) == dstShape.GetDim(axis),
                 "each axis of the source to be 1, or as long as the result's");
  const uint32_t least = jumar::abi::scratch::least(1);
  call.give({least, least}, maxValue, minValue);
}
inline bool GetTransDataMaxMinTmpSize(const jtile::Platform&, const ge::Shape& srcShape,
                                      const ge::Shape& dstShape, ge::DataType dataType,
                                      const TransDataConfig& config, uint32_t& maxValue, uint32_t& minValue) {
  const auto rank = [](DataFormat format) -> size_t {
    return format == DataFormat::NCDHW ? 5 : format == DataFormat::NDC1HWC0 ? 6 : 7;
  };
  const uint32_t least = jumar::abi::scratch::least(1);
  const bool to_blocked = config.srcFormat == DataFormat::NCDHW;
  int64_t plain[7], blocked[7];
  for (size_t axis = 0; axis < 7; ++axis) {
    plain[axis] = (to_blocked ? srcShape : dstShape).GetDim(axis);
    blocked[axis] = (to_blocked ? dstShape : srcShape).GetDim(axis);
  }
  const bool fractal = (to_blocked ? config.dstFormat : config.srcFormat) == DataFormat::FRACTAL_Z_3D;
  return jtile::Call(__func__, jtile::kMayRefuse)
      .require(jumar::converts_volumes(config), "formats that TransData has")
      .shape(srcShape, rank(config.srcFormat), rank(config.srcFormat))
      .shape(dstShape, rank(config.dstFormat), rank(config.dstFormat))
      .require(jumar::is_same_volume(plain, blocked, fractal), "two shapes of one tensor")
      .require(dataType == ge::DT_FLOAT || jtile::size_of(dataType) == 2, "float, or a type of 16 bits")
      .give({least, least}, maxValue, minValue);
}

// A record is 8 bytes, or on dav-2002 a proposal of 8 elements.
inline uint32_t GetConcatTmpSize(const jtile::Platform& platform, uint32_t elemCount, uint32_t dataTypeSize) {
  jtile::Call(__func__).type_size(dataTypeSize);
  return platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND310P ? elemCount * 8 * dataTypeSize
                                                                              : 0;
}
inline uint32_t GetSortTmpSize(const jtile::Platform& platform, uint32_t elemCount, uint32_t dataTypeSize) {
  jtile::Call(__func__).type_size(dataTypeSize);
  return elemCount * 8 *
         (platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND310P ? dataTypeSize : 1);
}
inline void GetSortMaxMinTmpSize(const ge::Shape& srcShape, ge::DataType valueType, ge::DataType indexType,
                                 bool /*isReuseSource*/, const SortConfig& config, uint32_t& maxValue,
                                 uint32_t& minValue) {
  const bool merges = config.type == SortType::MERGE_SORT;
  jtile::Call(__func__)
      .shape(srcShape)
      .type_size(jtile::size_of(valueType), jtile::kAnySize)
      .type_for(merges ? "Sort" : "SortByCount", valueType)
      .require(!config.hasDstIndex || indexType == ge::DT_UINT32 ||
                   (!merges &&
                    (indexType == ge::DT_INT32 || indexType == ge::DT_INT64 || indexType == ge::DT_UINT64)),
               "a type of index that its algorithm has")
      .require(config.hasDstIndex || !config.hasSrcIndex, "`hasDstIndex` with `hasSrcIndex`");
  maxValue = minValue = jumar::abi::scratch::for_sort(srcShape.GetShapeSize());
}

}  // namespace AscendC

#undef JUMAR_QUANTIZATION
#undef JUMAR_SELECT
#undef JUMAR_BOUNDS
#undef JUMAR_LIST
#undef JUMAR_FOLD
#undef JUMAR_CONFIGURED_WAVE
#undef JUMAR_WAVE
#undef JUMAR_LOGIC
#undef JUMAR_PLATFORM_MATH
#undef JUMAR_MATH
#undef JUMAR_SIZES
#undef JUMAR_FACTORS
#undef JUMAR_RANGE
