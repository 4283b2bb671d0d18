#include "library/matmul/l0_loads.h"

#include "jumar/abi/cube.h"

namespace jumar::matmul {
namespace {

namespace cube = abi::cube;

// A block in L0, in fractals. L0B, and L0A on dav-3510, keep the fractals of one k together; the older
// L0A keeps those of one row together.
struct Grid {
  int64_t outer_count, k_count;
  bool by_rows;

  explicit Grid(const BlockLoad& block)
      : outer_count(block.outer.size / kFractalRows),
        k_count(block.k.size / block_elements(block.panel.type)),
        by_rows(block.l0.space == Space::L0A) {}

  int64_t k_offset(int64_t k) const { return (by_rows ? k : k * outer_count) * kFractalBytes; }
  int64_t outer_stride() const { return by_rows ? k_count : 1; }
};

// The transfer of the block's `index`th fractal along k, for every outer position.
abi::Transfer slice(const BlockLoad& block, const Grid& grid, int64_t index) {
  const int64_t k = block.k.begin + index * block_elements(block.panel.type);
  const abi::Operand from =
      block.k_inner ? block.panel.at(block.outer.begin, k) : block.panel.at(k, block.outer.begin);
  return {block.name, block.l0 + grid.k_offset(index), from, block.panel.type};
}

// Fractals move whole; those of 16-bit types may be transposed on the way.
void load_fractals(const BlockLoad& block) {
  const Grid grid(block);
  for (int64_t index = 0; index < grid.k_count; ++index)
    cube::load_2d(slice(block, grid, index),
                  {.repeats = grid.outer_count,
                   .src_stride = block.k_inner ? 1 : block.panel.pitch / kFractalRows,
                   .dst_gap = grid.outer_stride() - 1,
                   .transpose = !block.k_inner});
}

// Narrower types are transposed in squares of two or four fractals.
void load_squares(const BlockLoad& block) {
  const Grid grid(block);
  const int64_t side = block_elements(block.panel.type), fractals = side / kFractalRows;
  for (int64_t index = 0; index < grid.k_count; ++index)
    cube::load_transposed(slice(block, grid, index), {.repeats = block.outer.size / side,
                                                      .src_stride = block.panel.pitch / side,
                                                      .dst_gap = fractals * grid.outer_stride() - 1,
                                                      .dst_fractal_gap = grid.outer_stride() - 1});
}

// The two fractals of a square of floats are not neighbours in L1, so the panel is read as an image of one
// line, through a window of one pixel.
void load_as_image(const BlockLoad& block) {
  const auto narrow = [](int64_t value) { return static_cast<uint16_t>(value); };
  cube::set_feature_map({.height = 1, .width = narrow(block.panel.pitch)}, false);
  cube::load_3d({block.name, block.l0, block.panel.at(0, block.outer.begin), block.panel.type},
                {.channels = narrow(block.outer.size),
                 .m_start = narrow(block.k.begin),
                 .m = narrow(block.k.size),
                 .k = narrow(block.outer.size),
                 .transpose = block.l0.space == Space::L0A});
}

void load_in_one_go(const BlockLoad& block) {
  const Span rows = block.k_inner ? block.outer : block.k, columns = block.k_inner ? block.k : block.outer;
  const int64_t width = block_elements(block.panel.type);
  cube::load_block({block.name, block.l0, block.panel.data, block.panel.type},
                   {.m_start = rows.begin / kFractalRows,
                    .k_start = columns.begin / width,
                    .m_step = rows.size / kFractalRows,
                    .k_step = columns.size / width,
                    .src_stride = block.panel.pitch / kFractalRows,
                    .dst_stride = block.outer.size / kFractalRows,
                    .transpose = !block.k_inner});
}

}  // namespace

void load_block(const arch::Architecture& chip, const BlockLoad& block) {
  const unsigned bits = bits_of(block.panel.type);
  if (chip.has("load_2d_v2"))
    load_in_one_go(block);
  else if (block.k_inner || bits == 16)
    load_fractals(block);
  else if (bits < 16)
    load_squares(block);
  else
    load_as_image(block);
}

void load_sparse_block(const BlockLoad& block, const abi::Operand& panel_indices) {
  constexpr int64_t kIndexBytes = kFractalBytes / 4;
  const int64_t count = block.outer.size / kFractalRows;
  for (int64_t group = 0; group < block.k.size / kGroupK; ++group) {
    const int64_t first =
        ((block.k.begin / kGroupK + group) * block.panel.pitch + block.outer.begin) / kFractalRows;
    cube::load_sparse({block.name, block.l0 + group * count * kFractalBytes,
                       block.panel.data + first * kFractalBytes, block.panel.type},
                      panel_indices + first * kIndexBytes, 0, count);
  }
}

}  // namespace jumar::matmul
