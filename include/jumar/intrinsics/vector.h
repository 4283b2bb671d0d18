// Intrinsics of the vector unit. All follow the mask register.
#pragma once

#include "jumar/c_api/vector_moves.h"

enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

namespace jumar::c_api::calls {

// The last arguments of each macro are the body, which sees `call`, `dst`, `a`, and `b` or `value`.
#define JUMAR_ONE_SOURCE(name, Dst, Src, ...)                                                         \
  template <class T = void>                                                                           \
  JUMAR_INLINE void name(Dst* to, Src* from, U8 repeat, U16 dst_block, U16 src_block, U16 dst_repeat, \
                         U16 src_repeat) {                                                            \
    const Call call = repeated(#name, repeat);                                                        \
    const Argument dst = lanes(to, dst_block, dst_repeat), a = lanes(from, src_block, src_repeat);    \
    __VA_ARGS__;                                                                                      \
  }
#define JUMAR_TWO_SOURCES(name, ...)                                                                     \
  template <class T, class U>                                                                            \
  JUMAR_INLINE void name(U* to, T* src0, T* src1, U8 repeat, U8 dst_block, U8 src0_block, U8 src1_block, \
                         U8 dst_repeat, U8 src0_repeat, U8 src1_repeat) {                                \
    const Call call = repeated(#name, repeat);                                                           \
    const Argument dst = lanes(to, dst_block, dst_repeat), a = lanes(src0, src0_block, src0_repeat),     \
                   b = lanes(src1, src1_block, src1_repeat);                                             \
    __VA_ARGS__;                                                                                         \
  }
#define JUMAR_SOURCE_AND_SCALAR(name, Value, ...)                                                  \
  template <class T, class U>                                                                      \
  JUMAR_INLINE void name(U* to, T* from, Value value, U8 repeat, U16 dst_block, U16 src_block,     \
                         U16 dst_repeat, U16 src_repeat, [[maybe_unused]] bool rounds = false) {   \
    const Call call = repeated(#name, repeat);                                                     \
    const Argument dst = lanes(to, dst_block, dst_repeat), a = lanes(from, src_block, src_repeat); \
    __VA_ARGS__;                                                                                   \
  }

#define JUMAR_UNARY(name, operation) JUMAR_ONE_SOURCE(name, T, T, map(call, Operation::operation, dst, a))
JUMAR_UNARY(vabs, Abs)
JUMAR_UNARY(vexp, Exp)
JUMAR_UNARY(vln, Ln)
JUMAR_UNARY(vnot, Not)
JUMAR_UNARY(vrec, Reciprocal)
JUMAR_UNARY(vrelu, Relu)
JUMAR_UNARY(vrsqrt, Rsqrt)
JUMAR_UNARY(vsqrt, Sqrt)
JUMAR_UNARY(vcopy, Copy)

#define JUMAR_BINARY(name, operation) JUMAR_TWO_SOURCES(name, map(call, Operation::operation, dst, a, b))
JUMAR_BINARY(vadd, Add)
JUMAR_BINARY(vsub, Sub)
JUMAR_BINARY(vmul, Mul)
JUMAR_BINARY(vdiv, Div)
JUMAR_BINARY(vmax, Max)
JUMAR_BINARY(vmin, Min)
JUMAR_BINARY(vand, And)
JUMAR_BINARY(vor, Or)
JUMAR_BINARY(vaddrelu, AddRelu)
JUMAR_BINARY(vsubrelu, SubRelu)
JUMAR_BINARY(vmla, MulAddDst)
JUMAR_BINARY(vmadd, MulDstAdd)
JUMAR_BINARY(vmaddrelu, MulDstAddRelu)

#define JUMAR_SCALAR(name, operation) \
  JUMAR_SOURCE_AND_SCALAR(name, Given<T>, map(call, Operation::operation, dst, a, scalar(value)))
JUMAR_SCALAR(vadds, Add)
JUMAR_SCALAR(vmuls, Mul)
JUMAR_SCALAR(vmaxs, Max)
JUMAR_SCALAR(vmins, Min)
JUMAR_SCALAR(vaxpy, MulAddDst)
JUMAR_SCALAR(vlrelu, LeakyRelu)
JUMAR_SOURCE_AND_SCALAR(vshl, int64_t, map(call, Operation::ShiftLeft, dst, a, distance<T>(call.api, value)))
JUMAR_SOURCE_AND_SCALAR(vshr, int64_t,
                        map(call, rounds ? Operation::ShiftRightRounding : Operation::ShiftRight, dst, a,
                            distance<T>(call.api, value)))

template <class T>
JUMAR_INLINE void vector_dup(T* dst, Given<T> value, U8 repeat, U16 dst_block, uint16_t /*src_block*/,
                             U16 dst_repeat, uint16_t /*src_repeat*/) {
  map(repeated("vector_dup", repeat), Operation::Copy, lanes(dst, dst_block, dst_repeat), scalar(value));
}

// vcmp_ compares one repeat, into the compare mask.
#define JUMAR_COMPARE(suffix, relation)                                                                      \
  template <class T>                                                                                         \
  JUMAR_INLINE void vcmp_##suffix(T* src0, T* src1, uint8_t, uint8_t, U8 src0_block, U8 src1_block, uint8_t, \
                                  uint8_t, uint8_t) {                                                        \
    compare(repeated("vcmp_" #suffix, 1), Comparison::relation, {}, lanes(src0, src0_block),                 \
            lanes(src1, src1_block));                                                                        \
  }                                                                                                          \
  JUMAR_TWO_SOURCES(vcmpv_##suffix, compare(call, Comparison::relation, dst, a, b))                          \
  JUMAR_SOURCE_AND_SCALAR(vcmpvs_##suffix, Given<T>,                                                         \
                          compare(call, Comparison::relation, dst, a, scalar(value)))
JUMAR_COMPARE(eq, Equal)
JUMAR_COMPARE(ne, NotEqual)
JUMAR_COMPARE(lt, Less)
JUMAR_COMPARE(le, LessEqual)
JUMAR_COMPARE(gt, Greater)
JUMAR_COMPARE(ge, GreaterEqual)

JUMAR_INLINE void set_cmpmask(const void* src) { abi::vector::set_compare_mask(operand(src, Space::UB)); }
JUMAR_INLINE void get_cmpmask(void* dst) { abi::vector::get_compare_mask(operand(dst, Space::UB)); }

// The compare mask holds the bits in mode 0, and their address in mode 2. In mode 1 it holds the scalar, and
// src1 the bits.
template <class T, class U, class Mode = int>
JUMAR_INLINE void vsel(T* to, T* src0, U* src1, U8 repeat, U8 dst_block, U8 src0_block, U8 src1_block,
                       U8 dst_repeat, U8 src0_repeat, U8 src1_repeat, Mode mode = 0) {
  const Call call = repeated("vsel", repeat);
  const Argument dst = lanes(to, dst_block, dst_repeat), a = lanes(src0, src0_block, src0_repeat);
  if (static_cast<int>(mode) == 1)
    return select(call, dst, lanes(reinterpret_cast<uint8_t*>(src1)), true, a, {});
  select(call, dst, {}, static_cast<int>(mode) == 2, a,
         lanes(reinterpret_cast<T*>(src1), src1_block, src1_repeat));
}

// A program may have a type of its own for pairs of int4, so the names alone give the types.
#define JUMAR_CAST(name, To, From, mode)                                                                \
  JUMAR_INLINE void name(void* to, void* from, U8 repeat, U16 dst_block, U16 src_block, U16 dst_repeat, \
                         U16 src_repeat) {                                                              \
    cast(repeated(#name, repeat), lanes(static_cast<To*>(to), dst_block, dst_repeat),                   \
         lanes(static_cast<From*>(from), src_block, src_repeat), RoundMode::mode);                      \
  }
#define JUMAR_ROUNDED(name, To, From)  \
  JUMAR_CAST(name##r, To, From, Rint)  \
  JUMAR_CAST(name##f, To, From, Floor) \
  JUMAR_CAST(name##c, To, From, Ceil)  \
  JUMAR_CAST(name##a, To, From, Round) \
  JUMAR_CAST(name##z, To, From, Trunc)
#define JUMAR_EITHER(name, To, From) JUMAR_CAST(name, To, From, None) JUMAR_ROUNDED(name, To, From)
JUMAR_CAST(vconv_bf162f32, float, bfloat16_t, None)
JUMAR_CAST(vconv_deq, half, int32_t, None)
JUMAR_CAST(vconv_f162f32, float, half, None)
JUMAR_CAST(vconv_f322f16o, half, float, Odd)
JUMAR_CAST(vconv_s162f32, float, int16_t, None)
JUMAR_CAST(vconv_s322s16, int16_t, int32_t, None)
JUMAR_CAST(vconv_s322s64, int64_t, int32_t, None)
JUMAR_CAST(vconv_s42f16, half, int4b_t, None)
JUMAR_CAST(vconv_s642s32, int32_t, int64_t, None)
JUMAR_CAST(vconv_s82f16, half, int8_t, None)
JUMAR_CAST(vconv_u82f16, half, uint8_t, None)
JUMAR_EITHER(vconv_f162s4, int4b_t, half)
JUMAR_EITHER(vconv_f162s8, int8_t, half)
JUMAR_EITHER(vconv_f162u8, uint8_t, half)
JUMAR_EITHER(vconv_f322f16, half, float)
JUMAR_EITHER(vconv_s162f16, half, int16_t)
JUMAR_EITHER(vconv_s322f32, float, int32_t)
JUMAR_ROUNDED(vconv_bf162s32, int32_t, bfloat16_t)
JUMAR_ROUNDED(vconv_f162s16, int16_t, half)
JUMAR_ROUNDED(vconv_f162s32, int32_t, half)
JUMAR_ROUNDED(vconv_f322bf16, bfloat16_t, float)
JUMAR_ROUNDED(vconv_f322f32, float, float)
JUMAR_ROUNDED(vconv_f322s16, int16_t, float)
JUMAR_ROUNDED(vconv_f322s32, int32_t, float)
JUMAR_ROUNDED(vconv_f322s64, int64_t, float)
JUMAR_ROUNDED(vconv_s642f32, float, int64_t)

JUMAR_INLINE void set_deqscale(half scale) { asc_set_deq_scale(scale); }

#define JUMAR_REDUCE(name, reduction, group)                                                         \
  template <class T>                                                                                 \
  JUMAR_INLINE void name(T* dst, T* src, U8 repeat, U16 dst_repeat, U16 src_block, U16 src_repeat,   \
                         Order_t order = Group::group == Group::Repeat ? VALUE_INDEX : ONLY_VALUE) { \
    reduce(repeated(#name, repeat), Reduction::reduction, Group::group, lanes(dst, 1, dst_repeat),   \
           lanes(src, src_block, src_repeat), static_cast<ReduceOrder>(order));                      \
  }
JUMAR_REDUCE(vcpadd, Sum, Pair)
JUMAR_REDUCE(vcgadd, Sum, Block)
JUMAR_REDUCE(vcgmax, Max, Block)
JUMAR_REDUCE(vcgmin, Min, Block)
JUMAR_REDUCE(vcmax, Max, Repeat)
JUMAR_REDUCE(vcmin, Min, Repeat)

template <class T>
JUMAR_INLINE void vcadd(T* dst, T* src, U8 repeat, U16 dst_repeat, U16 src_block, U16 src_repeat,
                        bool accumulates = false) {
  if (accumulates) abi::unsupported("`vcadd` into the accumulator");
  reduce(repeated("vcadd", repeat), Reduction::Sum, Group::Repeat, lanes(dst, 1, dst_repeat),
         lanes(src, src_block, src_repeat));
}

template <class T>
JUMAR_INLINE void vbrcb(T* dst, T* src, U16 dst_block, U16 dst_repeat, U8 repeat) {
  broadcast_to_blocks(repeated("vbrcb", repeat), lanes(dst, dst_block, dst_repeat), lanes(src).tensor);
}
template <class T>
JUMAR_INLINE void vtranspose(T* dst, T* src) {
  transpose(repeated("vtranspose", 1), lanes(dst), lanes(src).tensor);
}

// The source's address is a number.
template <class T>
JUMAR_INLINE void vgather(T* dst, uint32_t* offsets, uint32_t src, U16 dst_repeat, U8 repeat) {
  gather(repeated("vgather", repeat), lanes(dst, 1, dst_repeat), {src, 0, 0, Space::UB},
         lanes(offsets).tensor, 0);
}
template <class T>
JUMAR_INLINE void vgatherb(T* dst, uint32_t* offsets, uint32_t src, U16 dst_repeat, U8 dst_block, U8 repeat) {
  gather_blocks(repeated("vgatherb", repeat), lanes(dst, dst_block, dst_repeat), {src, 0, 0, Space::UB},
                lanes(offsets).tensor);
}

// A `pattern` other than 0 stands for the bits of src1.
template <class T, class U>
JUMAR_INLINE void vreducev2(T* dst, T* src0, U* src1, U16 repeat, U8 src0_block, U8 pattern, U16 src0_repeat,
                            U8 src1_repeat) {
  compress(repeated("vreducev2", repeat), lanes(dst), lanes(src0, src0_block, src0_repeat),
           pattern == 0 ? lanes(src1, 1, src1_repeat) : scalar<uint8_t>(pattern));
}
JUMAR_INLINE int64_t get_rsvd_cnt() { return asc_get_rsvd_count(); }

template <class T>
JUMAR_INLINE void vbitsort(T* dst, T* scores, uint32_t* indices, U8 repeat) {
  sort_32(repeated("vbitsort", repeat), lanes(dst), lanes(scores).tensor, lanes(indices).tensor);
}
// `lengths` has 16 bits for each list. `mode` has the repeats, then a bit for each list, then whether to stop
// when one ends.
template <class T>
JUMAR_INLINE void vmrgsort4(T* dst, T** lists, uint64_t lengths, uint64_t mode) {
  asc_mrgsort4(dst, lists, mode & 0xff, lengths & 0xffff, lengths >> 16 & 0xffff, lengths >> 32 & 0xffff,
               lengths >> 48, mode >> 12 & 1, mode >> 8 & 15);
}
JUMAR_INLINE int64_t get_vms4_sr() { return result(repeated("get_vms4_sr", 1), Result::Merged); }

JUMAR_INLINE void set_va_reg_sb(ub_addr8_t which, const uint64_t* addresses) {
  uint8_t* blocks[BlockAddresses::kBlocks];
  for (int block = 0; block < BlockAddresses::kBlocks; ++block)
    blocks[block] = language::on_chip_cast<Space::UB, uint8_t*>(addresses[block]);
  asc_set_va_reg(which, blocks);
}
#define JUMAR_TRANSPOSE(bits)                                                                            \
  JUMAR_INLINE void scatter_vnchwconv_b##bits(ub_addr8_t dst, ub_addr8_t src, U8 repeat, U16 dst_stride, \
                                              U16 src_stride, bool dst_high = false,                     \
                                              bool src_high = false) {                                   \
    transpose_blocks("scatter_vnchwconv_b" #bits, DataType::UInt##bits, dst, src, repeat, dst_stride,    \
                     src_stride, dst_high, src_high);                                                    \
  }
JUMAR_TRANSPOSE(8)
JUMAR_TRANSPOSE(16)
JUMAR_TRANSPOSE(32)

#undef JUMAR_TRANSPOSE
#undef JUMAR_REDUCE
#undef JUMAR_EITHER
#undef JUMAR_ROUNDED
#undef JUMAR_CAST
#undef JUMAR_COMPARE
#undef JUMAR_SCALAR
#undef JUMAR_BINARY
#undef JUMAR_UNARY
#undef JUMAR_SOURCE_AND_SCALAR
#undef JUMAR_TWO_SOURCES
#undef JUMAR_ONE_SOURCE

}  // namespace jumar::c_api::calls
