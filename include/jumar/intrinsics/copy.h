// Intrinsics that copy between GM, UB and L1. The `sid` of each picks a stream of the MMU, and changes no
// result.
#pragma once

#include "jumar/c_api/cube.h"
#include "jumar/copy/params.h"

namespace jumar::c_api::calls {

#define JUMAR_BLOCKS(name, to, from)                                                                         \
  template <class T>                                                                                         \
  JUMAR_INLINE void name(const void* dst, const T* src, uint8_t /*sid*/, U16 count, U16 blocks, U16 src_gap, \
                         U16 dst_gap) {                                                                      \
    abi::copy_bursts(JUMAR_TRANSFER(name, to, from), {count, blocks, src_gap, dst_gap});                     \
  }
JUMAR_BLOCKS(copy_gm_to_ubuf, UB, GM)
JUMAR_BLOCKS(copy_ubuf_to_gm, GM, UB)
JUMAR_BLOCKS(copy_ubuf_to_ubuf, UB, UB)
JUMAR_BLOCKS(copy_cbuf_to_gm, GM, L1)
#undef JUMAR_BLOCKS

JUMAR_INLINE void copy_gm_to_cbuf(void* dst, const void* src, uint8_t /*sid*/, U16 count, U16 blocks,
                                  U16 src_gap, U16 dst_gap, pad_t mode) {
  const abi::Transfer transfer = JUMAR_TRANSFER(copy_gm_to_cbuf, L1, GM);
  if (mode == PAD_NONE) return abi::copy_bursts(transfer, {count, blocks, src_gap, dst_gap});
  abi::copy_channels(transfer, {count, blocks, src_gap, dst_gap}, mode, nullptr);
}

JUMAR_INLINE void copy_cbuf_to_fbuf(void* dst, const void* src, U16 count, U16 blocks, U16 src_gap,
                                    U16 dst_gap) {
  abi::copy_bursts(JUMAR_TRANSFER(copy_cbuf_to_fbuf, FB, L1), {count, blocks, src_gap, dst_gap});
}
template <class T>
JUMAR_INLINE void copy_cbuf_to_bt(uint64_t offset, const T* src, uint16_t widens, U16 count, U16 blocks,
                                  U16 src_gap, U16 dst_gap) {
  asc_copy_l12bt(offset, src, widens, count, blocks, src_gap, dst_gap);
}

template <class T>
JUMAR_INLINE void set_mov_pad_val(T value) {
  abi::set_pad_value(bit_pattern(value));
}

// The name gives the size of an element, whatever the pointers' type.
template <class Word, class T>
JUMAR_INLINE auto* as_words(const T* pointer) {
  if constexpr (std::is_void_v<T>) {
    return static_cast<const Word*>(pointer);
  } else {
    return reinterpret_cast<const std::conditional_t<sizeof(T) == sizeof(Word), T, Word>*>(pointer);
  }
}

#define JUMAR_PADDED(name, to, from, Word)                                                             \
  template <class T>                                                                                   \
  JUMAR_INLINE void name(const void* dst, const T* source, uint8_t /*sid*/, U16 count, uint32_t bytes, \
                         U8 left, U8 right, uint32_t src_gap, uint32_t dst_gap) {                      \
    const auto* src = as_words<Word>(source);                                                          \
    abi::copy_padded(JUMAR_TRANSFER(name, to, from), {count, bytes, src_gap, dst_gap}, {left, right}); \
  }
#define JUMAR_TO_NZ(name, Word)                                                                              \
  template <class T>                                                                                         \
  JUMAR_INLINE void name(const void* dst, const T* source, uint8_t /*sid*/, U16 matrices, U16 rows,          \
                         U16 columns, U16 src_matrix_stride, U16 src_pitch, U16 column_stride,               \
                         U16 row_stride, U16 dst_matrix_stride) {                                            \
    const auto* src = as_words<Word>(source);                                                                \
    abi::copy_nd_to_nz(JUMAR_TRANSFER(name, L1, GM), {matrices, rows, columns, src_matrix_stride, src_pitch, \
                                                      column_stride, row_stride, dst_matrix_stride});        \
  }
#define JUMAR_SIZED(bits, nz_suffix)                                 \
  JUMAR_PADDED(copy_gm_to_ubuf_align_b##bits, UB, GM, int##bits##_t) \
  JUMAR_PADDED(copy_ubuf_to_gm_align_b##bits, GM, UB, int##bits##_t) \
  JUMAR_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_##nz_suffix, int##bits##_t)
JUMAR_SIZED(8, b8)
JUMAR_SIZED(16, b16)
JUMAR_SIZED(32, b32s)
#undef JUMAR_SIZED
#undef JUMAR_TO_NZ
#undef JUMAR_PADDED

}  // namespace jumar::c_api::calls
