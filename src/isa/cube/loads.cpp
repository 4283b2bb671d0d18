#include "isa/cube/loads.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "isa/cube/kernels.h"

namespace jumar::isa {
namespace {

void transpose_bytes(std::byte* dst, const std::byte* src, const Loop& within) {
  for (int64_t row = 0; row < 32; ++row) {
    const std::byte* from = src + row / kFractalRows * within.src_step + row % kFractalRows * kBlockBytes;
    for (int64_t part = 0; part < 2; ++part)
      for (int64_t i = 0; i < kFractalRows; ++i)
        dst[part * within.dst_step + i * kBlockBytes + row] = from[part * kFractalRows + i];
  }
}

void transpose_nibbles(std::byte* dst, const std::byte* src, const Loop& within) {
  const auto nibble = [&](int64_t row, int64_t column) {
    const std::byte pair =
        src[row / kFractalRows * within.src_step + row % kFractalRows * kBlockBytes + column / 2];
    return pair >> (column % 2 * 4) & std::byte{0xf};
  };
  for (int64_t row = 0; row < 64; ++row)
    for (int64_t pair = 0; pair < kBlockBytes; ++pair)
      dst[row / kFractalRows * within.dst_step + row % kFractalRows * kBlockBytes + pair] =
          nibble(2 * pair, row) | nibble(2 * pair + 1, row) << 4;
}

void transpose_words(std::byte* dst, const std::byte* src, const Loop& within) {
  for (int64_t row = 0; row < kFractalRows; ++row)
    for (int64_t column = 0; column < kFractalRows; ++column)
      std::memcpy(dst + row / 8 * within.dst_step + column * kBlockBytes + row % 8 * 4,
                  src + column / 8 * within.src_step + row * kBlockBytes + column % 8 * 4, 4);
}

int64_t positions(int64_t padded_extent, int64_t window, int64_t dilation, int64_t stride) {
  const int64_t slack = padded_extent - ((window - 1) * dilation + 1);
  return slack < 0 ? 0 : slack / std::max<int64_t>(stride, 1) + 1;
}

}  // namespace

FractalMoves FractalMoves::of_block(unsigned bits, int64_t bands, int64_t columns, int64_t src_column_step,
                                    bool transpose, FractalSteps to) {
  FractalMoves moves{.bits = bits, .transpose = transpose};
  const int64_t parts = fractals_per_square(bits);
  if (!transpose) {
    moves.squares = {{bands, kFractalBytes, to.band}, {columns, src_column_step, to.column}};
  } else if (bits == 32) {
    moves.within = {parts, src_column_step, to.column};
    moves.squares = {{bands, kFractalBytes, parts * to.column},
                     {columns / parts, parts * src_column_step, to.band}};
  } else {
    moves.within = {parts, kFractalBytes, to.band};
    moves.squares = {{bands / parts, parts * kFractalBytes, to.column},
                     {columns, src_column_step, parts * to.band}};
  }
  return moves;
}

Loops FractalMoves::fractals() const {
  Loops all = squares;
  all.wrap_in(within);
  return all;
}

void FractalMoves::run(std::byte* dst, const std::byte* src) const {
  squares.for_each([&](int64_t dst_at, int64_t src_at) {
    std::byte* to = dst + dst_offset + dst_at;
    const std::byte* from = src + src_offset + src_at;
    if (!transpose)
      std::memcpy(to, from, kFractalBytes);
    else if (bits == 16)
      transpose_fractal(to, from);
    else if (bits == 8)
      transpose_bytes(to, from, within);
    else if (bits == 4)
      transpose_nibbles(to, from, within);
    else
      transpose_words(to, from, within);
  });
}

FractalLoad::FractalLoad(const Endpoints& ends, const FractalMoves& moves, Opcode what)
    : Movement(ends, what), moves_(moves) {
  const Loops fractals = moves.fractals();
  const int64_t square_bytes = moves.within.count * kFractalBytes;
  allow_rounding(reads(moves.src_offset, kFractalBytes, fractals), square_bytes);
  allow_rounding(writes(moves.dst_offset, kFractalBytes, fractals), square_bytes);
}

void FractalLoad::execute() const { moves_.run(dst(), src()); }

SparseLoad::SparseLoad(const Endpoints& ends, const FractalMoves& moves, const Place& indices,
                       std::span<uint8_t> kept)
    : FractalLoad(ends, moves, Opcode::Load2D),
      indices_(indices.data() + moves.src_offset / SparseIndices::kBytesPerIndexByte),
      kept_(kept),
      index_bytes_(moves.squares.iterations() * kFractalBytes / SparseIndices::kBytesPerIndexByte) {
  add_runs("idx", AccessKind::Read, indices, indices_ - indices.data(), index_bytes_, {});
}

void SparseLoad::execute() const {
  FractalLoad::execute();
  std::memcpy(kept_.data(), indices_, std::min<size_t>(index_bytes_, kept_.size()));
}

int64_t Unfolding::positions_across() const {
  return positions(map.pad_left + map.width + map.pad_right, window.width, window.dilation_w,
                   window.stride_w);
}

int64_t Unfolding::positions_down() const {
  return positions(map.pad_top + map.height + map.pad_bottom, window.height, window.dilation_h,
                   window.stride_h);
}

UnfoldingLoad::UnfoldingLoad(const Endpoints& ends, const Unfolding& image, const Selection& taken,
                             bool transpose, FractalSteps to)
    : Movement(ends, Opcode::Load3D),
      piece_bytes_(std::gcd(divide_up(image.channels * image.bits, 8), kBlockBytes)),
      pad_value_(image.pad_value),
      moves_(FractalMoves::of_block(image.bits, taken.rows.size() / kFractalRows, taken.columns.size(),
                                    taken.rows.size() * kBlockBytes, transpose, to)) {
  locate_pieces(image, taken);
  add_reads();
  // A tensor sized for what is taken is short by the blanks that complete its squares.
  const auto blanks = [](const std::vector<int64_t>& indices) { return std::ranges::count(indices, -1); };
  const int64_t blank_cells =
      blanks(taken.rows) * taken.columns.size() + blanks(taken.columns) * taken.rows.size();
  allow_rounding(writes(0, kFractalBytes, moves_.fractals()),
                 std::min<int64_t>(blank_cells * kBlockBytes + 1, UINT16_MAX));
}

void UnfoldingLoad::locate_pieces(const Unfolding& image, const Selection& taken) {
  const abi::cube::FeatureMap& map = image.map;
  const abi::cube::Window& window = image.window;
  const int64_t points = window.width * window.height, across = image.positions_across();
  const int64_t matrix_rows = across * image.positions_down();
  const int64_t channel_bytes = divide_up(image.channels * image.bits, 8),
                full_groups = channel_bytes / kBlockBytes;
  const int64_t per_block = kBlockBytes / piece_bytes_, rows = taken.rows.size();
  pieces_.assign(taken.columns.size() * rows * per_block, kZero);
  for (size_t piece = 0; piece < taken.columns.size() * per_block; ++piece) {
    const int64_t column = taken.columns[piece / per_block];
    const int64_t at = column * kBlockBytes + int64_t(piece) % per_block * piece_bytes_;
    if (column < 0 || at >= points * channel_bytes) continue;
    const int64_t group = std::min(column / points, full_groups),
                  in_group = at - group * points * kBlockBytes;
    const int64_t pixel_bytes = group < full_groups ? kBlockBytes : channel_bytes % kBlockBytes;
    const int64_t point = in_group / pixel_bytes;
    const int64_t base = group * map.height * map.width * kBlockBytes + in_group % pixel_bytes;
    const int64_t first_y = point / window.width * window.dilation_h - map.pad_top;
    const int64_t first_x = point % window.width * window.dilation_w - map.pad_left;
    for (int64_t i = 0; i < rows; ++i) {
      const int64_t row = taken.rows[i];
      if (row < 0 || row >= matrix_rows) continue;
      const int64_t y = first_y + row / across * window.stride_h,
                    x = first_x + row % across * window.stride_w;
      int64_t offset = base + (y * map.width + x) * pixel_bytes;
      if (offset >= image.wrap_at) offset -= image.wrap_by;
      const bool inside = y >= 0 && y < map.height && x >= 0 && x < map.width;
      pieces_[(piece / per_block * rows + i) * per_block + piece % per_block] =
          inside ? std::min<int64_t>(offset, INT32_MAX) : kPadding;
    }
  }
}

void UnfoldingLoad::add_reads() {
  std::vector<int32_t> sorted = pieces_;
  std::erase_if(sorted, [](int32_t piece) { return piece == kPadding || piece == kZero; });
  std::ranges::sort(sorted);
  for (size_t first = 0, next = 1; first < sorted.size(); ++next) {
    if (next < sorted.size() && sorted[next] <= sorted[next - 1] + piece_bytes_) continue;
    reads(sorted[first], sorted[next - 1] + piece_bytes_ - sorted[first], {});
    first = next;
  }
}

void UnfoldingLoad::execute() const {
  std::vector<std::byte> block(pieces_.size() * piece_bytes_);
  std::byte* to = block.data();
  for (const int32_t piece : pieces_) {
    if (piece == kPadding)
      repeat_element(to, piece_bytes_, pad_value_, ends_.element_bytes);
    else if (piece != kZero)
      std::memcpy(to, src() + piece, piece_bytes_);
    to += piece_bytes_;
  }
  moves_.run(dst(), block.data());
}

}  // namespace jumar::isa
