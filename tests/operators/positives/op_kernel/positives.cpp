#include "kernel_operator.h"

extern "C" __global__ __aicore__ void positives(__gm__ int32_t* x, __gm__ int32_t* kept,
                                                __gm__ int32_t* count, __gm__ uint64_t* shapes,
                                                GM_ADDR workspace, GM_ADDR) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  int found = 0;
  for (int i = 0; i < 8; ++i)
    if (x[i] > 0) kept[found++] = x[i];
  *count += found;
  shapes[0] = 1;
  shapes[1] = found;
}
