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

// Either enumeration, or its number.
struct CacheMode {
  template <class Mode>
  constexpr CacheMode(Mode mode) : bypasses(static_cast<int>(mode) >= 4) {}

  bool bypasses;
};

template <class T>
JUMAR_INLINE abi::Transfer transfer(const char* api, const volatile void* dst, Space to, const T* src,
                                    Space from, CacheMode cache = 0) {
  using Element = std::conditional_t<std::is_void_v<T>, uint8_t, T>;
  return {api,   operand(dst, to), operand(src, from), data_type_of<Element>, sizeof(Element),
          false, cache.bypasses};
}

JUMAR_INLINE void copy_size(const abi::Transfer& transfer, uint32_t bytes) {
  if (bytes % 32 == 0) return abi::copy_elements(transfer, bytes);
  abi::copy_unaligned_size(transfer, bytes);
}

// Bursts of `bytes` whose starts are a stride apart. On chip a stride equal to the length packs them.
JUMAR_INLINE void copy_with_strides(const abi::Transfer& transfer, int64_t count, int64_t bytes,
                                    int64_t src_stride, int64_t dst_stride, abi::Padding padding = {}) {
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
  if (count > 1 && bytes == padded && (stride < bytes || gm_gap < 0))
    return abi::copy_strided(transfer, bytes, {static_cast<uint64_t>(count), src_stride, dst_stride}, {});
  const int64_t gap = count > 1 && !padding.compact ? (stride - padded) / 32 : 0;
  abi::copy_padded(transfer, {count, bytes, loads ? gm_gap : gap, loads ? gap : gm_gap}, padding);
}

// The loop mode of one path, which three calls fill in.
template <abi::LoopPath kPath>
class Loops {
 public:
  static JUMAR_INLINE void set_counts(uint64_t inner, uint64_t outer) {
    Loops& loops = state<Loops>();
    loops.levels_[0].count = inner;
    loops.levels_[1].count = outer;
    loops.apply();
  }
  static JUMAR_INLINE void set_steps(int level, uint64_t src_step, uint64_t dst_step) {
    Loops& loops = state<Loops>();
    loops.levels_[level].src_step = src_step;
    loops.levels_[level].dst_step = dst_step;
    loops.apply();
  }

 private:
  JUMAR_INLINE void apply() const {
    const auto counted = [](abi::Loop loop) { return loop.count ? loop : abi::Loop{}; };
    abi::set_loop_mode(kPath, counted(levels_[0]), counted(levels_[1]));
  }

  abi::Loop levels_[2];
};

template <class T>
inline constexpr bool kHasFractalForm =
    std::is_same_v<T, int8_t> || std::is_same_v<T, uint8_t> || std::is_same_v<T, half> ||
    std::is_same_v<T, bfloat16_t> || std::is_same_v<T, int32_t> || std::is_same_v<T, uint32_t> ||
    std::is_same_v<T, float>;

struct L1Padding {
  uint64_t value;
};

}  // namespace jumar::c_api

#define JUMAR_TRANSFER(name, to, from, ...) \
  jumar::c_api::transfer(#name, dst, jumar::Space::to, src, jumar::Space::from, ##__VA_ARGS__)
#define JUMAR_SIZED_COPY(name, to, from)                              \
  JUMAR_INLINE void name(void* dst, const void* src, uint32_t size) { \
    jumar::abi::copy_elements(JUMAR_TRANSFER(name, to, from), size);  \
  }
#define JUMAR_BLOCK_COPY(name, to, from)                                                                \
  JUMAR_INLINE void name(void* dst, const void* src, uint16_t count, uint16_t blocks, uint16_t src_gap, \
                         uint16_t dst_gap) {                                                            \
    jumar::abi::copy_bursts(JUMAR_TRANSFER(name, to, from), {count, blocks, src_gap, dst_gap});         \
  }
#define JUMAR_COPY(name, to, from) \
  JUMAR_SIZED_COPY(name, to, from) JUMAR_BLOCK_COPY(name, to, from) JUMAR_WITH_SYNC(name)

JUMAR_COPY(asc_copy_ub2ub, UB, UB)
JUMAR_COPY(asc_copy_ub2l1, L1, UB)
JUMAR_COPY(asc_copy_l12gm, GM, L1)
JUMAR_COPY(asc_copy_l12fb, FB, L1)
JUMAR_SIZED_COPY(asc_copy_gm2l1, L1, GM)

JUMAR_INLINE void asc_copy_gm2ub(void* dst, const void* src, uint32_t size) {
  jumar::c_api::copy_size(JUMAR_TRANSFER(asc_copy_gm2ub, UB, GM), size);
}
JUMAR_INLINE void asc_copy_ub2gm(void* dst, const void* src, uint32_t size) {
  jumar::c_api::copy_size(JUMAR_TRANSFER(asc_copy_ub2gm, GM, UB), size);
}

template <class T>
JUMAR_INLINE void asc_copy_gm2ub_align(T* dst, const T* src, uint32_t size) {
  jumar::abi::copy_padded(JUMAR_TRANSFER(asc_copy_gm2ub_align, UB, GM), {1, size}, {});
}
template <class T>
JUMAR_INLINE void asc_copy_ub2gm_align(T* dst, const T* src, uint32_t size) {
  jumar::abi::copy_padded(JUMAR_TRANSFER(asc_copy_ub2gm_align, GM, UB), {1, size}, {});
}
template <class T>
JUMAR_INLINE void asc_set_copy_pad_val(T value) {
  jumar::abi::set_pad_value(jumar::bit_pattern(value));
}

#if !JUMAR_HAS(c_api_v2)
JUMAR_BLOCK_COPY(asc_copy_gm2ub, UB, GM)
JUMAR_BLOCK_COPY(asc_copy_ub2gm, GM, UB)
JUMAR_BLOCK_COPY(asc_copy_gm2l1, L1, GM)

// On pointers to numbers of these types, the same six arguments mean a row of fractals.
template <class T, std::enable_if_t<jumar::c_api::kHasFractalForm<T>, int> = 0>
JUMAR_INLINE void asc_copy_gm2l1(T* dst, const T* src, uint16_t start, uint8_t repeat, uint16_t src_stride,
                                 uint16_t dst_gap) {
  jumar::abi::cube::load_2d(JUMAR_TRANSFER(asc_copy_gm2l1, L1, GM), {start, repeat, src_stride, dst_gap});
}

#define JUMAR_CHANNEL_COPY(mode)                                                                          \
  JUMAR_INLINE void asc_copy_gm2l1_pad##mode(void* dst, const void* src, uint16_t count, uint16_t blocks, \
                                             uint16_t src_gap, uint16_t dst_gap) {                        \
    jumar::abi::copy_channels(JUMAR_TRANSFER(asc_copy_gm2l1_pad##mode, L1, GM),                           \
                              {count, blocks, src_gap, dst_gap}, mode, nullptr);                          \
  }                                                                                                       \
  JUMAR_INLINE void asc_copy_gm2l1_pad##mode(void* dst, const void* src, uint32_t size) {                 \
    asc_copy_gm2l1_pad##mode(dst, src, 1, size / 32, 0, 0);                                               \
  }                                                                                                       \
  JUMAR_WITH_SYNC(asc_copy_gm2l1_pad##mode)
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
JUMAR_INLINE void asc_copy_l12l0c(T* dst, const U* src, uint16_t count, uint16_t blocks, uint16_t src_gap,
                                  uint16_t dst_gap) {
  jumar::abi::copy_converted(JUMAR_TRANSFER(asc_copy_l12l0c, L0C, L1), {count, blocks, src_gap, dst_gap},
                             jumar::data_type_of<T>);
}
JUMAR_WITH_SYNC(asc_copy_l12l0c)

// The gap in GM is in bytes, as it is for DataCopyPad, which is the same instruction.
#define JUMAR_PADDED_COPY(name, to, from)                                                                   \
  template <class T>                                                                                        \
  JUMAR_INLINE void name(T* dst, const T* src, uint16_t count, uint32_t bytes, uint8_t left, uint8_t right, \
                         uint32_t src_gap, uint32_t dst_gap) {                                              \
    jumar::abi::copy_padded(JUMAR_TRANSFER(name, to, from), {count, bytes, src_gap, dst_gap},               \
                            {left, right});                                                                 \
  }
JUMAR_PADDED_COPY(asc_copy_gm2ub_align, UB, GM)
JUMAR_PADDED_COPY(asc_copy_ub2gm_align, GM, UB)
#undef JUMAR_PADDED_COPY

#else
JUMAR_INLINE void asc_copy_gm2ub(void* dst, const void* src, uint16_t count, uint16_t bytes,
                                 uint16_t src_stride, uint16_t dst_stride) {
  jumar::c_api::copy_with_strides(JUMAR_TRANSFER(asc_copy_gm2ub, UB, GM), count, bytes, src_stride,
                                  dst_stride);
}
JUMAR_INLINE void asc_copy_ub2gm(void* dst, const void* src, uint16_t count, uint16_t bytes,
                                 uint16_t dst_stride, uint16_t src_stride) {
  jumar::c_api::copy_with_strides(JUMAR_TRANSFER(asc_copy_ub2gm, GM, UB), count, bytes, src_stride,
                                  dst_stride);
}
JUMAR_INLINE void asc_copy_gm2l1(void* dst, const void* src, uint32_t count, uint32_t blocks,
                                 uint8_t pad_mode, uint64_t src_stride, uint32_t dst_stride) {
  const jumar::abi::Transfer transfer = JUMAR_TRANSFER(asc_copy_gm2l1, L1, GM);
  if (pad_mode == 0)
    return jumar::c_api::copy_with_strides(transfer, count, 32 * int64_t{blocks}, 32 * src_stride,
                                           32 * int64_t{dst_stride});
  if (pad_mode <= 5 && blocks != 1)
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Error,
                       "`asc_copy_gm2l1` needs len_burst to be 1 when it adds padding, but it is %u", blocks);
  jumar::abi::copy_channels(transfer,
                            {count, blocks, int64_t(src_stride) - blocks, int64_t{dst_stride} - blocks},
                            pad_mode, &jumar::c_api::state<jumar::c_api::L1Padding>().value);
}

// A block of fractals. No call sets the source's stride, so the manual asks for one row of them.
JUMAR_INLINE void asc_copy_gm2l1(void* dst, const void* src, uint32_t m_start, uint32_t k_start,
                                 uint16_t dst_stride, uint16_t m_step, uint16_t k_step, uint8_t compression,
                                 jumar::c_api::CacheMode cache) {
  if (compression != 0) jumar::abi::unsupported("decompression in `asc_copy_gm2l1`");
  if (m_step > 1)
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Warning,
                       "`asc_copy_gm2l1` needs m_step to be 1, but it is %u", m_step);
  jumar::abi::cube::load_block(JUMAR_TRANSFER(asc_copy_gm2l1, L1, GM, cache),
                               {m_start, k_start, m_step, k_step, m_step, dst_stride});
}

// Without `constant`, each burst is padded with its first element.
template <class T>
JUMAR_INLINE void asc_copy_gm2ub_align(T* dst, const T* src, uint32_t count, uint32_t bytes, uint8_t left,
                                       uint8_t right, bool constant, jumar::c_api::CacheMode cache,
                                       uint64_t src_stride, uint32_t dst_stride) {
  jumar::c_api::copy_with_strides(JUMAR_TRANSFER(asc_copy_gm2ub_align, UB, GM, cache), count, bytes,
                                  src_stride, dst_stride, {left, right, false, 0, false, !constant});
}
template <class T>
JUMAR_INLINE void asc_copy_gm2l1_align(T* dst, const T* src, uint32_t count, uint32_t bytes, uint8_t left,
                                       uint8_t right, bool constant, jumar::c_api::CacheMode cache,
                                       uint64_t src_stride, uint32_t dst_stride) {
  const uint64_t value = jumar::c_api::state<jumar::c_api::L1Padding>().value;
  jumar::c_api::copy_with_strides(JUMAR_TRANSFER(asc_copy_gm2l1_align, L1, GM, cache), count, bytes,
                                  src_stride, dst_stride, {left, right, true, value, false, !constant});
}

template <class T>
JUMAR_INLINE void asc_copy_ub2gm_align(T* dst, const T* src, uint16_t count, uint32_t bytes,
                                       jumar::c_api::CacheMode cache, uint64_t dst_stride,
                                       uint32_t src_stride) {
  jumar::c_api::copy_with_strides(JUMAR_TRANSFER(asc_copy_ub2gm_align, GM, UB, cache), count, bytes,
                                  src_stride, dst_stride);
}

JUMAR_INLINE void asc_copy_l12ub(void* dst, const void* src, bool sub_block, uint16_t count, uint16_t blocks,
                                 uint16_t src_gap, uint16_t dst_gap) {
  jumar::abi::Transfer transfer = JUMAR_TRANSFER(asc_copy_l12ub, UB, L1);
  transfer.sub_block = sub_block;
  jumar::abi::copy_bursts(transfer, {count, blocks, src_gap, dst_gap});
}

#define JUMAR_LOOPS(path, Path)                                                               \
  JUMAR_INLINE void asc_set_##path##_loop1_stride(uint64_t src_stride, uint64_t dst_stride) { \
    jumar::c_api::Loops<jumar::abi::LoopPath::Path>::set_steps(0, src_stride, dst_stride);    \
  }                                                                                           \
  JUMAR_INLINE void asc_set_##path##_loop2_stride(uint64_t src_stride, uint64_t dst_stride) { \
    jumar::c_api::Loops<jumar::abi::LoopPath::Path>::set_steps(1, src_stride, dst_stride);    \
  }                                                                                           \
  JUMAR_INLINE void asc_set_##path##_loop_size(uint64_t inner, uint64_t outer) {              \
    jumar::c_api::Loops<jumar::abi::LoopPath::Path>::set_counts(inner, outer);                \
  }
JUMAR_LOOPS(gm2ub, ToUb)
JUMAR_LOOPS(ub2gm, ToGm)
JUMAR_LOOPS(gm2l1, ToL1)
#undef JUMAR_LOOPS

JUMAR_INLINE void asc_set_gm2ub_pad(uint32_t value) { jumar::abi::set_pad_value(value); }
JUMAR_INLINE void asc_set_gm2l1_pad(uint32_t value) {
  jumar::c_api::state<jumar::c_api::L1Padding>().value = value;
}
JUMAR_WITH_SYNC(asc_copy_gm2l1_align)
JUMAR_WITH_SYNC(asc_copy_l12ub)
#endif

JUMAR_WITH_SYNC(asc_copy_gm2ub)
JUMAR_WITH_SYNC(asc_copy_ub2gm)
JUMAR_WITH_SYNC(asc_copy_gm2l1)
JUMAR_WITH_SYNC(asc_copy_gm2ub_align)
JUMAR_WITH_SYNC(asc_copy_ub2gm_align)

#undef JUMAR_COPY
#undef JUMAR_BLOCK_COPY
#undef JUMAR_SIZED_COPY
