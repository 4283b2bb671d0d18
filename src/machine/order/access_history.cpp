#include "machine/order/access_history.h"

namespace jumar::machine {

using isa::AccessKind;

void AccessHistory::enter(const PastAccess& access, const isa::Region& region) {
  if (free_cells_.empty() && cells_.size() >= collect_at_) collect_garbage();
  ++visit_;
  met_.clear();
  const auto meet = [&](uint32_t cell, uint64_t begin, uint64_t end) __attribute__((noinline)) {
    const uint32_t successor = successor_of(cell, access);
    cells_[cell].visit = visit_;
    cells_[cell].successor = successor;
    cells_[cell].met = met_.size();
    met_.push_back({cell, begin, end, begin, end});
    return successor;
  };
  auto change = [&](uint32_t cell, uint64_t begin, uint64_t end) __attribute__((always_inline)) {
    const Cell& known = cells_[cell];
    if (known.visit != visit_) return meet(cell, begin, end);
    if (Met& met = met_[known.met]; met.cell == cell) {
      if (met.end == begin) met.end = end;
      met.low = std::min(met.low, begin);
      met.high = std::max(met.high, end);
    }
    return known.successor;
  };
  region.for_each_run(
      [&](uintptr_t begin, uintptr_t end) { bytes_.update(begin - base_, end - base_, change); });
}

void AccessHistory::record(const isa::Region& region, ConflictSearch& search) {
  const PastAccess& access = search.access();
  enter(access, region);
  for (const Met& met : met_) {
    const Cell& cell = cells_[met.cell];
    // To follow a read is to follow the write that it read, so one missing fence makes one finding.
    const bool behind_a_read = access.displaces_all() && cell.write.pipe != Pipe::S &&
                               std::ranges::any_of(cell.shared, &PastAccess::is_ordinary_read);
    const auto add = [&](const PastAccess& earlier) {
      search.add(earlier, base_ + met.begin, base_ + met.end, base_ + met.low, base_ + met.high,
                 {cell.write.core, cell.write.sequence});
    };
    if (!behind_a_read) add(cell.write);
    for (const PastAccess& earlier : cell.shared)
      if (access.kind != AccessKind::Read || earlier.kind != AccessKind::Read) add(earlier);
  }
}

uint32_t AccessHistory::successor_of(uint32_t cell, const PastAccess& access) {
  if (access.displaces_all() && !met_.empty()) return cells_[met_.front().cell].successor;
  const uint32_t index = new_cell();
  Cell& next = cells_[index];
  // Runs may overlap, and so meet the new cell.
  next.visit = visit_;
  next.successor = index;
  next.met = 0;
  next.shared.clear();
  next.write = access.displaces_all() ? access : cells_[cell].write;
  if (access.displaces_all()) return index;
  // An access stands for its pipe's earlier ones of that kind, but not for those of an earlier block, which
  // shared the core by chance. The last of these is kept too.
  const std::vector<PastAccess>& shared = cells_[cell].shared;
  const auto is_alike = [&](const PastAccess& earlier) {
    return earlier.core == access.core && earlier.pipe == access.pipe && earlier.kind == access.kind &&
           earlier.atomic == access.atomic &&
           (earlier.path == ScalarPath::LineFill) == (access.path == ScalarPath::LineFill);
  };
  const PastAccess* of_earlier_block = nullptr;
  for (const PastAccess& earlier : shared) {
    if (!is_alike(earlier)) {
      next.shared.push_back(earlier);
    } else if (!earlier.shares_block_with(access)) {
      of_earlier_block = &earlier;
    }
  }
  if (of_earlier_block) next.shared.push_back(*of_earlier_block);
  next.shared.push_back(access);
  return index;
}

uint32_t AccessHistory::cell_for(const PastAccess& write) {
  if (free_cells_.empty() && cells_.size() >= collect_at_) collect_garbage();
  const uint32_t index = new_cell();
  cells_[index] = {write};
  return index;
}

uint32_t AccessHistory::new_cell() {
  if (free_cells_.empty()) {
    cells_.emplace_back();
    return cells_.size() - 1;
  }
  const uint32_t index = free_cells_.back();
  free_cells_.pop_back();
  return index;
}

void AccessHistory::collect_garbage() {
  std::vector<bool> live(cells_.size());
  bytes_.for_each_value([&](uint32_t cell) { live[cell] = true; });
  for (uint32_t cell = 1; cell < cells_.size(); ++cell)
    if (!live[cell]) free_cells_.push_back(cell);
  // Leave room in proportion to the cost of a collection.
  collect_at_ = 2 * (cells_.size() - free_cells_.size()) + bytes_.node_count() + kSpareCells;
}

}  // namespace jumar::machine
