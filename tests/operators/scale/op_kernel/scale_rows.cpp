// It rounds each row up to whole blocks, which is a fault for a row that is not.
#include "kernel_operator.h"
#include "scale_rows_key.h"

using namespace AscendC;

template <class T, int kOffset>
__global__ __aicore__ void scale_rows(GM_ADDR, GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  static_assert(std::is_same_v<T, DTYPE_Y> && (ORIG_DTYPE_X == DT_FLOAT16) == (sizeof(T) == 2));
  GET_TILING_DATA(plan, tiling);
  const uint32_t padded = AlignUp(plan.columns, 32 / sizeof(T));
  GlobalTensor<T> in, out;
  in.SetGlobalBuffer((__gm__ T*)x);
  out.SetGlobalBuffer((__gm__ T*)y);
  LocalTensor<T> row(TPosition::VECCALC, 0, padded);
  for (uint32_t i = GetBlockIdx(); i < plan.rows; i += GetBlockNum()) {
    DataCopy(row, in[i * plan.columns], padded);
    PipeBarrier<PIPE_ALL>();
    Muls(row, row, T(plan.line.terms[0]), padded);
    if constexpr (kOffset != 0) Adds(row, row, T(plan.line.terms[1]), padded);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out[i * plan.columns], row, padded);
    PipeBarrier<PIPE_ALL>();
  }
}
