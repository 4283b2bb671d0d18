// MatmulConfig, and the functions that make one. docs/matmul.md says which fields change the schedule.
#pragma once

#include <cstdint>

#include "jumar/core/fractal.h"
#include "jumar/matmul/cube_tiling.h"

enum class CubeFormat { JUMAR_CUBE_FORMATS };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 0xFF,
};

// Programs fill these structs by position, so the order of the fields is part of the API.
struct MatmulConfig {
  bool doNorm = false, doBasicBlock = false, doMultiDataLoad = false;
  uint32_t basicM = 0, basicN = 0, basicK = 0;
  bool intrinsicsCheck = false, isNBatch = false, enVecND2NZ = false, doSpecialBasicBlock = false;
  uint32_t doMTE2Preload = 0, singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
  uint32_t stepM = 0, stepN = 0, baseMN = 0, singleCoreMN = 0;
  bool enUnitFlag = true, isPerTensor = false, hasAntiQuantOffset = false;
  bool doIBShareNorm = false, doSpecialMDL = false, enableInit = true;
  BatchMode batchMode = BatchMode::NONE;
  bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
  bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
  uint8_t iterateMode = ITERATE_MODE_DEFAULT;
  bool enableReuse = true, enableUBReuse = true, enableL1CacheUB = false, intraBlockPartSum = false;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableDoubleCache = false, isBiasBatch = true, enableStaticPadZeros = false, isPartialOutput = false;
  bool enableMixDualMaster = false, isA2B2Shared = false, isEnableChannelSplit = false;
  bool enableKdimReorderLoad = false, isCO1Shared = false;
  uint32_t sharedCO1BufferSize = 64 * 1024;
  BatchOutMode bmmOutMode = SINGLE_BATCH;
  bool enableL1BankConflictOptimise = false, enableRelu = false;
};

struct MatmulShapeParams {
  uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, basicM = 0, basicN = 0, basicK = 0;
};

struct MatmulQuantParams {
  bool isPerTensor = false, hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
  bool isNBatch = false;
  BatchMode batchMode = BatchMode::NONE;
  bool isBiasBatch = true;
  BatchOutMode bmmOutMode = SINGLE_BATCH;
};

struct MatmulFuncParams {
  bool intrinsicsCheck = false, enVecND2NZ = false, enableDoubleCache = false, enableL1CacheUB = false;
  uint32_t doMTE2Preload = 0;
  IterateOrder iterateOrder = IterateOrder::ORDER_M;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableReuse = true, enableUBReuse = false, isPartialOutput = false, isA2B2Shared = false;
  bool isEnableChannelSplit = false, enableKdimReorderLoad = false, enableL1BankConflictOptimise = false;
  bool enableRelu = false;
};

struct MatmulBiasParams {
  bool enableSetBias = true;
};

namespace jumar::matmul {

constexpr void apply(MatmulConfig& to, const MatmulShapeParams& from) {
  to.singleCoreM = from.singleCoreM, to.singleCoreN = from.singleCoreN, to.singleCoreK = from.singleCoreK;
  to.basicM = from.basicM, to.basicN = from.basicN, to.basicK = from.basicK;
}

constexpr void apply(MatmulConfig& to, const MatmulQuantParams& from) {
  to.isPerTensor = from.isPerTensor, to.hasAntiQuantOffset = from.hasAntiQuantOffset;
}

constexpr void apply(MatmulConfig& to, const MatmulBatchParams& from) {
  to.isNBatch = from.isNBatch, to.batchMode = from.batchMode;
  to.isBiasBatch = from.isBiasBatch, to.bmmOutMode = from.bmmOutMode;
}

constexpr void apply(MatmulConfig& to, const MatmulFuncParams& from) {
  to.intrinsicsCheck = from.intrinsicsCheck, to.enVecND2NZ = from.enVecND2NZ;
  to.enableDoubleCache = from.enableDoubleCache, to.enableL1CacheUB = from.enableL1CacheUB;
  to.doMTE2Preload = from.doMTE2Preload, to.iterateOrder = from.iterateOrder;
  to.scheduleType = from.scheduleType, to.enableReuse = from.enableReuse;
  to.enableUBReuse = from.enableUBReuse, to.isPartialOutput = from.isPartialOutput;
  to.isA2B2Shared = from.isA2B2Shared, to.isEnableChannelSplit = from.isEnableChannelSplit;
  to.enableKdimReorderLoad = from.enableKdimReorderLoad, to.enableRelu = from.enableRelu;
  to.enableL1BankConflictOptimise = from.enableL1BankConflictOptimise;
}

constexpr void apply(MatmulConfig& to, const MatmulBiasParams& from) {
  to.enableSetBias = from.enableSetBias;
}

// What every kind of schedule takes. `schedule` is the field that selects it.
constexpr MatmulConfig make_config(bool MatmulConfig::* schedule, bool long_rows, bool n_batch,
                                   bool vector_nd_to_nz, BatchMode batch_mode, bool unit_flag) {
  MatmulConfig config;
  config.*schedule = true;
  config.intrinsicsCheck = long_rows, config.isNBatch = n_batch, config.enVecND2NZ = vector_nd_to_nz;
  config.batchMode = batch_mode, config.enUnitFlag = unit_flag;
  return config;
}

}  // namespace jumar::matmul

constexpr MatmulConfig GetNormalConfig(bool longRows = false, bool nBatch = false, bool vectorNdToNz = false,
                                       BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1, bool reuse = true,
                                       IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                                       bool unitFlag = true, bool dualMaster = false,
                                       BatchOutMode batchOut = SINGLE_BATCH) {
  auto config =
      jumar::matmul::make_config(&MatmulConfig::doNorm, longRows, nBatch, vectorNdToNz, batchMode, unitFlag);
  config.enableReuse = reuse, config.iterateOrder = order, config.scheduleType = schedule;
  config.enableMixDualMaster = dualMaster, config.bmmOutMode = batchOut;
  return config;
}

constexpr MatmulConfig GetMDLConfig(bool longRows = false, bool nBatch = false, uint32_t preload = 0,
                                    bool vectorNdToNz = false, bool perTensor = false,
                                    bool antiQuantOffset = false, bool unitFlag = false, bool reuse = true,
                                    bool reuseUb = true, bool cacheUbInL1 = false, bool dualMaster = false,
                                    bool staggerK = false, bool avoidL1Conflicts = false) {
  auto config = jumar::matmul::make_config(&MatmulConfig::doMultiDataLoad, longRows, nBatch, vectorNdToNz,
                                           BatchMode::NONE, unitFlag);
  jumar::matmul::apply(config, MatmulQuantParams{perTensor, antiQuantOffset});
  config.doMTE2Preload = preload, config.enableReuse = reuse, config.enableUBReuse = reuseUb;
  config.enableL1CacheUB = cacheUbInL1, config.enableMixDualMaster = dualMaster;
  config.enableKdimReorderLoad = staggerK, config.enableL1BankConflictOptimise = avoidL1Conflicts;
  return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool longRows = false, bool nBatch = false, uint32_t preload = 0,
                                           bool vectorNdToNz = false, bool perTensor = false,
                                           bool antiQuantOffset = false) {
  auto config = GetMDLConfig(longRows, nBatch, preload, vectorNdToNz, perTensor, antiQuantOffset);
  config.doMultiDataLoad = false, config.doSpecialMDL = true;
  return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t baseM, uint32_t baseN, uint32_t baseK, bool longRows = false,
                                      bool nBatch = false,
                                      BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1) {
  auto config =
      jumar::matmul::make_config(&MatmulConfig::doBasicBlock, longRows, nBatch, false, batchMode, false);
  jumar::matmul::apply(config, MatmulShapeParams{0, 0, 0, baseM, baseN, baseK});
  return config;
}

constexpr MatmulConfig GetIBShareNormConfig(bool longRows = false, bool nBatch = false,
                                            bool vectorNdToNz = false,
                                            BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool doubleCache = false, bool unitFlag = true) {
  auto config = jumar::matmul::make_config(&MatmulConfig::doIBShareNorm, longRows, nBatch, vectorNdToNz,
                                           batchMode, unitFlag);
  config.enableDoubleCache = doubleCache;
  return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);

template <MatmulConfigMode kMode, class... Parameters>
constexpr MatmulConfig GetMMConfig(const Parameters&... parameters) {
  constexpr MatmulConfig kStartingPoints[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
  MatmulConfig config = kStartingPoints[static_cast<int>(kMode)];
  (jumar::matmul::apply(config, parameters), ...);
  return config;
}

// A tiling that is known when the kernel is compiled. A field left at -1 comes from the run-time tiling.
struct MatmulApiStaticTiling {
#define JUMAR_FIELD(name) int32_t name = -1;
  JUMAR_CUBE_TILING_FIELDS(JUMAR_FIELD)
#undef JUMAR_FIELD
  MatmulConfig cfg = CFG_NORM;
};
