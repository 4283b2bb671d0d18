// The mask, CTRL and deq scale registers.
#pragma once

#include "jumar/vector/arguments.h"

namespace jumar::vector {

// A bit of CTRL, and the value of it that means saturation.
struct SaturationBit {
  int position;
  bool saturating;

  JUMAR_INLINE void set(bool saturates) const {
    abi::set_control(position, position, saturates == saturating);
  }
};
inline constexpr SaturationBit kSaturationBits[] = {{48, false}, {50, false}, {53, true}, {59, false}};
inline constexpr int kGlobalSaturationBit = 60;

}  // namespace jumar::vector

namespace jumar {

template <int kFirst, int kLast>
JUMAR_INLINE void check_control_bits() {
  static_assert(0 <= kFirst && kFirst <= kLast && kLast < 64, "CTRL has bits 0 to 63");
  constexpr uint64_t kNamed = ~uint64_t{0} >> (63 - kLast + kFirst) << kFirst;
  // Bits 6 to 10, 45, 48, 50, 53, 59 and 60, or only 48.
  constexpr uint64_t kFields = JUMAR_HAS(ctrl_v2) ? 0x1825'2000'0000'07C0 : uint64_t{1} << 48;
  abi::needs((kNamed & ~kFields) == 0, "these bits of CTRL");
}

}  // namespace jumar

namespace AscendC {

JUMAR_INLINE void SetMaskCount() { jvec::set_mask_counts(true); }
JUMAR_INLINE void SetMaskNorm() { jvec::set_mask_counts(false); }
JUMAR_INLINE void ResetMask() { jvec::set_mask(~uint64_t{0}, ~uint64_t{0}); }

template <class T, MaskMode mode = MaskMode::NORMAL>
JUMAR_INLINE void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
  jvec::set_mask(maskHigh, maskLow, jvec::type_of<T>);
}
template <class T, MaskMode mode = MaskMode::NORMAL>
JUMAR_INLINE void SetVectorMask(int32_t len) {
  jvec::set_leading_mask(len, mode == MaskMode::COUNTER, jvec::type_of<T>);
}

template <int8_t startBit, int8_t endBit>
JUMAR_INLINE void SetCtrlSpr(int64_t value) {
  jumar::check_control_bits<startBit, endBit>();
  jumar::abi::set_control(startBit, endBit, value);
}
template <int8_t startBit, int8_t endBit>
JUMAR_INLINE int64_t GetCtrlSpr() {
  static_assert(0 <= startBit && startBit <= endBit && endBit < 64, "CTRL has bits 0 to 63");
  jumar::abi::needs(JUMAR_HAS(ctrl_register), "`GetCtrlSpr`");
  return jumar::abi::control(startBit, endBit);
}
template <int8_t startBit, int8_t endBit>
JUMAR_INLINE void ResetCtrlSpr() {
  jumar::check_control_bits<startBit, endBit>();
  jumar::abi::needs(JUMAR_HAS(ctrl_v2), "`ResetCtrlSpr`", "SetCtrlSpr");
  jumar::listed_if(startBit != 45, "a reset of bit 45 of CTRL");
  jumar::abi::reset_control(startBit, endBit);
}

template <SaturationMode mode>
JUMAR_INLINE void SetSaturationFlag(bool enableSat) {
  jvec::kSaturationBits[static_cast<int>(mode)].set(enableSat);
  jumar::listed_in("utility.SaturationFlag", "`SetSaturationFlag`");
}
template <SaturationMode mode>
JUMAR_INLINE bool GetSaturationFlag() {
  constexpr auto kBit = jvec::kSaturationBits[static_cast<int>(mode)];
  jumar::abi::needs(JUMAR_HAS(ctrl_register), "`GetSaturationFlag`");
  jumar::listed_in("utility.SaturationFlag", "`GetSaturationFlag`");
  return jumar::abi::control(kBit.position, kBit.position) == kBit.saturating;
}
template <OverrideStrategy strategy>
JUMAR_INLINE void SetSaturationStrategy() {
  constexpr int kBit = jvec::kGlobalSaturationBit;
  jumar::abi::set_control(kBit, kBit, static_cast<int64_t>(strategy));
}
JUMAR_INLINE OverrideStrategy GetSaturationStrategy() {
  constexpr int kBit = jvec::kGlobalSaturationBit;
  return static_cast<OverrideStrategy>(jumar::abi::control(kBit, kBit));
}

struct AscendCUtils {
  template <class T, class... Mask>
  static JUMAR_INLINE void SetMask(Mask... mask) {
    SetVectorMask<T>(mask...);
  }
  template <class T>
  static JUMAR_INLINE void SetMaskCount() {
    AscendC::SetMaskCount();
  }
  template <class T>
  static JUMAR_INLINE void SetMaskNorm() {
    AscendC::SetMaskNorm();
  }
  static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
  static constexpr int32_t GetC0Count(int32_t element_bytes) { return ONE_BLK_SIZE / element_bytes; }
  static JUMAR_INLINE uint64_t GetRsvdCnt() { return jvec::result({"GetRsvdCnt"}, jvec::Result::Kept); }
  // 1 keeps infinity and NaN, and 0 saturates.
  static JUMAR_INLINE void SetOverflow(uint64_t mode) {
    jvec::kSaturationBits[static_cast<int>(SaturationMode::FLOAT)].set(mode == 0);
  }
};

inline constexpr int32_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
  VdeqInfo() = default;
  VdeqInfo(const float* scales, const int16_t* offsets, const bool* signModes) {
    __builtin_memcpy(vdeqScale, scales, sizeof vdeqScale);
    __builtin_memcpy(vdeqOffset, offsets, sizeof vdeqOffset);
    __builtin_memcpy(vdeqSignMode, signModes, sizeof vdeqSignMode);
  }

  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

JUMAR_INLINE void SetDeqScale(half scale) { jvec::set_deq_scale(scale.bits, jumar::DataType::Half); }
JUMAR_INLINE void SetDeqScale(float scale, int16_t offset, bool signMode) {
  jvec::set_deq_scale(jvec::deq_parameters(scale, offset, signMode), jumar::DataType::Float);
}
template <class T>
JUMAR_INLINE void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info) {
  jumar::abi::needs(jvec::type_of<T> == jumar::DataType::UInt64, "`SetDeqScale` with a table of this type",
                    "uint64_t");
  jvec::set_deq_table(jumar::operand(vdeq), info.vdeqScale, info.vdeqOffset, info.vdeqSignMode);
}

}  // namespace AscendC

// The compiler's own names, which older programs call.
JUMAR_INLINE void set_mask_count() { AscendC::SetMaskCount(); }
JUMAR_INLINE void set_mask_norm() { AscendC::SetMaskNorm(); }
JUMAR_INLINE void set_vector_mask(uint64_t high, uint64_t low) { jumar::abi::vector::set_mask(high, low); }
