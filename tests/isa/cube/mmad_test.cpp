#include "isa/cube/mmad.h"

#include <cmath>

#include "isa/cube/draws.h"
#include "isa/cube/kernels.h"
#include "isa/cube/loads.h"
#include "numeric/convert.h"

namespace jumar::isa {
namespace {

using abi::cube::Initial;
using test::keeps_to_footprint;
using test::Trial;
using enum DataType;

TEST(PanelKernel, EqualsItsScalarTwinBitForBit) {
  for (int seed = 0; seed < 40; ++seed) {
    Trial trial(seed);
    const auto floats = [&](int64_t count) {
      std::vector<float> values(count);
      for (float& value : values)
        value = std::ldexp(trial.between(-(1 << 23), 1 << 23), trial.between(-30, -20));
      return values;
    };
    const int64_t a_panels = trial.between(1, 3), b_panels = trial.between(1, 3),
                  depth = trial.between(1, 70);
    const int64_t panel = 16 * (depth + trial.between(0, 3));
    const std::vector<float> a = floats(a_panels * panel), b = floats(b_panels * panel);
    std::vector<float> fast = floats(a_panels * b_panels * 256), plain = fast;
    PanelProduct product{fast.data(), a.data(), b.data(), a_panels, b_panels, depth, panel, trial.coin()};
    multiply_panels(product);
    product.c = plain.data();
    scalar::multiply_panels(product);
    ASSERT_EQ(fast, plain);
  }
}

// Operands in one arena, with accessors by the documented layouts.
struct Product {
  static constexpr size_t kB = 14 << 10, kScalesOfA = 28 << 10, kScalesOfB = 29 << 10, kBias = 30 << 10;

  Product(Trial& with, DataType factors, DataType sums, int64_t m, int64_t n, int64_t k) : trial(with) {
    const FractalSteps a_steps = trial.coin() ? FractalSteps::by_columns(divide_up(m, 16))
                                              : FractalSteps::by_bands(divide_up(k, 256 / bits_of(factors)));
    op = {trial.arena.at(Trial::kHalf),
          sums,
          {trial.arena.at(0), factors, a_steps},
          {trial.arena.at(kB), factors, FractalSteps::by_columns(divide_up(n, 16))},
          m,
          n,
          k};
    op.bias = trial.arena.at(kBias);
  }

  // Gives an element a new value, and returns what its type made of it.
  double put(const Mmad::Factor& factor, int64_t row, int64_t k, double value) {
    const int64_t width = 256 / bits_of(factor.type);
    const bool plain = op.gemv && &factor == &op.a;
    std::byte* fractal =
        factor.place.data() + (plain ? 0 : row / 16 * factor.steps.band + k / width * factor.steps.column);
    return put(factor.type, fractal, plain ? k : row % 16 * width + k % width, value);
  }
  static double put(DataType type, void* array, int64_t index, double value) {
    numeric::store(type, array, index, numeric::encode(type, value));
    return numeric::decode(type, numeric::encode(type, value));
  }
  int64_t index_of_sum(int64_t row, int64_t column) const {
    return (column / 16 * round_up(op.m, 16) + row) * 16 + column % 16;
  }
  double sum(int64_t row, int64_t column) {
    return numeric::decode(op.c_type, numeric::load(op.c_type, trial.dst(), index_of_sum(row, column)));
  }
  testing::AssertionResult run() {
    Mmad mmad("Mmad", op);
    return keeps_to_footprint(mmad, trial.arena);
  }

  Trial& trial;
  Mmad::Operands op;
};

// Small whole numbers, times their MX scales if there are any.
std::vector<double> draw_factor(Product& product, const Mmad::Factor& factor, int64_t rows, int shift) {
  const int64_t k = product.op.k;
  for (int i = 0; factor.scales && i < 1024; ++i)
    factor.scales->data<uint8_t>()[i] = product.trial.between(126, 129) + shift;
  std::vector<double> values;
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t i = 0; i < k; ++i) {
      const int64_t scale_at = ((row / 16 * (k / 64) + i / 64) * 16 + row % 16) * 2 + i / 32 % 2;
      const int exponent = factor.scales ? factor.scales->data<uint8_t>()[scale_at] - 127 : 0;
      values.push_back(std::ldexp(product.put(factor, row, i, product.trial.between(-3, 3)), exponent));
    }
  return values;
}

TEST(Mmad, EqualsAPlainProductInEveryTypeAndMode) {
  for (int seed = 0; seed < 80; ++seed) {
    Trial trial(seed);
    const DataType type = trial.among({Half, BFloat16, Float, Int8, Int4, Fp8E4M3, HiFloat8, Fp4E2M1});
    const DataType sums = numeric::is_integer(type) ? Int32 : type == Half && trial.coin() ? Half : Float;
    const bool scaled = type == Fp4E2M1 || (type == Fp8E4M3 && trial.coin());
    const int64_t m = seed % 5 == 0 ? 1 : trial.between(2, 35), n = trial.between(1, 35);
    const int64_t k = scaled ? 64 * trial.between(1, 2) : trial.between(1, 70);
    Product product(trial, type, sums, m, n, k);
    Mmad::Operands& op = product.op;
    op.gemv = m == 1 && trial.coin();
    op.initial = trial.among({Initial::Zero, Initial::Accumulator, Initial::Bias});
    if (scaled)
      op.a.scales = trial.arena.at(Product::kScalesOfA), op.b.scales = trial.arena.at(Product::kScalesOfB);
    // Scales at the ends of their range cancel, although the larger would overflow a float.
    const int shift = scaled ? trial.among({0, 125, -125}) : 0;
    const std::vector<double> a = draw_factor(product, op.a, m, shift),
                              b = draw_factor(product, op.b, n, -shift);
    std::vector<double> expected;
    for (int64_t column = 0; column < n; ++column) {
      const double bias = Product::put(sums, op.bias.data(), column, trial.between(-9, 9));
      for (int64_t row = 0; row < m; ++row) {
        const double held =
            Product::put(sums, trial.dst(), product.index_of_sum(row, column), trial.between(-9, 9));
        double sum = op.initial == Initial::Zero ? 0 : op.initial == Initial::Bias ? bias : held;
        for (int64_t i = 0; i < k; ++i) sum += a[row * k + i] * b[column * k + i];
        expected.push_back(sum);
      }
    }
    ASSERT_TRUE(product.run());
    for (int64_t i = 0; i < m * n; ++i) ASSERT_EQ(product.sum(i % m, i / m), expected[i]);
  }
}

TEST(Mmad, SumsBytesExactlyBeyondTheReachOfFloatAndSaturates) {
  Trial trial(0);
  constexpr int64_t kDepth = 831;
  Product product(trial, UInt8, Int32, 2, 1, kDepth);
  for (int64_t k = 0; k < kDepth; ++k) {
    for (const int row : {0, 1}) product.put(product.op.a, row, k, 255);
    product.put(product.op.b, 0, k, 255);
  }
  product.op.initial = Initial::Accumulator;
  Product::put(Int32, trial.dst(), product.index_of_sum(0, 0), 0);
  Product::put(Int32, trial.dst(), product.index_of_sum(1, 0), INT32_MAX - 5);
  ASSERT_TRUE(product.run());
  EXPECT_EQ(product.sum(0, 0), 255 * 255 * kDepth);
  EXPECT_EQ(product.sum(1, 0), INT32_MAX);
}

TEST(Mmad, RoundsTiesToHf32AsAsked) {
  using enum abi::cube::Ties;
  for (const auto ties : {ToEven, TowardsZero, AwayFromZero}) {
    Trial trial(0);
    Product product(trial, Float, Float, 2, 1, 1);
    product.op.hf32_dropped_bits = 13;
    product.op.hf32_ties = ties;
    product.put(product.op.a, 0, 0, 1 + 0x3p-11);
    product.put(product.op.a, 1, 0, 1 + 0x3p-12);
    product.put(product.op.b, 0, 0, 1);
    ASSERT_TRUE(product.run());
    EXPECT_EQ(product.sum(0, 0), ties == TowardsZero ? 1 + 0x1p-10 : 1 + 0x2p-10);
    EXPECT_EQ(product.sum(1, 0), 1 + 0x1p-10);
  }
}

TEST(Mmad, PicksTwoOfEachFourValuesForASparseFactor) {
  Trial trial(0);
  Product product(trial, Int8, Int32, 2, 1, 64);
  std::array<uint8_t, 128> indices{};
  indices[0] = 0b10'01'00'00;  // places 0 and 1 of the first four, then 1 and 3 of the second
  product.op.sparse_indices = indices;
  for (int64_t k = 0; k < 64; ++k) product.put(product.op.a, 0, k, k + 1);
  for (int64_t k = 0; k < 32; ++k) product.put(product.op.b, 0, k, k < 4 ? 10 * (k + 1) : 0);
  ASSERT_TRUE(product.run());
  EXPECT_EQ(product.sum(0, 0), 1 * 10 + 2 * 20 + 6 * 30 + 8 * 40);
}

}  // namespace
}  // namespace jumar::isa
