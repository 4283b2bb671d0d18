// Tilings that are fixed when the kernel is compiled.
#pragma once

#include "jumar/matmul/buffering.h"
#include "jumar/matmul/types.h"

namespace AscendC {

template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t l1Bytes = Impl::L1_SIZE) {
  const auto if_given = [](uint32_t size) { return size == 0 ? -1 : static_cast<int32_t>(size); };
  MatmulApiStaticTiling tiling;
  tiling.cfg = config;
  tiling.singleCoreM = if_given(config.singleCoreM), tiling.baseM = if_given(config.basicM);
  tiling.singleCoreN = if_given(config.singleCoreN), tiling.baseN = if_given(config.basicN);
  tiling.singleCoreK = if_given(config.singleCoreK), tiling.baseK = if_given(config.basicK);
  if (tiling.baseM < 0 || tiling.baseN < 0 || tiling.baseK < 0) return tiling;
  const int64_t bias_bytes = config.enableSetBias ? tiling.baseN * sizeof(typename Bias::T) : 0;
  jumar::matmul::choose_buffering(tiling,
                                  {l1Bytes - bias_bytes, TOTAL_L0A_SIZE, TOTAL_L0B_SIZE, TOTAL_L0C_SIZE},
                                  jumar::bits_of_type<typename A::T>, jumar::bits_of_type<typename B::T>);
  return tiling;
}

}  // namespace AscendC

namespace jumar::matmul {

// The tiling that an object works by: what its template argument fixes, and otherwise what it is given.
inline TCubeTiling effective_tiling(const MatmulConfig& config, const TCubeTiling* given) {
  TCubeTiling tiling = given ? *given : TCubeTiling{};
  if (config.doBasicBlock || config.doSpecialBasicBlock)
    tiling.baseM = config.basicM, tiling.baseN = config.basicN, tiling.baseK = config.basicK;
  if (config.scheduleType == ScheduleType::OUTER_PRODUCT && config.iterateOrder != IterateOrder::UNDEF)
    tiling.iterateOrder = static_cast<int32_t>(config.iterateOrder);
  return tiling;
}

inline TCubeTiling effective_tiling(const MatmulApiStaticTiling& fixed, const TCubeTiling* given) {
  TCubeTiling tiling = effective_tiling(fixed.cfg, given);
  if (!given) {
    tiling.M = fixed.singleCoreM, tiling.N = fixed.singleCoreN, tiling.Ka = tiling.Kb = fixed.singleCoreK;
    tiling.isBias = fixed.cfg.enableSetBias;
  }
#define JUMAR_FIELD(name) \
  if (fixed.name != -1) tiling.name = fixed.name;
  JUMAR_CUBE_TILING_FIELDS(JUMAR_FIELD)
#undef JUMAR_FIELD
  return tiling;
}

}  // namespace jumar::matmul
