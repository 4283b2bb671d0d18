// The machine's byte-range structures against plain arrays.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "diag/names.h"
#include "machine/access_history.h"
#include "machine/defined_bytes.h"

namespace jumar::machine {
namespace {

constexpr uintptr_t kBase = 0x10000;
constexpr size_t kBytes = 80000;

struct Shape {
  uintptr_t start;
  uint64_t run;
  isa::Stride inner, outer;

  isa::Region region() const { return {start, run, {inner, outer}}; }
  std::set<uintptr_t> bytes() const {
    std::set<uintptr_t> result;
    for (uint64_t j = 0; j < outer.count; ++j)
      for (uint64_t i = 0; i < inner.count; ++i)
        for (uint64_t at = 0; at < run; ++at) result.insert(start + j * outer.step + i * inner.step + at);
    return result;
  }
};

Shape random_shape(std::mt19937& random, uint64_t spread) {
  const auto stride = [&] { return isa::Stride{random() % 4, static_cast<int64_t>(random() % 300) - 50}; };
  return {kBase + 400 + random() % spread, 1 + random() % 70, stride(), stride()};
}

TEST(Region, HoldsExactlyTheBytesOfItsStrides) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1500; ++trial) {
    const Shape a = random_shape(random, 600), b = random_shape(random, 600);
    std::set<uintptr_t> visited;
    a.region().for_each_run([&](uintptr_t begin, uintptr_t end) {
      while (begin < end) visited.insert(begin++);
    });
    ASSERT_EQ(visited, a.bytes());
    const std::set<uintptr_t> others = b.bytes();
    const bool shared =
        std::any_of(others.begin(), others.end(), [&](uintptr_t at) { return visited.contains(at); });
    ASSERT_EQ(a.region().overlaps(b.region()), shared);
  }
}

TEST(DefinedBytes, AgreesWithAnArrayOfFlags) {
  std::mt19937 random(2);
  constexpr size_t kSize = 3001;
  DefinedBytes bits(kBase, kBase + kSize);
  std::vector<char> flags(kSize, false);
  for (int trial = 0; trial < 5000; ++trial) {
    const size_t begin = random() % kSize, end = begin + random() % (kSize - begin + 1);
    const auto first = [&](bool wanted) {
      return kBase + (std::find(flags.begin() + begin, flags.begin() + end, wanted) - flags.begin());
    };
    ASSERT_EQ(bits.first_undefined(kBase + begin, kBase + end), first(false));
    ASSERT_EQ(bits.first_defined(kBase + begin, kBase + end), first(true));
    const bool define = random() % 3 != 0;
    define ? bits.define(kBase + begin, kBase + end) : bits.undefine(kBase + begin, kBase + end);
    std::fill(flags.begin() + begin, flags.begin() + end, define);
  }
}

TEST(AccessHistory, FindsTheLastWriteAndEachPipesLastRead) {
  struct Byte {
    uint32_t write = 0;
    std::array<uint32_t, 3> reads{};
  };
  std::mt19937 random(3);
  std::vector<Byte> model(kBytes);
  AccessHistory history(kBase);
  for (uint32_t sequence = 1; sequence < 3000; ++sequence) {
    const Shape shape = sequence % 200 == 0 ? Shape{kBase + random() % 2 * 777, 40000, {}, {}}
                                            : random_shape(random, sequence % 2 ? 3000 : 70000);
    const bool writes = random() % 2 == 0;
    const size_t pipe = random() % 3;
    std::set<uint32_t> expected, found;
    for (const uintptr_t at : shape.bytes()) {
      Byte& byte = model[at - kBase];
      // A write that follows a read need not be compared with the write before that.
      if (!writes || byte.reads == Byte{}.reads) expected.insert(byte.write);
      if (writes) expected.insert(byte.reads.begin(), byte.reads.end());
      writes ? void(byte = {sequence}) : void(byte.reads[pipe] = sequence);
    }
    expected.erase(0);
    std::vector<Conflict> conflicts;
    history.record({.name = "op",
                    .sequence = sequence,
                    .pipe = kPipes[1 + pipe],
                    .kind = writes ? isa::AccessKind::Write : isa::AccessKind::Read},
                   shape.region(), conflicts);
    for (const Conflict& conflict : conflicts) found.insert(conflict.earlier.sequence);
    ASSERT_EQ(found, expected);
  }
}

TEST(AccessHistory, DoesNotGrowWithTheNumberOfAccesses) {
  AccessHistory history(kBase);
  std::vector<Conflict> conflicts;
  size_t after_a_tenth = 0;
  for (uint32_t sequence = 1; sequence <= 100000; ++sequence) {
    const auto kind = sequence % 3 == 0 ? isa::AccessKind::Write : isa::AccessKind::Read;
    conflicts.clear();
    history.record({.name = "op", .sequence = sequence, .kind = kind}, {kBase + sequence % 16 * 512, 512},
                   conflicts);
    if (sequence == 10000) after_a_tenth = history.cell_count();
  }
  EXPECT_EQ(history.cell_count(), after_a_tenth);
}

}  // namespace
}  // namespace jumar::machine
