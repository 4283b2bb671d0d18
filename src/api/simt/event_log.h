// Gathers what the threads of one function do, and tells the observers in batches.
#pragma once

#include <cstring>

#include "api/simt/spans.h"
#include "machine/thread_events.h"

namespace jumar::api::simt {

class EventLog {
 public:
  using Event = machine::ThreadEvent;

  explicit EventLog(machine::Core& core);

  // Whether anything listens.
  bool enabled() const { return enabled_; }
  void disable() {
    enabled_ = false;
    count_ = unsettled_ = 0;
  }

  void add(const Event& event) {
    if (!enabled_) return;
    settle();
    append() = event;
  }
  // For the caller to fill in. The log must be enabled and settled.
  [[gnu::always_inline]] Event& append() {
    if (count_ >= kBatch) flush();
    return events_[count_++];
  }
  // The last event is a store or an atomic that is about to happen. settle() then reads its value.
  [[gnu::always_inline]] void await_value() {
    Event& write = events_[count_ - 1];
    if (write.bytes > kPieceBytes) return split_last();
    write.before = bytes_at(write.address, write.bytes);
    unsettled_ = 1;
  }
  // Call it before anything else can write.
  [[gnu::always_inline]] void settle() {
    for (; unsettled_ != 0; --unsettled_) {
      Event& write = events_[count_ - unsettled_];
      write.value = bytes_at(write.address, write.bytes);
    }
  }
  // Null if it has been told already.
  Event* last() { return count_ == 0 ? nullptr : &events_[count_ - 1]; }
  void flush(machine::PausedRead* paused = nullptr);

  // Up to 8 of them.
  [[gnu::always_inline]] static uint64_t bytes_at(uintptr_t address, size_t bytes) {
    uint64_t value = 0;
    const auto* from = reinterpret_cast<const void*>(address);
    // A fixed length compiles to one load.
    if (bytes == 4) return *static_cast<const Unaligned<uint32_t>*>(from);
    if (bytes == 2) return *static_cast<const Unaligned<uint16_t>*>(from);
    if (bytes == 1) return *static_cast<const uint8_t*>(from);
    std::memcpy(&value, from, std::min(bytes, kPieceBytes));
    return value;
  }

 private:
  template <class T>
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = T;
  static constexpr size_t kPieceBytes = 8, kBatch = 128;

  void split_last();

  machine::Core& core_;
  bool enabled_;
  std::vector<Event> events_;
  size_t count_ = 0;
  size_t unsettled_ = 0;  // the last so many events
};

}  // namespace jumar::api::simt
