#include <gtest/gtest.h>

#include "jumar/tensor/frames.h"

namespace {

using namespace AscendC::Te;
namespace Std = AscendC::Std;

constexpr int kRows = 40, kColumns = 70;

template <class Layout, class Formula>
void expect_indices(const Layout& layout, Formula index_of) {
  for (int row = 0; row < kRows; ++row)
    for (int column = 0; column < kColumns; ++column)
      ASSERT_EQ(static_cast<int>(layout(MakeCoord(row, column))), index_of(row, column))
          << row << ", " << column;
}

TEST(Frames, PlaceElementsAsTheHardwareDoes) {
  expect_indices(MakeFrameLayout<NDExtLayoutPtn>(kRows, kColumns), [](int r, int c) { return r * 70 + c; });
  expect_indices(MakeFrameLayout<DNLayoutPtn>(kRows, kColumns), [](int r, int c) { return c * 40 + r; });
  expect_indices(MakeFrameLayout<NZLayoutPtn, float>(kRows, kColumns),
                 [](int r, int c) { return c / 8 * 48 * 8 + r * 8 + c % 8; });
  expect_indices(MakeFrameLayout<ZNLayoutPtn, int8_t>(kRows, kColumns),
                 [](int r, int c) { return r / 32 * 80 * 32 + c * 32 + r % 32; });
  expect_indices(MakeFrameLayout<ZZLayoutPtn, _2>(kRows, kColumns),
                 [](int r, int c) { return r / 16 * 16 * 70 + c / 2 * 32 + r % 16 * 2 + c % 2; });
  expect_indices(MakeFrameLayout<NNLayoutPtn>(kRows, kColumns),
                 [](int r, int c) { return c / 16 * 16 * 40 + r / 2 * 32 + c % 16 * 2 + r % 2; });
  expect_indices(MakeFrameLayout<ScaleADNLayoutPtn>(kRows, kColumns),
                 [](int r, int c) { return c / 2 * 80 + r * 2 + c % 2; });
  expect_indices(MakeFrameLayout<ScaleBNDLayoutPtn>(kRows, kColumns),
                 [](int r, int c) { return r / 2 * 140 + c * 2 + r % 2; });
}

TEST(Frames, BatchesFollowWholeFractals) {
  const auto layout = MakeFrameLayout<NZLayoutPtn, 16>(3, kRows, kColumns);
  EXPECT_EQ(layout(MakeCoord(2, MakeCoord(0, 0))), 2U * 48 * 80);
}

TEST(Layouts, MeasureTheirGaps) {
  const auto layout = MakeLayout(MakeShape(3, 5, 2), MakeStride(1, 10, 100));
  EXPECT_EQ(Size(layout), 30);
  EXPECT_EQ(Cosize(layout), 2U + 40 + 100 + 1);
  EXPECT_EQ(Coshape<1>(layout), 41U);
  EXPECT_EQ(Capacity(layout), 200U);
  EXPECT_EQ((Capacity<0, 1>(layout)), 50U);
  EXPECT_EQ((Select<2, 0>(layout)(MakeCoord(1, 2))), 102);
}

TEST(Layouts, SqueezeKeepsThePattern) {
  const auto squeezed = Squeeze<0>(MakeFrameLayout<DNExtLayoutPtn>(1, kRows, kColumns));
  static_assert(Std::is_same_v<GetLayoutPattern<decltype(squeezed)>, DNExtLayoutPtn>);
  EXPECT_EQ((GetElement<AttrInfo::Shape, AttrInfo::Column, 1>(squeezed)), kColumns);
}

template <class Pattern>
constexpr bool is_recognised() {
  constexpr auto named = MakeFrameLayout<Pattern, 8>(kRows, kColumns);
  return Std::is_same_v<GetLayoutPattern<decltype(MakeLayout(named.Shape(), named.Stride()))>, Pattern>;
}
static_assert(is_recognised<NZLayoutPtn>() && is_recognised<ZNLayoutPtn>() && is_recognised<ZZLayoutPtn>() &&
              is_recognised<NDLayoutPtn>() && is_recognised<DNLayoutPtn>() &&
              is_recognised<DNExtLayoutPtn>());

}  // namespace
