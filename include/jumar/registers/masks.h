// Masks: making them, and computing with them.
#pragma once

#include "jumar/registers/types.h"

namespace jumar::reg {

JUMAR_INLINE abi::Mask pattern_mask(uint32_t width, AscendC::Reg::MaskPattern pattern) {
  using P = AscendC::Reg::MaskPattern;
  const uint32_t all = abi::kBytes / width, index = static_cast<uint32_t>(pattern);
  uint32_t lanes = all;
  if (pattern >= P::VL1 && pattern <= P::VL128) lanes = index <= 4 ? index : 1U << (index - 2);
  if (pattern >= P::H) lanes = pattern == P::H ? all / 2 : pattern == P::Q ? all / 4 : 0;
  abi::Mask mask;
  abi::make_mask(mask, width, lanes, pattern == P::M3 ? 3 : pattern == P::M4 ? 4 : 1);
  return mask;
}

JUMAR_INLINE abi::Mask full_mask() { return pattern_mask(1, AscendC::Reg::MaskPattern::ALL); }

// A mask for the next register's worth of `remaining` elements, which it counts off.
JUMAR_INLINE abi::Mask counted_mask(uint32_t width, uint32_t& remaining) {
  abi::Mask mask;
  abi::count_mask(mask, width, remaining);
  remaining -= remaining < abi::kBytes / width ? remaining : abi::kBytes / width;
  return mask;
}

// For the calls that spread one bit over a lane's bits of a mask, or the reverse.
template <class T>
JUMAR_INLINE void require_half_or_word(const char* what) {
  needs(sizeof(T) == 2 || sizeof(T) == 4, what, "a type of 16 or 32 bits");
}

}  // namespace jumar::reg

namespace AscendC::Reg {

template <class T, MaskPattern kPattern = MaskPattern::ALL, const RegTrait& kTrait = RegTraitNumOne>
JUMAR_INLINE MaskReg CreateMask() {
  return jumar::reg::pattern_mask(sizeof(T) / kTrait.REG_NUM, kPattern);
}

template <class T, const RegTrait& kTrait = RegTraitNumOne>
JUMAR_INLINE MaskReg UpdateMask(uint32_t& remaining) {
  return jumar::reg::counted_mask(sizeof(T) / kTrait.REG_NUM, remaining);
}

template <class T>
JUMAR_INLINE MaskReg MoveMask() {
  jumar::reg::require_half_or_word<T>("`MoveMask` on this type");
  MaskReg mask;
  jumar::reg::abi::mask_from_vector_mask(mask, sizeof(T));
  return mask;
}

template <class T = DefaultType, int16_t kOffset, class R>
JUMAR_INLINE void MaskGenWithRegTensor(MaskReg& dst, const R& src) {
  jumar::reg::require_half_or_word<jumar::reg::Element<R>>("`MaskGenWithRegTensor` on this type");
  jumar::reg::abi::mask_from_bits(dst, jumar::reg::single(src), jumar::reg::width_of<R>, kOffset);
}

#define JUMAR_MASK_LOGIC(Name)                                                                          \
  JUMAR_INLINE void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) { \
    jumar::reg::abi::combine(jumar::reg::abi::Logic::Name, dst, src0, src1, mask);                      \
  }
JUMAR_MASK_LOGIC(And)
JUMAR_MASK_LOGIC(Or)
JUMAR_MASK_LOGIC(Xor)
JUMAR_MASK_LOGIC(Select)
#undef JUMAR_MASK_LOGIC

JUMAR_INLINE void Not(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
  jumar::reg::abi::combine(jumar::reg::abi::Logic::Not, dst, src, src, mask);
}
JUMAR_INLINE void Move(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { And(dst, src, src, mask); }
JUMAR_INLINE void Move(MaskReg& dst, const MaskReg& src) { dst = src; }

template <class T>
JUMAR_INLINE void Interleave(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) {
  jumar::reg::needs(sizeof(T) <= 4, "`Interleave` of masks for a 64-bit type");
  jumar::reg::abi::interleave(dst0, dst1, src0, src1, sizeof(T));
}
template <class T>
JUMAR_INLINE void DeInterleave(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) {
  jumar::reg::needs(sizeof(T) <= 4, "`DeInterleave` of masks for a 64-bit type");
  jumar::reg::abi::deinterleave(dst0, dst1, src0, src1, sizeof(T));
}
template <HighLowPart kPart = HighLowPart::LOWEST>
JUMAR_INLINE void Pack(MaskReg& dst, const MaskReg& src) {
  jumar::reg::abi::pack(dst, src, kPart == HighLowPart::HIGHEST);
}
template <HighLowPart kPart = HighLowPart::LOWEST>
JUMAR_INLINE void UnPack(MaskReg& dst, const MaskReg& src) {
  jumar::reg::abi::unpack(dst, src, kPart == HighLowPart::HIGHEST);
}

// Older names.
#define JUMAR_MASK_ALIAS(alias, name)         \
  template <class... Masks>                   \
  JUMAR_INLINE void alias(Masks&&... masks) { \
    name(masks...);                           \
  }
JUMAR_MASK_ALIAS(MaskAnd, And)
JUMAR_MASK_ALIAS(MaskOr, Or)
JUMAR_MASK_ALIAS(MaskXor, Xor)
JUMAR_MASK_ALIAS(MaskSel, Select)
JUMAR_MASK_ALIAS(MaskNot, Not)
JUMAR_MASK_ALIAS(MaskMov, Move)
#undef JUMAR_MASK_ALIAS
template <HighLowPart kPart = HighLowPart::LOWEST>
JUMAR_INLINE void MaskPack(MaskReg& dst, const MaskReg& src) {
  Pack<kPart>(dst, src);
}
template <HighLowPart kPart = HighLowPart::LOWEST>
JUMAR_INLINE void MaskUnPack(MaskReg& dst, const MaskReg& src) {
  UnPack<kPart>(dst, src);
}
JUMAR_REG_ALIAS(MaskInterleave, Interleave, T)
JUMAR_REG_ALIAS(MaskDeInterleave, DeInterleave, T)

}  // namespace AscendC::Reg
