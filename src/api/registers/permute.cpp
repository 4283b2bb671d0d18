// Operations that move data between lanes and do no arithmetic on it.
#include <algorithm>

#include "api/registers/function.h"

namespace jumar::abi::vector::reg {
namespace {

constexpr int16_t kHalf = kBytes / 2;

template <class Element>
Bytes generate(uint32_t width, Element element) {
  Bytes result;
  with_width(width, [&](auto lane) {
    for (uint32_t i = 0; i < kBytes / lane; ++i) set_lane(result.data(), lane, i, element(lane, i));
  });
  return result;
}

isa::LaneMap scaled(uint32_t grain, uint8_t scale, int bias) {
  return {.grain = static_cast<uint8_t>(grain), .scale = scale, .bias = static_cast<int16_t>(bias)};
}

// All ones from this byte on.
Bytes from_byte(uint32_t first) {
  Bytes result{};
  std::fill(result.begin() + std::min(first, kBytes), result.end(), UINT8_MAX);
  return result;
}

}  // namespace

void interleave(Register& low, Register& high, const Register& a, const Register& b, uint32_t width) {
  Step step;
  step.perform(Opcode::Interleave);
  const Source x = step.read(a), y = step.read(b);
  step.require_distinct(&low, &high);
  const auto weave = [&](bool upper, const uint8_t* p, const uint8_t* q) {
    return generate(
        width, [&](auto lane, uint32_t i) { return lane_of((i % 2 ? q : p) + upper * kHalf, lane, i / 2); });
  };
  const ValueId lower = step.add({.sources = {x.value, y.value}, .map = scaled(width, 1, 0)});
  const ValueId upper = step.add({.sources = {x.value, y.value}, .map = scaled(width, 1, kHalf)});
  step.write_moved(low, high, {lower, upper}, weave, x, y);
}

void deinterleave(Register& even, Register& odd, const Register& a, const Register& b, uint32_t width) {
  Step step;
  step.perform(Opcode::Interleave);
  const Source x = step.read(a), y = step.read(b);
  step.require_distinct(&even, &odd);
  const auto part = [&](bool parity, const uint8_t* p, const uint8_t* q) {
    return generate(width, [&](auto lane, uint32_t i) {
      const uint32_t half = kHalf / lane;
      return lane_of(i < half ? p : q, lane, i % half * 2 + parity);
    });
  };
  const ValueId upper = step.add({.sources = {y.value}, .map = scaled(width, 4, -2 * kHalf)});
  const ValueId lower = step.add({.sources = {x.value}, .map = scaled(width, 4, 0)});
  const ValueId value = step.add({.sources = {lower, upper}});
  step.write_moved(even, odd, {value, value}, part, x, y);
}

void pack(Register& dst, const Register& src, bool high, uint32_t width) {
  Step step;
  step.perform(Opcode::Pack);
  const Source source = step.read(src);
  const auto narrow = [&](const uint8_t* from) {
    return generate(width, [&](auto lane, uint32_t i) {
      const uint32_t half = kHalf / lane;
      return i / half == high ? lane_of(from, lane, i % half * 2) : 0;
    });
  };
  step.write_moved(dst, step.add({.sources = {source.value}, .map = scaled(width, 4, high ? -2 * kHalf : 0)}),
                   narrow, source);
}

void unpack(Register& dst, const Register& src, bool high, uint32_t width, bool is_signed) {
  Step step;
  step.perform(Opcode::Pack);
  const Source source = step.read(src);
  const int start = high ? kHalf : 0;
  const auto widen = [&](const uint8_t* from) {
    return generate(width, [&](auto lane, uint32_t i) {
      const uint64_t element = lane_of(from + start, lane, i / 2);
      return i % 2 == 0 ? element : is_signed ? -(element >> (8 * lane - 1)) : 0;
    });
  };
  step.write_moved(dst, step.add({.sources = {source.value}, .map = scaled(width, 1, start)}), widen, source);
}

void shuffle(Register& dst, const Register& src, const Register& indices, uint32_t width) {
  Step step;
  step.perform(Opcode::Shuffle);
  const Source source = step.read(src), from = step.read(indices);
  const auto pick = [&](const uint8_t* table) {
    return generate(width, [&](auto lane, uint32_t i) {
      return lane_of(table, lane, lane_of(from.bytes, lane, i) % (kBytes / lane));
    });
  };
  UndefinedBytes undefined = undefined_after(pick, source);
  if (from.origin) {
    const Bytes used = bytes_at(from.undefined) & filled(kBytes / width - 1, width);
    undefined.add(whole_lanes(used.data(), width), from.origin);
  }
  step.write(dst, pick(source.bytes), step.add({.sources = {source.value, from.value}, .map = kAcrossLanes}),
             undefined);
}

void select(Register& dst, const Register& a, const Register& b, uint32_t width, const Mask& mask) {
  Step step;
  step.perform(Opcode::Select);
  const Source x = step.read(a), y = step.read(b);
  const MaskSource active = step.read(mask, width);
  const auto choose = [&](const uint8_t* p, const uint8_t* q) {
    return generate(width,
                    [&](auto lane, uint32_t i) { return lane_of(active.bits[i * lane] ? p : q, lane, i); });
  };
  UndefinedBytes undefined = undefined_after(choose, x, y);
  if (active.origin) {
    const Bytes differ =
        (bytes_at(x.bytes) ^ bytes_at(y.bytes)) | bytes_at(x.undefined) | bytes_at(y.undefined);
    undefined.add(differ & to_bytes(active.undefined), active.origin);
  }
  const ValueId other = active.bits.all() ? 0 : y.value;
  step.write(dst, choose(x.bytes, y.bytes),
             step.add({.sources = {x.value},
                       .in_place = {active.value, other},
                       .map = within(active.bits, {.kept_start = (~active.bits).start()})}),
             undefined);
}

void spread_lane(Register& dst, const Register& src, uint32_t lane, uint32_t width, bool merging,
                 const Mask& mask) {
  Step step;
  step.perform(Opcode::Duplicate);
  const Source source = step.read(src);
  const isa::LaneMap map{.reach = static_cast<uint16_t>((lane + 1) * width),
                         .bias = kBytes,
                         .start = static_cast<uint8_t>(lane * width)};
  const auto spread = [&](const uint8_t* from) { return filled(lane_of(from, width, lane), width); };
  step.write(dst, spread(source.bytes), {.sources = {source.value}, .map = map},
             undefined_after(spread, source), step.read(mask, width), merging);
}

void squeeze(Register& dst, const Register& src, uint32_t width, bool counted, const Mask& mask) {
  Step step;
  step.perform(Opcode::GatherMask);
  const Source source = step.read(src);
  const MaskSource active = step.read(mask, width);
  const auto pack_active = [&](const uint8_t* from) {
    Bytes result{};
    uint32_t kept = 0;
    active.bits.for_each_run([&](uint32_t begin, uint32_t end) {
      std::memcpy(&result[kept], from + begin, end - begin);
      kept += end - begin;
    });
    return result;
  };
  UndefinedBytes undefined = undefined_after(pack_active, source);
  if (active.origin && counted) {
    step.report_steering("the number of elements that `Squeeze` keeps", active.origin);
  } else if (active.origin) {
    const uint32_t certain = active.bits.count_below(first_set(active.undefined));
    const uint32_t most = (active.bits | active.undefined).count_below(kBytes);
    undefined.add(from_byte(certain) & ~from_byte(most), active.origin);
  }
  if (counted) {
    SqueezeCount& count = step.core().registers<SqueezeCount>();
    const uint32_t kept = active.bits.count_below(kBytes);
    if (!count.is_cleared)
      step.core()
          .warning(FindingKind::Uninitialized,
                   "`Squeeze` adds to the AR register, which this kernel has not cleared")
          .fix("call `ClearSpr<SpecialPurposeReg::AR>()` first");
    if (count.awaits_store)
      warn("Squeeze", "with STORE_REG follows another, with no StoreUnAlign between them");
    count = {count.total + kept, kept, true, true};
    // The count needs the whole mask, even if nothing is stored.
    step.add(stored(0, 0, active.value, 0));
  }
  const isa::LaneMap map = within(active.bits, kAcrossLanes);
  step.write(dst, pack_active(source.bytes),
             step.add({.sources = {source.value}, .in_place = {active.value}, .map = map}), undefined);
}

uint64_t squeezed_bytes() { return machine::Core::current().registers<SqueezeCount>().total; }
void clear_squeezed_bytes() { machine::Core::current().registers<SqueezeCount>() = {.is_cleared = true}; }

void count_active(Register& dst, uint32_t width, const Mask& mask) {
  Step step;
  step.perform(Opcode::Unsqueeze);
  const MaskSource active = step.read(mask, width);
  uint64_t count = 0;
  const Bytes result =
      generate(width, [&](auto lane, uint32_t i) { return active.bits[i * lane] ? count++ : count; });
  UndefinedBytes undefined;
  if (active.origin) undefined.add(from_byte(first_set(active.undefined) + width), active.origin);
  step.write(dst, result, step.add({.in_place = {active.value}}), undefined);
}

}  // namespace jumar::abi::vector::reg
