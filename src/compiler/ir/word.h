// What each elementwise operation means, on one lane. Constant folding and the interpreter share it.
#pragma once

#include <span>

#include "compiler/ir/ir.h"

namespace jumar::compiler {

// One lane: an integer with its sign extended, 0 or 1, an address, or the bits of a float32 that holds the
// value of any float type.
using Word = int64_t;

float real_of(Word word);
Word word_of(float real, Element element);  // rounds to nearest, ties to even
// To and from the bits that memory holds.
uint64_t bits_of(Word word, Element element);
Word word_from_bits(uint64_t bits, Element element);

struct MathFunction {
  std::string_view name;
  size_t arity;
  double (*reference)(double, double, double);  // ignores the arguments beyond its arity
};
const MathFunction* find_math(std::string_view name);

// Integers wrap, x / 0 and x % 0 are 0, a shift counts modulo the width, float-to-integer conversion
// saturates, max and min propagate NaN, and maxnum and minnum skip it.
Word evaluate(const Op& op, std::span<const Word> operands);
Word combine(Opcode opcode, Element element, Word left, Word right);

}  // namespace jumar::compiler
