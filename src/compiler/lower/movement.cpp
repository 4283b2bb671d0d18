// Views, slices and joins of tiles in UB. Whole rows move by vector instructions; the caller moves anything
// else lane by lane.
#include "compiler/analysis/axes.h"
#include "compiler/lower/lowering.h"

namespace jumar::compiler {
namespace {

std::vector<int> row_axes(const Type& type) {
  std::vector<int> axes = type.long_axes();
  if (!axes.empty()) axes.pop_back();
  return axes;
}

}  // namespace

void Lowering::copy_tile(const Tile& target, Value* source) {
  const int64_t lanes = layout_of(source->type).lanes();
  if (uniform(source) != nullptr)
    fill(target, source->type, lane(source, {}), lanes);
  else
    vector_call("tile::copy", target, {tile(source)}, std::to_string(lanes));
}

std::optional<Lowering::Tile> Lowering::move_rows(const Op& op) {
  Value* source = op.operands[0];
  const Type &from = source->type, &to = op.type();
  const Layout old_layout = layout_of(from), layout = layout_of(to);
  if (op.opcode == Opcode::Reshape) {
    const bool is_dense = old_layout.lanes() == from.count() && layout.lanes() == to.count();
    if (old_layout.columns == layout.columns || is_dense) return tile(source);
    return std::nullopt;
  }
  const int axis = to.column_axis();
  if (axis < 0) return std::nullopt;
  if (op.opcode == Opcode::Slice) {
    if (axis != from.column_axis() || op.numbers[axis] != 1 ||
        !ranges_.is_multiple(op.operands[1 + axis], block_lanes(to)))
      return std::nullopt;
  } else if (source_axis(op, 0, axis) != from.column_axis()) {
    return std::nullopt;
  }
  const Tile whole = tile(source);
  if (op.opcode == Opcode::Permute && layout.rows == 1) return whole;

  // A run of whole rows is one copy.
  std::vector<int> axes = row_axes(to);
  int64_t run = layout.columns;
  if (op.opcode == Opcode::Slice && old_layout.columns == layout.columns && !axes.empty() &&
      axes.back() == row_axes(from).back() && op.numbers[axes.back()] == 1) {
    run = to.shape[axes.back()] * layout.pitch;
    axes.pop_back();
  }
  const Tile result = new_tile(to, op.result()->name);
  for_each_index(to, axes, [&](const Index& index) {
    const Tile row = whole.at(offset_of(from, source_index(op, index)));
    vector_call("tile::copy", result.at(offset_of(to, index)), {row}, std::to_string(run));
  });
  return result;
}

std::optional<Lowering::Tile> Lowering::broadcast(const Op& op) {
  Value* source = op.operands[0];
  const Type& type = op.type();
  const Layout from = layout_of(source->type), to = layout_of(type);
  const bool has_copy = has_16_or_32_bits(type) && from.rows == 1 && to.pitch * lane_bytes(type) < 4096 * 32;
  const bool keeps_rows = source->type.shape[type.column_axis()] > 1;
  if (keeps_rows && !has_copy) return move_rows(op);

  const Tile result = new_tile(type, op.result()->name);
  const Code sizes = fmt::format("{}, {}", to.rows, to.pitch);
  if (keeps_rows) {
    vector_call("tile::repeat_row", result, {tile(source)}, sizes);
  } else if (has_copy && from.columns == to.rows && to.rows > 1) {
    const Tile column = tile(source),
               blocks = new_tile(type.with(Shape{round_up(to.rows, 8) * block_lanes(type)}), "blocks");
    vector_call("tile::spread_lanes", blocks, {column}, std::to_string(to.rows));
    vector_call("tile::repeat_blocks", result, {blocks}, sizes);
  } else {
    for_each_index(type, row_axes(type), [&](const Index& index) {
      fill(result.at(offset_of(type, index)), type, expression(op, index), to.columns);
    });
  }
  return result;
}

// `aligned` says that the part's rows start on 32 bytes of the whole's.
void Lowering::paste(const Tile& target, const Type& whole, Value* part, const Index& origin,
                     const Shape& steps, bool aligned) {
  const Type& type = part->type;
  const auto place = [&](const Index& index) {
    Index result = origin;
    for (int axis = 0; axis < type.rank(); ++axis)
      result[axis] = plus(origin[axis], times(index[axis], steps[axis]));
    return result;
  };
  const int axis = type.column_axis();
  const int64_t columns = layout_of(type).columns;
  if (axis >= 0 && axis == whole.column_axis() && aligned && steps[axis] == 1 &&
      (columns == whole.shape[axis] || columns * lane_bytes(type) % 32 == 0)) {
    const Tile source = tile(part);
    return for_each_index(type, row_axes(type), [&](const Index& index) {
      vector_call("tile::copy", target.at(offset_of(whole, place(index))),
                  {source.at(offset_of(type, index))}, std::to_string(columns));
    });
  }
  note_scalar_loop(type, "its rows do not land on whole blocks of 32 bytes");
  for_each_index(type, type.long_axes(),
                 [&](const Index& index) { write_lane(target, whole, place(index), lane(part, index)); });
}

// Whether the value gets a buffer of its own each time that the block runs.
bool Lowering::owns_buffer_in(const Value* value, const Block* block) const {
  const Op* op = value->op;
  if (op != nullptr && value->is_argument) return op->opcode == Opcode::For && block == op->regions.data();
  if (op == nullptr || uses_.block(op) != block) return false;
  return op->opcode == Opcode::Load || op->opcode == Opcode::Insert || op->opcode == Opcode::For ||
         (is_arithmetic(op->opcode) && value->type.is_float());
}

// An Insert overwrites its operand if only slices have read that, all of them earlier. They then keep copies.
bool Lowering::is_updated_in_place(const Value* whole) const {
  const std::vector<Use>& users = uses_.of(whole);
  const Use& last = users.back();
  const Block* block = uses_.block(last.op);
  return last.op->opcode == Opcode::Insert && last.operand == 0 && owns_buffer_in(whole, block) &&
         std::all_of(users.begin(), users.end() - 1, [&](const Use& use) {
           return use.op->opcode == Opcode::Slice && uses_.block(use.op) == block;
         });
}

Lowering::Tile Lowering::assemble(const Op& op) {
  const Type& type = op.type();
  const bool in_place = op.opcode == Opcode::Insert && is_updated_in_place(op.operands[0]);
  const Tile result = in_place ? tile(op.operands[0]) : new_tile(type, op.result()->name);
  const int columns = type.column_axis();
  const int64_t unit = block_lanes(type);
  Index origin(type.rank(), "0");
  if (op.opcode == Opcode::Insert) {
    if (!in_place) copy_tile(result, op.operands[0]);
    for (int axis = 0; axis < type.rank(); ++axis) origin[axis] = scalar(op.operands[2 + axis]);
    paste(result, type, op.operands[1], origin, op.numbers,
          columns >= 0 && ranges_.is_multiple(op.operands[2 + columns], unit));
    return result;
  }
  const int64_t axis = op.numbers[0], split = op.operands[0]->type.shape[axis];
  const Shape steps(type.rank(), 1);
  paste(result, type, op.operands[0], origin, steps, true);
  origin[axis] = std::to_string(split);
  paste(result, type, op.operands[1], origin, steps, axis != columns || split % unit == 0);
  return result;
}

}  // namespace jumar::compiler
