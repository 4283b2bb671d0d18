// The dialect inside macro bodies, as template libraries write it.
#pragma once

#define HOST_DEVICE __forceinline__ [host, aicore]

#define GLOBAL __global__ [aicore]

#ifdef NEVER_DEFINED
#define MAYBE_GLOBAL __global__
#else
#define MAYBE_GLOBAL
#endif

#define DEFINE_KERNEL(name, value) \
  extern "C" __global__ __vector__ void name##_kernel(__gm__ int32_t* out) { out[0] = value; }

#define LAUNCH(name, ...) name##_kernel<<<1, nullptr, nullptr>>>(__VA_ARGS__)
