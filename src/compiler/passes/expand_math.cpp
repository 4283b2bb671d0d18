// docs/triton.md gives the accuracy of these expansions. The series are Taylor's, on a reduced argument;
// erf's tail is formula 7.1.26 of Abramowitz and Stegun.
#include <cmath>
#include <numbers>

#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

// An f32 value that builds operations when it is computed with.
struct Real {
  Builder* build;
  Value* value;

  Real number(double constant) const { return {build, build->number(constant, value->type)}; }
  Real with(Opcode opcode, Real other) const { return {build, build->binary(opcode, value, other.value)}; }
  Real native(const std::string& name) const {
    return {build, build->make(Opcode::Math, {value}, value->type, {}, name)};
  }
  Real bits(Element element) const {
    return {build, build->make(Opcode::Bitcast, {value}, value->type.with(element))};
  }
};

Real operator+(Real a, Real b) { return a.with(Opcode::Add, b); }
Real operator-(Real a, Real b) { return a.with(Opcode::Sub, b); }
Real operator*(Real a, Real b) { return a.with(Opcode::Mul, b); }
Real operator/(Real a, Real b) { return a.with(Opcode::Div, b); }
Real operator+(Real a, double b) { return a + a.number(b); }
Real operator-(Real a, double b) { return a + -b; }
Real operator*(Real a, double b) { return a * a.number(b); }
Real operator/(double a, Real b) { return b.number(a) / b; }
Real operator-(Real a) { return a * -1; }
Real operator-(double a, Real b) { return -b + a; }
Real operator<(Real a, Real b) { return a.with(Opcode::Lt, b); }
Real operator<(Real a, double b) { return a < a.number(b); }
Real equal(Real a, Real b) { return a.with(Opcode::Eq, b); }
Real equal(Real a, double b) { return equal(a, a.number(b)); }
Real where(Real condition, Real a, Real b) {
  return {a.build, a.build->select(condition.value, a.value, b.value)};
}
Real abs(Real x) { return {x.build, x.build->make(Opcode::Abs, {x.value}, x.value->type)}; }
Real exp(Real x) { return x.native("exp"); }
Real log(Real x) { return x.native("log"); }
Real sqrt(Real x) { return x.native("sqrt"); }
Real floor(Real x) { return x.native("floor"); }

Real copysign(Real magnitude, Real sign) {
  const Real word = sign.bits(Element::I32);
  const Real sign_bit = word.with(Opcode::And, word.number(INT32_MIN));
  return abs(magnitude).bits(Element::I32).with(Opcode::Or, sign_bit).bits(Element::F32);
}

// The sum of coefficient(n) * x^n for n < count, by Horner's rule.
Real series(Real x, int count, const std::function<double(int)>& coefficient) {
  Real sum = x * coefficient(count - 1);
  for (int n = count - 2; n > 0; --n) sum = (sum + coefficient(n)) * x;
  return sum + coefficient(0);
}

double factorial(int n) { return std::tgamma(n + 1); }
double alternating(int n) { return n % 2 == 0 ? 1 : -1; }
Real is_odd(Real whole) { return equal(whole - floor(whole * 0.5) * 2, 1); }
Real trunc(Real x) { return copysign(floor(abs(x)), x); }

// sin(x + phase * pi). Pi comes in short pieces, whose multiples are exact.
Real sine(Real x, double phase) {
  const Real turns = (x * (1 / pi) + phase).native("rint");
  const Real multiple = turns - phase;
  Real rest = x;
  double remaining = pi;
  for (const int bits : {6, 14, 22, 52}) {
    const double piece = std::ldexp(std::round(std::ldexp(remaining, bits)), -bits);
    rest = rest - multiple * piece;
    remaining -= piece;
  }
  const Real value =
      rest * series(rest * rest, 7, [](int n) { return alternating(n) / factorial(2 * n + 1); });
  return where(is_odd(turns), -value, value);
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
  const Real half = reduced / (sqrt(reduced * reduced + 1) + 1);
  const Real angle = half * series(half * half, 9, [](int n) { return 2 * alternating(n) / (2 * n + 1); });
  return copysign(where(is_small, angle, pi / 2 - angle), x);
}

Real atan2(Real y, Real x) {
  const Real slope = where(equal(y, 0), y.number(0), where(equal(abs(y), abs(x)), y.number(1), abs(y / x)));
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

Real pow(Real x, Real y) {
  const Real size = where(equal(abs(x), 1), x.number(1), exp(y * log(abs(x))));
  const Real signed_size = where(is_odd(y), copysign(size, x), size);
  const Real is_real = equal(floor(y), y).with(Opcode::Or, x.number(0).with(Opcode::Le, x));
  return where(equal(y, 0), x.number(1), where(is_real, signed_size, x.number(NAN)));
}

Real hypot(Real x, Real y) {
  const Real large = abs(x).with(Opcode::Max, abs(y)), small = abs(x).with(Opcode::Min, abs(y));
  const Real ratio = where(equal(small, large), x.number(1), small / large);
  return large * sqrt(ratio * ratio + 1);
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
    {"exp2", [](Real x) { return exp(x * ln2); }},
    {"expm1", expm1},
    {"log2", [](Real x) { return log(x) / x.number(ln2); }},
    {"log10", [](Real x) { return log(x) / x.number(std::numbers::ln10); }},
    {"log1p", log1p},
    {"rsqrt", [](Real x) { return 1 / sqrt(x); }},
    {"erf", erf},
    {"trunc", trunc},
    {"round", round},
    {"sin", [](Real x) { return sine(x, 0); }},
    {"cos", [](Real x) { return sine(x, 0.5); }},
    {"tan", [](Real x) { return sine(x, 0) / sine(x, 0.5); }},
    {"asin", [](Real x) { return atan(x / sqrt((1 - x) * (x + 1))); }},
    {"acos", [](Real x) { return atan(sqrt((1 - x) / (x + 1))) * 2; }},
    {"atan", atan},
    {"sinh", [](Real x) { return (expm1(x) - expm1(-x)) * 0.5; }},
    {"cosh", [](Real x) { return (exp(x) + exp(-x)) * 0.5; }},
    {"tanh", tanh},
    {"asinh", asinh},
    {"acosh",
     [](Real x) { return where(x < kHuge, log1p(x - 1 + sqrt(x - 1) * sqrt(x + 1)), log(x) + ln2); }},
    {"atanh", [](Real x) { return (log1p(x) - log1p(-x)) * 0.5; }},
};

const std::map<std::string_view, Real (*)(Real, Real)> kBinary = {
    {"atan2", atan2}, {"pow", pow}, {"hypot", hypot}, {"copysign", copysign}};

Real expand(const Op& op, Real x, Real y) {
  if (op.opcode == Opcode::Rem) return where(abs(x) < abs(y), x, x - trunc(x / y) * y);
  if (kBinary.contains(op.text)) return kBinary.at(op.text)(x, y);
  return kUnary.contains(op.text) ? kUnary.at(op.text)(x) : x.native(op.text);
}

}  // namespace

void expand_math(Kernel& kernel) {
  rewrite(kernel, [](Op& op, Builder& build) -> Replacement {
    if (op.opcode != Opcode::Math && (op.opcode != Opcode::Rem || !op.type().is_float())) return std::nullopt;
    const Real x{&build, build.convert(op.operands[0], Element::F32)};
    const Real y{&build, build.convert(op.operands.back(), Element::F32)};
    return Values{build.convert(expand(op, x, y).value, op.type().element)};
  });
}

}  // namespace jumar::compiler
