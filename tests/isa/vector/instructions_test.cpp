// Seeded random instructions: each keeps to its footprint, and Map equals a lane-by-lane model.
#include <cstring>

#include "isa/vector/gather.h"
#include "isa/vector/map.h"
#include "isa/vector/rearrange.h"
#include "isa/vector/reduce.h"
#include "isa/vector/select.h"
#include "isa/vector/sort.h"
#include "support/footprint.h"
#include "support/numbers.h"

namespace jumar::isa::vector {
namespace {

constexpr size_t kSlotBytes = 12 * 1024;
constexpr int kTrials = 150;

// An arena of four slots, and random operands in it.
struct Trial {
  explicit Trial(uint64_t seed) : arena(4 * kSlotBytes, seed), random(seed) {}

  uint64_t below(uint64_t limit) { return random() % limit; }
  Place slot(size_t index) { return arena.at(index * kSlotBytes + 8 * below(12)); }

  Lanes lanes(uint32_t width) {
    const uint64_t repeats = 1 + below(20);
    switch (below(4)) {
      case 0: return Lanes::counted(width, 1 + below(repeats * width));
      case 1: return Lanes::leading(width, repeats, 1 + below(width + 40));
      case 2: return Lanes::masked(width, repeats, first_lanes(128) / 0xff * (1 + below(255)));
      default: return Lanes::masked(width, repeats, LaneBits{random() & random()} << 64 | random() | 1);
    }
  }

  Layout layout(size_t index, DataType of, uint32_t width) {
    Layout result = Layout::dense("operand", slot(index), of, width);
    if (below(3) == 0) result.block_step *= below(3);
    if (below(3) == 0) result.repeat_step = kBlockBytes * below(17);
    return result;
  }

  Source source(size_t index) {
    return {static_cast<Form>(below(3) == 0 ? 1 + below(3) : 1), layout(index, type, width), random()};
  }

  test::Arena arena;
  std::mt19937_64 random;
  DataType type = below(2) == 0 ? DataType::Half : DataType::Float;
  uint32_t width = lanes_per_repeat(type);
  Results results;
};

template <class Make>
void expect_exact_footprints(Make make) {
  for (int seed = 0; seed < kTrials; ++seed) {
    Trial trial(seed);
    auto instruction = make(trial);
    ASSERT_TRUE(test::keeps_to_footprint(instruction, trial.arena)) << "seed " << seed;
  }
}

// The documented address of a lane, worked out with none of Layout's help.
std::byte* address_of(const Layout& layout, uint64_t repeat, uint32_t lane) {
  const uint32_t byte = lane * layout.bits / 8;
  return layout.place.data() + repeat * layout.repeat_step + byte / 32 * layout.block_step + byte % 32;
}

// Returns whether a repeat read a byte that an earlier one wrote.
bool run_model(const Formula& formula, const Layout& dst, const Layout& a, const Layout& b,
               const Lanes& lanes, test::Arena& arena) {
  std::vector<bool> written(arena.size());
  const auto index_of = [&](const std::byte* address) {
    return reinterpret_cast<const uint8_t*>(address) - arena.data();
  };
  bool chained = false;
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    std::vector<std::pair<std::byte*, uint64_t>> results;
    for (uint32_t lane = 0; lane < lanes.width; ++lane) {
      if (!lanes.has(repeat, lane)) continue;
      auto& [where, code] = results.emplace_back(address_of(dst, repeat, lane), 0);
      evaluate_plainly(
          formula, &code,
          {Input{address_of(a, repeat, lane), a.type}, Input{address_of(b, repeat, lane), b.type}}, 1);
      for (uint32_t byte = 0; byte < a.bits / 8; ++byte)
        chained = chained || written[index_of(address_of(a, repeat, lane)) + byte];
    }
    for (const auto& [where, code] : results) {
      std::memcpy(where, &code, dst.bits / 8);
      std::fill_n(written.begin() + index_of(where), dst.bits / 8, true);
    }
  }
  return chained;
}

TEST(Map, EqualsALaneByLaneModelEvenWhenOperandsOverlap) {
  for (int seed = 0; seed < 600; ++seed) {
    Trial trial(seed);
    constexpr DataType kTypes[] = {DataType::Int16, DataType::Int32};
    const DataType from = kTypes[trial.below(2)], to = trial.below(3) == 0 ? kTypes[trial.below(2)] : from;
    const Formula formula{from == to ? Operation::Sub : Operation::Convert, to};
    const Lanes lanes = trial.lanes(std::min(lanes_per_repeat(from), lanes_per_repeat(to)));
    const Layout a = trial.layout(1, from, lanes.width), b = trial.layout(2, from, lanes.width);
    Layout dst = trial.layout(trial.below(3), to, lanes.width);
    if (trial.below(4) == 0) dst.place = a.place;

    const std::vector<uint8_t> before = trial.arena.bytes();
    const bool chained = run_model(formula, dst, a, b, lanes, trial.arena);
    const std::vector<uint8_t> want = trial.arena.bytes();
    std::copy(before.begin(), before.end(), trial.arena.data());
    Map map("Map", formula, dst, {Source{Form::Vector, a}, from == to ? Source{Form::Vector, b} : Source{}},
            lanes);
    ASSERT_TRUE(test::keeps_to_footprint(map, trial.arena)) << "seed " << seed;
    ASSERT_TRUE(trial.arena.bytes() == want) << "seed " << seed;
    ASSERT_EQ(map.aliasing_with(0) == Aliasing::Chained, chained) << "seed " << seed;
  }
}

TEST(Map, AlternateLanesAreOneRegion) {
  Trial trial(0);
  const Layout dst = Layout::dense("dst", trial.slot(0), DataType::Half, 128);
  const Map fill("Duplicate", {Operation::Copy, dst.type}, dst, {Source{Form::Scalar, dst}},
                 Lanes::masked(128, 9, first_lanes(128) / 3));
  ASSERT_EQ(fill.footprint.size(), 1);
  EXPECT_EQ(fill.footprint[0].region.bytes(), 9 * 128);
}

TEST(Footprint, OfCompare) {
  expect_exact_footprints([](Trial& t) {
    return Compare("Compare", static_cast<Comparison>(t.below(6)), t.slot(0), t.source(1), t.source(2),
                   t.lanes(t.width), t.results);
  });
}

TEST(Footprint, OfSelect) {
  expect_exact_footprints([](Trial& t) {
    return Select("Select", t.layout(0, t.type, t.width),
                  {Layout::of_bits("bits", t.slot(3), t.below(2) * t.width / 8)}, t.source(1), t.source(2),
                  t.lanes(t.width));
  });
}

TEST(Footprint, OfCompress) {
  expect_exact_footprints([](Trial& t) {
    return Compress("GatherMask", t.slot(t.below(2)), t.layout(1, t.type, t.width),
                    {Layout::of_bits("bits", t.slot(3), 32)}, Lanes::leading(70, 1 + t.below(9), 70),
                    t.results);
  });
}

TEST(Footprint, OfReduce) {
  expect_exact_footprints([](Trial& t) {
    const uint32_t group = std::array{2U, t.width / 8, t.width}[t.below(3)];
    const auto reduction = static_cast<Reduction>(t.below(3));
    const auto order = group == t.width && reduction != Reduction::Sum ? static_cast<ReduceOrder>(t.below(4))
                                                                       : ReduceOrder::OnlyValue;
    return Reduce("Reduce", {reduction, t.type},
                  {t.slot(0), static_cast<int64_t>(t.below(3)), group, order, t.below(2) == 0},
                  t.layout(1, t.type, t.width), t.lanes(t.width), t.results);
  });
}

TEST(Footprint, OfReduceAll) {
  expect_exact_footprints([](Trial& t) {
    return ReduceAll("Reduce", {static_cast<Reduction>(t.below(3)), t.type},
                     {t.slot(0), t.below(2) == 0, t.slot(2), static_cast<ReduceAll::Order>(t.below(2))},
                     t.layout(1, t.type, t.width), t.lanes(t.width), t.results);
  });
}

Place random_offsets(Trial& trial, uint32_t unit) {
  const Place table = trial.slot(3);
  for (size_t i = 0; i < 20 * 128; ++i) table.data<uint32_t>()[i] = unit * trial.below(8192 / unit);
  return table;
}

TEST(Footprint, OfGatherAndScatter) {
  expect_exact_footprints([](Trial& t) {
    return IndexedMove("Gather", t.layout(0, t.type, t.width),
                       {t.slot(1), random_offsets(t, 4), 64, t.below(2) == 0}, t.lanes(t.width));
  });
}

TEST(Footprint, OfInterpolate) {
  expect_exact_footprints([](Trial& t) {
    return Interpolate("Bilinear", t.layout(0, DataType::Half, 128),
                       {t.slot(1), random_offsets(t, 32), t.slot(2), 2, t.below(2) == 0}, t.lanes(128), {});
  });
}

TEST(Footprint, OfRearrange) {
  expect_exact_footprints([](Trial& t) {
    const auto axis = [&] {
      return Rearrange::Axis{1 + t.below(6), static_cast<int64_t>(t.below(300)),
                             static_cast<int64_t>(t.below(300))};
    };
    return Rearrange("Rearrange", Opcode::Transpose,
                     {{t.layout(t.below(2), t.type, t.width),
                       t.layout(1, t.type, t.width),
                       1U << t.below(6),
                       {axis(), axis(), axis(), axis()}}});
  });
}

TEST(Footprint, OfTransposeBlocks) {
  expect_exact_footprints([](Trial& t) {
    TransposeBlocks::Side dst{{}, 512}, src{{}, 32};
    for (size_t block = 0; block < 16; ++block) {
      dst.blocks[block] = t.arena.at(32 * block);
      src.blocks[block] = t.slot(1) + 512 * block;
    }
    return TransposeBlocks("TransDataTo5HD", t.below(3) == 0 ? DataType::Int8 : t.type, dst, src,
                           1 + t.below(8));
  });
}

TEST(Footprint, OfSortAndMerge) {
  expect_exact_footprints([](Trial& t) {
    return SortGroups("Sort", t.type, t.slot(0), t.slot(1),
                      t.below(2) == 0 ? std::optional(t.slot(2)) : std::nullopt, 1 + t.below(8));
  });
  expect_exact_footprints([](Trial& t) {
    Merge::Lists lists{{}, {}, 1, t.below(2) == 0};
    for (size_t list = 0; list < Merge::kLists; ++list) {
      lists.starts[list] = t.slot(1) + 2048 * list;
      lists.lengths[list] = t.below(50);
    }
    return Merge("Merge", t.below(2) == 0 ? RecordFormat::indexed(t.type) : RecordFormat::proposal(t.type),
                 t.slot(0), lists, t.results);
  });
}

TEST(Reduce, ASaturatingSumOfHalvesIsATree) {
  std::array<uint16_t, 4> values{};
  const std::array documented = {60000, 60000, -30000, 100};
  for (size_t i = 0; i < values.size(); ++i) values[i] = numeric::encode(DataType::Half, documented[i]);
  const Place place{reinterpret_cast<uintptr_t>(values.data())};
  Results results;
  Reduce("ReduceDataBlock", {Reduction::Sum, DataType::Half, {.saturate = true}},
         {place, 1, 16, ReduceOrder::OnlyValue, false}, Layout::dense("src", place, DataType::Half, 128),
         Lanes::counted(128, 4), results)
      .execute();
  EXPECT_NEAR(numeric::decode(DataType::Half, values[0]), 35604, 32);
}

}  // namespace
}  // namespace jumar::isa::vector
