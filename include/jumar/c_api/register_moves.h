// The C API's loads and stores of registers. An offset is added to the address, or with `_postupdate` to the
// pointer afterwards.
#pragma once

#include "jumar/c_api/registers.h"

namespace jumar::reg {

// The bytes of a lane, or 0 for a mask.
template <class First, class Second>
constexpr int lane_bytes() {
  if constexpr (is_vector<First>) return width_of<First>;
  if constexpr (is_vector<Second>) return width_of<Second>;
  return 0;
}

// The distribution modes that a call's name stands for. Of a mask they are a MaskDist, and otherwise depend
// on the width of a lane. Each is 0 for a width that the mode does not take.
constexpr int spreading(abi::Spread spread, int width, int narrowest, int widest) {
  return width >= narrowest && width <= widest ? loading(spread, width) : 0;
}
constexpr int if_up_to_32_bits(int width, int form) { return width <= 4 ? form : 0; }

}  // namespace jumar::reg

#define JUMAR_REG AscendC::Reg
#define JUMAR_ANY AscendC::Reg::DefaultType
#define JUMAR_UPDATE AscendC::Reg::PostLiteral::POST_MODE_UPDATE

JUMAR_REG_FORWARD(asc_load, Load)
JUMAR_REG_FORWARD(asc_store, Store)
JUMAR_REG_FORWARD(asc_gather, Gather)
JUMAR_REG_FORWARD(asc_loadalign, LoadAlign)
JUMAR_REG_FORWARD(asc_storealign, StoreAlign)
JUMAR_REG_FORWARD(asc_loadunalign_pre, LoadUnAlignPre)
JUMAR_REG_FORWARD(asc_loadunalign, LoadUnAlign)
JUMAR_REG_FORWARD(asc_loadunalign_postupdate, LoadUnAlign)
JUMAR_REG_FORWARD(asc_storeunalign_post_postupdate, StoreUnAlignPost)
JUMAR_REG_FORWARD(asc_loadalign_postupdate, LoadAlign<JUMAR_ANY, JUMAR_UPDATE>)
JUMAR_REG_FORWARD(asc_storealign_postupdate, StoreAlign<JUMAR_ANY, JUMAR_UPDATE>)

// The older form has the register before the pointer.
template <class First, class Second, class Indices>
JUMAR_INLINE void asc_scatter(First&& first, Second&& second, const Indices& indices,
                              const vector_bool& mask) {
  if constexpr (std::is_pointer_v<std::decay_t<First>>)
    JUMAR_REG::Scatter(first, second, indices, mask);
  else
    JUMAR_REG::Scatter(second, first, indices, mask);
}

template <class T>
JUMAR_INLINE void asc_gather_datablock(jumar::reg::Vector<T>& dst, const void* src,
                                       const vector_uint32_t& offsets,
                                       const vector_bool& mask = jumar::reg::full_mask()) {
  JUMAR_REG::GatherB(dst, src, offsets, mask);
}

template <class T, class R>
JUMAR_INLINE void asc_storeunalign(T* dst, vector_align& carry, const R& src, uint32_t count) {
  JUMAR_REG::StoreUnAlign(dst, src, carry, count);
}
// With a count, an address register, or nothing: then for a mask, or for what a squeeze has kept.
template <class Pointer, class Source, class... Count>
JUMAR_INLINE void asc_storeunalign_postupdate(Pointer&& dst, vector_align& carry, const Source& src,
                                              Count... count) {
  JUMAR_REG::StoreUnAlign(dst, src, carry, count...);
}
template <class T>
JUMAR_INLINE void asc_storeunalign_post(T* dst, vector_align& carry, int32_t offset = 0) {
  jumar::reg::abi::flush(carry, dst + offset);
}
template <class T>
JUMAR_INLINE void asc_storeunalign_post(T*, vector_align& carry, addr_reg) {
  jumar::reg::abi::flush(carry);
}

// `post` is 0 for no update. `form` sees the width of a lane as kWidth. After it come the arguments that the
// C API leaves out.
#define JUMAR_DISTRIBUTED_AS(name, Name, Dist, post, mask_dist, form, ...)                             \
  template <class First, class Second, class... Rest>                                                  \
  JUMAR_INLINE void name(First&& first, Second&& second, Rest&&... rest) {                             \
    using namespace jumar::reg;                                                                        \
    constexpr int kWidth = lane_bytes<std::decay_t<First>, std::decay_t<Second>>();                    \
    constexpr int kForm = kWidth == 0 ? static_cast<int>(JUMAR_REG::MaskDist::mask_dist) : (form);     \
    static_assert(kForm != 0, #name " does not take this type");                                       \
    using Mode = std::conditional_t<kWidth == 0, JUMAR_REG::MaskDist, JUMAR_REG::Dist>;                \
    JUMAR_REG::Name<JUMAR_ANY, post, static_cast<Mode>(kForm)>(first, second, rest..., ##__VA_ARGS__); \
  }
#define JUMAR_DISTRIBUTED(name, Name, Dist, ...)         \
  JUMAR_DISTRIBUTED_AS(name, Name, Dist, 0, __VA_ARGS__) \
  JUMAR_DISTRIBUTED_AS(name##_postupdate, Name, Dist, JUMAR_UPDATE, __VA_ARGS__)
#define JUMAR_SPREAD(name, mask_dist, spread, narrowest, widest) \
  JUMAR_DISTRIBUTED(name, LoadAlign, LoadDist, mask_dist,        \
                    spreading(jumar::reg::abi::Spread::spread, kWidth, narrowest, widest))
JUMAR_SPREAD(asc_loadalign_brc_elem, DIST_NORM, Broadcast, 1, 4)
JUMAR_SPREAD(asc_loadalign_brc_datablock, DIST_NORM, Block, 1, 4)
JUMAR_SPREAD(asc_loadalign_brc_elem2datablock, DIST_NORM, ToBlocks, 2, 4)
JUMAR_SPREAD(asc_loadalign_upsample, DIST_US, Upsample, 1, 2)
JUMAR_SPREAD(asc_loadalign_downsample, DIST_DS, Downsample, 1, 2)
JUMAR_SPREAD(asc_loadalign_unpack, DIST_NORM, Widen, 1, 4)
JUMAR_SPREAD(asc_loadalign_unpack4, DIST_NORM, WidenFourfold, 1, 1)
JUMAR_DISTRIBUTED(asc_loadalign_deintlv, LoadAlign, LoadDist, DIST_NORM,
                  if_up_to_32_bits(kWidth, kPaired | kWidth))
JUMAR_DISTRIBUTED(asc_storealign_pack, StoreAlign, StoreDist, DIST_PACK,
                  kWidth == 1 ? 0 : storing(kWidth, kWidth / 2))
JUMAR_DISTRIBUTED(asc_storealign_pack_quarter, StoreAlign, StoreDist, DIST_NORM,
                  kWidth == 4 ? storing(4, 1) : 0)
JUMAR_DISTRIBUTED(asc_storealign_1st, StoreAlign, StoreDist, DIST_NORM,
                  if_up_to_32_bits(kWidth, kFirstOnly | kWidth), full_mask())
JUMAR_DISTRIBUTED_AS(asc_storealign_intlv, StoreAlign, StoreDist, 0, DIST_NORM,
                     if_up_to_32_bits(kWidth, kPaired | kWidth), full_mask())

// Older names.
#define JUMAR_OLDER(older, postupdate, name)             \
  template <class... Operands>                           \
  JUMAR_INLINE void older(Operands&&... operands) {      \
    name(operands...);                                   \
  }                                                      \
  template <class... Operands>                           \
  JUMAR_INLINE void postupdate(Operands&&... operands) { \
    name##_postupdate(operands...);                      \
  }
JUMAR_OLDER(asc_loadalign_brc, asc_loadalign_brc_postupdate, asc_loadalign_brc_elem)
JUMAR_OLDER(asc_loadalign_brc_v2, asc_loadalign_brc_postupdate_v2, asc_loadalign_brc_datablock)
JUMAR_OLDER(asc_loadalign_brc_v3, asc_loadalign_brc_postupdate_v3, asc_loadalign_brc_elem2datablock)
JUMAR_OLDER(asc_loadalign_unpack_v2, asc_loadalign_unpack_postupdate_v2, asc_loadalign_unpack4)
JUMAR_OLDER(asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, asc_storealign_pack_quarter)

#undef JUMAR_OLDER
#undef JUMAR_SPREAD
#undef JUMAR_DISTRIBUTED
#undef JUMAR_DISTRIBUTED_AS
#undef JUMAR_UPDATE
#undef JUMAR_ANY
#undef JUMAR_REG
