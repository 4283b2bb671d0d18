// Operations whose results have another type or shape than their sources: casts, comparisons, reductions.
#include <cmath>
#include <numeric>

#include "api/registers/function.h"
#include "api/registers/support.h"
#include "isa/vector/values.h"

namespace jumar::abi::vector::reg {
namespace {

using Integer = __int128;

template <class Value>
using Values = std::array<Value, kBytes>;

// Calls use(Value{}) with a type that holds every value of this one exactly.
template <class Use>
void with_value_type(DataType type, Use use) {
  numeric::is_float(type) ? use(float{}) : use(Integer{});
}

// A NaN beats every number, and the sign of zero counts.
bool exceeds(float a, float b, bool downwards) {
  if (std::isnan(a) || std::isnan(b)) return !std::isnan(b);
  if (a == b) return std::signbit(a) == downwards && std::signbit(b) != downwards;
  return (a > b) != downwards;
}
bool exceeds(Integer a, Integer b, bool downwards) { return a != b && (a > b) != downwards; }

template <class Value>
Bytes fold(Fold form, Conversion how, const uint8_t* bytes, const Bits& active) {
  const uint32_t width = numeric::bytes_of(form.from), lanes = kBytes / width, groups = kBytes / form.span;
  Values<Value> values;
  isa::vector::decode_all(form.from, bytes, values.data(), lanes);
  Bytes result{};
  if (form.reduction == Reduction::Sum) {
    for (uint32_t i = 0; i < lanes && !active.all(); ++i)
      if (!active[i * width]) values[i] = 0;
    isa::vector::sum_groups(form.to, how, values.data(), lanes, lanes / groups);
    for (uint32_t i = 0; i < groups; ++i)
      numeric::store(form.to, result.data(), i, isa::vector::encode_value(form.to, values[i], how));
    return result;
  }
  const bool downwards = form.reduction == Reduction::Min;
  for (uint32_t group = 0, size = lanes / groups; group < groups; ++group) {
    uint32_t best = lanes;
    for (uint32_t i = group * size; i < (group + 1) * size; ++i)
      if (active[i * width] && (best == lanes || exceeds(values[i], values[best], downwards))) best = i;
    // With no active lane, the result is the far end of the type's range.
    const uint64_t none = numeric::encode(form.to, downwards ? HUGE_VAL : -HUGE_VAL,
                                          {.saturate = numeric::is_integer(form.to)});
    set_lane(result.data(), width, group, best == lanes ? none : lane_of(bytes, width, best));
    if (groups == 1) set_lane(result.data(), width, 1, best % lanes);
  }
  return result;
}

// All ones in each of `count` packed results whose source has an undefined bit.
Bytes undefined_elements(Cast form, const Bytes& sources, uint32_t count) {
  Bytes results{};
  for (uint32_t i = 0; i < count; ++i)
    if (numeric::load(form.from, sources.data(), i)) numeric::store(form.to, results.data(), i, UINT64_MAX);
  return results;
}

// The same for the results of a fold, given the lanes that may take part and are undefined.
Bytes undefined_folds(Fold form, const Bits& lanes) {
  const uint32_t width = numeric::bytes_of(form.to);
  Bytes results{};
  for (uint32_t group = 0; group < kBytes / form.span; ++group)
    if (lanes.find(true, group * form.span) < (group + 1) * form.span)
      set_lane(results.data(), width, group, UINT64_MAX);
  if (form.span == kBytes && form.reduction != Reduction::Sum && results[0])
    set_lane(results.data(), width, 1, UINT64_MAX);
  return results;
}

void warn_of_override(machine::Core& core, bool asked) {
  core.warning(FindingKind::BadParameter,
               "this cast {} values out of range although its name has {}`_sat`, because CTRL overrides it",
               asked ? "does not saturate" : "saturates", asked ? "" : "no ")
      .fix("clear bit 60 with `asc_set_ctrl` before the vector function");
}

}  // namespace

void compare(Mask& dst, Comparison comparison, DataType type, const Register& a, const Register* b,
             uint64_t scalar, const Mask& mask) {
  Step step;
  require(step.core(), "registers.Compare", type);
  step.perform(Opcode::Compare, type);
  const uint32_t width = numeric::bytes_of(type), lanes = kBytes / width;
  const Bytes scalars = filled(scalar, width);
  const Source x = step.read(a), y = b ? step.read(*b) : Source{{scalars.data()}, step.scalar_operand()};
  const MaskSource active = step.read(mask, width);
  Bits result;
  with_value_type(type, [&]<class Value>(Value) {
    Values<Value> left, right;
    isa::vector::decode_all(type, x.bytes, left.data(), lanes);
    isa::vector::decode_all(type, y.bytes, right.data(), lanes);
    Bytes holds;
    isa::vector::compare_all(comparison, left.data(), right.data(), holds.data(), lanes);
    for (uint32_t i = 0; i < lanes; ++i) result.set(i * width, active.bits[i * width] && holds[i]);
  });
  const isa::LaneMap map = within(active.bits, {.grain = static_cast<uint8_t>(width)});
  UndefinedBits undefined;
  for (const Source& source : {x, y})
    if (source.origin) undefined.add(nonzero_lanes(source.undefined, width) & active.bits, source.origin);
  if (active.origin)
    undefined.add(active.undefined & nonzero_lanes(filled(1, width).data(), width), active.origin);
  step.write(dst, result, step.add({.sources = {x.value, y.value}, .in_place = {active.value}, .map = map}),
             undefined);
}

void cast(Cast form, Register& dst, const Register& src, const Mask& mask) {
  Step step;
  require(step.core(), form);
  step.perform(Opcode::Cast, form.from);
  // Four-bit elements go in pairs, so a lane then holds two of the wider type.
  const uint32_t per_lane = bits_of(form.to) == 4 || bits_of(form.from) == 4 ? 2 : 1;
  const uint32_t to_bytes = numeric::bytes_of(form.to, per_lane),
                 from_bytes = numeric::bytes_of(form.from, per_lane);
  const uint32_t width = std::max(to_bytes, from_bytes), narrow = std::min(to_bytes, from_bytes),
                 lanes = kBytes / width;
  if (narrow == width || !step.core().check_range("Cast", "RegLayout", form.position, 0, width / narrow - 1))
    form.position = 0;
  const uint32_t from_start = from_bytes < width ? form.position * narrow : 0;
  const uint32_t to_start = to_bytes < width ? form.position * narrow : 0;

  const Source source = step.read(src);
  const auto collect = [&](const uint8_t* from) {
    Bytes dense;
    with_width(from_bytes, [&](auto bytes) {
      for (uint32_t i = 0; i < lanes; ++i)
        std::memcpy(&dense[i * bytes], from + i * width + from_start, bytes);
    });
    return dense;
  };
  const auto place = [&](const Bytes& dense) {
    Bytes result{};
    with_width(to_bytes, [&](auto bytes) {
      for (uint32_t i = 0; i < lanes; ++i)
        std::memcpy(&result[i * width + to_start], &dense[i * bytes], bytes);
    });
    return result;
  };
  Conversion how = step.control().register_cast(form.to, api::rounding_of(form.rounding), form.saturate);
  how.saturate |= numeric::is_integer(form.from) &&
                  (numeric::is_float(form.to) ? form.to != DataType::Float : to_bytes > from_bytes);
  Bytes converted;
  numeric::convert(form.to, converted.data(), form.from, collect(source.bytes).data(), lanes * per_lane, how);
  const auto spoil = [&](const uint8_t* undefined) {
    return place(undefined_elements(form, collect(undefined), lanes * per_lane));
  };

  // The mask picks elements of the source.
  const MaskSource picks = step.read(mask);
  // The rest of a lane is 0 whether or not it is active, and whole lanes are quicker to write.
  const bool as_lanes = !form.merging && !picks.origin;
  const MaskSource active = picks.changed([&](Bits bits) {
    for (uint64_t& word : bits.words)
      word = (word >> from_start & lane_bits(width)) * ((1U << (as_lanes ? width : to_bytes)) - 1)
             << (as_lanes ? 0 : to_start);
    return bits;
  });
  const Bytes result = place(converted);
  const UndefinedBytes undefined = undefined_after(spoil, source);
  if (form.chosen_by_name && how.saturate != form.saturate) {
    how.saturate = form.saturate;
    numeric::convert(form.to, converted.data(), form.from, collect(source.bytes).data(), lanes * per_lane,
                     how);
    const Bytes changed = (result ^ place(converted)) & ~spoil(source.undefined);
    if ((nonzero_lanes(changed.data(), 1) & active.bits).reach())
      warn_of_override(step.core(), form.saturate);
  }
  const isa::Value value{.sources = {source.value}, .map = {.grain = static_cast<uint8_t>(width)}};
  step.write(dst, result, value, undefined, active, form.merging);
}

void reduce(Fold form, Register& dst, const Register& src, const Mask& mask) {
  Step step;
  require(step.core(), form);
  step.perform(form.span == kBytes        ? Opcode::ReduceRepeat
               : form.span == kBlockBytes ? Opcode::ReduceBlock
                                          : Opcode::ReducePair,
               form.from);
  const Source source = step.read(src);
  const MaskSource active = step.read(mask, numeric::bytes_of(form.from));
  Bytes result;
  with_value_type(form.from, [&]<class Value>(Value) {
    result = fold<Value>(form, step.control().register_arithmetic(form.to), source.bytes, active.bits);
  });
  isa::LaneMap map = within(active.bits, kAcrossLanes);
  if (form.span < kBytes) {
    map.grain = form.span;
    map.scale = 2 * form.span / numeric::bytes_of(form.to);
    map.bias = 0;
  }
  const auto spoil = [&](const uint8_t* undefined) {
    return undefined_folds(form, nonzero_lanes(undefined, numeric::bytes_of(form.from)) & active.bits);
  };
  UndefinedBytes undefined = undefined_after(spoil, source);
  if (active.origin) undefined.add(undefined_folds(form, active.undefined), active.origin);
  step.write(dst, result, step.add({.sources = {source.value}, .in_place = {active.value}, .map = map}),
             undefined);
}

void histogram(Register& bins, const Register& src, uint32_t first, bool cumulative, const Mask& mask) {
  Step step;
  step.perform(Opcode::Histogram, DataType::UInt8);
  const Source source = step.read(src), before = step.read(bins);
  const MaskSource active = step.read(mask);
  std::array<uint16_t, 256> counts{};
  for (uint32_t i = 0; i < kBytes; ++i) counts[source.bytes[i]] += active.bits[i];
  if (cumulative) std::partial_sum(counts.begin(), counts.end(), counts.begin());
  Bytes result;
  for (uint32_t i = 0; i < kBytes / 2; ++i)
    set_lane(result.data(), 2, i, lane_of(before.bytes, 2, i) + counts[first + i]);
  const isa::LaneMap map = within(active.bits, kAcrossLanes);
  UndefinedBytes undefined =
      undefined_after([](const uint8_t* bytes) { return whole_lanes(bytes, 2); }, before);
  // An undefined byte may belong in any bin.
  const bool counts_undefined = source.origin && (nonzero_lanes(source.undefined, 1) & active.bits).reach();
  undefined.add(~Bytes{}, counts_undefined ? source.origin : active.origin);
  step.write(bins, result,
             step.add({.sources = {source.value}, .in_place = {active.value, before.value}, .map = map}),
             undefined);
}

}  // namespace jumar::abi::vector::reg
