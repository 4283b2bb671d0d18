// Seeded random operands for the property tests.
#pragma once

#include <cstring>

#include "isa/copy/movement.h"
#include "support/footprint.h"

namespace test {

// An arena with a source in its first half and a destination in its second.
class Trial {
 public:
  static constexpr size_t kHalf = 32 << 10;

  explicit Trial(uint64_t seed) : arena(2 * kHalf, seed), random_(seed), trace_(__FILE__, __LINE__, seed) {}

  int64_t between(int64_t low, int64_t high) { return low + int64_t(random_() % (high - low + 1)); }
  bool coin() { return between(0, 1) == 1; }
  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[between(0, choices.size() - 1)];
  }

  jumar::isa::Endpoints ends(jumar::DataType type, jumar::Space from = jumar::Space::L1) {
    return {"instruction", jumar::Pipe::MTE2,      arena.at(kHalf), arena.at(0, from),
            type,          (bits_of(type) + 7) / 8};
  }
  uint8_t* src() { return arena.data(); }
  uint8_t* dst() { return arena.data() + kHalf; }

  Arena arena;

 private:
  std::mt19937_64 random_;
  testing::ScopedTrace trace_;
};

}  // namespace test
