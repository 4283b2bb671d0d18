// Printing the contents of tensors and buffers.
#pragma once

#include "jumar/abi/core.h"
#include "jumar/abi/debug.h"
#include "jumar/core/tensor.h"
#include "jumar/numbers/numbers.h"

namespace jumar::debug {

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
inline constexpr bool kDumps = false;
#else
inline constexpr bool kDumps = true;
#endif

template <class T>
JUMAR_INLINE void dump(const abi::Operand& source, uint32_t label, uint32_t count, uint32_t rank = 0,
                       const uint32_t* shape = nullptr) {
  if constexpr (kDumps) abi::dump(source, {data_type_of<std::remove_cv_t<T>>, label, count, rank, shape});
}

}  // namespace jumar::debug

namespace AscendC {

template <class T, template <class> class Tensor>
JUMAR_INLINE void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize) {
  jumar::debug::dump<PrimT<T>>(jumar::operand(tensor), desc, dumpSize);
}

template <class T, template <class> class Tensor>
JUMAR_INLINE void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize,
                             const ShapeInfo& shapeInfo) {
  jumar::debug::dump<PrimT<T>>(jumar::operand(tensor), desc, dumpSize, shapeInfo.shapeDim, shapeInfo.shape);
}

template <class T, template <class> class Tensor>
JUMAR_INLINE void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t index, uint32_t countOff,
                                  uint32_t dumpSize) {
  DumpTensor(tensor[countOff], index, dumpSize);
}

}  // namespace AscendC

#define JUMAR_DUMP(name, space)                                               \
  template <class T>                                                          \
  JUMAR_INLINE void name(const T* input, uint32_t desc, uint32_t dump_size) { \
    jumar::debug::dump<T>(jumar::operand(input, space), desc, dump_size);     \
  }
JUMAR_DUMP(asc_dump_gm, jumar::Space::GM)
JUMAR_DUMP(asc_dump_ubuf, jumar::Space::UB)
JUMAR_DUMP(asc_dump_l1buf, jumar::Space::L1)
JUMAR_DUMP(asc_dump_cbuf, jumar::Space::L0C)
JUMAR_DUMP(asc_dump, jumar::abi::space_of(input, jumar::Space::UB))
#undef JUMAR_DUMP
