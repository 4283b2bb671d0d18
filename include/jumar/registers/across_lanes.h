// Reductions, permutations and other operations across the lanes of a register.
#pragma once

#include "jumar/registers/masks.h"

namespace jumar::reg {

template <class R, class S>
JUMAR_INLINE void reduce(AscendC::ReduceType type, uint16_t span, R& dst, const S& src,
                         const abi::Mask& mask) {
  abi::reduce({static_cast<jumar::abi::vector::Reduction>(type), type_of<R>, type_of<S>, span}, single(dst),
              single(src), mask);
}

}  // namespace jumar::reg

namespace AscendC {

enum class SpecialPurposeReg { AR };

template <SpecialPurposeReg>
JUMAR_INLINE int64_t GetSpr() {
  return static_cast<int64_t>(jumar::reg::abi::squeezed_bytes());
}
template <SpecialPurposeReg>
JUMAR_INLINE void ClearSpr() {
  jumar::reg::abi::clear_squeezed_bytes();
}

}  // namespace AscendC

namespace AscendC::Reg {

using AscendC::ClearSpr;
using AscendC::SpecialPurposeReg;

template <ReduceType kType = ReduceType::SUM, class T = DefaultType, class U = T, auto... kOptions, class R,
          class S>
JUMAR_INLINE void Reduce(R& dst, const S& src, const MaskReg& mask) {
  jumar::reg::reduce(kType, 256, dst, src, mask);
}
template <ReduceType kType = ReduceType::SUM, class T = DefaultType, class U = T, auto... kOptions, class R,
          class S>
JUMAR_INLINE void ReduceDataBlock(R& dst, const S& src, const MaskReg& mask) {
  jumar::reg::reduce(kType, 32, dst, src, mask);
}
template <ReduceType kType, class T, MaskMergeMode, class R>
JUMAR_INLINE void ReduceDataBlock(R& dst, const R& src, const MaskReg& mask) {
  jumar::reg::reduce(kType, 32, dst, src, mask);
}
template <PairReduce = PairReduce::SUM, class T = DefaultType, auto... kOptions, class R>
JUMAR_INLINE void PairReduceElem(R& dst, const R& src, const MaskReg& mask) {
  jumar::reg::reduce(ReduceType::SUM, 2 * jumar::reg::width_of<R>, dst, src, mask);
}

template <class T = DefaultType, class U = DefaultType, HistogramsBinType kBins, HistogramsType kType,
          class R, class S>
JUMAR_INLINE void Histograms(R& bins, const S& src, const MaskReg& mask) {
  static_assert(jumar::reg::width_of<R> == 2 && jumar::reg::width_of<S> == 1,
                "Histograms counts uint8_t in uint16_t");
  jumar::reg::abi::histogram(jumar::reg::single(bins), jumar::reg::single(src),
                             kBins == HistogramsBinType::BIN1 ? 128 : 0, kType == HistogramsType::ACCUMULATE,
                             mask);
}

// The low and the high parts of a pair's elements move alike.
#define JUMAR_WEAVE(Name, weave)                                                                           \
  template <class T = DefaultType, class R, std::enable_if_t<jumar::reg::is_vector<R>, int> = 0>           \
  JUMAR_INLINE void Name(R& dst0, R& dst1, const R& src0, const R& src1) {                                 \
    constexpr uint32_t kWidth = jumar::reg::width_of<R> / R::REG_NUM;                                      \
    if constexpr (R::REG_NUM == 1) {                                                                       \
      jumar::reg::abi::weave(jumar::reg::single(dst0), jumar::reg::single(dst1), jumar::reg::single(src0), \
                             jumar::reg::single(src1), kWidth);                                            \
    } else {                                                                                               \
      for (int i = 0; i < 2; ++i)                                                                          \
        jumar::reg::abi::weave(dst0.reg[i], dst1.reg[i], src0.reg[i], src1.reg[i], kWidth);                \
    }                                                                                                      \
  }
JUMAR_WEAVE(Interleave, interleave)
JUMAR_WEAVE(DeInterleave, deinterleave)
#undef JUMAR_WEAVE

template <class T = DefaultType, class U = DefaultType, HighLowPart kPart = HighLowPart::LOWEST, class R,
          class S, std::enable_if_t<jumar::reg::is_vector<R>, int> = 0>
JUMAR_INLINE void Pack(R& dst, const S& src) {
  if constexpr (S::REG_NUM == 2)
    static_cast<jumar::reg::abi::Register&>(jumar::reg::single(dst)) = src.reg[0];
  else
    jumar::reg::abi::pack(jumar::reg::single(dst), jumar::reg::single(src), kPart == HighLowPart::HIGHEST,
                          jumar::reg::width_of<R>);
}
template <class T = DefaultType, class U = DefaultType, HighLowPart kPart = HighLowPart::LOWEST, class R,
          class S, std::enable_if_t<jumar::reg::is_vector<R>, int> = 0>
JUMAR_INLINE void UnPack(R& dst, const S& src) {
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
  static_assert(jumar::reg::width_of<R> == jumar::reg::width_of<I>,
                "the indices must be as wide as the data");
  jumar::reg::abi::shuffle(jumar::reg::single(dst), jumar::reg::single(src), jumar::reg::single(indices),
                           jumar::reg::width_of<R>);
}

template <class T = DefaultType, GatherMaskMode kMode = GatherMaskMode::NO_STORE_REG, class R>
JUMAR_INLINE void Squeeze(R& dst, const R& src, const MaskReg& mask) {
  jumar::reg::abi::squeeze(jumar::reg::single(dst), jumar::reg::single(src), jumar::reg::width_of<R>,
                           kMode == GatherMaskMode::STORE_REG, mask);
}
template <class T = DefaultType, class R>
JUMAR_INLINE void Unsqueeze(R& dst, const MaskReg& mask) {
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
