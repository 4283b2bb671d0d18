// The C API's loads and stores of registers. An offset is added to the address, or with `_postupdate` to the
// pointer afterwards. It counts elements, or for a mask bytes.
#pragma once

#include "jumar/c_api/registers.h"

namespace jumar::c_api {

using reg::abi::Spread;

inline constexpr Types kAny8 = kInts8 | kEveryFp8 | kFp4 | kInt4, kUpTo32 = kAny8 | kAny16 | kAny32,
                       kUnaligned = kUpTo32 | kTypes<int64_t>,
                       kUnsigned = kTypes<uint8_t, uint16_t, uint32_t>;

// The pointer must have the register's type.
template <class R, class P>
JUMAR_INLINE void moves(const char* api, Types listed, const R&, P*) {
  takes(api, listed, type_of<R>);
  takes_pair(api, type_of<R> == data_type_of<P>, type_of<R>, data_type_of<P>);
}

// The vendor's description of the call covers this type, but no prototype does.
JUMAR_INLINE void lacks_prototype(const char* what) {
  abi::report(FindingKind::BadParameter, Severity::Warning,
              "the vendor declares no %s; cast the operands to an integer type of that width", what);
}

template <class P, class Offset>
JUMAR_INLINE P* at(P* pointer, Offset offset, uint32_t unit = sizeof(P)) {
  return reg::address(pointer, unit, offset);
}
template <class P>
JUMAR_INLINE P* advance(P*& pointer, int32_t offset, uint32_t unit = sizeof(P)) {
  return reg::address<Reg::PostLiteral::POST_MODE_UPDATE>(pointer, unit, offset);
}

template <class R, class P>
JUMAR_INLINE void load(const char* api, Types listed, Spread spread, R& dst, P* src) {
  moves(api, listed, dst, src);
  reg::abi::load(reg::single(dst), src, spread, reg::width_of<R>);
}
template <class R, class P>
JUMAR_INLINE void load_pair(const char* api, R& even, R& odd, P* src) {
  moves(api, kUpTo32, even, src);
  reg::abi::load_pair(reg::single(even), reg::single(odd), src, reg::width_of<R>);
}

// Keeps one of `parts` equal parts of each lane.
template <class P, class R>
JUMAR_INLINE void store(const char* api, Types listed, int parts, P* dst, const R& src,
                        const vector_bool& mask) {
  moves(api, listed, src, dst);
  reg::abi::store(dst, reg::single(src), reg::width_of<R>, reg::width_of<R> / parts, mask);
}
template <class P, class R>
JUMAR_INLINE void store_first(const char* api, Types listed, P* dst, const R& src) {
  moves(api, listed, src, dst);
  reg::abi::store_prefix(dst, reg::single(src), reg::width_of<R>, reg::width_of<R>);
}

template <class P, class R, class I>
JUMAR_INLINE void scatter(P* dst, const R& src, const I& indices, const vector_bool& mask) {
  moves("asc_scatter", kNumbers, src, dst);
  if constexpr (type_of<I> == (sizeof(P) == 4 ? DataType::UInt32 : DataType::UInt16) && sizeof(P) <= 4)
    Reg::Scatter(dst, src, indices, mask);
  else
    abi::c_api::unlisted_pair("asc_scatter", type_of<R>, type_of<I>);
}

template <class P>
JUMAR_INLINE void check_last_store(const char* api, P* dst, const vector_align& carry) {
  if (carry.offset == vector_align().offset)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "`%s` has a register that no unaligned store has used", api);
  takes(api, kUnaligned, data_type_of<P>);
  if (reinterpret_cast<uintptr_t>(dst) % sizeof(P) != 0)
    abi::report(FindingKind::Misaligned, Severity::Error, "the `dst` of `%s` is not aligned to its type",
                api);
}

}  // namespace jumar::c_api

namespace jumar::c_api::calls {

#define JUMAR_ACCESS                                                    \
  template <class R, class P, class Offset = addr_reg, IfVector<R> = 0> \
  JUMAR_INLINE void

#define JUMAR_LOAD_NAMED(name, postupdate, spread, types)                \
  JUMAR_ACCESS name(R& dst, P* src, Offset offset = reg::kNoOffset) {    \
    load(#name, types, Spread::spread, dst, at(src, offset));            \
  }                                                                      \
  JUMAR_ACCESS postupdate(R& dst, P*& src, int32_t offset) {             \
    load(#postupdate, types, Spread::spread, dst, advance(src, offset)); \
  }
#define JUMAR_LOAD(name, ...) JUMAR_LOAD_NAMED(name, name##_postupdate, __VA_ARGS__)
JUMAR_LOAD(asc_loadalign, None, kUpTo32 | kInts64)
JUMAR_LOAD(asc_loadalign_brc_elem, Broadcast, kUpTo32)
JUMAR_LOAD(asc_loadalign_brc_datablock, Block, kUpTo32)
JUMAR_LOAD(asc_loadalign_brc_elem2datablock, ToBlocks, kAny16 | kAny32)
JUMAR_LOAD(asc_loadalign_upsample, Upsample, kAny8 | kAny16)
JUMAR_LOAD(asc_loadalign_downsample, Downsample, kAny8 | kAny16)
JUMAR_LOAD(asc_loadalign_unpack, Widen, kUpTo32)
JUMAR_LOAD(asc_loadalign_unpack4, WidenFourfold, kAny8)
// Older names.
JUMAR_LOAD(asc_loadalign_brc, Broadcast, kUpTo32)
JUMAR_LOAD_NAMED(asc_loadalign_brc_v2, asc_loadalign_brc_postupdate_v2, Block, kUpTo32)
JUMAR_LOAD_NAMED(asc_loadalign_brc_v3, asc_loadalign_brc_postupdate_v3, ToBlocks, kAny16 | kAny32)
JUMAR_LOAD_NAMED(asc_loadalign_unpack_v2, asc_loadalign_unpack_postupdate_v2, WidenFourfold, kAny8)

JUMAR_ACCESS asc_loadalign_deintlv(R& dst0, R& dst1, P* src, Offset offset = reg::kNoOffset) {
  load_pair("asc_loadalign_deintlv", dst0, dst1, at(src, offset));
}
JUMAR_ACCESS asc_loadalign_deintlv_postupdate(R& dst0, R& dst1, P*& src, int32_t offset) {
  load_pair("asc_loadalign_deintlv_postupdate", dst0, dst1, advance(src, offset));
}

#define JUMAR_STORE_NAMED(name, postupdate, parts, types, updating_types)                   \
  JUMAR_ACCESS name(P* dst, const R& src, const vector_bool& mask) {                        \
    store(#name, types, parts, dst, src, mask);                                             \
  }                                                                                         \
  JUMAR_ACCESS name(P* dst, const R& src, Offset offset, const vector_bool& mask) {         \
    store(#name, types, parts, at(dst, offset), src, mask);                                 \
  }                                                                                         \
  JUMAR_ACCESS postupdate(P*& dst, const R& src, int32_t offset, const vector_bool& mask) { \
    store(#postupdate, updating_types, parts, advance(dst, offset), src, mask);             \
  }
#define JUMAR_STORE(name, ...) JUMAR_STORE_NAMED(name, name##_postupdate, __VA_ARGS__)
JUMAR_STORE(asc_storealign, 1, kUpTo32, kNumbers)
JUMAR_STORE(asc_storealign_pack, 2, kAny16 | kAny32 | kInts64, kAny16 | kAny32 | kInts64)
JUMAR_STORE(asc_storealign_pack_quarter, 4, kAny32, kAny32)
JUMAR_STORE_NAMED(asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, 4, kAny32, kAny32)

JUMAR_ACCESS asc_storealign_1st(P* dst, const R& src, Offset offset = reg::kNoOffset) {
  store_first("asc_storealign_1st", kUpTo32, at(dst, offset), src);
}
JUMAR_ACCESS asc_storealign_1st_postupdate(P*& dst, const R& src, int32_t offset) {
  store_first("asc_storealign_1st_postupdate", kNumbers, advance(dst, offset), src);
}
JUMAR_ACCESS asc_storealign_intlv(P* dst, const R& src0, const R& src1, Offset offset = reg::kNoOffset) {
  moves("asc_storealign_intlv", kUpTo32, src0, dst);
  if constexpr (type_of<R> == DataType::Float) lacks_prototype("`asc_storealign_intlv` on float");
  reg::abi::store_pair(at(dst, offset), reg::single(src0), reg::single(src1), reg::width_of<R>);
}

// By blocks. The store takes its pointer by value even with `_postupdate`, so the caller's stays as it is.
#define JUMAR_BY_BLOCKS(suffix, Pointer, post)                                                   \
  JUMAR_ACCESS asc_loadalign##suffix(R& dst, Pointer src, U16 block_stride, U16 repeat_stride,   \
                                     const vector_bool& mask) {                                  \
    moves("asc_loadalign" #suffix, kUnaligned, dst, src);                                        \
    Reg::LoadAlign<Any, Reg::DataCopyMode::DATA_BLOCK_COPY, Reg::PostLiteral::post>(             \
        dst, src, block_stride.value, repeat_stride.value, mask);                                \
  }                                                                                              \
  JUMAR_ACCESS asc_storealign##suffix(P* dst, const R& src, U16 block_stride, U16 repeat_stride, \
                                      const vector_bool& mask) {                                 \
    moves("asc_storealign" #suffix, kNumbers | kEveryFp8, src, dst);                             \
    Reg::StoreAlign<Any, Reg::DataCopyMode::DATA_BLOCK_COPY, Reg::PostLiteral::post>(            \
        dst, src, block_stride.value, repeat_stride.value, mask);                                \
  }
JUMAR_BY_BLOCKS(, P*, POST_MODE_NORMAL)
JUMAR_BY_BLOCKS(_postupdate, P*&, POST_MODE_UPDATE)

#define JUMAR_MASK_ACCESS                     \
  template <class P, class Offset = addr_reg> \
  JUMAR_INLINE void
#define JUMAR_LOAD_MASK(name, dist)                                                  \
  JUMAR_MASK_ACCESS name(vector_bool& dst, P* src, Offset offset = reg::kNoOffset) { \
    takes(#name, kTypes<uint32_t>, data_type_of<P>);                                 \
    Reg::LoadAlign<Any, Reg::MaskDist::dist>(dst, at(src, offset, 1));               \
  }                                                                                  \
  JUMAR_MASK_ACCESS name##_postupdate(vector_bool& dst, P*& src, int32_t offset) {   \
    name(dst, advance(src, offset, 1));                                              \
  }
JUMAR_LOAD_MASK(asc_loadalign, DIST_NORM)
JUMAR_LOAD_MASK(asc_loadalign_upsample, DIST_US)
JUMAR_LOAD_MASK(asc_loadalign_downsample, DIST_DS)
#define JUMAR_STORE_MASK(name, dist)                                                       \
  JUMAR_MASK_ACCESS name(P* dst, const vector_bool& src, Offset offset = reg::kNoOffset) { \
    takes(#name, kUnsigned, data_type_of<P>);                                              \
    Reg::StoreAlign<Any, Reg::MaskDist::dist>(at(dst, offset, 1), src);                    \
  }                                                                                        \
  JUMAR_MASK_ACCESS name##_postupdate(P*& dst, const vector_bool& src, int32_t offset) {   \
    name(advance(dst, offset, 1), src);                                                    \
  }
JUMAR_STORE_MASK(asc_storealign, DIST_NORM)
JUMAR_STORE_MASK(asc_storealign_pack, DIST_PACK)

// Unaligned access.
JUMAR_ACCESS asc_load(R& dst, P* src) { load("asc_load", kUnaligned, Spread::Unaligned, dst, src); }
JUMAR_ACCESS asc_store(P* dst, const R& src) {
  moves("asc_store", kUnaligned, src, dst);
  Reg::Store(dst, src);
}
JUMAR_ACCESS asc_store(P* dst, const R& src, uint32_t count) {
  constexpr uint32_t kLanes = reg::abi::kBytes / reg::width_of<R>;
  moves("asc_store", kUnaligned, src, dst);
  if constexpr (type_of<R> == DataType::Half) lacks_prototype("`asc_store` on half with a count");
  in_range("asc_store", "count", count, 1, kLanes);
  Reg::Store(dst, src, count < kLanes ? count : kLanes);
}

template <class P>
JUMAR_INLINE void asc_loadunalign_pre(vector_align& carry, P* src, addr_reg offset = reg::kNoOffset) {
  takes("asc_loadunalign_pre", kUnaligned, data_type_of<P>);
  Reg::LoadUnAlignPre(carry, src, offset);
}
JUMAR_ACCESS asc_loadunalign(R& dst, vector_align& carry, P* src) {
  moves("asc_loadunalign", kUnaligned, dst, src);
  Reg::LoadUnAlign(dst, carry, src);
}
JUMAR_ACCESS asc_loadunalign_postupdate(R& dst, vector_align& carry, P*& src, uint32_t count) {
  moves("asc_loadunalign_postupdate", kUnaligned, dst, src);
  Reg::LoadUnAlign(dst, carry, src, count);
}
JUMAR_ACCESS asc_loadunalign_postupdate(R& dst, vector_align& carry, P* src, addr_reg& offset, uint32_t inc) {
  moves("asc_loadunalign_postupdate", kUnaligned, dst, src);
  if (inc != 0)
    abi::report(FindingKind::Unchecked, Severity::Warning,
                "Jumar ignores the `inc` of `asc_loadunalign_postupdate`, on which the vendor's pages "
                "disagree; use 0");
  Reg::LoadUnAlign(dst, carry, src, offset, 0);
}

JUMAR_ACCESS asc_storeunalign(P* dst, vector_align& carry, const R& src, uint32_t count) {
  moves("asc_storeunalign", kUnaligned, src, dst);
  Reg::StoreUnAlign(dst, src, carry, count);
}
JUMAR_ACCESS asc_storeunalign_postupdate(P*& dst, vector_align& carry, const R& src, uint32_t count) {
  moves("asc_storeunalign_postupdate", kUnaligned, src, dst);
  Reg::StoreUnAlign(dst, src, carry, count);
}
JUMAR_ACCESS asc_storeunalign_postupdate(P* dst, vector_align& carry, const R& src, addr_reg offset) {
  moves("asc_storeunalign_postupdate", kUnaligned, src, dst);
  Reg::StoreUnAlign(dst, src, carry, offset);
}
// What a squeeze has kept.
JUMAR_ACCESS asc_storeunalign_postupdate(P* dst, vector_align& carry, const R& src) {
  moves("asc_storeunalign_postupdate", kUnaligned & ~kHiFloat, src, dst);
  Reg::StoreUnAlign(dst, src, carry);
}
JUMAR_MASK_ACCESS asc_storeunalign_postupdate(P*& dst, vector_align& carry, const vector_bool& src) {
  takes("asc_storeunalign_postupdate", kUnsigned, data_type_of<P>);
  reg::store_mask_bits(dst, src, carry);
}
JUMAR_MASK_ACCESS asc_storeunalign_post(P* dst, vector_align& carry, int32_t offset = 0) {
  check_last_store("asc_storeunalign_post", dst, carry);
  reg::abi::flush(carry, dst + offset);
}
JUMAR_MASK_ACCESS asc_storeunalign_post(P* dst, vector_align& carry, addr_reg) {
  check_last_store("asc_storeunalign_post", dst, carry);
  reg::abi::flush(carry);
}
JUMAR_MASK_ACCESS asc_storeunalign_post_postupdate(P*& dst, vector_align& carry, int32_t offset) {
  check_last_store("asc_storeunalign_post_postupdate", dst, carry);
  Reg::StoreUnAlignPost(dst, carry, offset);
}

// From UB, where integers of 8 bits fill lanes of 16. Indices have 16 or 32 bits, and at least those of the
// elements.
template <class R, class P, class I, IfVector<R> = 0>
JUMAR_INLINE void asc_gather(R& dst, P* src, const I& indices, const vector_bool& mask) {
  constexpr DataType kFrom = data_type_of<P>;
  constexpr DataType kTo = kFrom == DataType::Int8    ? DataType::Int16
                           : kFrom == DataType::UInt8 ? DataType::UInt16
                                                      : kFrom;
  takes("asc_gather", kNumbers | kEveryFp8, kFrom);
  takes_pair("asc_gather", type_of<R> == kTo, type_of<R>, kFrom);
  if constexpr (type_of<R> == kTo && (type_of<I> == DataType::UInt16
                                          ? sizeof(P) <= 2
                                          : type_of<I> == DataType::UInt32 && is_in(kAny16 | kAny32, kFrom)))
    Reg::Gather(dst, src, indices, mask);
  else
    abi::c_api::unlisted_pair("asc_gather", kFrom, type_of<I>);
}
// From a register.
template <class R, class I, IfVector<R> = 0>
JUMAR_INLINE void asc_gather(R& dst, const R& src, const I& indices) {
  takes("asc_gather", (kNumbers | kEveryFp8) & ~kTypes<float>, type_of<R>);
  if constexpr (is_in(kUnsigned, type_of<I>) && reg::width_of<I> == reg::width_of<R>)
    Reg::Gather(dst, src, indices);
  else
    abi::c_api::unlisted_pair("asc_gather", type_of<R>, type_of<I>);
}
JUMAR_ACCESS asc_gather_datablock(R& dst, P* src, const vector_uint32_t& offsets,
                                  const vector_bool& mask = reg::full_mask()) {
  moves("asc_gather_datablock", kUpTo32 | kInts64, dst, src);
  Reg::GatherB(dst, src, offsets, mask);
}

template <class P, class R, class I, IfVector<R> = 0>
JUMAR_INLINE void asc_scatter(P* dst, const R& src, const I& indices, const vector_bool& mask) {
  scatter(dst, src, indices, mask);
}
// The older form.
template <class P, class R, class I, IfVector<R> = 0>
JUMAR_INLINE void asc_scatter(const R& src, P* dst, const I& indices, const vector_bool& mask) {
  scatter(dst, src, indices, mask);
}

#undef JUMAR_STORE_MASK
#undef JUMAR_LOAD_MASK
#undef JUMAR_MASK_ACCESS
#undef JUMAR_BY_BLOCKS
#undef JUMAR_STORE
#undef JUMAR_STORE_NAMED
#undef JUMAR_LOAD
#undef JUMAR_LOAD_NAMED
#undef JUMAR_ACCESS

}  // namespace jumar::c_api::calls
