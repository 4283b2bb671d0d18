// For programs whose lines each keep or break one rule. Each CASE gets a launch of its own, since some end
// it.
#pragma once

#include "c_api/asc_simd.h"
#include "device.h"

#define CASE(...)           \
  if (wanted == __LINE__) { \
    __VA_ARGS__;            \
  }

template <class T = float>
__aicore__ inline __ubuf__ T* ub(int slot) {
  return (__ubuf__ T*)asc_get_phy_buf_addr(slot * 1024);
}
template <class T = half>
__aicore__ inline __cbuf__ T* l1(int slot) {
  return (__cbuf__ T*)asc_get_phy_buf_addr(slot * 1024);
}
template <class T = half>
__aicore__ inline __ca__ T* l0a() {
  return (__ca__ T*)asc_get_phy_buf_addr(0);
}
template <class T = half>
__aicore__ inline __cb__ T* l0b() {
  return (__cb__ T*)asc_get_phy_buf_addr(0);
}
template <class T = float>
__aicore__ inline __cc__ T* l0c() {
  return (__cc__ T*)asc_get_phy_buf_addr(0);
}

__aicore__ inline void vector_cases(int wanted, __gm__ float* gm);
__aicore__ inline void cube_cases(int wanted, __gm__ float* gm);

__global__ __vector__ void on_vector_core(int wanted, __gm__ float* gm) {
  asc_init();
  asc_copy_gm2ub_sync(ub(0), gm, 8192);
  vector_cases(wanted, gm);
  asc_sync();
  asc_init();
}

__global__ __cube__ void on_cube_core(int wanted, __gm__ float* gm) {
  asc_init();
  cube_cases(wanted, gm);
  asc_sync();
  asc_init();
}

int main(int count, char** lines) {
  const test::DeviceArray<float> memory(std::vector<float>(1 << 16));
  for (int i = 1; i < count; ++i) {
    on_vector_core<<<1, nullptr, nullptr>>>(std::atoi(lines[i]), memory.get());
    on_cube_core<<<1, nullptr, nullptr>>>(std::atoi(lines[i]), memory.get());
    aclrtSynchronizeDevice();
  }
}
