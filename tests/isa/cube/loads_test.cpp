#include "isa/cube/loads.h"

#include "isa/copy/streaming.h"
#include "isa/cube/draws.h"
#include "isa/cube/kernels.h"
#include "numeric/convert.h"

namespace jumar::isa {
namespace {

using test::keeps_to_footprint;
using test::Trial;
using enum DataType;

uint64_t element(DataType type, const uint8_t* fractals, FractalSteps steps, int64_t row, int64_t column) {
  const int64_t width = 256 / bits_of(type);
  return numeric::load(type, fractals + row / 16 * steps.band + column / width * steps.column,
                       row % 16 * width + column % width);
}

TEST(TransposeKernel, EqualsItsScalarTwin) {
  for (int seed = 0; seed < 20; ++seed) {
    Trial trial(seed);
    std::array<std::byte, kFractalBytes> fast{}, plain{};
    const auto* source = reinterpret_cast<const std::byte*>(trial.src() + trial.between(0, 31));
    transpose_fractal(fast.data(), source);
    scalar::transpose_fractal(plain.data(), source);
    ASSERT_EQ(fast, plain);
  }
}

TEST(WideningKernel, EqualsItsScalarTwin) {
  for (int seed = 0; seed < 20; ++seed) {
    Trial trial(seed);
    const DataType type = trial.coin() ? Half : BFloat16;
    std::array<float, 256> fast{}, plain{};
    const auto* source = reinterpret_cast<const std::byte*>(trial.src() + 2 * trial.between(0, 15));
    widen_short_floats(type, fast.data(), source);
    scalar::widen_short_floats(type, plain.data(), source);
    for (size_t i = 0; i < fast.size(); ++i)
      ASSERT_TRUE(fast[i] == plain[i] || (std::isnan(fast[i]) && std::isnan(plain[i]))) << i;
  }
}

TEST(StreamingCopy, MovesExactlyItsBytesAtAnyAlignment) {
  for (int seed = 0; seed < 60; ++seed) {
    Trial trial(seed);
    const int64_t offset = trial.between(0, 70), bytes = trial.between(0, 400);
    const auto* source = reinterpret_cast<const std::byte*>(trial.src() + trial.between(0, 70));
    std::array<std::byte, 512> fast{}, plain{};
    stream_bytes(fast.data() + offset, source, bytes);
    std::copy_n(source, bytes, plain.begin() + offset);
    ASSERT_EQ(fast, plain);
  }
}

TEST(FractalLoad, LandsABlockOrItsTransposeInEitherOrder) {
  for (int seed = 0; seed < 60; ++seed) {
    Trial trial(seed);
    const DataType type = trial.among({Int4, Int8, Half, Float});
    const int64_t width = 256 / bits_of(type), side = std::max<int64_t>(width, 16);
    const int64_t rows = side * trial.between(1, 2), columns = side * trial.between(1, 3);
    const bool transpose = trial.coin();
    const FractalSteps from = FractalSteps::by_columns(rows / 16 + trial.between(0, 2));
    const FractalSteps to = trial.coin() ? FractalSteps::by_bands((transpose ? rows : columns) / width)
                                         : FractalSteps::by_columns((transpose ? columns : rows) / 16 + 1);
    const auto moves =
        FractalMoves::of_block(bits_of(type), rows / 16, columns / width, from.column, transpose, to);
    FractalLoad load(trial.ends(type), moves, Opcode::Load2D);
    ASSERT_TRUE(keeps_to_footprint(load, trial.arena));
    for (int64_t row = 0; row < rows; ++row)
      for (int64_t column = 0; column < columns; ++column)
        ASSERT_EQ(element(type, trial.dst(), to, transpose ? column : row, transpose ? row : column),
                  element(type, trial.src(), from, row, column));
  }
}

// Image to column, as its definition reads.
std::vector<std::vector<uint64_t>> unfolded(const Unfolding& image, const uint8_t* source) {
  const auto& [height, width, left, right, top, bottom] = image.map;
  const abi::cube::Window& window = image.window;
  std::vector<std::vector<uint64_t>> matrix;
  for (int y0 = -top; y0 + (window.height - 1) * window.dilation_h < height + bottom; y0 += window.stride_h)
    for (int x0 = -left; x0 + (window.width - 1) * window.dilation_w < width + right; x0 += window.stride_w) {
      std::vector<uint64_t>& row = matrix.emplace_back();
      for (int64_t first = 0; first < image.channels; first += 16)
        for (int point = 0; point < window.height * window.width; ++point) {
          const int y = y0 + point / window.width * window.dilation_h,
                    x = x0 + point % window.width * window.dilation_w;
          const int64_t group = std::min<int64_t>(16, image.channels - first);
          const bool inside = y >= 0 && y < height && x >= 0 && x < width;
          for (int64_t c = 0; c < group; ++c)
            row.push_back(
                inside ? numeric::load(Half, source, first * height * width + (y * width + x) * group + c)
                       : image.pad_value);
        }
    }
  return matrix;
}

TEST(UnfoldingLoad, EqualsImageToColumn) {
  for (int seed = 0; seed < 60; ++seed) {
    Trial trial(seed);
    const auto small = [&](int low, int high) { return uint8_t(trial.between(low, high)); };
    const Unfolding image{{small(5, 8), small(5, 8), small(0, 2), small(0, 2), small(0, 1), small(0, 1)},
                          {small(1, 3), small(1, 2), small(1, 2), small(1, 2), small(1, 2), small(1, 2)},
                          trial.among({4, 8, 16, 20, 32}),
                          16,
                          0x3c00};
    const auto matrix = unfolded(image, trial.src());
    ASSERT_EQ(std::ssize(matrix), image.positions_across() * image.positions_down());
    const int64_t first_row = trial.between(0, matrix.size() - 1), columns = divide_up(matrix[0].size(), 16);
    UnfoldingLoad::Selection taken;
    for (int64_t i = 0; i < 32; ++i) taken.rows.push_back(first_row + i);
    for (int64_t i = 0; i < columns; ++i) taken.columns.push_back(i);
    const FractalSteps to = FractalSteps::by_bands(columns);
    UnfoldingLoad load(trial.ends(Half), image, taken, false, to);
    ASSERT_TRUE(keeps_to_footprint(load, trial.arena));
    for (int64_t row = 0; row < std::min<int64_t>(32, matrix.size() - first_row); ++row)
      for (size_t k = 0; k < matrix[0].size(); ++k)
        ASSERT_EQ(element(Half, trial.dst(), to, row, k), matrix[first_row + row][k]);
  }
}

}  // namespace
}  // namespace jumar::isa
