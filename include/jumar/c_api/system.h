// The C API's synchronisation, system variables, caches and scalar helpers.
#pragma once

#include "jumar/abi/copy.h"
#include "jumar/abi/registers.h"
#include "jumar/c_api/common.h"
#include "jumar/copy/global_stores.h"
#include "jumar/core/system.h"
#include "jumar/debug/time.h"
#include "jumar/scalar/data_cache.h"
#include "jumar/scalar/scalar.h"

JUMAR_INLINE void asc_init() { jumar::abi::reset_modes(); }

JUMAR_INLINE void asc_sync_notify(pipe_t from, pipe_t to, int32_t id) { set_flag(from, to, id); }
JUMAR_INLINE void asc_sync_wait(pipe_t from, pipe_t to, int32_t id) { wait_flag(from, to, id); }
JUMAR_INLINE void asc_sync_pipe(pipe_t pipe) { pipe_barrier(pipe); }
JUMAR_INLINE void asc_sync() { pipe_barrier(PIPE_ALL); }
JUMAR_INLINE void asc_sync_vec() { pipe_barrier(PIPE_ALL); }
// The scalar unit waits for the pipe, so all that is issued later follows the pipe's work.
JUMAR_INLINE void asc_sync_mte2(int id) {
  set_flag(PIPE_MTE2, PIPE_S, id);
  wait_flag(PIPE_MTE2, PIPE_S, id);
}
JUMAR_INLINE void asc_sync_mte3(int id) {
  set_flag(PIPE_MTE3, PIPE_S, id);
  wait_flag(PIPE_MTE3, PIPE_S, id);
}

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };
JUMAR_INLINE void asc_lock(pipe_t pipe, uint32_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK) {
  jumar::abi::lock_mutex(jumar::pipe_of(pipe), id, mode == ASC_LOCK_BLOCK, true);
}
JUMAR_INLINE void asc_unlock(pipe_t pipe, uint32_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK) {
  jumar::abi::unlock_mutex(jumar::pipe_of(pipe), id, mode == ASC_LOCK_BLOCK, true);
}

#define JUMAR_CROSS_CORE(scope, mode)                                     \
  JUMAR_INLINE void asc_sync_##scope##_arrive(pipe_t pipe, uint32_t id) { \
    jumar::abi::cross_core_set(mode, jumar::pipe_of(pipe), id);           \
  }                                                                       \
  JUMAR_INLINE void asc_sync_##scope##_wait(pipe_t pipe, uint32_t id) {   \
    jumar::abi::cross_core_wait(mode, jumar::pipe_of(pipe), id);          \
  }
JUMAR_CROSS_CORE(inter, 0)
JUMAR_CROSS_CORE(subblock, 1)
JUMAR_CROSS_CORE(block, 2)
JUMAR_CROSS_CORE(intra, 4)
#undef JUMAR_CROSS_CORE

// Jumar's scalar unit completes each access before the next, which is all that this asks for.
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
inline void asc_sync_data_barrier(mem_dsb_t) {}

JUMAR_INLINE int64_t asc_get_block_num() { return get_block_num(); }
JUMAR_INLINE int64_t asc_get_block_idx() { return get_block_idx(); }
JUMAR_INLINE int64_t asc_get_sub_block_num() { return get_subblockdim(); }
JUMAR_INLINE int64_t asc_get_sub_block_id() { return get_subblockid(); }
JUMAR_INLINE int64_t asc_get_system_cycle() { return AscendC::GetSystemCycle(); }
JUMAR_INLINE void asc_get_arch_ver(uint32_t& version) { AscendC::GetArchVersion(version); }
JUMAR_INLINE constexpr int64_t asc_get_vf_len() {
  jumar::abi::needs(JUMAR_HAS(c_api_v2), "`asc_get_vf_len`");
  return AscendC::GetVecLen();
}
JUMAR_INLINE int64_t asc_get_ctrl() { return static_cast<int64_t>(jumar::abi::control(0, 63)); }
JUMAR_INLINE void asc_set_ctrl(uint64_t bits) { jumar::abi::set_control(0, 63, bits); }
JUMAR_INLINE int64_t asc_get_squeeze_status() {
  jumar::abi::needs(JUMAR_HAS(c_api_v2), "`asc_get_squeeze_status`");
  return static_cast<int64_t>(jumar::abi::vector::reg::squeezed_bytes());
}
JUMAR_INLINE int64_t asc_get_ar_spr() { return asc_get_squeeze_status(); }
JUMAR_INLINE int64_t asc_get_program_counter() { return AscendC::GetProgramCounter(); }
JUMAR_INLINE int64_t asc_get_core_id() { return jumar::abi::physical_core(); }
JUMAR_INLINE int64_t asc_get_phy_stack_base() { return static_cast<int64_t>(jumar::abi::stack_base()); }

// Jumar's cross-core flags need no memory, so the register is only kept.
namespace jumar::c_api {
struct FlagMemory {
  uint64_t address;
};
}  // namespace jumar::c_api
JUMAR_INLINE void asc_set_ffts_base_addr(uint64_t address) {
  jumar::abi::needs(!JUMAR_HAS(c_api_v2), "`asc_set_ffts_base_addr`");
  if (address >> 48 != 0)
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Error,
                       "`asc_set_ffts_base_addr` takes an address of 48 bits");
  jumar::c_api::state<jumar::c_api::FlagMemory>().address = address;
}
JUMAR_INLINE int64_t asc_get_ffts_base_addr() {
  jumar::abi::needs(!JUMAR_HAS(c_api_v2), "`asc_get_ffts_base_addr`");
  return jumar::c_api::state<jumar::c_api::FlagMemory>().address;
}

// On-chip addresses are offsets, and an offset is accepted wherever a pointer is.
constexpr uint64_t asc_get_phy_buf_addr(uint64_t offset) { return offset; }

JUMAR_INLINE void asc_dcci_entire_out() { jumar::abi::flush_data_cache(nullptr); }
JUMAR_INLINE void asc_dcci_entire_all() { jumar::abi::flush_data_cache(nullptr); }
JUMAR_INLINE void asc_dcci_entire_atomic() { jumar::abi::flush_data_cache(nullptr); }
// Jumar's scalar unit reads UB directly, so there are no such lines to drop.
inline void asc_ub_dcci_single(const volatile void*) {}
JUMAR_INLINE void asc_dcci_entire_ub() { jumar::abi::needs(!JUMAR_HAS(c_api_v2), "`asc_dcci_entire_ub`"); }
JUMAR_INLINE void asc_dci() {
  jumar::abi::needs(JUMAR_HAS(cache_control_v2), "`asc_dci`");
  jumar::abi::report(
      jumar::FindingKind::Unchecked, jumar::Severity::Warning,
      "`asc_dci` drops the scalar stores that are still in the data cache, but Jumar keeps them");
  jumar::abi::flush_data_cache(nullptr);
}
template <class T>
JUMAR_INLINE void asc_store_dev(T* address, jumar::Given<T> value) {
  jumar::abi::needs(JUMAR_HAS(c_api_v2), "`asc_store_dev`");
  AscendC::WriteGmByPassDCache(address, value);
}
// Prefetches change only timing, and the model has no scalar caches to warm.
inline void asc_icache_preload(const void*, int64_t) {}
JUMAR_INLINE int64_t asc_get_icache_preload_status() { return AscendC::GetICachePreloadStatus(); }
inline void asc_datacache_preload(const void*, int64_t) {}

constexpr int64_t asc_clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
constexpr int64_t asc_ffs(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
constexpr int64_t asc_ffz(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
constexpr int64_t asc_popc(uint64_t value) { return AscendC::GetBitCount<1>(value); }
constexpr int64_t asc_zero_bits_cnt(uint64_t value) { return AscendC::GetBitCount<0>(value); }
constexpr int64_t asc_sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
constexpr uint64_t asc_set_nthbit(uint64_t bits, int64_t index) { return bits | uint64_t{1} << (index & 63); }
constexpr uint64_t asc_clear_nthbit(uint64_t bits, int64_t index) { return bits & ~asc_set_nthbit(0, index); }

namespace jumar::c_api {

JUMAR_INLINE int32_t rounded(float value, Rounding rounding) {
  abi::needs(JUMAR_HAS(c_api_v2), "a scalar `asc_float2int32`", "AscendC::Cast");
  return to_integer<int32_t>(value, rounding);
}

}  // namespace jumar::c_api

JUMAR_INLINE int32_t asc_float2int32_rd(float value) {
  return jumar::c_api::rounded(value, jumar::Rounding::Floor);
}
JUMAR_INLINE int32_t asc_float2int32_ru(float value) {
  return jumar::c_api::rounded(value, jumar::Rounding::Ceil);
}
JUMAR_INLINE int32_t asc_float2int32_rn(float value) {
  return jumar::c_api::rounded(value, jumar::Rounding::NearestEven);
}
JUMAR_INLINE int32_t asc_float2int32_rna(float value) {
  return jumar::c_api::rounded(value, jumar::Rounding::NearestAway);
}

inline constexpr uint64_t ASC_STORE_ATOMIC_DEFAULT_VALUE = 0;
union asc_store_atomic_config {
  uint64_t config = ASC_STORE_ATOMIC_DEFAULT_VALUE;
  struct {
    uint64_t atomic_type : 3, atomic_op : 2, reserved1 : 59;
  };
};
JUMAR_INLINE void asc_get_store_atomic_config(asc_store_atomic_config& held) {
  held.config = jumar::abi::store_atomic_config();
}

namespace jumar::c_api {

JUMAR_INLINE void set_store_atomic_config(uint16_t type, uint16_t operation) {
  if (type > static_cast<uint16_t>(AscendC::AtomicDtype::ATOMIC_BF16) || operation != 0)
    abi::report(FindingKind::BadParameter, Severity::Error,
                "the configuration of atomic stores has no such type or operation");
  abi::set_store_atomic_config(type & 7);
}

}  // namespace jumar::c_api

JUMAR_INLINE void asc_set_store_atomic_config_v1(uint16_t type, uint16_t operation) {
  jumar::abi::needs(!JUMAR_HAS(c_api_v2), "`asc_set_store_atomic_config_v1`",
                    "asc_set_store_atomic_config_v2");
  jumar::c_api::set_store_atomic_config(type, operation);
}
// The second version numbers the same types in another way, and a sum as 2.
JUMAR_INLINE void asc_set_store_atomic_config_v2(uint16_t type, uint16_t operation) {
  jumar::abi::needs(JUMAR_HAS(c_api_v2), "`asc_set_store_atomic_config_v2`");
  constexpr uint8_t kNone = 7, kFirstVersion[] = {0, 4, kNone, kNone, 2, 1, kNone, 6, kNone, 3, 5};
  jumar::c_api::set_store_atomic_config(type < sizeof kFirstVersion ? kFirstVersion[type] : kNone,
                                        operation - 2);
}

#define JUMAR_STORE_ATOMIC(name, operation, type)                                 \
  JUMAR_INLINE void asc_set_atomic_##name() {                                     \
    jumar::abi::set_atomic(jumar::abi::Atomic::operation, jumar::DataType::type); \
  }
#define JUMAR_STORE_ATOMICS(suffix, type)     \
  JUMAR_STORE_ATOMIC(add_##suffix, Add, type) \
  JUMAR_STORE_ATOMIC(max_##suffix, Max, type) \
  JUMAR_STORE_ATOMIC(min_##suffix, Min, type)
JUMAR_STORE_ATOMIC(none, None, Opaque)
JUMAR_STORE_ATOMICS(float, Float)
JUMAR_STORE_ATOMICS(float16, Half)
JUMAR_STORE_ATOMICS(bfloat, BFloat16)
JUMAR_STORE_ATOMICS(int, Int32)
JUMAR_STORE_ATOMICS(int16, Int16)
JUMAR_STORE_ATOMICS(int8, Int8)
#undef JUMAR_STORE_ATOMICS
#undef JUMAR_STORE_ATOMIC
