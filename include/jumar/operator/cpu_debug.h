// The vendor's older way to run a kernel from a unit test.
#pragma once

#include "jumar/abi/operator.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE };

namespace AscendC {

using ::KernelMode;

JUMAR_INLINE void* GmAlloc(size_t bytes) { return jumar::abi::allocate_shared(bytes); }
JUMAR_INLINE void GmFree(void* memory) { jumar::abi::release_shared(memory); }
JUMAR_INLINE void SetKernelMode(KernelMode mode) {
  jumar::abi::choose_cores(static_cast<jumar::abi::Cores>(mode));
}

}  // namespace AscendC

namespace jumar::cpu_debug {

template <class Callee, class... Arguments>
void run(Callee callee, uint32_t blocks, Arguments... arguments) {
  static_assert(sizeof...(Arguments) <= 32, "ICPU_RUN_KF takes at most 32 arguments");
  auto call = [&] { callee(arguments...); };
  abi::LaunchRequest request;
  request.grid.x = blocks;
  request.call = [](void* closure) { (*static_cast<decltype(call)*>(closure))(); };
  request.arguments = &call;
  abi::run_kernel(request);
}

template <class Callee, class... Arguments>
__global__ void test_function(Callee callee, Arguments... arguments) {
#ifdef JUMAR_DEVICE_PASS
  callee(arguments...);
#endif
}

template <class Callee, class... Arguments>
void run_plain(Callee callee, uint32_t blocks, Arguments... arguments) {
  run([callee](auto&... given) { test_function(callee, given...); }, blocks, arguments...);
}

}  // namespace jumar::cpu_debug

#define ICPU_SET_TILING_KEY(key) ::jumar::abi::set_tiling_key(key)
#define ICPU_RUN_KF(kernel, ...) \
  ::jumar::cpu_debug::run([&](auto&... jumar_arguments) { kernel(jumar_arguments...); }, __VA_ARGS__)
// The driver puts this in its place for a function that is not a kernel. The passes find a kernel by its
// name, and do not agree on the name of a lambda's type.
#define JUMAR_RUN_PLAIN(function, ...)                                                   \
  do {                                                                                   \
    auto jumar_callee = [=](auto&... jumar_arguments) { function(jumar_arguments...); }; \
    struct Callee : decltype(jumar_callee) {};                                           \
    ::jumar::cpu_debug::run_plain(Callee{jumar_callee}, __VA_ARGS__);                    \
  } while (false)
