#include "isa/copy/copies.h"

#include <random>
#include <set>

#include "isa/copy/image.h"
#include "isa/cube/draws.h"
#include "numeric/convert.h"

namespace jumar::isa {
namespace {

using test::keeps_to_footprint;
using test::Trial;
using enum DataType;

constexpr int kTrials = 60;

TEST(Loops, VisitEveryIndexInnermostFirst) {
  std::vector<int64_t> seen, expected;
  Loops{{2, 0, 1}, {1, 0, 999}, {3, 0, 10}, {2, 0, -100}}.for_each(
      [&](int64_t to, int64_t) { seen.push_back(to); });
  for (int k = 0; k < 2; ++k)
    for (int j = 0; j < 3; ++j)
      for (int i = 0; i < 2; ++i) expected.push_back(i + 10 * j - 100 * k);
  EXPECT_EQ(seen, expected);
}

TEST(Loops, KnowWhetherTheyWriteAByteTwice) {
  std::mt19937 random(1);
  const auto up_to = [&](int64_t most) { return static_cast<int64_t>(random() % most + 1); };
  for (int trial = 0; trial < 2000; ++trial) {
    const int64_t run = up_to(4);
    const Loops loops{{up_to(4), 1, up_to(24)}, {up_to(4), 1, up_to(24)}, {up_to(3), 1, up_to(60)}};
    std::set<int64_t> written;
    bool twice = false;
    loops.for_each([&](int64_t to, int64_t) {
      for (int64_t byte = 0; byte < run; ++byte) twice |= !written.insert(to + byte).second;
    });
    ASSERT_EQ(loops.writes_twice(run), twice) << trial;
  }
}

TEST(ImageLoad, KeepsToItsFootprintWithEveryBorder) {
  using enum abi::ImageBorder;
  for (const abi::ImageBorder border : {Constant, Edge, Block, Mirror}) {
    Trial trial(0);
    ImageLoad load(trial.ends(Half), {}, {.type = Half, .border = border}, {6, 4, 2, 1, 10, 2, 1, 3, 2});
    ASSERT_TRUE(keeps_to_footprint(load, trial.arena));
  }
}

TEST(BurstCopy, KeepsToItsFootprintUnderAnyNestOfLoops) {
  for (int seed = 0; seed < kTrials; ++seed) {
    Trial trial(seed);
    BurstCopy::Shape shape{.bytes = trial.between(1, 20), .src_offset = trial.between(0, 9)};
    int64_t extent = shape.bytes;
    for (int64_t depth = trial.between(0, 6); depth > 0; --depth) {
      const Loop loop{trial.between(1, 2), trial.between(0, 300), extent + trial.between(0, 9)};
      shape.loops.wrap_in(loop);
      extent = loop.count * loop.dst_step;
    }
    BurstCopy copy(trial.ends(Int8), shape);
    ASSERT_TRUE(keeps_to_footprint(copy, trial.arena));
  }
}

TEST(BurstCopy, CombinesAtomicallyInEveryType) {
  for (const DataType type : {Int8, Int16, Int32, Half, BFloat16, Float})
    for (const abi::Atomic operation : {abi::Atomic::Add, abi::Atomic::Max, abi::Atomic::Min}) {
      Trial trial(1);
      constexpr int kCount = 300;
      std::vector<double> expected;
      for (int i = 0; i < kCount; ++i) {
        const double held = trial.between(-50, 50), arriving = trial.between(-50, 50);
        numeric::store(type, trial.dst(), i, numeric::encode(type, held));
        numeric::store(type, trial.src(), i, numeric::encode(type, arriving));
        expected.push_back(operation == abi::Atomic::Add   ? held + arriving
                           : operation == abi::Atomic::Max ? std::max(held, arriving)
                                                           : std::min(held, arriving));
      }
      Endpoints ends = trial.ends(type);
      ends.store = {operation, type};
      BurstCopy copy(ends, {kCount * ends.element_bytes});
      ASSERT_TRUE(keeps_to_footprint(copy, trial.arena));
      for (int i = 0; i < kCount; ++i)
        ASSERT_EQ(numeric::decode(type, numeric::load(type, trial.dst(), i)), expected[i]);
    }
}

TEST(PaddingCopy, SurroundsEachLineWithItsValue) {
  for (int seed = 0; seed < kTrials; ++seed) {
    Trial trial(seed);
    PaddingCopy::Shape shape{.bytes = 2 * trial.between(1, 40), .left = 2 * trial.between(0, 16)};
    shape.packed = {trial.between(1, 3), 100};
    const int64_t data = shape.packed.count * shape.bytes, lines = trial.between(1, 4);
    shape.line_bytes = round_up(shape.left + data, kBlockBytes);
    shape.lines = {{lines, 400, 512}};
    if (trial.coin()) shape.value = 0x1234;
    shape.padding_is_junk = !shape.value;
    PaddingCopy copy(trial.ends(Half), shape);
    ASSERT_TRUE(keeps_to_footprint(copy, trial.arena));
    for (int64_t line = 0; line < lines; ++line)
      for (int64_t at = -shape.left; at < shape.line_bytes - shape.left; ++at) {
        const uint8_t* from = trial.src() + 400 * line;
        const uint8_t padding = !shape.value ? from[at & 1] : at & 1 ? 0x12 : 0x34;
        ASSERT_EQ(trial.dst()[512 * line + shape.left + at],
                  at >= 0 && at < data ? from[at / shape.bytes * 100 + at % shape.bytes] : padding);
      }
  }
}

TEST(NdToNzCopy, PutsEachElementInItsCellAndZeroesTheRest) {
  for (int seed = 0; seed < kTrials; ++seed) {
    Trial trial(seed);
    const DataType type = trial.among({Int8, Half, Float});
    const int64_t size = bits_of(type) / 8, width = kBlockBytes / size;
    const int64_t rows = trial.between(1, 20), columns = trial.between(1, 40), pitch = trial.between(40, 50);
    const int64_t row_cells = trial.between(1, 2), column_cells = rows * row_cells + trial.between(0, 5);
    const bool column_major = trial.coin();
    NdToNzCopy copy(trial.ends(type), {rows,
                                       columns,
                                       pitch * size,
                                       column_major,
                                       kBlockBytes,
                                       row_cells * kBlockBytes,
                                       column_cells * kBlockBytes,
                                       {2, 9000, 16384}});
    ASSERT_TRUE(keeps_to_footprint(copy, trial.arena));
    for (int64_t row = 0; row < rows; ++row)
      for (int64_t column = 0; column < round_up(columns, width); ++column) {
        const int64_t from = column_major ? column * pitch + row : row * pitch + column;
        const int64_t to = (column / width * column_cells + row * row_cells) * width + column % width;
        ASSERT_EQ(numeric::load(type, trial.dst() + 16384, to),
                  column < columns ? numeric::load(type, trial.src() + 9000, from) : 0);
      }
  }
}

TEST(NdToNzCopy, PacksSmallCellsAndFillsTheLastBlock) {
  Trial trial(0);
  NdToNzCopy copy(trial.ends(Int8),
                  {.rows = 3, .columns = 3, .src_pitch = 5, .cell_bytes = 4, .dst_row_step = 4});
  ASSERT_TRUE(keeps_to_footprint(copy, trial.arena));
  for (int at = 0; at < kBlockBytes; ++at)
    EXPECT_EQ(trial.dst()[at], at < 12 && at % 4 < 3 ? trial.src()[at / 4 * 5 + at % 4] : 0);
}

TEST(AxesCopy, PadsWithAConstantOrTheNearestElement) {
  for (int seed = 0; seed < kTrials; ++seed) {
    Trial trial(seed);
    abi::Axes axes{.rank = 2, .pad_with_nearest = trial.coin(), .pad_value = 77};
    const bool transposes = trial.coin();
    for (const int i : {0, 1})
      axes.axes[i] = {uint64_t(trial.between(1, 9)), uint64_t(i * 20 + trial.between(0, 2)),
                      (i == 1) != transposes ? 16U : 1U, uint32_t(trial.between(0, 3)),
                      uint32_t(trial.between(0, 3))};
    AxesCopy copy(trial.ends(Int16), axes, 0);
    ASSERT_TRUE(keeps_to_footprint(copy, trial.arena));
    const abi::Axes::Axis &x = axes.axes[0], &y = axes.axes[1];
    for (int64_t j = -int64_t{y.left_pad}; j < int64_t(y.size + y.right_pad); ++j)
      for (int64_t i = -int64_t{x.left_pad}; i < int64_t(x.size + x.right_pad); ++i) {
        const int64_t near_i = std::clamp<int64_t>(i, 0, x.size - 1),
                      near_j = std::clamp<int64_t>(j, 0, y.size - 1);
        const bool copied = axes.pad_with_nearest || (near_i == i && near_j == j);
        ASSERT_EQ(
            numeric::load(Int16, trial.dst(),
                          (i + x.left_pad) * x.dst_stride + (j + y.left_pad) * y.dst_stride),
            copied ? numeric::load(Int16, trial.src(), near_i * x.src_stride + near_j * y.src_stride) : 77);
      }
  }
}

TEST(FillsAndBiases, KeepToTheirFootprints) {
  Trial trial(0);
  FillRuns fill(trial.ends(Int32), 96, {{3, 0, 160}}, 0xdeadbeef);
  ASSERT_TRUE(keeps_to_footprint(fill, trial.arena));
  EXPECT_EQ(numeric::load(Int32, trial.dst(), 2 * 40 + 23), 0xdeadbeef);
  numeric::store(Half, trial.src(), 64 + 5, 0x4200);
  ConvertingCopy bias(trial.ends(Half), Float, 32, {{2, 128, 256}});
  ASSERT_TRUE(keeps_to_footprint(bias, trial.arena));
  EXPECT_EQ(numeric::decode(Float, numeric::load(Float, trial.dst(), 64 + 5)), 3.0);
}

}  // namespace
}  // namespace jumar::isa
