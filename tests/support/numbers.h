// Inputs that find the edges of arithmetic, and a comparison that treats all NaNs alike.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "diag/names.h"
#include "numeric/convert.h"

namespace test {

// A mix of random bits, ties between neighbours, small numbers and special values.
inline std::vector<uint64_t> awkward_array(jumar::DataType type, size_t count, std::mt19937_64& random) {
  constexpr double kSpecial[] = {0.0,   -0.0, 1,       -1,       INFINITY, -INFINITY, NAN,  65504,
                                 65520, 448,  0x1p-24, 0x1p-140, 0x1p31,   -0x1p31,   88.5, -100};
  std::vector<uint64_t> array(count);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t bits = random();
    const uint64_t choices[] = {bits >> 2 | bits << 62, (bits >> 2) << (bits >> 58) % 24,
                                jumar::numeric::encode(type, static_cast<int8_t>(bits >> 8) / 4.0),
                                jumar::numeric::encode(type, kSpecial[(bits >> 8) % std::size(kSpecial)])};
    jumar::numeric::store(type, array.data(), i, choices[bits % 4]);
  }
  return array;
}

inline testing::AssertionResult same_codes(jumar::DataType type, const void* got, const void* want,
                                           size_t count, uint64_t last_places = 0) {
  using namespace jumar::numeric;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t a = load(type, got, i), b = load(type, want, i);
    if (std::max(a, b) - std::min(a, b) <= last_places ||
        (std::isnan(decode(type, a)) && std::isnan(decode(type, b))))
      continue;
    return testing::AssertionFailure() << jumar::name_of(type) << " element " << i << " is "
                                       << decode(type, a) << ", not " << decode(type, b);
  }
  return testing::AssertionSuccess();
}

}  // namespace test
