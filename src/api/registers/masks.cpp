// Making and combining masks.
#include <algorithm>

#include "api/registers/function.h"
#include "machine/modes.h"

namespace jumar::abi::vector::reg {
namespace {

// Bit i of the result is bit source(i) of `a` followed by `b`, or 0 if that is negative.
template <class Pick>
Bits picked(const Bits& a, const Bits& b, Pick source) {
  Bits result;
  for (uint32_t bit = 0; bit < kBytes; ++bit)
    if (const int from = source(bit); from >= 0)
      result.set(bit, from < int{kBytes} ? a[from] : b[from - kBytes]);
  return result;
}

// `source` maps a lane of the two results to a lane of the two sources.
template <class Pick>
void permute_pair(Step& step, Mask& first, Mask& second, const Mask& a, const Mask& b, uint32_t width,
                  Pick source) {
  step.count_compute();
  const MaskSource x = step.read(a), y = step.read(b);
  const ValueId value = step.add({.sources = {x.value, y.value}, .map = kAcrossLanes});
  for (const uint32_t start : {0U, kBytes}) {
    const auto bit_source = [&](uint32_t bit) { return source((start + bit) / width) * width + bit % width; };
    step.write(start ? second : first, picked(x.bits, y.bits, bit_source), value);
  }
}

}  // namespace

void make_mask(Mask& dst, uint32_t width, uint32_t lanes, uint32_t every) {
  const uint32_t end = std::min(lanes, kBytes / width) * width;
  Bits bits;
  if (every == 1) {
    for (uint32_t word = 0; word * 64 < end; ++word)
      bits.words[word] = lane_bits(width) & ~uint64_t{0} >> (64 - std::min(64U, end - word * 64));
  } else {
    for (uint32_t bit = 0; bit < end; bit += every * width) bits.set(bit);
  }
  std::memcpy(dst.bits, bits.words.data(), sizeof dst.bits);
  dst.tag = kConstant;
}

void count_mask(Mask& dst, uint32_t width, uint32_t lanes) {
  make_mask(dst, width, lanes, 1);
  dst.tag = Function::current().scalar_tag();
}

void mask_from_vector_mask(Mask& dst, uint32_t width) {
  Step step;
  const auto& words = step.core().registers<machine::Modes>().mask;
  step.write(dst, spread_bits(reinterpret_cast<const uint8_t*>(words.data()), width), 0);
}

void mask_from_bits(Mask& dst, const Register& src, uint32_t width, uint32_t part) {
  Step step;
  step.count_compute();
  const uint32_t bytes = kBytes / 8 / width;
  if (!step.core().check_range("MaskGenWithRegTensor", "offset", part, 0, kBytes / bytes - 1)) part = 0;
  const Source source = step.read(src);
  const isa::LaneMap map{.reach = static_cast<uint16_t>((part + 1) * bytes), .bias = kBytes};
  step.write(dst, spread_bits(source.bytes + part * bytes, width),
             step.add({.sources = {source.value}, .map = map}));
}

void mask_to_bits(Register& dst, const Mask& src, uint32_t width) {
  Step step;
  const MaskSource source = step.read(src);
  step.write(dst, pack_bits(source.bits, width), step.add({.sources = {source.value}, .map = kAcrossLanes}));
}

void combine(Logic logic, Mask& dst, const Mask& a, const Mask& b, const Mask& mask) {
  Step step;
  step.count_compute();
  const MaskSource x = step.read(a), y = step.read(b), active = step.read(mask);
  Bits result;
  for (size_t i = 0; i < result.words.size(); ++i) {
    const uint64_t p = x.bits.words[i], q = y.bits.words[i], m = active.bits.words[i];
    switch (logic) {
      case Logic::And: result.words[i] = p & q & m; break;
      case Logic::Or: result.words[i] = (p | q) & m; break;
      case Logic::Xor: result.words[i] = (p ^ q) & m; break;
      case Logic::Not: result.words[i] = ~p & m; break;
      case Logic::Select: result.words[i] = (p & m) | (q & ~m); break;
    }
  }
  step.write(dst, result, step.add({.sources = {x.value, y.value}, .in_place = {active.value}}));
}

void interleave(Mask& low, Mask& high, const Mask& a, const Mask& b, uint32_t width) {
  Step step;
  permute_pair(step, low, high, a, b, width,
               [&](uint32_t lane) { return lane / 2 + lane % 2 * (kBytes / width); });
}

void deinterleave(Mask& even, Mask& odd, const Mask& a, const Mask& b, uint32_t width) {
  Step step;
  const uint32_t lanes = kBytes / width;
  permute_pair(step, even, odd, a, b, width, [&](uint32_t lane) { return lane % lanes * 2 + lane / lanes; });
}

void pack(Mask& dst, const Mask& src, bool high) {
  Step step;
  step.count_compute();
  const MaskSource source = step.read(src);
  const auto from = [&](int bit) { return 2 * bit - (high ? int{kBytes} : 0); };
  step.write(dst, picked(source.bits, {}, from), step.add({.sources = {source.value}, .map = kAcrossLanes}));
}

void unpack(Mask& dst, const Mask& src, bool high) {
  Step step;
  step.count_compute();
  const MaskSource source = step.read(src);
  const auto from = [&](int bit) { return bit % 2 ? -1 : (bit + (high ? int{kBytes} : 0)) / 2; };
  step.write(dst, picked(source.bits, {}, from), step.add({.sources = {source.value}, .map = kAcrossLanes}));
}

}  // namespace jumar::abi::vector::reg
