// Reduce and Scan.
#include "compiler/lower/lowering.h"

namespace jumar::compiler {
namespace {

constexpr int64_t kLanesPerRepeat = 64;  // of f32

// tile::reduce_rows keeps every level of partial results.
int64_t scratch_lanes(int64_t rows, int64_t columns) {
  int64_t lanes = 8;
  while (columns > kLanesPerRepeat) {
    columns = round_up(columns, kLanesPerRepeat) / kLanesPerRepeat;
    lanes += rows * round_up(columns, 8);
  }
  return lanes;
}

}  // namespace

bool Lowering::reduce_by_vector(const Op& op) {
  static const std::map<std::optional<Opcode>, std::string> kNames = {
      {Opcode::Add, "Sum"}, {Opcode::Max, "Max"}, {Opcode::Min, "Min"}};
  const Type &from = op.operands[0]->type, &to = op.type();
  const auto name = kNames.find(simple_combiner(op));
  const int axis = static_cast<int>(op.numbers[0]);
  std::vector<int> outer = from.long_axes();
  if (name == kNames.end() || from.shape[axis] == 1) return false;
  const bool along_rows = axis == outer.back(), scans = op.opcode == Opcode::Scan;
  if (scans && (along_rows || name->first != Opcode::Add)) return false;
  if (!from.is(Element::F32) && (along_rows || !from.is(Element::I32))) return false;

  const Tile source = tile(op.operands[0]), result = new_tile(to, op.result()->name);
  const Layout layout = layout_of(from);
  int64_t rows = 1;  // that one call reduces, or that each of the slices has
  for (; !outer.empty() && outer.back() >= axis; outer.pop_back())
    if (outer.back() != axis && outer.back() != from.column_axis()) rows *= from.shape[outer.back()];
  if (along_rows && !outer.empty()) {
    rows = from.shape[outer.back()];
    outer.pop_back();
  }
  const Tile scratch =
      along_rows ? new_tile(from.with(Shape{scratch_lanes(rows, layout.columns)}), "partial") : Tile{};
  for_each_index(
      from, outer,
      [&](const Index& index) {
        Index kept = index;
        if (!scans) kept.erase(kept.begin() + axis);
        const Tile input = source.at(offset_of(from, index)), output = result.at(offset_of(to, kept));
        if (along_rows)
          vector_call(fmt::format("tile::reduce_rows<tile::{}>", name->second), output, {input},
                      fmt::format("{}, {}, {}, {}", scratch.code, rows, layout.columns, layout.pitch))
              .writes.push_back(scratch.buffer);
        else if (scans)
          vector_call("tile::scan_slices", output, {input},
                      fmt::format("{}, {}, {}", from.shape[axis], rows * layout.pitch, op.numbers[1] != 0));
        else
          vector_call(fmt::format("tile::reduce_slices<tile::{}>", name->second), output, {input},
                      fmt::format("{}, {}", from.shape[axis], rows * layout.pitch));
      },
      along_rows ? Iterations::Dependent : Iterations::Disjoint);
  if (to.is_scalar())
    scalars_[op.result()] = read_lane(result, to, {}, op.result()->name);
  else
    tiles_[op.result()] = result;
  return true;
}

void Lowering::lower_reduction(const Op& op) {
  if (reduce_by_vector(op)) return;
  const Type& from = op.operands[0]->type;
  const bool scans = op.opcode == Opcode::Scan, backwards = scans && op.numbers[1] != 0;
  const int axis = static_cast<int>(op.numbers[0]);
  const int64_t length = from.shape[axis];
  const size_t count = op.operands.size();
  const Block& combiner = op.regions[0];
  const Values states(combiner.arguments.begin(), combiner.arguments.begin() + static_cast<int64_t>(count));
  // One short row is also what is left after the vector unit has folded a long one.
  if (scans || from.count() > std::max(length, kLanesPerRepeat) || length > 2 * kLanesPerRepeat)
    note_scalar_loop(from, fmt::format("there are no vector instructions for this `{}`", name_of(op.opcode)));
  for (Value* result : op.results)
    if (!result->type.is_scalar()) tiles_[result] = new_tile(result->type, result->name);

  std::vector<int> others = from.long_axes();
  std::erase(others, axis);
  for_each_index(
      from, others,
      [&](Index index) {
        const auto write_results = [&](const Index& place) {
          for (size_t slot = 0; slot < count; ++slot) {
            Value* result = op.results[slot];
            if (result->type.is_scalar())
              scalars_[result] = scalars_[states[slot]];
            else
              write_lane(tiles_[result], result->type, place, scalars_[states[slot]]);
          }
        };
        index[axis] = std::to_string(backwards ? length - 1 : 0);
        for (size_t slot = 0; slot < count; ++slot) {
          const Code first = lane(op.operands[slot], index),
                     name = scalars_[states[slot]] = fresh_name(op.results[slot]->name);
          emit(Pipe::S, fmt::format("{} {} = {};", scalar_type(states[slot]->type), name, first));
        }
        if (scans) write_results(index);
        const Code step = index[axis] = fresh_name("i");
        const Code head = backwards ? fmt::format("int32_t {0} = {1}; {0} >= 0; --{0}", step, length - 2)
                                    : fmt::format("int32_t {0} = 1; {0} < {1}; ++{0}", step, length);
        loop(head, Iterations::Dependent, [&] {
          for (size_t slot = 0; slot < count; ++slot)
            scalars_[combiner.arguments[count + slot]] = lane(op.operands[slot], index);
          lower_block(combiner);
          assign(states, combiner.yielded());
          if (scans) write_results(index);
        });
        index.erase(index.begin() + axis);
        if (!scans) write_results(index);
      },
      Iterations::Dependent);
}

}  // namespace jumar::compiler
