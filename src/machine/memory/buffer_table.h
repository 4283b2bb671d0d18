// The on-chip allocations that one core has made in this block, whichever API made them.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "diag/site.h"
#include "jumar/abi/buffers.h"

namespace jumar::machine {

struct BufferInfo {
  diag::Site site;
  Space space = Space::UB;
  uint32_t offset = 0;
  uint32_t bytes = 0;
  bool hand_placed = false;  // the program chose its address
  bool has_pointer = false;  // the program has asked for a pointer into it
  int32_t tag = 0;           // SetUserTag's

  // For a queue's buffer: how far it has gone round, and the call that took it there.
  abi::QueueId queue = 0;
  abi::BufferState state = abi::BufferState::Allocated;
  diag::Site state_site;

  // For a buffer of a pool: the pool, and the Reset that ended the buffer, if the pool is the user's own.
  abi::PoolId pool = 0;
  diag::Site reset_site;

  // Tells apart the buffers that one line makes. Those of one queue are one.
  std::string name() const { return queue != 0 ? "queue " + std::to_string(queue) : std::to_string(offset); }
};

class BufferTable {
 public:
  // A call that makes the same buffer again gets the same id, so loops do not grow the table.
  abi::BufferId add(const BufferInfo& info) {
    const auto [entry, added] = ids_.try_emplace(
        {info.site, info.space, info.offset, info.bytes, info.queue, info.pool}, buffers_.size());
    if (added) buffers_.push_back(info);
    buffers_[entry->second].reset_site = {};
    return entry->second;
  }

  void end_pool(abi::PoolId pool, diag::Site reset) {
    for (BufferInfo& buffer : buffers_)
      if (buffer.pool == pool) buffer.reset_site = reset;
  }

  // An id that this core never gave out gets a blank entry.
  BufferInfo& operator[](abi::BufferId id) { return buffers_[id < buffers_.size() ? id : 0]; }
  const BufferInfo& operator[](abi::BufferId id) const { return buffers_[id < buffers_.size() ? id : 0]; }
  // Of the buffers that hold this byte, the one that reaches furthest; or 0.
  abi::BufferId longest_at(Space space, uint64_t offset) const {
    abi::BufferId found = 0;
    uint64_t end = offset;
    for (const BufferInfo& buffer : buffers_) {
      if (buffer.space != space || buffer.offset > offset || uint64_t{buffer.offset} + buffer.bytes <= end)
        continue;
      found = &buffer - buffers_.data();
      end = uint64_t{buffer.offset} + buffer.bytes;
    }
    return found;
  }
  const std::vector<BufferInfo>& all() const { return buffers_; }

 private:
  std::vector<BufferInfo> buffers_{1};
  std::map<std::tuple<diag::Site, Space, uint32_t, uint32_t, abi::QueueId, abi::PoolId>, abi::BufferId> ids_;
};

class Core;

// For a buffer that has a `reset_site`.
void report_use_after_reset(const Core& core, diag::Site use, const BufferInfo& buffer);

}  // namespace jumar::machine
