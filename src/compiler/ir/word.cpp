#include "compiler/ir/word.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace jumar::compiler {
namespace {

template <double (*function)(double)>
constexpr MathFunction unary(std::string_view name) {
  return {name, 1, [](double x, double, double) { return function(x); }};
}

template <double (*function)(double, double)>
constexpr MathFunction binary(std::string_view name) {
  return {name, 2, [](double x, double y, double) { return function(x, y); }};
}

double reciprocal_root(double x) { return 1 / std::sqrt(x); }

// clang-format off
constexpr auto kMath = std::to_array<MathFunction>({
    unary<std::exp>("exp"), unary<std::exp2>("exp2"), unary<std::expm1>("expm1"),
    unary<std::log>("log"), unary<std::log2>("log2"), unary<std::log10>("log10"), unary<std::log1p>("log1p"),
    unary<std::sqrt>("sqrt"), unary<reciprocal_root>("rsqrt"), unary<std::erf>("erf"),
    unary<std::floor>("floor"), unary<std::ceil>("ceil"), unary<std::rint>("rint"),
    unary<std::trunc>("trunc"), unary<std::round>("round"),
    unary<std::sin>("sin"), unary<std::cos>("cos"), unary<std::tan>("tan"),
    unary<std::asin>("asin"), unary<std::acos>("acos"), unary<std::atan>("atan"),
    unary<std::sinh>("sinh"), unary<std::cosh>("cosh"), unary<std::tanh>("tanh"),
    unary<std::asinh>("asinh"), unary<std::acosh>("acosh"), unary<std::atanh>("atanh"),
    binary<std::atan2>("atan2"), binary<std::pow>("pow"), binary<std::hypot>("hypot"),
    binary<std::copysign>("copysign"), binary<std::fmod>("fmod"), {"fma", 3, std::fma}});
// clang-format on

Word combine_reals(Opcode opcode, Element element, float left, float right) {
  switch (opcode) {
    case Opcode::Add: return word_of(left + right, element);
    case Opcode::Sub: return word_of(left - right, element);
    case Opcode::Mul: return word_of(left * right, element);
    case Opcode::Div: return word_of(left / right, element);
    case Opcode::Rem: return word_of(std::fmod(left, right), element);
    case Opcode::Max: return word_of(left > right || std::isnan(left) ? left : right, element);
    case Opcode::Min: return word_of(left < right || std::isnan(left) ? left : right, element);
    case Opcode::MaxNum: return word_of(left >= right || std::isnan(right) ? left : right, element);
    case Opcode::MinNum: return word_of(left <= right || std::isnan(right) ? left : right, element);
    case Opcode::Eq: return left == right;
    case Opcode::Ne: return left != right;
    case Opcode::Lt: return left < right;
    default: return left <= right;
  }
}

uint64_t combine_integers(Opcode opcode, Element element, Word left, Word right) {
  const uint64_t a = bits_of(left, element), b = bits_of(right, element);
  const int width = width_of(element);
  switch (opcode) {
    case Opcode::Add: return a + b;
    case Opcode::Sub: return a - b;
    case Opcode::Mul: return a * b;
    case Opcode::Div: return right == 0 ? 0 : right == -1 ? -a : left / right;
    case Opcode::DivU: return b == 0 ? 0 : a / b;
    case Opcode::Rem: return right == 0 || right == -1 ? 0 : left % right;
    case Opcode::RemU: return b == 0 ? 0 : a % b;
    case Opcode::Max: return std::max(left, right);
    case Opcode::MaxU: return std::max(a, b);
    case Opcode::Min: return std::min(left, right);
    case Opcode::MinU: return std::min(a, b);
    case Opcode::And: return a & b;
    case Opcode::Or: return a | b;
    case Opcode::Xor: return a ^ b;
    case Opcode::Shl: return a << (b % width);
    case Opcode::Shr: return left >> (b % width);
    case Opcode::ShrU: return a >> (b % width);
    case Opcode::MulHighU: return static_cast<uint64_t>((static_cast<__uint128_t>(a) * b) >> width);
    case Opcode::Eq: return a == b;
    case Opcode::Ne: return a != b;
    case Opcode::Lt: return left < right;
    case Opcode::Le: return left <= right;
    case Opcode::LtU: return a < b;
    default: return a <= b;
  }
}

Word convert(Word word, const Type& from, const Type& to, bool is_unsigned) {
  if (from.pointer || to.pointer) return word;
  if (from.is_float()) {
    const float real = real_of(word);
    if (to.is_float()) return word_of(real, to.element);
    if (is_unsigned && to.is(Element::I64))
      return real >= 0x1p64F ? -1 : real > 0 ? static_cast<Word>(static_cast<uint64_t>(real)) : 0;
    // Narrow integers take the low bits of a 32-bit result.
    const bool wide = to.is(Element::I64) || is_unsigned;
    const Word most = wide ? INT64_MAX : INT32_MAX;
    const auto limit = static_cast<float>(most);
    const Word whole = std::isnan(real) ? 0
                       : real >= limit  ? most
                       : real <= -limit ? -most - 1
                                        : static_cast<Word>(real);
    return word_from_bits(whole, to.element);
  }
  const uint64_t bits = bits_of(word, from.element);
  if (to.is_float())
    return word_of(is_unsigned ? static_cast<float>(bits) : static_cast<float>(word), to.element);
  return word_from_bits(is_unsigned ? bits : word, to.element);
}

}  // namespace

float real_of(Word word) { return std::bit_cast<float>(static_cast<uint32_t>(word)); }

Word word_of(float real, Element element) {
  if (element == Element::F16) real = static_cast<float>(static_cast<_Float16>(real));
  const auto bits = std::bit_cast<uint32_t>(real);
  if (element != Element::BF16) return bits;
  return (std::isnan(real) ? bits | 0x400000U : bits + 0x7FFFU + ((bits >> 16) & 1)) & 0xFFFF0000U;
}

uint64_t bits_of(Word word, Element element) {
  if (element == Element::F16) return std::bit_cast<uint16_t>(static_cast<_Float16>(real_of(word)));
  if (element == Element::BF16) return word >> 16;
  return word & (~uint64_t{0} >> (64 - width_of(element)));
}

Word word_from_bits(uint64_t bits, Element element) {
  switch (element) {
    case Element::Bool: return static_cast<Word>(bits & 1);
    case Element::F16: return word_of(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)), Element::F32);
    case Element::BF16: return static_cast<uint32_t>(bits << 16);
    case Element::F32: return static_cast<uint32_t>(bits);
    default: return static_cast<Word>(bits << (64 - width_of(element))) >> (64 - width_of(element));
  }
}

const MathFunction* find_math(std::string_view name) {
  const auto* found = std::ranges::find(kMath, name, &MathFunction::name);
  return found == kMath.end() ? nullptr : found;
}

Word combine(Opcode opcode, Element element, Word left, Word right) {
  if (element >= Element::F16) return combine_reals(opcode, element, real_of(left), real_of(right));
  return word_from_bits(combine_integers(opcode, element, left, right),
                        is_comparison(opcode) ? Element::Bool : element);
}

Word evaluate(const Op& op, std::span<const Word> operands) {
  const Type &from = op.operands[0]->type, &to = op.type();
  const Word first = operands[0];
  switch (op.opcode) {
    case Opcode::Abs:
      if (to.is_float()) return word_of(std::fabs(real_of(first)), to.element);
      return first < 0 ? combine(Opcode::Sub, to.element, 0, first) : first;
    case Opcode::Select: return first != 0 ? operands[1] : operands[2];
    case Opcode::Convert:
    case Opcode::ConvertU: return convert(first, from, to, op.opcode == Opcode::ConvertU);
    case Opcode::Bitcast:
      return to.pointer ? first : word_from_bits(bits_of(first, from.element), to.element);
    case Opcode::Advance:
      return static_cast<Word>(first + static_cast<uint64_t>(operands[1]) * bytes_of(to.element));
    case Opcode::Math: {
      const double result = find_math(op.text)->reference(
          real_of(first), real_of(operands[operands.size() / 2]), real_of(operands.back()));
      return word_of(static_cast<float>(result), to.element);
    }
    default: return combine(op.opcode, from.pointer ? Element::I64 : from.element, first, operands[1]);
  }
}

}  // namespace jumar::compiler
