// The names that the vendor's compiler knows without any include.
#pragma once

#include "jumar/abi/core.h"
#include "jumar/abi/types.h"
#include "jumar/operator/type_codes.h"

enum pipe_t : int {
  PIPE_S = 0,
  PIPE_V = 1,
  PIPE_M = 2,
  PIPE_MTE1 = 3,
  PIPE_MTE2 = 4,
  PIPE_MTE3 = 5,
  PIPE_ALL = 6,
  PIPE_FIX = 10,
};

enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {
inline constexpr int32_t MIX = 0;
inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;

// These come before any of the program's text, since an operator's build makes macros of the same names.
#define JUMAR_TYPE_CODE(name, code, bits) name = code,
enum : uint32_t { JUMAR_GRAPH_TYPES(JUMAR_TYPE_CODE) };
#undef JUMAR_TYPE_CODE
}  // namespace AscendC

#if !JUMAR_HAS(coupled) && defined(__DAV_CUBE__)
inline constexpr int32_t g_coreType = AscendC::AIC;
#elif !JUMAR_HAS(coupled) && defined(__DAV_VEC__)
inline constexpr int32_t g_coreType = AscendC::AIV;
#else
inline constexpr int32_t g_coreType = AscendC::MIX;
#endif

// These follow a bare `if`.
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_AIV ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)

#ifndef GM_ADDR
#define GM_ADDR uint8_t*
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

namespace jumar {

// PIPE_ALL has no counterpart; callers treat it first.
constexpr Pipe pipe_of(pipe_t pipe) { return pipe == PIPE_FIX ? Pipe::FIX : static_cast<Pipe>(pipe); }

// An object rather than a macro, so that programs may still call a variable of their own `block_idx`.
template <uint32_t abi::CoreIdentity::* kField>
struct BuiltinVariable {
  JUMAR_INLINE operator int64_t() const { return abi::identity().*kField; }
};

}  // namespace jumar

inline constexpr jumar::BuiltinVariable<&jumar::abi::CoreIdentity::block> block_idx;
inline constexpr jumar::BuiltinVariable<&jumar::abi::CoreIdentity::blocks> block_num;

JUMAR_INLINE int64_t get_block_idx() { return jumar::abi::identity().block; }
JUMAR_INLINE int64_t get_block_num() { return jumar::abi::identity().blocks; }
JUMAR_INLINE int64_t get_subblockid() { return jumar::abi::identity().sub_block; }
JUMAR_INLINE int64_t get_subblockdim() { return jumar::abi::identity().sub_blocks; }

// A prefetch changes only timing, and the model has no instruction cache to warm.
inline void icache_preload(int64_t) {}

// With a pack these lose to std::min, and to any of the same name that a program defines.
template <class... Two, class = char[sizeof...(Two) == 2 ? 1 : -1]>
JUMAR_INLINE constexpr auto min(Two... values) -> decltype((values + ...)) {
  return [](auto a, auto b) { return b < a ? b : a; }(values...);
}
template <class... Two, class = char[sizeof...(Two) == 2 ? 1 : -1]>
JUMAR_INLINE constexpr auto max(Two... values) -> decltype((values + ...)) {
  return [](auto a, auto b) { return a < b ? b : a; }(values...);
}

// Templates, so that a program's own function of one of these names is the better match.
#define JUMAR_BIT_COUNT(name, expression) \
  template <int = 0>                      \
  constexpr int64_t name(uint64_t x) {    \
    return expression;                    \
  }
JUMAR_BIT_COUNT(bcnt0, __builtin_popcountll(~x))
JUMAR_BIT_COUNT(bcnt1, __builtin_popcountll(x))
JUMAR_BIT_COUNT(clz, x != 0 ? __builtin_clzll(x) : 64)
JUMAR_BIT_COUNT(sff0, __builtin_ffsll(static_cast<long long>(~x)) - 1)
JUMAR_BIT_COUNT(sff1, __builtin_ffsll(static_cast<long long>(x)) - 1)
#undef JUMAR_BIT_COUNT

// clang has this from version 18 on.
#if !__has_builtin(__builtin_exp10f)
extern "C" float exp10f(float) noexcept;
#define __builtin_exp10f ::exp10f
#endif
