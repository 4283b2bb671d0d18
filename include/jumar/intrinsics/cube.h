// Intrinsics of the cube: loads into L0A and L0B, the product, and the ways out of L0C.
#pragma once

#include "jumar/c_api/cube.h"

namespace __cce_scalar {
enum addr_cal_mode_t : uint8_t { inc, dec };
}
using namespace __cce_scalar;

namespace jumar::c_api::calls {

#define JUMAR_LOAD(name, to, from)                                                                   \
  template <class T>                                                                                 \
  JUMAR_INLINE void name(T* dst, const T* src, U16 start, U8 repeat, U16 src_stride, U16 dst_gap,    \
                         uint8_t /*sid*/, bool transpose, addr_cal_mode_t order) {                   \
    abi::cube::load_2d(JUMAR_TRANSFER(name, to, from),                                               \
                       {start, repeat, src_stride, dst_gap, transpose, order == __cce_scalar::dec}); \
  }                                                                                                  \
  template <class T>                                                                                 \
  JUMAR_INLINE void name(T* dst, const T* src, U16 start, U8 repeat, U16 src_stride, uint8_t sid,    \
                         bool transpose) {                                                           \
    name(dst, src, start, repeat, src_stride, 0, sid, transpose, __cce_scalar::inc);                 \
  }
#define JUMAR_LOADS(buffer, to)                                                                              \
  JUMAR_LOAD(load_cbuf_to_##buffer, to, L1)                                                                  \
  template <class T>                                                                                         \
  JUMAR_INLINE void load_cbuf_to_##buffer##_transpose(T* dst, const T* src, U16 start, U8 repeat,            \
                                                      U16 src_stride, U16 dst_gap, bool descending,          \
                                                      U16 dst_fractal_gap) {                                 \
    abi::cube::load_transposed(JUMAR_TRANSFER(load_cbuf_to_##buffer##_transpose, to, L1),                    \
                               {start, repeat, src_stride, dst_gap, dst_fractal_gap, 0, false, descending}); \
  }                                                                                                          \
  template <class T>                                                                                         \
  JUMAR_INLINE void img2colv2_cbuf_to_##buffer(T* dst, const T* src, U16 k, U16 m, U16 k_start, U16 m_start, \
                                               U8 stride_w, U8 stride_h, U8 filter_w, U8 filter_h,           \
                                               U8 dilation_w, U8 dilation_h, bool wide, bool tall,           \
                                               bool transpose, bool second_map, U16 channels) {              \
    abi::cube::load_3d(                                                                                      \
        JUMAR_TRANSFER(img2colv2_cbuf_to_##buffer, to, L1),                                                  \
        {cube::window_of(filter_w, filter_h, wide, tall, stride_w, stride_h, dilation_w, dilation_h),        \
         channels, m_start, k_start, m, k, transpose, second_map});                                          \
  }
JUMAR_LOADS(ca, L0A)
JUMAR_LOADS(cb, L0B)
#undef JUMAR_LOADS
#undef JUMAR_LOAD

// The width is in the low 16 bits and the height in the next. A byte follows for each side's padding.
JUMAR_INLINE void set_feature_map_bits(uint64_t bits, bool second) {
  abi::cube::set_feature_map({uint16_t(bits >> 16), uint16_t(bits), uint8_t(bits >> 32), uint8_t(bits >> 40),
                              uint8_t(bits >> 48), uint8_t(bits >> 56)},
                             second);
}
JUMAR_INLINE void set_fmatrix(uint64_t bits) { set_feature_map_bits(bits, false); }
JUMAR_INLINE void set_fmatrix_b(uint64_t bits) { set_feature_map_bits(bits, true); }
JUMAR_INLINE void set_l3d_rpt(uint64_t bits) { set_load_repeat(bits, false); }
template <class T>
JUMAR_INLINE void set_padding(T value) {
  set_load_padding(bit_pattern(value), false);
}
JUMAR_INLINE void create_cbuf_matrix_bf16(bfloat16_t* dst, int64_t shape, bfloat16_t value) {
  create_cbuf_matrix(dst, shape, value);
}

template <class C, class A, class B>
JUMAR_INLINE void mad(C* c, A* a, B* b, U16 m, U16 k, U16 n, uint8_t unit_flag, bool aligns_k, bool from_bias,
                      bool from_zero) {
  mmad("mad", c, a, b, m, k, n, unit_flag, aligns_k, from_bias, from_zero, false);
}

JUMAR_INLINE void set_quant_pre(uint64_t scale) { abi::cube::set_fixpipe_quant(scale); }
JUMAR_INLINE void set_nd_para(uint64_t bits) {
  AscendC::SetFixpipeNz2ndFlag(uint16_t(bits), uint16_t(bits >> 16), uint16_t(bits >> 32));
}
// A byte each for the tables of ReLU and of quantisation. The top bit clears the unit flags.
JUMAR_INLINE void set_fpc(uint64_t bits) { asc_set_l0c2gm_config(bits & 0xff, bits >> 8 & 0xff, bits >> 63); }

// The second form has the first's arguments packed into two registers.
#define JUMAR_DRAIN(name, to)                                                                          \
  template <class T, class U, class Relu>                                                              \
  JUMAR_INLINE void name(T* dst, const U* src, uint8_t /*sid*/, U16 n, U16 m, uint32_t dst_stride,     \
                         U16 src_stride, uint8_t unit_flag, uint64_t quantisation, Relu relu,          \
                         bool channel_split, bool to_rows) {                                           \
    issue_drain<T>(JUMAR_TRANSFER(name, to, L0C, kAccumulators),                                       \
                   {n, m, dst_stride, src_stride, unit_flag, quantisation, static_cast<uint8_t>(relu), \
                    channel_split, to_rows});                                                          \
  }                                                                                                    \
  template <class T, class U>                                                                          \
  JUMAR_INLINE void name(T* dst, const U* src, uint64_t shape, uint64_t mode) {                        \
    name(dst, src, shape & 15, shape >> 4 & 0xfff, shape >> 16 & 0xffff, shape >> 32, mode & 0xffff,   \
         mode >> 32 & 3, mode >> 34 & 31, mode >> 39 & 7, mode >> 42 & 1, mode >> 43 & 1);             \
  }
JUMAR_DRAIN(copy_matrix_cc_to_gm, GM)
JUMAR_DRAIN(copy_matrix_cc_to_cbuf, L1)
#undef JUMAR_DRAIN

}  // namespace jumar::c_api::calls
