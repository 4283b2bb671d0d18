// How a block's on-chip memory is shared out: static arrays first, then the TPipe and its pools.
#pragma once

#include "jumar/abi/buffers.h"
#include "machine/core.h"

namespace jumar::api {

uint32_t place_static_array(machine::Core& core, Space space, size_t bytes, size_t alignment);
uint32_t dynamic_ub_offset(machine::Core& core);
// Whether the buffer is only what happened to be free, which a call has borrowed as scratch.
bool is_unreserved(machine::Core& core, abi::BufferId id);

// What the TPipe has not given out.
uint32_t free_bytes(machine::Core& core, Space space);

// Reports an allocation that ends past its buffer.
void check_capacity(machine::Core& core, Space space, uint64_t end);

// In the block state: the registered Matmul objects take the cross-core flags below this, two for each.
struct MatmulFlags {
  uint32_t count = 0;
};

// Waits for every pipe, on behalf of a call that does so inside.
inline void library_barrier(machine::Core& core) {
  core.fence({.kind = isa::FenceKind::BarrierAll, .origin = isa::FenceOrigin::Library});
}

// Reports the tensors that a pool's queues never got back, and frees them. The TPipe's end is that of all
// queues.
void close_queues(machine::Core& core, abi::PoolId pool);
// Whether the block has set up a queue. A TBuf is none.
bool has_queues(machine::Core& core);
// A queue holds the lowest free id of an event from its set to its wait. Returns the id as a bit, or 0.
uint8_t hold_event_id(machine::Core& core, Pipe from, Pipe to);
void drop_event_id(machine::Core& core, Pipe from, Pipe to, uint8_t bit);
// Frees the event ids that the TPipe handed out.
void forget_event_ids(machine::Core& core);
// After a Reset, they need no ReleaseEventID.
void forgive_event_ids(machine::Core& core);
// On a cube core a TPipe sets flags 0 to 2 of M_MTE1 when it starts, and waits for them when it ends.
void hold_pipe_flags(machine::Core& core, bool hold);

}  // namespace jumar::api
