#include "check/layout_origins.h"

#include <algorithm>
#include <cstdlib>

#include "machine/core.h"

namespace jumar::check {

using isa::kBlockBytes;
using isa::kFractalRows;

Origins::Fractals::Fractals(const machine::Core& core, Space space)
    : base_(core.base_of(space)), entries_(core.architecture().capacity(space) / isa::kFractalBytes) {}

void Origins::Fractals::erase(const isa::Region& region) {
  region.for_each_run([&](uintptr_t begin, uintptr_t end) {
    if (FractalOrigin* first = find(begin), *last = find(end - 1); first && last)
      std::fill(first, last + 1, FractalOrigin{});
  });
}

Origins::Origins(const machine::Core& core)
    : l1_base_(core.base_of(Space::L1)), l0a_(core, Space::L0A), l0b_(core, Space::L0B) {}

void Origins::note_l1_write(const isa::Region& region, WriteId id) {
  const auto replace = [id](WriteId, uint64_t, uint64_t) { return id; };
  region.for_each_run([&](uintptr_t begin, uintptr_t end) {
    l1_.update(cell_index(begin) * kBlockBytes, (cell_index(end - 1) + 1) * kBlockBytes, replace);
  });
}

const Product& Origins::product(uintptr_t address) const {
  static constexpr Product kUnknown;
  const auto found = l0c_.upper_bound(address);
  return found != l0c_.end() && found->second.begin <= address ? found->second.product : kUnknown;
}

void Origins::assign(const isa::Region& region, const Product& product) {
  region.for_each_run([&](uintptr_t begin, uintptr_t end) {
    auto next = l0c_.upper_bound(begin);
    if (next != l0c_.end() && next->second.begin < begin) l0c_.emplace_hint(next, begin, next->second);
    while (next != l0c_.end() && next->first < end) next = l0c_.erase(next);
    if (next != l0c_.end()) next->second.begin = std::max(next->second.begin, end);
    l0c_.insert_or_assign(next, end, Stretch{begin, product});
  });
}

void Origins::erase(const isa::Instruction& instruction) {
  for (const isa::Access& access : instruction.footprint) {
    if (!access.writes() || !access.in_bounds) continue;
    switch (access.place.space) {
      case Space::L1: note_l1_write(access.region, latest_ + 1); break;
      case Space::L0A: l0a_.erase(access.region); break;
      case Space::L0B: l0b_.erase(access.region); break;
      case Space::L0C: assign(access.region, {latest_ + 1}); break;
      default: break;
    }
  }
  ++latest_;
}

void Origins::lay_out(uintptr_t start, const CellWrite& write, const isa::Loop& matrices) {
  const size_t slot = write.id % kRemembered;
  if (slot >= recent_.size()) recent_.resize(slot + 1);
  recent_[slot] = {write, cell_index(start), int32_t(matrices.count),
                   int32_t(matrices.dst_step / kBlockBytes)};
}

const Origins::LaidOut& Origins::laid_out_by(WriteId id) const {
  static constexpr LaidOut kNothing{.matrices = 0};
  const size_t slot = id % kRemembered;
  return id != 0 && slot < recent_.size() && recent_[slot].write.id == id ? recent_[slot] : kNothing;
}

// Where a write's own cells overlap, the last matrix and the last column win.
[[gnu::always_inline]] inline Origins::Cell Origins::cell_at(uintptr_t address) const {
  const WriteId id = l1_.at(address - l1_base_);
  const auto& [write, first_cell, matrices, matrix_cells] = laid_out_by(id);
  const auto last_reaching = [](int32_t offset, int32_t step, int32_t count) {
    return count > 1 && step > 0 ? std::min(offset / step, count - 1) : count - 1;
  };
  const int32_t offset = cell_index(address) - first_cell;
  for (int32_t matrix = last_reaching(offset, matrix_cells, matrices); matrix >= 0; --matrix) {
    const int32_t within = offset - matrix * matrix_cells;
    const int32_t column = last_reaching(within, write.column_cells, write.cell_columns);
    const int32_t row = within - column * write.column_cells;
    if (column >= 0 && row >= 0 && row < write.rows) return {id, matrix, row, column};
  }
  return {id};
}

void Origins::record(const isa::NdToNzCopy& copy, diag::Site site) {
  erase(copy);
  const isa::NdToNzCopy::Shape& shape = copy.shape();
  // With any other step between rows, 16 cells in a row are not a fractal of the source.
  if (copy.ends().dst.space != Space::L1 || shape.dst_row_step != kBlockBytes) return;
  lay_out(copy.ends().dst.address,
          {latest_, site, int32_t(shape.rows), int32_t(copy.cell_columns()),
           int32_t(shape.dst_column_step / kBlockBytes)},
          shape.matrices);
}

void Origins::record(const isa::Fixpipe& fixpipe, diag::Site site) {
  erase(fixpipe);
  const abi::cube::Fixpipe& shape = fixpipe.shape();
  const int64_t width = fixpipe.dst_column_width();
  if (fixpipe.ends().dst.space != Space::L1 || shape.layout != abi::cube::Layout::Nz ||
      width != isa::fractal_columns(bits_of(shape.dst_type)))
    return;
  lay_out(fixpipe.ends().dst.address,
          {latest_, site, int32_t(shape.m), int32_t(shape.n / width), int32_t(shape.dst_stride / width)}, {});
}

[[gnu::always_inline]] inline FractalOrigin Origins::origin_of_square(uintptr_t start,
                                                                      const isa::FractalMoves& moves,
                                                                      int32_t width, diag::Site site) const {
  const Cell cell = cell_at(start);
  const CellWrite& source = laid_out_by(cell.write).write;
  FractalOrigin origin{cell.write,  source,
                       site,        cell.matrix,
                       cell.row,    cell.column * width,
                       source.rows, source.cell_columns * width};
  if (!moves.transpose) return origin;
  origin.transposed = true;
  std::swap(origin.across, origin.along);
  std::swap(origin.across_end, origin.along_end);
  for (int part = 1; part < moves.within.count; ++part) {
    const int row = cell.row + (moves.bits == 32 ? 0 : part * kFractalRows);
    const int column = cell.column + (moves.bits == 32 ? part : 0);
    const Cell found = cell_at(start + part * moves.within.src_step);
    if (row < source.rows && column < source.cell_columns && found.write == cell.write)
      origin.torn = origin.torn || found.row != row || found.column != column;
  }
  return origin;
}

void Origins::record(const isa::FractalLoad& load, diag::Site site) {
  const isa::Endpoints& ends = load.ends();
  if (ends.src.space != Space::L1 || (ends.dst.space != Space::L0A && ends.dst.space != Space::L0B))
    return erase(load);
  const isa::FractalMoves& moves = load.moves();
  Fractals& buffer = ends.dst.space == Space::L0A ? l0a_ : l0b_;
  const int32_t width = isa::fractal_columns(moves.bits);
  const isa::Loop line = moves.squares.all().empty() ? isa::Loop{} : moves.squares.all().front();
  const auto record_line = [&](int64_t to, int64_t from) {
    const uintptr_t target = ends.dst.address + moves.dst_offset + to;
    const uintptr_t source = ends.src.address + moves.src_offset + from;
    for (int64_t done = record_walk(buffer, target, source, line, moves, site); done < line.count; ++done) {
      FractalOrigin origin = origin_of_square(source + done * line.src_step, moves, width, site);
      for (int64_t part = 0; part < moves.within.count; ++part) {
        if (FractalOrigin* entry = buffer.find(target + done * line.dst_step + part * moves.within.dst_step))
          *entry = origin;
        if (moves.bits == 32)
          origin.along += isa::fractal_columns(32);
        else
          origin.across += kFractalRows;
      }
    }
  };
  moves.squares.for_each(record_line, 1);
}

// Most lines of fractals walk through one matrix, so each origin follows from the first. Returns how many
// did.
int64_t Origins::record_walk(Fractals& buffer, uintptr_t target, uintptr_t source, const isa::Loop& line,
                             const isa::FractalMoves& moves, diag::Site site) const {
  const Cell cell = cell_at(source);
  const auto& [write, first_cell, matrices, matrix_cells] = laid_out_by(cell.write);
  if (moves.within.count != 1 || matrices != 1 || write.column_cells < std::max(write.rows, 1) ||
      line.src_step < 0 || line.src_step % kBlockBytes != 0 ||
      cell_index(source) != first_cell + cell.column * write.column_cells + cell.row)
    return 0;
  const int32_t width = isa::fractal_columns(moves.bits);
  const FractalOrigin first = origin_of_square(source, moves, width, site);
  const auto [columns, rows] = std::div(line.src_step / kBlockBytes, int64_t{write.column_cells});
  const int32_t across = moves.transpose ? columns * width : rows,
                along = moves.transpose ? rows : columns * width;
  int64_t done = 0;
  for (; done < line.count; ++done, source += line.src_step, target += line.dst_step) {
    FractalOrigin* entry = buffer.find(target);
    if (!entry || cell.row + done * rows >= write.rows ||
        cell.column + done * columns >= write.cell_columns || l1_.at(source - l1_base_) != cell.write)
      break;
    *entry = first;
    entry->across += done * across;
    entry->along += done * along;
  }
  return done;
}

void Origins::record(const isa::Mmad& mmad, diag::Site site) {
  const Product product{++latest_, site, mmad.operands().c.address, int32_t(mmad.a_bands()),
                        int32_t(mmad.b_bands())};
  for (const isa::Access& access : mmad.footprint)
    if (access.writes() && access.in_bounds) assign(access.region, product);
}

}  // namespace jumar::check
