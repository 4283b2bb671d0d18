// The C API's vector calls that fill, gather, transpose and sort, and the registers that they use.
#pragma once

#include "jumar/c_api/vector.h"

inline constexpr int ASC_C_API_MRGSORT_ELEMENT_LEN = 4;

// Each holds the addresses of eight blocks. A transposition takes two in a row on each side.
enum ub_addr8_t : uint8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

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

inline constexpr Types kWords = kTypes<uint16_t, uint32_t>;

}  // namespace jumar::c_api

namespace jumar::c_api::calls {

template <class T>
JUMAR_INLINE void asc_duplicate(T* dst, Given<T> value, uint32_t count) {
  map(counted("asc_duplicate", count), Operation::Copy, lanes(dst), scalar(value));
}
template <class T>
JUMAR_INLINE void asc_duplicate(T* dst, Given<T> value, U8 repeat, U16 dst_block, U16 dst_repeat) {
  map(repeated("asc_duplicate", repeat), Operation::Copy, lanes(dst, dst_block, dst_repeat), scalar(value));
}
JUMAR_WITH_SYNC_IF(asc_duplicate, == 3)

template <class T>
JUMAR_INLINE void asc_brcb(T* dst, T* src, U16 dst_block, U16 dst_repeat, U8 repeat) {
  takes("asc_brcb", kWords, data_type_of<T>);
  broadcast_to_blocks(repeated("asc_brcb", repeat), lanes(dst, dst_block, dst_repeat), lanes(src).tensor);
}
JUMAR_WITH_SYNC(asc_brcb)

template <class T>
JUMAR_INLINE void asc_transpose(T* dst, T* src) {
  takes("asc_transpose", kInts16, data_type_of<T>);
  transpose(on_any_chip("asc_transpose", 1), lanes(dst), lanes(src).tensor);
}
JUMAR_WITH_SYNC(asc_transpose)

template <class T>
JUMAR_INLINE void asc_gather(T* dst, T* src, uint32_t* offsets, uint32_t count) {
  gather(counted("asc_gather", count), lanes(dst), lanes(src).tensor, lanes(offsets).tensor, 0);
}
template <class T>
JUMAR_INLINE void asc_gather(T* dst, T* src, uint32_t* offsets, U16 dst_repeat, U8 repeat) {
  gather(repeated("asc_gather", repeat), lanes(dst, 1, dst_repeat), lanes(src).tensor, lanes(offsets).tensor,
         0);
}
JUMAR_WITH_SYNC_IF(asc_gather, == 4)

template <class T>
JUMAR_INLINE void asc_bitsort(T* dst, T* scores, uint32_t* indices, int32_t repeat) {
  sort_32(on_any_chip("asc_bitsort", repeat), lanes(dst), lanes(scores).tensor, lanes(indices).tensor);
}
JUMAR_WITH_SYNC(asc_bitsort)

template <class T>
JUMAR_INLINE void asc_mrgsort4(T* dst, T* src[ASC_C_API_MRGSORT_ELEMENT_LEN], U8 repeat, U16 length0,
                               U16 length1, U16 length2, U16 length3, bool if_exhausted_suspension,
                               U8 valid_bit) {
  abi::vector::MergeLists lists{
      {}, {length0, length1, length2, length3}, valid_bit, if_exhausted_suspension, false};
  for (int list = 0; list < ASC_C_API_MRGSORT_ELEMENT_LEN; ++list)
    if (((valid_bit >> list) & 1) != 0) lists.lists[list] = lanes(src[list]).tensor;
  merge(on_any_chip("asc_mrgsort4", repeat), lanes(dst), lists);
}
JUMAR_WITH_SYNC(asc_mrgsort4)

JUMAR_INLINE void asc_get_vms4_sr(uint16_t sorted_num[ASC_C_API_MRGSORT_ELEMENT_LEN]) {
  const uint64_t taken = result(repeated("asc_get_vms4_sr", 1), Result::Merged);
  for (int list = 0; list < ASC_C_API_MRGSORT_ELEMENT_LEN; ++list)
    sorted_num[list] = static_cast<uint16_t>(taken >> 16 * list);
}

template <class T>
JUMAR_INLINE void asc_gather_datablock(T* dst, T* src, uint32_t* offsets, U16 dst_repeat, U8 dst_block,
                                       U8 repeat) {
  takes("asc_gather_datablock", kWords, data_type_of<T>);
  gather_blocks(repeated("asc_gather_datablock", repeat), lanes(dst, dst_block, dst_repeat),
                lanes(src).tensor, lanes(offsets).tensor);
}
JUMAR_WITH_SYNC(asc_gather_datablock)

// These keep the elements of src0 whose bit in src1 is 1. A `pattern_mode` other than 0 stands for src1.
template <class T>
JUMAR_INLINE void asc_reduce(T* dst, T* src0, T* src1, uint32_t count) {
  takes("asc_reduce", kWords, data_type_of<T>);
  compress(counted("asc_reduce", count), lanes(dst), lanes(src0), lanes(src1, 1, 0));
}
template <class T>
JUMAR_INLINE void asc_reduce(T* dst, T* src0, Given<T>* src1, U16 repeat, U8 src0_block, U8 pattern_mode,
                             U16 src0_repeat, U8 src1_repeat) {
  takes("asc_reduce", kWords, data_type_of<T>);
  compress(repeated("asc_reduce", repeat), lanes(dst), lanes(src0, src0_block, src0_repeat),
           pattern_mode == 0 ? lanes(src1, 1, src1_repeat) : scalar<uint8_t>(pattern_mode));
}
JUMAR_WITH_SYNC_IF(asc_reduce, == 4)
// The result is packed, and a repeat's bits are in one block, so three of the strides have no effect.
template <class T>
JUMAR_INLINE void asc_squeeze(T* dst, T* src0, T* src1, U8 repeat, uint8_t /*dst_block*/, U8 src0_block,
                              uint8_t /*src1_block*/, uint8_t /*dst_repeat*/, U8 src0_repeat,
                              U8 src1_repeat) {
  takes("asc_squeeze", kWords, data_type_of<T>);
  compress(repeated("asc_squeeze", repeat), lanes(dst), lanes(src0, src0_block, src0_repeat),
           lanes(src1, 1, src1_repeat));
}

JUMAR_INLINE int64_t asc_get_rsvd_count() {
  return static_cast<int64_t>(result(repeated("asc_get_rsvd_count", 1), Result::Kept));
}

template <class T>
JUMAR_INLINE void asc_set_va_reg(ub_addr8_t addr, T** src_array) {
  takes("asc_set_va_reg", kInts | kFloats, data_type_of<T>);
  if (static_cast<int>(addr) >= BlockAddresses::kRegisters)
    return abi::vector::refuse("asc_set_va_reg", "takes VA0 to VA7");
  uintptr_t* held = state<BlockAddresses>().blocks + addr * BlockAddresses::kBlocks;
  for (int block = 0; block < BlockAddresses::kBlocks; ++block) {
    held[block] = reinterpret_cast<uintptr_t>(src_array[block]);
    if (held[block] % 32 != 0)
      abi::report(FindingKind::Misaligned, Severity::Warning,
                  "address %d of `asc_set_va_reg` is not aligned to 32 bytes", block);
  }
}
JUMAR_INLINE void asc_transto5hd_b8(ub_addr8_t dst, ub_addr8_t src, U8 repeat, U16 dst_stride, U16 src_stride,
                                    bool dst_high_half, bool src_high_half) {
  transpose_blocks("asc_transto5hd_b8", DataType::UInt8, dst, src, repeat, dst_stride, src_stride,
                   dst_high_half, src_high_half);
}
JUMAR_INLINE void asc_transto5hd_b16(ub_addr8_t dst, ub_addr8_t src, U8 repeat, U16 dst_stride,
                                     U16 src_stride) {
  transpose_blocks("asc_transto5hd_b16", DataType::UInt16, dst, src, repeat, dst_stride, src_stride);
}
JUMAR_INLINE void asc_transto5hd_b32(ub_addr8_t dst, ub_addr8_t src, U8 repeat, U16 dst_stride,
                                     U16 src_stride) {
  transpose_blocks("asc_transto5hd_b32", DataType::UInt32, dst, src, repeat, dst_stride, src_stride);
}
JUMAR_WITH_SYNC(asc_transto5hd_b8)
JUMAR_WITH_SYNC(asc_transto5hd_b16)
JUMAR_WITH_SYNC(asc_transto5hd_b32)

}  // namespace jumar::c_api::calls
