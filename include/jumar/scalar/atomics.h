// Atomic operations on one element. Each returns the old value.
#pragma once

#include "jumar/abi/core.h"
#include "jumar/abi/scalar.h"
#include "jumar/numbers/numbers.h"

namespace jumar {

template <class T>
JUMAR_INLINE T atomically(abi::Update update, volatile T* address, T value, T expected = T{}) {
  abi::needs(data_type_of<T> != DataType::Opaque, "this atomic on this type");
  const uint64_t old =
      abi::atomic_update(update, data_type_of<T>, address, bit_pattern(value), bit_pattern(expected));
#ifndef __OPTIMIZE__
  // Without the optimiser every result looks used, and that of a 16-bit float would draw a warning.
  if constexpr (sizeof(T) == 2) return from_bit_pattern<T>(old);
#endif
  return from_bit_pattern<T>(abi::atomic_result(old));
}

template <abi::Update kUpdate, class T>
JUMAR_INLINE void check_swap(const char* api) {
  if constexpr ((kUpdate == abi::Update::Exchange || kUpdate == abi::Update::CompareExchange) &&
                !std::is_unsigned_v<T>)
    abi::check_basic_swap(api, data_type_of<T>);
}

}  // namespace jumar

#define JUMAR_ATOMIC(c_name, name, update)                                \
  template <class T>                                                      \
  JUMAR_INLINE T c_name(volatile T* address, jumar::Given<T> value) {     \
    return jumar::atomically(jumar::abi::Update::update, address, value); \
  }                                                                       \
  namespace AscendC {                                                     \
  template <class T>                                                      \
  JUMAR_INLINE T name(volatile T* address, jumar::Given<T> value) {       \
    jumar::check_swap<jumar::abi::Update::update, T>(#name);              \
    return c_name(address, value);                                        \
  }                                                                       \
  }
JUMAR_ATOMIC(asc_atomic_add, AtomicAdd, Add)
JUMAR_ATOMIC(asc_atomic_sub, AtomicSub, Sub)
JUMAR_ATOMIC(asc_atomic_max, AtomicMax, Max)
JUMAR_ATOMIC(asc_atomic_min, AtomicMin, Min)
JUMAR_ATOMIC(asc_atomic_exch, AtomicExch, Exchange)
JUMAR_ATOMIC(asc_atomic_and, AtomicAnd, And)
JUMAR_ATOMIC(asc_atomic_or, AtomicOr, Or)
JUMAR_ATOMIC(asc_atomic_xor, AtomicXor, Xor)
JUMAR_ATOMIC(asc_atomic_inc, AtomicInc, Increment)
JUMAR_ATOMIC(asc_atomic_dec, AtomicDec, Decrement)
#undef JUMAR_ATOMIC

template <class T>
JUMAR_INLINE T asc_atomic_cas(volatile T* address, jumar::Given<T> compare, jumar::Given<T> value) {
  return jumar::atomically(jumar::abi::Update::CompareExchange, address, value, compare);
}

namespace AscendC {
template <class T>
JUMAR_INLINE T AtomicCas(volatile T* address, jumar::Given<T> compare, jumar::Given<T> value) {
  jumar::check_swap<jumar::abi::Update::CompareExchange, T>("AtomicCas");
  return asc_atomic_cas(address, compare, value);
}
}  // namespace AscendC
