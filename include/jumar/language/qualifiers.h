// The qualifiers of functions and pointers. Those of kernels are in kernel.h.
#pragma once

// Calls that the optimiser merged would lose their line.
#define JUMAR_ON_CORE __attribute__((nomerge))
// Some programs define this themselves, as [aicore].
#define __aicore__ JUMAR_ON_CORE
#define __host_aicore__ __aicore__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

#define __simd_vf__ __aicore__
#define __simd_callee__ __aicore__
#define __simt_vf__ __aicore__
#define __simt_callee__ __aicore__
#define __callee__ __aicore__

// The vendor's compiler tells a host function from an __aicore__ one with the same signature. The rewriter
// marks the latter with these, which make it another overload.
#ifdef JUMAR_DEVICE_PASS
#define JUMAR_LOSES_ON_HOST
#define JUMAR_WINS_ON_CORES __attribute__((enable_if(true, "")))
#else
#define JUMAR_LOSES_ON_HOST template <int = 0>
#define JUMAR_WINS_ON_CORES
#endif

// These bound the threads of a SIMT function. src/driver/ir/threads.cpp reads the annotations.
#ifdef JUMAR_DEVICE_PASS
#define __launch_bounds__(...) __attribute__((annotate("jumar.threads", static_cast<long>(__VA_ARGS__))))
#define __maxnreg__(...) __attribute__((annotate("jumar.registers", static_cast<long>(__VA_ARGS__))))
#else
#define __launch_bounds__(...)
#define __maxnreg__(...)
#endif

// These guide the vendor's code generator and scheduler.
#define __no_simd_vf_fusion__
#define __schedmode__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)

// A pointer's value tells its buffer. What these mean on an array or in a cast, the rewriter has spelled out.
#define __gm__
#define __ubuf__
#define __local_mem__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __ssbuf__
#define __kfc_workspace__
// What `__gm__` becomes on a constant, which is loaded into GM with the kernel.
#define JUMAR_IN_GM __attribute__((annotate("jumar_in_gm")))

// A load through a restrict pointer could be moved across the instruction that writes its memory.
#ifdef JUMAR_DEVICE_PASS
#define __restrict
#define __restrict__
#endif
