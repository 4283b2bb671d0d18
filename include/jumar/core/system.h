// What a kernel knows about its core and its launch, and control of the scalar unit's caches.
#pragma once

#include "jumar/abi/sync.h"
#include "jumar/core/tensor.h"

// For the headers of compiled tile kernels, which other compilers build too.
#define ASCEND_TILE_HAS(feature) JUMAR_HAS(feature)

namespace jumar {

inline constexpr char kWorkspaceKey = 0;
JUMAR_INLINE uint8_t*& system_workspace() {
  return *static_cast<uint8_t**>(abi::block_local(&kWorkspaceKey, sizeof(uint8_t*)));
}

}  // namespace jumar

JUMAR_INLINE uint8_t* GetSysWorkSpacePtr() { return jumar::system_workspace(); }
JUMAR_INLINE void SetSysWorkSpacePtr(uint8_t* workspace) { jumar::system_workspace() = workspace; }

namespace AscendC {

JUMAR_INLINE int64_t GetBlockNum() { return get_block_num(); }
JUMAR_INLINE int64_t GetSubBlockIdx() {
  if (!JUMAR_HAS(sub_blocks)) jumar::abi::lacks_sub_blocks("GetSubBlockIdx");
  return get_subblockid();
}
JUMAR_INLINE int64_t GetSubBlockNum() {
  if (!JUMAR_HAS(sub_blocks)) jumar::abi::lacks_sub_blocks("GetSubBlockNum");
  return get_subblockdim();
}
JUMAR_INLINE int64_t GetTaskRatio() { return get_subblockdim(); }
JUMAR_INLINE int64_t GetTaskRation() { return get_subblockdim(); }
// Counts the cores of this kind, so a MIX kernel's vector cores may number twice its blocks.
JUMAR_INLINE int64_t GetBlockIdx() {
  const jumar::abi::CoreIdentity core = jumar::abi::identity();
  return int64_t{core.block} * core.sub_blocks + core.sub_block;
}

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
JUMAR_INLINE constexpr uint32_t GetVecLen() {
  jumar::listed_if(JUMAR_HAS(vector_registers), "`GetVecLen`");
  return JUMAR_HAS(vector_registers) ? VECTOR_REG_WIDTH : 0;
}
JUMAR_INLINE constexpr uint32_t GetUBSizeInBytes() {
  jumar::listed_if(JUMAR_HAS(vector_registers), "a call that gives the size of UB");
  return JUMAR_HAS(vector_registers) ? TOTAL_UB_SIZE : 0;
}
#ifdef JUMAR_CONSTANT_UB_SIZE  // from the driver, for a source that needs it
#define JUMAR_MAYBE_CONSTEXPR constexpr
#else
#define JUMAR_MAYBE_CONSTEXPR
#endif
JUMAR_INLINE JUMAR_MAYBE_CONSTEXPR uint32_t GetRuntimeUBSize() {
  return JUMAR_HAS(simt) && jumar::runs_on_core() ? jumar::abi::runtime_ub_bytes() : GetUBSizeInBytes();
}
#undef JUMAR_MAYBE_CONSTEXPR
inline void GetArchVersion(uint32_t& version) { version = JUMAR_CHIP(generation); }

JUMAR_INLINE void* GetSsbufBaseAddr() {
  jumar::abi::needs(JUMAR_HAS(ssbuffer), "`GetSsbufBaseAddr`");
  return jumar::abi::on_chip_address(jumar::Space::SSBuf, 0);
}

JUMAR_INLINE void InitSocState() { jumar::abi::reset_modes(); }

using ::GetSysWorkSpacePtr;
using ::SetSysWorkSpacePtr;
inline constexpr uint64_t RESERVED_WORKSPACE = JUMAR_CHIP(system_workspace_bytes);

// An operator's launch has set it already, and then this does nothing.
JUMAR_INLINE void SetSysWorkspace(uint8_t* workspace) {
  if (GetSysWorkSpacePtr() == nullptr) SetSysWorkSpacePtr(workspace);
}
JUMAR_INLINE void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkSpacePtr(workspace); }
// The user's part follows the system's. With no system part, the argument already is the user's.
JUMAR_INLINE uint8_t* GetUserWorkspace(uint8_t* workspace) {
  uint8_t* system = GetSysWorkSpacePtr();
  return system ? system + RESERVED_WORKSPACE : workspace;
}

// Jumar's cross-core flags need no memory.
inline void SetSyncBaseAddr(uint64_t) {}

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <class T, CacheLine kExtent>
JUMAR_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  jumar::abi::flush_data_cache(kExtent == CacheLine::SINGLE_CACHE_LINE ? tensor.GetPhyAddr() : nullptr);
}
template <class T, CacheLine kExtent, DcciDst kTarget>
JUMAR_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  jumar::abi::needs(JUMAR_HAS(cache_control), "dcciDst", "the form without it");
  jumar::abi::needs(kTarget != DcciDst::CACHELINE_ATOMIC || JUMAR_HAS(cache_control_v2), "CACHELINE_ATOMIC");
  if constexpr (kTarget != DcciDst::CACHELINE_UB) DataCacheCleanAndInvalid<T, kExtent>(tensor);
}
// UB is not cached, so only the whole-cache form has an effect.
template <class T, CacheLine kExtent, DcciDst kTarget>
JUMAR_INLINE void DataCacheCleanAndInvalid(const LocalTensor<T>&) {
  jumar::abi::needs(JUMAR_HAS(cache_control), "`DataCacheCleanAndInvalid` of a LocalTensor");
  jumar::abi::needs(kTarget != DcciDst::CACHELINE_ATOMIC || JUMAR_HAS(cache_control_v2), "CACHELINE_ATOMIC");
  if constexpr (kExtent == CacheLine::ENTIRE_DATA_CACHE && kTarget != DcciDst::CACHELINE_UB)
    jumar::abi::flush_data_cache(nullptr);
}

template <class T>
JUMAR_INLINE T ReadGmByPassDCache(const volatile T* address) {
  jumar::abi::needs(JUMAR_HAS(cache_control), "`ReadGmByPassDCache`");
  jumar::abi::needs(std::is_integral_v<T>, "`ReadGmByPassDCache` of this type",
                    "an integer of the same size");
  T value;
  jumar::abi::load_past_cache(&value, address, sizeof(T));
  return value;
}
template <class T>
JUMAR_INLINE void WriteGmByPassDCache(volatile T* address, T value) {
  jumar::abi::needs(JUMAR_HAS(cache_control), "`WriteGmByPassDCache`");
  jumar::abi::needs(std::is_integral_v<T>, "`WriteGmByPassDCache` of this type",
                    "an integer of the same size");
  jumar::abi::store_past_cache(address, &value, sizeof(T));
}

// Prefetches change only timing, and the model has no scalar caches to warm.
template <class Offset>
JUMAR_INLINE void DataCachePreload(const GlobalTensor<uint64_t>&, Offset) {
  jumar::listed_if(std::is_same_v<Offset, int16_t> || std::is_same_v<Offset, int64_t>,
                   "an offset of `DataCachePreload` that is not int16_t or int64_t");
}
JUMAR_INLINE void ICachePreLoad(int64_t length) {
  constexpr int64_t kCacheLength = g_coreType == AIC ? 16 : 8;  // in 2 KiB
  if (JUMAR_HAS(cache_control) && length >= kCacheLength)
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Warning,
                       "`ICachePreLoad` needs a length below %ld, the size of this core's cache in 2 KiB",
                       kCacheLength);
}
#define PRELOAD(lines) ::icache_preload(lines)
JUMAR_INLINE int64_t GetICachePreloadStatus() {
  jumar::abi::needs(JUMAR_HAS(cache_control), "`GetICachePreloadStatus`");
  return 0;
}

template <int kCount = 1>
JUMAR_INLINE void Nop() {
  jumar::abi::needs(JUMAR_HAS(nop), "`Nop`", "PipeBarrier<PIPE_ALL>");
  if constexpr (kCount > 0) jumar::abi::all_pipes_barrier();
}

enum class EngineType : int32_t { AIC = AIC, AIV = AIV };
template <EngineType kEngine, auto kFunction, class... Arguments>
JUMAR_INLINE void Async(Arguments... arguments) {
  jumar::listed_if(!JUMAR_HAS(coupled), "`Async`");
  if constexpr (g_coreType == static_cast<int32_t>(kEngine)) kFunction(arguments...);
}

}  // namespace AscendC
