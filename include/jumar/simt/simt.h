// The global names of SIMT code. Other programs use some of them for their own variables, so only
// --enable-simt and the simt_api headers bring them in.
#pragma once

#include "jumar/abi/sync.h"
#include "jumar/debug/assert.h"
#include "jumar/debug/time.h"
#include "jumar/scalar/data_cache.h"
#include "jumar/simt/conversions.h"
#include "jumar/simt/math.h"
#include "jumar/simt/narrow.h"

inline constexpr jumar::simt::Coordinates<jumar::simt::abi::Variable::ThreadIndex> threadIdx{};
inline constexpr jumar::simt::Coordinates<jumar::simt::abi::Variable::BlockSize> blockDim{};
inline constexpr jumar::simt::Coordinates<jumar::simt::abi::Variable::BlockIndex> blockIdx{};
inline constexpr jumar::simt::Coordinates<jumar::simt::abi::Variable::GridSize> gridDim{};
inline constexpr int32_t warpSize = jumar::simt::abi::kWarpSize;

JUMAR_INLINE int32_t laneid() { return static_cast<int32_t>(jumar::simt::abi::lane()); }
JUMAR_INLINE uint32_t lanemask_eq() { return 1U << laneid(); }
JUMAR_INLINE uint32_t lanemask_lt() { return lanemask_eq() - 1; }
JUMAR_INLINE uint32_t lanemask_ge() { return ~lanemask_lt(); }
JUMAR_INLINE uint32_t lanemask_le() { return 2 * lanemask_eq() - 1; }
JUMAR_INLINE uint32_t lanemask_gt() { return ~lanemask_le(); }

JUMAR_INLINE unsigned __isGlobal(const void* pointer) {
  return jumar::simt::abi::reach_of(pointer) == jumar::simt::abi::Reach::Global;
}
JUMAR_INLINE unsigned __isUbuf(const void* pointer) {
  return jumar::simt::abi::reach_of(pointer) == jumar::simt::abi::Reach::Unified;
}
JUMAR_INLINE unsigned __isLocal(const void* pointer) {
  return jumar::simt::abi::reach_of(pointer) == jumar::simt::abi::Reach::Local;
}

// An address within a space counts from `base`.
#define JUMAR_ADDRESSES(space, base)                                   \
  JUMAR_INLINE size_t __cvta_generic_to_##space(const void* pointer) { \
    return reinterpret_cast<uintptr_t>(pointer) - (base);              \
  }                                                                    \
  JUMAR_INLINE void* __cvta_##space##_to_generic(size_t address) {     \
    return reinterpret_cast<void*>(address + (base));                  \
  }
JUMAR_ADDRESSES(global, 0)
JUMAR_ADDRESSES(local, 0)
JUMAR_ADDRESSES(ubuf, jumar::simt::abi::ub_base())
#undef JUMAR_ADDRESSES

JUMAR_INLINE void asc_nop() {}

JUMAR_INLINE void asc_dcci_entire(const volatile void* address) {
  jumar::abi::invalidate_data_cache(address, true);
}

// These choose a cache policy. Every store goes straight to GM.
template <class T>
JUMAR_INLINE T asc_ldca(const T* address) {
  return *address;
}
template <class T>
JUMAR_INLINE T asc_ldcg(const volatile T* address) {
  T value;
  jumar::abi::load_past_cache(&value, address, sizeof(T));
  return value;
}
template <class T>
JUMAR_INLINE void asc_stcg(T* address, jumar::Given<T> value) {
  jumar::simt::abi::store(address, &value, sizeof(T), jumar::simt::abi::Caching::Nothing);
}
template <class T>
JUMAR_INLINE void asc_stwt(T* address, jumar::Given<T> value) {
  jumar::simt::abi::store(address, &value, sizeof(T), jumar::simt::abi::Caching::Line);
}
