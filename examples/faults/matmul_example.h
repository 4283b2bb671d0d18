// The host side of the examples that use Matmul: the square of a matrix, delivered to UB in bands of rows.
#pragma once

#include "example.h"
#include "lib/matmul_intf.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/tiling_api.h"

constexpr uint32_t kSide = 256, kBand = 16;

using Input = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Squarer = Matmul<Input, Input, MatmulType<TPosition::VECIN, CubeFormat::ND, float>>;

class MatmulExample : public Example<half> {
 public:
  MatmulExample() : Example(kSide * kSide) {
    namespace host = matmul_tiling;
    auto& chip = *platform_ascendc::PlatformAscendCManager::GetInstance();
    host::MatmulApiTiling tiler(chip);
    tiler.SetAType(host::TPosition::GM, host::CubeFormat::ND, host::DataType::DT_FLOAT16);
    tiler.SetBType(host::TPosition::GM, host::CubeFormat::ND, host::DataType::DT_FLOAT16);
    tiler.SetCType(host::TPosition::VECIN, host::CubeFormat::ND, host::DataType::DT_FLOAT);
    tiler.SetShape(kSide, kSide, kSide);
    tiler.SetOrgShape(kSide, kSide, kSide);
    tiler.SetFixSplit(kBand, kSide, -1);
    tiler.GetTiling(tiling);
    aclrtMalloc(reinterpret_cast<void**>(&workspace),
                chip.GetLibApiWorkSpaceSize() + kSide * kSide * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST);
  }
  ~MatmulExample() { aclrtFree(workspace); }

  TCubeTiling tiling;
  uint8_t* workspace = nullptr;
};

template <bool kSync>
__aicore__ inline void store_band(Squarer& squarer, TBuf<>& buffer, __gm__ float* y, uint32_t band) {
  LocalTensor<float> rows = buffer.Get<float>();
  squarer.GetTensorC<kSync>(rows, 0, true);
  PipeBarrier<PIPE_ALL>();
  DataCopy(global(y + band * kBand * kSide), rows, kBand * kSide);
  PipeBarrier<PIPE_ALL>();
}
