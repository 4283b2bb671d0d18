// The C API's vector calls that fill, gather, transpose and sort, and the registers that they use.
#pragma once

#include "jumar/c_api/vector.h"

inline constexpr int ASC_C_API_MRGSORT_ELEMENT_LEN = 4;

// Each holds the addresses of eight blocks. A transposition takes two in a row on each side.
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

namespace jumar::c_api {

struct BlockAddresses {
  static constexpr int kRegisters = 8, kBlocks = 8;

  uintptr_t blocks[kRegisters * kBlocks];
};

JUMAR_INLINE void transpose_blocks(const char* api, DataType type, ub_addr8_t dst, ub_addr8_t src,
                                   uint8_t repeats, uint16_t dst_stride, uint16_t src_stride,
                                   bool dst_upper_half = false, bool src_upper_half = false) {
  if (dst == VA7 || src == VA7)
    return abi::vector::refuse(api, "takes two address registers in a row, and VA7 is the last");
  const BlockAddresses& known = state<BlockAddresses>();
  abi::vector::BlockLists lists{{}, {}, type, dst_stride, src_stride, dst_upper_half, src_upper_half};
  for (int block = 0; block < 2 * BlockAddresses::kBlocks; ++block) {
    lists.dst[block] = {known.blocks[dst * BlockAddresses::kBlocks + block], 0, 0, Space::UB};
    lists.src[block] = {known.blocks[src * BlockAddresses::kBlocks + block], 0, 0, Space::UB};
    if (lists.dst[block].address == 0 || lists.src[block].address == 0)
      return abi::vector::refuse(api, "uses an address register that `asc_set_va_reg` has not set");
  }
  abi::vector::transpose_blocks(on_any_chip(api, repeats), lists);
}

template <class T>
inline constexpr bool is_word = std::is_same_v<T, uint16_t> || std::is_same_v<T, uint32_t>;

}  // namespace jumar::c_api

#define JUMAR_USING             \
  using namespace jumar::c_api; \
  using namespace jumar::abi::vector

template <class T>
JUMAR_INLINE void asc_duplicate(T* dst, jumar::Given<T> value, uint32_t count) {
  JUMAR_USING;
  map(counted("asc_duplicate", count), Operation::Copy, lanes(dst), scalar(value));
}
template <class T>
JUMAR_INLINE void asc_duplicate(T* dst, jumar::Given<T> value, uint8_t repeat, uint16_t dst_block,
                                uint16_t dst_repeat) {
  JUMAR_USING;
  map(repeated("asc_duplicate", repeat), Operation::Copy, lanes(dst, dst_block, dst_repeat), scalar(value));
}
JUMAR_WITH_SYNC(asc_duplicate)

template <class T>
JUMAR_INLINE void asc_brcb(T* dst, T* src, uint16_t dst_block, uint16_t dst_repeat, uint8_t repeat) {
  JUMAR_USING;
  static_assert(is_word<T>, "asc_brcb takes uint16_t or uint32_t");
  broadcast_to_blocks(repeated("asc_brcb", repeat), lanes(dst, dst_block, dst_repeat), lanes(src).tensor);
}
JUMAR_WITH_SYNC(asc_brcb)

template <class T>
JUMAR_INLINE void asc_transpose(T* dst, T* src) {
  JUMAR_USING;
  static_assert(std::is_integral_v<T> && sizeof(T) == 2, "asc_transpose takes int16_t or uint16_t");
  transpose(on_any_chip("asc_transpose", 1), lanes(dst), lanes(src).tensor);
}
JUMAR_WITH_SYNC(asc_transpose)

template <class T>
JUMAR_INLINE void asc_gather(T* dst, T* src, uint32_t* offsets, uint32_t count) {
  JUMAR_USING;
  gather(counted("asc_gather", count), lanes(dst), lanes(src).tensor, lanes(offsets).tensor, 0);
}
template <class T>
JUMAR_INLINE void asc_gather(T* dst, T* src, uint32_t* offsets, uint16_t dst_repeat, uint8_t repeat) {
  JUMAR_USING;
  gather(repeated("asc_gather", repeat), lanes(dst, 1, dst_repeat), lanes(src).tensor, lanes(offsets).tensor,
         0);
}
JUMAR_WITH_SYNC(asc_gather)

template <class T>
JUMAR_INLINE void asc_bitsort(T* dst, T* scores, uint32_t* indices, int32_t repeat) {
  JUMAR_USING;
  sort_32(on_any_chip("asc_bitsort", repeat), lanes(dst), lanes(scores).tensor, lanes(indices).tensor);
}
JUMAR_WITH_SYNC(asc_bitsort)

template <class T>
JUMAR_INLINE void asc_mrgsort4(T* dst, T* src[ASC_C_API_MRGSORT_ELEMENT_LEN], uint8_t repeat,
                               uint16_t length0, uint16_t length1, uint16_t length2, uint16_t length3,
                               bool if_exhausted_suspension, uint8_t valid_bit) {
  JUMAR_USING;
  MergeLists lists{{}, {length0, length1, length2, length3}, valid_bit, if_exhausted_suspension, false};
  for (int list = 0; list < ASC_C_API_MRGSORT_ELEMENT_LEN; ++list)
    if (((valid_bit >> list) & 1) != 0) lists.lists[list] = lanes(src[list]).tensor;
  merge(on_any_chip("asc_mrgsort4", repeat), lanes(dst), lists);
}
JUMAR_WITH_SYNC(asc_mrgsort4)

JUMAR_INLINE void asc_get_vms4_sr(uint16_t sorted_num[ASC_C_API_MRGSORT_ELEMENT_LEN]) {
  JUMAR_USING;
  const uint64_t taken = result(repeated("asc_get_vms4_sr", 1), Result::Merged);
  for (int list = 0; list < ASC_C_API_MRGSORT_ELEMENT_LEN; ++list)
    sorted_num[list] = static_cast<uint16_t>(taken >> 16 * list);
}

template <class T>
JUMAR_INLINE void asc_gather_datablock(T* dst, T* src, uint32_t* offsets, uint16_t dst_repeat,
                                       uint8_t dst_block, uint8_t repeat) {
  JUMAR_USING;
  static_assert(is_word<T>, "asc_gather_datablock takes uint16_t or uint32_t");
  gather_blocks(repeated("asc_gather_datablock", repeat), lanes(dst, dst_block, dst_repeat),
                lanes(src).tensor, lanes(offsets).tensor);
}
JUMAR_WITH_SYNC(asc_gather_datablock)

// These keep the elements of src0 whose bit in src1 is 1. A `pattern_mode` other than 0 stands for src1.
template <class T>
JUMAR_INLINE void asc_reduce(T* dst, T* src0, T* src1, uint32_t count) {
  JUMAR_USING;
  static_assert(is_word<T>, "asc_reduce takes uint16_t or uint32_t");
  compress(counted("asc_reduce", count), lanes(dst), lanes(src0), lanes(src1, 1, 0));
}
template <class T>
JUMAR_INLINE void asc_reduce(T* dst, T* src0, jumar::Given<T>* src1, uint16_t repeat, uint8_t src0_block,
                             uint8_t pattern_mode, uint16_t src0_repeat, uint8_t src1_repeat) {
  JUMAR_USING;
  static_assert(is_word<T>, "asc_reduce takes uint16_t or uint32_t");
  compress(repeated("asc_reduce", repeat), lanes(dst), lanes(src0, src0_block, src0_repeat),
           pattern_mode == 0 ? lanes(src1, 1, src1_repeat) : scalar(pattern_mode));
}
JUMAR_WITH_SYNC(asc_reduce)
// The result is packed, and a repeat's bits are in one block, so three of the strides have no effect.
template <class T>
JUMAR_INLINE void asc_squeeze(T* dst, T* src0, T* src1, uint8_t repeat, uint8_t /*dst_block*/,
                              uint8_t src0_block, uint8_t /*src1_block*/, uint8_t /*dst_repeat*/,
                              uint8_t src0_repeat, uint8_t src1_repeat) {
  JUMAR_USING;
  static_assert(is_word<T>, "asc_squeeze takes uint16_t or uint32_t");
  compress(repeated("asc_squeeze", repeat), lanes(dst), lanes(src0, src0_block, src0_repeat),
           lanes(src1, 1, src1_repeat));
}
JUMAR_WITH_SYNC(asc_squeeze)

JUMAR_INLINE int64_t asc_get_rsvd_count() {
  JUMAR_USING;
  return static_cast<int64_t>(result(repeated("asc_get_rsvd_count", 1), Result::Kept));
}

template <class T>
JUMAR_INLINE void asc_set_va_reg(ub_addr8_t addr, T** src_array) {
  using jumar::c_api::BlockAddresses;
  for (int block = 0; block < BlockAddresses::kBlocks; ++block)
    jumar::c_api::state<BlockAddresses>().blocks[addr * BlockAddresses::kBlocks + block] =
        reinterpret_cast<uintptr_t>(src_array[block]);
}
JUMAR_INLINE void asc_transto5hd_b8(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride,
                                    uint16_t src_stride, bool dst_high_half, bool src_high_half) {
  jumar::c_api::transpose_blocks("asc_transto5hd_b8", jumar::DataType::UInt8, dst, src, repeat, dst_stride,
                                 src_stride, dst_high_half, src_high_half);
}
JUMAR_INLINE void asc_transto5hd_b16(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride,
                                     uint16_t src_stride) {
  jumar::c_api::transpose_blocks("asc_transto5hd_b16", jumar::DataType::UInt16, dst, src, repeat, dst_stride,
                                 src_stride);
}
JUMAR_INLINE void asc_transto5hd_b32(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride,
                                     uint16_t src_stride) {
  jumar::c_api::transpose_blocks("asc_transto5hd_b32", jumar::DataType::UInt32, dst, src, repeat, dst_stride,
                                 src_stride);
}
JUMAR_WITH_SYNC(asc_transto5hd_b8)
JUMAR_WITH_SYNC(asc_transto5hd_b16)
JUMAR_WITH_SYNC(asc_transto5hd_b32)

#undef JUMAR_USING
