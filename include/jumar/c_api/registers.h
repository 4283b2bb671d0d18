// The C API's register operations.
#pragma once

#include "jumar/registers/registers.h"

using vector_load_unalign = vector_align;
using vector_store_unalign = vector_align;
using addr_reg = vector_address;
using iter_reg = vector_address;

namespace jumar::reg {

// The counters of the loops around a call, outermost first. The driver adds them to the call's arguments.
template <int kCount>
struct Loops {
  uint32_t counters[kCount + 1];
};
template <class... Counters>
JUMAR_INLINE Loops<sizeof...(Counters)> loops(Counters... counters) {
  return {{static_cast<uint32_t>(counters)...}};
}

// The last stride is that of the innermost loop.
template <int kCount, class... Strides>
JUMAR_INLINE AddressOffset offset_in(const Loops<kCount>& loops, uint32_t unit, Strides... strides) {
  static_assert(sizeof...(Strides) >= 1 && sizeof...(Strides) <= 4,
                "an address register has one to four strides");
  AddressOffset offset;
  int loop = kCount - static_cast<int>(sizeof...(Strides));
  for (const uint32_t stride : {static_cast<uint32_t>(strides)...}) {
    if (loop < 0 && stride != 0)
      jumar::abi::unsupported("an address register with more strides than `for` loops around it");
    offset = {offset.bytes + (loop < 0 ? 0 : loops.counters[loop]) * stride * unit, stride * unit};
    ++loop;
  }
  return offset;
}

// The C API computes on lanes of up to 32 bits.
template <class Operand>
constexpr bool is_too_wide() {
  if constexpr (is_vector<Operand>) return width_of<Operand> > 4;
  return false;
}

}  // namespace jumar::reg

#define JUMAR_REG AscendC::Reg
#define JUMAR_ANY AscendC::Reg::DefaultType
#define JUMAR_SAME(name, ...)                                                                                \
  template <class... Operands, jumar::reg::IfRegisters<Operands...> = 0>                                     \
  JUMAR_INLINE void name(Operands&&... operands) {                                                           \
    static_assert(!(jumar::reg::is_too_wide<std::decay_t<Operands>>() || ...), #name " has no 64-bit form"); \
    AscendC::Reg::__VA_ARGS__(operands...);                                                                  \
  }
#define JUMAR_WITH(name, Name, ...) JUMAR_SAME(name, Name<__VA_ARGS__>)

#define JUMAR_MASKS(bits, Lane)                                                             \
  JUMAR_INLINE vector_bool asc_update_mask_b##bits(uint32_t& remaining) {                   \
    return JUMAR_REG::UpdateMask<Lane>(remaining);                                          \
  }                                                                                         \
  JUMAR_INLINE vector_bool asc_create_mask_b##bits(JUMAR_REG::MaskPattern pattern) {        \
    return jumar::reg::pattern_mask(sizeof(Lane), pattern);                                 \
  }                                                                                         \
  template <int kCount, class... Strides>                                                   \
  JUMAR_INLINE addr_reg asc_update_addr_reg_b##bits(const jumar::reg::Loops<kCount>& loops, \
                                                    Strides... strides) {                   \
    return jumar::reg::offset_in(loops, sizeof(Lane), strides...);                          \
  }                                                                                         \
  template <int kCount, class... Strides>                                                   \
  JUMAR_INLINE iter_reg asc_create_iter_reg_b##bits(const jumar::reg::Loops<kCount>& loops, \
                                                    Strides... strides) {                   \
    return jumar::reg::offset_in(loops, sizeof(Lane), strides...);                          \
  }                                                                                         \
  JUMAR_WITH(asc_intlv_b##bits, Interleave, Lane)                                           \
  JUMAR_WITH(asc_deintlv_b##bits, DeInterleave, Lane)
JUMAR_MASKS(8, uint8_t)
JUMAR_MASKS(16, uint16_t)
JUMAR_MASKS(32, uint32_t)
JUMAR_INLINE vector_bool asc_get_mask_spr_b16() { return JUMAR_REG::MoveMask<uint16_t>(); }
JUMAR_INLINE vector_bool asc_get_mask_spr_b32() { return JUMAR_REG::MoveMask<uint32_t>(); }
JUMAR_INLINE void asc_mem_bar(MEM_TYPE type) { mem_bar(type); }
JUMAR_INLINE void asc_clear_ar_spr() { jumar::reg::abi::clear_squeezed_bytes(); }

JUMAR_SAME(asc_abs, Abs)
JUMAR_SAME(asc_neg, Neg)
JUMAR_SAME(asc_not, Not)
JUMAR_SAME(asc_relu, Relu)
JUMAR_SAME(asc_exp, Exp)
JUMAR_SAME(asc_ln, Ln)
JUMAR_SAME(asc_sqrt, Sqrt)
JUMAR_SAME(asc_add, Add)
JUMAR_SAME(asc_sub, Sub)
JUMAR_SAME(asc_addc, AddC)
JUMAR_SAME(asc_subc, SubC)
JUMAR_SAME(asc_mul, Mul)
JUMAR_SAME(asc_mull, Mull)
JUMAR_SAME(asc_div, Div)
JUMAR_SAME(asc_max, Max)
JUMAR_SAME(asc_min, Min)
JUMAR_SAME(asc_and, And)
JUMAR_SAME(asc_or, Or)
JUMAR_SAME(asc_xor, Xor)
JUMAR_SAME(asc_prelu, Prelu)
JUMAR_SAME(asc_abs_sub, AbsSub)
JUMAR_SAME(asc_exp_sub, ExpSub)
JUMAR_SAME(asc_madd, MulDstAdd)
JUMAR_SAME(asc_muls, MulsCast)
JUMAR_SAME(asc_axpy, Axpy)
JUMAR_SAME(asc_leakyrelu, LeakyRelu)
JUMAR_SAME(asc_shiftleft, ShiftLeft)
JUMAR_SAME(asc_shiftright, ShiftRight)
JUMAR_SAME(asc_add_scalar, Adds)
JUMAR_SAME(asc_mul_scalar, Muls)
JUMAR_SAME(asc_max_scalar, Maxs)
JUMAR_SAME(asc_min_scalar, Mins)
JUMAR_SAME(asc_shiftleft_scalar, ShiftLefts)
JUMAR_SAME(asc_shiftright_scalar, ShiftRights)
JUMAR_SAME(asc_select, Select)
JUMAR_SAME(asc_duplicate, Duplicate)
JUMAR_SAME(asc_duplicate_scalar, Duplicate)
JUMAR_SAME(asc_arange, Arange)
JUMAR_SAME(asc_intlv, Interleave)
JUMAR_SAME(asc_deintlv, DeInterleave)
JUMAR_SAME(asc_pack, Pack)
JUMAR_SAME(asc_unpack_lower, UnPack)
JUMAR_SAME(asc_squeeze, Squeeze)
JUMAR_SAME(asc_unsqueeze, Unsqueeze)
JUMAR_SAME(asc_pair_reduce_sum, PairReduceElem)
JUMAR_SAME(asc_reduce_sum, ReduceSum)
JUMAR_SAME(asc_reduce_max, ReduceMax)
JUMAR_SAME(asc_reduce_min, ReduceMin)
JUMAR_SAME(asc_reduce_sum_datablock, ReduceSumWithDataBlock)
JUMAR_SAME(asc_reduce_max_datablock, ReduceMaxWithDataBlock)
JUMAR_SAME(asc_reduce_min_datablock, ReduceMinWithDataBlock)
JUMAR_WITH(asc_exp_sub_v2, ExpSub, JUMAR_ANY, JUMAR_ANY, JUMAR_REG::RegLayout::ONE)
JUMAR_WITH(asc_muls_v2, MulsCast, JUMAR_ANY, JUMAR_ANY, JUMAR_ANY, JUMAR_REG::RegLayout::ONE)
JUMAR_WITH(asc_arange_descend, Arange, JUMAR_ANY, JUMAR_REG::IndexOrder::DECREASE_ORDER)
template <class T, class U>
JUMAR_INLINE void asc_pack_v2(jumar::reg::Vector<T>& dst, const jumar::reg::Vector<U>& src) {
  JUMAR_REG::Pack<T, U, JUMAR_REG::HighLowPart::HIGHEST>(dst, src);
}
template <class T, class U>
JUMAR_INLINE void asc_unpack_upper(jumar::reg::Vector<T>& dst, const jumar::reg::Vector<U>& src) {
  JUMAR_REG::UnPack<T, U, JUMAR_REG::HighLowPart::HIGHEST>(dst, src);
}
JUMAR_WITH(asc_squeeze_with_status, Squeeze, JUMAR_ANY, JUMAR_REG::GatherMaskMode::STORE_REG)
JUMAR_SAME(asc_squeeze_v2, Squeeze<JUMAR_ANY, JUMAR_REG::GatherMaskMode::STORE_REG>)
JUMAR_WITH(asc_rint, Truncate, JUMAR_ANY, AscendC::RoundMode::CAST_RINT)
JUMAR_WITH(asc_round, Truncate, JUMAR_ANY, AscendC::RoundMode::CAST_ROUND)
JUMAR_WITH(asc_floor, Truncate, JUMAR_ANY, AscendC::RoundMode::CAST_FLOOR)
JUMAR_WITH(asc_ceil, Truncate, JUMAR_ANY, AscendC::RoundMode::CAST_CEIL)
JUMAR_WITH(asc_trunc, Truncate, JUMAR_ANY, AscendC::RoundMode::CAST_TRUNC)

JUMAR_INLINE void asc_pack_v2(vector_bool& dst, const vector_bool& src) {
  JUMAR_REG::Pack<JUMAR_REG::HighLowPart::HIGHEST>(dst, src);
}
JUMAR_INLINE void asc_unpack_upper(vector_bool& dst, const vector_bool& src) {
  JUMAR_REG::UnPack<JUMAR_REG::HighLowPart::HIGHEST>(dst, src);
}

JUMAR_INLINE void asc_copy(vector_bool& dst, const vector_bool& src) { dst = src; }
JUMAR_INLINE void asc_copy(vector_bool& dst, const vector_bool& src, const vector_bool& mask) {
  JUMAR_REG::Move(dst, src, mask);
}
// Unlike Move, it clears the inactive lanes.
template <class T>
JUMAR_INLINE void asc_copy(jumar::reg::Vector<T>& dst, const jumar::reg::Vector<T>& src,
                           const vector_bool& mask) {
  jumar::reg::compute(jumar::reg::abi::Arithmetic{jumar::reg::Operation::Copy, jumar::data_type_of<T>}, dst,
                      mask, src);
}
template <class T>
JUMAR_INLINE void asc_copy(vector_bool& dst, const jumar::reg::Vector<T>& src, int16_t part) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "a mask is made from uint16_t or uint32_t");
  jumar::reg::abi::mask_from_bits(dst, src, sizeof(T), part);
}

#define JUMAR_COMPARE(name, mode)                              \
  JUMAR_WITH(name, Compare, JUMAR_ANY, AscendC::CMPMODE::mode) \
  JUMAR_WITH(name##_scalar, Compares, JUMAR_ANY, AscendC::CMPMODE::mode)
JUMAR_COMPARE(asc_eq, EQ)
JUMAR_COMPARE(asc_ne, NE)
JUMAR_COMPARE(asc_lt, LT)
JUMAR_COMPARE(asc_le, LE)
JUMAR_COMPARE(asc_gt, GT)
JUMAR_COMPARE(asc_ge, GE)

#define JUMAR_HISTOGRAM(name, bins, type)                                                \
  JUMAR_WITH(name, Histograms, JUMAR_ANY, JUMAR_ANY, JUMAR_REG::HistogramsBinType::bins, \
             JUMAR_REG::HistogramsType::type)
JUMAR_HISTOGRAM(asc_frequency_histogram_bin0, BIN0, FREQUENCY)
JUMAR_HISTOGRAM(asc_frequency_histogram_bin1, BIN1, FREQUENCY)
JUMAR_HISTOGRAM(asc_cumulative_histogram_bin0, BIN0, ACCUMULATE)
JUMAR_HISTOGRAM(asc_cumulative_histogram_bin1, BIN1, ACCUMULATE)

#undef JUMAR_HISTOGRAM
#undef JUMAR_COMPARE
#undef JUMAR_MASKS
#undef JUMAR_WITH
#undef JUMAR_SAME
#undef JUMAR_ANY
#undef JUMAR_REG
