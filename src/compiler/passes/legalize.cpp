// Only dav-2201's operations are used, which dav-3510 has too. What cannot be brought to them runs as a
// scalar loop, so these rules are about speed; only those for dots and loads are needed for correctness.
#include <cmath>

#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

// bf16 has no arithmetic, and computing in f32 rounds to the same results.
Value* in_f32(const Op& op, Builder& build) {
  Values operands;
  for (Value* operand : op.operands) operands.push_back(build.convert(operand, Element::F32));
  const Element result = op.type().element;
  return build.convert(
      build.remake(op, operands, op.type().with(op.type().is_float() ? Element::F32 : result)), result);
}

// Chains conversions that the vector unit has. Each intermediate type holds every value that matters exactly.
Value* convert_in_steps(const Op& op, Builder& build) {
  Value* value = op.operands[0];
  const Type &from = value->type, &to = op.type();
  if (from.pointer || to.pointer) return nullptr;
  if (from.is(Element::Bool) && op.opcode == Opcode::ConvertU) {
    const Type chosen = to.with(to.is(Element::I64)  ? Element::I32
                                : to.is(Element::I8) ? Element::F16
                                                     : to.element);
    Value* digit = build.select(value, build.number(1, chosen), build.number(0, chosen));
    return to.is(Element::I8) ? convert_exactly(digit, to.element, build) : build.convert(digit, to.element);
  }
  const auto through = [&](Element middle) {
    return build.convert(build.make(op.opcode, {value}, from.with(middle)), to.element);
  };
  if (from.is(Element::I8) && width_of(to.element) > 8 && !to.is(Element::F16)) return through(Element::F16);
  if (op.opcode == Opcode::ConvertU || to.is(Element::F32) || from.is(Element::F32)) return nullptr;
  const bool widens_i16 = from.is(Element::I16) && width_of(to.element) > 16;
  if (widens_i16 || from.is(Element::BF16) || to.is(Element::BF16) ||
      (to.is(Element::F16) && width_of(from.element) > 16) || (from.is(Element::F16) && to.is(Element::I64)))
    return through(Element::F32);
  return nullptr;
}

// A DMA pads with one value, and with none but 0 for 64-bit elements.
Value* load_then_select(const Op& op, Builder& build) {
  Value* other = op.operands[kData];
  if (uniform(other) != nullptr && (!op.type().is(Element::I64) || constant_of(other) == 0)) return nullptr;
  Value* loaded =
      build.remake(op, {op.operands[kPointer], op.operands[kMask], build.word(0, op.type())}, op.type());
  return build.select(op.operands[kMask], loaded, other);
}

// Sums, maxima and minima of 16-bit floats are taken in f32, and `any` and `all` as maxima and minima.
Value* reduce_in_f32(const Op& op, Builder& build) {
  const Type& type = op.type();
  std::optional<Opcode> combiner = simple_combiner(op);
  if (type.is(Element::Bool))
    combiner = combiner == Opcode::Or    ? Opcode::Max
               : combiner == Opcode::And ? std::optional(Opcode::Min)
                                         : std::nullopt;
  else if (!type.is(Element::F16) && !type.is(Element::BF16))
    return nullptr;
  if (!has_reduce_instruction(combiner)) return nullptr;
  Value* wide = combine_in_f32(op, *combiner, build);
  return type.is(Element::Bool) ? build.binary(Opcode::Ne, wide, build.number(0, wide->type))
                                : build.convert(wide, type.element);
}

// The vector unit's own Max and Min propagate NaN.
Value* choose_number(const Op& op, Builder& build) {
  Value *left = op.operands[0], *right = op.operands[1];
  if (uniform(left) != nullptr) std::swap(left, right);
  const bool is_max = op.opcode == Opcode::MaxNum;
  const auto left_reaches = [&](Value* bound) {
    return build.binary(Opcode::Le, is_max ? bound : left, is_max ? left : bound);
  };
  Value* is_nan = build.binary(Opcode::Ne, right, right);
  // The scalar unit can replace a uniform NaN by what every number reaches.
  Value* keeps_left =
      uniform(right) != nullptr
          ? left_reaches(build.select(is_nan, build.number(is_max ? -INFINITY : INFINITY, op.type()), right))
          : build.binary(Opcode::Or, left_reaches(right), is_nan);
  return build.select(keeps_left, left, right);
}

// The cube multiplies single matrices, into 32 bits.
Value* legalize_dot(const Op& op, Builder& build) {
  const Type& type = op.type();
  if (type.rank() == 2) {
    if (width_of(type.element) == 32) return nullptr;
    Value* addend = build.convert(op.operands[2], Element::F32);
    return build.convert(build.remake(op, {op.operands[0], op.operands[1], addend}, addend->type),
                         type.element);
  }
  Value* sum = op.operands[2];
  for (int64_t batch = 0; batch < type.shape[0]; ++batch) {
    Value* first = build.word(batch, {});
    Values matrices;
    for (Value* operand : op.operands)
      matrices.push_back(
          build.reshape(build.slice(operand, 0, first, 1), {operand->type.shape[1], operand->type.shape[2]}));
    Value* product =
        build.reshape(build.remake(op, matrices, matrices[2]->type), {1, type.shape[1], type.shape[2]});
    sum = build.insert(sum, product, 0, first);
  }
  return sum;
}

Value* legal_form(const Op& op, Builder& build) {
  if (op.opcode == Opcode::Reduce || op.opcode == Opcode::Scan) return reduce_in_f32(op, build);
  if (op.opcode == Opcode::Rem && op.type().is_float())
    return build.make(Opcode::Math, op.operands, op.type(), {}, "fmod");
  if (op.results.size() != 1 || op.type().is_scalar() || op.operands.empty()) return nullptr;
  const Type& from = op.operands[0]->type;
  const bool computes = is_arithmetic(op.opcode) || is_comparison(op.opcode) || op.opcode == Opcode::Abs;
  if (computes && from.is(Element::BF16)) return in_f32(op, build);
  if (op.opcode >= Opcode::Eq && op.opcode <= Opcode::Le && (from.is(Element::I8) || from.is(Element::I16)))
    return in_f32(op, build);
  switch (op.opcode) {
    case Opcode::Convert:
    case Opcode::ConvertU: return convert_in_steps(op, build);
    case Opcode::Load: return load_then_select(op, build);
    case Opcode::MaxNum:
    case Opcode::MinNum: return choose_number(op, build);
    case Opcode::Dot: return legalize_dot(op, build);
    case Opcode::Xor:
      if (!from.is(Element::I16) && !from.is(Element::I32)) return nullptr;
      return build.binary(Opcode::Sub, build.binary(Opcode::Or, op.operands[0], op.operands[1]),
                          build.binary(Opcode::And, op.operands[0], op.operands[1]));
    case Opcode::Abs:
      if (!from.is(Element::I16) && !from.is(Element::I32)) return nullptr;
      return build.binary(Opcode::Max, op.operands[0],
                          build.binary(Opcode::Mul, op.operands[0], build.word(-1, from)));
    default: return nullptr;
  }
}

}  // namespace

Value* convert_exactly(Value* value, Element element, Builder& build) {
  return build.make(Opcode::Convert, {value}, value->type.with(element), {}, std::string(kExact));
}

bool has_reduce_instruction(std::optional<Opcode> combiner) {
  return combiner == Opcode::Add || combiner == Opcode::Max || combiner == Opcode::Min ||
         (combiner && skips_nan(*combiner));
}

Value* combine_in_f32(const Op& op, Opcode combiner, Builder& build) {
  Value* wide = build.remake(op, {build.convert(op.operands[0], Element::F32)}, op.type().with(Element::F32));
  build.add_combiner(*wide->op, combiner);
  return wide;
}

void legalize(Kernel& kernel) {
  while (rewrite_values(kernel, legal_form)) continue;
}

}  // namespace jumar::compiler
