// How a vector function begins and ends.
#pragma once

#include "jumar/abi/registers.h"
#include "jumar/abi/simt.h"
#include "jumar/language/launch.h"
#include "jumar/numbers/numbers.h"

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

template <class T>
inline constexpr bool is_pointer_or_number =
    !std::is_reference_v<T> && (!std::is_class_v<T> || data_type_of<T> != DataType::Opaque);
template <class Result, class... Parameters>
constexpr bool takes_only_pointers_and_numbers(Result (*)(Parameters...)) {
  return (is_pointer_or_number<Parameters> && ...);
}

// With a dim3 first, it starts that many SIMT threads. Only `asc_vf_call` is strict: its older spelling takes
// any function.
template <auto kFunction, bool kStrict, class... Arguments>
JUMAR_INLINE void call_on_vector_unit(Arguments&&... arguments) {
  if constexpr (starts_with_dim3<std::decay_t<Arguments>...>) {
    Threads<kFunction>::run(arguments...);
  } else {
    const VectorFunction function;
    kFunction(static_cast<Arguments&&>(arguments)...);
    if constexpr (kStrict) abi::vector::reg::check_call(takes_only_pointers_and_numbers(kFunction));
  }
}

}  // namespace jumar::language

// The rewriter puts this first in the body of each __simd_vf__ function.
#define JUMAR_VECTOR_FUNCTION const ::jumar::language::VectorFunctionBody jumar_function;
// And this after it, for each statement that the chip runs slowly or not at all.
#define JUMAR_VECTOR_STATEMENT(keyword, lines_below) \
  ::jumar::abi::vector::reg::note_statement(#keyword, __LINE__ + (lines_below));
#define __VEC_SCOPE__ if (const ::jumar::language::VectorFunction jumar_scope; true)

template <auto kFunction, class... Arguments>
JUMAR_INLINE void asc_vf_call(Arguments&&... arguments) {
  jumar::language::call_on_vector_unit<kFunction, true>(static_cast<Arguments&&>(arguments)...);
}

namespace AscendC {

template <auto kFunction, class... Arguments>
JUMAR_INLINE void VF_CALL(Arguments&&... arguments) {
  jumar::language::call_on_vector_unit<kFunction, false>(static_cast<Arguments&&>(arguments)...);
}

}  // namespace AscendC
