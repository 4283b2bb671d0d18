// The C API's vector calls on pointers into UB. Each has a form with a count of elements, and one with
// repeats and strides that follows the mask register.
#pragma once

#include "jumar/abi/vector.h"
#include "jumar/c_api/common.h"
#include "jumar/scalar/atomics.h"

namespace jumar::c_api {

using abi::vector::Argument;
using abi::vector::Call;

// For the few calls that chips with vector registers have too.
JUMAR_INLINE Call on_any_chip(const char* api, int64_t repeats) {
  return {api, abi::vector::Coverage::Register, 0, repeats, nullptr, false};
}
JUMAR_INLINE Call repeated(const char* api, uint32_t repeats) {
  if (JUMAR_HAS(c_api_v2)) abi::not_on_this_chip(api, "the call of that name on registers");
  return on_any_chip(api, repeats);
}
JUMAR_INLINE Call counted(const char* api, uint32_t count) {
  Call call = repeated(api, 1);
  call.coverage = abi::vector::Coverage::Count;
  call.mask = count;
  return call;
}

template <class T>
JUMAR_INLINE Argument lanes(T* pointer, int32_t block_stride = 1,
                            int32_t repeat_stride = abi::vector::kDense) {
  return {operand(pointer, Space::UB), data_type_of<T>, abi::vector::Form::Vector, block_stride,
          repeat_stride};
}
template <class T>
JUMAR_INLINE Argument scalar(T value) {
  return abi::vector::scalar_argument(data_type_of<T>, bit_pattern(value));
}

// dav-2201 subtracts a scalar by adding its negative.
JUMAR_INLINE Argument negated(const Argument& value) {
  const uint64_t bits = value.tensor.address, sign = uint64_t{1} << (bits_of(value.type) - 1);
  return abi::vector::scalar_argument(value.type, value.type >= DataType::Half ? bits ^ sign : -bits);
}

template <class T>
JUMAR_INLINE void get_extreme(const char* api, T& value, uint32_t& index) {
  const uint64_t both = result(repeated(api, 1), abi::vector::Result::Extreme, data_type_of<T>);
  value = from_bit_pattern<T>(both);
  index = both >> 32;
}

}  // namespace jumar::c_api

inline constexpr int ASC_VDEQ_SIZE = 16;

JUMAR_INLINE void asc_set_mask_count() { jumar::abi::vector::set_mask_counts(true); }
JUMAR_INLINE void asc_set_mask_norm() { jumar::abi::vector::set_mask_counts(false); }
JUMAR_INLINE void asc_set_vector_mask(uint64_t high, uint64_t low) {
  jumar::abi::vector::set_mask(high, low);
}
JUMAR_INLINE void asc_set_deq_scale(half scale) {
  jumar::abi::vector::set_deq_scale(scale.bits, jumar::DataType::Half);
}
JUMAR_INLINE void asc_set_deq_scale(float scale, int16_t offset, bool sign_mode) {
  using namespace jumar::abi::vector;
  set_deq_scale(deq_parameters(scale, offset, sign_mode), jumar::DataType::Float);
}
JUMAR_INLINE void asc_set_deq_scale(uint64_t* tmp, const float* scales, const int16_t* offsets,
                                    const bool* sign_modes) {
  jumar::abi::vector::set_deq_table(jumar::operand(tmp, jumar::Space::UB), scales, offsets, sign_modes);
}
template <class T>
JUMAR_INLINE void asc_get_reduce_max_cnt(T& value, uint32_t& index) {
  jumar::c_api::get_extreme("asc_get_reduce_max_cnt", value, index);
}
template <class T>
JUMAR_INLINE void asc_get_reduce_min_cnt(T& value, uint32_t& index) {
  jumar::c_api::get_extreme("asc_get_reduce_min_cnt", value, index);
}
JUMAR_INLINE void asc_set_cmp_mask(void* src) {
  jumar::abi::vector::set_compare_mask(jumar::operand(src, jumar::Space::UB));
}
JUMAR_INLINE void asc_get_cmp_mask(void* dst) {
  jumar::abi::vector::get_compare_mask(jumar::operand(dst, jumar::Space::UB));
}

// Each of these declares `name` in both forms. Its last arguments are the body, which sees `call`, `dst`,
// `a` and `b` in the entry points' terms.
#define JUMAR_USING             \
  using namespace jumar::c_api; \
  using namespace jumar::abi::vector
#define JUMAR_ONE_SOURCE(name, Dst, Src, ...)                                                        \
  template <class T = void>                                                                          \
  JUMAR_INLINE void name(Dst* to, Src* from, uint32_t count) {                                       \
    JUMAR_USING;                                                                                     \
    const Call call = counted(#name, count);                                                         \
    const Argument dst = lanes(to), a = lanes(from);                                                 \
    jumar::abi::vector::__VA_ARGS__;                                                                 \
  }                                                                                                  \
  template <class T = void>                                                                          \
  JUMAR_INLINE void name(Dst* to, Src* from, uint8_t repeat, uint16_t dst_block, uint16_t src_block, \
                         uint16_t dst_repeat, uint16_t src_repeat) {                                 \
    JUMAR_USING;                                                                                     \
    const Call call = repeated(#name, repeat);                                                       \
    const Argument dst = lanes(to, dst_block, dst_repeat), a = lanes(from, src_block, src_repeat);   \
    jumar::abi::vector::__VA_ARGS__;                                                                 \
  }                                                                                                  \
  JUMAR_WITH_SYNC(name)
#define JUMAR_TWO_SOURCES(name, ...)                                                                         \
  template <class T, class U>                                                                                \
  JUMAR_INLINE void name(T* to, U* src0, U* src1, uint32_t count) {                                          \
    JUMAR_USING;                                                                                             \
    const Call call = counted(#name, count);                                                                 \
    const Argument dst = lanes(to), a = lanes(src0), b = lanes(src1);                                        \
    jumar::abi::vector::__VA_ARGS__;                                                                         \
  }                                                                                                          \
  template <class T, class U>                                                                                \
  JUMAR_INLINE void name(T* to, U* src0, U* src1, uint8_t repeat, uint8_t dst_block, uint8_t src0_block,     \
                         uint8_t src1_block, uint8_t dst_repeat, uint8_t src0_repeat, uint8_t src1_repeat) { \
    JUMAR_USING;                                                                                             \
    const Call call = repeated(#name, repeat);                                                               \
    const Argument dst = lanes(to, dst_block, dst_repeat), a = lanes(src0, src0_block, src0_repeat),         \
                   b = lanes(src1, src1_block, src1_repeat);                                                 \
    jumar::abi::vector::__VA_ARGS__;                                                                         \
  }                                                                                                          \
  JUMAR_WITH_SYNC(name)
#define JUMAR_SOURCE_AND_SCALAR(name, ...)                                                          \
  template <class T, class U>                                                                       \
  JUMAR_INLINE void name(T* to, U* from, jumar::Given<U> value, uint32_t count) {                   \
    JUMAR_USING;                                                                                    \
    const Call call = counted(#name, count);                                                        \
    const Argument dst = lanes(to), a = lanes(from), b = scalar(value);                             \
    jumar::abi::vector::__VA_ARGS__;                                                                \
  }                                                                                                 \
  template <class T, class U>                                                                       \
  JUMAR_INLINE void name(T* to, U* from, jumar::Given<U> value, uint8_t repeat, uint16_t dst_block, \
                         uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat) {            \
    JUMAR_USING;                                                                                    \
    const Call call = repeated(#name, repeat);                                                      \
    const Argument dst = lanes(to, dst_block, dst_repeat), a = lanes(from, src_block, src_repeat),  \
                   b = scalar(value);                                                               \
    jumar::abi::vector::__VA_ARGS__;                                                                \
  }                                                                                                 \
  JUMAR_WITH_SYNC(name)

#define JUMAR_UNARY(name, operation) JUMAR_ONE_SOURCE(name, T, T, map(call, Operation::operation, dst, a))
JUMAR_UNARY(asc_abs, Abs)
JUMAR_UNARY(asc_exp, Exp)
JUMAR_UNARY(asc_log, Ln)
JUMAR_UNARY(asc_not, Not)
JUMAR_UNARY(asc_rcp, Reciprocal)
JUMAR_UNARY(asc_relu, Relu)
JUMAR_UNARY(asc_rsqrt, Rsqrt)
JUMAR_UNARY(asc_sqrt, Sqrt)
JUMAR_UNARY(asc_copy, Copy)

#define JUMAR_BINARY(name, operation) JUMAR_TWO_SOURCES(name, map(call, Operation::operation, dst, a, b))
JUMAR_BINARY(asc_add, Add)
JUMAR_BINARY(asc_sub, Sub)
JUMAR_BINARY(asc_mul, Mul)
JUMAR_BINARY(asc_div, Div)
JUMAR_BINARY(asc_max, Max)
JUMAR_BINARY(asc_min, Min)
JUMAR_BINARY(asc_and, And)
JUMAR_BINARY(asc_or, Or)
JUMAR_BINARY(asc_add_relu, AddRelu)
JUMAR_BINARY(asc_sub_relu, SubRelu)
JUMAR_BINARY(asc_fma, MulAddDst)
JUMAR_BINARY(asc_mul_add, MulDstAdd)
JUMAR_BINARY(asc_mul_add_relu, MulDstAddRelu)
JUMAR_BINARY(asc_mul_cast_half2int8, Mul)
JUMAR_BINARY(asc_mul_cast_half2uint8, Mul)
JUMAR_TWO_SOURCES(asc_select, select(call, dst, {}, false, a, b))

#define JUMAR_SCALAR(name, operation) \
  JUMAR_SOURCE_AND_SCALAR(name, map(call, Operation::operation, dst, a, b))
JUMAR_SCALAR(asc_add_scalar, Add)
JUMAR_SOURCE_AND_SCALAR(asc_sub_scalar, map(call, Operation::Add, dst, a, negated(b)))
JUMAR_SCALAR(asc_mul_scalar, Mul)
JUMAR_SCALAR(asc_max_scalar, Max)
JUMAR_SCALAR(asc_min_scalar, Min)
JUMAR_SCALAR(asc_axpy, MulAddDst)
JUMAR_SCALAR(asc_leakyrelu, LeakyRelu)
JUMAR_SCALAR(asc_shiftleft, ShiftLeft)
JUMAR_SCALAR(asc_shiftright, ShiftRight)
JUMAR_SCALAR(asc_shiftright_round, ShiftRightRounding)

// With no destination, one repeat goes to the compare mask.
#define JUMAR_COMPARE(name, relation)                                                                        \
  template <class T>                                                                                         \
  JUMAR_INLINE void name(T* src0, T* src1, uint8_t, uint8_t, uint8_t src0_block, uint8_t src1_block,         \
                         uint8_t, uint8_t, uint8_t) {                                                        \
    JUMAR_USING;                                                                                             \
    compare(repeated(#name, 1), Comparison::relation, {}, lanes(src0, src0_block), lanes(src1, src1_block)); \
  }                                                                                                          \
  JUMAR_TWO_SOURCES(name, compare(call, Comparison::relation, dst, a, b))                                    \
  JUMAR_SOURCE_AND_SCALAR(name##_scalar, compare(call, Comparison::relation, dst, a, b))
JUMAR_COMPARE(asc_eq, Equal)
JUMAR_COMPARE(asc_ne, NotEqual)
JUMAR_COMPARE(asc_lt, Less)
JUMAR_COMPARE(asc_le, LessEqual)
JUMAR_COMPARE(asc_gt, Greater)
JUMAR_COMPARE(asc_ge, GreaterEqual)

#define JUMAR_CAST(name, To, From, mode) \
  JUMAR_ONE_SOURCE(name, To, From, cast(call, dst, a, jumar::abi::vector::RoundMode::mode))
#define JUMAR_ROUNDED(name, To, From)     \
  JUMAR_CAST(name##_rn, To, From, Rint)   \
  JUMAR_CAST(name##_rd, To, From, Floor)  \
  JUMAR_CAST(name##_ru, To, From, Ceil)   \
  JUMAR_CAST(name##_rna, To, From, Round) \
  JUMAR_CAST(name##_rz, To, From, Trunc)
#if !JUMAR_HAS(c_api_v2)
JUMAR_CAST(asc_bfloat162float, float, bfloat16_t, None)
JUMAR_CAST(asc_float2half, half, float, None)
JUMAR_CAST(asc_float2half_ro, half, float, Odd)
JUMAR_CAST(asc_half2float, float, half, None)
JUMAR_CAST(asc_half2int4, int4b_t, half, None)
JUMAR_CAST(asc_half2int8, int8_t, half, None)
JUMAR_CAST(asc_half2uint8, uint8_t, half, None)
JUMAR_CAST(asc_int42half, half, int4b_t, None)
JUMAR_CAST(asc_int82half, half, int8_t, None)
JUMAR_CAST(asc_uint82half, half, uint8_t, None)
JUMAR_CAST(asc_int162half, half, int16_t, None)
JUMAR_CAST(asc_int162float, float, int16_t, None)
JUMAR_CAST(asc_int322float, float, int32_t, None)
JUMAR_CAST(asc_int322int16, int16_t, int32_t, None)
JUMAR_CAST(asc_int322int64, int64_t, int32_t, None)
JUMAR_CAST(asc_int642int32, int32_t, int64_t, None)
JUMAR_CAST(asc_deq_int322half, half, int32_t, None)
JUMAR_ROUNDED(asc_bfloat162int32, int32_t, bfloat16_t)
JUMAR_ROUNDED(asc_float2bfloat16, bfloat16_t, float)
JUMAR_ROUNDED(asc_float2float, float, float)
JUMAR_ROUNDED(asc_float2half, half, float)
JUMAR_ROUNDED(asc_float2int16, int16_t, float)
JUMAR_ROUNDED(asc_float2int32, int32_t, float)
JUMAR_ROUNDED(asc_float2int64, int64_t, float)
JUMAR_ROUNDED(asc_half2int4, int4b_t, half)
JUMAR_ROUNDED(asc_half2int8, int8_t, half)
JUMAR_ROUNDED(asc_half2uint8, uint8_t, half)
JUMAR_ROUNDED(asc_half2int16, int16_t, half)
JUMAR_ROUNDED(asc_half2int32, int32_t, half)
JUMAR_ROUNDED(asc_int162half, half, int16_t)
JUMAR_ROUNDED(asc_int322float, float, int32_t)
JUMAR_ROUNDED(asc_int642float, float, int64_t)
#endif

#define JUMAR_DEQUANTIZE(name, per_lane)                                           \
  JUMAR_ONE_SOURCE(name##_h, T, int16_t, dequantize(call, dst, a, per_lane, true)) \
  JUMAR_ONE_SOURCE(name##_l, T, int16_t, dequantize(call, dst, a, per_lane, false))
JUMAR_DEQUANTIZE(asc_deq_int162b8, false)
JUMAR_DEQUANTIZE(asc_vdeq_int162b8, true)

#define JUMAR_REDUCE(name, reduction, group, order)                                                 \
  template <class T>                                                                                \
  JUMAR_INLINE void name(T* dst, T* src, uint32_t count) {                                          \
    JUMAR_USING;                                                                                    \
    reduce(counted(#name, count), Reduction::reduction, Group::group, lanes(dst, 1, 1), lanes(src), \
           jumar::abi::vector::ReduceOrder::order);                                                 \
  }                                                                                                 \
  template <class T>                                                                                \
  JUMAR_INLINE void name(T* dst, T* src, uint8_t repeat, uint16_t dst_repeat, uint16_t src_block,   \
                         uint16_t src_repeat) {                                                     \
    JUMAR_USING;                                                                                    \
    reduce(repeated(#name, repeat), Reduction::reduction, Group::group, lanes(dst, 1, dst_repeat),  \
           lanes(src, src_block, src_repeat), jumar::abi::vector::ReduceOrder::order);              \
  }                                                                                                 \
  JUMAR_WITH_SYNC(name)
#define JUMAR_EXTREME(word, reduction)                                                \
  JUMAR_REDUCE(asc_datablock_reduce_##word, reduction, Block, OnlyValue)              \
  JUMAR_REDUCE(asc_repeat_reduce_##word##_value_index, reduction, Repeat, ValueIndex) \
  JUMAR_REDUCE(asc_repeat_reduce_##word##_index_value, reduction, Repeat, IndexValue) \
  JUMAR_REDUCE(asc_repeat_reduce_##word##_only_value, reduction, Repeat, OnlyValue)   \
  JUMAR_REDUCE(asc_repeat_reduce_##word##_only_index, reduction, Repeat, OnlyIndex)
JUMAR_REDUCE(asc_pair_reduce_sum, Sum, Pair, OnlyValue)
JUMAR_REDUCE(asc_datablock_reduce_sum, Sum, Block, OnlyValue)
JUMAR_REDUCE(asc_repeat_reduce_sum, Sum, Repeat, OnlyValue)
JUMAR_EXTREME(max, Max)
JUMAR_EXTREME(min, Min)

#undef JUMAR_EXTREME
#undef JUMAR_REDUCE
#undef JUMAR_DEQUANTIZE
#undef JUMAR_ROUNDED
#undef JUMAR_CAST
#undef JUMAR_COMPARE
#undef JUMAR_SCALAR
#undef JUMAR_BINARY
#undef JUMAR_UNARY
#undef JUMAR_SOURCE_AND_SCALAR
#undef JUMAR_TWO_SOURCES
#undef JUMAR_ONE_SOURCE
#undef JUMAR_USING
