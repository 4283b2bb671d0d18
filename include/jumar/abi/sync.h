// Entry points for synchronisation, within a core and across cores, and for the scalar data cache.
#pragma once

#include "jumar/abi/types.h"

namespace jumar::abi {

JUMAR_ENTRY void set_flag(Pipe from, Pipe to, int32_t id);
JUMAR_ENTRY void wait_flag(Pipe from, Pipe to, int32_t id);
JUMAR_ENTRY void pipe_barrier(Pipe pipe);
JUMAR_ENTRY void all_pipes_barrier();

// The lowest free id of an event; `keep` reserves it.
JUMAR_ENTRY int32_t take_event_id(Pipe from, Pipe to, bool keep);
JUMAR_ENTRY void release_event_id(Pipe from, Pipe to, int32_t id);

// A lock that is not `blocking` holds its pipe up for nothing. Only the C API may use the last four ids.
JUMAR_ENTRY void lock_mutex(Pipe pipe, uint32_t id, bool blocking = true, bool of_c_api = false);
JUMAR_ENTRY void unlock_mutex(Pipe pipe, uint32_t id, bool blocking = true, bool of_c_api = false);
JUMAR_ENTRY uint32_t take_mutex_id();
JUMAR_ENTRY void release_mutex_id(uint32_t id);

JUMAR_ENTRY void cross_core_set(uint32_t mode, Pipe pipe, uint32_t id);
JUMAR_ENTRY void cross_core_wait(uint32_t mode, Pipe pipe, uint32_t id);

// The hardware barrier. Pipe::S stands for all pipes.
JUMAR_ENTRY void sync_all(bool vector_cores_only, Pipe trigger, Pipe wait);

// The forms that synchronise through a workspace in GM. They build their words in `scratch`, in UB.
JUMAR_ENTRY void sync_all_through_gm(bool vector_cores_only, const Operand& workspace, const Operand& scratch,
                                     int32_t cores);
JUMAR_ENTRY void mailbox_set(const Operand& workspace, const Operand& scratch, int32_t block, int32_t event);
JUMAR_ENTRY void mailbox_wait(const Operand& workspace, const Operand& scratch, int32_t block, int32_t event);
JUMAR_ENTRY void begin_block_chain(const Operand& workspace, const Operand& scratch);
JUMAR_ENTRY void wait_for_previous_block(const Operand& workspace, const Operand& scratch);
JUMAR_ENTRY void notify_next_block(const Operand& workspace, const Operand& scratch);
JUMAR_ENTRY void group_arrive(const Operand& workspace, uint32_t index, uint32_t arrivers, uint32_t waiters);
JUMAR_ENTRY void group_wait(const Operand& workspace, uint32_t index, uint32_t arrivers, uint32_t waiters);

// SetNextTaskStart or WaitPreTaskEnd.
JUMAR_ENTRY void mark_task_boundary(bool next_starts);
// No later instruction starts before the scalar unit has finished its accesses to UB.
JUMAR_ENTRY void finish_scalar_accesses();
// Reports a question about sub-blocks on a chip that has none.
JUMAR_ENTRY void lacks_sub_blocks(const char* api);

// Null stands for the whole cache.
JUMAR_ENTRY void flush_data_cache(const volatile void* line);
JUMAR_ENTRY void load_past_cache(void* value, const volatile void* address, size_t bytes);
JUMAR_ENTRY void store_past_cache(volatile void* address, const void* value, size_t bytes);

// Resets the mode registers that InitSocState resets.
JUMAR_ENTRY void reset_modes();

}  // namespace jumar::abi
