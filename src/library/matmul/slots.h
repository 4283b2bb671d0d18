// A ring of equal buffers that one pipe fills and another reads, with the flags that keep the two apart.
// Every level of the schedule is one of these: two slots make a double buffer, more make a cache.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "machine/core.h"

namespace jumar::matmul {

// A flag that tells a writer when the last reader of a buffer has finished.
class ReleaseFlag {
 public:
  ReleaseFlag(Pipe writer, Pipe reader) : writer_(writer), reader_(reader) {}

  void release(machine::Core& core);
  // Makes the writer wait, if the flag is set.
  void reclaim(machine::Core& core);

 private:
  Pipe writer_, reader_;
  std::optional<uint32_t> id_;
  bool set_ = false;
};

class Slots {
 public:
  // Which job, and which block of it.
  using Key = std::array<int64_t, 3>;

  Slots(machine::Core& core, Space space, Pipe writer, Pipe reader)
      : core_(core), space_(space), writer_(writer), reader_(reader) {}

  // Lays out `count` slots from `offset`. The old ones must have been drained.
  void arrange(int64_t offset, int64_t count, int64_t slot_bytes);

  // The slot that holds `key`, ready for the reader. On a miss, fill(slot) replaces the oldest.
  template <class Fill>
  abi::Operand get(const Key& key, Fill&& fill) {
    if (enter(key)) return current();
    fill(current());
    core_.order(writer_, reader_);
    return current();
  }

  // Says that all reads of the current slot have been issued. Moving to another slot implies it.
  void leave();
  // Makes the writer wait for every read.
  void drain();

 private:
  struct Slot {
    ReleaseFlag free;
    std::optional<Key> key;
  };

  // Returns whether the slot already holds `key`.
  bool enter(const Key& key);
  abi::Operand current() const {
    return {.address = static_cast<uint64_t>(offset_ + *current_ * slot_bytes_), .space = space_};
  }

  machine::Core& core_;
  Space space_;
  Pipe writer_, reader_;
  int64_t offset_ = 0, slot_bytes_ = 0;
  std::vector<Slot> slots_;  // only the first count_ are in use; the rest keep their flag ids
  size_t count_ = 0, oldest_ = 0;
  std::optional<size_t> current_;
};

}  // namespace jumar::matmul
