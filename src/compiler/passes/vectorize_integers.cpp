// The vector unit's integers are signed, and its conversions saturate. These rules get the other meanings
// from a few of its instructions.
#include "compiler/ir/word.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

// Adding the sign bit turns the unsigned order into the signed one, and adding it again turns it back.
Value* in_signed_order(const Op& op, Opcode twin, Builder& build) {
  const auto flipped = [&](Value* value) {
    const Element element = value->type.element;
    const Word sign = word_from_bits(uint64_t{1} << (width_of(element) - 1), element);
    return build.binary(Opcode::Add, value, build.word(sign, value->type));
  };
  Value *left = flipped(op.operands[0]), *right = flipped(op.operands[1]);
  Value* result = build.binary(twin, left, right);
  return is_comparison(twin) ? result : flipped(result);
}

// Once the sign of the low bits is extended, the narrower type holds the value.
Value* low_bits(Value* value, Element element, Builder& build) {
  Value* spare = build.word(width_of(value->type.element) - width_of(element), value->type);
  value = build.binary(Opcode::Shr, build.binary(Opcode::Shl, value, spare), spare);
  if (value->type.is(Element::I32)) value = convert_exactly(value, Element::I16, build);
  return element == Element::I16 ? value
                                 : convert_exactly(build.convert(value, Element::F16), element, build);
}

Value* zero_extended(Value* halfwords, Element element, Builder& build) {
  Value* words = build.convert(halfwords, Element::I32);
  return build.convert(build.binary(Opcode::And, words, build.word(UINT16_MAX, words->type)), element);
}

Value* vector_form(const Op& op, Builder& build) {
  if (!is_elementwise(op.opcode) || op.type().count() < kLanesWorthAStep) return nullptr;
  Value* source = op.operands[0];
  const Type &from = source->type, &to = op.type();
  if (!from.is(Element::I16) && !from.is(Element::I32)) return nullptr;
  if (op.opcode == Opcode::Convert || op.opcode == Opcode::ConvertU) {
    if (to.is(Element::Bool) || op.text == kExact) return nullptr;
    if (width_of(to.element) < width_of(from.element) && to.is_integer())
      return low_bits(source, to.element, build);
    return op.opcode == Opcode::ConvertU && from.is(Element::I16) ? zero_extended(source, to.element, build)
                                                                  : nullptr;
  }
  const std::optional<Opcode> twin = signed_twin(op.opcode);
  const bool orders = twin && (is_comparison(*twin) || twin == Opcode::Max || twin == Opcode::Min);
  return orders ? in_signed_order(op, *twin, build) : nullptr;
}

}  // namespace

bool vectorize_integers(Kernel& kernel) {
  if (!rewrite_values(kernel, vector_form)) return false;
  legalize(kernel);
  simplify(kernel);
  return true;
}

}  // namespace jumar::compiler
