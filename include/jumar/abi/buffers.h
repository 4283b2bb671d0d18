// Entry points for on-chip allocation: TPipe, buffer pools, queues and hand-placed tensors.
#pragma once

#include "jumar/abi/types.h"

namespace jumar::abi {

using PoolId = uint32_t;   // 0 is the TPipe itself
using QueueId = uint32_t;  // 0 is a queue that InitBuffer has not seen

struct Buffer {
  BufferId id = 0;
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

// The pipe that fills a queue's buffers, and the one that uses them.
struct Route {
  Pipe producer = Pipe::S;
  Pipe consumer = Pipe::S;
};

enum class BufferState : uint8_t { Free, Allocated, Enqueued, Dequeued };

struct QueueStatus {
  uint32_t enqueued = 0;
  uint32_t idle = 0;
};

JUMAR_ENTRY void open_pipe(void* pipe);
JUMAR_ENTRY void close_pipe(const void* pipe, bool with_barrier);
JUMAR_ENTRY void* current_pipe();

// `shared`, if not 0, is the pool whose memory the new one reuses.
JUMAR_ENTRY PoolId make_pool(PoolId parent, Space space, uint32_t bytes, uint32_t buffer_limit,
                             PoolId shared);
JUMAR_ENTRY uint32_t pool_start(PoolId pool);
// Waits for all work on the pool's buffers, and gives out its memory afresh. Its queues stay usable.
JUMAR_ENTRY void reset_pool(PoolId pool);
// The same for a pool of the user's own class, whose buffers end with it.
JUMAR_ENTRY void reset_custom_pool(PoolId pool);
// Reports a buffer that such a Reset has ended.
JUMAR_ENTRY void check_not_reset(BufferId buffer);
// Announces a queue's or a TBuf's buffer whose address the program chose, within a pool or the TPipe.
JUMAR_ENTRY void place_in_pool(PoolId pool, Space space, uint32_t offset, uint32_t bytes);
// Where a TPipe puts buffers. The vector cores of a group share the top of L1: each takes a part of its own
// there, or both take the same.
enum class Placement : uint8_t { Next, OwnPartOfTop, SamePartOfTop };
// Takes `count` buffers in a row, each rounded up to 32 bytes, and returns the offset of the first.
JUMAR_ENTRY uint32_t reserve(PoolId pool, Space space, uint32_t count, uint32_t bytes, Placement placement);
// Announces buffers of a TSCM queue that UB fills.
JUMAR_ENTRY void count_shared_buffers(uint32_t count);
// All of the buffer that the TPipe has not given out: scratch space for the library.
JUMAR_ENTRY Buffer unreserved(Space space);

// A tensor that the program placed itself; one in memory that is reserved; and one that must also fit.
JUMAR_ENTRY BufferId place_buffer(Space space, uint32_t offset, uint32_t bytes);
JUMAR_ENTRY BufferId allocate_buffer(Space space, uint32_t offset, uint32_t bytes, PoolId pool = 0);
JUMAR_ENTRY BufferId take_buffer(Space space, uint32_t offset, uint32_t bytes);

// Announces a LocalMemAllocator, and returns the offset that it starts at.
JUMAR_ENTRY uint32_t open_allocator(Space space);

// A depth of 0 sets no limit. `position` is the TPosition.
JUMAR_ENTRY QueueId make_queue(PoolId pool, Space space, uint8_t position, Route route, uint32_t depth);
JUMAR_ENTRY void add_to_queue(QueueId queue, uint32_t offset, uint32_t bytes);
JUMAR_ENTRY Buffer alloc_from_queue(QueueId queue);
JUMAR_ENTRY bool enqueue(QueueId queue, BufferId buffer, Route route);
// The oldest enqueued buffer, or `wanted` if that is not 0.
JUMAR_ENTRY Buffer dequeue(QueueId queue, BufferId wanted);
// The DeQue that names positions.
JUMAR_ENTRY Buffer dequeue_on(QueueId queue, Route route);
JUMAR_ENTRY void free_to_queue(QueueId queue, BufferId buffer);
JUMAR_ENTRY void free_queue_events(QueueId queue);
JUMAR_ENTRY QueueStatus queue_status(QueueId queue);
JUMAR_ENTRY BufferState buffer_state(BufferId buffer);
JUMAR_ENTRY int32_t buffer_tag(BufferId buffer);
JUMAR_ENTRY void set_buffer_tag(BufferId buffer, int32_t tag);

// As on_chip_address, for an address that a tensor in `buffer` gives.
JUMAR_ENTRY void* tensor_address(Space space, uint32_t address, BufferId buffer);

// LocalTensor's Print and ToFile. Like a dump, they wait for the pipes but order nothing.
JUMAR_ENTRY void print_tensor(const Operand& tensor, DataType type, uint32_t count);
JUMAR_ENTRY bool save_tensor(const Operand& tensor, const char* path);

// The scalar unit is about to use an element that its tensor, of `size` elements in `buffer`, does not have.
JUMAR_ENTRY void outside_tensor(const void* element, BufferId buffer, int32_t index, uint32_t size);

}  // namespace jumar::abi
