// y = x * scale + bias + the first element of each of the others + what the tiling adds, and total += x.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void blend(GM_ADDR x, GM_ADDR bias, GM_ADDR scale, GM_ADDR, GM_ADDR others,
                                            GM_ADDR, GM_ADDR y, GM_ADDR total, GM_ADDR workspace,
                                            GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  const auto values = [](GM_ADDR address) { return reinterpret_cast<__gm__ DTYPE_X*>(address); };
  AscendC::ListTensorDesc list(others);
  __gm__ float& added = *values(workspace) = data.added;
  for (uint32_t item = 0; item < list.GetSize(); ++item) added += *list.GetDataPtr<DTYPE_X>(item);
  for (int64_t i = 0; i < data.count; ++i) {
    values(y)[i] = values(x)[i] * *values(scale) + (bias ? values(bias)[i] : 0) + added;
    values(total)[i] += values(x)[i];
  }
}
