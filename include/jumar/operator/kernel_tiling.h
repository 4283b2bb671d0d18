// How an operator's kernel reads its tiling. The vendor's build makes one binary for each tiling key; here
// one binary holds them all, and the key is a value at run time.
#pragma once

#include "jumar/abi/operator.h"

// A build for one key redefines this as a number, which `#if` can then test.
#define TILING_KEY_VAR (::jumar::abi::tiling_key())
#define TILING_KEY_IS(key) (TILING_KEY_VAR == static_cast<uint64_t>(key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// GET_TILING_DATA finds this name in its function, or else at file scope.
#define REGISTER_TILING_DEFAULT(...) using JumarDefaultTiling [[maybe_unused]] = __VA_ARGS__
// These tell the vendor's build how large a tiling can be. Each read below names its own type.
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) static_assert(sizeof(__VA_ARGS__) > 0, condition)
#define REGISTER_NONE_TILING static_assert(true)

#define JUMAR_TILING_COPY(Type, name, address) \
  [[maybe_unused]] Type name;                  \
  __builtin_memcpy(static_cast<void*>(&name), address, sizeof(name))

#define __tiling_data_ptr__
#define GET_TILING_DATA(name, tiling) JUMAR_TILING_COPY(JumarDefaultTiling, name, tiling)
#define GET_TILING_DATA_WITH_STRUCT(Type, name, tiling) JUMAR_TILING_COPY(Type, name, tiling)
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, tiling) Type* name = reinterpret_cast<Type*>(tiling)
#define GET_TILING_DATA_MEMBER(Type, member, name, tiling) \
  JUMAR_TILING_COPY(decltype(Type::member), name, &reinterpret_cast<const Type*>(tiling)->member)

#define COPY_TILING_WITH_STRUCT(Type, source, name)                                \
  JUMAR_TILING_COPY(Type, jumar_copy_##name, ::jumar::tiling::address_of(source)); \
  auto* name = &jumar_copy_##name
#define COPY_TILING_WITH_ARRAY(Element, count, source, name) \
  using jumar_array_##name = Element[count];                 \
  COPY_TILING_WITH_STRUCT(jumar_array_##name, source, name)

namespace jumar::tiling {

// The source of a copy may be a member, or a pointer to it.
template <class T>
JUMAR_INLINE const void* address_of(const T& member) {
  return &member;
}
template <class T>
JUMAR_INLINE const void* address_of(T* const& pointer) {
  return pointer;
}

}  // namespace jumar::tiling
