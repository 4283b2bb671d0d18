// The machine's byte-range structures against plain arrays.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "diag/names.h"
#include "machine/memory/defined_bytes.h"
#include "machine/order/access_history.h"
#include "machine/order/tile_history.h"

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

template <class History>
std::vector<Conflict> conflicts_of(History& history, const PastAccess& access, const isa::Region& region,
                                   const Clock& clock = {}) {
  std::vector<Conflict> conflicts;
  ConflictSearch search(access, clock, ConflictSearch::Wanted::All, conflicts);
  history.record(region, search);
  return conflicts;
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
    const PastAccess access{.name = "op",
                            .sequence = sequence,
                            .pipe = kPipes[1 + pipe],
                            .kind = writes ? isa::AccessKind::Write : isa::AccessKind::Read};
    for (const Conflict& conflict : conflicts_of(history, access, shape.region()))
      found.insert(conflict.earlier.sequence);
    ASSERT_EQ(found, expected);
  }
}

TEST(AccessHistory, DoesNotGrowWithTheNumberOfAccesses) {
  AccessHistory history(kBase);
  size_t after_a_tenth = 0;
  for (uint32_t sequence = 1; sequence <= 100000; ++sequence) {
    const auto kind = sequence % 3 == 0 ? isa::AccessKind::Write : isa::AccessKind::Read;
    history.enter({.name = "op", .sequence = sequence, .kind = kind}, {kBase + sequence % 16 * 512, 512});
    if (sequence == 10000) after_a_tenth = history.cell_count();
  }
  EXPECT_EQ(history.cell_count(), after_a_tenth);
}

// Whole tiles, runs of them, pieces, and now and then something that fits no tile.
isa::Region random_tile_region(std::mt19937& random, bool writes) {
  constexpr uint64_t kTile = 1024;
  const uintptr_t start = kBase + random() % 6 * kTile;
  const unsigned choice = random() % 40;
  if (choice == 0) return random_shape(random, 6 * kTile).region();
  if (choice < 4) return {start, 2 * kTile};
  if (writes || choice < 16) return {start, kTile};
  return {start + random() % 4 * 64, 64, {{1 + random() % 4, 256}}};
}

TEST(TileHistory, FindsTheRacesThatTheHistoryOfBytesFinds) {
  std::mt19937 random(4);
  TileHistory tiles(kBase);
  AccessHistory bytes(kBase);
  std::array<Clock, 4> clocks;
  size_t races = 0;
  for (uint32_t sequence = 1; sequence < 30000; ++sequence) {
    const size_t pipe = random() % 50 == 0 ? 0 : 1 + random() % 3;
    // Fences are dense in some stretches, where tiles last, and sparse in others.
    for (size_t other = 0; other < clocks.size(); ++other)
      if (random() % 10 < sequence / 500 % 11) clocks[pipe].advance(kPipes[other], sequence - 1);
    const bool writes = random() % 4 == 0;
    const PastAccess access{.name = "op",
                            .sequence = sequence,
                            .pipe = kPipes[pipe],
                            .kind = writes ? isa::AccessKind::Write : isa::AccessKind::Read,
                            .path = kPipes[pipe] == Pipe::S ? ScalarPath::Plain : ScalarPath::None};
    const isa::Region region = random_tile_region(random, writes);
    if (region.empty()) continue;
    struct Outcome {
      std::set<uint32_t> unordered;
      std::array<uint32_t, kPipeCount> latest{};
    };
    const auto outcome_of = [&](auto& history) {
      Outcome outcome;
      for (const auto& [earlier, begin, end, low, high, read_from] :
           conflicts_of(history, access, region, clocks[pipe])) {
        if (!is_ordered(earlier, access, clocks[pipe])) outcome.unordered.insert(earlier.sequence);
        EXPECT_TRUE(region.touches(begin, end));
        uint32_t& latest = outcome.latest[index_of(earlier.pipe)];
        latest = std::max(latest, earlier.sequence);
      }
      return outcome;
    };
    const Outcome found = outcome_of(tiles), expected = outcome_of(bytes);
    ASSERT_EQ(found.unordered, expected.unordered) << "op " << sequence;
    for (size_t other = 0; other < kPipeCount; ++other)
      ASSERT_GE(found.latest[other], expected.latest[other]);
    races += found.unordered.size();
  }
  EXPECT_GT(races, 1000);
}

}  // namespace
}  // namespace jumar::machine
