// Names that leak from the vendor's headers, and that programs just as often declare for themselves. The
// driver asks for each of them only for an operator that does not build without it.
#pragma once

#include <cstdint>

namespace AscendC {

#ifdef JUMAR_NEEDS_Align
template <class Number, class Unit>
constexpr Number Align(Number number, Unit unit) {
  return unit == 0 ? 0 : (number + unit - 1) / unit * unit;
}
#endif
#ifdef JUMAR_NEEDS_TWO
inline constexpr int32_t TWO = 2;
#endif
#ifdef JUMAR_NEEDS_THREE
inline constexpr int32_t THREE = 3;
#endif
#ifdef JUMAR_NEEDS_FOUR
inline constexpr int32_t FOUR = 4;
#endif
#ifdef JUMAR_NEEDS_FULL_MASK
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};
#endif
#ifdef JUMAR_NEEDS_B16_BYTE_SIZE
inline constexpr int32_t B16_BYTE_SIZE = 2;
#endif
#ifdef JUMAR_NEEDS_B32_BYTE_SIZE
inline constexpr int32_t B32_BYTE_SIZE = 4;
#endif
#ifdef JUMAR_NEEDS_B64_BYTE_SIZE
inline constexpr int32_t B64_BYTE_SIZE = 8;
#endif
#ifdef JUMAR_NEEDS_SYNC_AIC_FLAG
inline constexpr uint16_t SYNC_AIC_FLAG = 11;
#endif
#ifdef JUMAR_NEEDS_SYNC_AIV_FLAG
inline constexpr uint16_t SYNC_AIV_FLAG = 12;
#endif
#ifdef JUMAR_NEEDS_SYNC_AIC_AIV_FLAG
inline constexpr uint16_t SYNC_AIC_AIV_FLAG = 13;
#endif
#ifdef JUMAR_NEEDS_TMP_UB_OFFSET
inline constexpr uint32_t TMP_UB_OFFSET = 184 * 1024;  // the 8 KiB that Select keeps on dav-2201
#endif
#ifdef JUMAR_NEEDS_ELE_CNT_B16
inline constexpr int32_t ELE_CNT_B16 = 128;
#endif
#ifdef JUMAR_NEEDS_ELE_CNT_B32
inline constexpr int32_t ELE_CNT_B32 = 64;
#endif
#ifdef JUMAR_NEEDS_INT4_TWO
inline constexpr int32_t INT4_TWO = 2;
#endif

}  // namespace AscendC
