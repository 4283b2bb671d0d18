// Both factors are widened to panels of floats, so one kernel serves every type.
#include "isa/cube/mmad.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "isa/cube/kernels.h"
#include "isa/cube/loads.h"
#include "isa/per_thread.h"
#include "numeric/convert.h"

namespace jumar::isa {
namespace {

using abi::cube::Initial;

constexpr int64_t kFractalElements = kFractalRows * kFractalRows;
// An MX scale covers 32 values along k, and a block of 32 bytes has two scales for each of 16 rows.
constexpr int64_t kValuesPerScale = 32, kValuesPerScaleBlock = 64;
// Up to this code, a scale times any 8-bit float is exact in a float.
constexpr uint8_t kLargestPlainScale = 127 + 112, kNanScale = 255;
// Sums of this many products of bytes are exact in a float.
constexpr int64_t kExactDepth = 256;

// Aligned to a cache line, and reused by the thread's later instructions.
class Scratch {
 public:
  float* floats(size_t count) {
    if (lines_.size() * kFractalRows < count) lines_.resize(divide_up(count, kFractalRows));
    return lines_.front().values;
  }

 private:
  struct alignas(64) Line {
    float values[kFractalRows];
  };
  std::vector<Line> lines_;
};

void widen_transposed(DataType type, const std::byte* fractal, float* to) {
  if (type == DataType::Half || type == DataType::BFloat16) return widen_short_floats(type, to, fractal);
  const int64_t columns = fractal_columns(bits_of(type));
  float wide[kFractalRows * fractal_columns(4)];
  numeric::widen(type, fractal, wide, kFractalRows * columns);
  for (int64_t column = 0; column < columns; ++column)
    for (int64_t row = 0; row < kFractalRows; ++row) *to++ = wide[row * columns + column];
}

float round_to_hf32(float value, int dropped_bits, abi::cube::Ties ties) {
  using enum abi::cube::Ties;
  if (!std::isfinite(value)) return value;
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t below_tie = (1U << (dropped_bits - 1)) - 1,
                 up = ties == AwayFromZero || (ties == ToEven && (bits >> dropped_bits & 1) != 0) ? 1 : 0;
  return std::bit_cast<float>((bits + below_tie + up) >> dropped_bits << dropped_bits);
}

}  // namespace

Mmad::Mmad(const char* api_name, const Operands& operands)
    : Instruction(api_name, Opcode::Mmad, Pipe::M), op_(operands) {
  if (op_.gemv)
    add("fm", AccessKind::Read, op_.a.place, numeric::bytes_of(op_.a.type, op_.k));
  else
    add_factor("fm", op_.a, a_bands(), a_columns());
  add_factor("filter", op_.b, b_bands(), b_columns());
  add_scales("the scales of fm", op_.a, a_bands());
  add_scales("the scales of filter", op_.b, b_bands());
  const uint16_t element = numeric::bytes_of(op_.c_type);
  if (op_.initial == Initial::Bias)
    add("bias", AccessKind::Read, op_.bias, op_.n * element).element_bytes = element;
  const AccessKind kind = op_.initial == Initial::Accumulator ? AccessKind::Update : AccessKind::Write;
  Access& result = add("dst", kind, op_.c, a_bands() * b_bands() * kFractalElements * element);
  result.element_bytes = element;
  result.alignment = kFractalElements * element;
  // A tensor sized for m by n elements is short by its padding.
  result.rounding = std::min<uint64_t>(result.region.bytes() - op_.m * op_.n * element + 1, UINT16_MAX);
  work = {.type = op_.a.type,
          .m = uint32_t(op_.m),
          .n = uint32_t(op_.n),
          .k = uint32_t(op_.sparse_indices ? op_.k / 2 : op_.k)};
  modes.hf32 = op_.hf32_dropped_bits != 0;
}

void Mmad::add_factor(const char* operand, const Factor& factor, int64_t bands, int64_t columns) {
  Access& access = add(operand, AccessKind::Read, factor.place, kFractalBytes,
                       {{uint64_t(bands), factor.steps.band}, {uint64_t(columns), factor.steps.column}});
  access.element_bytes = numeric::bytes_of(factor.type);
  access.rounding = kFractalBytes;
  // A block of scales covers 64 values along k, which is two fractals of bytes.
  if (factor.scales && bits_of(factor.type) == 8) access.alignment = 2 * kFractalBytes;
}

void Mmad::add_scales(const char* operand, const Factor& factor, int64_t bands) {
  if (factor.scales)
    add(operand, AccessKind::Read, *factor.scales,
        bands * divide_up(op_.k, kValuesPerScaleBlock) * kBlockBytes);
}

int64_t Mmad::panel_floats() const {
  const int64_t columns = op_.sparse_indices ? 2 * b_columns() : a_columns();
  return columns * fractal_columns(bits_of(op_.a.type)) * kFractalRows;
}

// B is widened a panel at a time, which then stays in the host's nearest cache.
void Mmad::execute() const {
  static const PerThread<Scratch> scratch;
  const int64_t panel = panel_floats(), a_depth = a_columns(), b_depth = b_columns();
  float* a = scratch->floats((a_bands() + 1) * panel);
  float* b = a + a_bands() * panel;
  const bool scales_fit = !has_huge_scale(op_.a, op_.m) && !has_huge_scale(op_.b, op_.n);
  for (int64_t band = 0; band < a_bands(); ++band) {
    op_.gemv ? pack_row(a) : pack(op_.a, band, a_depth, a + band * panel);
    if (scales_fit) adjust(op_.a, band, a + band * panel);
  }
  if (op_.initial == Initial::Bias) start_from_bias();
  for (int64_t band = 0; band < b_bands(); ++band) {
    op_.sparse_indices ? spread_sparse(band, b) : pack(op_.b, band, b_depth, b);
    const Place c = op_.c + numeric::bytes_of(op_.c_type, band * a_bands() * kFractalElements);
    if (scales_fit) {
      adjust(op_.b, band, b);
      multiply(a, b, panel, c);
    } else {
      multiply_in_double(a, b, band, c);
    }
  }
}

uint8_t Mmad::scale_code(const Factor& factor, int64_t row, int64_t k) const {
  const int64_t block =
      row / kFractalRows * divide_up(op_.k, kValuesPerScaleBlock) + k / kValuesPerScaleBlock;
  return factor.scales
      ->data<uint8_t>()[block * kBlockBytes + row % kFractalRows * 2 + k / kValuesPerScale % 2];
}

bool Mmad::has_huge_scale(const Factor& factor, int64_t rows) const {
  if (!factor.scales) return false;
  const std::span codes(factor.scales->data<uint8_t>(),
                        divide_up(rows, kFractalRows) * divide_up(op_.k, kValuesPerScaleBlock) * kBlockBytes);
  return std::ranges::count_if(
             codes, [](uint8_t code) { return code > kLargestPlainScale && code != kNanScale; }) != 0;
}

// A scaled factor may overflow a float although its product with the other does not.
void Mmad::multiply_in_double(const float* a, const float* b, int64_t b_band, const Place& c) const {
  const auto scale = [&](const Factor& factor, int64_t row, int64_t k) -> double {
    return factor.scales ? numbers::decode_e8m0(scale_code(factor, row, k)) : 1;
  };
  const int64_t panel = panel_floats();
  for (int64_t row = 0; row < a_bands() * kFractalRows; ++row)
    for (int64_t column = 0; column < kFractalRows; ++column) {
      const float* left = a + row / kFractalRows * panel + row % kFractalRows;
      float& sum = c.data<float>()[row * kFractalRows + column];
      if (op_.initial == Initial::Zero) sum = 0;
      double scales = 1;
      for (int64_t k = 0; k < op_.k; ++k) {
        if (k % kValuesPerScale == 0)
          scales = scale(op_.a, row, k) * scale(op_.b, b_band * kFractalRows + column, k);
        sum = static_cast<float>(sum + scales * left[k * kFractalRows] * b[k * kFractalRows + column]);
      }
    }
}

void Mmad::pack(const Factor& factor, int64_t band, int64_t columns, float* panel) {
  const int64_t fractal_floats = kFractalRows * fractal_columns(bits_of(factor.type));
  for (int64_t column = 0; column < columns; ++column)
    widen_transposed(factor.type,
                     factor.place.data() + band * factor.steps.band + column * factor.steps.column,
                     panel + column * fractal_floats);
}

void Mmad::pack_row(float* panel) const {
  std::fill_n(panel, panel_floats(), 0.0F);
  for (int64_t k = 0; k < op_.k; ++k)
    panel[k * kFractalRows] = numeric::decode(op_.a.type, numeric::load(op_.a.type, op_.a.place.data(), k));
}

void Mmad::spread_sparse(int64_t band, float* panel) const {
  constexpr int64_t kPerIndexByte = SparseIndices::kBytesPerIndexByte;
  std::fill_n(panel, panel_floats(), 0.0F);
  for (int64_t n = 0; n < kFractalRows; ++n)
    for (int64_t k = 0; k < b_columns() * kBlockBytes; ++k) {
      const int64_t at =
          band * op_.b.steps.band + k / kBlockBytes * op_.b.steps.column + n * kBlockBytes + k % kBlockBytes;
      if (at / kPerIndexByte >= std::ssize(*op_.sparse_indices)) continue;
      const int index = (*op_.sparse_indices)[at / kPerIndexByte] >> (at % kPerIndexByte * 2) & 3;
      // The first of a pair picks among places 0 to 2 of its four, and the second among 1 to 3.
      const int64_t depth = k / 2 * 4 + k % 2 + std::min(index, 2);
      panel[depth * kFractalRows + n] += op_.b.place.data<int8_t>()[at];
    }
}

void Mmad::adjust(const Factor& factor, int64_t band, float* panel) const {
  if (op_.hf32_dropped_bits != 0)
    for (float& value : std::span(panel, panel_floats()))
      value = round_to_hf32(value, op_.hf32_dropped_bits, op_.hf32_ties);
  if (!factor.scales) return;
  for (int64_t first = 0; first < op_.k; first += kValuesPerScale) {
    float scales[kFractalRows];
    for (int64_t row = 0; row < kFractalRows; ++row)
      scales[row] = numbers::decode_e8m0(scale_code(factor, band * kFractalRows + row, first));
    float* values = panel + first * kFractalRows;
    for (int64_t k = 0; k < kValuesPerScale; ++k, values += kFractalRows)
      for (int64_t row = 0; row < kFractalRows; ++row) values[row] *= scales[row];
  }
}

void Mmad::start_from_bias() const {
  const int64_t element = numeric::bytes_of(op_.c_type), row_bytes = kFractalRows * element;
  std::byte* to = op_.c.data();
  for (int64_t first = 0; first < op_.n; first += kFractalRows) {
    std::byte row[kFractalRows * sizeof(float)] = {};
    std::memcpy(row, op_.bias.data() + first * element, std::min(kFractalRows, op_.n - first) * element);
    for (int64_t i = 0; i < a_bands() * kFractalRows; ++i, to += row_bytes) std::memcpy(to, row, row_bytes);
  }
}

void Mmad::multiply(const float* a, const float* b, int64_t panel, const Place& c) const {
  const bool accumulate = op_.initial != Initial::Zero;
  PanelProduct product{c.data<float>(), a, b, a_bands(), 1, op_.k, panel, accumulate};
  if (op_.c_type == DataType::Float) return multiply_panels(product);

  static const PerThread<Scratch> scratch;
  const int64_t count = a_bands() * kFractalElements;
  product.c = scratch->floats(count);
  if (op_.c_type == DataType::Half) {
    if (accumulate) numeric::widen(DataType::Half, c.data(), product.c, count);
    multiply_panels(product);
    return numeric::narrow(DataType::Half, product.c, c.data(), count, {.saturate = true});
  }

  auto* sums = c.data<int32_t>();
  if (!accumulate) std::fill_n(sums, count, 0);
  product.accumulate = false;
  for (int64_t done = 0; done < op_.k; done += kExactDepth) {
    product.a = a + done * kFractalRows;
    product.b = b + done * kFractalRows;
    product.depth = std::min(kExactDepth, op_.k - done);
    multiply_panels(product);
    for (int64_t i = 0; i < count; ++i) {
      const auto part = static_cast<int32_t>(product.c[i]);
      sums[i] = std::clamp(sums[i], INT32_MIN - std::min(part, 0), INT32_MAX - std::max(part, 0)) + part;
    }
  }
}

}  // namespace jumar::isa
