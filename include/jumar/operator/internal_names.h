// Names from inside the vendor's toolkit that its operator libraries use. The manual has none of them, so
// each means what those uses show.
#pragma once

#include "jumar/copy/copy.h"
#include "jumar/cube/cube.h"

// A library defines `g_opSystemRunCfg` for the runtime to fill in: the distance to GM's alias that bypasses
// L2.
struct OpSystemRunCfg {
  uint64_t l2Cacheoffset;
};

namespace cce {
using ::dim3;
}

namespace AscendC {

inline constexpr uint32_t ONE_BLK_FLOAT_NUM = 8, HALF_FACTOR = 2,
                          VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;
inline constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1, DROPOUT_MODE_BYTE_ALIGN = 2;
inline constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3, DROPOUT_MODE_BIT_MISALIGN = 4;

constexpr bool PhyPosIsUB(TPosition position) { return jumar::space_of(position) == jumar::Space::UB; }

template <class T, class Pad>
JUMAR_INLINE void DataCopyPadGm2UBImpl(T* dst, T* src, const DataCopyExtParams& params, const Pad& pad) {
  jumar::abi::copy_padded({"DataCopyPad", jumar::operand(dst, jumar::Space::UB),
                           jumar::operand(src, jumar::Space::GM), jumar::data_type_of<T>},
                          jumar::copy::bursts(params), jumar::copy::padding(pad, PaddingMode::Normal));
}
template <class T>
JUMAR_INLINE void DataCopyPadUB2GMImpl(T* dst, T* src, const DataCopyExtParams& params) {
  jumar::abi::copy_padded({"DataCopyPad", jumar::operand(dst, jumar::Space::GM),
                           jumar::operand(src, jumar::Space::UB), jumar::data_type_of<T>},
                          jumar::copy::bursts(params), {0, 0, false, 0, false});
}

template <class T>
JUMAR_INLINE void Load3DSetPaddingCal(T value) {
  jumar::abi::cube::set_load_padding(jumar::bit_pattern(value));
}

}  // namespace AscendC
