#include "numeric/convert.h"

#include <hwy/targets.h>

#include <algorithm>

#include "support/numbers.h"

namespace jumar::numeric {
namespace {

using enum DataType;
using enum Rounding;

// Each finite value of a type, with its code, in rising order.
std::vector<std::pair<double, uint64_t>> ladder(DataType type) {
  std::vector<std::pair<double, uint64_t>> rungs;
  for (uint64_t code = 0; code < uint64_t{1} << bits_of(type); ++code)
    if (const double value = decode(type, code); std::isfinite(value) && value >= 0 && !std::signbit(value))
      rungs.emplace_back(value, code);
  std::sort(rungs.begin(), rungs.end());
  return rungs;
}

TEST(Encode, PicksTheRightNeighbourInEveryMode) {
  for (const DataType type : {Half, BFloat16, Fp8E4M3, Fp8E5M2, Fp4E2M1, Fp4E1M2, HiFloat8}) {
    const auto rungs = ladder(type);
    for (size_t i = 0; i + 1 < rungs.size(); ++i) {
      const double low = rungs[i].first, high = rungs[i + 1].first, tie = (low + high) / 2;
      const bool low_is_even = rungs[i].second % 2 == 0;
      const auto rounded = [&](double value, Rounding rounding) {
        return decode(type, encode(type, value, {rounding}));
      };
      ASSERT_EQ(rounded(low, Ceil), low) << name_of(type);
      ASSERT_EQ(rounded(std::nextafter(tie, low), NearestAway), low);
      ASSERT_EQ(rounded(std::nextafter(tie, high), NearestEven), high);
      ASSERT_EQ(rounded(-tie, NearestAway), -high);
      ASSERT_EQ(rounded(tie, Floor), low);
      ASSERT_EQ(rounded(-tie, Floor), -high);
      ASSERT_EQ(rounded(tie, Ceil), high);
      ASSERT_EQ(rounded(-tie, Truncate), -low);
      if (type == HiFloat8) continue;
      ASSERT_EQ(rounded(tie, NearestEven), low_is_even ? low : high);
      ASSERT_EQ(rounded(tie, Odd), low_is_even ? high : low);
    }
  }
}

TEST(Encode, OverflowFollowsTheModeOrSaturates) {
  EXPECT_EQ(encode(Half, 65520), 0x7c00);
  EXPECT_EQ(encode(Half, 1e9, {Truncate}), 0x7bff);
  EXPECT_EQ(encode(Half, -1e9, {Ceil}), 0xfbff);
  EXPECT_EQ(encode(Half, -INFINITY, {.saturate = true}), 0xfbff);
  EXPECT_EQ(encode(Half, NAN, {.saturate = true}), 0);
  EXPECT_EQ(encode(Fp8E4M3, NAN, {.saturate = true, .keep_nan = true}), 0x7f);
  EXPECT_EQ(encode(Int8, 127.5, {.saturate = true}), 127);
  EXPECT_EQ(encode(Int8, 257), 1);
  EXPECT_EQ(encode(Int4, -9, {.saturate = true}), 8);
}

TEST(Encode, HiFloat8HasItsDocumentedRange) {
  const auto rungs = ladder(HiFloat8);
  EXPECT_EQ(rungs.size(), 127);
  EXPECT_EQ(rungs[1].first, 0x1p-22);
  EXPECT_EQ(rungs.back().first, 0x1p15);
  EXPECT_EQ(decode(HiFloat8, 0b0'01'01'110), 14);
}

TEST(Convert, WideIntegersAreRoundedOnce) {
  EXPECT_EQ(decode(Float, convert(Float, Int64, (uint64_t{1} << 60) + (uint64_t{1} << 36) + 1)),
            0x1p60 + 0x1p37);
  EXPECT_EQ(decode(Double, convert(Double, Int64, (uint64_t{1} << 61) + 768, {Floor})), 0x1p61 + 512);
}

TEST(Convert, ArraysEqualTheScalarDefinitionOnEveryTarget) {
  constexpr DataType kTypes[] = {Int4,    Int8,    UInt8,   Int16,    UInt16, Int32,    Int64,
                                 Fp4E2M1, Fp8E4M3, Fp8E5M2, HiFloat8, Half,   BFloat16, Float};
  constexpr size_t kCount = 614;
  std::mt19937_64 random(1);
  for (const int64_t disabled : {int64_t{0}, int64_t{HWY_AVX2 | HWY_NEON}}) {
    hwy::DisableTargets(disabled);
    for (const DataType from : kTypes)
      for (const DataType to : kTypes)
        for (int mode = 0; mode < 12 && (from != to); ++mode) {
          const Conversion how{static_cast<Rounding>(mode / 2), mode % 2 != 0};
          const auto source = test::awkward_array(from, kCount, random);
          std::vector<uint64_t> got(kCount), want(kCount);
          convert(to, got.data(), from, source.data(), kCount, how);
          for (size_t i = 0; i < kCount; ++i)
            store(to, want.data(), i, convert(to, from, load(from, source.data(), i), how));
          ASSERT_TRUE(test::same_codes(to, got.data(), want.data(), kCount))
              << "from " << name_of(from) << ", mode " << mode;
        }
  }
  hwy::DisableTargets(0);
}

}  // namespace
}  // namespace jumar::numeric
