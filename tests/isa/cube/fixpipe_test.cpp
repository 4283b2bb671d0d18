#include "isa/cube/fixpipe.h"

#include <bit>

#include "isa/cube/draws.h"
#include "numeric/convert.h"

namespace jumar::isa {
namespace {

using abi::cube::Layout;
using abi::cube::Scaling;
using abi::cube::Split;
using test::keeps_to_footprint;
using test::Trial;
using enum DataType;

constexpr uint64_t kSigned = uint64_t{1} << 46;

uint64_t word_of(float factor, int offset = 0) {
  return std::bit_cast<uint32_t>(factor) | uint64_t(offset & 511) << 37;
}

double value_at(DataType type, const uint8_t* array, int64_t index) {
  return numeric::decode(type, numeric::load(type, array, index));
}

int64_t index_in(const abi::cube::Fixpipe& shape, int64_t n, int64_t row, int64_t column) {
  if (shape.layout == Layout::RowMajor) return row * shape.dst_stride + column;
  if (shape.layout == Layout::ColumnMajor) return column * shape.dst_stride + row;
  const int64_t width = shape.channel_split ? 8 : shape.dst_type == Int8 ? 32 : 16;
  // An odd last fractal of bytes has no partner to merge with.
  const int64_t own_width = std::min(width, n - column / width * width);
  return column / width * shape.dst_stride + row * own_width + column % width;
}

TEST(Fixpipe, PutsEachValueInItsPlaceInEveryLayout) {
  constexpr size_t kSecond = 16 << 10, kTable = 30 << 10;
  for (int seed = 0; seed < 100; ++seed) {
    Trial trial(seed);
    abi::cube::Fixpipe shape{.m = 2 * trial.between(1, 10), .src_stride = 32};
    shape.layout = trial.among({Layout::Nz, Layout::RowMajor, Layout::ColumnMajor});
    shape.dst_type = trial.among({Float, Half, Int8});
    shape.split = shape.layout == Layout::ColumnMajor
                      ? Split::None
                      : trial.among({Split::None, Split::Rows, Split::Columns});
    shape.n = shape.layout != Layout::Nz      ? 2 * trial.between(1, 24)
              : shape.split == Split::Columns ? 32
                                              : 16 * trial.between(1, 3);
    shape.channel_split = shape.layout == Layout::Nz && shape.dst_type == Float && trial.coin();
    shape.dst_stride = shape.layout == Layout::Nz ? shape.m * 32 : 50;
    shape.relu = trial.coin();
    shape.scaling = shape.dst_type == Int8 ? Scaling::PerColumn : Scaling::None;
    for (int i = 0; i < 3 * 32 * 16; ++i)
      numeric::store(Float, trial.src(), i, numeric::encode(Float, trial.between(-40, 40)));
    for (int column = 0; column < 48; ++column)
      numeric::store(UInt64, trial.src() + kTable, column, word_of(1 + column % 3) | kSigned);

    Fixpipe fixpipe(trial.ends(Float), shape,
                    {QuantWord::Plain,
                     {},
                     trial.among({UnitFlag::Off, UnitFlag::Flip}),
                     trial.arena.at(kTable),
                     trial.arena.at(Trial::kHalf + kSecond)});
    ASSERT_TRUE(keeps_to_footprint(fixpipe, trial.arena));
    const int64_t m = shape.split == Split::Rows ? shape.m / 2 : shape.m,
                  n = shape.split == Split::Columns ? shape.n / 2 : shape.n;
    for (int64_t row = 0; row < shape.m; ++row)
      for (int64_t column = 0; column < shape.n; ++column) {
        double expected = value_at(Float, trial.src(), (column / 16 * 32 + row) * 16 + column % 16);
        if (shape.relu) expected = std::max(expected, 0.0);
        if (shape.dst_type == Int8) expected *= 1 + column % 3;
        const uint8_t* part = trial.dst() + (row >= m || column >= n ? kSecond : 0);
        ASSERT_EQ(value_at(shape.dst_type, part, index_in(shape, n, row % m, column % n)), expected);
      }
  }
}

double converted(int32_t value, DataType to, uint64_t word, QuantWord format = QuantWord::WithShift) {
  const Quantiser how = Quantiser::from_word(word, format, to);
  std::array<std::byte, 4> result{};
  OutputStage{Int32, to, {.saturate = true}}.convert(
      result.data(), reinterpret_cast<const std::byte*>(&value), 1, {&how, 1});
  return numeric::decode(to, numeric::load(to, result.data(), 0));
}

TEST(OutputStage, FollowsTheQuantisationWord) {
  EXPECT_EQ(converted(5, Int8, word_of(0.5) | kSigned), 2);  // a tie goes to even
  EXPECT_EQ(converted(-5, Int8, word_of(3, -20) | kSigned), -35);
  EXPECT_EQ(converted(-5, UInt8, word_of(3)), 0);
  EXPECT_EQ(converted(1000, Int8, word_of(1, -200) | kSigned), 55);  // 255 first, then the offset
  EXPECT_EQ(converted(1 << 20, Half, word_of(1)), 65504);
  // The factor keeps ten bits of fraction, but on dav-2002 all of them.
  EXPECT_EQ(converted(2047, Half, word_of(1 + 0x1p-11F)), 2047);
  EXPECT_EQ(converted(2047, Half, word_of(1 + 0x1p-11F), QuantWord::OfVectorPipe), 2048);
  const uint64_t shift_by_4 = word_of(1) | uint64_t{3} << 32 | uint64_t{1} << 36;
  EXPECT_EQ(converted(100, Half, shift_by_4), 6);
  EXPECT_EQ(converted(100, Half, shift_by_4, QuantWord::Plain), 100);
}

TEST(AccumulatorCopy, MovesFractalsOrTheirFirstRows) {
  for (int seed = 0; seed < 30; ++seed) {
    Trial trial(seed);
    const abi::Bursts bursts{trial.between(1, 3), trial.between(1, 2), trial.between(0, 2),
                             trial.between(0, 3)};
    const abi::cube::AccumulatorCopy shape{bursts, trial.coin(), trial.among({Float, Half})};
    for (int i = 0; i < 12 * 256; ++i)
      numeric::store(Float, trial.src(), i, numeric::encode(Float, i % 2000));
    AccumulatorCopy copy(trial.ends(Float, Space::L0C), shape, {}, {});
    ASSERT_TRUE(keeps_to_footprint(copy, trial.arena));
    const int64_t taken = shape.first_rows ? 16 : 256, gap = bursts.dst_gap * 256 / bits_of(shape.dst_type);
    for (int64_t burst = 0; burst < bursts.count; ++burst)
      for (int64_t i = 0; i < bursts.length * taken; ++i)
        ASSERT_EQ(value_at(shape.dst_type, trial.dst(), burst * (bursts.length * taken + gap) + i),
                  ((burst * (bursts.length + bursts.src_gap) + i / taken) * 256 + i % taken) % 2000);
  }
}

}  // namespace
}  // namespace jumar::isa
