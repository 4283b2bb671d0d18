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

  // Whether anything listens. If not, the other calls do nothing.
  bool enabled() const { return enabled_; }

  void add(const Event& event) {
    if (!enabled_) return;
    settle();
    append(event);
  }
  // For a store or an atomic that is about to happen. Its value is read at the next call.
  [[gnu::always_inline]] void add_write(const Event& event) {
    if (event.bytes > kPieceBytes) return add_pieces(event);
    append(event).before = bytes_at(event.address, event.bytes);
    unsettled_ = 1;
  }
  // Call it before anything else can write.
  [[gnu::always_inline]] void settle() {
    for (; unsettled_ != 0; --unsettled_) {
      Event& write = events_[events_.size() - unsettled_];
      write.value = bytes_at(write.address, write.bytes);
    }
  }
  // Null if it has been told already.
  Event* last() { return events_.empty() ? nullptr : &events_.back(); }
  void flush(machine::PausedRead* paused = nullptr);

  // Up to 8 of them.
  [[gnu::always_inline]] static uint64_t bytes_at(uintptr_t address, size_t bytes) {
    uint64_t value = 0;
    const auto* from = reinterpret_cast<const void*>(address);
    // A fixed length compiles to one load.
    if (bytes == 4) return *static_cast<const Unaligned<uint32_t>*>(from);
    if (bytes == 2) return *static_cast<const Unaligned<uint16_t>*>(from);
    std::memcpy(&value, from, std::min(bytes, kPieceBytes));
    return value;
  }

 private:
  template <class T>
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = T;
  static constexpr size_t kPieceBytes = 8, kBatch = 256;

  [[gnu::always_inline]] Event& append(const Event& event) {
    if (events_.size() >= kBatch) flush();
    return events_.emplace_back(event);
  }
  void add_pieces(Event event);

  machine::Core& core_;
  bool enabled_;
  std::vector<Event> events_;
  size_t unsettled_ = 0;  // the last so many events
};

}  // namespace jumar::api::simt
