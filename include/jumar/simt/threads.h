// A SIMT thread's place in its block, and how it works with the others.
#pragma once

#include "jumar/abi/simt.h"
#include "jumar/language/builtins.h"
#include "jumar/language/vector_function.h"
#include "jumar/scalar/atomics.h"

namespace jumar::simt {

namespace abi = ::jumar::abi::vector::simt;

template <class T>
struct Pair;

template <abi::Variable kVariable>
struct Coordinates {
  __declspec(property(get = first)) uint32_t x;
  __declspec(property(get = second)) uint32_t y;
  __declspec(property(get = third)) uint32_t z;

  JUMAR_INLINE uint32_t first() const { return abi::coordinate(kVariable, 0); }
  JUMAR_INLINE uint32_t second() const { return abi::coordinate(kVariable, 1); }
  JUMAR_INLINE uint32_t third() const { return abi::coordinate(kVariable, 2); }
  JUMAR_INLINE operator dim3() const { return {x, y, z}; }
};

// The vendor's functions are overloads, so a narrow integer is promoted.
template <class T>
using Exchanged =
    std::conditional_t<(std::is_integral_v<T> || std::is_enum_v<T>) && sizeof(T) < 4, int32_t, T>;

template <class T>
JUMAR_INLINE Exchanged<T> exchange(abi::Exchange kind, T value, int32_t distance, int32_t width,
                                   uint32_t line) {
  using Moved = Exchanged<T>;
  constexpr bool kIsWord = std::is_same_v<T, Pair<half>> || std::is_same_v<T, Pair<bfloat16_t>>;
  const DataType type = kIsWord && kind < abi::Exchange::Sum ? DataType::UInt32 : data_type_of<Moved>;
  return from_bit_pattern<Moved>(
      abi::exchange(kind, type, bit_pattern(static_cast<Moved>(value)), distance, width, line));
}

}  // namespace jumar::simt

#define LAUNCH_BOUND(...) __launch_bounds__(__VA_ARGS__)

#define JUMAR_HERE uint32_t line = __builtin_LINE()

JUMAR_INLINE void asc_syncthreads(JUMAR_HERE) { jumar::simt::abi::barrier(line); }
JUMAR_INLINE void __syncthreads(JUMAR_HERE) { jumar::simt::abi::barrier(line); }
JUMAR_INLINE void asc_threadfence(JUMAR_HERE) {
  jumar::simt::abi::fence(jumar::simt::abi::Scope::Device, line);
}
JUMAR_INLINE void __threadfence(JUMAR_HERE) { asc_threadfence(line); }
JUMAR_INLINE void asc_threadfence_block(JUMAR_HERE) {
  jumar::simt::abi::fence(jumar::simt::abi::Scope::Block, line);
}

JUMAR_INLINE uint32_t asc_ballot(int32_t predicate, JUMAR_HERE) {
  return jumar::simt::exchange<uint32_t>(jumar::simt::abi::Exchange::Ballot, predicate, 0, 32, line);
}
JUMAR_INLINE uint32_t asc_activemask(JUMAR_HERE) { return asc_ballot(1, line); }
JUMAR_INLINE int32_t asc_any(int32_t predicate, JUMAR_HERE) { return asc_ballot(predicate, line) != 0; }
JUMAR_INLINE int32_t asc_all(int32_t predicate, JUMAR_HERE) { return !asc_any(!predicate, line); }

// Each has a C name, and one in AscendC::Simt.
#define JUMAR_SHUFFLE(name, kind)                                                                 \
  template <class T>                                                                              \
  JUMAR_INLINE auto name(T value, int32_t distance, int32_t width = 32, JUMAR_HERE) {             \
    return jumar::simt::exchange(jumar::simt::abi::Exchange::kind, value, distance, width, line); \
  }
#define JUMAR_REDUCE(name, kind)                                                        \
  template <class T>                                                                    \
  JUMAR_INLINE auto name(T value, JUMAR_HERE) {                                         \
    return jumar::simt::exchange(jumar::simt::abi::Exchange::kind, value, 0, 32, line); \
  }
JUMAR_SHUFFLE(asc_shfl, Lane)
JUMAR_SHUFFLE(__shfl, Lane)
JUMAR_SHUFFLE(asc_shfl_up, Up)
JUMAR_SHUFFLE(asc_shfl_down, Down)
JUMAR_SHUFFLE(asc_shfl_xor, Butterfly)
JUMAR_REDUCE(asc_reduce_add, Sum)
JUMAR_REDUCE(asc_reduce_max, Max)
JUMAR_REDUCE(asc_reduce_min, Min)

namespace AscendC::Simt {

using Dim3 = dim3;

template <auto kFunction, class... Arguments>
JUMAR_INLINE void VF_CALL(Dim3 threads, Arguments&&... arguments) {
  ::asc_vf_call<kFunction>(threads, arguments...);
}

template <int32_t kAxis = 0>
JUMAR_INLINE uint32_t GetThreadIdx() {
  return jumar::simt::abi::coordinate(jumar::simt::abi::Variable::ThreadIndex, kAxis);
}
template <int32_t kAxis = 0>
JUMAR_INLINE uint32_t GetThreadNum() {
  return jumar::simt::abi::coordinate(jumar::simt::abi::Variable::BlockSize, kAxis);
}
JUMAR_INLINE uint32_t GetBlockIdx() { return get_block_idx() * get_subblockdim() + get_subblockid(); }
JUMAR_INLINE uint32_t GetBlockNum() { return get_block_num(); }
constexpr int32_t GetWarpSize() { return jumar::simt::abi::kWarpSize; }

JUMAR_INLINE void ThreadBarrier(JUMAR_HERE) { asc_syncthreads(line); }
JUMAR_INLINE void ThreadFence(JUMAR_HERE) { asc_threadfence(line); }
JUMAR_INLINE uint32_t WarpBallotSync(int32_t predicate, JUMAR_HERE) { return asc_ballot(predicate, line); }
JUMAR_INLINE uint32_t WarpActiveMask(JUMAR_HERE) { return asc_activemask(line); }
JUMAR_INLINE int32_t WarpAnySync(int32_t predicate, JUMAR_HERE) { return asc_any(predicate, line); }
JUMAR_INLINE int32_t WarpAllSync(int32_t predicate, JUMAR_HERE) { return asc_all(predicate, line); }
JUMAR_INLINE int32_t Uni(int32_t predicate, JUMAR_HERE) {
  const uint32_t votes = asc_ballot(predicate, line);
  return (votes == asc_activemask(line)) | (votes == 0);
}
JUMAR_SHUFFLE(WarpShflSync, Lane)
JUMAR_SHUFFLE(WarpShflUpSync, Up)
JUMAR_SHUFFLE(WarpShflDownSync, Down)
JUMAR_SHUFFLE(WarpShflXorSync, Butterfly)
JUMAR_REDUCE(WarpReduceAddSync, Sum)
JUMAR_REDUCE(WarpReduceMaxSync, Max)
JUMAR_REDUCE(WarpReduceMinSync, Min)

using AscendC::AtomicAdd, AscendC::AtomicSub, AscendC::AtomicMax, AscendC::AtomicMin, AscendC::AtomicExch;
using AscendC::AtomicAnd, AscendC::AtomicOr, AscendC::AtomicXor, AscendC::AtomicInc, AscendC::AtomicDec;
using AscendC::AtomicCas;

}  // namespace AscendC::Simt

#undef JUMAR_REDUCE
#undef JUMAR_SHUFFLE
#undef JUMAR_HERE
