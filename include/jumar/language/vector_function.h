// How a vector function begins and ends.
#pragma once

#include "jumar/abi/registers.h"
#include "jumar/abi/simt.h"
#include "jumar/language/launch.h"

namespace jumar::language {

// Makes its lifetime one instruction of the vector pipe.
struct VectorFunction {
  JUMAR_INLINE VectorFunction() { abi::vector::reg::begin_function(); }
  JUMAR_INLINE ~VectorFunction() { abi::vector::reg::end_function(); }
  VectorFunction(const VectorFunction&) = delete;
};

// The same in a function's own body. Reports know this name, and show the function's call instead.
struct VectorFunctionBody : VectorFunction {
  JUMAR_INLINE VectorFunctionBody() {}
};

template <class... Arguments>
inline constexpr bool starts_with_dim3 = false;
template <class... Rest>
inline constexpr bool starts_with_dim3<dim3, Rest...> = true;

// A reference stays one.
template <class T>
struct Argument {
  T value;

  JUMAR_INLINE void check() const {
    if constexpr (std::is_reference_v<T>) abi::vector::simt::check_argument(&value);
    if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>)
      abi::vector::simt::check_argument(value);
  }
};

template <auto kFunction, class Signature = decltype(kFunction)>
struct Threads;
template <auto kFunction, class Result, class... Parameters, bool kNoExcept>
struct Threads<kFunction, Result (*)(Parameters...) noexcept(kNoExcept)> {
  static JUMAR_INLINE void run(dim3 threads, Parameters... arguments) { run_with(threads, {arguments}...); }
  static JUMAR_INLINE void run_with(dim3 threads, Argument<Parameters>... arguments) {
    (arguments.check(), ...);
    auto call = [arguments...] { kFunction(arguments.value...); };
    abi::vector::simt::run(
        {threads.x, threads.y, threads.z}, [](void* closure) { (*static_cast<decltype(call)*>(closure))(); },
        &call, sizeof(call));
  }
};

}  // namespace jumar::language

// The rewriter puts this first in the body of each __simd_vf__ function.
#define JUMAR_VECTOR_FUNCTION const ::jumar::language::VectorFunctionBody jumar_function;
#define __VEC_SCOPE__ if (const ::jumar::language::VectorFunction jumar_scope; true)

// With a dim3 first, it starts that many SIMT threads.
template <auto kFunction, class... Arguments>
JUMAR_INLINE void asc_vf_call(Arguments&&... arguments) {
  if constexpr (jumar::language::starts_with_dim3<std::decay_t<Arguments>...>) {
    jumar::language::Threads<kFunction>::run(arguments...);
  } else {
    const jumar::language::VectorFunction function;
    kFunction(static_cast<Arguments&&>(arguments)...);
  }
}

namespace AscendC {

template <auto kFunction, class... Arguments>
JUMAR_INLINE void VF_CALL(Arguments&&... arguments) {
  ::asc_vf_call<kFunction>(static_cast<Arguments&&>(arguments)...);
}

}  // namespace AscendC
