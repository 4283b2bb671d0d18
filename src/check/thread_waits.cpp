#include "check/thread_waits.h"

namespace jumar::check {

void WarpWaits::note_read(const machine::ThreadEvent& read, bool waits, const ThreadOrder& order,
                          ThreadHistory& history) {
  Line& line = lines_[read.site];
  if (!line.reached[read.thread]) line.wrote_first[read.thread] = history.has_written(read, order);
  line.reached[read.thread] = true;
  const auto write = waits ? history.last_write(read.address, read.bytes) : std::nullopt;
  if (write && write->origin->agent == order.agent() &&
      write->thread / kWarpSize == read.thread / kWarpSize &&
      !order.knows(read.thread, *write->origin, write->thread))
    line.by_writer.try_emplace(write->thread,
                               WaitInWarp{read.site, write->origin->site, read.thread, write->thread});
}

std::vector<WaitInWarp> WarpWaits::found() const {
  std::vector<WaitInWarp> waits;
  for (const auto& [site, line] : lines_) {
    for (const auto& [writer, wait] : line.by_writer) {
      if (line.wrote_first[writer]) continue;
      waits.push_back(wait);
      break;
    }
  }
  return waits;
}

}  // namespace jumar::check
