// dav-3510's packed parameters: the same fields, held as the bits of one or two words.
#pragma once

#include "jumar/core/listed.h"
#include "jumar/cube/load_params.h"
#include "jumar/cube/mmad_params.h"

namespace jumar::cube {

struct BitField {
  unsigned word, low, bits;
};

class PackedWords {
 public:
  uint64_t GetConfig0() const { return words_[0]; }
  uint64_t GetConfig1() const { return words_[1]; }
  void SetConfig0(uint64_t word) { words_[0] = word; }
  void SetConfig1(uint64_t word) { words_[1] = word; }

 protected:
  uint32_t get(BitField field) const { return words_[field.word] >> field.low & mask(field); }
  void set(BitField field, uint64_t value) {
    words_[field.word] = (words_[field.word] & ~(mask(field) << field.low)) | (value & mask(field))
                                                                                  << field.low;
  }
  // The load or product sees only what is left of the value, so only the setter can tell.
  JUMAR_INLINE void set(const char* name, BitField field, int64_t value, int64_t least = 0) {
    if ((value < least || value > int64_t(mask(field))) && runs_on_core())
      abi::report(FindingKind::BadParameter, Severity::Warning, "%s has %u bits, which cannot hold %ld", name,
                  field.bits, long{value});
    set(field, value);
  }

 private:
  static uint64_t mask(BitField field) { return (uint64_t{1} << field.bits) - 1; }

  uint64_t words_[2] = {};
};

}  // namespace jumar::cube

// The accessors' names are the API's, so only a macro can make them.
#define JUMAR_BIT_FIELD(Name, word, low, bits)                  \
  uint32_t Get##Name() const { return get({word, low, bits}); } \
  JUMAR_INLINE void Set##Name(uint32_t value) { set(#Name, {word, low, bits}, value); }

namespace AscendC {

class Load2DBitModeParam : public jumar::cube::PackedWords {
 public:
  Load2DBitModeParam() {}
  JUMAR_INLINE Load2DBitModeParam(const LoadData2DParamsV2& plain) : transpose_(plain.ifTranspose) {
    SetMStartPosition(plain.mStartPosition), SetKStartPosition(plain.kStartPosition);
    SetMStep(plain.mStep), SetKStep(plain.kStep);
    SetSrcStride(plain.srcStride), SetDstStride(plain.dstStride);
  }

  JUMAR_BIT_FIELD(MStartPosition, 0, 0, 16)
  JUMAR_BIT_FIELD(KStartPosition, 0, 16, 16)
  JUMAR_BIT_FIELD(MStep, 0, 32, 8)
  JUMAR_BIT_FIELD(KStep, 0, 40, 8)
  int32_t GetSrcStride() const { return static_cast<int16_t>(get({1, 0, 16})); }
  JUMAR_INLINE void SetSrcStride(int32_t stride) { set("SrcStride", {1, 0, 16}, stride, INT16_MIN); }
  JUMAR_BIT_FIELD(DstStride, 1, 16, 16)
  bool GetIfTranspose() const { return transpose_; }
  void SetIfTranspose(bool transpose) { transpose_ = transpose; }

 private:
  bool transpose_ = false;
};

class Load3DBitModeParam : public jumar::cube::PackedWords {
 public:
  Load3DBitModeParam() {}
  template <class T>
  JUMAR_INLINE Load3DBitModeParam(const LoadData3DParamsV2<T>& plain) {
    SetKExtension(plain.kExtension), SetMExtension(plain.mExtension);
    SetKStartPt(plain.kStartPt), SetMStartPt(plain.mStartPt);
    SetStrideW(plain.strideW), SetStrideH(plain.strideH);
    SetFilterW(plain.filterW), SetFilterH(plain.filterH);
    SetDilationFilterW(plain.dilationFilterW), SetDilationFilterH(plain.dilationFilterH);
    SetFilterSizeW(plain.filterSizeW), SetFilterSizeH(plain.filterSizeH);
    SetTranspose(plain.enTranspose), SetFMatrixCtrl(plain.fMatrixCtrl), SetChannelSize(plain.channelSize);
  }

  JUMAR_BIT_FIELD(KExtension, 0, 0, 16)
  JUMAR_BIT_FIELD(MExtension, 0, 16, 16)
  JUMAR_BIT_FIELD(KStartPt, 0, 32, 16)
  JUMAR_BIT_FIELD(MStartPt, 0, 48, 16)
  JUMAR_BIT_FIELD(StrideW, 1, 0, 6)
  JUMAR_BIT_FIELD(StrideH, 1, 6, 6)
  JUMAR_BIT_FIELD(FilterW, 1, 12, 8)
  JUMAR_BIT_FIELD(FilterH, 1, 20, 8)
  JUMAR_BIT_FIELD(DilationFilterW, 1, 28, 8)
  JUMAR_BIT_FIELD(DilationFilterH, 1, 36, 8)
  JUMAR_BIT_FIELD(FilterSizeW, 1, 44, 1)
  JUMAR_BIT_FIELD(FilterSizeH, 1, 45, 1)
  JUMAR_BIT_FIELD(Transpose, 1, 46, 1)
  JUMAR_BIT_FIELD(FMatrixCtrl, 1, 47, 1)
  JUMAR_BIT_FIELD(FmatrixCtrl, 1, 47, 1)
  JUMAR_BIT_FIELD(ChannelSize, 1, 48, 16)
};

class SetFMatrixBitModeParams : public jumar::cube::PackedWords {
 public:
  SetFMatrixBitModeParams() {}
  template <class T>
  JUMAR_INLINE SetFMatrixBitModeParams(const LoadData3DParamsV2<T>& plain) {
    SetL1H(plain.l1H), SetL1W(plain.l1W), SetPadList(plain.padList);
  }

  JUMAR_BIT_FIELD(L1H, 0, 0, 16)
  JUMAR_BIT_FIELD(L1W, 0, 16, 16)
  uint8_t GetPad(unsigned side) const { return get({0, 32 + 8 * side, 8}); }
  void SetPadList(const uint8_t pads[PAD_SIZE]) {
    for (unsigned side = 0; side < PAD_SIZE; ++side) set({0, 32 + 8 * side, 8}, pads[side]);
  }
};

class MmadBitModeParams : public jumar::cube::PackedWords {
 public:
  JUMAR_INLINE MmadBitModeParams(const MmadParams& plain = {}) {
    SetM(plain.m), SetK(plain.k), SetN(plain.n);
    SetUnitFlag(plain.unitFlag), SetDisableGemv(plain.disableGemv);
    SetCmatrixSource(plain.cmatrixSource), SetCmatrixInitVal(plain.cmatrixInitVal && !plain.isBias);
  }

  JUMAR_BIT_FIELD(M, 0, 0, 12)
  JUMAR_BIT_FIELD(K, 0, 12, 12)
  JUMAR_BIT_FIELD(N, 0, 24, 12)
  JUMAR_BIT_FIELD(UnitFlag, 0, 55, 2)
  JUMAR_BIT_FIELD(DisableGemv, 0, 61, 1)
  JUMAR_BIT_FIELD(CmatrixSource, 0, 62, 1)
  JUMAR_BIT_FIELD(CmatrixInitVal, 0, 63, 1)
};

}  // namespace AscendC

#undef JUMAR_BIT_FIELD
