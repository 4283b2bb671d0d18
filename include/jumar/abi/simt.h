// SIMT on dav-3510. A function's threads run at once, and all of them become one instruction of the vector
// pipe.
#pragma once

#include "jumar/abi/launch.h"
#include "jumar/abi/simt_numbers.h"

namespace jumar::abi::vector::simt {

inline constexpr int32_t kWarpSize = 32;

// Calls body(closure) once for each thread. They may outlive this call, and so get a copy of the closure.
JUMAR_ENTRY void run(Dim3 threads, void (*body)(void*), void* closure, size_t closure_bytes);
// For each of the function's parameters that is a pointer or a reference.
JUMAR_ENTRY void check_argument(const volatile void* address);
// One block of a kernel whose body is one thread's work.
JUMAR_ENTRY void run_block(const LaunchRequest& request);

enum class Variable : uint8_t { ThreadIndex, BlockSize, BlockIndex, GridSize };
JUMAR_ENTRY uint32_t coordinate(Variable variable, uint32_t axis);
JUMAR_ENTRY uint32_t lane();

// Threads meet where they come by the same path of calls. `line` stands in for that without line tables.
JUMAR_ENTRY void barrier(uint32_t line);
// Threads run one at a time, so a fence has no effect on values. It tells the checks what a flag may order.
enum class Scope : uint8_t { Block, Device };
JUMAR_ENTRY void fence(Scope scope, uint32_t line);

enum class Exchange : uint8_t { Ballot, Lane, Up, Down, Butterfly, Sum, Max, Min };

// `value` is a bit pattern.
JUMAR_ENTRY uint64_t exchange(Exchange kind, DataType type, uint64_t value, int32_t distance, int32_t width,
                              uint32_t line);
// Returns its argument, if that is a size that a tile of a cooperative group can have.
// It must also divide `parent`, unless that is 0.
JUMAR_ENTRY uint32_t tile_size(uint32_t asked, uint32_t parent);
// Returns its argument, if that names a lane of such a tile.
JUMAR_ENTRY uint32_t lane_mask(uint32_t mask, uint32_t tile);

// What a store to GM leaves in the data cache.
enum class Caching : uint8_t { Words, Line, Nothing };
JUMAR_ENTRY void store(volatile void* address, const void* value, size_t bytes, Caching caching);
JUMAR_ENTRY void load_uncached(void* value, const volatile void* address, size_t bytes);

// The chip's generic addresses have a window for UB, and above it one for the stack.
inline constexpr uint32_t kUbWindow = 0x80000, kStackWindow = 0x100000;
enum class Reach : uint8_t { Global, Unified, Local, Nothing };
JUMAR_ENTRY Reach reach_of(const void* pointer);
JUMAR_ENTRY uintptr_t ub_base();

}  // namespace jumar::abi::vector::simt
