#include "check/layout_origins.h"

#include <algorithm>

#include "machine/core.h"

namespace jumar::check {

using isa::kBlockBytes;
using isa::kFractalRows;

template <class Entry, int64_t Unit>
Origins::Shadow<Entry, Unit>::Shadow(const machine::Core& core, Space space)
    : base_(core.base_of(space)), entries_(core.architecture().capacity(space) / Unit) {}

template <class Entry, int64_t Unit>
const Entry& Origins::Shadow<Entry, Unit>::at(uintptr_t address) const {
  static const Entry kUnknown;
  const size_t index = (address - base_) / Unit;
  return index < entries_.size() ? entries_[index] : kUnknown;
}

template <class Entry, int64_t Unit>
Entry* Origins::Shadow<Entry, Unit>::find(uintptr_t address) {
  const size_t index = (address - base_) / Unit;
  return index < entries_.size() ? &entries_[index] : nullptr;
}

template <class Entry, int64_t Unit>
void Origins::Shadow<Entry, Unit>::assign(const isa::Region& region, const Entry& entry) {
  region.for_each_run([&](uintptr_t begin, uintptr_t end) {
    if (Entry* first = find(begin), *last = find(end - 1); first && last) std::fill(first, last + 1, entry);
  });
}

Origins::Origins(const machine::Core& core)
    : l1_(core, Space::L1), l0a_(core, Space::L0A), l0b_(core, Space::L0B), l0c_(core, Space::L0C) {}

const FractalOrigin& Origins::fractal(Space space, uintptr_t address) const {
  return (space == Space::L0A ? l0a_ : l0b_).at(address);
}

const Product& Origins::product(uintptr_t address) const { return l0c_.at(address); }

void Origins::erase(const isa::Instruction& instruction) {
  ++latest_;
  for (const isa::Access& access : instruction.footprint) {
    if (!access.writes() || !access.in_bounds) continue;
    switch (access.place.space) {
      case Space::L1: l1_.assign(access.region, {latest_}); break;
      case Space::L0A: l0a_.assign(access.region, {}); break;
      case Space::L0B: l0b_.assign(access.region, {}); break;
      case Space::L0C: l0c_.assign(access.region, {latest_}); break;
      default: break;
    }
  }
}

void Origins::lay_out(uintptr_t start, const CellWrite& write, const isa::Loop& matrices) {
  recent_[write.id % recent_.size()] = write;
  for (int64_t matrix = 0; matrix < matrices.count; ++matrix)
    for (int32_t column = 0; column < write.cell_columns; ++column) {
      const uintptr_t top = start + matrix * matrices.dst_step + column * write.column_cells * kBlockBytes;
      Cell* cells = l1_.find(top);
      if (!cells || !l1_.find(top + (write.rows - 1) * kBlockBytes)) continue;
      for (int32_t row = 0; row < write.rows; ++row)
        cells[row] = {write.id, uint16_t(matrix), uint16_t(row), uint16_t(column)};
    }
}

void Origins::record(const isa::NdToNzCopy& copy, diag::Site site) {
  const isa::NdToNzCopy::Shape& shape = copy.shape();
  // With any other step between rows, 16 cells in a row are not a fractal of the source.
  if (copy.ends().dst.space != Space::L1 || shape.dst_row_step != kBlockBytes) return;
  lay_out(
      copy.ends().dst.address,
      {latest_, site, int32_t(shape.rows), int32_t(copy.cell_columns()), shape.dst_column_step / kBlockBytes},
      shape.matrices);
}

void Origins::record(const isa::Fixpipe& fixpipe, diag::Site site) {
  const abi::cube::Fixpipe& shape = fixpipe.shape();
  const int64_t width = fixpipe.dst_column_width();
  if (fixpipe.ends().dst.space != Space::L1 || shape.layout != abi::cube::Layout::Nz ||
      width != isa::fractal_columns(bits_of(shape.dst_type)))
    return;
  lay_out(fixpipe.ends().dst.address,
          {latest_, site, int32_t(shape.m), int32_t(shape.n / width), shape.dst_stride / width}, {});
}

CellWrite Origins::source_of(const Cell& cell) const {
  const CellWrite& write = recent_[cell.write % recent_.size()];
  return write.id == cell.write ? write : CellWrite{};
}

FractalOrigin Origins::origin_of_square(uintptr_t start, const isa::FractalMoves& moves,
                                        diag::Site site) const {
  const Cell& cell = l1_.at(start);
  const CellWrite source = source_of(cell);
  const int32_t width = isa::fractal_columns(moves.bits);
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
    const Cell& found = l1_.at(start + part * moves.within.src_step);
    if (row < source.rows && column < source.cell_columns && found.write == cell.write)
      origin.torn = origin.torn || found.row != row || found.column != column;
  }
  return origin;
}

void Origins::record(const isa::FractalLoad& load, diag::Site site) {
  const isa::Endpoints& ends = load.ends();
  if (ends.src.space != Space::L1) return;
  const isa::FractalMoves& moves = load.moves();
  Fractals& buffer = ends.dst.space == Space::L0A ? l0a_ : l0b_;
  moves.squares.for_each([&](int64_t to, int64_t from) {
    FractalOrigin origin = origin_of_square(ends.src.address + moves.src_offset + from, moves, site);
    for (int64_t part = 0; part < moves.within.count; ++part) {
      if (FractalOrigin* entry =
              buffer.find(ends.dst.address + moves.dst_offset + to + part * moves.within.dst_step))
        *entry = origin;
      if (moves.bits == 32)
        origin.along += isa::fractal_columns(32);
      else
        origin.across += kFractalRows;
    }
  });
}

void Origins::record(const isa::Mmad& mmad, diag::Site site) {
  const Product product{latest_, site, mmad.operands().c.address, int32_t(mmad.a_bands()),
                        int32_t(mmad.b_bands())};
  for (const isa::Access& access : mmad.footprint)
    if (access.writes() && access.in_bounds) l0c_.assign(access.region, product);
}

}  // namespace jumar::check
