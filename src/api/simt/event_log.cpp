#include "api/simt/event_log.h"

#include "machine/launch.h"

namespace jumar::api::simt {

EventLog::EventLog(machine::Core& core)
    : core_(core),
      enabled_(core.launch().options().track_order && core.launch().options().find_dependences) {}

void EventLog::add_pieces(Event event) {
  if (events_.size() >= kBatch) flush();
  for (const uintptr_t end = event.address + event.bytes; event.address < end; event.address += event.bytes) {
    event.bytes = std::min(kPieceBytes, end - event.address);
    event.before = bytes_at(event.address, event.bytes);
    events_.push_back(event);
    ++unsettled_;
  }
}

void EventLog::flush(machine::PausedRead* paused) {
  settle();
  if (events_.empty()) return;
  for (machine::Observer* observer : core_.launch().observers())
    observer->on_thread_events(core_, {events_, paused});
  events_.clear();
}

}  // namespace jumar::api::simt
