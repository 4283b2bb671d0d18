#include "isa/cube/kernels.h"

#include <cmath>
#include <cstring>

#include "isa/read_ahead.h"
#include "numeric/convert.h"

// Unlike the kernels that memory limits, the product gains from AVX-512.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/cube/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jumar::isa::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

void multiply_panels_simd(const PanelProduct& product) { scalar::multiply_panels(product); }
void transpose_fractal_simd(std::byte* dst, const std::byte* src) { scalar::transpose_fractal(dst, src); }
void widen_short_floats_simd(DataType type, float* dst, const std::byte* src) {
  scalar::widen_short_floats(type, dst, src);
}

#else

namespace hn = hwy::HWY_NAMESPACE;
constexpr int kSide = 16;
using Floats = hn::CappedTag<float, kSide>;
constexpr int kLanes = hn::MaxLanes(Floats());

// Keeps a tile of C in registers for the whole depth. With Ahead, it also fetches the panel at `a + ahead`.
template <int Rows, int Vectors, bool Ahead = false>
HWY_INLINE void multiply_tile(float* c, const float* a, const float* b, int64_t depth, bool accumulate,
                              int64_t ahead = 0) {
  const Floats d;
  hn::Vec<Floats> sums[Rows * Vectors];
#pragma GCC unroll 32
  for (int i = 0; i < Rows * Vectors; ++i)
    sums[i] = accumulate ? hn::LoadU(d, c + i / Vectors * kSide + i % Vectors * kLanes) : hn::Zero(d);
#pragma GCC unroll 4
  for (int64_t k = 0; k < depth; ++k, a += kSide, b += kSide) {
    if constexpr (Ahead) __builtin_prefetch(a + ahead);
#pragma GCC unroll 32
    for (int i = 0; i < Rows * Vectors; ++i)
      sums[i] = hn::MulAdd(hn::Set(d, a[i / Vectors]), hn::LoadU(d, b + i % Vectors * kLanes), sums[i]);
  }
#pragma GCC unroll 32
  for (int i = 0; i < Rows * Vectors; ++i)
    hn::StoreU(sums[i], d, c + i / Vectors * kSide + i % Vectors * kLanes);
}

HWY_INLINE void multiply_fractal(float* c, const float* a, const float* b, int64_t depth, bool accumulate,
                                 int64_t ahead) {
  if constexpr (kLanes == kSide) return multiply_tile<kSide, 1, true>(c, a, b, depth, accumulate, ahead);
  // Sixteen registers hold at most 6 rows of 2 vectors, and fewer than 5 would leave the FMA units waiting.
  for (int column = 0; column < kSide; column += 2 * kLanes) {
    multiply_tile<6, 2>(c + column, a, b + column, depth, accumulate);
    multiply_tile<5, 2>(c + 6 * kSide + column, a + 6, b + column, depth, accumulate);
    multiply_tile<5, 2, true>(c + 11 * kSide + column, a + 11, b + column, depth, accumulate, ahead);
  }
}

void multiply_panels_simd(const PanelProduct& p) {
  float* c = p.c;
  for (int64_t j = 0; j < p.b_panels; ++j)
    for (int64_t i = 0; i < p.a_panels; ++i, c += kSide * kSide) {
      for (int row = 0; row < kSide; ++row) __builtin_prefetch(c + (kSide + row) * kSide);
      ReadAhead::of_thread().fetch_piece();
      multiply_fractal(c, p.a + i * p.panel_floats, p.b + j * p.panel_floats, p.depth, p.accumulate,
                       (i + 1 < p.a_panels ? 1 : -i) * p.panel_floats);
    }
}

constexpr int kBlock = 8;
using Eight = hn::FixedTag<uint16_t, kBlock>;

// Interleaving rows i and i + 4 three times over transposes 8 by 8 elements in each 128-bit block. Calls
// store(eight, index) for each run of the result.
template <class Store>
HWY_INLINE void transpose(const std::byte* src, Store store) {
  const hn::CappedTag<uint16_t, kSide> d;
  constexpr int kWidth = hn::MaxLanes(decltype(d)());
  const auto* from = reinterpret_cast<const uint16_t*>(src);
  for (int top = 0; top < kSide; top += kBlock)
    for (int left = 0; left < kSide; left += kWidth) {
      hn::Vec<decltype(d)> rows[4][kBlock];
#pragma GCC unroll 8
      for (int i = 0; i < kBlock; ++i) rows[0][i] = hn::LoadU(d, from + (top + i) * kSide + left);
#pragma GCC unroll 12
      for (int step = 0; step < 12; ++step) {
        const int round = step / 4, i = step % 4;
        rows[round + 1][2 * i] = hn::InterleaveLower(d, rows[round][i], rows[round][i + 4]);
        rows[round + 1][2 * i + 1] = hn::InterleaveUpper(d, rows[round][i], rows[round][i + 4]);
      }
#pragma GCC unroll 8
      for (int i = 0; i < kBlock; ++i) {
#if HWY_MAX_BYTES > 16
        store(hn::LowerHalf(Eight(), rows[3][i]), i * kSide + top);
        store(hn::UpperHalf(Eight(), rows[3][i]), (kBlock + i) * kSide + top);
#else
        store(rows[3][i], (left + i) * kSide + top);
#endif
      }
    }
}

void transpose_fractal_simd(std::byte* dst, const std::byte* src) {
  transpose(src, [dst](auto eight, int at)
                     HWY_ATTR { hn::StoreU(eight, Eight(), reinterpret_cast<uint16_t*>(dst) + at); });
}

void widen_short_floats_simd(DataType type, float* dst, const std::byte* src) {
#if HWY_MAX_BYTES > 16
  using Wide = hn::FixedTag<float, kBlock>;
  if (type == DataType::Half)
    return transpose(src, [dst](auto eight, int at) HWY_ATTR {
      hn::StoreU(hn::PromoteTo(Wide(), hn::BitCast(hn::Rebind<hwy::float16_t, Wide>(), eight)), Wide(),
                 dst + at);
    });
  transpose(src, [dst](auto eight, int at) HWY_ATTR {
    const auto words = hn::PromoteTo(hn::RebindToUnsigned<Wide>(), eight);
    hn::StoreU(hn::BitCast(Wide(), hn::ShiftLeft<16>(words)), Wide(), dst + at);
  });
#else
  uint16_t turned[kSide * kSide];
  transpose_fractal_simd(reinterpret_cast<std::byte*>(turned), src);
  numeric::widen(type, turned, dst, std::size(turned));
#endif
}

#endif

}  // namespace jumar::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::isa {

HWY_EXPORT(multiply_panels_simd);
HWY_EXPORT(transpose_fractal_simd);
HWY_EXPORT(widen_short_floats_simd);

void multiply_panels(const PanelProduct& product) { HWY_DYNAMIC_DISPATCH(multiply_panels_simd)(product); }

void transpose_fractal(std::byte* dst, const std::byte* src) {
  HWY_DYNAMIC_DISPATCH(transpose_fractal_simd)(dst, src);
}

void widen_short_floats(DataType type, float* dst, const std::byte* src) {
  HWY_DYNAMIC_DISPATCH(widen_short_floats_simd)(type, dst, src);
}

void scalar::widen_short_floats(DataType type, float* dst, const std::byte* src) {
  for (int row = 0; row < 16; ++row)
    for (int column = 0; column < 16; ++column)
      dst[16 * column + row] =
          static_cast<float>(numeric::decode(type, numeric::load(type, src, 16 * row + column)));
}

void scalar::multiply_panels(const PanelProduct& p) {
  float* c = p.c;
  for (int64_t j = 0; j < p.b_panels; ++j)
    for (int64_t row = 0; row < 16 * p.a_panels; ++row)
      for (int64_t column = 0; column < 16; ++column, ++c) {
        const float* a = p.a + row / 16 * p.panel_floats + row % 16;
        const float* b = p.b + j * p.panel_floats + column;
        float sum = p.accumulate ? *c : 0;
        for (int64_t k = 0; k < p.depth; ++k) sum = std::fma(a[16 * k], b[16 * k], sum);
        *c = sum;
      }
}

void scalar::transpose_fractal(std::byte* dst, const std::byte* src) {
  for (int row = 0; row < 16; ++row)
    for (int column = 0; column < 16; ++column)
      std::memcpy(dst + 2 * (16 * column + row), src + 2 * (16 * row + column), 2);
}

}  // namespace jumar::isa
#endif
