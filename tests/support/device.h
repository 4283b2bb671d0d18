// Host code shared by the test programs.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"

namespace test {

inline const aclError kDeviceChosen = aclrtSetDevice(0);

// An array in device memory.
template <class T>
class DeviceArray {
 public:
  // Left undefined, as an output is.
  explicit DeviceArray(size_t count) : count_(count) {
    if (aclrtMalloc(&memory_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS) std::abort();
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    aclrtMemcpy(memory_, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE);
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { aclrtFreeWithDevSync(memory_); }

  T* get() const { return static_cast<T*>(memory_); }
  uint8_t* raw() const { return static_cast<uint8_t*>(memory_); }

  std::vector<T> read() const {
    aclrtSynchronizeDevice();
    std::vector<T> values(count_);
    aclrtMemcpy(values.data(), bytes(), memory_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST);
    return values;
  }

 private:
  size_t bytes() const { return count_ * sizeof(T); }

  size_t count_;
  void* memory_ = nullptr;
};

// Whole numbers from -4 to 4, so that sums and products are exact in every type.
template <class T>
std::vector<T> small_integers(size_t count, uint32_t seed) {
  std::vector<T> values(count);
  for (T& value : values) {
    seed = seed * 22695477U + 1U;
    value = static_cast<T>(static_cast<float>(static_cast<int>((seed >> 20) % 9) - 4));
  }
  return values;
}

// Prints the first difference and returns the number of failed comparisons: 0 or 1.
template <class T, class U>
int differs(const char* what, const std::vector<T>& got, const std::vector<U>& want, double tolerance = 0) {
  for (size_t i = 0; i < want.size(); ++i) {
    const double actual = static_cast<double>(got.at(i)), expected = static_cast<double>(want[i]);
    const double allowed = tolerance * (1 + (expected < 0 ? -expected : expected));
    if (actual == expected || (actual - expected <= allowed && expected - actual <= allowed)) continue;
    std::printf("%s: element %zu is %g, not %g\n", what, i, actual, expected);
    return 1;
  }
  return 0;
}

}  // namespace test
