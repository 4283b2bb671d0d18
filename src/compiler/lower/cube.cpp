// The cube core's program, in the form that split_cores leaves it: matrices go from global memory to L1, and
// from there in steps along K to L0A and L0B; sums stay in L0C until Fixpipe writes them out.
#include "compiler/lower/lowering.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

// Every side is padded to a square of fractals, which keeps transposing loads simple and Mmad out of GEMV
// mode.
int64_t padded(int64_t extent, const Type& type) { return round_up(extent, type.is_float() ? 16 : 32); }

bool may_skip_any(Op& loop, Ranges& ranges) {
  return any_op({{}, {&loop}}, [&](const Op& op) { return op.opcode == Opcode::For && ranges.may_skip(op); });
}

}  // namespace

Lowering::Matrix Lowering::matrix(Value* value, size_t side) {
  if (matrices_.contains({value, side})) return matrices_[{value, side}];
  const Type& type = value->type;
  const bool permuted = value->made_by(Opcode::Permute) != nullptr;
  const Value* stored = permuted ? value->op->operands[0] : value;
  const Op& op = *stored->op;
  const std::optional<Window> window = op.opcode == Opcode::Load ? find_matrix_window(op) : std::nullopt;
  const bool column_major = window && permuted != (window->rows.axis == 1);
  Matrix result{nullptr, padded(type.shape[side], type), padded(type.shape[1 - side], type),
                column_major == (side == 0)};
  write_at_definition(stored, [&] {
    result.buffer = new_buffer(Space::L1, stored->name, stored_type(type.element), bytes_of(type.element),
                               result.outer * result.depth, to_string(type));
    const Code target =
        fmt::format("<{}>({}, {}, {}", result.transposed, result.buffer->name, result.outer, result.depth);
    if (window) {
      move_matrix(op, *window, [&](const Code& source) {
        emit(Pipe::MTE2, fmt::format("tile::load_matrix{}, {});", target, source), {}, {result.buffer});
      });
    } else {
      emit(Pipe::MTE2,
           fmt::format("tile::receive_matrix{}, to_cube, {}, {});", target, type.shape[0], type.shape[1]), {},
           {result.buffer});
    }
  });
  return matrices_[{value, side}] = result;
}

Lowering::Sum Lowering::sum_of(Value* value) {
  if (sums_.contains(value)) return sums_[value];
  if (constant_of(value) != 0 || value->type.rank() != 2) throw steers_cube_core(*value->op);
  const Type& type = value->type;
  const Sum sum{new_buffer(Space::L0C, "sum", stored_type(type.element), 4,
                           padded(type.shape[0], type) * padded(type.shape[1], type), to_string(type)),
                fresh_name("is_empty")};
  emit(Pipe::S, fmt::format("bool {} = true;", sum.is_empty));
  return sum;
}

// L0C cannot be filled, so a sum whose loop never ran gets a product of zeros.
Lowering::Sum Lowering::finished_sum(Value* value) {
  const Sum sum = sums_.at(value);
  if (value->op->opcode != Opcode::For || !may_skip_any(*value->op, ranges_)) return sum;
  branch(sum.is_empty, [&] {
    const Type& type = value->type;
    const Element element = type.is_float() ? Element::F16 : Element::I8;
    const int64_t rows = padded(type.shape[0], type), columns = padded(type.shape[1], type),
                  depth = padded(1, type);
    const int64_t lanes = std::max(rows, columns) * depth;
    Buffer* zeros = new_buffer(Space::L1, "zeros", stored_type(element), bytes_of(element), lanes, "zeros");
    emit(Pipe::MTE2, fmt::format("tile::clear_matrix({}, {});", zeros->name, lanes), {}, {zeros});
    multiply(sum, {zeros, rows, depth, false}, {zeros, columns, depth, false}, element);
  });
  return sum;
}

void Lowering::multiply(const Sum& sum, const Matrix& left, const Matrix& right, Element element) {
  // The longest step that leaves room for two versions in L0A and in L0B.
  const int64_t unit = padded(1, {element}),
                room = architecture_.capacity(Space::L0A) / 2 / bytes_of(element);
  int64_t step = left.depth;
  while (step > unit && (left.depth % step != 0 || std::max(left.outer, right.outer) * step > room))
    step -= unit;

  for_each_index(
      {Element::I32, {left.depth / step}}, step < left.depth ? std::vector{0} : std::vector<int>{},
      [&](const Index& index) {
        const auto stage = [&](const Matrix& matrix, Space space, std::string_view name) {
          Buffer* part = new_buffer(space, name, stored_type(element), bytes_of(element), matrix.outer * step,
                                    matrix.buffer->purpose);
          emit(Pipe::MTE1,
               fmt::format("tile::stage_{}<{}>({}, {}, {}, {}, {}, {});", name, matrix.transposed, part->name,
                           matrix.buffer->name, matrix.outer, matrix.depth, times(index[0], step), step),
               {matrix.buffer}, {part});
          return part;
        };
        Buffer *a = stage(left, Space::L0A, "left"), *b = stage(right, Space::L0B, "right");
        emit(Pipe::M,
             fmt::format("tile::multiply_add({}, {}, {}, {}, {}, {}, {});", sum.buffer->name, a->name,
                         b->name, left.outer, right.outer, step, sum.is_empty),
             {a, b}, {sum.buffer})
            .follows_own_pipe = architecture_.orders_mmads(left.outer, right.outer);
      },
      Iterations::Dependent);
}

void Lowering::lower_on_cube(const Op& op) {
  if (op.opcode == Opcode::Receive && op.type().is_scalar()) {
    const Code stored = fmt::format("tile::receive_scalar<{}>(to_cube)", tile_type(op.type()));
    scalars_[op.result()] = define(op.type(), op.result()->name, from_stored(op.type(), stored));
    return;
  }
  if (op.opcode == Opcode::Load || op.opcode == Opcode::Receive) return;  // until a dot asks for the matrix
  if (op.opcode == Opcode::Dot) {
    const Sum sum = sums_[op.result()] = sum_of(op.operands[2]);
    const Matrix left = matrix(op.operands[0], 0), right = matrix(op.operands[1], 1);
    return multiply(sum, left, right, op.operands[0]->type.element);
  }
  if (op.opcode != Opcode::Store && op.opcode != Opcode::Send) throw steers_cube_core(op);

  Value* value = op.operands.back();
  if (value->made_by(Opcode::Convert)) value = value->op->operands[0];
  const Type& type = value->type;
  const Sum sum = finished_sum(value);
  const Code source = fmt::format("{}, {}", sum.buffer->name, padded(type.shape[0], type));
  if (op.opcode == Opcode::Send) {
    emit(Pipe::FIX,
         fmt::format("tile::send_sum(to_vector, {}, {}, {});", source, type.shape[0], type.shape[1]),
         {sum.buffer});
    return;
  }
  move_matrix(op, *find_matrix_window(op), [&](const Code& target) {
    emit(Pipe::FIX, fmt::format("tile::store_sum({}, {});", target, source), {sum.buffer},
         arrays(op.operands[kPointer]));
  });
}

}  // namespace jumar::compiler
