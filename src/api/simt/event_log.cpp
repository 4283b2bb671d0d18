#include "api/simt/event_log.h"

#include "machine/launch.h"

namespace jumar::api::simt {

EventLog::EventLog(machine::Core& core)
    : core_(core),
      enabled_(core.launch().options().track_order && core.launch().options().find_dependences),
      events_(enabled_ ? kBatch : 0) {}

void EventLog::split_last() {
  Event piece = events_[--count_];
  events_.resize(std::max(events_.size(), count_ + piece.bytes / kPieceBytes + 1));
  for (const uintptr_t end = piece.address + piece.bytes; piece.address < end; piece.address += piece.bytes) {
    piece.bytes = std::min(kPieceBytes, end - piece.address);
    piece.before = bytes_at(piece.address, piece.bytes);
    events_[count_++] = piece;
    ++unsettled_;
  }
}

void EventLog::flush(machine::PausedRead* paused) {
  settle();
  if (count_ == 0) return;
  for (machine::Observer* observer : core_.launch().observers())
    observer->on_thread_events(core_, {std::span(events_).first(count_), paused});
  count_ = 0;
}

}  // namespace jumar::api::simt
