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

enum class AtomicDtype {
  ATOMIC_NONE,
  ATOMIC_F32,
  ATOMIC_F16,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16
};
enum class AtomicOp { ATOMIC_SUM };

// The register has the type in its low three bits, and the operation in the next two.
template <AtomicDtype kType, AtomicOp kOperation>
JUMAR_INLINE void SetStoreAtomicConfig() {
  jumar::abi::set_store_atomic_config(static_cast<uint64_t>(kType) | static_cast<uint64_t>(kOperation) << 3);
}
JUMAR_INLINE void GetStoreAtomicConfig(uint16_t& type, uint16_t& operation) {
  const uint64_t bits = jumar::abi::store_atomic_config();
  type = bits & 7;
  operation = bits >> 3 & 3;
}

template <class T>
JUMAR_INLINE void Fill(const GlobalTensor<T>& dst, uint64_t count, PrimT<T> value) {
  jumar::abi::fill_global_through_ub(jumar::copy::filling("Fill", dst), count, jumar::bit_pattern(value));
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

// The compiler's own name, which older programs call.
JUMAR_INLINE void set_atomic_none() { AscendC::DisableDmaAtomic(); }
