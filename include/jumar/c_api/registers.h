// The C API's register operations. They take lanes of up to 32 bits.
#pragma once

#include "jumar/c_api/common.h"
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

  JUMAR_INLINE const Loops& breaking(const char* rule) const {
    jumar::abi::report(FindingKind::BadParameter, Severity::Warning, "an `addr_reg` %s", rule);
    return *this;
  }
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
    offset = {offset.bytes + (loop < 0 ? 0 : loops.counters[loop]) * stride * unit, stride * unit, true};
    ++loop;
  }
  return offset;
}

}  // namespace jumar::reg

namespace jumar::c_api {

namespace Reg = AscendC::Reg;
using Any = Reg::DefaultType;
using reg::type_of;

template <class R>
using IfVector = std::enable_if_t<reg::is_vector<R>, int>;

inline constexpr Types kSigned = kTypes<int8_t, int16_t, int32_t>, kWideInts = kInts16 | kInts32,
                       kEveryFp8 = kFp8 | kHiFloat | kScale;

// For a result that has the source's type, or for integers of 16 bits that of twice the width.
constexpr DataType summed(DataType type) {
  return type == DataType::Int16 ? DataType::Int32 : type == DataType::UInt16 ? DataType::UInt32 : type;
}

}  // namespace jumar::c_api

namespace jumar::c_api::calls {

#define JUMAR_MASKS(bits, Lane)                                                                            \
  JUMAR_INLINE vector_bool asc_update_mask_b##bits(uint32_t& remaining) {                                  \
    return Reg::UpdateMask<Lane>(remaining);                                                               \
  }                                                                                                        \
  JUMAR_INLINE vector_bool asc_create_mask_b##bits(Reg::MaskPattern pattern) {                             \
    return reg::pattern_mask(sizeof(Lane), pattern);                                                       \
  }                                                                                                        \
  template <int kCount, class... Strides>                                                                  \
  JUMAR_INLINE addr_reg asc_update_addr_reg_b##bits(const reg::Loops<kCount>& loops, Strides... strides) { \
    return reg::offset_in(loops, sizeof(Lane), strides...);                                                \
  }                                                                                                        \
  template <int kCount, class... Strides>                                                                  \
  JUMAR_INLINE iter_reg asc_create_iter_reg_b##bits(const reg::Loops<kCount>& loops, Strides... strides) { \
    return reg::offset_in(loops, sizeof(Lane), strides...);                                                \
  }                                                                                                        \
  JUMAR_INLINE void asc_intlv_b##bits(vector_bool& dst0, vector_bool& dst1, const vector_bool& src0,       \
                                      const vector_bool& src1) {                                           \
    Reg::Interleave<Lane>(dst0, dst1, src0, src1);                                                         \
  }                                                                                                        \
  JUMAR_INLINE void asc_deintlv_b##bits(vector_bool& dst0, vector_bool& dst1, const vector_bool& src0,     \
                                        const vector_bool& src1) {                                         \
    Reg::DeInterleave<Lane>(dst0, dst1, src0, src1);                                                       \
  }
JUMAR_MASKS(8, uint8_t)
JUMAR_MASKS(16, uint16_t)
JUMAR_MASKS(32, uint32_t)
JUMAR_INLINE vector_bool asc_get_mask_spr_b16() { return Reg::MoveMask<uint16_t>(); }
JUMAR_INLINE vector_bool asc_get_mask_spr_b32() { return Reg::MoveMask<uint32_t>(); }
JUMAR_INLINE void asc_mem_bar(MEM_TYPE type) { mem_bar(type); }
JUMAR_INLINE void asc_clear_ar_spr() { reg::abi::clear_squeezed_bytes(); }

#define JUMAR_MASK_LOGIC(name, Name)                                                         \
  JUMAR_INLINE void name(vector_bool& dst, const vector_bool& src0, const vector_bool& src1, \
                         const vector_bool& mask) {                                          \
    Reg::Name(dst, src0, src1, mask);                                                        \
  }
JUMAR_MASK_LOGIC(asc_and, And)
JUMAR_MASK_LOGIC(asc_or, Or)
JUMAR_MASK_LOGIC(asc_xor, Xor)
JUMAR_MASK_LOGIC(asc_select, Select)
JUMAR_INLINE void asc_not(vector_bool& dst, const vector_bool& src, const vector_bool& mask) {
  Reg::Not(dst, src, mask);
}
JUMAR_INLINE void asc_copy(vector_bool& dst, const vector_bool& src) { dst = src; }
JUMAR_INLINE void asc_copy(vector_bool& dst, const vector_bool& src, const vector_bool& mask) {
  Reg::Move(dst, src, mask);
}

#define JUMAR_LIST(...) __VA_ARGS__

// Declares `name` for registers R of the listed types. `parameters` and `arguments` are in brackets, and the
// rest is the operation of the C++ API.
#define JUMAR_ON_REGISTERS(name, types, parameters, arguments, ...) \
  template <class R, class Scalar = void, IfVector<R> = 0>          \
  JUMAR_INLINE void name(JUMAR_LIST parameters) {                   \
    takes(#name, types, type_of<R>);                                \
    Reg::__VA_ARGS__ arguments;                                     \
  }
#define JUMAR_UNARY(name, types, ...)                                                                 \
  JUMAR_ON_REGISTERS(name, types, (R & dst, const R& src, const vector_bool& mask), (dst, src, mask), \
                     __VA_ARGS__)
#define JUMAR_BINARY(name, types, Name)                                                             \
  JUMAR_ON_REGISTERS(name, types, (R & dst, const R& src0, const R& src1, const vector_bool& mask), \
                     (dst, src0, src1, mask), Name)
#define JUMAR_WITH_SCALAR(name, types, Name)                                                      \
  JUMAR_ON_REGISTERS(name, types, (R & dst, const R& src, Scalar value, const vector_bool& mask), \
                     (dst, src, value, mask), Name)

JUMAR_UNARY(asc_abs, kSigned | kFloats, Abs)
JUMAR_UNARY(asc_neg, kSigned | kFloats, Neg)
JUMAR_UNARY(asc_not, kInts | kFloats, Not)
JUMAR_UNARY(asc_relu, kTypes<int32_t> | kFloats, Relu)
JUMAR_UNARY(asc_exp, kFloats, Exp)
JUMAR_UNARY(asc_ln, kFloats, Ln)
JUMAR_UNARY(asc_sqrt, kFloats, Sqrt)
JUMAR_UNARY(asc_rint, kFloats | kBFloat, Truncate<Any, AscendC::RoundMode::CAST_RINT>)
JUMAR_UNARY(asc_round, kFloats | kBFloat, Truncate<Any, AscendC::RoundMode::CAST_ROUND>)
JUMAR_UNARY(asc_floor, kFloats | kBFloat, Truncate<Any, AscendC::RoundMode::CAST_FLOOR>)
JUMAR_UNARY(asc_ceil, kFloats | kBFloat, Truncate<Any, AscendC::RoundMode::CAST_CEIL>)
JUMAR_UNARY(asc_trunc, kFloats | kBFloat, Truncate<Any, AscendC::RoundMode::CAST_TRUNC>)
JUMAR_UNARY(asc_duplicate, kNumbers | kFp8, Duplicate)
JUMAR_UNARY(asc_squeeze, kNumbers | kEveryFp8, Squeeze)
JUMAR_UNARY(asc_squeeze_with_status, kNumbers | kEveryFp8, Squeeze<Any, Reg::GatherMaskMode::STORE_REG>)
JUMAR_UNARY(asc_squeeze_v2, kNumbers | kEveryFp8, Squeeze<Any, Reg::GatherMaskMode::STORE_REG>)
JUMAR_UNARY(asc_pair_reduce_sum, kFloats, PairReduceElem)
JUMAR_UNARY(asc_reduce_max, kWideInts | kFloats, ReduceMax)
JUMAR_UNARY(asc_reduce_min, kWideInts | kFloats, ReduceMin)
JUMAR_UNARY(asc_reduce_max_datablock, kWideInts | kFloats, ReduceMaxWithDataBlock)
JUMAR_UNARY(asc_reduce_min_datablock, kWideInts | kFloats, ReduceMinWithDataBlock)

JUMAR_BINARY(asc_add, kNumbers, Add)
JUMAR_BINARY(asc_sub, kNumbers, Sub)
JUMAR_BINARY(asc_mul, kAny16 | kAny32, Mul)
JUMAR_BINARY(asc_div, kWideInts | kFloats, Div)
JUMAR_BINARY(asc_max, kNumbers, Max)
JUMAR_BINARY(asc_min, kNumbers, Min)
JUMAR_BINARY(asc_and, kNumbers | kFp8, And)
JUMAR_BINARY(asc_or, kInts | kFloats, Or)
JUMAR_BINARY(asc_xor, kInts, Xor)
JUMAR_BINARY(asc_prelu, kFloats, Prelu)
JUMAR_BINARY(asc_abs_sub, kFloats, AbsSub)
JUMAR_BINARY(asc_madd, kFloats, MulDstAdd)
JUMAR_BINARY(asc_select, kNumbers | kFp8 | kHiFloat, Select)

JUMAR_WITH_SCALAR(asc_add_scalar, kNumbers, Adds)
JUMAR_WITH_SCALAR(asc_mul_scalar, kWideInts | kFloats, Muls)
JUMAR_WITH_SCALAR(asc_max_scalar, kNumbers, Maxs)
JUMAR_WITH_SCALAR(asc_min_scalar, kInts | kFloats, Mins)
JUMAR_WITH_SCALAR(asc_axpy, kFloats, Axpy)
JUMAR_WITH_SCALAR(asc_leakyrelu, kFloats, LeakyRelu)
JUMAR_WITH_SCALAR(asc_shiftleft_scalar, kInts, ShiftLefts)
JUMAR_WITH_SCALAR(asc_shiftright_scalar, kInts, ShiftRights)

JUMAR_ON_REGISTERS(asc_duplicate_scalar, kNumbers | kFp8, (R & dst, Scalar value, const vector_bool& mask),
                   (dst, static_cast<reg::Element<R>>(value), mask), Duplicate)
JUMAR_ON_REGISTERS(asc_duplicate_scalar, kNumbers | kFp8 | kScale, (R & dst, Scalar value),
                   (dst, static_cast<reg::Element<R>>(value)), Duplicate)
JUMAR_ON_REGISTERS(asc_arange, kSigned | kFloats, (R & dst, Scalar value), (dst, value), Arange)
JUMAR_ON_REGISTERS(asc_arange_descend, kSigned | kFloats, (R & dst, Scalar value), (dst, value),
                   Arange<Any, Reg::IndexOrder::DECREASE_ORDER>)
JUMAR_ON_REGISTERS(asc_unsqueeze, kInts, (R & dst, const vector_bool& mask), (dst, mask), Unsqueeze)
JUMAR_ON_REGISTERS(asc_mull, kInts32,
                   (R & low, R& high, const R& src0, const R& src1, const vector_bool& mask),
                   (low, high, src0, src1, mask), Mull)
JUMAR_ON_REGISTERS(asc_intlv, kNumbers | kEveryFp8, (R & dst0, R& dst1, const R& src0, const R& src1),
                   (dst0, dst1, src0, src1), Interleave)
JUMAR_ON_REGISTERS(asc_deintlv, kNumbers | kEveryFp8, (R & dst0, R& dst1, const R& src0, const R& src1),
                   (dst0, dst1, src0, src1), DeInterleave)

#define JUMAR_WITH_CARRY(name, Name)                                                                        \
  JUMAR_ON_REGISTERS(name, kInts32,                                                                         \
                     (vector_bool & carry, R & dst, const R& src0, const R& src1, const vector_bool& mask), \
                     (carry, dst, src0, src1, mask), Name)                                                  \
  JUMAR_ON_REGISTERS(name##c, kInts32,                                                                      \
                     (vector_bool & carry, R & dst, const R& src0, const R& src1,                           \
                      const vector_bool& carry_in, const vector_bool& mask),                                \
                     (carry, dst, src0, src1, carry_in, mask), Name##C)
JUMAR_WITH_CARRY(asc_add, Add)
JUMAR_WITH_CARRY(asc_sub, Sub)

#define JUMAR_COMPARE(name, types, mode)                                                         \
  JUMAR_ON_REGISTERS(name, types,                                                                \
                     (vector_bool & dst, const R& src0, const R& src1, const vector_bool& mask), \
                     (dst, src0, src1, mask), Compare<Any, AscendC::CMPMODE::mode>)              \
  JUMAR_ON_REGISTERS(name##_scalar, kNumbers,                                                    \
                     (vector_bool & dst, const R& src, Scalar value, const vector_bool& mask),   \
                     (dst, src, value, mask), Compares<Any, AscendC::CMPMODE::mode>)
JUMAR_COMPARE(asc_eq, kNumbers, EQ)
JUMAR_COMPARE(asc_ne, kInts | kFloats, NE)
JUMAR_COMPARE(asc_lt, kNumbers, LT)
JUMAR_COMPARE(asc_le, kNumbers, LE)
JUMAR_COMPARE(asc_gt, kNumbers, GT)
JUMAR_COMPARE(asc_ge, kNumbers, GE)

// The same for a source of another type S. `listed` is a test of the two types.
#define JUMAR_ON_TWO_TYPES(name, listed, parameters, arguments, ...) \
  template <class R, class S, IfVector<R> = 0, IfVector<S> = 0>      \
  JUMAR_INLINE void name(JUMAR_LIST parameters) {                    \
    constexpr DataType kTo = type_of<R>, kFrom = type_of<S>;         \
    if constexpr (listed)                                            \
      Reg::__VA_ARGS__ arguments;                                    \
    else                                                             \
      abi::c_api::unlisted_pair(#name, kTo, kFrom);                  \
  }
#define JUMAR_CONVERTING(name, listed, ...)                                                            \
  JUMAR_ON_TWO_TYPES(name, listed, (R & dst, const S& src, const vector_bool& mask), (dst, src, mask), \
                     __VA_ARGS__)

#define JUMAR_SUM(name, ...) \
  JUMAR_CONVERTING(name, is_in(kWideInts | kFloats, kFrom) && kTo == summed(kFrom), __VA_ARGS__)
JUMAR_SUM(asc_reduce_sum, Reduce)
JUMAR_SUM(asc_reduce_sum_datablock, ReduceSumWithDataBlock)

#define JUMAR_HISTOGRAM(name, bins, type)                                     \
  JUMAR_CONVERTING(name, kTo == DataType::UInt16 && kFrom == DataType::UInt8, \
                   Histograms<Any, Any, Reg::HistogramsBinType::bins, Reg::HistogramsType::type>)
JUMAR_HISTOGRAM(asc_frequency_histogram_bin0, BIN0, FREQUENCY)
JUMAR_HISTOGRAM(asc_frequency_histogram_bin1, BIN1, FREQUENCY)
JUMAR_HISTOGRAM(asc_cumulative_histogram_bin0, BIN0, ACCUMULATE)
JUMAR_HISTOGRAM(asc_cumulative_histogram_bin1, BIN1, ACCUMULATE)

#define JUMAR_SHIFT(name, Name)                                                                          \
  JUMAR_ON_TWO_TYPES(name, is_in(kInts, kTo) && is_in(kSigned, kFrom) && bits_of(kTo) == bits_of(kFrom), \
                     (R & dst, const R& src, const S& distances, const vector_bool& mask),               \
                     (dst, src, distances, mask), Name)
JUMAR_SHIFT(asc_shiftleft, ShiftLeft)
JUMAR_SHIFT(asc_shiftright, ShiftRight)

#define JUMAR_FUSED(suffix, layout)                                                                          \
  JUMAR_ON_TWO_TYPES(asc_exp_sub##suffix, kTo == DataType::Float && is_in(kFloats, kFrom),                   \
                     (R & dst, const S& src0, const S& src1, const vector_bool& mask),                       \
                     (dst, src0, src1, mask), ExpSub<Any, Any, Reg::RegLayout::layout>)                      \
  JUMAR_ON_TWO_TYPES(asc_muls##suffix, kTo == DataType::Half && kFrom == DataType::Float,                    \
                     (R & dst, const S& src, float value, const vector_bool& mask), (dst, src, value, mask), \
                     MulsCast<Any, Any, Any, Reg::RegLayout::layout>)
JUMAR_FUSED(, ZERO)
JUMAR_FUSED(_v2, ONE)

// The instruction has the same pairs of types, and those with 64 bits.
#define JUMAR_RESIZE(name, Name, part)                                                                    \
  JUMAR_ON_TWO_TYPES(name, is_in(kInts, kTo) && is_in(kInts, kFrom), (R & dst, const S& src), (dst, src), \
                     Name<Any, Any, Reg::HighLowPart::part>)                                              \
  JUMAR_INLINE void name(vector_bool& dst, const vector_bool& src) {                                      \
    Reg::Name<Reg::HighLowPart::part>(dst, src);                                                          \
  }
JUMAR_RESIZE(asc_pack, Pack, LOWEST)
JUMAR_RESIZE(asc_pack_v2, Pack, HIGHEST)
JUMAR_RESIZE(asc_unpack_lower, UnPack, LOWEST)
JUMAR_RESIZE(asc_unpack_upper, UnPack, HIGHEST)

// Unlike Move, it clears the inactive lanes.
template <class T>
JUMAR_INLINE void asc_copy(reg::Vector<T>& dst, const reg::Vector<T>& src, const vector_bool& mask) {
  takes("asc_copy", kNumbers, data_type_of<T>);
  reg::compute(reg::abi::Arithmetic{reg::Operation::Copy, data_type_of<T>}, dst, mask, src);
}
template <class T>
JUMAR_INLINE void asc_copy(vector_bool& dst, const reg::Vector<T>& src, int16_t part) {
  takes("asc_copy", kTypes<uint16_t, uint32_t>, data_type_of<T>);
  reg::abi::mask_from_bits(dst, src, sizeof(T), part);
}

#undef JUMAR_RESIZE
#undef JUMAR_FUSED
#undef JUMAR_SHIFT
#undef JUMAR_HISTOGRAM
#undef JUMAR_SUM
#undef JUMAR_CONVERTING
#undef JUMAR_ON_TWO_TYPES
#undef JUMAR_COMPARE
#undef JUMAR_WITH_CARRY
#undef JUMAR_WITH_SCALAR
#undef JUMAR_BINARY
#undef JUMAR_UNARY
#undef JUMAR_ON_REGISTERS
#undef JUMAR_LIST
#undef JUMAR_MASK_LOGIC
#undef JUMAR_MASKS

}  // namespace jumar::c_api::calls
