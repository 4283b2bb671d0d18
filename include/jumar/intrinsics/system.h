// Intrinsics for flags between cores, mode registers and the scalar unit.
#pragma once

#include "jumar/c_api/system.h"
#include "jumar/vector/registers.h"

enum cache_line_t : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum atomic_type_t : uint8_t {
  ATOMIC_NONE,
  ATOMIC_F32,
  ATOMIC_F16,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16
};
enum atomic_op_t : uint8_t { ATOMIC_SUM };

namespace jumar::c_api::calls {

// The message has the mode in bits 4 and 5, and the flag in bits 8 to 11.
JUMAR_INLINE void ffts_cross_core_sync(pipe_t pipe, uint64_t message) {
  if (pipe == PIPE_ALL) return AscendC::CrossCoreSetFlag<2, PIPE_ALL>(message >> 8 & 15);
  abi::cross_core_set(message >> 4 & 3, pipe_of(pipe), message >> 8 & 15);
}
JUMAR_INLINE void wait_flag_dev(int64_t id) { AscendC::CrossCoreWaitFlag(id); }
JUMAR_INLINE void set_ffts_base_addr(uint64_t address) { asc_set_ffts_base_addr(address); }

JUMAR_INLINE void dsb(mem_dsb_t scope) { data_barrier(scope); }
JUMAR_INLINE void dcci(const volatile void* line, int extent, int lines = CACHELINE_ALL) {
  if (lines == CACHELINE_UB) return;
  if (extent == ENTIRE_DATA_CACHE) return asc_dcci_entire_all();
  asc_dcci_single(line);
}

JUMAR_INLINE int64_t get_coreid() { return asc_get_core_id(); }
JUMAR_INLINE int64_t get_sys_cnt() { return asc_get_system_cycle(); }
JUMAR_INLINE int64_t get_ctrl() { return asc_get_ctrl(); }
JUMAR_INLINE void set_ctrl(uint64_t bits) { abi::set_control(0, 63, bits); }
constexpr uint64_t get_imm(uint64_t value) { return value; }
constexpr uint64_t sbitset0(uint64_t bits, int64_t index) { return asc_clear_nthbit(bits, index); }
constexpr uint64_t sbitset1(uint64_t bits, int64_t index) { return asc_set_nthbit(bits, index); }

JUMAR_INLINE void set_st_atomic_cfg(atomic_type_t type, atomic_op_t operation) {
  set_store_atomic_config(type, operation);
}
template <class T>
JUMAR_INLINE void st_atomic(T, T*) {
  abi::unsupported("`st_atomic`");
}

// The operation and the type of atomic copies are set apart, in either order.
#define JUMAR_OPERATION(name, Name) \
  JUMAR_INLINE void set_atomic_##name() { abi::set_atomic(abi::Atomic::Name, DataType::Opaque); }
JUMAR_OPERATION(add, Add)
JUMAR_OPERATION(max, Max)
JUMAR_OPERATION(min, Min)
#undef JUMAR_OPERATION

#define JUMAR_TYPE(name, Name) \
  JUMAR_INLINE void set_atomic_##name() { abi::set_atomic_type(DataType::Name); }
JUMAR_TYPE(f32, Float)
JUMAR_TYPE(f16, Half)
JUMAR_TYPE(bf16, BFloat16)
JUMAR_TYPE(s32, Int32)
JUMAR_TYPE(s16, Int16)
JUMAR_TYPE(s8, Int8)
#undef JUMAR_TYPE

}  // namespace jumar::c_api::calls
