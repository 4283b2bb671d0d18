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
  step.perform(Opcode::MaskMove);
  step.require_distinct(&first, &second);
  const MaskSource x = step.read(a), y = step.read(b);
  const ValueId value = step.add({.sources = {x.value, y.value}, .map = kAcrossLanes});
  const auto permute = [&](bool upper, const Bits& p, const Bits& q) {
    return picked(p, q,
                  [&](uint32_t bit) { return source((upper * kBytes + bit) / width) * width + bit % width; });
  };
  step.write_moved(first, second, {value, value}, permute, x, y);
}

// Bit i of the result is bit source(i) of `src`.
template <class Pick>
void permute_one(Step& step, Mask& dst, const Mask& src, Pick source) {
  step.perform(Opcode::MaskMove);
  const MaskSource x = step.read(src);
  step.write_moved(
      dst, step.add({.sources = {x.value}, .map = kAcrossLanes}),
      [&](const Bits& bits) { return picked(bits, {}, source); }, x);
}

template <class Plane>
Plane evaluate(Logic logic, const Plane& p, const Plane& q, const Plane& m) {
  switch (logic) {
    case Logic::And: return p & q & m;
    case Logic::Or: return (p | q) & m;
    case Logic::Xor: return (p ^ q) & m;
    case Logic::Not: return ~p & m;
    // The last term changes no value, but where both sources are set the mask need not be defined.
    default: return (p & m) | (q & ~m) | (p & q);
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
  dst.origin = 0;
}

void count_mask(Mask& dst, uint32_t width, uint32_t lanes) {
  make_mask(dst, width, lanes, 1);
  dst.tag = Function::current().scalar_tag();
}

void mask_from_vector_mask(Mask& dst, uint32_t width) {
  Step step;
  const auto& modes = step.core().registers<machine::Modes>();
  if (!modes.mask_site) warn("MoveMask", "reads the vector mask, which this kernel has not set");
  step.write(dst, spread_bits(reinterpret_cast<const uint8_t*>(modes.mask.data()), width), 0);
}

void mask_from_bits(Mask& dst, const Register& src, uint32_t width, uint32_t part) {
  Step step;
  step.perform(Opcode::MaskMove);
  const uint32_t bytes = kBytes / 8 / width;
  if (!step.core().check_range("MaskGenWithRegTensor", "offset", part, 0, kBytes / bytes - 1)) part = 0;
  const Source source = step.read(src);
  const isa::LaneMap map{.reach = static_cast<uint16_t>((part + 1) * bytes), .bias = kBytes};
  step.write_moved(
      dst, step.add({.sources = {source.value}, .map = map}),
      [&](const uint8_t* packed) { return spread_bits(packed, width); }, source.from(part * bytes));
}

void mask_to_bits(Register& dst, const Mask& src, uint32_t width) {
  Step step;
  step.perform(Opcode::MaskMove);
  const MaskSource source = step.read(src);
  step.write_moved(
      dst, step.add({.sources = {source.value}, .map = kAcrossLanes}),
      [&](const Bits& bits) { return pack_bits(bits, width); }, source);
}

void combine(Logic logic, Mask& dst, const Mask& a, const Mask& b, const Mask& mask) {
  Step step;
  step.perform(Opcode::MaskLogic);
  const MaskSource x = step.read(a), y = step.read(b), active = step.read(mask);
  isa::Value value{.sources = {x.value, y.value}, .in_place = {active.value}};
  // A mask that comes from no register's data has its zeros whatever is loaded.
  Bits open = logic == Logic::Select ? ~Bits{} : active.bits;
  for (const MaskSource* source : {&x, &y})
    if (logic == Logic::And && !source->value) open = open & source->bits;
  value.map.reach = open.reach();
  UndefinedBits undefined;
  if ((x.origin || y.origin || active.origin) && (logic != Logic::Xor || &a != &b)) {
    const auto bounds = [](const MaskSource& of) { return Bounds<Bits>::of(of.bits, of.undefined); };
    const Bits in_doubt = evaluate(logic, bounds(x), bounds(y), bounds(active)).undefined();
    for (const MaskSource* source : {&x, &y, &active})
      undefined.add(in_doubt & source->undefined, source->origin);
  }
  step.write(dst, evaluate(logic, x.bits, y.bits, active.bits), step.add(value), undefined);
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
  permute_one(step, dst, src, [&](int bit) { return 2 * bit - (high ? int{kBytes} : 0); });
}

void unpack(Mask& dst, const Mask& src, bool high) {
  Step step;
  permute_one(step, dst, src, [&](int bit) { return bit % 2 ? -1 : (bit + (high ? int{kBytes} : 0)) / 2; });
}

}  // namespace jumar::abi::vector::reg
