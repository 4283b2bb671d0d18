// The property that every instruction must have: its footprint is exactly what it touches.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "isa/instruction.h"

namespace test {

// Memory for an instruction's operands, full of random bytes.
class Arena {
 public:
  Arena(size_t size, uint64_t seed) : words_(size / sizeof(uint64_t)) {
    std::mt19937_64 random(seed);
    for (uint64_t& word : words_) word = random();
  }

  uint8_t* data() { return reinterpret_cast<uint8_t*>(words_.data()); }
  size_t size() const { return words_.size() * sizeof(uint64_t); }
  std::vector<uint8_t> bytes() { return {data(), data() + size()}; }
  jumar::isa::Place at(size_t offset, jumar::Space space = jumar::Space::UB) {
    return {.address = reinterpret_cast<uintptr_t>(data() + offset), .space = space};
  }

 private:
  std::vector<uint64_t> words_;
};

// Runs the instruction, and again with every byte that it does not claim to read inverted. A byte that it
// does not claim to write must survive both runs, and one that it does must come out the same from both. The
// arena is left as the first run left it.
inline testing::AssertionResult keeps_to_footprint(jumar::isa::Instruction& instruction, Arena& arena) {
  instruction.locate();
  const size_t size = arena.size();
  uint8_t* memory = arena.data();
  const auto base = reinterpret_cast<uintptr_t>(memory);
  std::vector<uint8_t> reads(size), writes(size);
  for (const jumar::isa::Access& access : instruction.footprint) {
    if (!access.region.empty() && (access.region.low() < base || access.region.high() > base + size))
      return testing::AssertionFailure() << access.operand << " leaves the arena";
    access.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
      if (access.reads()) std::fill_n(&reads[begin - base], end - begin, 0xff);
      if (access.writes()) std::fill_n(&writes[begin - base], end - begin, 0xff);
    });
  }

  const std::vector<uint8_t> before = arena.bytes();
  instruction.execute();
  const std::vector<uint8_t> after = arena.bytes();
  const uint8_t *read = reads.data(), *written = writes.data(), *old = before.data(), *result = after.data();
  for (size_t i = 0; i < size; ++i) memory[i] = old[i] ^ ~read[i];
  instruction.execute();
  for (size_t i = 0; i < size; ++i) {
    if (!written[i] && (result[i] != old[i] || memory[i] != static_cast<uint8_t>(old[i] ^ ~read[i])))
      return testing::AssertionFailure()
             << instruction.name << " writes byte " << i << ", outside its footprint";
    if (written[i] && memory[i] != result[i])
      return testing::AssertionFailure() << instruction.name << " leaves byte " << i
                                         << " unwritten, or takes it from outside its footprint";
  }
  std::copy(after.begin(), after.end(), memory);
  return testing::AssertionSuccess();
}

}  // namespace test
