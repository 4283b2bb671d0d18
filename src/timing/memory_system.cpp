#include "timing/memory_system.h"

#include <algorithm>
#include <bit>

#include "jumar/numbers/multiples.h"

namespace jumar::timing {
namespace {

constexpr uint64_t kSectorBytes = 128;
constexpr uint8_t kAllSectors = 0xF;
constexpr auto kBytesIn = [] {
  std::array<double, kAllSectors + 1> bytes{};
  for (unsigned sectors = 0; sectors <= kAllSectors; ++sectors)
    bytes[sectors] = std::popcount(sectors) * kSectorBytes;
  return bytes;
}();
constexpr uint64_t kSliceBytes = 16 << 10;
// Published times show a slow start on many cores, but no lasting cost for touching many pages.
constexpr uint32_t kColdPages = 6;

uintptr_t start_of_run(const isa::Region& region, uint64_t run) {
  uintptr_t start = 0;
  for (size_t axis = 0; axis + 1 < region.rank(); ++axis) {
    start += run % region.stride(axis).count * region.stride(axis).step;
    run /= region.stride(axis).count;
  }
  return region.contiguous() ? 0 : start + run * region.stride(region.rank() - 1).step;
}

}  // namespace

MemorySystem::MemorySystem(const arch::Soc& soc, const arch::Speeds& speeds)
    : speeds_(speeds),
      hbm_rate_(speeds.hbm_gbps * 1000 / soc.clock_mhz),
      // L2 is built in slices beside the cores, and runs at their clock.
      l2_rate_(speeds.l2_gbps * 1000 / arch::default_soc(soc.arch).clock_mhz * soc.cube_cores /
               arch::default_soc(soc.arch).cube_cores),
      fetch_bytes_(static_cast<uint64_t>(speeds.fetch_bytes)),
      capacity_((uint64_t{soc.l2_mebibytes} << 20) / kLineBytes) {}

MemorySystem::Page& MemorySystem::page_at(uint64_t index, uint32_t core) {
  auto& [known_index, page] = recent_pages_[index % recent_pages_.size()];
  if (!page || known_index != index) std::tie(known_index, page) = std::pair(index, &pages_[index]);
  if (!page->known_to[core] && pages_touched_[core]++ < kColdPages) ++demand_.walks;
  page->known_to[core] = true;
  return *page;
}

// The range is within one line.
uint8_t MemorySystem::sectors_of(uint64_t begin, uint64_t end, bool fetched) const {
  if (fetched && fetch_bytes_ == kLineBytes) return kAllSectors;
  return (2U << ((end - 1) % kLineBytes / kSectorBytes)) - (1U << (begin % kLineBytes / kSectorBytes));
}

// Makes the line the most recently used, and evicts another if L2 is full.
[[gnu::always_inline]] inline void MemorySystem::use(Line& line) {
  if (line.present && is_fresh(line)) return;
  if (!line.present) ++resident_;
  line.stamp = next_stamp_++;
  by_use_.push_back(&line);
  while (resident_ > capacity_ || by_use_.front()->stamp != next_stamp_ - by_use_.size()) {
    Line& oldest = *by_use_.front();
    if (oldest.stamp == next_stamp_ - by_use_.size()) {
      if (oldest.dirty) demand_.stored += kBytesIn[oldest.dirty];
      oldest = {};
      --resident_;
    }
    by_use_.pop_front();
  }
}

void MemorySystem::touch(Line& line, uint64_t begin, uint64_t end, const Traffic& traffic, uint32_t core,
                         double now) {
  const uint8_t sectors = sectors_of(begin, end, !traffic.write && !traffic.bypass_l2);
  const uint8_t missing = sectors & ~line.present;
  if (traffic.write && traffic.bypass_l2) {
    demand_.stored += kBytesIn[sectors];
  } else if (traffic.write) {
    use(line);
    line.present |= sectors;
    line.dirty |= sectors;
  } else if (!missing) {
    use(line);
    demand_.ready = std::max(demand_.ready, line.ready);
  } else {
    double bytes = kBytesIn[missing];
    if (traffic.bypass_l2) {
      if (traffic.region.run_bytes() < kLineBytes) bytes *= speeds_.uncached_cost;
      if (line.last_core != core && line.ready + speeds_.hbm_latency > now && line.ready > 0)
        bytes *= speeds_.same_line_cost;
    } else {
      use(line);
      line.present |= missing;
    }
    line.last_core = core;
    demand_.fetched += bytes;
    totals_.missed += end - begin;
    fetched_.push_back(&line);
  }
}

[[gnu::always_inline]] inline void MemorySystem::touch_run(uint64_t begin, uint64_t end,
                                                           const Traffic& traffic, uint32_t core,
                                                           double now) {
  for (uint64_t index = begin / kLineBytes; index * kLineBytes < end; ++index) {
    if (index / kLinesPerPage != demand_.page_index) {
      demand_.page_index = index / kLinesPerPage;
      demand_.page = &page_at(demand_.page_index, core);
    }
    Line& line = demand_.page->lines[index % kLinesPerPage];
    // Most reads find the whole line present and fresh, and change nothing.
    if (!traffic.write && line.present == kAllSectors && is_fresh(line)) {
      demand_.ready = std::max(demand_.ready, line.ready);
    } else {
      touch(line, std::max(begin, index * kLineBytes), std::min(end, (index + 1) * kLineBytes), traffic, core,
            now);
    }
  }
}

// Returns when both queues have taken it.
double MemorySystem::queue_demand(double l2_bytes, double waste, double now) {
  l2_free_ = std::max(l2_free_, now) + l2_bytes * waste / l2_rate_;
  double accepted = std::max<double>(l2_free_, demand_.ready);
  if (demand_.fetched + demand_.stored > 0) {
    const double load = demand_.fetched * waste + demand_.stored * speeds_.write_back_cost;
    hbm_free_ = std::max(hbm_free_, now) + load / hbm_rate_;
    accepted = std::max(accepted, hbm_free_);
  }
  for (Line* line : fetched_) line->ready = static_cast<float>(hbm_free_);
  totals_.hbm += demand_.fetched + demand_.stored;
  return accepted;
}

Slice MemorySystem::transfer(const Traffic& traffic, uintptr_t address, Cursor& cursor, uint32_t core,
                             double now) {
  const isa::Region& region = traffic.region;
  const uint64_t runs = region.run_count(), run_bytes = region.run_bytes();
  const int fetch_shift = std::countr_zero(fetch_bytes_);
  demand_ = {};
  fetched_.clear();
  Slice slice;
  uint64_t sector_bytes = 0, needed = 0, straddled = 0;
  const uint64_t unit = traffic.ideal ? 1 : kSectorBytes;
  // The rows of most matrices all lie alike within their lines, and are then counted together.
  const uint64_t pitch = region.stride(0).step;
  const bool alike = region.rank() == 1 && pitch % kLineBytes == 0 && run_bytes <= kSliceBytes;
  while (cursor.run < runs && sector_bytes < kSliceBytes) {
    const uint64_t length = std::min(run_bytes - cursor.byte, kSliceBytes),
                   moved = (length + unit - 1) & -unit;
    const uint64_t count = alike ? std::min<uint64_t>(runs - cursor.run, divide_up(kSliceBytes, moved)) : 1;
    const uint64_t begin = address + start_of_run(region, cursor.run) + cursor.byte, end = begin + length;
    for (uint64_t offset = 0, left = count; left > 0; offset += pitch, --left)
      touch_run(begin + offset, end + offset, traffic, core, now);
    const uint64_t fewest = (length + fetch_bytes_ - 1) >> fetch_shift;
    needed += count * fewest;
    straddled += count * (((end - 1) >> fetch_shift) - (begin >> fetch_shift) + 1 - fewest);
    sector_bytes += count * moved;
    slice.bytes += count * length;
    cursor.byte += length;
    if (cursor.byte == run_bytes) cursor = {cursor.run + count, 0};
  }
  if (!traffic.ideal) slice.waste += speeds_.straddle_cost * straddled / needed;

  slice.accepted = queue_demand(sector_bytes, slice.waste, now);
  if (demand_.walks > 0) {
    walker_free_ = std::max(walker_free_, now) + demand_.walks * speeds_.page_walk;
    slice.accepted += walker_free_ - now;
  }
  slice.latency = demand_.fetched > 0 || demand_.ready > now ? speeds_.hbm_latency : speeds_.l2_latency;

  (traffic.write ? totals_.written : totals_.read) += slice.bytes;
  return slice;
}

// Address translation is left out: the cost of a core's first load stands for it.
double MemorySystem::serve(const Shape& function, const Cost& cost, uint32_t core, double now) {
  demand_ = {};
  fetched_.clear();
  double bytes = 0;
  for (const Operand& operand : function.operands) {
    if (operand.space != Space::GM) continue;
    const Traffic traffic{.write = operand.writes()};
    operand.region.for_each_run(
        [&](uintptr_t begin, uintptr_t end) { touch_run(begin, end, traffic, core, now); });
    (traffic.write ? totals_.written : totals_.read) += operand.region.bytes();
    bytes += operand.region.bytes();
  }
  const double moved = bytes > 0 ? queue_demand(bytes, 1, now) : now;
  if (cost.atomics == 0) return moved;
  double& done = atomics_done_[function.simt.busiest_line];
  done = std::max(done, now) + cost.atomics;
  return std::max(moved, done);
}

}  // namespace jumar::timing
