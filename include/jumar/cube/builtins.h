// The compiler's own names for cube instructions, where libraries call them directly.
#pragma once

#include "jumar/abi/cube.h"
#include "jumar/core/tensor.h"

namespace jumar::cube {

template <Space Buffer, class T>
JUMAR_INLINE void load_nibbles(const char* name, T* dst, T* src, const abi::cube::LoadBlock& load) {
  abi::cube::load_block({name, operand(dst, Buffer), operand(src, Space::L1), DataType::Fp4E2M1}, load);
}

// `dst` is a sixteenth of an address in L0, whose low 32 bits are the offset.
template <Space Buffer>
JUMAR_INLINE void load_scales(const char* name, uint64_t dst, const void* src,
                              const abi::cube::LoadScales& load) {
  abi::cube::load_scales({name,
                          {dst & (UINT32_MAX / abi::cube::kValueBytesPerScale), 0, 0, Buffer},
                          operand(src, Space::L1),
                          DataType::Fp8E8M0},
                         load);
}

}  // namespace jumar::cube

template <class T>
JUMAR_INLINE void load_cbuf_to_ca_s4(T* dst, T* src, uint16_t m_start, uint16_t k_start, uint8_t m_step,
                                     uint8_t k_step, int16_t src_stride, uint16_t dst_stride,
                                     bool transpose) {
  jumar::cube::load_nibbles<jumar::Space::L0A>(
      __func__, dst, src, {m_start, k_start, m_step, k_step, src_stride, dst_stride, transpose});
}
template <class T>
JUMAR_INLINE void load_cbuf_to_cb_s4(T* dst, T* src, uint16_t m_start, uint16_t k_start, uint8_t m_step,
                                     uint8_t k_step, int16_t src_stride, uint16_t dst_stride,
                                     bool transpose) {
  jumar::cube::load_nibbles<jumar::Space::L0B>(
      __func__, dst, src, {m_start, k_start, m_step, k_step, src_stride, dst_stride, transpose});
}

JUMAR_INLINE void load_cbuf_to_ca_mx(uint64_t dst, const void* src, uint16_t x_start, uint16_t y_start,
                                     uint8_t x_step, uint8_t y_step, uint16_t src_stride,
                                     uint16_t dst_stride) {
  jumar::cube::load_scales<jumar::Space::L0AMx>(__func__, dst, src,
                                                {x_start, y_start, x_step, y_step, src_stride, dst_stride});
}
JUMAR_INLINE void load_cbuf_to_cb_mx(uint64_t dst, const void* src, uint16_t x_start, uint16_t y_start,
                                     uint8_t x_step, uint8_t y_step, uint16_t src_stride,
                                     uint16_t dst_stride) {
  jumar::cube::load_scales<jumar::Space::L0BMx>(__func__, dst, src,
                                                {x_start, y_start, x_step, y_step, src_stride, dst_stride});
}

// `shape` has 16 bits each, from the lowest, for the repeats, the blocks in one and the gap.
template <class T, class Value>
JUMAR_INLINE void create_cbuf_matrix(T* dst, int64_t shape, Value value) {
  jumar::abi::fill({__func__, jumar::operand(dst, jumar::Space::L1), {}, jumar::data_type_of<T>, sizeof(T)},
                   {uint16_t(shape), uint16_t(shape >> 16), 0, uint16_t(shape >> 32)},
                   jumar::bit_pattern(static_cast<T>(value)));
}
