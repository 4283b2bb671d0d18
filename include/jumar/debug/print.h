// printf for kernels. One name serves both sides: these overloads win over the C library's, and in the host
// pass they forward to it.
#pragma once

#include <cstdio>
#include <type_traits>

#include "jumar/abi/debug.h"

namespace jumar::debug {

template <class T>
JUMAR_INLINE abi::PrintArgument print_argument(T value) {
  using Kind = abi::PrintArgument::Kind;
  abi::PrintArgument argument{Kind::Pointer, {0}};
  if constexpr (std::is_enum_v<T>) {
    return print_argument(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_integral_v<T>) {
    argument.kind = std::is_signed_v<T> ? Kind::Signed : Kind::Unsigned;
    argument.integer = static_cast<uint64_t>(value);
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    if (std::is_convertible_v<T, const char*>) argument.kind = Kind::Text;
    argument.pointer = (const volatile void*)value;
  } else {
    argument.kind = Kind::Real;
    argument.real = static_cast<std::conditional_t<std::is_floating_point_v<T>, double, float>>(value);
  }
  return argument;
}

template <class... Arguments>
JUMAR_INLINE int print([[maybe_unused]] const char* format, [[maybe_unused]] Arguments... arguments) {
#if !defined(__NPU_ARCH__)
  int (*const host_printf)(const char*, ...) = std::printf;
  return host_printf(format, arguments...);
#elif defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
  return 0;
#else
  const abi::PrintArgument values[] = {print_argument(arguments)..., {}};
  return abi::print({format, values, sizeof...(Arguments)});
#endif
}

}  // namespace jumar::debug

template <class First, class... Rest>
JUMAR_INLINE int printf(const char* format, First first, Rest... rest) {
  return jumar::debug::print(format, first, rest...);
}
#if defined(__NPU_ARCH__)
// With no arguments the C library's would be as good a match; enable_if breaks the tie.
JUMAR_INLINE int printf(const char* format) __attribute__((enable_if(true, ""))) {
  return jumar::debug::print(format);
}
#endif

template <class... Arguments>
JUMAR_INLINE void PRINTF(const char* format, Arguments... arguments) {
  jumar::debug::print(format, arguments...);
}

namespace AscendC {
using ::printf;
using ::PRINTF;
}  // namespace AscendC
