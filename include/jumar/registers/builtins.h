// The vendor compiler's own register types, and the raw operations that programs mix with AscendC::Reg.
#pragma once

#include "jumar/registers/memory.h"

#define JUMAR_VECTOR_TYPE(short_name, Element)          \
  using vector_##Element = jumar::reg::Vector<Element>; \
  using vector_##short_name = vector_##Element;
JUMAR_VECTOR_TYPE(s8, int8_t)
JUMAR_VECTOR_TYPE(u8, uint8_t)
JUMAR_VECTOR_TYPE(s16, int16_t)
JUMAR_VECTOR_TYPE(u16, uint16_t)
JUMAR_VECTOR_TYPE(s32, int32_t)
JUMAR_VECTOR_TYPE(u32, uint32_t)
JUMAR_VECTOR_TYPE(s64, int64_t)
JUMAR_VECTOR_TYPE(u64, uint64_t)
JUMAR_VECTOR_TYPE(f16, half)
JUMAR_VECTOR_TYPE(f32, float)
JUMAR_VECTOR_TYPE(bf16, bfloat16_t)
JUMAR_VECTOR_TYPE(hif8, hifloat8_t)
JUMAR_VECTOR_TYPE(f8e4m3, fp8_e4m3fn_t)
JUMAR_VECTOR_TYPE(f8e5m2, fp8_e5m2_t)
JUMAR_VECTOR_TYPE(f8e8m0, fp8_e8m0_t)
JUMAR_VECTOR_TYPE(f4e2m1x2, fp4x2_e2m1_t)
JUMAR_VECTOR_TYPE(f4e1m2x2, fp4x2_e1m2_t)
JUMAR_VECTOR_TYPE(s4x2, int4x2_t)
#undef JUMAR_VECTOR_TYPE

#define JUMAR_PATTERN(name) inline constexpr auto PAT_##name = AscendC::Reg::MaskPattern::name
JUMAR_PATTERN(ALL);
JUMAR_PATTERN(ALLF);
JUMAR_PATTERN(VL1);
JUMAR_PATTERN(VL2);
JUMAR_PATTERN(VL3);
JUMAR_PATTERN(VL4);
JUMAR_PATTERN(VL8);
JUMAR_PATTERN(VL16);
JUMAR_PATTERN(VL32);
JUMAR_PATTERN(VL64);
JUMAR_PATTERN(VL128);
JUMAR_PATTERN(M3);
JUMAR_PATTERN(M4);
JUMAR_PATTERN(H);
JUMAR_PATTERN(Q);
#undef JUMAR_PATTERN

namespace jumar::reg {
struct Ports {
  uint8_t from, to;
};
}  // namespace jumar::reg

inline constexpr jumar::reg::Ports VST_VLD{jumar::reg::abi::kVectorStores, jumar::reg::abi::kVectorLoads};
inline constexpr jumar::reg::Ports VLD_VST{jumar::reg::abi::kVectorLoads, jumar::reg::abi::kVectorStores};
inline constexpr jumar::reg::Ports VST_VST{jumar::reg::abi::kVectorStores, jumar::reg::abi::kVectorStores};
inline constexpr jumar::reg::Ports VV_ALL{VST_VLD.from | VST_VLD.to, VST_VLD.from | VST_VLD.to};
JUMAR_INLINE void mem_bar(jumar::reg::Ports ports) { jumar::reg::abi::barrier(ports.from, ports.to); }

inline constexpr auto POST_UPDATE = AscendC::Reg::PostLiteral::POST_MODE_UPDATE;

template <class T>
JUMAR_INLINE void vstas(vector_align& carry, T*, int32_t = 0) {
  jumar::reg::abi::flush(carry);
}
template <class T>
JUMAR_INLINE void vstas(vector_align& carry, T*& dst, int32_t stride, AscendC::Reg::PostLiteral) {
  AscendC::Reg::StoreUnAlignPost(dst, carry, stride);
}
