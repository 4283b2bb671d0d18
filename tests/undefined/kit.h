// What the programs of this folder share. Each case is a kernel with a faulty form and a correct one, and
// runs as `program CASE [faulty]`. A comment `CASE: SEVERITY KIND` marks each line that its finding must
// show.
#pragma once

#include <string>

#include "device.h"
#include "kernel_operator.h"

constexpr uint32_t kCount = 64;

// `in` holds 0, 1, 2 and so on. Nothing has written `fresh`. The host clears `out`, and fetches it.
#define PARAMETERS                                                             \
  [[maybe_unused]] __gm__ int32_t *in, [[maybe_unused]] __gm__ int32_t *fresh, \
      [[maybe_unused]] __gm__ int32_t *out, bool faulty

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> global(__gm__ T* address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(address);
  return tensor;
}

template <class T = int32_t>
__aicore__ inline AscendC::LocalTensor<T> ub(uint32_t slot) {
  return {AscendC::TPosition::VECCALC, slot * 1024, 1024 / sizeof(T)};
}

__aicore__ inline void settle() { AscendC::PipeBarrier<PIPE_ALL>(); }

struct Fixture {
  Fixture(int argc, char** argv) : name(argv[1]), faulty(argc > 2) {}

  static std::vector<int32_t> counting() {
    std::vector<int32_t> values(kCount);
    for (uint32_t i = 0; i < kCount; ++i) values[i] = i;
    return values;
  }
  int print() const {
    for (const int32_t value : out.read()) std::printf("%d ", value);
    return 0;
  }

  std::string name;
  bool faulty;
  test::DeviceArray<int32_t> in{counting()}, fresh{kCount}, out{std::vector<int32_t>(kCount)};
};

#define CASE(kernel, ...)                                                                      \
  if (fixture.name == #kernel) {                                                               \
    kernel<<<__VA_ARGS__, nullptr>>>(fixture.in.get(), fixture.fresh.get(), fixture.out.get(), \
                                     fixture.faulty);                                          \
    return fixture.print();                                                                    \
  }
