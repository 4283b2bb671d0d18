// The host side of the examples that `jumar explain` shows. Build one with -DFAULT=1 or -DFAULT=0.
#pragma once

#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;

// An input x of small whole numbers and an output y, both on the device.
template <class In = float>
class Example {
 public:
  explicit Example(size_t count) : Example(count, count) {}
  Example(size_t inputs, size_t outputs) : outputs_(outputs) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    std::vector<In> values(inputs);
    for (size_t i = 0; i < inputs; ++i) values[i] = static_cast<In>(input(i));
    aclrtMalloc(reinterpret_cast<void**>(&x), inputs * sizeof(In), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(reinterpret_cast<void**>(&y), outputs * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, inputs * sizeof(In), values.data(), inputs * sizeof(In), ACL_MEMCPY_HOST_TO_DEVICE);
  }
  Example(const Example&) = delete;
  ~Example() {
    aclrtFree(x);
    aclrtFree(y);
    aclrtResetDevice(0);
    aclFinalize();
  }

  static float input(size_t i) { return static_cast<float>(i % 7); }

  // The exit status: 0 if each y[i] is expected(i).
  template <class Expected>
  int expect(Expected expected) const {
    if (aclrtSynchronizeDevice() != ACL_SUCCESS) return 1;
    std::vector<float> got(outputs_);
    aclrtMemcpy(got.data(), outputs_ * sizeof(float), y, outputs_ * sizeof(float), ACL_MEMCPY_DEVICE_TO_HOST);
    for (size_t i = 0; i < outputs_; ++i) {
      if (got[i] == expected(i)) continue;
      std::printf("y[%zu] is %g, not %g\n", i, got[i], expected(i));
      return 1;
    }
    return 0;
  }

  int expect_multiple(float factor) const {
    return expect([=](size_t i) { return factor * input(i); });
  }

  // The first `columns` columns of the square of x, which has rows of `side` elements.
  int expect_product(size_t side, size_t columns) const {
    return expect([=](size_t i) {
      float sum = 0;
      for (size_t k = 0; k < side; ++k) sum += input(i / columns * side + k) * input(k * side + i % columns);
      return sum;
    });
  }

  In* x = nullptr;
  float* y = nullptr;

 private:
  size_t outputs_;
};

template <class T>
__aicore__ inline GlobalTensor<T> global(__gm__ T* address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(address);
  return tensor;
}

// The second pipe of the event waits for all that the first has been given.
template <HardEvent kEvent>
__aicore__ inline void order() {
  SetFlag<kEvent>(EVENT_ID0);
  WaitFlag<kEvent>(EVENT_ID0);
}
