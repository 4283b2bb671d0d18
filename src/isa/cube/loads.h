// The instructions that fill L0A and L0B.
#pragma once

#include <algorithm>
#include <vector>

#include "isa/cube/fractal.h"
#include "jumar/abi/cube.h"

namespace jumar::isa {

// Fractals that move unchanged, or squares of them that are transposed on the way.
struct FractalMoves {
  unsigned bits = 16;
  bool transpose = false;
  Loops squares;
  Loop within;  // the fractals of one square
  int64_t src_offset = 0, dst_offset = 0;

  // A block of an Nz matrix, whose columns of fractals are `src_column_step` bytes apart. `to` is the layout
  // of what lands: the block, or its transpose. A transposed block must be made of whole squares.
  static FractalMoves of_block(unsigned bits, int64_t bands, int64_t columns, int64_t src_column_step,
                               bool transpose, FractalSteps to);

  Loops fractals() const;
  void run(std::byte* dst, const std::byte* src) const;
};

class FractalLoad : public Movement {
 public:
  FractalLoad(const Endpoints& ends, const FractalMoves& moves, Opcode what);
  void execute() const override;

  const FractalMoves& moves() const { return moves_; }

 private:
  FractalMoves moves_;
};

// The buffer, which no program can address, that holds two bits for each byte of L0B.
struct SparseIndices {
  static constexpr int64_t kBytesPerIndexByte = 4;
  std::array<uint8_t, 16 * 1024> bytes{};

  // The indices of L0B from this offset to its end.
  std::span<uint8_t> from(uint64_t offset) {
    return std::span(bytes).subspan(std::min(offset / kBytesPerIndexByte, bytes.size()));
  }
};

class SparseLoad final : public FractalLoad {
 public:
  // `kept` is the part of the core's SparseIndices that goes with the destination.
  SparseLoad(const Endpoints& ends, const FractalMoves& moves, const Place& indices, std::span<uint8_t> kept);
  void execute() const override;

 private:
  const std::byte* indices_;
  std::span<uint8_t> kept_;
  int64_t index_bytes_;
};

// The matrix that image-to-column makes of a C1HWC0 map: a row for each position of the window, and for
// each group of channels a column of fractals for each point in the window.
struct Unfolding {
  abi::cube::FeatureMap map;
  abi::cube::Window window;
  int64_t channels = 0;
  unsigned bits = 16;
  uint64_t pad_value = 0;
  int64_t wrap_at = 0, wrap_by = 0;  // offsets from `wrap_at` on lose `wrap_by`

  int64_t positions_across() const;
  int64_t positions_down() const;
};

class UnfoldingLoad final : public Movement {
 public:
  // The parts of the matrix that are taken, which are joined and then moved as one block.
  struct Selection {
    std::vector<int64_t> rows;     // negative for a row of zeros
    std::vector<int64_t> columns;  // of fractals; negative for zeros
  };

  UnfoldingLoad(const Endpoints& ends, const Unfolding& image, const Selection& taken, bool transpose,
                FractalSteps to);
  void execute() const override;

 private:
  static constexpr int32_t kPadding = INT32_MIN, kZero = INT32_MIN + 1;

  void locate_pieces(const Unfolding& image, const Selection& taken);
  void add_reads();

  int64_t piece_bytes_;          // a block, unless the last group of channels is narrower
  std::vector<int32_t> pieces_;  // where each piece of the joined block comes from
  uint64_t pad_value_;
  FractalMoves moves_;
};

}  // namespace jumar::isa
