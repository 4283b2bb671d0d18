// The arithmetic on a value's way out of L0C: ReLU, scaling and the cast.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>

#include "jumar/numbers/formats.h"

namespace jumar::isa {

// Which fields a quantisation word has. The vector pipe's has a shift, a ReLU bit and a whole float.
enum class QuantWord : uint8_t { Plain, WithShift, OfVectorPipe };

// The hardware takes no scale or slope that is infinite, NaN or subnormal.
inline bool is_valid_factor(float factor) { return factor == 0 || std::isnormal(factor); }

// How one column is scaled.
struct Quantiser {
  float factor = 1;
  int shift = 0;  // if not 0, an integer first loses this many bits and saturates to 16
  int offset = 0;
  bool is_signed = true;  // of an 8-bit result
  bool relu = false;

  // Decodes the 64-bit word that programs build. Its fields differ by chip.
  static Quantiser from_word(uint64_t word, QuantWord format, DataType to);
};

struct OutputStage {
  DataType from = DataType::Float, to = DataType::Float;
  Conversion rounding;
  bool relu = false;
  std::optional<float> slope;  // of a leaky ReLU: the factor for negative values, in place of a quantiser's

  // `columns` is empty for a plain cast; otherwise it has a quantiser for each value.
  void convert(std::byte* dst, const std::byte* src, size_t count, std::span<const Quantiser> columns) const;
};

}  // namespace jumar::isa
