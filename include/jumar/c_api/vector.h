// The C API's vector calls on pointers into UB. Each has a form with a count of elements, and one with
// repeats and strides that follows the mask register.
#pragma once

#include "jumar/abi/vector.h"
#include "jumar/c_api/common.h"
#include "jumar/scalar/atomics.h"

namespace jumar::c_api {

using abi::vector::Argument;
using abi::vector::Call;
using abi::vector::Comparison;
using abi::vector::Group;
using abi::vector::Operation;
using abi::vector::ReduceOrder;
using abi::vector::Reduction;
using abi::vector::Result;
using abi::vector::RoundMode;

// For the few calls that chips with vector registers have too.
JUMAR_INLINE Call on_any_chip(const char* api, int64_t repeats) {
  return {api, abi::vector::Coverage::Register, 0, repeats, nullptr, false};
}
JUMAR_INLINE Call repeated(const char* api, uint32_t repeats) {
  only_in_version(1, api, "the calls on registers, in a vector function");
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

// The distance has 32 bits whatever the type.
template <class T>
JUMAR_INLINE Argument distance(const char* api, int64_t bits) {
  in_range(api, "distance", bits, 0, 8 * sizeof(T));
  return scalar(static_cast<T>(bits < 0 || bits > 8 * int64_t{sizeof(T)} ? 8 * sizeof(T) : bits));
}

// The instruction takes half a block, but the C API's general rule asks for a whole one.
JUMAR_INLINE abi::Operand compare_mask_at(const char* api, void* address) {
  only_in_version(1, api);
  if (reinterpret_cast<uintptr_t>(address) % 32 == 16)
    abi::report(FindingKind::Misaligned, Severity::Warning, "the address of `%s` is not aligned to 32 bytes",
                api);
  return operand(address, Space::UB);
}

template <class T>
JUMAR_INLINE void get_extreme(const char* api, bool is_maximum, T& value, uint32_t& index) {
  abi::c_api::require_extreme(api, is_maximum);
  const uint64_t both = result(repeated(api, 1), Result::Extreme, data_type_of<T>);
  value = from_bit_pattern<T>(both);
  index = both >> 32;
}

}  // namespace jumar::c_api

inline constexpr int ASC_VDEQ_SIZE = 16;

namespace jumar::c_api::calls {

JUMAR_INLINE void asc_set_mask_count() {
  only_in_version(1, __func__, "asc_update_mask_b32 and its like");
  abi::vector::set_mask_counts(true);
}
JUMAR_INLINE void asc_set_mask_norm() {
  only_in_version(1, __func__, "asc_create_mask_b32 and its like");
  abi::vector::set_mask_counts(false);
}
JUMAR_INLINE void asc_set_vector_mask(uint64_t high, uint64_t low) {
  only_in_version(1, __func__, "AscendC::SetVectorMask");
  abi::c_api::check_mask(high, low);
  abi::vector::set_mask(high, low);
}
JUMAR_INLINE void asc_set_deq_scale(half scale) {
  only_in_version(1, __func__);
  abi::vector::set_deq_scale(scale.bits, DataType::Half);
}
JUMAR_INLINE void asc_set_deq_scale(float scale, int16_t offset, bool sign_mode) {
  only_in_version(1, __func__);
  abi::vector::set_deq_scale(abi::vector::deq_parameters(scale, offset, sign_mode), DataType::Float);
}
JUMAR_INLINE void asc_set_deq_scale(uint64_t* tmp, const float* scales, const int16_t* offsets,
                                    const bool* sign_modes) {
  only_in_version(1, __func__);
  abi::vector::set_deq_table(operand(tmp, Space::UB), scales, offsets, sign_modes);
}
template <class T>
JUMAR_INLINE void asc_get_reduce_max_cnt(T& value, uint32_t& index) {
  get_extreme("asc_get_reduce_max_cnt", true, value, index);
}
template <class T>
JUMAR_INLINE void asc_get_reduce_min_cnt(T& value, uint32_t& index) {
  get_extreme("asc_get_reduce_min_cnt", false, value, index);
}
JUMAR_INLINE void asc_set_cmp_mask(void* src) {
  abi::vector::set_compare_mask(compare_mask_at(__func__, src));
}
JUMAR_INLINE void asc_get_cmp_mask(void* dst) {
  const abi::Operand to = compare_mask_at(__func__, dst);
  abi::c_api::require_compare_mask(__func__);
  abi::vector::get_compare_mask(to);
}

// Each of these declares `name` in one form or both. Its last arguments are the body, which sees `call`,
// `dst`, `a` and `b` in the entry points' terms, or `value` for a scalar. `Dst` and `Src` may name T and U.
#define JUMAR_ONE_SOURCE(name, Dst, Src, RepeatStride, ...)                                        \
  template <class T = void>                                                                        \
  JUMAR_INLINE void name(Dst* to, Src* from, uint32_t count) {                                     \
    const Call call = counted(#name, count);                                                       \
    const Argument dst = lanes(to), a = lanes(from);                                               \
    __VA_ARGS__;                                                                                   \
  }                                                                                                \
  template <class T = void>                                                                        \
  JUMAR_INLINE void name(Dst* to, Src* from, U8 repeat, U16 dst_block, U16 src_block,              \
                         RepeatStride dst_repeat, RepeatStride src_repeat) {                       \
    const Call call = repeated(#name, repeat);                                                     \
    const Argument dst = lanes(to, dst_block, dst_repeat), a = lanes(from, src_block, src_repeat); \
    __VA_ARGS__;                                                                                   \
  }                                                                                                \
  JUMAR_WITH_SYNC_IF(name, == 3)
#define JUMAR_TWO_SOURCES_REPEATED(name, Dst, Src, ...)                                              \
  template <class T = void, class U = void>                                                          \
  JUMAR_INLINE void name(Dst* to, Src* src0, Src* src1, U8 repeat, U8 dst_block, U8 src0_block,      \
                         U8 src1_block, U8 dst_repeat, U8 src0_repeat, U8 src1_repeat) {             \
    const Call call = repeated(#name, repeat);                                                       \
    const Argument dst = lanes(to, dst_block, dst_repeat), a = lanes(src0, src0_block, src0_repeat), \
                   b = lanes(src1, src1_block, src1_repeat);                                         \
    __VA_ARGS__;                                                                                     \
  }
#define JUMAR_TWO_SOURCES(name, Dst, Src, ...)                            \
  template <class T = void, class U = void>                               \
  JUMAR_INLINE void name(Dst* to, Src* src0, Src* src1, uint32_t count) { \
    const Call call = counted(#name, count);                              \
    const Argument dst = lanes(to), a = lanes(src0), b = lanes(src1);     \
    __VA_ARGS__;                                                          \
  }                                                                       \
  JUMAR_TWO_SOURCES_REPEATED(name, Dst, Src, __VA_ARGS__)                 \
  JUMAR_WITH_SYNC_IF(name, == 4)
#define JUMAR_SOURCE_AND_SCALAR_REPEATED(name, Dst, Value, ...)                                    \
  template <class T, class U = void>                                                               \
  JUMAR_INLINE void name(Dst* to, T* from, Value value, U8 repeat, U16 dst_block, U16 src_block,   \
                         U16 dst_repeat, U16 src_repeat) {                                         \
    const Call call = repeated(#name, repeat);                                                     \
    const Argument dst = lanes(to, dst_block, dst_repeat), a = lanes(from, src_block, src_repeat); \
    __VA_ARGS__;                                                                                   \
  }
#define JUMAR_SOURCE_AND_SCALAR(name, Dst, Value, ...)                    \
  template <class T, class U = void>                                      \
  JUMAR_INLINE void name(Dst* to, T* from, Value value, uint32_t count) { \
    const Call call = counted(#name, count);                              \
    const Argument dst = lanes(to), a = lanes(from);                      \
    __VA_ARGS__;                                                          \
  }                                                                       \
  JUMAR_SOURCE_AND_SCALAR_REPEATED(name, Dst, Value, __VA_ARGS__)         \
  JUMAR_WITH_SYNC_IF(name, == 4)

#define JUMAR_UNARY(name, operation) \
  JUMAR_ONE_SOURCE(name, T, T, U16, map(call, Operation::operation, dst, a))
JUMAR_UNARY(asc_abs, Abs)
JUMAR_UNARY(asc_exp, Exp)
JUMAR_UNARY(asc_log, Ln)
JUMAR_UNARY(asc_not, Not)
JUMAR_UNARY(asc_rcp, Reciprocal)
JUMAR_UNARY(asc_relu, Relu)
JUMAR_UNARY(asc_rsqrt, Rsqrt)
JUMAR_UNARY(asc_sqrt, Sqrt)
JUMAR_ONE_SOURCE(asc_copy, T, T, U16, takes(call.api, kInts16 | kInts32, a.type),
                 map(call, Operation::Copy, dst, a))

#define JUMAR_BINARY(name, Dst, Src, operation) \
  JUMAR_TWO_SOURCES(name, Dst, Src, map(call, Operation::operation, dst, a, b))
JUMAR_BINARY(asc_add, T, T, Add)
JUMAR_BINARY(asc_sub, T, T, Sub)
JUMAR_BINARY(asc_mul, T, T, Mul)
JUMAR_BINARY(asc_div, T, T, Div)
JUMAR_BINARY(asc_max, T, T, Max)
JUMAR_BINARY(asc_min, T, T, Min)
JUMAR_BINARY(asc_add_relu, U, T, AddRelu)
JUMAR_BINARY(asc_sub_relu, U, T, SubRelu)
JUMAR_BINARY(asc_fma, U, T, MulAddDst)
JUMAR_BINARY(asc_mul_add, T, T, MulDstAdd)
JUMAR_BINARY(asc_mul_add_relu, T, T, MulDstAddRelu)
JUMAR_BINARY(asc_mul_cast_half2int8, int8_t, half, Mul)
JUMAR_BINARY(asc_mul_cast_half2uint8, uint8_t, half, Mul)
JUMAR_TWO_SOURCES(asc_and, T, T, takes(call.api, kInts16, a.type), map(call, Operation::And, dst, a, b))
JUMAR_TWO_SOURCES(asc_or, T, T, takes(call.api, kInts16, a.type), map(call, Operation::Or, dst, a, b))
JUMAR_TWO_SOURCES(asc_select, T, T, abi::c_api::require_compare_mask(call.api),
                  select(call, dst, {}, false, a, b))

#define JUMAR_SCALAR(name, Dst, operation) \
  JUMAR_SOURCE_AND_SCALAR(name, Dst, Given<T>, map(call, Operation::operation, dst, a, scalar(value)))
JUMAR_SCALAR(asc_add_scalar, T, Add)
JUMAR_SOURCE_AND_SCALAR(asc_sub_scalar, T, Given<T>,
                        map(call, Operation::Add, dst, a, negated(scalar(value))))
JUMAR_SCALAR(asc_mul_scalar, T, Mul)
JUMAR_SCALAR(asc_max_scalar, T, Max)
JUMAR_SCALAR(asc_min_scalar, T, Min)
JUMAR_SCALAR(asc_axpy, U, MulAddDst)
JUMAR_SCALAR(asc_leakyrelu, T, LeakyRelu)

#define JUMAR_SHIFT(name, operation, types)                                 \
  JUMAR_SOURCE_AND_SCALAR(name, T, int64_t, takes(call.api, types, a.type), \
                          map(call, Operation::operation, dst, a, distance<T>(call.api, value)))
JUMAR_SHIFT(asc_shiftleft, ShiftLeft, kInts16 | kInts32)
JUMAR_SHIFT(asc_shiftright, ShiftRight, kInts16 | kInts32)
JUMAR_SHIFT(asc_shiftright_round, ShiftRightRounding, (kTypes<int16_t, int32_t>))

// These have no form with a count. With no destination, one repeat goes to the compare mask.
#define JUMAR_COMPARE(name, relation)                                                                        \
  template <class T>                                                                                         \
  JUMAR_INLINE void name(T* src0, T* src1, uint8_t, uint8_t, U8 src0_block, U8 src1_block, uint8_t, uint8_t, \
                         uint8_t) {                                                                          \
    compare(repeated(#name, 1), Comparison::relation, {}, lanes(src0, src0_block), lanes(src1, src1_block)); \
  }                                                                                                          \
  JUMAR_TWO_SOURCES_REPEATED(name, U, T, takes(call.api, kTypes<uint8_t>, dst.type),                         \
                             compare(call, Comparison::relation, dst, a, b))                                 \
  JUMAR_SOURCE_AND_SCALAR_REPEATED(name##_scalar, U, Given<T>, takes(call.api, kTypes<uint8_t>, dst.type),   \
                                   compare(call, Comparison::relation, dst, a, scalar(value)))               \
  JUMAR_WITH_SYNC(name)                                                                                      \
  JUMAR_WITH_SYNC(name##_scalar)
JUMAR_COMPARE(asc_eq, Equal)
JUMAR_COMPARE(asc_ne, NotEqual)
JUMAR_COMPARE(asc_lt, Less)
JUMAR_COMPARE(asc_le, LessEqual)
JUMAR_COMPARE(asc_gt, Greater)
JUMAR_COMPARE(asc_ge, GreaterEqual)

#define JUMAR_CAST(name, To, From, mode) \
  JUMAR_ONE_SOURCE(name, To, From, U16, cast(call, dst, a, RoundMode::mode))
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
JUMAR_ONE_SOURCE(asc_int42half, half, int4b_t, U8, cast(call, dst, a, RoundMode::None))
JUMAR_CAST(asc_int82half, half, int8_t, None)
JUMAR_CAST(asc_uint82half, half, uint8_t, None)
JUMAR_CAST(asc_int162half, half, int16_t, None)
JUMAR_CAST(asc_int162float, float, int16_t, None)
JUMAR_CAST(asc_int322float, float, int32_t, None)
JUMAR_CAST(asc_int322int16, int16_t, int32_t, None)
JUMAR_CAST(asc_int322int64, int64_t, int32_t, None)
JUMAR_CAST(asc_int642int32, int32_t, int64_t, None)
JUMAR_ONE_SOURCE(asc_deq_int322half, half, int32_t, U8, cast(call, dst, a, RoundMode::None))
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

#define JUMAR_DEQUANTIZE(name, per_lane)                                               \
  JUMAR_ONE_SOURCE(name##_h, T, int16_t, U8, dequantize(call, dst, a, per_lane, true)) \
  JUMAR_ONE_SOURCE(name##_l, T, int16_t, U8, dequantize(call, dst, a, per_lane, false))
JUMAR_DEQUANTIZE(asc_deq_int162b8, false)
JUMAR_DEQUANTIZE(asc_vdeq_int162b8, true)

#define JUMAR_REDUCE(name, reduction, group, order)                                                  \
  template <class T>                                                                                 \
  JUMAR_INLINE void name(T* dst, T* src, uint32_t count) {                                           \
    reduce(counted(#name, count), Reduction::reduction, Group::group, lanes(dst, 1, 1), lanes(src),  \
           ReduceOrder::order);                                                                      \
  }                                                                                                  \
  template <class T>                                                                                 \
  JUMAR_INLINE void name(T* dst, T* src, U8 repeat, U16 dst_repeat, U16 src_block, U16 src_repeat) { \
    reduce(repeated(#name, repeat), Reduction::reduction, Group::group, lanes(dst, 1, dst_repeat),   \
           lanes(src, src_block, src_repeat), ReduceOrder::order);                                   \
  }                                                                                                  \
  JUMAR_WITH_SYNC_IF(name, == 3)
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
#undef JUMAR_SHIFT
#undef JUMAR_SCALAR
#undef JUMAR_BINARY
#undef JUMAR_UNARY
#undef JUMAR_SOURCE_AND_SCALAR
#undef JUMAR_SOURCE_AND_SCALAR_REPEATED
#undef JUMAR_TWO_SOURCES
#undef JUMAR_TWO_SOURCES_REPEATED
#undef JUMAR_ONE_SOURCE

}  // namespace jumar::c_api::calls
