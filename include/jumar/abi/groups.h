// Cube groups: vector cores post the user's own messages to queues in GM, and cube cores serve them.
#pragma once

#include "jumar/abi/types.h"

namespace jumar::abi::groups {

enum class MessageState : uint8_t { FREE, VALID, QUIT, FAKE };

inline constexpr uint32_t kQueueDepth = 4;

// The queues' first messages lie side by side, then their second ones, and so on. Blocks are counted in
// vector cores, two for each cube core.
struct Group {
  uint8_t* messages = nullptr;
  uint32_t message_bytes = 0;
  uint8_t first_block = 0, blocks = 0, queues = 0;
};

// Checks the group, and the memory at the end of UB that the library takes for it.
JUMAR_ENTRY void create(const Group& group);
JUMAR_ENTRY void check_barrier(const void* workspace);

// For vector cores. A cube core skips them.
JUMAR_ENTRY void assign_queue(const Group& group, uint32_t queue);
JUMAR_ENTRY void* allocate_message(const Group& group, Pipe pipe);
// Only a VALID message has `contents`. Returns its place in the queue.
JUMAR_ENTRY uint16_t post(const Group& group, void* message, MessageState state, const void* contents,
                          Pipe pipe);
JUMAR_ENTRY bool is_served(const Group& group, uint16_t place, bool wait);

// For cube cores.
JUMAR_ENTRY bool serves(const Group& group);
// Null once each of the core's queues has quit.
JUMAR_ENTRY void* next_message(const Group& group);
// `expected` may be null.
JUMAR_ENTRY uint16_t free_message(const Group& group, void* message, const MessageState* expected);
JUMAR_ENTRY void skip_messages(const Group& group, uint32_t count);

}  // namespace jumar::abi::groups
