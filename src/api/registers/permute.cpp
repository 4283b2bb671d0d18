// Operations that move data between lanes and do no arithmetic on it.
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

}  // namespace

void interleave(Register& low, Register& high, const Register& a, const Register& b, uint32_t width) {
  Step step;
  step.count_compute();
  const Source x = step.read(a), y = step.read(b);
  const auto weave = [&](int start) {
    return generate(
        width, [&](auto lane, uint32_t i) { return lane_of((i % 2 ? y : x).bytes + start, lane, i / 2); });
  };
  const Bytes first = weave(0), second = weave(kHalf);
  step.write(low, first, step.add({.sources = {x.value, y.value}, .map = scaled(width, 1, 0)}));
  step.write(high, second, step.add({.sources = {x.value, y.value}, .map = scaled(width, 1, kHalf)}));
}

void deinterleave(Register& even, Register& odd, const Register& a, const Register& b, uint32_t width) {
  Step step;
  step.count_compute();
  const Source x = step.read(a), y = step.read(b);
  const auto part = [&](uint32_t parity) {
    return generate(width, [&](auto lane, uint32_t i) {
      const uint32_t half = kHalf / lane;
      return lane_of((i < half ? x : y).bytes, lane, i % half * 2 + parity);
    });
  };
  const Bytes first = part(0), second = part(1);
  const ValueId upper = step.add({.sources = {y.value}, .map = scaled(width, 4, -2 * kHalf)});
  const ValueId lower = step.add({.sources = {x.value}, .map = scaled(width, 4, 0)});
  const ValueId value = step.add({.sources = {lower, upper}});
  step.write(even, first, value);
  step.write(odd, second, value);
}

void pack(Register& dst, const Register& src, bool high, uint32_t width) {
  Step step;
  step.count_compute();
  const Source source = step.read(src);
  const Bytes result = generate(width, [&](auto lane, uint32_t i) {
    const uint32_t half = kHalf / lane;
    return i / half == high ? lane_of(source.bytes, lane, i % half * 2) : 0;
  });
  step.write(dst, result,
             step.add({.sources = {source.value}, .map = scaled(width, 4, high ? -2 * kHalf : 0)}));
}

void unpack(Register& dst, const Register& src, bool high, uint32_t width, bool is_signed) {
  Step step;
  step.count_compute();
  const Source source = step.read(src);
  const int start = high ? kHalf : 0;
  const Bytes result = generate(width, [&](auto lane, uint32_t i) {
    const uint64_t element = lane_of(source.bytes + start, lane, i / 2);
    return i % 2 == 0 ? element : is_signed ? -(element >> (8 * lane - 1)) : 0;
  });
  step.write(dst, result, step.add({.sources = {source.value}, .map = scaled(width, 1, start)}));
}

void shuffle(Register& dst, const Register& src, const Register& indices, uint32_t width) {
  Step step;
  step.count_compute();
  const Source source = step.read(src), from = step.read(indices);
  const Bytes result = generate(width, [&](auto lane, uint32_t i) {
    return lane_of(source.bytes, lane, lane_of(from.bytes, lane, i) % (kBytes / lane));
  });
  step.write(dst, result, step.add({.sources = {source.value, from.value}, .map = kAcrossLanes}));
}

void select(Register& dst, const Register& a, const Register& b, uint32_t width, const Mask& mask) {
  Step step;
  step.count_compute();
  const Source x = step.read(a), y = step.read(b);
  const MaskSource active = step.read(mask, width);
  const Bytes result = generate(
      width, [&](auto lane, uint32_t i) { return lane_of((active.bits[i * lane] ? x : y).bytes, lane, i); });
  const ValueId other = active.bits.all() ? 0 : y.value;
  step.write(
      dst, result,
      step.add({.sources = {x.value}, .in_place = {active.value, other}, .map = {active.bits.reach()}}));
}

void spread_lane(Register& dst, const Register& src, uint32_t lane, uint32_t width, bool merging,
                 const Mask& mask) {
  Step step;
  step.count_compute();
  const Source source = step.read(src);
  const isa::LaneMap map{.reach = static_cast<uint16_t>((lane + 1) * width), .bias = kBytes};
  step.write(dst, filled(lane_of(source.bytes, width, lane), width), {.sources = {source.value}, .map = map},
             step.read(mask, width), merging);
}

void squeeze(Register& dst, const Register& src, uint32_t width, bool counted, const Mask& mask) {
  Step step;
  step.count_compute();
  const Source source = step.read(src);
  const MaskSource active = step.read(mask, width);
  Bytes result{};
  uint32_t kept = 0;
  active.bits.for_each_run([&](uint32_t begin, uint32_t end) {
    std::memcpy(&result[kept], source.bytes + begin, end - begin);
    kept += end - begin;
  });
  if (counted) {
    SqueezeCount& count = step.core().registers<SqueezeCount>();
    count = {count.total + kept, kept};
  }
  const isa::LaneMap map{.reach = active.bits.reach(), .bias = kBytes};
  step.write(dst, result, step.add({.sources = {source.value}, .in_place = {active.value}, .map = map}));
}

uint64_t squeezed_bytes() { return machine::Core::current().registers<SqueezeCount>().total; }
void clear_squeezed_bytes() { machine::Core::current().registers<SqueezeCount>() = {}; }

void count_active(Register& dst, uint32_t width, const Mask& mask) {
  Step step;
  step.count_compute();
  const MaskSource active = step.read(mask);
  uint64_t count = 0;
  const Bytes result =
      generate(width, [&](auto lane, uint32_t i) { return active.bits[i * lane] ? count++ : count; });
  step.write(dst, result, step.add({.in_place = {active.value}}));
}

}  // namespace jumar::abi::vector::reg
