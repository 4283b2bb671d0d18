// What the benchmark programs share: device arrays, and the best of seven times from launch to stream sync.
#pragma once

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"

namespace bench {

inline const aclError kDeviceChosen = aclrtSetDevice(0);

template <class T>
T* to_device(const std::vector<T>& values) {
  void* device = nullptr;
  const size_t bytes = values.size() * sizeof(T);
  aclrtMalloc(&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(device, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  return static_cast<T*>(device);
}

template <class T>
std::vector<T> to_host(const T* device, size_t count) {
  std::vector<T> values(count);
  aclrtMemcpy(values.data(), count * sizeof(T), device, count * sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST);
  return values;
}

template <class Launch>
double best_of_seven(Launch launch) {
  double best = INFINITY;
  for (int run = 0; run < 7; ++run) {
    const auto start = std::chrono::steady_clock::now();
    launch();
    if (aclrtSynchronizeStream(nullptr) != ACL_SUCCESS) std::exit(1);
    best = std::fmin(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

// The exit status of a benchmark program.
inline int verdict(bool right, double seconds) {
  right ? std::printf("best of 7: %.6f s\n", seconds) : std::printf("the result is wrong\n");
  return right ? 0 : 1;
}

}  // namespace bench
