// Runs each CASE of the program's cases() in a launch of its own, since many findings end their launch.
// Include this first, and end the program with RUN_EACH_CASE.
#pragma once

#include "device.h"
#include "kernel_operator.h"

#define CASE(...) \
  if (which == __COUNTER__) __VA_ARGS__

constexpr uint32_t kSlots = 8, kSlotBytes = 1024;

template <class T = float>
__aicore__ inline AscendC::LocalTensor<T> slot(uint32_t index) {
  return AscendC::LocalTensor<uint8_t>(AscendC::TPosition::VECCALC, 0,
                                       kSlots * kSlotBytes)[index * kSlotBytes]
      .template ReinterpretCast<T>();
}

// `memory` has kSlotBytes. It and the slots hold zeros.
__aicore__ inline void cases(int which, __gm__ uint8_t* memory);

__global__ __vector__ void on_zeros(int which, __gm__ uint8_t* memory) {
  AscendC::InitSocState();
  AscendC::Duplicate(slot(0), 0, kSlots * kSlotBytes / sizeof(float));
  AscendC::PipeBarrier<PIPE_ALL>();
  cases(which, memory);
  AscendC::PipeBarrier<PIPE_ALL>();
}

#define RUN_EACH_CASE                                                               \
  int main() {                                                                      \
    for (int which = 0; which < __COUNTER__; ++which) {                             \
      const test::DeviceArray<uint8_t> memory(std::vector<uint8_t>(kSlotBytes, 0)); \
      on_zeros<<<1, nullptr, nullptr>>>(which, memory.get());                       \
      aclrtSynchronizeDevice();                                                     \
    }                                                                               \
  }
