// Each register operation runs with some of its inputs undefined. The results that Jumar calls undefined must
// be exactly those that change when other values stand in those places.
#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "jumar/abi/registers.h"
#include "machine/memory/definedness.h"
#include "support/machine.h"

namespace jumar::abi::vector::reg {
namespace {

using enum DataType;

// Three registers and two masks, and then the results.
constexpr uint32_t kMasks = 3 * kBytes, kInputBytes = kMasks + 64, kOut = 1024, kOutBytes = 2 * kBytes;

struct Operands {
  Register a, b, c;
  Mask m, n, all;
  Unaligned carry;
  uint8_t *in, *out;
};

struct Case {
  const char* name;
  uint32_t lane;  // an element is undefined as a whole
  std::function<void(Operands&)> body;
};

void put(Operands& x) {
  store(x.out, x.a, 1, 1, x.all);
  store(x.out + kBytes, x.b, 1, 1, x.all);
}
void put_masks(Operands& x) {
  store_mask(x.out, x.m, 1);
  store_mask(x.out + 32, x.n, 1);
}

#define CASE(name, lane, ...) {#name, lane, [](Operands& x) { __VA_ARGS__; }}
const std::vector<Case> kCases = {
    CASE(add, 4, compute({Operation::Add, Int32}, x.a, x.m, x.a, &x.b), put(x)),
    CASE(max_merging, 2, compute({Operation::Max, Int16, true}, x.a, x.m, x.b, &x.c), put(x)),
    CASE(mul_add, 4, compute({Operation::MulAddDst, Int32}, x.a, x.m, x.b, &x.c), put(x)),
    CASE(times_zero, 4, compute_scalar({Operation::Mul, Int32}, x.a, x.all, &x.a, 0), put(x)),
    CASE(minus_itself, 4, compute({Operation::Sub, Int32}, x.a, x.all, x.a, &x.a), put(x)),
    CASE(and_bytes, 1, compute_scalar({Operation::And, UInt32}, x.a, x.all, &x.a, 0xff0010), put(x)),
    CASE(or_bytes, 1, compute_scalar({Operation::Or, UInt32}, x.a, x.all, &x.a, 0xff0010), put(x)),
    CASE(shift, 1, compute_scalar({Operation::ShiftRight, Int32}, x.a, x.all, &x.a, 12), put(x)),
    CASE(move, 1, compute({Operation::Copy, UInt32, true}, x.a, x.all, x.b, nullptr), put(x)),
    CASE(carry, 4, add_with_carry(x.m, x.a, x.a, x.b, &x.n, false, x.all), put(x)),
    CASE(compare, 1, compare(x.m, Comparison::Less, Int8, x.a, &x.b, 0, x.n), put_masks(x)),
    CASE(compare_and_select, 2, compare(x.m, Comparison::Less, Int8, x.a, nullptr, 9, x.all),
         store_mask(x.out, x.m, 1), load_mask(x.n, x.out, 1), select(x.a, x.b, x.c, 2, x.n), put(x)),
    CASE(widen, 4, cast({Int32, Int16, 1}, x.a, x.a, x.m), put(x)),
    CASE(narrow, 2, cast({.to = Int16, .from = Int32, .position = 1, .merging = true}, x.a, x.b, x.m),
         put(x)),
    CASE(sum, 4, reduce({Reduction::Sum, Int32, Int32, 256}, x.a, x.a, x.m), put(x)),
    CASE(block_sums, 4, reduce({Reduction::Sum, Int32, Int32, 32}, x.a, x.a, x.m), put(x)),
    CASE(max_with_index, 4, make_mask(x.m, 4, 20, 3),
         reduce({Reduction::Max, Int32, Int32, 256}, x.a, x.a, x.m), put(x)),
    CASE(histogram, 256, make_mask(x.m, 1, 40, 1), histogram(x.a, x.b, 0, false, x.m), put(x)),
    CASE(interleave, 1, interleave(x.a, x.b, x.b, x.a, 2), put(x)),
    CASE(deinterleave, 1, deinterleave(x.a, x.b, x.b, x.a, 4), put(x)),
    CASE(pack, 1, pack(x.a, x.a, true, 2), put(x)),
    CASE(unpack, 1, unpack(x.a, x.a, true, 2, true), put(x)),
    CASE(shuffle, 4, shuffle(x.a, x.a, x.b, 4), put(x)),
    CASE(select, 4, select(x.a, x.a, x.b, 4, x.m), put(x)),
    CASE(spread, 4, spread_lane(x.a, x.b, 63, 4, true, x.m), put(x)),
    CASE(squeeze, 1, make_mask(x.m, 4, 50, 3), squeeze(x.a, x.a, 4, false, x.m), put(x)),
    CASE(squeeze_by_data, 256, squeeze(x.a, x.a, 4, false, x.m), put(x)),
    CASE(unsqueeze, 4, count_active(x.a, 4, x.m), put(x)),
    CASE(mask_and, 1, combine(Logic::And, x.m, x.m, x.n, x.all), put_masks(x)),
    CASE(mask_not, 1, combine(Logic::Not, x.m, x.m, x.m, x.n), put_masks(x)),
    CASE(mask_interleave, 1, interleave(x.m, x.n, x.n, x.m, 2), put_masks(x)),
    CASE(mask_pack, 1, pack(x.m, x.m, true), unpack(x.n, x.n, false), put_masks(x)),
    CASE(mask_bits, 1, mask_from_bits(x.m, x.b, 2, 3), mask_to_bits(x.a, x.m, 4), put(x)),
    CASE(load_spread, 1, load(x.a, x.in, Spread::Upsample, 2), load(x.b, x.in, Spread::Widen, 2), put(x)),
    CASE(load_pair, 1, load_pair(x.a, x.b, x.in, 2), put(x)),
    CASE(load_blocks, 32, load_blocks(x.a, x.in, 2, x.m), put(x)),
    CASE(gather, 1, sequence(x.b, Int32, 70, true), gather(x.a, x.in, x.b, {4, 4, 4, 4}, x.all), put(x)),
    CASE(scatter, 1, sequence(x.b, Int32, 9, true), scatter(x.out, x.a, x.b, {4, 4, 4, 4}, x.all)),
    CASE(store_masked, 4, store(x.out, x.a, 4, 4, x.m)),
    CASE(store_packed, 2, store(x.out, x.a, 4, 2, x.m)),
    CASE(store_pair, 1, store_pair(x.out, x.a, x.b, 2)),
    CASE(store_blocks, 2, store_blocks(x.out, x.a, 2, 2, x.m)),
    CASE(stream, 1, store_unaligned(x.out + 3, x.a, x.carry, 200),
         store_unaligned(x.out + 203, x.b, x.carry, 9), store_unaligned(x.out + 212, x.c, x.carry, 250),
         flush(x.carry)),
    CASE(overwritten, 1, put(x), barrier(kVectorStores, kVectorLoads), load(x.a, x.out + 32, Spread::None, 1),
         put(x)),
};
#undef CASE

using Flags = std::vector<bool>;  // for each byte

class Trial {
 public:
  Trial(machine::Core& core, const Case& tried, std::mt19937& random)
      : case_(tried),
        random_(random),
        base_(core.base_of(Space::UB)),
        memory_(reinterpret_cast<uint8_t*>(base_)),
        defined_(machine::defined_bytes(core, Space::UB, base_)),
        known_(machine::known_bits(core, base_, true)) {}

  void compare() {
    // Small and not 0, so that a random value can change every result, and so can a random mask.
    for (uint32_t at = 0; at < kInputBytes; ++at) memory_[at] = at < kMasks ? 1 + random_() % 60 : random_();
    Flags unknown(kInputBytes);
    for (int hole = 0; hole < 3; ++hole) {
      const uint32_t begin = random_() % (hole == 0 ? kInputBytes : kMasks) / 4 * 4;
      std::fill_n(unknown.begin() + begin, std::min<uint32_t>(4 + random_() % 16 * 4, kInputBytes - begin),
                  true);
    }
    if (random_() % 3 == 0) unknown[kMasks + random_() % 32] = true;
    EXPECT_EQ(by_lane(marked(unknown)), by_lane(varying(unknown))) << case_.name;
  }

 private:
  void run(const Flags& unknown) {
    defined_.define(base_, base_ + kOut + kOutBytes);
    std::memset(known_, 0, kOut + kOutBytes);
    for (uint32_t at = 0; at < unknown.size(); ++at)
      if (unknown[at]) defined_.undefine(base_ + at, base_ + at + 1);
    std::memset(memory_ + kOut, 0, kOutBytes);
    Operands x{.in = memory_, .out = memory_ + kOut};
    begin_function();
    for (const int index : {0, 1, 2})
      load(*std::array{&x.a, &x.b, &x.c}[index], x.in + index * kBytes, Spread::None, 1);
    load_mask(x.m, x.in + kMasks, 1);
    load_mask(x.n, x.in + kMasks + 32, 1);
    make_mask(x.all, 1, kBytes, 1);
    case_.body(x);
    end_function();
  }

  Flags marked(const Flags& unknown) {
    run(unknown);
    Flags result(kOutBytes);
    for (uintptr_t at = 0, first = base_ + kOut; at < kOutBytes; ++at)
      result[at] = defined_.first_undefined(first + at, first + at + 1) == first + at;
    return result;
  }

  Flags varying(const Flags& unknown) {
    const std::vector<uint8_t> first(memory_ + kOut, memory_ + kOut + kOutBytes);
    Flags result(kOutBytes);
    for (int fill = 0; fill < 40; ++fill) {
      for (uint32_t at = 0; at < kInputBytes; ++at)
        if (unknown[at]) memory_[at] = fill < 4 ? std::array{0x00, 0x7f, 0x80, 0xff}[fill] : random_();
      run({});
      for (uint32_t at = 0; at < kOutBytes; ++at) result[at] = result[at] || memory_[kOut + at] != first[at];
    }
    return result;
  }

  std::string by_lane(const Flags& flags) const {
    std::string lanes(kOutBytes / case_.lane, '.');
    for (uint32_t at = 0; at < kOutBytes; ++at)
      if (flags[at]) lanes[at / case_.lane] = '?';
    return lanes;
  }

  const Case& case_;
  std::mt19937& random_;
  uintptr_t base_;
  uint8_t* memory_;
  machine::DefinedBytes& defined_;
  uint8_t* known_;
};

TEST(UndefinedLanes, AreThoseThatDependOnUndefinedInputs) {
  size_t trials = 0;
  const auto kernel = [&](machine::Core& core) {
    std::mt19937 random(1);
    for (const Case& tried : kCases)
      for (int round = 0; round < 25; ++round, ++trials) Trial(core, tried, random).compare();
  };
  test::run_checked({.soc = &arch::default_soc(Arch::Dav3510), .body = kernel});
  EXPECT_EQ(trials, 25 * kCases.size());
}

}  // namespace
}  // namespace jumar::abi::vector::reg
