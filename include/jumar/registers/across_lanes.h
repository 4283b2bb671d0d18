// Reductions, permutations and other operations across the lanes of a register.
#pragma once

#include "jumar/registers/masks.h"

namespace jumar::reg {

// Reduces each half of a pair, and then takes the sum or the better of the two results.
template <class R, class S>
JUMAR_INLINE void reduce_pair(abi::Fold form, R& dst, const S& src, const abi::Mask& mask) {
  using namespace jumar::abi::vector;
  constexpr uint32_t kWidth = width_of<S>;
  const abi::Mask all = full_mask();
  Joined halves(src), result;
  for (const bool high : {false, true})
    abi::reduce(form, halves.part[high], halves.part[high], half_of(mask, high));
  auto& [first, second] = halves.part;
  if (form.reduction == Reduction::Sum) {
    abi::compute({Operation::Add, form.to}, result.part[0], all, first, &second);
  } else {
    abi::Register values[2];
    for (const bool high : {false, true})
      abi::spread_lane(values[high], halves.part[high], 0, kWidth, false, all);
    abi::Mask index_lane, second_wins;
    abi::combine(abi::Logic::Xor, index_lane, pattern_mask(kWidth, AscendC::Reg::MaskPattern::VL2),
                 pattern_mask(kWidth, AscendC::Reg::MaskPattern::VL1), all);
    abi::compute_scalar({Operation::Add, form.to, true}, second, index_lane, &second, abi::kBytes / kWidth);
    abi::compare(second_wins, form.reduction == Reduction::Max ? Comparison::Greater : Comparison::Less,
                 form.to, values[1], &values[0], 0, all);
    abi::select(result.part[0], second, first, kWidth, second_wins);
  }
  if constexpr (R::REG_NUM == 2) {
    abi::compute_scalar({Operation::Copy, form.to}, result.part[1], all, nullptr, 0);
    result.split_into(dst);
  } else {
    static_cast<abi::Register&>(single(dst)) = result.part[0];
  }
}

template <auto... kOptions, class R, class S>
JUMAR_INLINE void reduce(AscendC::ReduceType type, uint16_t span, R& dst, const S& src,
                         const abi::Mask& mask) {
  using Merge = AscendC::Reg::MaskMergeMode;
  if constexpr (option(Merge::ZEROING, kOptions...) == Merge::MERGING)
    jumar::abi::not_on_this_chip("a reduction with MERGING", "ZEROING");
  const abi::Fold form{static_cast<jumar::abi::vector::Reduction>(type), type_of<R>, type_of<S>, span};
  if constexpr (S::REG_NUM == 2)
    if (span == abi::kBytes) return reduce_pair(form, dst, src, mask);
  abi::reduce(form, single(dst), single(src), mask);
}

}  // namespace jumar::reg

namespace AscendC {

enum class SpecialPurposeReg { AR };

template <SpecialPurposeReg>
JUMAR_INLINE int64_t GetSpr() {
  jumar::reg::abi::check_is_outside_function("GetSpr");
  return static_cast<int64_t>(jumar::reg::abi::squeezed_bytes());
}
// It may be inside a vector function, as it is also what a call with no namespace finds.
template <SpecialPurposeReg>
JUMAR_INLINE void ClearSpr() {
  jumar::reg::abi::clear_squeezed_bytes();
}

}  // namespace AscendC

namespace AscendC::Reg {

using AscendC::SpecialPurposeReg;

// The packs let AscendC's win where both are in sight.
template <SpecialPurposeReg kRegister, class... None>
JUMAR_INLINE int64_t GetSpr(None...) {
  return AscendC::GetSpr<kRegister>();
}
template <SpecialPurposeReg, class... None>
JUMAR_INLINE void ClearSpr(None...) {
  jumar::reg::abi::check_is_inside_function("Reg::ClearSpr");
  jumar::reg::abi::clear_squeezed_bytes();
}

template <ReduceType kType = ReduceType::SUM, class T = DefaultType, class U = T, auto... kOptions, class R,
          class S>
JUMAR_INLINE void Reduce(R& dst, const S& src, const MaskReg& mask) {
  jumar::reg::reduce<kOptions...>(kType, 256, dst, src, mask);
}
template <ReduceType kType = ReduceType::SUM, class T = DefaultType, class U = T, auto... kOptions, class R,
          class S>
JUMAR_INLINE void ReduceDataBlock(R& dst, const S& src, const MaskReg& mask) {
  jumar::reg::reduce<kOptions...>(kType, 32, dst, src, mask);
}
template <ReduceType kType, class T, MaskMergeMode kMode, class R>
JUMAR_INLINE void ReduceDataBlock(R& dst, const R& src, const MaskReg& mask) {
  jumar::reg::reduce<kMode>(kType, 32, dst, src, mask);
}
template <PairReduce = PairReduce::SUM, class T = DefaultType, auto... kOptions, class R>
JUMAR_INLINE void PairReduceElem(R& dst, const R& src, const MaskReg& mask) {
  jumar::reg::reduce<kOptions...>(ReduceType::SUM, 2 * jumar::reg::width_of<R>, dst, src, mask);
}

template <class T = DefaultType, class U = DefaultType, HistogramsBinType kBins, HistogramsType kType,
          class R, class S>
JUMAR_INLINE void Histograms(R& bins, const S& src, const MaskReg& mask) {
  jumar::reg::needs(
      jumar::reg::type_of<R> == jumar::DataType::UInt16 && jumar::reg::type_of<S> == jumar::DataType::UInt8,
      "`Histograms` on these types", "uint8_t values and uint16_t bins");
  jumar::reg::abi::histogram(jumar::reg::single(bins), jumar::reg::single(src),
                             kBins == HistogramsBinType::BIN1 ? 128 : 0, kType == HistogramsType::ACCUMULATE,
                             mask);
}

// The low and the high parts of a pair's elements move alike.
#define JUMAR_WEAVE(Name, weave)                                                                          \
  template <class T = DefaultType, class R, std::enable_if_t<jumar::reg::is_vector<R>, int> = 0>          \
  JUMAR_INLINE void Name(R& dst0, R& dst1, const R& src0, const R& src1) {                                \
    constexpr uint32_t kWidth = jumar::reg::width_of<R> / R::REG_NUM;                                     \
    if constexpr (kWidth == 8)                                                                            \
      jumar::abi::not_on_this_chip("`" #Name "` on single registers of a 64-bit type", "RegTraitNumTwo"); \
    if constexpr (!jumar::reg::is_ordinary<R>)                                                            \
      jumar::reg::require_types<R>(jumar::reg::abi::LaneMove::Interleave);                                \
    for (int i = 0; i < R::REG_NUM; ++i)                                                                  \
      jumar::reg::abi::weave(jumar::reg::part_of(dst0, i), jumar::reg::part_of(dst1, i),                  \
                             jumar::reg::part_of(src0, i), jumar::reg::part_of(src1, i), kWidth);         \
  }
JUMAR_WEAVE(Interleave, interleave)
JUMAR_WEAVE(DeInterleave, deinterleave)
#undef JUMAR_WEAVE

template <class T = DefaultType, class U = DefaultType, HighLowPart kPart = HighLowPart::LOWEST, class R,
          class S, std::enable_if_t<jumar::reg::is_vector<R>, int> = 0>
JUMAR_INLINE void Pack(R& dst, const S& src) {
  jumar::reg::require_types<R, S>(jumar::reg::abi::LaneMove::Pack);
  jumar::reg::needs(S::REG_NUM == 1 || kPart == HighLowPart::LOWEST, "`Pack` of a pair with HIGHEST");
  if constexpr (S::REG_NUM == 2)
    static_cast<jumar::reg::abi::Register&>(jumar::reg::single(dst)) = src.reg[0];
  else
    jumar::reg::abi::pack(jumar::reg::single(dst), jumar::reg::single(src), kPart == HighLowPart::HIGHEST,
                          jumar::reg::width_of<R>);
}
template <class T = DefaultType, class U = DefaultType, HighLowPart kPart = HighLowPart::LOWEST, class R,
          class S, std::enable_if_t<jumar::reg::is_vector<R>, int> = 0>
JUMAR_INLINE void UnPack(R& dst, const S& src) {
  jumar::reg::require_types<R, S>(jumar::reg::abi::LaneMove::UnPack);
  jumar::reg::needs(R::REG_NUM == 1 || kPart == HighLowPart::LOWEST, "`UnPack` into a pair with HIGHEST");
  const auto widen = [&](jumar::reg::abi::Register& to, bool high) JUMAR_INLINED {
    jumar::reg::abi::unpack(to, jumar::reg::single(src), high, jumar::reg::width_of<S>,
                            std::is_signed_v<jumar::reg::Element<S>>);
  };
  if constexpr (R::REG_NUM == 1) {
    widen(jumar::reg::single(dst), kPart == HighLowPart::HIGHEST);
  } else {
    jumar::reg::Joined joined;
    for (const bool high : {false, true}) widen(joined.part[high], high);
    joined.split_into(dst);
  }
}

template <class T = DefaultType, class U = DefaultType, class R, class I, jumar::reg::IfRegisters<R> = 0>
JUMAR_INLINE void Gather(R& dst, const R& src, const I& indices) {
  jumar::reg::require_types<R>(jumar::reg::abi::LaneMove::Gather);
  jumar::reg::needs(jumar::reg::width_of<R> == jumar::reg::width_of<I>, "`Gather` with indices of this type",
                    "indices that are as wide as the elements");
  jumar::reg::check_indices<I>("Gather");
  jumar::reg::abi::shuffle(jumar::reg::single(dst), jumar::reg::single(src), jumar::reg::single(indices),
                           jumar::reg::width_of<R>);
}

template <class T = DefaultType, GatherMaskMode kMode = GatherMaskMode::NO_STORE_REG, class R>
JUMAR_INLINE void Squeeze(R& dst, const R& src, const MaskReg& mask) {
  jumar::reg::require_types<R>(jumar::reg::abi::LaneMove::Squeeze);
  jumar::reg::abi::squeeze(jumar::reg::single(dst), jumar::reg::single(src), jumar::reg::width_of<R>,
                           kMode == GatherMaskMode::STORE_REG, mask);
}
template <class T = DefaultType, class R>
JUMAR_INLINE void Unsqueeze(R& dst, const MaskReg& mask) {
  jumar::reg::require_types<R>(jumar::reg::abi::LaneMove::Unsqueeze);
  jumar::reg::abi::count_active(jumar::reg::single(dst), jumar::reg::width_of<R>, mask);
}

// Older names.
JUMAR_REG_ALIAS_OF_TWO_TYPES(ReduceSum, Reduce, ReduceType::SUM, T, U)
JUMAR_REG_ALIAS(ReduceMax, Reduce, ReduceType::MAX, T, T)
JUMAR_REG_ALIAS(ReduceMin, Reduce, ReduceType::MIN, T, T)
JUMAR_REG_ALIAS(ReduceSumWithDataBlock, ReduceDataBlock, ReduceType::SUM, T, T)
JUMAR_REG_ALIAS(ReduceMaxWithDataBlock, ReduceDataBlock, ReduceType::MAX, T, T)
JUMAR_REG_ALIAS(ReduceMinWithDataBlock, ReduceDataBlock, ReduceType::MIN, T, T)
JUMAR_REG_ALIAS(PairReduceSum, PairReduceElem, PairReduce::SUM, T)
JUMAR_REG_ALIAS(GatherMask, Squeeze, T)
JUMAR_REG_ALIAS(PrefixSum, Unsqueeze, T)

}  // namespace AscendC::Reg
