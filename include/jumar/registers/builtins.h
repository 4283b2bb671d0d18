// The vendor compiler's own register types, and the raw operations that programs mix with AscendC::Reg.
#pragma once

#include "jumar/registers/masks.h"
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
constexpr int barrier_of(AscendC::Reg::MemType from, AscendC::Reg::MemType to) {
  return ports_of(from) << 4 | ports_of(to);
}
}  // namespace jumar::reg

#define JUMAR_BARRIER(from, to) jumar::reg::barrier_of(AscendC::Reg::MemType::from, AscendC::Reg::MemType::to)
enum MEM_TYPE {
  VV_ALL = JUMAR_BARRIER(VEC_ALL, VEC_ALL),
  VS_ALL = JUMAR_BARRIER(VEC_ALL, SCALAR_ALL),
  SV_ALL = JUMAR_BARRIER(SCALAR_ALL, VEC_ALL),
  SS_ALL = JUMAR_BARRIER(SCALAR_ALL, SCALAR_ALL),
  VST_VLD = JUMAR_BARRIER(VEC_STORE, VEC_LOAD),
  VLD_VST = JUMAR_BARRIER(VEC_LOAD, VEC_STORE),
  VST_VST = JUMAR_BARRIER(VEC_STORE, VEC_STORE),
  VST_LD = JUMAR_BARRIER(VEC_STORE, SCALAR_LOAD),
  VLD_ST = JUMAR_BARRIER(VEC_LOAD, SCALAR_STORE),
  VST_ST = JUMAR_BARRIER(VEC_STORE, SCALAR_STORE),
  ST_VLD = JUMAR_BARRIER(SCALAR_STORE, VEC_LOAD),
  LD_VST = JUMAR_BARRIER(SCALAR_LOAD, VEC_STORE),
  ST_VST = JUMAR_BARRIER(SCALAR_STORE, VEC_STORE),
  ST_LD = JUMAR_BARRIER(SCALAR_STORE, SCALAR_LOAD),
  LD_ST = JUMAR_BARRIER(SCALAR_LOAD, SCALAR_STORE),
  ST_ST = JUMAR_BARRIER(SCALAR_STORE, SCALAR_STORE),
};
#undef JUMAR_BARRIER
JUMAR_INLINE void mem_bar(MEM_TYPE type) { jumar::reg::abi::barrier(type >> 4, type & 15); }

inline constexpr auto POST_UPDATE = AscendC::Reg::PostLiteral::POST_MODE_UPDATE;

#define JUMAR_MASKS(bits)                                                                \
  JUMAR_INLINE vector_bool pset_b##bits(AscendC::Reg::MaskPattern pattern) {             \
    return jumar::reg::pattern_mask((bits) / 8, pattern);                                \
  }                                                                                      \
  JUMAR_INLINE vector_bool plt_b##bits(uint32_t& remaining, AscendC::Reg::PostLiteral) { \
    return jumar::reg::counted_mask((bits) / 8, remaining);                              \
  }
JUMAR_MASKS(8)
JUMAR_MASKS(16)
JUMAR_MASKS(32)
#undef JUMAR_MASKS

template <class T>
JUMAR_INLINE void vstas(vector_align& carry, T*, int32_t = 0) {
  jumar::reg::abi::flush(carry);
}
template <class T>
JUMAR_INLINE void vstas(vector_align& carry, T*& dst, int32_t stride, AscendC::Reg::PostLiteral) {
  AscendC::Reg::StoreUnAlignPost(dst, carry, stride);
}
