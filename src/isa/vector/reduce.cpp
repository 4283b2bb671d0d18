#include "isa/vector/reduce.h"

#include <cstring>
#include <limits>
#include <utility>

#include "isa/vector/values.h"

namespace jumar::isa::vector {
namespace {

// Values are floats for half and float, and exact integers otherwise.
using Integer = __int128;

// No type narrower than 16 bits is reduced.
constexpr size_t kTileLanes = Tile::kRepeats * kRepeatBytes / 2;

template <class Value>
struct Partial {
  Value value;
  uint64_t index;
};

template <class Value>
Value identity(Reduction reduction) {
  if (reduction == Reduction::Sum) return 0;
  const Value huge =
      std::is_same_v<Value, float> ? std::numeric_limits<Value>::infinity() : Value(Integer{1} << 100);
  return reduction == Reduction::Max ? -huge : huge;
}

template <class Value>
bool beats(Reduction reduction, Value challenger, Value holder) {
  if (holder != holder) return false;  // NOLINT(misc-redundant-expression): a test for NaN
  return !(reduction == Reduction::Max ? challenger <= holder : challenger >= holder);
}

template <class Value>
uint64_t encode(const Reducer& reducer, Value value) {
  return encode_value(reducer.result_type, value, reducer.conversion);
}

// Calls visit(number, partial) for each group of the window, in order. An index counts from its group's
// start.
template <class Value, class Visit>
void reduce_window(const Reducer& reducer, const Layout& src, const Lanes& lanes, const Tile::Window& window,
                   uint32_t group, Visit&& visit) {
  const size_t count = window.count * lanes.width;
  Tile codes;
  Value values[kTileLanes];
  codes.load(src, lanes, window);
  decode_all(src.type, codes.bytes, values, count);
  const auto neutral = identity<Value>(reducer.reduction);
  for (uint64_t row = 0; row < window.count; ++row) {
    Value* repeat = values + row * lanes.width;
    uint32_t masked_from = 0;
    lanes.for_each_run(window.first + row, [&](uint32_t begin, uint32_t end) {
      std::fill(repeat + std::exchange(masked_from, end), repeat + begin, neutral);
    });
    std::fill(repeat + masked_from, repeat + lanes.width, neutral);
  }

  if (reducer.reduction == Reduction::Sum) {
    sum_groups(reducer.result_type, reducer.conversion, values, count, group);
    for (size_t number = 0; number < count / group; ++number)
      visit(number, Partial<Value>{values[number], 0});
    return;
  }
  for (size_t number = 0; number < count / group; ++number) {
    const Value* members = values + number * group;
    Partial<Value> best{members[0], 0};
    for (uint32_t lane = 1; lane < group; ++lane)
      if (beats(reducer.reduction, members[lane], best.value)) best = {members[lane], lane};
    visit(number, best);
  }
}

// The groups that have a lane that takes part.
Lanes groups_of(const Lanes& lanes, const Reduce::Output& output) {
  const uint32_t size = output.group_lanes, width = lanes.width / size;
  Lanes groups{width, lanes.repeats, (lanes.end + size - 1) / size, (lanes.last_end + size - 1) / size};
  if (output.fills_masked_groups)
    return lanes.last_end == lanes.end ? Lanes::leading(width, lanes.repeats, width) : groups;
  for (uint32_t group = 0; lanes.holes != 0 && group < groups.end; ++group)
    if (((~lanes.holes >> (group * size)) & first_lanes(size)) == 0) groups.holes |= LaneBits{1} << group;
  return groups;
}

// An index has the width of its value, or 32 bits when it stands alone.
DataType record_type(DataType value_type, ReduceOrder order) {
  if (order == ReduceOrder::OnlyValue) return value_type;
  return order == ReduceOrder::OnlyIndex || bits_of(value_type) == 16 ? DataType::UInt32 : DataType::UInt64;
}

uint64_t record(ReduceOrder order, uint64_t value, uint64_t index, unsigned bits) {
  switch (order) {
    case ReduceOrder::ValueIndex: return value | index << bits;
    case ReduceOrder::IndexValue: return index | value << bits;
    case ReduceOrder::OnlyValue: return value;
    default: return index;
  }
}

}  // namespace

Reducing::Reducing(const char* api, Opcode what, const Reducer& reducer, const Layout& src,
                   const Lanes& lanes, Results& results)
    : VectorInstruction(api, what, src.type, lanes.repeats),
      reducer_(reducer),
      src_(src),
      lanes_(lanes),
      results_(&results) {
  cover(src, AccessKind::Read, lanes);
}

Reduce::Reduce(const char* api, const Reducer& reducer, const Output& output, const Layout& src,
               const Lanes& lanes, Results& results)
    : Reducing(api,
               output.group_lanes == lanes.width ? Opcode::ReduceRepeat
               : output.group_lanes == 2         ? Opcode::ReducePair
                                                 : Opcode::ReduceBlock,
               reducer, src, lanes, results),
      output_(output),
      groups_(groups_of(lanes, output)) {
  dst_ = Layout::dense("dst", output.place, record_type(reducer.result_type, output.order), groups_.width);
  dst_.alignment = std::min<int64_t>(dst_.repeat_step, kBlockBytes);
  dst_.repeat_step *= output.repeat_stride;
  aliasing_ = aliasing(dst_, groups_, src, lanes);
  cover(dst_, AccessKind::Write, groups_);
}

template <class Value>
void Reduce::reduce_as() const {
  Tile records;
  Partial<Value> best{identity<Value>(reducer_.reduction), 0};
  for_each_window(
      lanes_, aliasing_ == Aliasing::Chained ? 1 : Tile::kRepeats, lanes_.width,
      [&](const Tile::Window& window) {
        reduce_window<Value>(
            reducer_, src_, lanes_, window, output_.group_lanes, [&](size_t number, Partial<Value> partial) {
              numeric::store(
                  dst_.type, records.bytes, number,
                  record(output_.order, encode(reducer_, partial.value), partial.index, src_.bits));
              if (beats(reducer_.reduction, partial.value, best.value))
                best = {partial.value,
                        window.first * lanes_.width + number * output_.group_lanes + partial.index};
            });
        records.store(dst_, groups_, {window.first, window.count, groups_.width});
      });
  if (reducer_.reduction != Reduction::Sum)
    results_->extreme = encode(reducer_, best.value) | best.index << 32;
}

void Reduce::execute() const { numeric::is_float(src_.type) ? reduce_as<float>() : reduce_as<Integer>(); }

ReduceAll::ReduceAll(const char* api, const Reducer& reducer, const Output& output, const Layout& src,
                     const Lanes& lanes, Results& results)
    : Reducing(api, Opcode::ReduceAll, reducer, src, lanes, results), output_(output) {
  if (lanes.empty()) return;
  if (output.scratch) {
    const uint64_t elements = lanes.repeats * (reducer.reduction == Reduction::Sum ? 1 : 2);
    add("sharedTmpBuffer", AccessKind::Write, *output.scratch, src.bytes(elements)).rounding = kBlockBytes;
    // To find an index, each later round needs the earlier ones, and so takes whole blocks after them.
    uint64_t later_bytes = 0;
    for (uint64_t left = elements; output.with_index && (left > 2 || later_bytes == 0);) {
      left = 2 * divide_up(left, lanes.width);
      later_bytes += round_up(src.bytes(left), kBlockBytes);
    }
    if (lanes.repeats > 1)
      cover_scratch(*output.scratch + round_up(src.bytes(elements), kBlockBytes), later_bytes);
  }
  Access& dst = add("dst", AccessKind::Write, output.place, src.bytes(output.with_index ? 2 : 1));
  dst.element_bytes = src.bytes(1);
  dst.alignment = dst.region.bytes();
}

template <class Value>
Value ReduceAll::sum_lanes_first() const {
  const DataType type = reducer_.result_type;
  std::vector<Value> sums(lanes_.width), row(lanes_.width);
  for (uint64_t repeat = 0; repeat < lanes_.repeats; ++repeat) {
    decode_all(src_.type, src_.at(repeat, 0), row.data(), lanes_.end_of(repeat));
    for (uint32_t lane = 0; lane < lanes_.end_of(repeat); ++lane) sums[lane] += row[lane];
    round_all(type, reducer_.conversion, sums.data(), sums.size());
  }
  sum_groups(type, reducer_.conversion, sums.data(), sums.size(), sums.size());
  return sums[0];
}

template <class Value>
void ReduceAll::reduce_as() const {
  const DataType type = reducer_.result_type;
  const bool sums = reducer_.reduction == Reduction::Sum;
  std::vector<Value> values(std::bit_ceil(lanes_.repeats));
  std::vector<uint64_t> indices(lanes_.repeats);
  for_each_window(lanes_, Tile::kRepeats, lanes_.width, [&](const Tile::Window& window) {
    reduce_window<Value>(reducer_, src_, lanes_, window, lanes_.width,
                         [&](size_t number, Partial<Value> partial) {
                           values[window.first + number] = partial.value;
                           indices[window.first + number] = partial.index;
                         });
  });
  for (uint64_t repeat = 0; output_.scratch && repeat < lanes_.repeats; ++repeat) {
    numeric::store(type, output_.scratch->data(), sums ? repeat : 2 * repeat,
                   encode(reducer_, values[repeat]));
    if (!sums) numeric::store(type, output_.scratch->data(), 2 * repeat + 1, indices[repeat]);
  }

  spoil_scratch();
  uint64_t winner = 0;
  if (output_.order == Order::LanesFirst)
    values[0] = sum_lanes_first<Value>();
  else if (sums && output_.order == Order::Tree)
    sum_groups(type, reducer_.conversion, values.data(), values.size(), values.size());
  for (uint64_t repeat = 1; repeat < lanes_.repeats; ++repeat) {
    if (!sums && beats(reducer_.reduction, values[repeat], values[winner])) winner = repeat;
    if (output_.order != Order::InTurn) continue;
    values[0] += values[repeat];
    round_all(type, reducer_.conversion, values.data(), 1);
  }
  const uint64_t result = encode(reducer_, values[winner]), index = winner * lanes_.width + indices[winner];
  numeric::store(type, output_.place.data(), 0, result);
  if (output_.with_index) numeric::store(type, output_.place.data(), 1, index);
  (sums ? results_->sum : results_->extreme) = result | index << 32;
}

void ReduceAll::execute() const {
  if (!lanes_.empty()) numeric::is_float(src_.type) ? reduce_as<float>() : reduce_as<Integer>();
}

}  // namespace jumar::isa::vector
