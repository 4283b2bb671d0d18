#include "isa/cube/output_stage.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "numeric/convert.h"

namespace jumar::isa {
namespace {

constexpr size_t kChunk = 256;

int32_t integer_at(const std::byte* values, size_t index) {
  int32_t value;
  std::memcpy(&value, values + index * sizeof value, sizeof value);
  return value;
}

// The product saturates to nine bits before the offset is added.
std::byte quantise(float value, const Quantiser& how) {
  const int wide =
      std::isnan(value) ? 0 : static_cast<int>(std::nearbyint(std::clamp(value, -256.0F, 255.0F)));
  const int low = how.is_signed ? INT8_MIN : 0;
  return static_cast<std::byte>(std::clamp(wide + how.offset, low, low + UINT8_MAX));
}

void scale(float* values, DataType from, const std::byte* src, std::span<const Quantiser> columns, bool relu,
           float slope) {
  for (size_t i = 0; i < columns.size(); ++i) {
    const Quantiser& how = columns[i];
    if (how.shift != 0 && from == DataType::Int32)
      values[i] = std::clamp(integer_at(src, i) >> how.shift, INT16_MIN, INT16_MAX);
    if (!(relu || how.relu) || !(values[i] < 0))
      values[i] *= how.factor;
    else
      values[i] = slope == 0 ? 0 : values[i] * slope;
  }
}

}  // namespace

Quantiser Quantiser::from_word(uint64_t word, QuantWord format, DataType to) {
  const auto field = [&](int low, int bits) { return static_cast<int>(word >> low & ((1U << bits) - 1)); };
  // Fixpipe's multiplier has ten bits of fraction.
  const uint32_t factor_mask = format == QuantWord::OfVectorPipe ? ~0U : ~0U << 13;
  const bool only_shifts = to == DataType::Int16;
  return {.factor = only_shifts ? 1 : std::bit_cast<float>(static_cast<uint32_t>(word) & factor_mask),
          .shift = format != QuantWord::Plain && (only_shifts || field(36, 1)) ? field(32, 4) + 1 : 0,
          .offset = (field(37, 9) ^ 256) - 256,
          .is_signed = field(46, 1) != 0,
          .relu = format == QuantWord::OfVectorPipe && field(47, 1) != 0};
}

void OutputStage::convert(std::byte* dst, const std::byte* src, size_t count,
                          std::span<const Quantiser> columns) const {
  if (columns.empty() && from == to && (!relu || from == DataType::Int32)) {
    std::memcpy(dst, src, numeric::bytes_of(to, count));
    for (size_t i = 0; relu && i < count; ++i)
      if (integer_at(src, i) < 0) std::memset(dst + i * sizeof(int32_t), 0, sizeof(int32_t));
    return;
  }
  std::array<float, kChunk> values;
  for (size_t done = 0; done < count; done += kChunk) {
    const size_t part = std::min(kChunk, count - done);
    const std::byte* in = src + numeric::bytes_of(from, done);
    std::byte* out = dst + numeric::bytes_of(to, done);
    numeric::widen(from, in, values.data(), part);
    if (!columns.empty()) {
      scale(values.data(), from, in, columns.subspan(done, part), relu, slope.value_or(0));
    } else if (slope) {
      for (size_t i = 0; i < part; ++i) values[i] *= values[i] < 0 ? *slope : 1;
    } else if (relu) {
      for (size_t i = 0; i < part; ++i) values[i] = values[i] < 0 ? 0 : values[i];
    }
    if (!columns.empty() && (to == DataType::Int8 || to == DataType::UInt8)) {
      for (size_t i = 0; i < part; ++i) out[i] = quantise(values[i], columns[done + i]);
    } else {
      numeric::narrow(to, values.data(), out, part, rounding);
    }
  }
}

}  // namespace jumar::isa
