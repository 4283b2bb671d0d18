// The C API's register operations.
#pragma once

#include "jumar/registers/registers.h"

using vector_load_unalign = vector_align;
using vector_store_unalign = vector_align;
using addr_reg = vector_address;

#define JUMAR_REG AscendC::Reg
#define JUMAR_ANY AscendC::Reg::DefaultType
#define JUMAR_SAME(name, Name) JUMAR_REG_FORWARD(name, Name)
#define JUMAR_WITH(name, Name, ...) JUMAR_REG_FORWARD(name, Name<__VA_ARGS__>)

#define JUMAR_MASKS(bits, Lane)                                                      \
  JUMAR_INLINE vector_bool asc_update_mask_b##bits(uint32_t& remaining) {            \
    return JUMAR_REG::UpdateMask<Lane>(remaining);                                   \
  }                                                                                  \
  JUMAR_INLINE vector_bool asc_create_mask_b##bits(JUMAR_REG::MaskPattern pattern) { \
    return jumar::reg::pattern_mask(sizeof(Lane), pattern);                          \
  }                                                                                  \
  JUMAR_WITH(asc_intlv_b##bits, Interleave, Lane)                                    \
  JUMAR_WITH(asc_deintlv_b##bits, DeInterleave, Lane)
JUMAR_MASKS(8, uint8_t)
JUMAR_MASKS(16, uint16_t)
JUMAR_MASKS(32, uint32_t)
JUMAR_INLINE vector_bool asc_get_mask_spr_b16() { return JUMAR_REG::MoveMask<uint16_t>(); }
JUMAR_INLINE vector_bool asc_get_mask_spr_b32() { return JUMAR_REG::MoveMask<uint32_t>(); }
JUMAR_INLINE void asc_mem_bar(jumar::reg::Ports ports) { mem_bar(ports); }
JUMAR_INLINE void asc_clear_ar_spr() { jumar::reg::abi::clear_squeezed_bytes(); }

JUMAR_SAME(asc_abs, Abs)
JUMAR_SAME(asc_neg, Neg)
JUMAR_SAME(asc_not, Not)
JUMAR_SAME(asc_relu, Relu)
JUMAR_SAME(asc_exp, Exp)
JUMAR_SAME(asc_ln, Ln)
JUMAR_SAME(asc_sqrt, Sqrt)
JUMAR_SAME(asc_add, Add)
JUMAR_SAME(asc_sub, Sub)
JUMAR_SAME(asc_addc, AddC)
JUMAR_SAME(asc_subc, SubC)
JUMAR_SAME(asc_mul, Mul)
JUMAR_SAME(asc_mull, Mull)
JUMAR_SAME(asc_div, Div)
JUMAR_SAME(asc_max, Max)
JUMAR_SAME(asc_min, Min)
JUMAR_SAME(asc_and, And)
JUMAR_SAME(asc_or, Or)
JUMAR_SAME(asc_xor, Xor)
JUMAR_SAME(asc_prelu, Prelu)
JUMAR_SAME(asc_abs_sub, AbsSub)
JUMAR_SAME(asc_exp_sub, ExpSub)
JUMAR_SAME(asc_madd, MulDstAdd)
JUMAR_SAME(asc_muls, MulsCast)
JUMAR_SAME(asc_axpy, Axpy)
JUMAR_SAME(asc_leakyrelu, LeakyRelu)
JUMAR_SAME(asc_shiftleft, ShiftLeft)
JUMAR_SAME(asc_shiftright, ShiftRight)
JUMAR_SAME(asc_add_scalar, Adds)
JUMAR_SAME(asc_mul_scalar, Muls)
JUMAR_SAME(asc_max_scalar, Maxs)
JUMAR_SAME(asc_min_scalar, Mins)
JUMAR_SAME(asc_shiftleft_scalar, ShiftLefts)
JUMAR_SAME(asc_shiftright_scalar, ShiftRights)
JUMAR_SAME(asc_copy, Move)
JUMAR_SAME(asc_select, Select)
JUMAR_SAME(asc_duplicate, Duplicate)
JUMAR_SAME(asc_duplicate_scalar, Duplicate)
JUMAR_SAME(asc_arange, Arange)
JUMAR_SAME(asc_intlv, Interleave)
JUMAR_SAME(asc_deintlv, DeInterleave)
JUMAR_SAME(asc_pack, Pack)
JUMAR_SAME(asc_unpack_lower, UnPack)
JUMAR_SAME(asc_squeeze, Squeeze)
JUMAR_SAME(asc_unsqueeze, Unsqueeze)
JUMAR_SAME(asc_pair_reduce_sum, PairReduceElem)
JUMAR_SAME(asc_reduce_sum, ReduceSum)
JUMAR_SAME(asc_reduce_max, ReduceMax)
JUMAR_SAME(asc_reduce_min, ReduceMin)
JUMAR_SAME(asc_reduce_sum_datablock, ReduceSumWithDataBlock)
JUMAR_SAME(asc_reduce_max_datablock, ReduceMaxWithDataBlock)
JUMAR_SAME(asc_reduce_min_datablock, ReduceMinWithDataBlock)
JUMAR_WITH(asc_exp_sub_v2, ExpSub, JUMAR_ANY, JUMAR_ANY, JUMAR_REG::RegLayout::ONE)
JUMAR_WITH(asc_muls_v2, MulsCast, JUMAR_ANY, JUMAR_ANY, JUMAR_ANY, JUMAR_REG::RegLayout::ONE)
JUMAR_WITH(asc_arange_descend, Arange, JUMAR_ANY, JUMAR_REG::IndexOrder::DECREASE_ORDER)
JUMAR_WITH(asc_pack_v2, Pack, JUMAR_ANY, JUMAR_ANY, JUMAR_REG::HighLowPart::HIGHEST)
JUMAR_WITH(asc_unpack_upper, UnPack, JUMAR_ANY, JUMAR_ANY, JUMAR_REG::HighLowPart::HIGHEST)
JUMAR_WITH(asc_squeeze_with_status, Squeeze, JUMAR_ANY, JUMAR_REG::GatherMaskMode::STORE_REG)
JUMAR_WITH(asc_rint, Truncate, JUMAR_ANY, AscendC::RoundMode::CAST_RINT)
JUMAR_WITH(asc_round, Truncate, JUMAR_ANY, AscendC::RoundMode::CAST_ROUND)
JUMAR_WITH(asc_floor, Truncate, JUMAR_ANY, AscendC::RoundMode::CAST_FLOOR)
JUMAR_WITH(asc_ceil, Truncate, JUMAR_ANY, AscendC::RoundMode::CAST_CEIL)
JUMAR_WITH(asc_trunc, Truncate, JUMAR_ANY, AscendC::RoundMode::CAST_TRUNC)

#define JUMAR_COMPARE(name, mode)                              \
  JUMAR_WITH(name, Compare, JUMAR_ANY, AscendC::CMPMODE::mode) \
  JUMAR_WITH(name##_scalar, Compares, JUMAR_ANY, AscendC::CMPMODE::mode)
JUMAR_COMPARE(asc_eq, EQ)
JUMAR_COMPARE(asc_ne, NE)
JUMAR_COMPARE(asc_lt, LT)
JUMAR_COMPARE(asc_le, LE)
JUMAR_COMPARE(asc_gt, GT)
JUMAR_COMPARE(asc_ge, GE)

#define JUMAR_HISTOGRAM(name, bins, type)                                                \
  JUMAR_WITH(name, Histograms, JUMAR_ANY, JUMAR_ANY, JUMAR_REG::HistogramsBinType::bins, \
             JUMAR_REG::HistogramsType::type)
JUMAR_HISTOGRAM(asc_frequency_histogram_bin0, BIN0, FREQUENCY)
JUMAR_HISTOGRAM(asc_frequency_histogram_bin1, BIN1, FREQUENCY)
JUMAR_HISTOGRAM(asc_cumulative_histogram_bin0, BIN0, ACCUMULATE)
JUMAR_HISTOGRAM(asc_cumulative_histogram_bin1, BIN1, ACCUMULATE)

JUMAR_SAME(asc_load, Load)
JUMAR_SAME(asc_store, Store)
JUMAR_SAME(asc_gather, Gather)
JUMAR_SAME(asc_gather_datablock, GatherB)
JUMAR_SAME(asc_scatter, Scatter)
JUMAR_SAME(asc_loadalign, LoadAlign)
JUMAR_SAME(asc_storealign, StoreAlign)
JUMAR_SAME(asc_loadunalign_pre, LoadUnAlignPre)
JUMAR_SAME(asc_loadunalign, LoadUnAlign)
JUMAR_SAME(asc_loadunalign_postupdate, LoadUnAlign)
JUMAR_SAME(asc_storeunalign_post_postupdate, StoreUnAlignPost)
JUMAR_WITH(asc_storeunalign_post, StoreUnAlignPost, JUMAR_ANY, JUMAR_REG::PostLiteral::POST_MODE_NORMAL)
JUMAR_WITH(asc_loadalign_postupdate, LoadAlign, JUMAR_ANY, JUMAR_REG::PostLiteral::POST_MODE_UPDATE)
JUMAR_WITH(asc_storealign_postupdate, StoreAlign, JUMAR_ANY, JUMAR_REG::PostLiteral::POST_MODE_UPDATE)

template <class T, class R>
JUMAR_INLINE void asc_storeunalign_postupdate(T*& dst, vector_align& carry, const R& src, uint32_t count) {
  JUMAR_REG::StoreUnAlign(dst, src, carry, count);
}
template <class T, class R>
JUMAR_INLINE void asc_storeunalign(T* dst, vector_align& carry, const R& src, uint32_t count) {
  JUMAR_REG::StoreUnAlign(dst, src, carry, count);
}

// In these the element's width picks the distribution. `form` sees it as kWidth.
#define JUMAR_DISTRIBUTED_AS(name, Name, Dist, post, form, ...)                                    \
  template <class First, class Second, class... Rest>                                              \
  JUMAR_INLINE void name(First&& first, Second&& second, Rest&&... rest) {                         \
    using namespace jumar::reg;                                                                    \
    [[maybe_unused]] constexpr int kWidth =                                                        \
        width_of<std::decay_t<std::conditional_t<is_vector<std::decay_t<First>>, First, Second>>>; \
    JUMAR_REG::Name<JUMAR_ANY, JUMAR_REG::PostLiteral::post, static_cast<JUMAR_REG::Dist>(form)>(  \
        first, second, rest..., ##__VA_ARGS__);                                                    \
  }
#define JUMAR_DISTRIBUTED(name, Name, Dist, ...)                        \
  JUMAR_DISTRIBUTED_AS(name, Name, Dist, POST_MODE_NORMAL, __VA_ARGS__) \
  JUMAR_DISTRIBUTED_AS(name##_postupdate, Name, Dist, POST_MODE_UPDATE, __VA_ARGS__)
#define JUMAR_SPREAD(name, spread) \
  JUMAR_DISTRIBUTED(name, LoadAlign, LoadDist, loading(jumar::reg::abi::Spread::spread, kWidth))
JUMAR_SPREAD(asc_loadalign_brc, Broadcast)
JUMAR_SPREAD(asc_loadalign_brc_elem, Broadcast)
JUMAR_SPREAD(asc_loadalign_brc_datablock, Block)
JUMAR_SPREAD(asc_loadalign_brc_elem2datablock, ToBlocks)
JUMAR_SPREAD(asc_loadalign_upsample, Upsample)
JUMAR_SPREAD(asc_loadalign_downsample, Downsample)
JUMAR_SPREAD(asc_loadalign_unpack, Widen)
JUMAR_SPREAD(asc_loadalign_unpack4, WidenFourfold)
JUMAR_DISTRIBUTED(asc_loadalign_deintlv, LoadAlign, LoadDist, kPaired | kWidth)
JUMAR_DISTRIBUTED(asc_storealign_pack, StoreAlign, StoreDist, storing(kWidth, kWidth / 2))
JUMAR_DISTRIBUTED(asc_storealign_pack_quarter, StoreAlign, StoreDist, storing(4, 1))
JUMAR_DISTRIBUTED(asc_storealign_1st, StoreAlign, StoreDist, kFirstOnly | kWidth, full_mask())
JUMAR_DISTRIBUTED_AS(asc_storealign_intlv, StoreAlign, StoreDist, POST_MODE_NORMAL, kPaired | kWidth,
                     full_mask())

#undef JUMAR_SPREAD
#undef JUMAR_DISTRIBUTED
#undef JUMAR_DISTRIBUTED_AS
#undef JUMAR_HISTOGRAM
#undef JUMAR_COMPARE
#undef JUMAR_MASKS
#undef JUMAR_WITH
#undef JUMAR_SAME
#undef JUMAR_ANY
#undef JUMAR_REG
