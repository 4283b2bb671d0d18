// docs/triton.md gives the accuracy of these expansions. The series are Taylor's, on a reduced argument;
// erf's tail is formula 7.1.26 of Abramowitz and Stegun.
#include <algorithm>
#include <numbers>

#include "compiler/passes/passes.h"
#include "compiler/passes/pieces.h"
#include "compiler/passes/real.h"

namespace jumar::compiler {
namespace real {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

Real trunc(Real x) { return copysign(floor(abs(x)), x); }

// Adding this rounds a small number to a whole one, and leaves that plus 127 in the low bits.
constexpr double kRounder = 0x1.8p23 + 127;

// The whole part goes straight into the exponent, so a power of two is exact.
Real exp2(Real x) {
  const Real rounded = clamp(x, -126, 127) + kRounder;
  return exp((x - (rounded - kRounder)) * ln2) * power_of_two(rounded.bits(Element::I32));
}

// log(x) as whole * ln2 + rest. The rest of a normal power of two is 0.
struct Logarithm {
  Real whole, rest;
};

Logarithm split_log(Real x) {
  const Real rounded = clamp(log(x) * -std::numbers::log2e, -126, 127) + kRounder;
  return {kRounder - rounded, log(x * power_of_two(rounded.bits(Element::I32)))};
}

Real log2(Real x) {
  const auto [whole, rest] = split_log(x);
  return whole + rest * std::numbers::log2e;
}

// log10(2) comes in two pieces, so that only the last sum rounds much and a power of ten is exact.
Real log10(Real x) {
  constexpr double kShort = 1233.0 / 4096;
  const auto [whole, rest] = split_log(x);
  return whole * kShort + (whole * (ln2 / std::numbers::ln10 - kShort) + rest * std::numbers::log10e);
}

Real expm1(Real x) {
  return where(abs(x) < 0.5, x * series(x, 8, [](int n) { return 1 / factorial(n + 1); }), exp(x) - 1);
}

// The quotient corrects for the rounding of 1 + x.
Real log1p(Real x) {
  const Real sum = x + 1;
  return where(equal(sum, 1), x, where(x < 1, log(sum) * (x / (sum - 1)), log(sum)));
}

Real atan(Real x) {
  const Real size = abs(x), is_small = size < 1;
  const Real reduced = where(is_small, size, 1 / size);
  // Twice the tangent of half the angle. Halving first could give a subnormal, which dav-3510 flushes.
  const Real t = reduced / ((sqrt(reduced * reduced + 1) + 1) * 0.5);
  const Real angle = t * series(t * t, 9, [](int n) { return std::pow(-0.25, n) / (2 * n + 1); });
  return copysign(where(is_small, angle, pi / 2 - angle), x);
}

Real atan2(Real y, Real x) {
  const Real slope = where(equal(abs(y), abs(x)), where(equal(y, 0), y.number(0), y.number(1)), abs(y / x));
  const Real angle = atan(slope);
  return copysign(where(copysign(x.number(1), x) < 0, pi - angle, angle), y);
}

Real erf(Real x) {
  const Real square = x * x, t = 1 / (abs(x) * 0.3275911 + 1);
  const Real near = x * series(square, 7, [](int n) {
                      return 2 * std::numbers::inv_sqrtpi * alternating(n) / (factorial(n) * (2 * n + 1));
                    });
  constexpr std::array kTail = {0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429};
  const Real far = 1 - t * series(t, kTail.size(), [&](int n) { return kTail[n]; }) * exp(-square);
  return where(square < 0.36, near, copysign(far, x));
}

// By squaring, for a whole y from 0 to 15. Every partial product is exact if the result can be.
Real small_power(Real x, Real y) {
  Real product = x.number(1);
  for (const double bit : {8, 4, 2, 1}) {
    const Real is_clear = y < bit;
    product = product * product;
    product = where(is_clear, product, product * x);
    y = where(is_clear, y, y - bit);
  }
  return product;
}

// The exponent y * log2|x| is kept as an exact sum and a small rest, or its rounding would grow with its
// size.
Real positive_power(Real x, Real y) {
  const auto [whole, rest] = split_log(x);
  const Real bounded = clamp(y, -0x1p40, 0x1p40), upper = upper_half(bounded);
  const Real exact = upper * whole,
             small = (bounded - upper) * whole + bounded * (rest * std::numbers::log2e);
  const Real nearest = rint(clamp(exact + small, -250, 250)), half = floor(nearest * 0.5);
  const auto scale = [](Real n) { return power_of_two((n + kRounder).bits(Element::I32)); };
  return exp((exact - nearest + small) * ln2) * scale(half) * scale(nearest - half);
}

// Only a power of two has an exact power beyond the 15th.
Real pow(Real x, Real y) {
  const Real size = abs(x), is_whole = equal(floor(y), y);
  const Real is_extreme = equal(size, 0) | equal(size, INFINITY);
  const Real magnitude = where(is_extreme, exp(y * log(size)), positive_power(size, y));
  const Real general = where(is_odd(y), copysign(magnitude, x), magnitude);
  const Real is_real = is_whole | is_extreme | (x.number(0) < x);
  const Real is_small = is_whole & (y.number(-1) < y) & (y < 16);
  return where(is_small, small_power(x, y), where(equal(x, 1), x, where(is_real, general, x.number(NAN))));
}

// An infinite side outweighs a NaN.
Real hypot(Real x, Real y) {
  const Real large = abs(x).with(Opcode::Max, abs(y)), small = abs(x).with(Opcode::Min, abs(y));
  const Real ratio = where(equal(small, large), x.number(1), small / large);
  return where(equal(abs(x), INFINITY) | equal(abs(y), INFINITY), x.number(INFINITY),
               large * sqrt(ratio * ratio + 1));
}

// e^|x| / 2, which is finite a little longer than e^|x| is.
Real half_exp(Real x) {
  const Real root = exp(abs(x) * 0.5);
  return root * 0.5 * root;
}

Real sinh(Real x) {
  const Real grown = expm1(abs(x));
  return copysign(where(abs(x) < 80, (grown + grown / (grown + 1)) * 0.5, half_exp(x)), x);
}

Real cosh(Real x) {
  const Real half = half_exp(x);
  return half + 0.25 / half;
}

Real round(Real x) {
  const Real whole = floor(abs(x));
  return copysign(where(abs(x) - whole < 0.5, whole, whole + 1), x);
}

Real tanh(Real x) {
  const Real t = expm1(abs(x) * -2);
  return copysign(t / (t + 2), x);
}

// Beyond this, 1 is lost beside x * x.
constexpr double kHuge = 1e5;

Real asinh(Real x) {
  const Real a = abs(x);
  return copysign(where(a < kHuge, log1p(a + a * a / (sqrt(a * a + 1) + 1)), log(a) + ln2), x);
}

const std::map<std::string_view, Real (*)(Real)> kUnary = {
    {"exp2", exp2},
    {"expm1", expm1},
    {"log2", log2},
    {"log10", log10},
    {"log1p", log1p},
    {"rsqrt", [](Real x) { return 1 / sqrt(x); }},
    {"erf", erf},
    {"trunc", trunc},
    {"round", round},
    {"tan", [](Real x) { return x.native("sin") / x.native("cos"); }},
    {"asin", [](Real x) { return atan(x / sqrt((1 - x) * (x + 1))); }},
    {"acos", [](Real x) { return atan(sqrt((1 - x) / (x + 1))) * 2; }},
    {"atan", atan},
    {"sinh", sinh},
    {"cosh", cosh},
    {"tanh", tanh},
    {"asinh", asinh},
    {"acosh",
     [](Real x) { return where(x < kHuge, log1p(x - 1 + sqrt(x - 1) * sqrt(x + 1)), log(x) + ln2); }},
    {"atanh", [](Real x) { return (log1p(x) - log1p(-x)) * 0.5; }},
};

const std::map<std::string_view, Real (*)(Real, Real)> kBinary = {
    {"atan2", atan2}, {"pow", pow}, {"hypot", hypot}, {"copysign", copysign}};

// The vector unit rounds a product. Dekker's exact product and Knuth's exact sum find what is lost.
Real fma(Real a, Real b, Real c) {
  const Real product = a * b, total = product + c;
  Real lost = -product;
  for (const Real left : {upper_half(a), a - upper_half(a)})
    for (const Real right : {upper_half(b), b - upper_half(b)}) lost = lost + left * right;
  const Real part = total - product;
  lost = lost + ((product - (total - part)) + (c - part));
  // It is NaN if a step overflows.
  return where(equal(lost, lost), total + lost, total);
}

// For a chip whose instruction takes a subnormal for zero.
Real scaled_sqrt(Real x) {
  const Real is_tiny = abs(x) < 0x1p-100, root = sqrt(where(is_tiny, x * 0x1p64, x));
  return where(is_tiny, root * 0x1p-32, root);
}

Real expand(const Op& op, const std::vector<Real>& operands, bool flushes_subnormals) {
  const Real x = operands.front(), y = operands.back();
  if (flushes_subnormals && !op.type().is(Element::F16) && (op.text == "sqrt" || op.text == "rsqrt"))
    return op.text == "sqrt" ? scaled_sqrt(x) : 1 / scaled_sqrt(x);
  // The product of two 16-bit floats is exact.
  if (op.text == "fma") return op.type().is(Element::F32) ? fma(x, operands[1], y) : x * operands[1] + y;
  if (op.text == "fmod") return {x.build, x.build->remake(op, {x.value, y.value}, x.value->type)};
  if (kBinary.contains(op.text)) return kBinary.at(op.text)(x, y);
  return kUnary.contains(op.text) ? kUnary.at(op.text)(x) : x.native(op.text);
}

}  // namespace
}  // namespace real

bool compute_math_in_pieces(Kernel& kernel) {
  constexpr std::array<std::string_view, 5> kInstructions = {"exp", "log", "floor", "ceil", "rint"};
  return rewrite_values(kernel, [&](const Op& op, Builder& build) -> Value* {
    if (op.opcode != Opcode::Math || op.type().count() < 2 * kLanesOfAPiece ||
        std::ranges::count(kInstructions, op.text) > 0)
      return nullptr;
    return replace_by_pieces(build, op.operands[0], build.word(0, {Element::Bool}),
                             [&](const Piece& piece, Value* first) {
                               Values operands;
                               for (Value* operand : op.operands)
                                 operands.push_back(operand == op.operands[0] ? first : piece.of(operand));
                               return piece.build.remake(op, operands, first->type);
                             });
  });
}

void expand_math(Kernel& kernel, bool flushes_subnormals) {
  rewrite_values(kernel, [&](const Op& op, Builder& build) -> Value* {
    if (op.opcode != Opcode::Math) return nullptr;
    std::vector<real::Real> operands;
    for (Value* operand : op.operands) operands.push_back({&build, build.convert(operand, Element::F32)});
    return build.convert(real::expand(op, operands, flushes_subnormals).value, op.type().element);
  });
}

}  // namespace jumar::compiler
