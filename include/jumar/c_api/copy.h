// The C API's copies between GM, UB and L1. Where dav-2201 takes gaps in blocks of 32 bytes, dav-3510
// mostly takes strides in bytes.
#pragma once

#include "jumar/abi/cube.h"
#include "jumar/c_api/common.h"

enum class asc_load_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_KEEP = 4,
  NOTALLOC_CLEAN,
  NOTALLOC_DROP
};
enum class asc_store_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_CLEAN = 4
};

namespace jumar::c_api {

// An L2 policy, as a number or as one of `Enumeration`.
template <class Enumeration>
struct CacheMode {
  JUMAR_INLINE CacheMode(Enumeration mode) : CacheMode(static_cast<int>(mode)) {}
  JUMAR_INLINE CacheMode(int mode) : bypasses(mode >= 4) {
    constexpr int kLast = std::is_same_v<Enumeration, asc_load_l2_cache_mode> ? 6 : 4;
    if (mode < 0 || mode == 3 || mode > kLast)
      abi::report(FindingKind::BadParameter, Severity::Error, "there is no L2 cache mode %d for this copy",
                  mode);
  }

  bool bypasses;
};
using LoadCache = CacheMode<asc_load_l2_cache_mode>;
using StoreCache = CacheMode<asc_store_l2_cache_mode>;

// The cube's copies take only numbers, and so far only two.
struct CubeCache {
  JUMAR_INLINE CubeCache(int mode) : bypasses(StoreCache(mode).bypasses) {
    if (mode == 1 || mode == 2)
      abi::report(FindingKind::BadParameter, Severity::Warning,
                  "the chip does not yet have L2 cache mode %d for this copy; use 0 or 4", mode);
  }

  bool bypasses;
};

inline constexpr Types kEveryType = ~Types{0};

template <class T>
JUMAR_INLINE abi::Transfer transfer(const char* api, const volatile void* dst, Space to, const T* src,
                                    Space from, Types listed = kEveryType, bool bypasses_l2 = false) {
  takes(api, listed, data_type_of<T>);
  return {api, operand(dst, to), operand(src, from), data_type_of<T>, sizeof(T), false, bypasses_l2};
}
// Bytes of no type, which suit any atomic mode.
JUMAR_INLINE abi::Transfer transfer(const char* api, const volatile void* dst, Space to, const void* src,
                                    Space from, Types = kEveryType, bool bypasses_l2 = false) {
  return {api, operand(dst, to), operand(src, from), DataType::Opaque, 1, false, bypasses_l2};
}

// A parameter that points to void in GM. The argument must still be aligned to its own type.
struct InGm {
  template <class T>
  JUMAR_INLINE InGm(T* pointer) : address(pointer) {
    if constexpr (!std::is_void_v<T>)
      if (reinterpret_cast<uintptr_t>(pointer) % alignof(T) != 0)
        abi::report(FindingKind::Misaligned, Severity::Warning,
                    "this copy's address in GM is not aligned to its type of %zu bytes", alignof(T));
  }
  JUMAR_INLINE operator const void*() const { return address; }

  const void* address;
};
template <Space kSpace>
using Untyped = std::conditional_t<kSpace == Space::GM, InGm, const void*>;

JUMAR_INLINE void check_bursts(const char* api, int64_t count, int64_t length) {
  not_zero(api, "n_burst", count);
  not_zero(api, "len_burst", length);
}

// A few pages ask for this, although the same instruction takes any address in the C++ API.
JUMAR_INLINE void aligned_in_gm(const char* api, const volatile void* address, int bytes = 32) {
  if (reinterpret_cast<uintptr_t>(address) % bytes != 0)
    abi::report(FindingKind::Misaligned, Severity::Warning,
                "the address in GM of `%s` is not aligned to %d bytes", api, bytes);
}

JUMAR_INLINE void starts_on_element(const abi::Transfer& transfer) {
  const uint64_t address = transfer.src.space == Space::GM ? transfer.src.address : transfer.dst.address;
  aligned_in_gm(transfer.api, reinterpret_cast<void*>(address), transfer.element_bytes);
}

JUMAR_INLINE void copy_size(const abi::Transfer& transfer, uint32_t bytes) {
  if (bytes % 32 == 0) return abi::copy_elements(transfer, bytes);
  abi::copy_unaligned_size(transfer, bytes);
}

inline constexpr Types kPaddedLoads = kVersion2 ? kNumbers | kFp8 | kHiFloat : kNumbers,
                       kPaddedStores = kVersion2 ? kPaddedLoads : kNumbers | kInts64 | kTypes<double>;

JUMAR_INLINE void copy_padded_size(const abi::Transfer& transfer, uint32_t bytes) {
  starts_on_element(transfer);
  if (kVersion2 && bytes % 32 != 0)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "the size of `%s` is %u, not a multiple of 32; use the form with `len_burst`", transfer.api,
                bytes);
  abi::copy_padded(transfer, {1, bytes}, {});
}

// Bursts of `bytes` whose starts are a stride apart. On chip a stride equal to the length packs them.
JUMAR_INLINE void copy_with_strides(const abi::Transfer& transfer, int64_t count, int64_t bytes,
                                    int64_t src_stride, int64_t dst_stride, abi::Padding padding = {}) {
  check_bursts(transfer.api, count, bytes);
  if (transfer.dst.space != Space::L1) starts_on_element(transfer);
  const bool loads = transfer.src.space == Space::GM;
  const int64_t padded = round_up(bytes + (padding.left + padding.right) * transfer.element_bytes, 32);
  const int64_t gm_gap = count > 1 ? (loads ? src_stride : dst_stride) - bytes : 0,
                stride = loads ? dst_stride : src_stride;
  padding.compact = count > 1 && stride == bytes && stride != padded;
  if (count > 1 && !padding.compact && stride % 32 != 0)
    abi::report(FindingKind::Misaligned, Severity::Error,
                "the on-chip stride of `%s` is %ld: it must be the burst's length or a multiple of 32",
                transfer.api, stride);
  // Strides, unlike gaps, let bursts overlap.
  const bool overlaps_on_chip = count > 1 && !padding.compact && stride < padded;
  if (loads && overlaps_on_chip && bytes != padded)
    return abi::report(FindingKind::Overlap, Severity::Error,
                       "the padded bursts of `%s` take %ld bytes each, but start %ld apart", transfer.api,
                       padded, stride);
  if (overlaps_on_chip || (!loads && gm_gap < 0)) {
    if (transfer.dst.space != Space::L1) in_range(transfer.api, "n_burst", count, 0, 4095);
    return abi::copy_strided(transfer, bytes, {static_cast<uint64_t>(count), src_stride, dst_stride}, {});
  }
  const int64_t gap = count > 1 && !padding.compact ? (stride - padded) / 32 : 0;
  abi::copy_padded(transfer, {count, bytes, loads ? gm_gap : gap, loads ? gap : gm_gap}, padding);
}

inline constexpr int64_t kMostInGm = (int64_t{1} << 40) - 1;  // of a stride

// The loop mode of one path, which three calls fill in.
template <abi::LoopPath kPath>
class Loops {
 public:
  static JUMAR_INLINE void set_counts(const char* api, uint64_t inner, uint64_t outer) {
    in_range(api, "loop1_size", inner, 0, kMostOnChip);
    in_range(api, "loop2_size", outer, 0, kMostOnChip);
    Loops& loops = state<Loops>();
    loops.levels_[0].count = inner;
    loops.levels_[1].count = outer;
    loops.counted_ = true;
    loops.apply();
  }
  static JUMAR_INLINE void set_steps(const char* api, int level, uint64_t src_step, uint64_t dst_step) {
    constexpr bool kStores = kPath == abi::LoopPath::ToGm;
    const uint64_t on_chip = kStores ? src_step : dst_step;
    in_range(api, kStores ? "dst_stride" : "src_stride", kStores ? dst_step : src_step, 0,
             kMostInGm + kClosed);
    in_range(api, kStores ? "src_stride" : "dst_stride", on_chip, 0, kMostOnChip);
    if (on_chip % 32 != 0)
      abi::report(FindingKind::Misaligned, Severity::Warning,
                  "the stride on chip of `%s` is %lu, not a multiple of 32", api, on_chip);
    Loops& loops = state<Loops>();
    loops.levels_[level].src_step = src_step;
    loops.levels_[level].dst_step = dst_step;
    loops.apply();
  }

 private:
  // The ranges of the path to L1 include their power of two.
  static constexpr int64_t kClosed = kPath == abi::LoopPath::ToL1, kMostOnChip = (1 << 21) - 1 + kClosed;

  JUMAR_INLINE void apply() const {
    if (counted_) abi::set_loop_mode(kPath, levels_[0], levels_[1]);
  }

  abi::Loop levels_[2];
  bool counted_;
};

inline constexpr Types kFractalTypes = kInts8 | kInts32 | kFloats | kBFloat;

struct L1Padding {
  uint64_t value;
};

}  // namespace jumar::c_api

#define JUMAR_TRANSFER(name, to, from, ...) \
  c_api::transfer(#name, dst, Space::to, src, Space::from, ##__VA_ARGS__)
#define JUMAR_SIZED_COPY(name, to, from)                                                    \
  JUMAR_INLINE void name(Untyped<Space::to> dst, Untyped<Space::from> src, uint32_t size) { \
    abi::copy_elements(JUMAR_TRANSFER(name, to, from), size);                               \
  }
#define JUMAR_BLOCK_COPY(name, to, from)                                                          \
  JUMAR_INLINE void name(Untyped<Space::to> dst, Untyped<Space::from> src, U16 count, U16 blocks, \
                         U16 src_gap, U16 dst_gap) {                                              \
    check_bursts(#name, count, blocks);                                                           \
    abi::copy_bursts(JUMAR_TRANSFER(name, to, from), {count, blocks, src_gap, dst_gap});          \
  }
#define JUMAR_COPY(name, to, from) \
  JUMAR_SIZED_COPY(name, to, from) JUMAR_BLOCK_COPY(name, to, from) JUMAR_WITH_SYNC_IF(name, == 3)

namespace jumar::c_api::calls {

JUMAR_COPY(asc_copy_ub2ub, UB, UB)
JUMAR_COPY(asc_copy_l12fb, FB, L1)

JUMAR_INLINE void asc_copy_gm2ub(void* dst, InGm src, uint32_t size) {
  copy_size(JUMAR_TRANSFER(asc_copy_gm2ub, UB, GM), size);
}
JUMAR_INLINE void asc_copy_ub2gm(InGm dst, const void* src, uint32_t size) {
  copy_size(JUMAR_TRANSFER(asc_copy_ub2gm, GM, UB), size);
}

template <class T>
JUMAR_INLINE void asc_copy_gm2ub_align(T* dst, const T* src, uint32_t size) {
  copy_padded_size(JUMAR_TRANSFER(asc_copy_gm2ub_align, UB, GM, kPaddedLoads), size);
}
template <class T>
JUMAR_INLINE void asc_copy_ub2gm_align(T* dst, const T* src, uint32_t size) {
  copy_padded_size(JUMAR_TRANSFER(asc_copy_ub2gm_align, GM, UB, kPaddedStores), size);
}
template <class T>
JUMAR_INLINE void asc_set_copy_pad_val(T value) {
  takes("asc_set_copy_pad_val", kNumbers, data_type_of<T>);
  abi::set_pad_value(bit_pattern(value));
}

#if !JUMAR_HAS(c_api_v2)
JUMAR_BLOCK_COPY(asc_copy_gm2ub, UB, GM)
JUMAR_BLOCK_COPY(asc_copy_ub2gm, GM, UB)
JUMAR_SIZED_COPY(asc_copy_gm2l1, L1, GM)
JUMAR_BLOCK_COPY(asc_copy_gm2l1, L1, GM)

JUMAR_INLINE void asc_copy_l12gm(void* dst, const void* src, U16 count, U16 blocks, U16 src_gap,
                                 U16 dst_gap) {
  check_bursts("asc_copy_l12gm", count, blocks);
  aligned_in_gm("asc_copy_l12gm", dst);
  abi::copy_bursts(JUMAR_TRANSFER(asc_copy_l12gm, GM, L1), {count, blocks, src_gap, dst_gap});
}
JUMAR_WITH_SYNC(asc_copy_l12gm)

// On pointers to numbers of these types, the same six arguments mean a row of fractals.
template <class T, std::enable_if_t<is_in(kFractalTypes, data_type_of<T>), int> = 0>
JUMAR_INLINE void asc_copy_gm2l1(T* dst, const T* src, U16 start, U8 repeat, U16 src_stride, U16 dst_gap) {
  not_zero("asc_copy_gm2l1", "repeat", repeat);
  aligned_in_gm("asc_copy_gm2l1", src, sizeof(T));
  abi::cube::load_2d(JUMAR_TRANSFER(asc_copy_gm2l1, L1, GM), {start, repeat, src_stride, dst_gap});
}

#define JUMAR_CHANNEL_COPY(mode)                                                                             \
  JUMAR_INLINE void asc_copy_gm2l1_pad##mode(void* dst, const void* src, U16 count, U16 blocks, U16 src_gap, \
                                             U16 dst_gap) {                                                  \
    check_bursts("asc_copy_gm2l1_pad" #mode, count, blocks);                                                 \
    in_range("asc_copy_gm2l1_pad" #mode, "n_burst", count, 0, 4095);                                         \
    abi::copy_channels(JUMAR_TRANSFER(asc_copy_gm2l1_pad##mode, L1, GM), {count, blocks, src_gap, dst_gap},  \
                       mode, nullptr);                                                                       \
  }                                                                                                          \
  JUMAR_INLINE void asc_copy_gm2l1_pad##mode(void* dst, const void* src, uint32_t size) {                    \
    if (size % 32 != 0)                                                                                      \
      abi::report(FindingKind::BadParameter, Severity::Warning,                                              \
                  "`%s` moves only the whole blocks of its %u bytes", __func__, size);                       \
    asc_copy_gm2l1_pad##mode(dst, src, 1, size / 32, 0, 0);                                                  \
  }                                                                                                          \
  JUMAR_WITH_SYNC_IF(asc_copy_gm2l1_pad##mode, == 3)
JUMAR_CHANNEL_COPY(1)
JUMAR_CHANNEL_COPY(2)
JUMAR_CHANNEL_COPY(3)
JUMAR_CHANNEL_COPY(4)
JUMAR_CHANNEL_COPY(5)
JUMAR_CHANNEL_COPY(6)
JUMAR_CHANNEL_COPY(7)
JUMAR_CHANNEL_COPY(8)
#undef JUMAR_CHANNEL_COPY

template <class T, class U>
JUMAR_INLINE void asc_copy_l12l0c(T* dst, const U* src, U16 count, U16 blocks, U16 src_gap, U16 dst_gap) {
  check_bursts("asc_copy_l12l0c", count, blocks);
  abi::copy_converted(JUMAR_TRANSFER(asc_copy_l12l0c, L0C, L1, kInts32 | kFloats | kBFloat),
                      {count, blocks, src_gap, dst_gap}, data_type_of<T>);
}
JUMAR_WITH_SYNC(asc_copy_l12l0c)

// The gap in GM is in bytes, as it is for DataCopyPad, which is the same instruction.
#define JUMAR_PADDED_COPY(name, to, from, types)                                             \
  template <class T>                                                                         \
  JUMAR_INLINE void name(T* dst, const T* src, U16 count, uint32_t bytes, U8 left, U8 right, \
                         uint32_t src_gap, uint32_t dst_gap) {                               \
    check_bursts(#name, count, bytes);                                                       \
    in_range(#name, "left_padding_num", left, 0, 32 / sizeof(T));                            \
    in_range(#name, "right_padding_num", right, 0, 32 / sizeof(T));                          \
    const abi::Transfer transfer = JUMAR_TRANSFER(name, to, from, types);                    \
    starts_on_element(transfer);                                                             \
    abi::copy_padded(transfer, {count, bytes, src_gap, dst_gap}, {left, right});             \
  }
JUMAR_PADDED_COPY(asc_copy_gm2ub_align, UB, GM, kPaddedLoads)
JUMAR_PADDED_COPY(asc_copy_ub2gm_align, GM, UB, kPaddedStores)
#undef JUMAR_PADDED_COPY

#else
JUMAR_COPY(asc_copy_ub2l1, L1, UB)

JUMAR_INLINE void asc_copy_gm2ub(void* dst, InGm src, U16 count, U16 bytes, U16 src_stride, U16 dst_stride) {
  copy_with_strides(JUMAR_TRANSFER(asc_copy_gm2ub, UB, GM), count, bytes, src_stride, dst_stride);
}
JUMAR_INLINE void asc_copy_ub2gm(InGm dst, const void* src, U16 count, U16 bytes, U16 dst_stride,
                                 U16 src_stride) {
  copy_with_strides(JUMAR_TRANSFER(asc_copy_ub2gm, GM, UB), count, bytes, src_stride, dst_stride);
}
JUMAR_INLINE void asc_copy_gm2l1(void* dst, const void* src, uint32_t count, uint32_t blocks, U8 pad_mode,
                                 uint64_t src_stride, uint32_t dst_stride) {
  const abi::Transfer transfer = JUMAR_TRANSFER(asc_copy_gm2l1, L1, GM);
  if (pad_mode == 0)
    return copy_with_strides(transfer, count, 32 * int64_t{blocks}, 32 * src_stride,
                             32 * int64_t{dst_stride});
  if (pad_mode <= 5 && blocks != 1)
    abi::report(FindingKind::BadParameter, Severity::Error,
                "`asc_copy_gm2l1` needs len_burst to be 1 when it adds padding, but it is %u", blocks);
  abi::copy_channels(transfer, {count, blocks, int64_t(src_stride) - blocks, int64_t{dst_stride} - blocks},
                     pad_mode, &state<L1Padding>().value);
}

// A block of fractals. No call sets the source's stride, so the manual asks for one row of them.
JUMAR_INLINE void asc_copy_gm2l1(void* dst, const void* src, uint32_t m_start, uint32_t k_start,
                                 U16 dst_stride, U16 m_step, U16 k_step, uint8_t compression,
                                 CubeCache cache) {
  if (compression != 0) abi::unsupported("decompression in `asc_copy_gm2l1`");
  if (m_step > 1)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "`asc_copy_gm2l1` needs m_step to be 1, but it is %u", m_step.value);
  aligned_in_gm("asc_copy_gm2l1", src);
  abi::cube::load_block(JUMAR_TRANSFER(asc_copy_gm2l1, L1, GM, kEveryType, cache.bypasses),
                        {m_start, k_start, m_step, k_step, m_step, dst_stride});
}

// Without `constant`, each burst is padded with its first element.
template <class T>
JUMAR_INLINE void asc_copy_gm2ub_align(T* dst, const T* src, U16 count, uint32_t bytes, U8 left, U8 right,
                                       bool constant, LoadCache cache, uint64_t src_stride,
                                       uint32_t dst_stride) {
  copy_with_strides(JUMAR_TRANSFER(asc_copy_gm2ub_align, UB, GM, kPaddedLoads, cache.bypasses), count, bytes,
                    src_stride, dst_stride, {left, right, false, 0, false, !constant});
}
template <class T>
JUMAR_INLINE void asc_copy_gm2l1_align(T* dst, const T* src, uint32_t count, uint32_t bytes, U8 left,
                                       U8 right, bool constant, CubeCache cache, uint64_t src_stride,
                                       uint32_t dst_stride) {
  if (constant)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "the manual allows only false for the data_select_bit of `asc_copy_gm2l1_align`");
  const uint64_t value = state<L1Padding>().value;
  copy_with_strides(JUMAR_TRANSFER(asc_copy_gm2l1_align, L1, GM, kNumbers | kHiFloat, cache.bypasses), count,
                    bytes, src_stride, dst_stride, {left, right, true, value, false, !constant});
}

template <class T>
JUMAR_INLINE void asc_copy_ub2gm_align(T* dst, const T* src, U16 count, uint32_t bytes, StoreCache cache,
                                       uint64_t dst_stride, uint32_t src_stride) {
  copy_with_strides(JUMAR_TRANSFER(asc_copy_ub2gm_align, GM, UB, kPaddedStores, cache.bypasses), count, bytes,
                    src_stride, dst_stride);
}

JUMAR_INLINE void asc_copy_l12ub(void* dst, const void* src, bool sub_block, U16 count, U16 blocks,
                                 U16 src_gap, U16 dst_gap) {
  check_bursts("asc_copy_l12ub", count, blocks);
  abi::Transfer transfer = JUMAR_TRANSFER(asc_copy_l12ub, UB, L1);
  transfer.sub_block = sub_block;
  abi::copy_bursts(transfer, {count, blocks, src_gap, dst_gap});
}

#define JUMAR_LOOPS(path, Path)                                                               \
  JUMAR_INLINE void asc_set_##path##_loop1_stride(uint64_t src_stride, uint64_t dst_stride) { \
    Loops<abi::LoopPath::Path>::set_steps(__func__, 0, src_stride, dst_stride);               \
  }                                                                                           \
  JUMAR_INLINE void asc_set_##path##_loop2_stride(uint64_t src_stride, uint64_t dst_stride) { \
    Loops<abi::LoopPath::Path>::set_steps(__func__, 1, src_stride, dst_stride);               \
  }                                                                                           \
  JUMAR_INLINE void asc_set_##path##_loop_size(uint64_t inner, uint64_t outer) {              \
    Loops<abi::LoopPath::Path>::set_counts(__func__, inner, outer);                           \
  }
JUMAR_LOOPS(gm2ub, ToUb)
JUMAR_LOOPS(ub2gm, ToGm)
JUMAR_LOOPS(gm2l1, ToL1)
#undef JUMAR_LOOPS

JUMAR_INLINE void asc_set_gm2ub_pad(uint32_t value) { abi::set_pad_value(value); }
JUMAR_INLINE void asc_set_gm2l1_pad(uint32_t value) { state<L1Padding>().value = value; }
JUMAR_WITH_SYNC(asc_copy_gm2l1_align)
JUMAR_WITH_SYNC(asc_copy_l12ub)
#endif

JUMAR_WITH_SYNC_IF(asc_copy_gm2ub, == 3)
JUMAR_WITH_SYNC_IF(asc_copy_ub2gm, == 3)
JUMAR_WITH_SYNC(asc_copy_gm2l1)
JUMAR_WITH_SYNC_IF(asc_copy_gm2ub_align, == 3)
JUMAR_WITH_SYNC_IF(asc_copy_ub2gm_align, == 3)

#undef JUMAR_COPY
#undef JUMAR_BLOCK_COPY
#undef JUMAR_SIZED_COPY

}  // namespace jumar::c_api::calls
