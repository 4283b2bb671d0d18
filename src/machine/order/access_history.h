// For each byte of one memory: its last write, and each pipe's last read since. That is all that a later
// access can depend on directly, so the history is bounded by the memory's size, not by the run's length.
#pragma once

#include <vector>

#include "machine/memory/shadow_map.h"
#include "machine/order/conflicts.h"

namespace jumar::machine {

class AccessHistory {
 public:
  explicit AccessHistory(uintptr_t base) : base_(base) {}

  // Remembers the search's access, and gives it the conflicts.
  void record(const isa::Region& region, ConflictSearch& search);
  // Only remembers.
  void enter(const PastAccess& access, const isa::Region& region);

  // Calls visit(write, begin, end) for each stretch of bytes that has one, and remembers any replacement.
  template <class Visit>
  void for_each_write(const isa::Region& region, Visit visit, const PastAccess* replacement = nullptr) {
    const uint32_t fresh = replacement ? cell_for(*replacement) : 0;
    auto change = [&](uint32_t cell, uint64_t begin, uint64_t end) {
      if (cell != 0) visit(cells_[cell].write, base_ + begin, base_ + end);
      return replacement ? fresh : cell;
    };
    region.for_each_run(
        [&](uintptr_t begin, uintptr_t end) { bytes_.update(begin - base_, end - base_, change); });
  }

  // Calls visit(access, region) for all that it remembers of the first `bytes` bytes.
  template <class Visit>
  void for_each_access(uint64_t bytes, const Visit& visit) {
    uint32_t last = 0;
    uint64_t start = 0;
    auto extend = [&](uint32_t cell, uint64_t begin, uint64_t) {
      if (cell == last) return cell;
      const isa::Region stretch(base_ + start, begin - start);
      if (cells_[last].write.name) visit(cells_[last].write, stretch);
      for (const PastAccess& access : cells_[last].shared) visit(access, stretch);
      start = begin;
      return last = cell;
    };
    bytes_.update(0, bytes, extend);
    extend(0, bytes, bytes);
  }

  bool is_unread(uintptr_t address) const {
    const Cell& cell = cells_[bytes_.at(address - base_)];
    return cell.write.name && cell.shared.empty();
  }

  size_t cell_count() const { return cells_.size(); }

 private:
  // The history that a set of bytes has in common.
  struct Cell {
    PastAccess write;
    std::vector<PastAccess> shared;  // reads and atomics, which do not displace one another
    uint64_t visit = 0;              // the record() call that last met this cell
    uint32_t successor = 0;          // what that call turns it into
    uint32_t met = 0;                // and its entry in met_
  };
  struct Met {
    uint32_t cell;
    uint64_t begin, end, low, high;  // as in Conflict
  };

  uint32_t successor_of(uint32_t cell, const PastAccess& access);
  uint32_t cell_for(const PastAccess& write);
  uint32_t new_cell();
  void collect_garbage();

  uintptr_t base_;
  ShadowMap bytes_;  // values are indices into cells_
  std::vector<Cell> cells_{1};
  std::vector<uint32_t> free_cells_;
  static constexpr size_t kSpareCells = 32;
  size_t collect_at_ = kSpareCells;
  uint64_t visit_ = 0;
  std::vector<Met> met_;
};

}  // namespace jumar::machine
