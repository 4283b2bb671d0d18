// Names from inside the vendor's toolkit that its operator libraries use. The manual has none of them, so
// each means what those uses show.
#pragma once

#include "jumar/copy/copy.h"
#include "jumar/cube/cube.h"
#include "jumar/library/library.h"
#include "jumar/registers/registers.h"
#include "jumar/std/tensor_trait.h"
#include "jumar/vector/vector.h"

// Printing is always on.
#define ENABLE_PRINTF()

template <int = 0>
JUMAR_INLINE void copy_data_align64(uint8_t* dst, const uint8_t* src, int64_t bytes) {
  __builtin_memcpy(dst, src, bytes);
}

inline constexpr std::integral_constant<AscendC::Reg::HistogramsBinType,
                                        AscendC::Reg::HistogramsBinType::BIN0>
    Bin_N0;
inline constexpr std::integral_constant<AscendC::Reg::HistogramsBinType,
                                        AscendC::Reg::HistogramsBinType::BIN1>
    Bin_N1;
#define JUMAR_OLDER_HISTOGRAM(name, type)                                                                   \
  template <class Bins, class Values, class Half>                                                           \
  JUMAR_INLINE void name(Bins& bins, const Values& src, const AscendC::Reg::MaskReg& mask, Half) {          \
    AscendC::Reg::Histograms<uint8_t, uint16_t, Half::value, AscendC::Reg::HistogramsType::type>(bins, src, \
                                                                                                 mask);     \
  }
JUMAR_OLDER_HISTOGRAM(dhistv2, FREQUENCY)
JUMAR_OLDER_HISTOGRAM(chistv2, ACCUMULATE)
#undef JUMAR_OLDER_HISTOGRAM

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
inline constexpr int32_t B8_DATA_NUM_PER_BLOCK = 32, B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
inline constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
inline constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1, DROPOUT_MODE_BYTE_ALIGN = 2;
inline constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3, DROPOUT_MODE_BIT_MISALIGN = 4;

constexpr bool PhyPosIsUB(TPosition position) { return jumar::space_of(position) == jumar::Space::UB; }
constexpr bool PhyPosIsGM(TPosition position) { return jumar::space_of(position) == jumar::Space::GM; }
constexpr bool PhyPosIsL1(TPosition position) { return jumar::space_of(position) == jumar::Space::L1; }
constexpr bool PhyPosIsL0C(TPosition position) { return jumar::space_of(position) == jumar::Space::L0C; }

template <class T, class U>
inline constexpr bool IsSameTypeV = std::is_same_v<T, U>;
template <class T, class... Listed>
inline constexpr bool IsTypeOneOfV = (std::is_same_v<T, Listed> || ...);
template <class T>
inline constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;
template <class Trait>
struct GetTypeFromTrait {
  using ShapeType = std::decay_t<decltype(std::declval<Trait>().GetShape())>;
  using StrideType = std::decay_t<decltype(std::declval<Trait>().GetStride())>;
};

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
JUMAR_INLINE void DataCopyGM2UBImpl(T* dst, T* src, const DataCopyParams& params) {
  jumar::abi::copy_bursts({"DataCopy", jumar::operand(dst, jumar::Space::UB),
                           jumar::operand(src, jumar::Space::GM), jumar::data_type_of<T>},
                          jumar::copy::bursts(params));
}
template <class T>
JUMAR_INLINE void DataCopyUB2GMImpl(T* dst, T* src, const DataCopyParams& params) {
  jumar::abi::copy_bursts({"DataCopy", jumar::operand(dst, jumar::Space::GM),
                           jumar::operand(src, jumar::Space::UB), jumar::data_type_of<T>},
                          jumar::copy::bursts(params));
}

template <class T>
JUMAR_INLINE void TransDataTo5HDImpl(T* const* dst, T* const* src, const TransDataTo5HDParams& params) {
  jvec::transpose_listed<T>(dst, src, params);
}

template <class T>
JUMAR_INLINE uint64_t GetScalarBitcodeValue(T value) {
  return jumar::bit_pattern(value);
}

// The sum's bits.
JUMAR_INLINE int64_t GetAccVal() {
  return static_cast<int64_t>(jvec::result({"GetAccVal"}, jvec::Result::Sum));
}

// These follow the mask register.
#define JUMAR_BLOCK_REDUCE(word)                                                                           \
  template <class T>                                                                                       \
  JUMAR_INLINE void BlockReduce##word##IntrinsicsImpl(T* dst, T* src, int32_t repeats, int32_t dst_stride, \
                                                      int32_t block_stride, int32_t repeat_stride) {       \
    const auto lanes = [](T* start, int32_t block, int32_t repeat) {                                       \
      return jvec::Argument{jumar::operand(start, jumar::Space::UB), jumar::data_type_of<T>,               \
                            jvec::Form::Vector, block, repeat};                                            \
    };                                                                                                     \
    jvec::reduce({"BlockReduce" #word, jvec::Coverage::Register, 0, repeats, nullptr, false},              \
                 jvec::Reduction::word, jvec::Group::Block, lanes(dst, 1, dst_stride),                     \
                 lanes(src, block_stride, repeat_stride), jvec::ReduceOrder::OnlyValue);                   \
  }
JUMAR_BLOCK_REDUCE(Sum)
JUMAR_BLOCK_REDUCE(Max)
#undef JUMAR_BLOCK_REDUCE

constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t rows, uint32_t columns, uint32_t, uint32_t,
                                                     uint32_t, bool = false, bool = false) {
  return SoftMaxFlashV2TilingFunc({rows, columns, rows, columns}, 0, 0, 0);
}

// The three arguments of SetFixpipeNz2ndFlag, in 16 bits each.
JUMAR_INLINE void SetNdParaImpl(uint64_t fields) {
  SetFixpipeNz2ndFlag(static_cast<uint16_t>(fields), static_cast<uint16_t>(fields >> 16),
                      static_cast<uint16_t>(fields >> 32));
}

template <class T>
JUMAR_INLINE void Load3DSetPaddingCal(T value) {
  jumar::abi::cube::set_load_padding(jumar::bit_pattern(value));
}

}  // namespace AscendC
