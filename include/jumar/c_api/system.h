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

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

enum mem_dsb_t : uint8_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

inline constexpr uint64_t ASC_STORE_ATOMIC_DEFAULT_VALUE = 0;
union asc_store_atomic_config {
  uint64_t config = ASC_STORE_ATOMIC_DEFAULT_VALUE;
  struct {
    uint64_t atomic_type : 3, atomic_op : 2, reserved1 : 59;
  };
};

namespace jumar::c_api {

// Jumar's cross-core flags need no memory, so the register is only kept.
struct FlagMemory {
  uint64_t address;
  bool is_set;
};

JUMAR_INLINE void require_flag_memory(const char* api) {
  if (!kVersion2 && !state<FlagMemory>().is_set)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "`%s` is called before `asc_set_ffts_base_addr`", api);
}

// Whether a DSB_ALL has come since the last asc_dci.
struct DataBarrier {
  bool passed;
};

JUMAR_INLINE void data_barrier(mem_dsb_t scope) {
  // Jumar's scalar unit completes each access before its next, so this adds only an order with the other
  // pipes.
  if (scope == DSB_ALL || scope == DSB_UB) abi::finish_scalar_accesses();
  if (scope == DSB_SEQ)
    abi::report(FindingKind::BadParameter, Severity::Warning, "DSB_SEQ is reserved, and orders nothing yet");
  if (scope == DSB_ALL) state<DataBarrier>().passed = true;
}

// Jumar's scalar unit reads UB directly, so there are no such lines to drop.
JUMAR_INLINE void drop_lines_of_ub(const char* api) {
  if (abi::control(49, 49) == 0)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "`%s` needs bit 49 of CTRL, which lets the data cache hold UB; set it with `asc_set_ctrl`",
                api);
}

JUMAR_INLINE void not_constant(const char* api, const char* what) {
  abi::report(FindingKind::BadParameter, Severity::Warning, "`%s` needs %s to be known at compile time", api,
              what);
}

JUMAR_INLINE int32_t rounded(float value, Rounding rounding) {
  abi::needs(kVersion2, "a scalar `asc_float2int32`", "AscendC::Cast");
  return to_integer<int32_t>(value, rounding);
}

JUMAR_INLINE void set_store_atomic_config(uint16_t type, uint16_t operation) {
  if (type > static_cast<uint16_t>(AscendC::AtomicDtype::ATOMIC_BF16) || operation != 0)
    abi::report(FindingKind::BadParameter, Severity::Error,
                "the configuration of atomic stores has no such type or operation");
  abi::set_store_atomic_config(type & 7);
}

}  // namespace jumar::c_api

namespace jumar::c_api::calls {

JUMAR_INLINE void asc_init() { abi::reset_modes(); }

// An overload with this is chosen only if the compiler can work out the value.
#define JUMAR_IF_CONSTANT(value) __attribute__((enable_if((value) >= 0, "")))

#define JUMAR_FLAG(name, builtin)                                        \
  JUMAR_INLINE void name(pipe_t from, pipe_t to, int32_t id)             \
      JUMAR_IF_CONSTANT(static_cast<int>(from) + static_cast<int>(to)) { \
    builtin(from, to, id);                                               \
  }                                                                      \
  JUMAR_INLINE void name(pipe_t from, pipe_t to, int32_t id) {           \
    not_constant(#name, "its pipes");                                    \
    builtin(from, to, id);                                               \
  }
JUMAR_FLAG(asc_sync_notify, set_flag)
JUMAR_FLAG(asc_sync_wait, wait_flag)
#undef JUMAR_FLAG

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

JUMAR_INLINE void asc_lock(pipe_t pipe, uint32_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK) {
  abi::lock_mutex(pipe_of(pipe), id, mode == ASC_LOCK_BLOCK, true);
}
JUMAR_INLINE void asc_unlock(pipe_t pipe, uint32_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK) {
  abi::unlock_mutex(pipe_of(pipe), id, mode == ASC_LOCK_BLOCK, true);
}

// The page for flags within a block gives each id to one pipe.
struct ArrivingPipes {
  uint16_t of_id[32];  // a bit for each pipe
};
JUMAR_INLINE void check_one_pipe_arrives(Pipe pipe, uint32_t id) {
  uint16_t& pipes = state<ArrivingPipes>().of_id[id % 32];
  const uint16_t own = 1 << static_cast<int>(pipe);
  if ((pipes & ~own) != 0)
    abi::report(FindingKind::EventMisuse, Severity::Warning,
                "two pipes call `asc_sync_intra_arrive` with the id %u, which only one may control", id);
  pipes |= own;
}

#define JUMAR_CROSS_CORE(scope, mode)                                             \
  JUMAR_INLINE void asc_sync_##scope##_arrive(pipe_t pipe, Narrow<uint32_t> id) { \
    if (mode == 2) require_flag_memory(__func__);                                 \
    if (mode == 2) abi::c_api::require_mix_kernel(__func__);                      \
    if (mode == 4) check_one_pipe_arrives(pipe_of(pipe), id);                     \
    abi::cross_core_set(mode, pipe_of(pipe), id);                                 \
  }                                                                               \
  JUMAR_INLINE void asc_sync_##scope##_wait(pipe_t pipe, Narrow<uint32_t> id) {   \
    if (mode == 2) require_flag_memory(__func__);                                 \
    if (mode == 4) only_in_version(2, __func__, "asc_sync_block_wait");           \
    abi::cross_core_wait(mode, pipe_of(pipe), id);                                \
  }
JUMAR_CROSS_CORE(inter, 0)
JUMAR_CROSS_CORE(subblock, 1)
JUMAR_CROSS_CORE(block, 2)
JUMAR_CROSS_CORE(intra, 4)
#undef JUMAR_CROSS_CORE

JUMAR_INLINE void asc_sync_data_barrier(mem_dsb_t scope) JUMAR_IF_CONSTANT(static_cast<int>(scope)) {
  data_barrier(scope);
}
JUMAR_INLINE void asc_sync_data_barrier(mem_dsb_t scope) {
  not_constant("asc_sync_data_barrier", "its argument");
  data_barrier(scope);
}
#undef JUMAR_IF_CONSTANT

JUMAR_INLINE int64_t asc_get_block_num() { return get_block_num(); }
JUMAR_INLINE int64_t asc_get_block_idx() { return get_block_idx(); }
JUMAR_INLINE int64_t asc_get_sub_block_num() { return get_subblockdim(); }
JUMAR_INLINE int64_t asc_get_sub_block_id() { return get_subblockid(); }
JUMAR_INLINE int64_t asc_get_system_cycle() { return AscendC::GetSystemCycle(); }
JUMAR_INLINE void asc_get_arch_ver(uint32_t& version) { AscendC::GetArchVersion(version); }
JUMAR_INLINE constexpr int64_t asc_get_vf_len() {
  only_in_version(2, __func__);
  return AscendC::GetVecLen();
}
JUMAR_INLINE int64_t asc_get_ctrl() { return static_cast<int64_t>(abi::control(0, 63)); }
JUMAR_INLINE void asc_set_ctrl(uint64_t bits) {
  constexpr uint64_t kSettable = 1ULL << 48 | 1ULL << 49 | 1ULL << 53 | 1ULL << 56 | 1ULL << 59 | 1ULL << 60;
  if (const uint64_t others = (bits ^ abi::control(0, 63)) & ~kSettable)
    abi::report(
        FindingKind::BadParameter, Severity::Warning,
        "`asc_set_ctrl` changes the bits %#lx, which the manual does not offer; start from `asc_get_ctrl()`",
        others);
  abi::set_control(0, 63, bits);
}
JUMAR_INLINE int64_t asc_get_squeeze_status() {
  only_in_version(2, __func__);
  return static_cast<int64_t>(abi::vector::reg::squeezed_bytes());
}
JUMAR_INLINE int64_t asc_get_ar_spr() { return asc_get_squeeze_status(); }
JUMAR_INLINE int64_t asc_get_program_counter() { return AscendC::GetProgramCounter(); }
JUMAR_INLINE int64_t asc_get_core_id() { return abi::physical_core(); }
JUMAR_INLINE int64_t asc_get_phy_stack_base() { return static_cast<int64_t>(abi::stack_base()); }

JUMAR_INLINE void asc_set_ffts_base_addr(uint64_t address) {
  only_in_version(1, __func__);
  if (address >> 48 != 0)
    abi::report(FindingKind::BadParameter, Severity::Error,
                "`asc_set_ffts_base_addr` takes an address of 48 bits");
  state<FlagMemory>() = {address, true};
}
JUMAR_INLINE int64_t asc_get_ffts_base_addr() {
  only_in_version(1, __func__);
  require_flag_memory(__func__);
  return state<FlagMemory>().address;
}

// On-chip addresses are offsets, and an offset is accepted wherever a pointer is.
JUMAR_INLINE constexpr uint64_t asc_get_phy_buf_addr(uint64_t offset) {
  if (!__builtin_is_constant_evaluated()) abi::c_api::place_by_offset(offset);
  return offset;
}

JUMAR_INLINE void asc_dcci_entire_out() { abi::flush_data_cache(nullptr); }
JUMAR_INLINE void asc_dcci_entire_all() { abi::flush_data_cache(nullptr); }
JUMAR_INLINE void asc_dcci_entire_atomic() { abi::flush_data_cache(nullptr); }
JUMAR_INLINE void asc_ub_dcci_single(const volatile void*) { drop_lines_of_ub(__func__); }
JUMAR_INLINE void asc_dcci_entire_ub() {
  only_in_version(1, __func__);
  drop_lines_of_ub(__func__);
}
JUMAR_INLINE void asc_dci() {
  abi::needs(JUMAR_HAS(cache_control_v2), "`asc_dci`");
  bool& has_waited = state<DataBarrier>().passed;
  if (!has_waited)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "`asc_dci` needs an `asc_sync_data_barrier(DSB_ALL)` before it");
  has_waited = false;
  abi::report(FindingKind::Unchecked, Severity::Warning,
              "`asc_dci` drops the scalar stores that are still in the data cache, but Jumar keeps them");
  abi::flush_data_cache(nullptr);
}
template <class T>
JUMAR_INLINE void asc_store_dev(T* address, Given<T> value) {
  only_in_version(2, __func__);
  takes("asc_store_dev", kInts | kInts64, data_type_of<T>);
  AscendC::WriteGmByPassDCache(address, value);
}
// Prefetches change only timing, and the model has no scalar caches to warm.
inline void asc_icache_preload(const void*, int64_t) {}
JUMAR_INLINE int64_t asc_get_icache_preload_status() { return AscendC::GetICachePreloadStatus(); }
template <class T>
JUMAR_INLINE void asc_datacache_preload(T*, int64_t) {
  takes("asc_datacache_preload", kTypes<uint64_t>, data_type_of<T>);
}

constexpr int64_t asc_clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
constexpr int64_t asc_ffs(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
constexpr int64_t asc_ffz(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
constexpr int64_t asc_popc(uint64_t value) { return AscendC::GetBitCount<1>(value); }
constexpr int64_t asc_zero_bits_cnt(uint64_t value) { return AscendC::GetBitCount<0>(value); }
constexpr int64_t asc_sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
constexpr uint64_t asc_set_nthbit(uint64_t bits, int64_t index) { return bits | uint64_t{1} << (index & 63); }
constexpr uint64_t asc_clear_nthbit(uint64_t bits, int64_t index) { return bits & ~asc_set_nthbit(0, index); }

JUMAR_INLINE int32_t asc_float2int32_rd(float value) { return rounded(value, Rounding::Floor); }
JUMAR_INLINE int32_t asc_float2int32_ru(float value) { return rounded(value, Rounding::Ceil); }
JUMAR_INLINE int32_t asc_float2int32_rn(float value) { return rounded(value, Rounding::NearestEven); }
JUMAR_INLINE int32_t asc_float2int32_rna(float value) { return rounded(value, Rounding::NearestAway); }

JUMAR_INLINE void asc_get_store_atomic_config(asc_store_atomic_config& held) {
  held.config = abi::store_atomic_config();
}

JUMAR_INLINE void asc_set_store_atomic_config_v1(uint16_t type, uint16_t operation) {
  only_in_version(1, __func__, "asc_set_store_atomic_config_v2");
  set_store_atomic_config(type, operation);
}
// The second version numbers the same types in another way, and a sum as 2.
JUMAR_INLINE void asc_set_store_atomic_config_v2(uint16_t type, uint16_t operation) {
  only_in_version(2, __func__);
  constexpr uint8_t kNone = 7, kFirstVersion[] = {0, 4, kNone, kNone, 2, 1, kNone, 6, kNone, 3, 5};
  set_store_atomic_config(type < sizeof kFirstVersion ? kFirstVersion[type] : kNone, operation - 2);
}

#define JUMAR_STORE_ATOMIC(name, operation, type) \
  JUMAR_INLINE void asc_set_atomic_##name() { abi::set_atomic(abi::Atomic::operation, DataType::type); }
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

}  // namespace jumar::c_api::calls
