// The global names of SIMT code. Other programs use some of them for their own variables, so only
// --enable-simt and the simt_api headers bring them in.
#pragma once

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
JUMAR_INLINE int32_t lanemask_eq() { return static_cast<int32_t>(1U << laneid()); }
JUMAR_INLINE int32_t lanemask_lt() { return static_cast<int32_t>((1U << laneid()) - 1); }
JUMAR_INLINE int32_t lanemask_ge() { return ~lanemask_lt(); }
JUMAR_INLINE int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
JUMAR_INLINE int32_t lanemask_gt() { return ~lanemask_le(); }

#define JUMAR_PREDICATE(name, reach)                                              \
  JUMAR_INLINE unsigned name(const void* pointer) {                               \
    jumar::simt::abi::require_kernel(true, __func__);                             \
    return jumar::simt::abi::reach_of(pointer) == jumar::simt::abi::Reach::reach; \
  }
JUMAR_PREDICATE(__isGlobal, Global)
JUMAR_PREDICATE(__isUbuf, Unified)
JUMAR_PREDICATE(__isLocal, Local)
#undef JUMAR_PREDICATE

namespace jumar::simt {

// The vendor's compiler refuses a pointer into another on-chip space. It cannot see through one into GM.
JUMAR_INLINE void check_reach(const char* api, const void* pointer, abi::Reach wanted) {
  const abi::Reach found = abi::reach_of(pointer);
  if (found == wanted) return;
  const bool ends_array = abi::reach_of(static_cast<const char*>(pointer) - 1) == wanted;
  if (ends_array) return;
  constexpr const char* kNames[] = {"GM", "UB", "the stack", "no memory"};
  jumar::abi::report(
      FindingKind::BadParameter,
      found == abi::Reach::Global || found == abi::Reach::Nothing ? Severity::Warning : Severity::Error,
      "`%s` needs a pointer into %s, but this one is into %s", api, kNames[static_cast<int>(wanted)],
      kNames[static_cast<int>(found)]);
}

}  // namespace jumar::simt

// An address within a space counts from `base`, which on the chip is the start of its `window`.
#define JUMAR_ADDRESSES(space, reach, base, window)                              \
  JUMAR_INLINE size_t __cvta_generic_to_##space(const void* pointer) {           \
    jumar::simt::abi::require_kernel(true, __func__);                            \
    if (!pointer) return 0U - (window);                                          \
    jumar::simt::check_reach(__func__, pointer, jumar::simt::abi::Reach::reach); \
    return reinterpret_cast<uintptr_t>(pointer) - (base);                        \
  }                                                                              \
  JUMAR_INLINE void* __cvta_##space##_to_generic(size_t address) {               \
    jumar::simt::abi::require_kernel(true, __func__);                            \
    return reinterpret_cast<void*>(address + (base));                            \
  }
JUMAR_ADDRESSES(global, Global, 0, 0U)
JUMAR_ADDRESSES(local, Local, jumar::simt::abi::kStackWindow, jumar::simt::abi::kStackWindow)
JUMAR_ADDRESSES(ubuf, Unified, jumar::simt::abi::ub_base(), jumar::simt::abi::kUbWindow)
#undef JUMAR_ADDRESSES

JUMAR_INLINE void asc_nop() {}

JUMAR_INLINE void asc_dcci_entire(const volatile void* address) {
  jumar::abi::invalidate_data_cache(address, true);
}

namespace jumar::simt {

template <class T, class = void>
inline constexpr bool has_cache_policies =
    (std::is_integral_v<T> && !std::is_same_v<T, bool>) || std::is_same_v<T, float> ||
    std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;
template <class T>
inline constexpr bool has_cache_policies<T, std::enable_if_t<short_vector_length<T> != 0>> =
    short_vector_length<T> != 3 && has_cache_policies<decltype(T::x)>;

template <class T>
JUMAR_INLINE T* with_cache_policy(T* address) {
  jumar::abi::needs(has_cache_policies<std::remove_cv_t<T>>, "a cache policy for this type",
                    "an integer, float, half or bfloat16_t, or a vector of 2 or 4");
  return address;
}

}  // namespace jumar::simt

// Every store goes straight to GM, whatever its policy.
template <class T>
JUMAR_INLINE T asc_ldca(const T* address) {
  jumar::simt::check_reach(__func__, address, jumar::simt::abi::Reach::Global);
  return *jumar::simt::with_cache_policy(address);
}
template <class T>
JUMAR_INLINE T asc_ldcg(const volatile T* address) {
  T value;
  jumar::simt::abi::load_uncached(&value, jumar::simt::with_cache_policy(address), sizeof(T));
  return value;
}
template <class T>
JUMAR_INLINE void asc_stcg(T* address, jumar::Given<T> value) {
  jumar::simt::abi::store(jumar::simt::with_cache_policy(address), &value, sizeof(T),
                          jumar::simt::abi::Caching::Nothing);
}
template <class T>
JUMAR_INLINE void asc_stwt(T* address, jumar::Given<T> value) {
  jumar::simt::abi::store(jumar::simt::with_cache_policy(address), &value, sizeof(T),
                          jumar::simt::abi::Caching::Line);
}
