// L2 and HBM, which all cores share. Each is a queue with a fixed rate. Copies come to them in slices, in
// order of time, so that cores which copy together share the rate.
#pragma once

#include <bitset>
#include <deque>
#include <unordered_map>

#include "timing/costs.h"

namespace jumar::timing {

// How far a copy has come.
struct Cursor {
  uint64_t run = 0, byte = 0;
};

struct Slice {
  uint64_t bytes = 0;
  double waste = 1;     // the bytes moved for each that was asked for
  double accepted = 0;  // when the pipe may ask for more
  double latency = 0;   // from then until the data has arrived
};

struct MemoryTotals {
  double read = 0, written = 0;  // bytes that the cores asked for
  double missed = 0;             // of those read
  double hbm = 0;                // bytes that crossed to or from HBM
};

class MemorySystem {
 public:
  MemorySystem(const arch::Soc& soc, const arch::Speeds& speeds);

  // Moves the next slice and advances the cursor. Calls must come in order of `now`.
  Slice transfer(const Traffic& traffic, uintptr_t address, Cursor& cursor, uint32_t core, double now);

  // When L2 and HBM have served all that a SIMT function asks of them.
  double serve(const Shape& function, const Cost& cost, uint32_t core, double now);

  const MemoryTotals& totals() const { return totals_; }

 private:
  static constexpr uint64_t kLineBytes = 512, kLinesPerPage = 4096, kMostCores = 256;

  struct Line {
    float ready = 0;      // when HBM has taken the request that fills it
    uint32_t stamp = 0;   // its place in the order of use
    uint8_t present = 0;  // a bit for each 128 bytes
    uint8_t dirty = 0;
    uint16_t last_core = 0;
  };
  struct Page {
    std::array<Line, kLinesPerPage> lines;
    std::bitset<kMostCores> known_to;  // the cores that have translated its address
  };

  // What a slice asks of HBM.
  struct Demand {
    double fetched = 0, stored = 0;
    double walks = 0;
    float ready = 0;                   // of the lines that are already on their way
    uint64_t page_index = UINT64_MAX;  // where it has come to
    Page* page = nullptr;
  };

  Page& page_at(uint64_t index, uint32_t core);
  // Such a line is far from eviction, and need not move up at each use.
  bool is_fresh(const Line& line) const { return next_stamp_ - line.stamp < capacity_ / 4; }
  uint8_t sectors_of(uint64_t begin, uint64_t end, bool fetched) const;
  void touch(Line& line, uint64_t begin, uint64_t end, const Traffic& traffic, uint32_t core, double now);
  void use(Line& line);
  void touch_run(uint64_t begin, uint64_t end, const Traffic& traffic, uint32_t core, double now);
  double queue_demand(double l2_bytes, double waste, double now);

  const arch::Speeds& speeds_;
  double hbm_rate_, l2_rate_;
  uint64_t fetch_bytes_, capacity_;
  double hbm_free_ = 0, l2_free_ = 0, walker_free_ = 0;

  std::unordered_map<uint64_t, Page> pages_;
  std::array<std::pair<uint64_t, Page*>, 509> recent_pages_{};  // a prime, as allocations lie far apart
  // Least recently used first. An entry is stale once its line has been given a later stamp.
  std::deque<Line*> by_use_;
  uint32_t next_stamp_ = 1;
  uint64_t resident_ = 0;

  std::array<uint32_t, kMostCores> pages_touched_{};

  std::unordered_map<uintptr_t, double> atomics_done_;  // by line

  Demand demand_;
  std::vector<Line*> fetched_;
  MemoryTotals totals_;
};

}  // namespace jumar::timing
