// Transposes, strided slices, reshapes and gathers that move single lanes of 16 or 32 bits.
//
// A chain of views is followed back to a tile that exists, and becomes one Gather. So the [n, 2] tile between
// a reshape and a split, whose rows would be mostly padding, is never made.
#include <span>

#include "compiler/lower/lowering.h"

namespace jumar::compiler {
namespace {

constexpr int64_t kTableLanes = 1024;  // as in ascend_tile/lanes.h
// The scalar unit moves fewer lanes than this before a table of offsets is ready.
constexpr int64_t kLanesWorthATable = 32;

// A position on an axis is a number in mixed radix. Each digit has its own step through the source.
struct Digit {
  int64_t extent, step;
};
using Digits = std::vector<Digit>;  // the slowest first

void add_digit(Digits& digits, Digit next) {
  if (next.extent == 1) return;
  if (digits.empty() || digits.back().step != next.extent * next.step) return digits.push_back(next);
  digits.back() = {digits.back().extent * next.extent, next.step};
}

Digits all_digits(std::span<const Digits> axes) {
  Digits digits;
  for (const Digits& axis : axes)
    for (const Digit& digit : axis) add_digit(digits, digit);
  return digits;
}

// Fails if a new axis would end inside a digit that it does not divide.
std::optional<std::vector<Digits>> regroup(Digits digits, const Shape& shape) {
  std::vector<Digits> axes(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;)
    for (int64_t wanted = shape[axis]; wanted > 1;) {
      Digit& last = digits.back();
      const int64_t taken = std::min(wanted, last.extent);
      if (std::max(wanted, last.extent) % taken != 0) return std::nullopt;
      axes[axis].insert(axes[axis].begin(), {taken, last.step});
      wanted /= taken;
      last = {last.extent / taken, last.step * taken};
      if (last.extent == 1) digits.pop_back();
    }
  return axes;
}

}  // namespace

// Where the lanes of a value are, in the tile of `source`.
struct Lowering::Walk {
  Value* source;
  Code first;
  std::vector<Digits> axes;
};

Lowering::Walk Lowering::own_walk(Value* value) const {
  const Type& type = value->type;
  const Layout layout = layout_of(type);
  Walk walk{value, "0", std::vector<Digits>(type.rank())};
  int64_t step = 1;
  for (int axis = type.rank() - 1; axis >= 0; --axis) {
    if (type.shape[axis] == 1) continue;
    walk.axes[axis] = {{type.shape[axis], step}};
    step = step == 1 ? layout.pitch : step * type.shape[axis];
  }
  return walk;
}

std::optional<Lowering::Walk> Lowering::walk_through(const Op& op, Walk walk) {
  const Type &from = op.operands[0]->type, &to = op.type();
  const std::vector<Digits> before = walk.axes;
  if (op.opcode == Opcode::Reshape) {
    const std::optional<std::vector<Digits>> axes = regroup(all_digits(before), to.shape);
    return axes ? std::optional(Walk{walk.source, walk.first, *axes}) : std::nullopt;
  }
  for (int axis = 0; axis < to.rank(); ++axis) {
    const int64_t extent = to.shape[axis];
    Digits& digits = walk.axes[axis];
    if (op.opcode == Opcode::Permute) {
      digits = before[op.numbers[axis]];
    } else if (op.opcode == Opcode::Broadcast) {
      if (from.shape[axis] != extent) digits = {{extent, 0}};
    } else if (!digits.empty() && (from.shape[axis] != extent || op.numbers[axis] != 1)) {
      if (digits.size() > 1) return std::nullopt;
      const int64_t step = digits[0].step;
      walk.first = plus(walk.first, times(scalar(op.operands[1 + axis]), step));
      digits.clear();
      add_digit(digits, {extent, step * op.numbers[axis]});
    }
  }
  return walk;
}

Lowering::Walk Lowering::walk_of(Value* value) {
  const Op* op = value->maker();
  const bool moves = op != nullptr && (is_view(op->opcode) || op->opcode == Opcode::Slice);
  if (!moves || tiles_.contains(value) || lives_in_tile(value) || op->operands[0]->type.is_scalar())
    return own_walk(value);
  return walk_through(*op, walk_of(op->operands[0])).value_or(own_walk(value));
}

void Lowering::gather_plane(const Tile& target, const Tile& source, const Layout& layout, const Code& steps) {
  const int64_t lanes =
      std::min(layout.rows * layout.pitch, kTableLanes) + std::min(layout.pitch, kTableLanes);
  const Tile table = new_tile({Element::I32, {lanes}}, "offsets");
  vector_call(
      "tile::gather_plane", target, {source},
      fmt::format("{}, {{{}, {}, {}, {}}}", table.code, layout.rows, layout.columns, layout.pitch, steps))
      .writes.push_back(table.buffer);
}

std::optional<Lowering::Tile> Lowering::follow(const Walk& walk, const Value* result) {
  const Type& type = result->type;
  const size_t column_axis = type.column_axis();
  const Digits columns = all_digits({&walk.axes[column_axis], 1});
  if (columns.size() > 2) return std::nullopt;
  Digits planes = all_digits({walk.axes.data(), column_axis});
  const Digit rows = planes.empty() ? Digit{1, 0} : planes.back();
  if (!planes.empty()) planes.pop_back();

  const Digit fast = columns.back();
  Code steps = fmt::format("{}, {}", rows.step, fast.step);
  if (columns.size() == 2)
    steps += fmt::format(", {}, {}", fast.extent, columns[0].step - fast.extent * fast.step);
  const Tile source = tile(walk.source), target = new_tile(type, result->name);
  const Layout layout{rows.extent, type.shape[column_axis], layout_of(type).pitch};
  Type counters;
  for (const Digit& digit : planes) counters.shape.push_back(digit.extent);
  for_each_index(counters, counters.long_axes(), [&](const Index& index) {
    Code first = walk.first, plane = "0";
    for (size_t place = 0; place < planes.size(); ++place) {
      first = plus(first, times(index[place], planes[place].step));
      plane = plus(times(plane, planes[place].extent), index[place]);
    }
    gather_plane(target.at(times(plane, layout.rows * layout.pitch)), source, layout,
                 fmt::format("{}, {}", bare(first), steps));
  });
  return target;
}

std::optional<Lowering::Tile> Lowering::gather_in_rows(const Op& op) {
  const Type &from = op.operands[0]->type, &to = op.type();
  const int64_t axis = op.numbers[0];
  if (!op.operands[1]->type.is(Element::I32) || from.shape[axis] == 1 || axis != to.column_axis())
    return std::nullopt;
  const Layout layout = layout_of(to);
  const Tile source = tile(op.operands[0]), indices = tile(op.operands[1]);
  const Tile target = new_tile(to, op.result()->name), offsets = new_tile(op.operands[1]->type, "offsets");
  vector_call("tile::gather_in_rows", target, {source, indices},
              fmt::format("{}, {}, {}, {}, {}", offsets.code, layout.rows, layout.columns, layout.pitch,
                          layout_of(from).pitch))
      .writes.push_back(offsets.buffer);
  return target;
}

std::optional<Lowering::Tile> Lowering::rearrange(const Op& op) {
  const Type& type = op.type();
  if (!has_16_or_32_bits(type) || type.count() < kLanesWorthATable) return std::nullopt;
  if (op.opcode == Opcode::Gather) return gather_in_rows(op);
  Value* operand = op.operands[0];
  if (op.opcode == Opcode::Convert && operand->type.is(Element::I64) && type.is(Element::I32)) {
    const Tile wide = tile(operand), target = new_tile(type, op.result()->name);
    gather_plane(target, wide.as("int32_t"), layout_of(type),
                 fmt::format("0, {}, 2", 2 * layout_of(type).pitch));
    return target;
  }
  if (!is_view(op.opcode) && op.opcode != Opcode::Slice) return std::nullopt;
  for (const Walk& start : {walk_of(operand), own_walk(operand)})
    if (const std::optional<Walk> walk = walk_through(op, start))
      if (std::optional<Tile> moved = follow(*walk, op.result())) return moved;
  return std::nullopt;
}

}  // namespace jumar::compiler
