// Values that build operations when they are computed with. Most are f32.
#pragma once

#include <cmath>

#include "compiler/ir/builder.h"

namespace jumar::compiler::real {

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

inline Real operator+(Real a, Real b) { return a.with(Opcode::Add, b); }
inline Real operator-(Real a, Real b) { return a.with(Opcode::Sub, b); }
inline Real operator*(Real a, Real b) { return a.with(Opcode::Mul, b); }
inline Real operator/(Real a, Real b) { return a.with(Opcode::Div, b); }
inline Real operator+(Real a, double b) { return a + a.number(b); }
inline Real operator-(Real a, double b) { return a + -b; }
inline Real operator*(Real a, double b) { return a * a.number(b); }
inline Real operator/(double a, Real b) { return b.number(a) / b; }
inline Real operator-(Real a) { return a * -1; }
inline Real operator-(double a, Real b) { return -b + a; }
inline Real operator<(Real a, Real b) { return a.with(Opcode::Lt, b); }
inline Real operator<(Real a, double b) { return a < a.number(b); }
inline Real operator|(Real a, Real b) { return a.with(Opcode::Or, b); }
inline Real operator&(Real a, Real b) { return a.with(Opcode::And, b); }
inline Real equal(Real a, Real b) { return a.with(Opcode::Eq, b); }
inline Real equal(Real a, double b) { return equal(a, a.number(b)); }
inline Real where(Real condition, Real a, Real b) {
  return {a.build, a.build->select(condition.value, a.value, b.value)};
}
inline Real abs(Real x) { return {x.build, x.build->make(Opcode::Abs, {x.value}, x.value->type)}; }
inline Real exp(Real x) { return x.native("exp"); }
inline Real log(Real x) { return x.native("log"); }
inline Real sqrt(Real x) { return x.native("sqrt"); }
inline Real rint(Real x) { return x.native("rint"); }
inline Real floor(Real x) { return x.native("floor"); }

inline Real copysign(Real magnitude, Real sign) {
  const Real word = sign.bits(Element::I32);
  const Real sign_bit = word & word.number(INT32_MIN);
  return (abs(magnitude).bits(Element::I32) | sign_bit).bits(Element::F32);
}

// The sum of coefficient(n) * x^n for n < count, by Horner's rule.
inline Real series(Real x, int count, const std::function<double(int)>& coefficient) {
  Real sum = x * coefficient(count - 1);
  for (int n = count - 2; n > 0; --n) sum = (sum + coefficient(n)) * x;
  return sum + coefficient(0);
}

inline double factorial(int n) { return std::tgamma(n + 1); }
inline double alternating(int n) { return n % 2 == 0 ? 1 : -1; }
inline Real is_odd(Real whole) { return equal(whole - floor(whole * 0.5) * 2, 1); }
inline Real clamp(Real x, double low, double high) {
  return x.with(Opcode::Max, x.number(low)).with(Opcode::Min, x.number(high));
}

// The leading 12 bits. Two such numbers, or what they leave over, have an exact product.
inline Real upper_half(Real x) {
  const Real word = x.bits(Element::I32);
  return (word & word.number(-4096)).bits(Element::F32);
}

// 2^n as an f32, from the low 8 bits of the i32 n + 127.
inline Real power_of_two(Real biased) {
  return biased.with(Opcode::Shl, biased.number(23)).bits(Element::F32);
}

}  // namespace jumar::compiler::real
