// A program of many small kernels, each with a correct and a faulty form: `program NAME [faulty]`.
// A comment "// NAME: KIND" marks a line that the faulty form's finding must point at.
#pragma once

#include <cstring>
#include <string>

#include "device.h"
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kLength = 64;
constexpr uint32_t kWords = 1 << 14;  // of each array in GM

template <HardEvent kEvent>
__aicore__ inline void hand_over() {
  SetFlag<kEvent>(EVENT_ID0);
  WaitFlag<kEvent>(EVENT_ID0);
}

template <class T>
__aicore__ inline GlobalTensor<T> global(__gm__ T* address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(address);
  return tensor;
}

template <class T = float>
__aicore__ inline LocalTensor<T> ub(uint32_t slot) {
  return LocalTensor<T>(TPosition::VECCALC, slot * 1024, 1024 / sizeof(T));
}

struct Fixture {
  Fixture(int argc, char** argv) : name(argv[1]), faulty(argc > 2) {}

  std::string name;
  bool faulty;
  test::DeviceArray<float> in{test::small_integers<float>(kWords, 1)};
  test::DeviceArray<float> out{std::vector<float>(kWords)};
  test::DeviceArray<int32_t> flags{std::vector<int32_t>(kWords)};
};

#define KERNEL(type, name) \
  __global__ type void name(__gm__ float* in, __gm__ float* out, __gm__ int32_t* flags, bool faulty)

#define CASE(kernel, blocks)                                                                       \
  if (fixture.name == #kernel) {                                                                   \
    kernel<<<blocks, nullptr, nullptr>>>(fixture.in.get(), fixture.out.get(), fixture.flags.get(), \
                                         fixture.faulty);                                          \
    const bool failed = aclrtSynchronizeDevice() != ACL_SUCCESS;                                   \
    const std::vector<float> result = fixture.out.read();                                          \
    for (uint32_t i = 0; i < kLength; ++i) std::printf("%a\n", result[i]);                         \
    return failed;                                                                                 \
  }
