// Scalars, and single lanes of tiles, as C++ expressions.
#include <cmath>

#include "compiler/ir/word.h"
#include "compiler/lower/lowering.h"

namespace jumar::compiler {
namespace {

std::string literal(Word word, const Type& type) {
  if (type.is(Element::Bool)) return word != 0 ? "true" : "false";
  if (type.is_float()) {
    const float real = real_of(word);
    return std::isfinite(real) ? fmt::format("{:#}f", real)
                               : fmt::format("tile::bit_cast<float>({:#x}U)", word);
  }
  if (word == INT64_MIN) return "INT64_MIN";
  return type.is(Element::I32) && word != INT32_MIN ? std::to_string(word)
                                                    : fmt::format("{}({})", scalar_type(type), word);
}

// Rounds or wraps a result that C++ computed in a wider type.
std::string narrowed(const Type& type, const std::string& code) {
  if (type.is(Element::F16) || type.is(Element::BF16))
    return fmt::format("tile::rounded<{}>({})", stored_type(type.element), code);
  if (type.is(Element::Bool)) return fmt::format("bool({} & 1)", code);
  return width_of(type.element) < 32 ? fmt::format("{}({})", scalar_type(type), code) : code;
}

std::string converted(const Op& op, std::string code) {
  const Type &from = op.operands[0]->type, &to = op.type();
  if (from.pointer || to.pointer) return fmt::format("reinterpret_cast<{}>({})", scalar_type(to), code);
  if (op.opcode == Opcode::Bitcast)
    return fmt::format("tile::widen(tile::bit_cast<{}>(tile::narrow<{}>({})))", stored_type(to.element),
                       stored_type(from.element), code);
  const bool is_unsigned = op.opcode == Opcode::ConvertU;
  if (from.is_integer() && is_unsigned && !from.is(Element::Bool))
    code = fmt::format("tile::as_unsigned({})", code);
  if (from.is_float() && to.is_integer())
    code = fmt::format("tile::truncate<{}>({})",
                       is_unsigned && to.is(Element::I64)   ? "uint64_t"
                       : is_unsigned || to.is(Element::I64) ? "int64_t"
                                                            : "int32_t",
                       code);
  if (to.is_float()) return narrowed(to, from.is_float() ? code : fmt::format("float({})", code));
  return width_of(to.element) < 32 ? narrowed(to, code) : fmt::format("{}({})", scalar_type(to), code);
}

struct Spelling {
  const char* symbol;    // in C++, where that means the same
  const char* function;  // in namespace tile, which is defined for every input
  bool is_unsigned = false;
};

// clang-format off
const std::map<Opcode, Spelling> kSpellings = {
    {Opcode::Add, {"+", "add"}}, {Opcode::Sub, {"-", "subtract"}}, {Opcode::Mul, {"*", "multiply"}},
    {Opcode::Div, {"/", "divide"}}, {Opcode::DivU, {nullptr, "divide", true}},
    {Opcode::Rem, {"%", "remainder"}}, {Opcode::RemU, {nullptr, "remainder", true}},
    {Opcode::Max, {nullptr, "larger"}}, {Opcode::MaxU, {nullptr, "larger", true}},
    {Opcode::Min, {nullptr, "smaller"}}, {Opcode::MinU, {nullptr, "smaller", true}},
    {Opcode::MaxNum, {nullptr, "larger_number"}}, {Opcode::MinNum, {nullptr, "smaller_number"}},
    {Opcode::And, {"&"}}, {Opcode::Or, {"|"}}, {Opcode::Xor, {"^"}},
    {Opcode::Shl, {nullptr, "shift_left"}}, {Opcode::Shr, {nullptr, "shift_right"}},
    {Opcode::ShrU, {nullptr, "shift_right", true}}, {Opcode::MulHighU, {nullptr, "multiply_high", true}},
    {Opcode::Eq, {"=="}}, {Opcode::Ne, {"!="}}, {Opcode::Lt, {"<"}}, {Opcode::Le, {"<="}},
    {Opcode::LtU, {"<", nullptr, true}}, {Opcode::LeU, {"<=", nullptr, true}}};
// clang-format on

}  // namespace

Lowering::Code Lowering::scalar(Value* value) {
  if (scalars_.contains(value)) return scalars_[value];
  const Op& op = *value->op;
  write_at_definition(value, [&] {
    Code code = op.opcode == Opcode::Math ? read_lane(elementwise(op), value->type, {}, value->name)
                                          : expression(op, {});
    // A part of one Python expression stays a part of one C++ expression.
    const std::vector<Use>& users = uses_.of(value);
    const bool is_part = users.size() == 1 && !users[0].op->results.empty() &&
                         users[0].op->type().is_scalar() && users[0].op->location == op.location &&
                         code.size() < 80;
    if (op.opcode != Opcode::Constant && op.opcode != Opcode::Math && !is_part)
      code = define(value->type, value->name, code);
    scalars_[value] = code;
  });
  return scalars_[value];
}

// Whether a tile is computed from counters and scalars alone.
bool Lowering::is_index(Value* value) {
  if (value->type.is_scalar()) return true;
  if (!indices_.contains(value))
    indices_[value] =
        value->maker() && is_pure(value->op->opcode) && !value->type.is_float() &&
        std::ranges::all_of(value->op->operands, [&](Value* operand) { return is_index(operand); });
  return indices_[value];
}

// Whether a lane is better read from UB than computed again.
bool Lowering::lives_in_tile(Value* value) {
  if (!value->maker() || !is_pure(value->op->opcode)) return true;
  const Op& op = *value->op;
  if (op.opcode == Opcode::Insert || op.opcode == Opcode::Concat || op.opcode == Opcode::Math) return true;
  if (op.opcode == Opcode::Slice) return is_updated_in_place(op.operands[0]);
  return is_elementwise(op.opcode) && !is_index(value) &&
         (tiles_.contains(value) || (value->type.is_float() && has_instruction(op)));
}

Lowering::Code Lowering::lane(Value* value, const Index& index) {
  if (Value* same = uniform(value)) return scalar(same);
  const std::pair key{static_cast<const Value*>(value), index};
  if (cursor_.lanes.contains(key)) return cursor_.lanes[key];
  if (lives_in_tile(value))
    return cursor_.lanes[key] = read_lane(tile(value), value->type, index, value->name);
  const Code code = expression(*value->op, index);
  return cursor_.lanes[key] = code.size() < 60 ? code : define(value->type, value->name, code);
}

Lowering::Code Lowering::from_stored(const Type& type, const Code& stored) {
  if (type.pointer) return fmt::format("reinterpret_cast<{}>({})", scalar_type(type), stored);
  return type.is(Element::Bool) ? stored + " != 0" : stored;
}

Lowering::Code Lowering::to_stored(const Type& type, const Code& code) {
  return type.pointer ? fmt::format("reinterpret_cast<uint64_t>({})", code) : bare(code);
}

Lowering::Code Lowering::read_lane(const Tile& tile, const Type& type, const Index& index,
                                   std::string_view hint) {
  const Code stored = fmt::format("tile::get({}, {})", tile.code, bare(offset_of(type, index)));
  return define(type, hint, from_stored(type, stored), {tile.buffer});
}

void Lowering::write_lane(const Tile& tile, const Type& type, const Index& index, const Code& code) {
  emit(Pipe::S,
       fmt::format("tile::set({}, {}, {});", tile.code, bare(offset_of(type, index)), to_stored(type, code)),
       {}, {tile.buffer});
}

// The lane of the first operand that a view, a Slice or a Gather shows at `index`.
Lowering::Index Lowering::source_index(const Op& op, const Index& index) {
  const Type &from = op.operands[0]->type, &to = op.type();
  Index source(from.rank(), "0");
  if (op.opcode == Opcode::Reshape) {
    const std::vector<int> old_axes = from.long_axes(), new_axes = to.long_axes();
    const bool keeps_axes =
        std::ranges::equal(old_axes, new_axes, [&](int a, int b) { return from.shape[a] == to.shape[b]; });
    Code linear = "0";
    for (const int axis : new_axes) linear = plus(times(linear, to.shape[axis]), index[axis]);
    int64_t inner = from.count();
    for (size_t place = 0; place < old_axes.size(); ++place) {
      const int64_t extent = from.shape[old_axes[place]];
      inner /= extent;
      source[old_axes[place]] = keeps_axes      ? index[new_axes[place]]
                                : linear == "0" ? linear
                                                : fmt::format("({} / {} % {})", linear, inner, extent);
    }
    return source;
  }
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (op.opcode == Opcode::Permute)
      source[op.numbers[axis]] = index[axis];
    else if (op.opcode == Opcode::Slice)
      source[axis] =
          plus(scalar(op.operands[1 + axis]), to.is_scalar() ? "0" : times(index[axis], op.numbers[axis]));
    else if (op.opcode == Opcode::Gather && axis == op.numbers[0])
      source[axis] = lane(op.operands[1], index);
    else if (from.shape[axis] > 1)
      source[axis] = index[axis];
  }
  return source;
}

Lowering::Code Lowering::expression(const Op& op, const Index& index) {
  const Type& type = op.type();
  switch (op.opcode) {
    case Opcode::Constant: return literal(op.numbers[0], type);
    case Opcode::ProgramId: return fmt::format("grid.position(program, {})", op.numbers[0]);
    case Opcode::NumPrograms: return fmt::format("grid.extents[{}]", op.numbers[0]);
    case Opcode::Iota: return plus(std::to_string(op.numbers[0]), index[0]);
    default: break;
  }
  if (!is_elementwise(op.opcode)) return lane(op.operands[0], source_index(op, index));
  std::vector<Code> in;
  for (Value* operand : op.operands) in.push_back(lane(operand, index));
  switch (op.opcode) {
    case Opcode::Select: return fmt::format("({} ? {} : {})", in[0], in[1], in[2]);
    case Opcode::Abs: return fmt::format("tile::magnitude({})", in[0]);
    case Opcode::Advance: return plus(in[0], in[1]);
    case Opcode::Convert:
    case Opcode::ConvertU:
    case Opcode::Bitcast: return converted(op, in[0]);
    default: return arithmetic(op.opcode, op.operands[0]->type, in[0], in[1], &op);
  }
}

// C++'s own operators are used wherever the ranges show that they cannot overflow or trap.
Lowering::Code Lowering::arithmetic(Opcode opcode, const Type& type, const Code& left, const Code& right,
                                    const Op* op) {
  if (type.is(Element::I32) && opcode == Opcode::Add && (left == "0" || right == "0"))
    return plus(left, right);
  if (type.is(Element::I32) && opcode == Opcode::Mul && (left == "0" || right == "0")) return "0";
  const Spelling& spelling = kSpellings.at(opcode);
  const bool divides = opcode == Opcode::Div || opcode == Opcode::Rem;
  const bool is_safe = !type.is_integer() || width_of(type.element) < 32
                           ? !(divides && type.is_integer())
                           : op != nullptr && (divides ? ranges_.of(op->operands[1]).low > 0
                                                       : !ranges_.of(op->result()).may_wrap);
  const auto operand = [&](const Code& code) {
    return spelling.is_unsigned && !type.is(Element::Bool) ? fmt::format("tile::as_unsigned({})", code)
                                                           : code;
  };
  if (spelling.symbol != nullptr && (spelling.function == nullptr || is_safe)) {
    const Code code = fmt::format("({} {} {})", operand(left), spelling.symbol, operand(right));
    return is_comparison(opcode) ? code : narrowed(type, code);
  }
  const Code call = fmt::format("tile::{}({}, {})", spelling.function, operand(left), operand(right));
  return spelling.is_unsigned ? fmt::format("{}({})", scalar_type(type), call) : call;
}

}  // namespace jumar::compiler
