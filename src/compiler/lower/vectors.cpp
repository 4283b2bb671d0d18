// Tiles in UB, and elementwise operations on the vector unit.
#include "compiler/lower/lowering.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

using enum Element;

bool is_one_of(const Type& type, std::initializer_list<Element> elements) {
  return !type.pointer && std::ranges::count(elements, type.element) > 0;
}

// clang-format off
const std::map<Opcode, std::string> kBinary = {
    {Opcode::Add, "Add"}, {Opcode::Sub, "Sub"}, {Opcode::Mul, "Mul"}, {Opcode::Div, "tile::quotient"},
    {Opcode::Max, "Max"}, {Opcode::Min, "Min"}, {Opcode::And, "tile::bitwise_and"}, {Opcode::Or, "tile::bitwise_or"}};
const std::map<Opcode, std::string> kShifts = {
    {Opcode::Shl, "ShiftLeft"}, {Opcode::Shr, "ShiftRight"}, {Opcode::ShrU, "tile::shift_right_unsigned"}};
const std::map<Opcode, std::string> kOrders = {
    {Opcode::Eq, "EQ"}, {Opcode::Ne, "NE"}, {Opcode::Lt, "LT"}, {Opcode::Le, "LE"}};
const std::map<Opcode, std::string> kMirroredOrders = {
    {Opcode::Eq, "EQ"}, {Opcode::Ne, "NE"}, {Opcode::Lt, "GT"}, {Opcode::Le, "GE"}};
const std::map<std::string, std::pair<std::string, std::string>> kMath = {
    {"exp", {"Exp", ""}}, {"log", {"tile::logarithm", ""}}, {"sqrt", {"tile::square_root", ""}},
    {"floor", {"Cast", "RoundMode::CAST_FLOOR, "}},
    {"ceil", {"Cast", "RoundMode::CAST_CEIL, "}}, {"rint", {"Cast", "RoundMode::CAST_RINT, "}}};
const std::map<std::pair<Element, Element>, std::string> kCasts = {
    {{F16, F32}, "NONE"}, {{BF16, F32}, "NONE"}, {{I16, F32}, "NONE"}, {{I8, F16}, "NONE"}, {{I32, I64}, "NONE"},
    {{I32, I16}, "NONE"},
    {{F32, F16}, "RINT"}, {{F32, BF16}, "RINT"}, {{I32, F32}, "RINT"}, {{I64, F32}, "RINT"}, {{I16, F16}, "RINT"},
    {{F32, I32}, "TRUNC"}, {{F32, I64}, "TRUNC"}, {{F16, I32}, "TRUNC"}, {{F16, I16}, "TRUNC"}, {{F16, I8}, "TRUNC"}};
// clang-format on

// Operations that leave their conditions packed, one bit to a lane, as Compare makes and Select takes them.
bool makes_bits(const Op& op) {
  if (kOrders.contains(op.opcode)) return is_one_of(op.operands[0]->type, {F16, F32, I32});
  const bool inverts = op.opcode == Opcode::Xor && constant_of(op.operands[1]) == 1;
  return op.type().is(Bool) && (op.opcode == Opcode::And || op.opcode == Opcode::Or || inverts);
}

}  // namespace

bool Lowering::has_instruction(const Op& op) const {
  const Type &from = op.operands[0]->type, &to = op.type();
  if (makes_bits(op)) return true;
  if (from.pointer || to.pointer) return false;
  switch (op.opcode) {
    case Opcode::Math:
    case Opcode::Bitcast: return true;
    case Opcode::Select: return has_16_or_32_bits(to);
    case Opcode::Div:
    case Opcode::Abs: return is_one_of(to, {F16, F32});
    case Opcode::And:
    case Opcode::Or: return true;
    case Opcode::ConvertU: return from.is(I8) && to.is(F16);
    case Opcode::Convert: {
      const bool may_wrap = to.is(I8) || (from.is(I32) && to.is(I16));  // where Cast would saturate
      return kCasts.contains({from.element, to.element}) && (!may_wrap || op.text == kExact);
    }
    default:
      if (!kShifts.contains(op.opcode))
        return kBinary.contains(op.opcode) && is_one_of(to, {F16, F32, I16, I32});
      const std::optional<int64_t> shift = constant_of(op.operands[1]);
      return is_one_of(to, {I16, I32}) && shift >= 0 && shift < width_of(to.element);
  }
}

Statement& Lowering::vector_call(std::string_view function, const Tile& target,
                                 const std::vector<Tile>& sources, const Code& rest) {
  std::vector<Code> arguments{target.code};
  Buffers reads;
  for (const Tile& source : sources) {
    arguments.push_back(source.code);
    reads.push_back(source.buffer);
  }
  return emit(Pipe::V, fmt::format("{}({}, {});", function, join(arguments), rest), reads, {target.buffer});
}

void Lowering::fill(const Tile& target, const Type& type, const Code& code, int64_t lanes) {
  vector_call("tile::fill", target, {}, fmt::format("{}, {}", to_stored(type, code), lanes));
}

Lowering::Tile Lowering::tile(Value* value) {
  if (tiles_.contains(value)) return tiles_[value];
  if (program_.core == CoreKind::Cube) throw steers_cube_core(*value->op);
  // A uniform tile is cheaper to make again than to keep.
  if (uniform(value) != nullptr) {
    const Tile filled = new_tile(value->type, value->name);
    copy_tile(filled, value);
    return filled;
  }
  write_at_definition(value, [&] { tiles_[value] = compute_tile(*value->op); });
  return tiles_[value];
}

Lowering::Tile Lowering::compute_tile(const Op& op) {
  const Type& type = op.type();
  if (op.opcode == Opcode::Insert || op.opcode == Opcode::Concat) return assemble(op);
  if (is_elementwise(op.opcode) && has_instruction(op)) return elementwise(op);
  if (is_view(op.opcode) || op.opcode == Opcode::Slice)
    if (std::optional<Tile> moved = op.opcode == Opcode::Broadcast ? broadcast(op) : move_rows(op))
      return *moved;
  if (op.opcode != Opcode::Iota)
    if (std::optional<Tile> moved = rearrange(op)) return *moved;

  const Tile result = new_tile(type, op.result()->name);
  if (op.opcode == Opcode::Iota) {
    vector_call("CreateVecIndex", result, {}, fmt::format("int32_t({}), {}", op.numbers[0], type.count()));
    return result;
  }
  note_scalar_loop(type, fmt::format("there is no vector instruction for this `{}` of {}", name_of(op.opcode),
                                     to_string(op.operands[0]->type)));
  for_each_index(type, type.long_axes(),
                 [&](const Index& index) { write_lane(result, type, index, expression(op, index)); });
  return result;
}

Lowering::Tile Lowering::elementwise(const Op& op) {
  if (program_.core == CoreKind::Cube) throw steers_cube_core(op);
  const Type& type = op.type();
  Value *first = op.operands[0], *last = op.operands.back();
  if (op.opcode == Opcode::Bitcast) return tile(first).as(tile_type(type));

  const Tile result =
      destinations_.contains(op.result()) ? destinations_[op.result()] : new_tile(type, op.result()->name);
  const auto call = [&](std::string_view function, const std::vector<Tile>& sources,
                        const Code& before_count = "") {
    const bool same_width = makes_bits(op) || lane_bytes(last->type) == lane_bytes(type);
    vector_call(function, result, sources, before_count + std::to_string(layout_of(type).lanes())).in_place =
        same_width;
    return result;
  };
  const auto immediate = [&](const Code& code) {
    return fmt::format("tile::narrow<{}>({}), ", tile_type(type), code);
  };

  if (makes_bits(op)) return call("tile::unpack", {bits(op.result())});
  if (kShifts.contains(op.opcode))
    return call(kShifts.at(op.opcode), {tile(first)}, immediate(lane(last, {})));
  switch (op.opcode) {
    case Opcode::Math: return call(kMath.at(op.text).first, {tile(first)}, kMath.at(op.text).second);
    case Opcode::Abs: return call("Abs", {tile(first)});
    case Opcode::Select:
      if (uniform(last) != nullptr)
        return call("tile::select_or", {bits(first), tile(op.operands[1])}, immediate(lane(last, {})));
      return call("tile::select", {bits(first), tile(op.operands[1]), tile(last)});
    case Opcode::ConvertU: return call("Cast", {tile(first).as("uint8_t")}, "RoundMode::CAST_NONE, ");
    case Opcode::Convert:
      return call("Cast", {tile(first)},
                  fmt::format("RoundMode::CAST_{}, ", kCasts.at({first->type.element, type.element})));
    case Opcode::Sub:
      if (uniform(last) == nullptr) break;
      return call("Adds", {tile(first)}, immediate(fmt::format("tile::negated({})", lane(last, {}))));
    case Opcode::Add:
    case Opcode::Mul:
    case Opcode::Max:
    case Opcode::Min:
      if (uniform(first) != nullptr) std::swap(first, last);
      if (uniform(last) != nullptr)
        return call(kBinary.at(op.opcode) + "s", {tile(first)}, immediate(lane(last, {})));
      break;
    default: break;
  }
  return call(kBinary.at(op.opcode), {tile(first), tile(last)});
}

Lowering::Tile Lowering::bits(Value* condition) {
  if (bits_.contains(condition)) return bits_[condition];
  if (condition->maker() && uniform(condition) == nullptr && makes_bits(*condition->op)) {
    write_at_definition(condition, [&] { bits_[condition] = compare(*condition->op); });
    return bits_[condition];
  }
  const Tile digits = tile(condition), result = new_bits(condition);
  vector_call("tile::compare_with", result, {digits},
              fmt::format("0.0f, CMPMODE::NE, {}", layout_of(condition->type).lanes()));
  return result;
}

Lowering::Tile Lowering::new_bits(const Value* condition) {
  program_.compares_padding |= layout_of(condition->type).columns % 16 != 0;
  const int64_t bytes = round_up(layout_of(condition->type).lanes(), 256) / 8;
  Buffer* buffer = new_buffer(Space::UB, condition->name, "uint8_t", 1, bytes, to_string(condition->type));
  return {buffer, buffer->name};
}

Lowering::Tile Lowering::compare(const Op& op) {
  Value *left = op.operands[0], *right = op.operands[1];
  const int64_t lanes = layout_of(op.type()).lanes();
  const Code count = std::to_string(lanes), bytes = std::to_string(round_up(lanes, 16) / 8);
  const Tile result = new_bits(op.result());
  if (op.opcode == Opcode::Xor) {
    vector_call("tile::bitwise_not", result, {bits(left)}, bytes);
  } else if (!is_comparison(op.opcode)) {
    vector_call(kBinary.at(op.opcode), result, {bits(left), bits(right)}, bytes);
  } else if (left->type.is_float()) {
    const Code mode = fmt::format("CMPMODE::{}, {}", kOrders.at(op.opcode), count);
    if (uniform(right) != nullptr)
      vector_call("tile::compare_with", result, {tile(left)}, lane(right, {}) + ", " + mode);
    else if (uniform(left) != nullptr)
      vector_call("tile::compare_with", result, {tile(right)},
                  fmt::format("{}, CMPMODE::{}, {}", lane(left, {}), kMirroredOrders.at(op.opcode), count));
    else
      vector_call("tile::compare", result, {tile(left), tile(right)}, mode);
  } else {
    // Integers can only be tested for equality: a <= b if min(a, b) == a, and a < b unless max(a, b) == a.
    const Tile first = tile(left);
    Tile second = tile(right);
    if (op.opcode == Opcode::Lt || op.opcode == Opcode::Le) {
      const Tile extreme = new_tile(left->type, "extreme");
      vector_call(op.opcode == Opcode::Le ? "Min" : "Max", extreme, {first, second}, count).in_place = true;
      second = extreme;
    }
    vector_call("tile::compare", result, {first, second}, "CMPMODE::EQ, " + count);
    if (op.opcode == Opcode::Ne || op.opcode == Opcode::Lt)
      vector_call("tile::bitwise_not", result, {result}, bytes);
  }
  return result;
}

}  // namespace jumar::compiler
