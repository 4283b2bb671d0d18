#include "check/thread_waits.h"

namespace jumar::check {

void WarpWaits::note_read(const machine::ThreadEvent& read, bool waits, uint64_t steps,
                          const ThreadOrder& order, ThreadHistory& history) {
  const uint32_t lane = 1U << read.thread % kWarpSize;
  if (read.site != site_ || read.thread / kWarpSize != warp_ || (lanes_ & lane) != 0) end_step();
  site_ = read.site;
  warp_ = read.thread / kWarpSize;
  lanes_ |= lane;
  Line& line = lines_[read.site];
  if (!line.reached[read.thread]) {
    line.wrote_first[read.thread] = history.has_written(read, order);
    line.arrivals.resize(std::max<size_t>(line.arrivals.size(), (warp_ + 1) * size_t{kWarpSize}));
    line.arrivals[read.thread] = steps;
  }
  line.reached[read.thread] = true;
  const auto write = waits && !suspect_ ? history.last_write(read.address, read.bytes) : std::nullopt;
  if (write && write->origin->agent == order.agent() &&
      write->thread / kWarpSize == read.thread / kWarpSize &&
      !order.knows(read.thread, *write->origin, write->thread))
    suspect_ = {read.site, write->origin->site, read.thread, write->thread,
                steps != 0 && line.arrivals[write->thread] == line.arrivals[read.thread]};
  if (read.value != read.before) end_step();
}

// A writer that reads in step with the waiter has rejoined it.
void WarpWaits::end_step() {
  if (suspect_ && (lanes_ >> suspect_->writer % kWarpSize & 1) == 0)
    lines_[site_].by_writer.try_emplace(suspect_->writer, *suspect_);
  suspect_.reset();
  lanes_ = 0;
}

std::vector<WaitInWarp> WarpWaits::found() {
  end_step();
  std::vector<WaitInWarp> waits;
  for (const auto& [site, line] : lines_) {
    std::optional<WaitInWarp> worst;
    for (const auto& [writer, wait] : line.by_writer)
      if (!line.wrote_first[writer] && (!worst || wait.wait_together > worst->wait_together)) worst = wait;
    if (worst) waits.push_back(*worst);
  }
  return waits;
}

}  // namespace jumar::check
