// The host functions of the routines that have a tiling. They fill in only its shapes, which is all that
// Jumar's routines read.
#pragma once

#include <cstring>

#include "jumar/library/host_sizes.h"
#include "jumar/operator/tiling_data.h"

// Kernels already have these structs, so their fields need not be registered, which is slow to compile.
#pragma push_macro("JUMAR_TILING_FIELD")
#undef JUMAR_TILING_FIELD
#define JUMAR_TILING_FIELD(...)
namespace optiling {
#define JUMAR_WORD(name) TILING_DATA_FIELD_DEF(uint32_t, name)
#define JUMAR_STRUCT(Name, FIELDS) \
  BEGIN_TILING_DATA_DEF(Name) FIELDS(JUMAR_WORD, TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF
JUMAR_LIBRARY_TILINGS(JUMAR_STRUCT)
#undef JUMAR_STRUCT
#undef JUMAR_WORD
}  // namespace optiling
#pragma pop_macro("JUMAR_TILING_FIELD")

namespace jumar::host_tiling {

// A parameter that takes the kernel's struct or the host's class, which have one layout.
template <class Plain, class Host>
class Either {
 public:
  Either(Plain& tiling) : tiling_(&tiling) {}
  Either(Host& tiling) : tiling_(&tiling) {}

  void store(const Plain& plain) const {
    static_assert(sizeof(Host) >= sizeof(Plain));
    std::memcpy(tiling_, &plain, sizeof plain);
  }
  Plain load() const {
    Plain plain;
    std::memcpy(static_cast<void*>(&plain), tiling_, sizeof plain);
    return plain;
  }

 private:
  void* tiling_;
};
#define JUMAR_EITHER(Name, FIELDS) using Name = Either<AscendC::tiling::Name, optiling::Name>;
JUMAR_LIBRARY_TILINGS(JUMAR_EITHER)
#undef JUMAR_EITHER

inline uint32_t rows_of(const ge::Shape& shape) {
  const uint32_t columns = extent_from_end(shape, 0);
  return columns == 0 ? 0 : static_cast<uint32_t>(shape.GetShapeSize() / columns);
}

inline Call softmax_call(const char* api, uint32_t size, uint32_t statistic_size) {
  return Call(api)
      .type_size(size)
      .type_size(statistic_size)
      .require(statistic_size >= size, "statistics that are no narrower than the source");
}

inline Range softmax_range(const char* api, const ge::Shape& shape, uint32_t size,
                           uint32_t statistic_size = 4) {
  softmax_call(api, size, statistic_size).shape(shape);
  return for_rows(shape);
}

template <class Plain, class Host>
void tile_softmax(Call call, const ge::Shape& shape, uint32_t statistic_size, uint32_t bytes,
                  Either<Plain, Host> tiling, bool packed = false) {
  call.shape(shape).type_size(statistic_size).room(bytes, for_rows(shape));
  const uint32_t k = extent_from_end(shape, 0), m = rows_of(shape),
                 lanes = packed ? 1 : 32 / std::max(statistic_size, 1U);
  tiling.store({m, k, m * k, m, lanes, m * lanes, m, k, m * k, m, lanes, m * lanes, 1});
}

// `shape` starts with [B, S, H].
inline Range norm_range(const ge::Shape& shape) {
  return for_rows(shape.GetDim(0) * shape.GetDim(1) * shape.GetDim(2), shape.GetDim(2));
}

template <class Plain, class Host>
bool tile_rows(Call call, const ge::Shape& shape, uint32_t original_length, uint32_t size,
               Either<Plain, Host> tiling) {
  Plain plain;
  plain.bLength = extent(shape, 0);
  plain.sLength = extent(shape, 1);
  plain.hLength = extent(shape, 2);
  plain.originalHLength = original_length;
  tiling.store(plain);
  call.type_size(size)
      .whole_blocks(plain.hLength, size)
      .require(original_length > 0 && original_length <= plain.hLength, "an original H from 1 to H");
  return static_cast<bool>(call);
}

// `shape` is [B, S, H, original H].
inline Call layer_norm_call(const char* api, const ge::Shape& shape) {
  return Call(api)
      .shape(shape, 3, 4)
      .expect(extent(shape, 2) == extent_from_end(shape, 0),
              "a storageHLength that equals its originHLength");
}

template <class Plain, class Host>
void tile_layer_norm(const char* api, const ge::Shape& shape, uint64_t bytes, const Range& range,
                     uint32_t size, Either<Plain, Host> tiling) {
  tile_rows(layer_norm_call(api, shape).room(bytes, range), shape, extent_from_end(shape, 0), size, tiling);
}

inline Call padded_rows(const char* api, const ge::Shape& shape, const ge::Shape& original, uint32_t bytes,
                        bool basic_block) {
  return Call(api, kMayRefuse)
      .shape(shape, 3, 3)
      .shape(original, 3, 3)
      .require(rows_of(shape) == rows_of(original), "the same B and S in both shapes")
      .room(bytes, norm_range(shape))
      .basic_block(basic_block, rows_of(shape), extent(shape, 2))
      .require(!basic_block || extent(shape, 2) == extent(original, 2), "no padding in a basic block");
}

inline Call batch(const char* api, const ge::Shape& shape, const ge::Shape& original, uint32_t size,
                  bool basic_block) {
  const int64_t features = shape.GetDim(1) * shape.GetDim(2);
  return Call(api, kMayRefuse)
      .shape(shape, 3, 3)
      .shape(original, 3, 3)
      .type_size(size)
      .whole_blocks(features, size)
      .basic_block(basic_block, original.GetDim(0), features);
}

inline Call groups(const char* api, const ge::Shape& shape, uint32_t size, uint32_t count) {
  return Call(api)
      .shape(shape, 4, 4)
      .type_size(size)
      .require(count != 0 && shape.GetDim(1) % count == 0, "a `groupNum` that divides C");
}

inline Call transposition(const char* api, const ge::Shape& shape, uint32_t size, uint32_t scenario) {
  const bool of_heads = scenario < 7, of_planes = scenario == 14 || scenario == 15;
  return Call(api)
      .require((scenario >= 1 && scenario <= 7) || (scenario >= 13 && scenario <= 16),
               "a `transposeTypeIn` from 1 to 7, or from 13 to 16")
      .newer_library(scenario > 7, "a `transposeTypeIn` from 1 to 7 on this chip")
      .shape(shape,
             of_heads    ? 4
             : of_planes ? 3
                         : 2,
             of_heads                      ? 4
             : of_planes || scenario == 13 ? 3
                                           : 2)
      .type_size(size, scenario <= 7    ? kFloatSizes
                       : scenario == 16 ? 1
                                        : 1 | 2 | 4)
      .require((scenario != 7 && scenario != 16) || shape.GetDim(0) % 16 == 0,
               "an H that is a multiple of 16")
      .require(scenario != 7 || shape.GetDim(1) % 16 == 0, "a W that is a multiple of 16");
}
// Only the scenarios of NZ matrices go through the scratch space.
inline Range transposition_range(uint32_t scenario) {
  return scenario < 7 ? Range{abi::scratch::least(1), abi::scratch::least(1)} : Range{};
}

inline Call ranking(const char* api, int32_t inner, int32_t outter, AscendC::TopKMode mode) {
  return Call(api, kMayRefuse)
      .length(inner)
      .length(outter)
      .require(inner % 32 == 0 && (mode == AscendC::TopKMode::TOPK_NORMAL || inner == 32),
               "an `inner` that its mode has");
}
inline Range ranking_range(int32_t inner) {
  return {abi::scratch::for_top_k(inner), abi::scratch::for_top_k(inner)};
}

}  // namespace jumar::host_tiling

#define JUMAR_SOFTMAX_BOUNDS(Name, statisticSize, ...)                                                   \
  inline uint32_t Get##Name##MaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, __VA_ARGS__) { \
    return jtile::softmax_range(__func__, srcShape, dataTypeSize, statisticSize).most;                   \
  }                                                                                                      \
  inline uint32_t Get##Name##MinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, __VA_ARGS__) { \
    return jtile::softmax_range(__func__, srcShape, dataTypeSize, statisticSize).least;                  \
  }

namespace AscendC {

JUMAR_SOFTMAX_BOUNDS(SoftMax, dataTypeSize, bool /*isReuseSource*/)
JUMAR_SOFTMAX_BOUNDS(LogSoftMax, dataTypeSize, bool /*isReuseSource*/)
JUMAR_SOFTMAX_BOUNDS(SoftMaxFlash, dataTypeSize, bool /*isUpdate*/, bool /*isReuseSource*/)
JUMAR_SOFTMAX_BOUNDS(SoftMaxGrad, dataTypeSize, bool /*isFront*/, bool /*isReuseSource*/)
JUMAR_SOFTMAX_BOUNDS(SoftMaxFlashV2, dataTypeSize2, uint32_t dataTypeSize2, bool /*isUpdate*/,
                     bool /*isBasicBlock*/ = false, bool /*isFlashOutputBrc*/ = false)

inline void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize1,
                                           uint32_t dataTypeSize2, uint32_t& maxValue, uint32_t& minValue,
                                           bool /*isUpdate*/, bool isBasicBlock = false) {
  jtile::Call(__func__)
      .shape(srcShape)
      .type_size(dataTypeSize1, 2)
      .type_size(dataTypeSize2, 4)
      .require(!isBasicBlock, "`isBasicBlock` to be false")
      .give(jtile::for_rows(srcShape), maxValue, minValue);
}

inline void SoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                              jtile::SoftMaxTiling tiling) {
  jtile::tile_softmax(jtile::Call(__func__), srcShape, dataTypeSize, localWorkSpaceSize, tiling);
}
inline void LogSoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                 uint32_t localWorkSpaceSize, jtile::LogSoftMaxTiling tiling) {
  jtile::tile_softmax(jtile::Call(__func__), srcShape, dataTypeSize, localWorkSpaceSize, tiling);
}
inline void SoftMaxFlashTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                   uint32_t localWorkSpaceSize, jtile::SoftMaxTiling tiling,
                                   bool /*isUpdate*/ = false) {
  jtile::tile_softmax(jtile::Call(__func__), srcShape, dataTypeSize, localWorkSpaceSize, tiling);
}
inline void SoftMaxGradTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                  uint32_t localWorkSpaceSize, jtile::SoftMaxTiling tiling,
                                  bool /*isFront*/ = false) {
  jtile::tile_softmax(jtile::Call(__func__), srcShape, dataTypeSize, localWorkSpaceSize, tiling);
}
inline void SoftMaxFlashV2TilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize1,
                                     uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                     jtile::SoftMaxTiling tiling, bool /*isUpdate*/,
                                     bool isBasicBlock = false, bool isFlashOutputBrc = false) {
  const bool is_basic =
      jumar::abi::scratch::is_basic_block(jtile::rows_of(srcShape), jtile::extent_from_end(srcShape, 0));
  jtile::tile_softmax(jtile::softmax_call(__func__, dataTypeSize1, dataTypeSize2)
                          .expect(!isBasicBlock || is_basic, "the shape of a basic block for `isBasicBlock`"),
                      srcShape, dataTypeSize2, localWorkSpaceSize, tiling, isFlashOutputBrc);
}
inline void SoftMaxFlashV3TilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize1,
                                     uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                     jtile::SoftMaxTiling tiling, bool /*isUpdate*/,
                                     bool isBasicBlock = false) {
  jtile::tile_softmax(jtile::Call(__func__)
                          .type_size(dataTypeSize1, 2)
                          .type_size(dataTypeSize2, 4)
                          .require(!isBasicBlock, "`isBasicBlock` to be false"),
                      srcShape, dataTypeSize2, localWorkSpaceSize, tiling);
}
inline bool IsBasicBlockInSoftMax(jtile::SoftMaxTiling tiling, uint32_t dataTypeSize = 2) {
  const ::SoftMaxTiling plain = tiling.load();
  return jumar::abi::scratch::is_basic_block(plain.splitM, plain.splitK) &&
         plain.splitK * dataTypeSize >= 256;
}

inline void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                      uint32_t& maxValue, uint32_t& minValue) {
  jtile::layer_norm_call(__func__, srcShape)
      .type_size(typeSize)
      .give(jtile::norm_range(srcShape), maxValue, minValue);
}
inline void GetLayerNormGradMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                          bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue) {
  jtile::layer_norm_call(__func__, srcShape)
      .type_size(typeSize)
      .give(jtile::norm_range(srcShape), maxValue, minValue);
}
inline void GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                              bool /*isReuseSource*/, uint32_t& maxValue,
                                              uint32_t& minValue) {
  jtile::layer_norm_call(__func__, srcShape)
      .type_size(typeSize)
      .give({jtile::norm_range(srcShape).most, jumar::abi::scratch::least(1)}, maxValue, minValue);
}
inline void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                     bool /*isReuseSource*/, jtile::LayerNormTiling tiling) {
  jtile::tile_layer_norm(__func__, srcShape, stackBufferSize, jtile::norm_range(srcShape), typeSize, tiling);
}
inline void GetLayerNormNDTillingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                      bool /*isReuseSource*/, jtile::LayerNormTiling tiling) {
  jtile::tile_layer_norm(__func__, srcShape, stackBufferSize, jtile::norm_range(srcShape), typeSize, tiling);
}
// The manual counts the space of the gradients in elements.
inline void GetLayerNormGradNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                         uint32_t typeSize, bool /*isReuseSource*/,
                                         jtile::LayerNormGradTiling tiling) {
  jtile::tile_layer_norm(__func__, srcShape, stackBufferSize * sizeof(float), jtile::norm_range(srcShape),
                         typeSize, tiling);
}
inline void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                             uint32_t typeSize, bool /*isReuseSource*/,
                                             jtile::LayerNormGradBetaTiling tiling) {
  jtile::tile_layer_norm(__func__, srcShape, stackBufferSize * sizeof(float), jtile::for_elements(srcShape),
                         typeSize, tiling);
}

// These take the shape [A, R].
inline void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                      bool /*isComputeRstd*/, bool isOnlyOutput, uint32_t& maxValue,
                                      uint32_t& minValue) {
  jtile::Call(__func__)
      .shape(srcShape, 2, 2)
      .type_size(typeSize)
      .require(!isOnlyOutput, "`isOnlyOutput` to be false")
      .give(jtile::for_rows(srcShape), maxValue, minValue);
}
inline void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                     bool /*isReuseSource*/, bool /*isComputeRstd*/,
                                     jtile::LayerNormSeparateTiling tiling) {
  jtile::Call(__func__)
      .shape(srcShape, 2, 2)
      .type_size(typeSize)
      .room(stackBufferSize, jtile::for_rows(srcShape));
  tiling.store({jtile::extent(srcShape, 0), jtile::extent(srcShape, 1)});
}
inline void GetNormalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSizeU, uint32_t typeSizeT,
                                      bool /*isReuseSource*/, bool isComputeRstd, bool isOnlyOutput,
                                      uint32_t& maxValue, uint32_t& minValue) {
  jtile::Call(__func__)
      .shape(srcShape, 2, 2)
      .type_size(typeSizeU)
      .type_size(typeSizeT)
      .require(typeSizeU >= typeSizeT, "a gamma and a beta that are no narrower than the source")
      .require(isComputeRstd && !isOnlyOutput, "`isComputeRstd` to be true, and `isOnlyOutput` false")
      .give(jtile::for_elements(srcShape), maxValue, minValue);
}
inline void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSizeT, uint32_t typeSizeU,
                                          bool /*isReuseSource*/, bool /*isInplace*/, uint32_t& maxValue,
                                          uint32_t& minValue) {
  jtile::Call(__func__)
      .shape(srcShape, 2, 2)
      .type_size(typeSizeT)
      .type_size(typeSizeU, 4)
      .give(jtile::for_elements(srcShape), maxValue, minValue);
}

inline bool GetDeepNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                     bool isBasicBlock, uint32_t& maxValue, uint32_t& minValue) {
  return jtile::padded_rows(__func__, srcShape, srcShape, UINT32_MAX, isBasicBlock)
      .type_size(typeSize)
      .give(jtile::norm_range(srcShape), maxValue, minValue);
}
inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                    uint32_t& minValue, bool isBasicBlock = false) {
  return GetDeepNormMaxMinTmpSize(srcShape, typeSize, false, isBasicBlock, maxValue, minValue);
}
inline bool GetDeepNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                  uint32_t stackBufferSize, uint32_t typeSize, bool /*isReuseSource*/,
                                  bool isBasicBlock, jtile::DeepNormTiling tiling) {
  return jtile::tile_rows(
      jtile::padded_rows(__func__, srcShape, originSrcShape, stackBufferSize, isBasicBlock), srcShape,
      jtile::extent(originSrcShape, 2), typeSize, tiling);
}
inline bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                 uint32_t stackBufferByteSize, uint32_t typeSize, jtile::RmsNormTiling tiling,
                                 bool isBasicBlock = false) {
  return jtile::tile_rows(
      jtile::padded_rows(__func__, srcShape, originSrcShape, stackBufferByteSize, isBasicBlock), srcShape,
      jtile::extent(originSrcShape, 2), typeSize, tiling);
}

inline bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                      uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue,
                                      uint32_t& minValue, bool isBasicBlock = false) {
  return jtile::batch(__func__, srcShape, originSrcShape, typeSize, isBasicBlock)
      .give(jtile::for_elements(srcShape), maxValue, minValue);
}
inline bool GetBatchNormNDTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                     uint32_t stackBufferByteSize, uint32_t typeSize, bool /*isReuseSource*/,
                                     jtile::BatchNormTiling tiling, bool isBasicBlock = false) {
  tiling.store({jtile::extent(originSrcShape, 0), jtile::extent(srcShape, 1) * jtile::extent(srcShape, 2)});
  return static_cast<bool>(jtile::batch(__func__, srcShape, originSrcShape, typeSize, isBasicBlock)
                               .room(stackBufferByteSize, jtile::for_elements(srcShape)));
}

inline void GetGroupNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                      uint32_t groupNum, uint32_t& maxValue, uint32_t& minValue) {
  jtile::groups(__func__, srcShape, typeSize, groupNum)
      .give(jtile::for_elements(srcShape), maxValue, minValue);
}
inline void GetGroupNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                     bool /*isReuseSource*/, uint32_t groupNum,
                                     jtile::GroupNormTiling tiling) {
  jtile::groups(__func__, srcShape, typeSize, groupNum).room(stackBufferSize, jtile::for_elements(srcShape));
  const uint32_t channels = jtile::extent(srcShape, 1),
                 area = jtile::extent(srcShape, 2) * jtile::extent(srcShape, 3);
  const uint32_t members = groupNum == 0 ? 0 : channels / groupNum,
                 pitch = jumar::round_up(area, typeSize == 2 ? 16U : 8U);
  tiling.store({jtile::extent(srcShape, 0), channels, area, groupNum, members, pitch, members * pitch});
}

inline void GetPadMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                uint32_t& minValue) {
  jtile::Call(__func__)
      .shape(srcShape, 2, 2)
      .type_size(typeSize)
      .give(jtile::for_elements(srcShape), maxValue, minValue);
}
inline void GetUnPadMaxMinTmpSize(const jtile::Platform&, const ge::Shape& srcShape, uint32_t typeSize,
                                  uint32_t& maxValue, uint32_t& minValue) {
  jtile::Call(__func__)
      .shape(srcShape, 2, 2)
      .type_size(typeSize)
      .give(jtile::for_elements(srcShape), maxValue, minValue);
}
inline void PadTilingFunc(const ge::Shape& srcShape, const ge::Shape& oriSrcShape, uint32_t stackBufferSize,
                          uint32_t typeSize, jtile::PadTiling tiling) {
  jtile::Call(__func__)
      .shape(srcShape, 2, 2)
      .shape(oriSrcShape, 2, 2)
      .type_size(typeSize)
      .require(oriSrcShape.GetDim(1) <= srcShape.GetDim(1), "an original width that is at most the width")
      .expect(oriSrcShape.GetDim(0) == srcShape.GetDim(0), "one height in both shapes")
      .room(stackBufferSize, jtile::for_elements(srcShape));
  tiling.store({jtile::extent(srcShape, 0), jtile::extent(srcShape, 1), jtile::extent(oriSrcShape, 1)});
}
inline void UnPadTilingFunc(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                            jtile::UnPadTiling tiling) {
  jtile::Call(__func__)
      .shape(srcShape, 2, 2)
      .type_size(typeSize)
      .whole_blocks(srcShape.GetDim(1), typeSize)
      .room(stackBufferSize, jtile::for_elements(srcShape));
  tiling.store({jtile::extent(srcShape, 0), jtile::extent(srcShape, 1)});
}

inline void GetTransposeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t transposeTypeIn,
                                      uint32_t& maxValue, uint32_t& minValue) {
  jtile::transposition(__func__, srcShape, typeSize, transposeTypeIn)
      .give(jtile::transposition_range(transposeTypeIn), maxValue, minValue);
}
inline void GetTransposeTilingInfo(const ge::Shape& srcShape, uint32_t /*stackBufferSize*/, uint32_t typeSize,
                                   uint32_t transposeTypeIn, jtile::ConfusionTransposeTiling tiling) {
  jtile::transposition(__func__, srcShape, typeSize, transposeTypeIn);
  ::ConfusionTransposeTiling plain{jtile::extent_from_end(srcShape, 3), jtile::extent_from_end(srcShape, 2),
                                   jtile::extent_from_end(srcShape, 1), jtile::extent_from_end(srcShape, 0)};
  plain.param17 = transposeTypeIn;
  tiling.store(plain);
}
inline void GetConfusionTransposeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                               uint32_t transposeTypeIn, uint32_t& maxValue,
                                               uint32_t& minValue) {
  GetTransposeMaxMinTmpSize(srcShape, typeSize, transposeTypeIn, maxValue, minValue);
}
inline void GetConfusionTransposeTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                            uint32_t typeSize, uint32_t transposeTypeIn,
                                            jtile::ConfusionTransposeTiling tiling) {
  GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, transposeTypeIn, tiling);
}
inline void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                                uint32_t typeSize, jtile::ConfusionTransposeTiling tiling) {
  GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, 7, tiling);
}

inline bool GetTopKMaxMinTmpSize(const jtile::Platform&, int32_t inner, int32_t outter,
                                 bool /*isReuseSource*/, bool /*isInitIndex*/, TopKMode mode,
                                 bool /*isLargest*/, uint32_t dataTypeSize, uint32_t& maxValue,
                                 uint32_t& minValue) {
  return jtile::ranking(__func__, inner, outter, mode)
      .type_size(dataTypeSize)
      .give(jtile::ranking_range(inner), maxValue, minValue);
}
inline bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool /*isReuseSource*/,
                                 bool /*isInitIndex*/, TopKMode mode, bool /*isLargest*/,
                                 ge::DataType dataType, const TopKConfig& config, uint32_t& maxValue,
                                 uint32_t& minValue) {
  return jtile::ranking(__func__, inner, outter, mode)
      .type_size(jtile::size_of(dataType), jtile::kAnySize)
      .type_for("TopK", dataType)
      .require(k >= 1 && k <= inner && config.algo == TopKAlgo::RADIX_SELECT,
               "RADIX_SELECT, and a k from 1 to `inner`")
      .give(jtile::ranking_range(inner), maxValue, minValue);
}
inline bool TopKTilingFunc(const jtile::Platform&, int32_t inner, int32_t outter, int32_t k,
                           uint32_t dataTypeSize, bool /*isInitIndex*/, TopKMode mode, bool /*isLargest*/,
                           jtile::TopkTiling tiling) {
  tiling.store({2 * inner, inner * outter, 2 * inner});
  return k >= 1 && k <= inner && jtile::ranking(__func__, inner, outter, mode).size_for("TopK", dataTypeSize);
}

}  // namespace AscendC

#undef JUMAR_SOFTMAX_BOUNDS
