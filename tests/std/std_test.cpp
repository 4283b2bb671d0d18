#include "jumar/std/std.h"

#include <gtest/gtest.h>

#include <limits>

namespace {

using namespace AscendC;
using Std::Int;

static_assert(Std::is_same_v<decltype(Int<6>{} * Int<7>{} - Int<2>{}), Int<40>>);
static_assert(Std::is_same_v<decltype(Std::ceil_align(Int<17>{}, Int<16>{})), Int<32>>);
static_assert(Std::is_same_v<Std::tuple_element_t<1, Std::tuple<int, float&>>, float&>);
static_assert(std::is_trivially_copyable_v<Std::tuple<int, Std::tuple<float, Int<2>>>>);
static_assert(SupportType<Tuple<int, char>, int, Tuple<int, char>>() && !SupportType<float, int, double>());
static_assert(Std::is_same_v<Conditional<IsSameType<int, long>::value, int, char>::type, char>);

TEST(Tuple, ConvertsTiesAndBinds) {
  const Std::tuple<uint32_t, float, bool> values{11, 2.5, true};
  uint32_t count = 0;
  float scale = 0;
  Std::tie(count, scale, Std::ignore) = values;
  EXPECT_EQ(count, 11U);
  EXPECT_EQ(scale, 2.5F);

  const Std::tuple<int64_t, double, int> wider = values;
  const auto [first, second, third] = wider;
  EXPECT_EQ(first + second + third, 14.5);
}

TEST(Tuple, OfOneTupleIsNotACopy) {
  const auto nested = Std::make_tuple(Std::make_tuple(3));
  auto copy = nested;
  EXPECT_EQ(Std::get<0>(Std::get<0>(copy)), 3);
}

TEST(Mathematics, IntegerRootsRoundDown) {
  constexpr int64_t root = 3037000499;
  EXPECT_EQ(Std::sqrt(root * root), root);
  EXPECT_EQ(Std::sqrt(root * root - 1), root - 1);
  EXPECT_EQ(Std::sqrt(std::numeric_limits<int64_t>::max()), root);
  EXPECT_EQ(Std::sqrt(int64_t{0}), 0);
}

TEST(Layout, SpreadsANumberOverANestedMode) {
  const auto layout = MakeLayout(MakeShape(MakeShape(2, 3), MakeShape(4, 5)),
                                 MakeStride(MakeStride(4, 8), MakeStride(1, 24)));
  for (int row = 0; row < 6; ++row)
    for (int column = 0; column < 20; ++column)
      EXPECT_EQ(layout(MakeCoord(row, column)), row % 2 * 4 + row / 2 * 8 + column % 4 + column / 4 * 24);
  EXPECT_EQ(layout.Size(), 120);
  EXPECT_EQ(layout.Capacity(), 120U);
  static_assert(decltype(layout)::depth == 2 && decltype(layout)::rank == 2);
}

TEST(Layout, DefaultsToRowMajor) {
  const Layout layout = MakeLayout(MakeShape(3, 5, 7));
  EXPECT_EQ(layout(MakeCoord(2, 4, 6)), 2U * 35 + 4 * 7 + 6);
  static_assert(decltype(MakeLayout(MakeShape(Int<4>{}, Int<8>{}))(MakeCoord(Int<1>{}, Int<2>{})))::value ==
                10);
}

}  // namespace
