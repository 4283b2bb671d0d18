// A kernel's second entry, by which the vendor's graph back end fuses it with others. A launch always runs
// the kernel itself, so these entries are compiled and never called.
#pragma once

#include <cstdint>
#include <type_traits>

#define __sk__ __aicore__ inline
#define SK_BIND(kernel, ...) static_assert(::jumar::language::bind_entries(kernel, __VA_ARGS__))

namespace sk {

struct SkSystemArgs {
  uint32_t SkGetNumBlocks() const { return skNumBlocks; }

  uint32_t skNumBlocks;
};

}  // namespace sk

namespace jumar::language {

// The manual gives four bits of capabilities.
template <class Kernel, class... Entries>
constexpr bool bind_entries(Kernel*, uint64_t capabilities, Entries*...) {
  static_assert(sizeof...(Entries) >= 1 && sizeof...(Entries) <= 4, "SK_BIND takes one to four SK functions");
  static_assert((std::is_function_v<Kernel> && ... && std::is_function_v<Entries>),
                "SK_BIND binds functions");
  return capabilities < 16;
}

}  // namespace jumar::language
