// The host side of the high-level library: how much scratch space a routine wants, and its tiling. The sizes
// are those of Jumar's own routines.
#pragma once

#include <algorithm>
#include <cstring>

#include "jumar/abi/scratch.h"
#include "jumar/host/platform.h"
#include "jumar/library/tilings.h"
#include "jumar/operator/graph.h"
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

inline constexpr uint32_t kRepeatBytes = 256;

inline uint32_t extent(const ge::Shape& shape, size_t axis) {
  return static_cast<uint32_t>(shape.GetDim(axis));
}
// Counts from the last axis; one that the shape lacks is 1.
inline uint32_t extent_from_end(const ge::Shape& shape, size_t back) {
  return back < shape.GetDimNum() ? extent(shape, shape.GetDimNum() - 1 - back) : 1;
}

// The functions put their shape and their two results in various places among their arguments.
struct Query {
  template <class... Arguments>
  explicit Query(Arguments&&... arguments) {
    (take(static_cast<Arguments&&>(arguments)), ...);
  }

  uint32_t largest() const { return abi::scratch::most(elements); }
  uint32_t one_row() const { return abi::scratch::least(row_length); }
  bool answer(uint32_t first, uint32_t second) const {
    *results[0] = first;
    *results[1] = second;
    return true;
  }

  int64_t elements = 0, row_length = 0, first_number = -1;
  uint32_t* results[2] = {};  // the last two arguments that can be written to

 private:
  template <class Argument>
  void take(Argument&& argument) {
    if constexpr (std::is_same_v<std::decay_t<Argument>, ge::Shape>) {
      elements = std::max(elements, argument.GetShapeSize());
      row_length = extent_from_end(argument, 0);
    }
    if constexpr (std::is_integral_v<std::decay_t<Argument>>)
      if (first_number < 0) first_number = argument;
    if constexpr (std::is_same_v<Argument, uint32_t&>) {
      results[0] = results[1];
      results[1] = &argument;
    }
  }
};

// The host's class and the kernel's struct have one layout.
template <class Plain, class Tiling>
bool store(const Plain& plain, Tiling& tiling) {
  static_assert(sizeof(Tiling) >= sizeof(Plain) && sizeof(Tiling) - sizeof(Plain) < 8,
                "this is another routine's tiling");
  std::memcpy(static_cast<void*>(&tiling), &plain, sizeof plain);
  return true;
}

template <class Tiling>
void tile_softmax(const ge::Shape& shape, uint32_t statistic_bytes, Tiling& tiling) {
  const uint32_t k = extent_from_end(shape, 0),
                 m = k == 0 ? 0 : static_cast<uint32_t>(shape.GetShapeSize() / k);
  const uint32_t lanes = 32 / std::max(statistic_bytes, 1U);
  store(::SoftMaxTiling{m, k, m * k, m, lanes, m * lanes, m, k, m * k, m, lanes, m * lanes, 1}, tiling);
}

// `shape` is [B, S, H].
template <class Plain, class Tiling>
bool tile_rows(const ge::Shape& shape, uint32_t original_length, Tiling& tiling) {
  Plain plain;
  plain.bLength = extent(shape, 0);
  plain.sLength = extent(shape, 1);
  plain.hLength = extent(shape, 2);
  plain.originalHLength = original_length != 0 ? original_length : plain.hLength;
  return store(plain, tiling);
}

}  // namespace jumar::host_tiling

#define JUMAR_ANSWER(Function, most, least)                                        \
  template <class... Arguments>                                                    \
  bool Function(Arguments&&... arguments) {                                        \
    const jumar::host_tiling::Query query(static_cast<Arguments&&>(arguments)...); \
    return query.answer(most, least);                                              \
  }
#define JUMAR_SIZES(Function) JUMAR_ANSWER(Function, query.largest(), jumar::abi::scratch::least(1))
#define JUMAR_ROW_RANGE(Name) JUMAR_ANSWER(Get##Name##MaxMinTmpSize, query.largest(), query.one_row())
#define JUMAR_RANGE(Name) JUMAR_SIZES(Get##Name##MaxMinTmpSize)
// The range, and factors that say: one scratch tensor as large as the source, and nothing more.
#define JUMAR_FACTORS(Name)                                                         \
  JUMAR_RANGE(Name)                                                                 \
  template <class... Arguments>                                                     \
  void Get##Name##TmpBufferFactorSize(Arguments&&... arguments) {                   \
    jumar::host_tiling::Query(static_cast<Arguments&&>(arguments)...).answer(1, 0); \
  }
#define JUMAR_BOUNDS(Name, byRows)                                                                 \
  template <class... Rest>                                                                         \
  uint32_t Get##Name##MaxTmpSize(const ge::Shape& shape, const Rest&...) {                         \
    return jumar::host_tiling::Query(shape).largest();                                             \
  }                                                                                                \
  template <class... Rest>                                                                         \
  uint32_t Get##Name##MinTmpSize(const ge::Shape& shape, const Rest&...) {                         \
    return jumar::abi::scratch::least(byRows ? jumar::host_tiling::extent_from_end(shape, 0) : 1); \
  }

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

// clang-format off
JUMAR_FACTORS(Acos) JUMAR_FACTORS(Acosh) JUMAR_FACTORS(Asin)
JUMAR_FACTORS(Asinh) JUMAR_FACTORS(Atan) JUMAR_FACTORS(Atanh)
JUMAR_FACTORS(Axpy) JUMAR_FACTORS(BitwiseAnd) JUMAR_FACTORS(BitwiseNot)
JUMAR_FACTORS(BitwiseOr) JUMAR_FACTORS(BitwiseXor) JUMAR_FACTORS(Ceil)
JUMAR_FACTORS(Clamp) JUMAR_FACTORS(Cos) JUMAR_FACTORS(Cosh)
JUMAR_FACTORS(Digamma) JUMAR_FACTORS(Erf) JUMAR_FACTORS(Erfc)
JUMAR_FACTORS(Exp) JUMAR_FACTORS(Floor) JUMAR_FACTORS(Fma)
JUMAR_FACTORS(Fmod) JUMAR_FACTORS(Frac) JUMAR_FACTORS(Hypot)
JUMAR_FACTORS(IsInf) JUMAR_FACTORS(IsNan) JUMAR_FACTORS(Lgamma)
JUMAR_FACTORS(Log) JUMAR_FACTORS(Log10) JUMAR_FACTORS(Log2)
JUMAR_FACTORS(LogicalAnd) JUMAR_FACTORS(LogicalAnds) JUMAR_FACTORS(LogicalNot)
JUMAR_FACTORS(LogicalOr) JUMAR_FACTORS(LogicalOrs) JUMAR_FACTORS(LogicalXor)
JUMAR_FACTORS(Power) JUMAR_FACTORS(Rint) JUMAR_FACTORS(Round)
JUMAR_FACTORS(Sign) JUMAR_FACTORS(Sin) JUMAR_FACTORS(SinCos)
JUMAR_FACTORS(Sinh) JUMAR_FACTORS(Tan) JUMAR_FACTORS(Tanh)
JUMAR_FACTORS(Trunc) JUMAR_FACTORS(Where) JUMAR_FACTORS(Xor)
JUMAR_FACTORS(GeGLU) JUMAR_FACTORS(SwiGLU) JUMAR_FACTORS(Mean)
JUMAR_FACTORS(Quantize) JUMAR_FACTORS(Dequantize) JUMAR_FACTORS(AntiQuantize)
JUMAR_FACTORS(AscendQuant) JUMAR_FACTORS(AscendDequant)
JUMAR_FACTORS(AscendAntiQuant)

JUMAR_RANGE(Gelu) JUMAR_RANGE(ReGlu) JUMAR_RANGE(Sigmoid) JUMAR_RANGE(DropOut)
JUMAR_RANGE(Select) JUMAR_RANGE(SelectWithBytesMask) JUMAR_RANGE(Arange) JUMAR_RANGE(ArithProgression)
JUMAR_RANGE(CumSum) JUMAR_RANGE(Sum) JUMAR_RANGE(ReduceSum) JUMAR_RANGE(ReduceMean) JUMAR_RANGE(ReduceProd)
JUMAR_RANGE(ReduceMax) JUMAR_RANGE(ReduceMin) JUMAR_RANGE(ReduceAny) JUMAR_RANGE(ReduceAll)
JUMAR_RANGE(ReduceXorSum) JUMAR_RANGE(BatchNorm) JUMAR_RANGE(GroupNorm)
JUMAR_RANGE(LayerNormGradBeta) JUMAR_RANGE(Normalize)
JUMAR_RANGE(WelfordUpdate) JUMAR_RANGE(WelfordFinalize) JUMAR_RANGE(BroadCast)
JUMAR_RANGE(Pad) JUMAR_RANGE(UnPad) JUMAR_RANGE(Transpose) JUMAR_RANGE(ConfusionTranspose)
JUMAR_RANGE(TransData)

JUMAR_ROW_RANGE(SoftMaxFlashV3) JUMAR_ROW_RANGE(DeepNorm) JUMAR_ROW_RANGE(LayerNorm)
JUMAR_ROW_RANGE(LayerNormGrad) JUMAR_ROW_RANGE(RmsNorm)
JUMAR_ANSWER(GetTopKMaxMinTmpSize, jumar::abi::scratch::for_top_k(query.first_number),
             jumar::abi::scratch::for_top_k(query.first_number))

JUMAR_BOUNDS(SoftMax, true) JUMAR_BOUNDS(LogSoftMax, true) JUMAR_BOUNDS(SoftMaxFlash, true)
JUMAR_BOUNDS(SoftMaxFlashV2, true) JUMAR_BOUNDS(SoftMaxGrad, true)
JUMAR_BOUNDS(Gelu, false) JUMAR_BOUNDS(DropOut, false) JUMAR_BOUNDS(Select, false)
JUMAR_BOUNDS(SelectWithBytesMask, false) JUMAR_BOUNDS(AscendAntiQuant, false)

JUMAR_SIZES(GetSiluTmpSize) JUMAR_SIZES(GetSwishTmpSize)

// A record is 8 bytes, or on dav-2002 a proposal of 8 elements.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count,
                               uint32_t typeSize) {
  return count * 8 * (platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND310P ? typeSize : 1);
}
// clang-format on

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count,
                                 uint32_t typeSize) {
  return platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND310P ? count * 8 * typeSize : 0;
}
inline void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType, ge::DataType, bool, const SortConfig&,
                                 uint32_t& maxValue, uint32_t& minValue) {
  maxValue = minValue = jumar::abi::scratch::for_floats(2 * shape.GetShapeSize());
}

#define JUMAR_SOFTMAX_TILING(Name)                                                                \
  template <class Tiling>                                                                         \
  void Name(const ge::Shape& shape, uint32_t typeSize, uint32_t /*scratchBytes*/, Tiling& tiling, \
            bool = false) {                                                                       \
    jumar::host_tiling::tile_softmax(shape, typeSize, tiling);                                    \
  }
#define JUMAR_FLASH_TILING(Name)                                                                 \
  template <class Tiling>                                                                        \
  void Name(const ge::Shape& shape, uint32_t, uint32_t statisticSize, uint32_t /*scratchBytes*/, \
            Tiling& tiling, bool, bool = false, bool = false) {                                  \
    jumar::host_tiling::tile_softmax(shape, statisticSize, tiling);                              \
  }
JUMAR_SOFTMAX_TILING(SoftMaxTilingFunc)
JUMAR_SOFTMAX_TILING(LogSoftMaxTilingFunc)
JUMAR_SOFTMAX_TILING(SoftMaxFlashTilingFunc)
JUMAR_SOFTMAX_TILING(SoftMaxGradTilingFunc)
JUMAR_FLASH_TILING(SoftMaxFlashV2TilingFunc)
JUMAR_FLASH_TILING(SoftMaxFlashV3TilingFunc)

template <class Tiling>
bool IsBasicBlockInSoftMax(const Tiling& tiling, uint32_t typeSize = 2) {
  ::SoftMaxTiling plain;
  jumar::host_tiling::store(tiling, plain);
  return plain.splitM % 8 == 0 && plain.splitK % 64 == 0 && plain.splitK < 2048 &&
         plain.splitK * typeSize >= jumar::host_tiling::kRepeatBytes;
}

// These take the shape [B, S, H, original H].
#define JUMAR_ROW_TILING(Function, Plain)                                                        \
  template <class Tiling>                                                                        \
  void Function(const ge::Shape& shape, uint32_t, uint32_t, bool, Tiling& tiling) {              \
    jumar::host_tiling::tile_rows<::Plain>(shape, jumar::host_tiling::extent(shape, 3), tiling); \
  }
JUMAR_ROW_TILING(GetLayerNormNDTilingInfo, LayerNormTiling)
JUMAR_ROW_TILING(GetLayerNormNDTillingInfo, LayerNormTiling)
JUMAR_ROW_TILING(GetLayerNormGradNDTilingInfo, LayerNormGradTiling)
JUMAR_ROW_TILING(GetLayerNormGradBetaNDTilingInfo, LayerNormGradBetaTiling)

template <class Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, bool, Tiling& tiling) {
  using namespace jumar::host_tiling;
  store(::LayerNormSeparateTiling{extent(shape, 0), extent(shape, 1)}, tiling);
}
template <class Tiling>
bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t, uint32_t, bool, bool,
                           Tiling& tiling) {
  return jumar::host_tiling::tile_rows<::DeepNormTiling>(shape, jumar::host_tiling::extent(original, 2),
                                                         tiling);
}
template <class Tiling>
bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t, uint32_t,
                          Tiling& tiling, bool = false) {
  return jumar::host_tiling::tile_rows<::RmsNormTiling>(shape, jumar::host_tiling::extent(original, 2),
                                                        tiling);
}
template <class Tiling>
bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t, uint32_t, bool,
                              Tiling& tiling, bool = false) {
  using namespace jumar::host_tiling;
  return store(::BatchNormTiling{extent(original, 0), extent(shape, 1) * extent(shape, 2)}, tiling);
}
template <class Tiling>
void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t typeSize, bool, uint32_t groups,
                              Tiling& tiling) {
  using namespace jumar::host_tiling;
  const uint32_t channels = extent(shape, 1), area = extent(shape, 2) * extent(shape, 3),
                 lanes = 32 / std::max(typeSize, 1U);
  const uint32_t members = groups == 0 ? 0 : channels / groups, pitch = jumar::round_up(area, lanes);
  store(::GroupNormTiling{extent(shape, 0), channels, area, groups, members, pitch, members * pitch}, tiling);
}

template <class Tiling>
void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t, uint32_t, Tiling& tiling) {
  using namespace jumar::host_tiling;
  store(::PadTiling{extent(shape, 0), extent(shape, 1), extent(original, 1)}, tiling);
}
template <class Tiling>
void UnPadTilingFunc(const ge::Shape& shape, uint32_t, uint32_t, Tiling& tiling) {
  using namespace jumar::host_tiling;
  store(::UnPadTiling{extent(shape, 0), extent(shape, 1)}, tiling);
}

template <class Tiling>
void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, Tiling& tiling) {
  using namespace jumar::host_tiling;
  store(::ConfusionTransposeTiling{extent_from_end(shape, 3), extent_from_end(shape, 2),
                                   extent_from_end(shape, 1), extent_from_end(shape, 0)},
        tiling);
}
template <class Tiling>
void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize,
                            uint32_t /*scenario*/, Tiling& tiling) {
  GetConfusionTransposeOnlyTilingInfo(shape, scratchBytes, typeSize, tiling);
}
template <class... Arguments>
void GetConfusionTransposeTilingInfo(Arguments&&... arguments) {
  GetTransposeTilingInfo(arguments...);
}

template <class Tiling>
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t outter, int32_t k,
                    uint32_t, bool, TopKMode, bool, Tiling& tiling) {
  return k >= 1 && k <= inner &&
         jumar::host_tiling::store(::TopkTiling{2 * inner, inner * outter, 2 * inner}, tiling);
}

}  // namespace AscendC

#undef JUMAR_ROW_TILING
#undef JUMAR_FLASH_TILING
#undef JUMAR_SOFTMAX_TILING
#undef JUMAR_BOUNDS
#undef JUMAR_FACTORS
#undef JUMAR_RANGE
#undef JUMAR_ROW_RANGE
#undef JUMAR_SIZES
#undef JUMAR_ANSWER
