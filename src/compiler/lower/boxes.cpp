// The box that a DMA moves, and the detour for a tile whose indices wrap between its lanes.
//
// Where the ranges leave that open, the kernel tests it at the corner of each box. If the test fails, the box
// is empty and the scalar unit moves the lanes while all pipes stand still. So the detour needs no place in
// the schedule, and costs the usual path only the test.
#include "compiler/analysis/progressions.h"
#include "compiler/lower/lowering.h"

namespace jumar::compiler {
namespace {

constexpr std::string_view kDrain = "tile::barrier<PIPE_ALL>();";

}  // namespace

// Unsigned, so that a product which overflows is still right modulo 2^64.
Lowering::Code Lowering::code_of(const Polynomial& polynomial) {
  if (const std::optional<int64_t> constant = polynomial.constant()) return std::to_string(*constant);
  Code sum = "0";
  for (const Polynomial::Term& term : polynomial.terms) {
    Code product = fmt::format("uint64_t({})", term.factor);
    for (Value* factor : term.scalars) product += " * " + scalar(factor);
    sum = plus(sum, product);
  }
  return fmt::format("int64_t({})", bare(sum));
}

Lowering::Index Lowering::index_behind(const std::vector<Op*>& views, Index index) {
  for (const Op* view : views) index = source_index(*view, index);
  return index;
}

Lowering::Code Lowering::test_for_box(const Op& op, const Window& window, const Index& corner) {
  std::vector<Code> tests;
  for (const auto& [value, is_unsigned, axes, views] : unproved_progressions(op, window, ranges_)) {
    Index first = index_behind(views, corner);
    Code steps;
    for (const int axis : axes) {
      first[axis] = "0";
      steps += fmt::format(".along({}, {})", code_of(*stride_of(value, axis)), value->type.shape[axis]);
    }
    tests.push_back(fmt::format("tile::Progression<{}{}>({}){}.fits", is_unsigned ? "u" : "",
                                scalar_type(value->type), bare(lane(value, first)), steps));
  }
  // Fixpipe only steps forwards from row to row.
  const bool is_fixpipe = program_.core == CoreKind::Cube && op.opcode == Opcode::Store;
  if (is_fixpipe && window.rows.extent > 1 && window.row_stride.constant().value_or(0) < 1)
    tests.push_back(code_of(window.row_stride) + " > 0");
  return tests.empty() ? "true" : define({Element::Bool}, "is_box", join(tests, " && "));
}

Lowering::Box Lowering::box_of(const Op& op, const Window& window, const Index& corner) {
  const auto at_corner = [&](const MaskTerm& term, Value* value) {
    return lane(value, index_behind(term.views, corner));
  };
  const auto span = [&](const Side& side) {
    Code code = fmt::format("tile::Span({})", side.extent);
    for (const auto& [term, slope] : side.bounds) {
      const Op& test = *term.condition->op;
      code += fmt::format(".{}({}, {}, {})", test.opcode == Opcode::Lt ? "below" : "at_most",
                          at_corner(term, test.operands[0]), slope, at_corner(term, test.operands[1]));
    }
    return code;
  };
  const Code holds = test_for_box(op, window, corner);
  Code rows = span(window.rows);
  for (const MaskTerm& guard : window.guards)
    rows += fmt::format(".when({})", at_corner(guard, guard.condition));
  if (holds != "true") rows += fmt::format(".when({})", holds);
  const Code columns = span(window.columns), stride = code_of(window.row_stride), name = fresh_name("box");
  emit(Pipe::S, fmt::format("const tile::Box {}{{{}, {}, {}}};", name, rows, columns, stride));
  return {name, lane(op.operands[kPointer], corner), holds, corner, window.axes()};
}

void Lowering::detour(const Op& op, const Box& box, const LaneMove& move) {
  if (box.holds == "true") return;
  const auto write = [&](Code text) { emit(Pipe::S, std::move(text)).may_fail = true; };
  branch("!" + box.holds, [&] {
    write(std::string(kDrain));
    for_each_lane(op.operands[kData]->type, box.axes, box.corner, [&](const Index& index) {
      const Code mask = lane(op.operands[kMask], index), pointer = lane(op.operands[kPointer], index);
      if (op.opcode == Opcode::Load)
        write(move(index,
                   fmt::format("{} ? tile::read({}) : {}", mask, pointer, lane(op.operands[kData], {}))));
      else
        write(fmt::format("if ({}) {}", bare(mask), move(index, pointer)));
    });
    write(std::string(kDrain));
  });
}

void Lowering::detour(const Op& op, const Box& box, const Tile& data) {
  detour(op, box, [&](const Index& index, const Code& other_side) {
    const Code offset = offset_of(op.operands[kData]->type, index);
    if (op.opcode == Opcode::Load)
      return fmt::format("tile::set({}, {}, {});", data.code, offset, other_side);
    return fmt::format("tile::store_lane<{}>({}, {}, {});", update_name(op.text), other_side, data.code,
                       offset);
  });
}

// The scalar unit reaches neither L1 nor L0C, so the cube's detour passes through a dense copy in the
// workspace.
void Lowering::move_matrix(const Op& op, const Window& window, const std::function<void(const Code&)>& copy) {
  const Box box = box_of(op, window, {"0", "0"});
  if (box.holds == "true") return copy(fmt::format("{}, {}", box.pointer, box.name));
  const Type& type = op.operands[kData]->type;
  program_.workspace_bytes = std::max(program_.workspace_bytes, type.count() * bytes_of(type.element));
  const Type pointer{type.element, {}, true};
  const Code dense = define(pointer, "dense", from_stored(pointer, "group_workspace"));
  const auto take_detour = [&] {
    detour(op, box, [&](const Index& index, const Code& other_side) {
      const Code place = plus(
          dense, plus(times(index[window.rows.axis], window.columns.extent), index[window.columns.axis]));
      return op.opcode == Opcode::Load ? fmt::format("tile::write({}, {});", place, other_side)
                                       : fmt::format("tile::write({}, tile::read({}));", other_side, place);
    });
  };
  if (op.opcode == Opcode::Load)
    take_detour();
  else
    emit(Pipe::S, fmt::format("if (!{}) {}", box.holds, kDrain));
  copy(fmt::format("{0} ? {1} : {2}, {0} ? {3} : tile::dense_box({4}, {5})", box.holds, box.pointer, dense,
                   box.name, window.rows.extent, window.columns.extent));
  if (op.opcode != Opcode::Load) take_detour();
}

}  // namespace jumar::compiler
