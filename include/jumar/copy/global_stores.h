// Atomic copies to GM, and fills of GM.
#pragma once

#include "jumar/copy/transfer.h"

namespace AscendC {

template <class T>
JUMAR_INLINE void SetAtomicAdd() {
  jumar::abi::set_atomic(jumar::abi::Atomic::Add, jumar::data_type_of<T>);
}
template <class T>
JUMAR_INLINE void SetAtomicMax() {
  jumar::abi::set_atomic(jumar::abi::Atomic::Max, jumar::data_type_of<T>);
}
template <class T>
JUMAR_INLINE void SetAtomicMin() {
  jumar::abi::set_atomic(jumar::abi::Atomic::Min, jumar::data_type_of<T>);
}
template <class T>
JUMAR_INLINE void SetAtomicType() {
  jumar::abi::set_atomic_type(jumar::data_type_of<T>);
}
JUMAR_INLINE void DisableDmaAtomic() {
  jumar::abi::set_atomic(jumar::abi::Atomic::None, jumar::DataType::Opaque);
}
JUMAR_INLINE void SetAtomicNone() { DisableDmaAtomic(); }

template <class T>
JUMAR_INLINE void Fill(const GlobalTensor<T>& dst, uint64_t count, PrimT<T> value) {
  jumar::abi::fill_global(jumar::copy::filling("Fill", dst), count, jumar::bit_pattern(value));
}
template <class T>
JUMAR_INLINE void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, PrimT<T> value) {
  jumar::abi::fill_global(jumar::copy::filling("InitGlobalMemory", dst), count, jumar::bit_pattern(value));
}
template <class T>
JUMAR_INLINE void InitOutput(const GlobalTensor<T>& dst, uint32_t count, PrimT<T> value = 0) {
  jumar::abi::fill_global(jumar::copy::filling("InitOutput", dst), count, jumar::bit_pattern(value));
}

}  // namespace AscendC
