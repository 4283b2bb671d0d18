// What a kernel may ask of the core that runs it.
#pragma once

#include "jumar/abi/types.h"

namespace jumar::abi {

struct CoreIdentity {
  uint32_t block;  // shared by the cores of one MIX group
  uint32_t blocks;
  uint32_t sub_block;   // which vector core of the group; 0 on the cube core
  uint32_t sub_blocks;  // cores of this kind in the group
  CoreKind kind;
};

JUMAR_ENTRY CoreIdentity identity();

// The core's number among the chip's, and the top of its scalar unit's stack.
JUMAR_ENTRY uint32_t physical_core();
JUMAR_ENTRY uintptr_t stack_base();

// Turns an offset into the current core's buffer into a host address. Real pointers pass through.
JUMAR_ENTRY void* on_chip_address(Space space, uint64_t address);

// The buffer that a pointer leads into; `fallback` for a plain offset.
JUMAR_ENTRY Space space_of(const volatile void* pointer, Space fallback);

// Storage for an array declared with an on-chip qualifier. One key gets one place for the whole block.
JUMAR_ENTRY void* on_chip_array(Space space, const void* key, size_t bytes, size_t alignment);

// The start of the launch's dynamic UB, for `extern __ubuf__ T x[]`.
JUMAR_ENTRY void* dynamic_ub();

// Memory private to the core until the block ends, for `__BLOCK_LOCAL__` variables and the like. It
// starts as a copy of `initial`, or as zeros.
JUMAR_ENTRY void* block_local(const void* key, size_t bytes, const void* initial = nullptr);

// What the tile compiler's kernels say of their programs; see machine/order/programs.h.
namespace programs {
JUMAR_ENTRY void begin(int32_t program);
JUMAR_ENTRY void set_workspace(const volatile void* workspace);
// Around a plain load and store that stand for an atomic.
JUMAR_ENTRY void begin_atomic(const volatile void* word);
JUMAR_ENTRY void end_atomic(bool result_is_used);
JUMAR_ENTRY void after_volatile_load();
}  // namespace programs
// Exported kernels must build without Jumar, so they know it only by this name.
#define ASCEND_TILE_OBSERVER jumar::abi::programs

// Reports a finding at the user's call and goes on. `format` is printf's.
JUMAR_ENTRY void report(FindingKind kind, Severity severity, const char* format, ...)
    __attribute__((format(printf, 3, 4)));

// Names something that Jumar lacks, and ends the launch.
[[noreturn]] JUMAR_ENTRY void unsupported(const char* what);

// Names something that the chosen chip lacks, and ends the launch. `instead` may be null.
[[noreturn]] JUMAR_ENTRY void not_on_this_chip(const char* what, const char* instead);
JUMAR_INLINE constexpr void needs(bool feature, const char* what, const char* instead = nullptr) {
  if (!feature) not_on_this_chip(what, instead);
}

// Warnings for what the manual does not list; see jumar/core/listed.h.
JUMAR_ENTRY void report_unlisted(const char* what);
JUMAR_ENTRY void report_unlisted_kernel_type();
JUMAR_ENTRY void check_listed(const char* entry, const char* api, DataType type);

// The UB that is left beside the cache of SIMT threads, if the kernel has any.
JUMAR_ENTRY uint32_t runtime_ub_bytes();

// The driver infers a kernel's type from the entry points that it can reach: those in abi::vector
// mean vector work, those in abi::cube mean cube work. These two do nothing else.
namespace vector {
JUMAR_ENTRY void mark();
}
namespace cube {
JUMAR_ENTRY void mark();
}

}  // namespace jumar::abi
