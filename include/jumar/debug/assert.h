// Assertions, with an optional printf message.
#pragma once

#include <cassert>

#include "jumar/debug/print.h"

namespace jumar::debug {

template <class... Arguments>
[[noreturn]] JUMAR_INLINE void fail(const char* condition, const char* file, unsigned line,
                                    const char* function, const char* format = "", Arguments... arguments) {
  const abi::PrintArgument values[] = {print_argument(arguments)..., {}};
  abi::fail_assertion(condition, file, line, function, {format, values, sizeof...(Arguments)});
}

}  // namespace jumar::debug

#if defined(NDEBUG) || (defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0)
#define ascendc_assert(...) static_cast<void>(0)
#else
#define ascendc_assert(condition, ...) \
  (static_cast<bool>(condition)        \
       ? static_cast<void>(0)          \
       : ::jumar::debug::fail(#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__, ##__VA_ARGS__))
#endif
#undef assert
#define assert ascendc_assert

// A later #include <cassert> brings back the C library's macro, which must not abort the process either.
#if defined(__NPU_ARCH__)
#define __assert_fail jumar_assert_fail
#endif

// These belong to the vendor's CPU mode. A build for the chip drops them, arguments and all.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)

[[noreturn]] JUMAR_INLINE void __trap() { jumar::abi::trap(); }

namespace AscendC {
JUMAR_INLINE void Trap() { jumar::abi::trap(); }
}  // namespace AscendC
