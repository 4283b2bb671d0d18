// Turns tensors into the operands of a movement.
#pragma once

#include "jumar/abi/copy.h"
#include "jumar/copy/params.h"
#include "jumar/core/tensor.h"
#include "jumar/numbers/numbers.h"

namespace jumar::copy {

template <class T>
JUMAR_INLINE bool bypasses_l2(const AscendC::GlobalTensor<T>& tensor) {
  return tensor.cacheMode_ == AscendC::CacheMode::CACHE_MODE_DISABLE;
}
template <class T>
JUMAR_INLINE bool bypasses_l2(const AscendC::LocalTensor<T>&) {
  return false;
}

template <class Dst, class Src>
JUMAR_INLINE abi::Transfer transfer(const char* api, const Dst& dst, const Src& src) {
  using Element = typename Src::PrimType;
  return {api,
          operand(dst),
          operand(src),
          data_type_of<Element>,
          sizeof(Element),
          true,
          bypasses_l2(dst) || bypasses_l2(src)};
}

template <class Dst>
JUMAR_INLINE abi::Transfer filling(const char* api, const Dst& dst) {
  using Element = typename Dst::PrimType;
  return {api, operand(dst), {}, data_type_of<Element>, sizeof(Element)};
}

// Four-bit values move in pairs.
template <class T>
constexpr uint64_t whole_bytes_count(uint64_t count) {
  return bits_of_type<AscendC::PrimT<T>> == 4 ? count / 2 : count;
}

template <class Params>
JUMAR_INLINE abi::Bursts bursts(const Params& params) {
  return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}

}  // namespace jumar::copy
