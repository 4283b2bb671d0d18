// The library's element-wise functions, sequences and filters.
#include <cmath>
#include <numbers>

#include "library/vector/elementary.h"
#include "library/vector/routine.h"
#include "numeric/convert.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

// x * sigmoid(gate), given -gate.
Value gated(Value x, Value negated_gate) { return x / (exp(negated_gate) + 1); }

// The tanh form of GELU, as a sigmoid.
Value gelu(Value x) { return gated(x, (x * x * x * 0.044715 + x) * -1.5957691216057308); }

// GELU with a parabola in the place of erf.
Value parabolic_gelu(Value x) {
  const Value distance = min(abs(x) * 0.7071, 1.769) - 1.769, tail = distance * distance * 0.1444;
  return where(x < 0, tail, -tail + 1) * x;
}

// By squaring, bit by bit. A negative exponent leaves only what survives truncation.
Value integer_power(Value base, Value exponent) {
  Pass& pass = *base.pass;
  Value result = 1, square = base, rest = exponent;
  for (unsigned bit = 0; bit < bits_of(base.type()); ++bit) {
    result = result * where((rest & 1) != 0, square, 1);
    square = square * square;
    rest = pass.map(Operation::ShiftRight, rest, 1);
  }
  return where(exponent < 0, where(abs(base) == 1, result, 0), result);
}

// A test gives 1 or 0 in the result's type.
Value value_of(Function function, Value a, Value b, Value c, DataType result) {
  const auto test = [&](const Condition& condition, Value yes = 1, Value no = 0) {
    return a.pass->choose(condition, yes, no, result);
  };
  switch (function) {
    case Function::Acos: return acos(a);
    case Function::Acosh: return acosh(a);
    case Function::Asin: return asin(a);
    case Function::Asinh: return asinh(a);
    case Function::Atan: return atan(a);
    case Function::Atanh: return atanh(a);
    case Function::Cos: return cos(a);
    case Function::Cosh: return cosh(a);
    case Function::Sin: return sin(a);
    case Function::Sinh: return sinh(a);
    case Function::Tan: return sin(a) / cos(a);
    case Function::Tanh: return tanh(a);
    case Function::Erf: return erf(a);
    case Function::Erfc: return erfc(a);
    case Function::Digamma: return digamma(a);
    case Function::Lgamma: return log_gamma(a);
    case Function::Exp: return exp(a);
    case Function::Log: return log(a);
    case Function::Log2: return log(a) * std::numbers::log2e;
    case Function::Log10: return log(a) * std::numbers::log10e;
    case Function::Power: return numeric::is_integer(a.type()) ? integer_power(a, b) : power(a, b);
    case Function::Hypot: return hypot(a, b);
    case Function::Fmod: return fmod(a, b);
    case Function::Fma: return a * b + c;
    case Function::Ceil: return rounded(a, Rounding::Ceil);
    case Function::Floor: return rounded(a, Rounding::Floor);
    case Function::Rint: return rounded(a);
    case Function::Trunc: return rounded(a, Rounding::Truncate);
    case Function::Frac: return a - rounded(a, Rounding::Truncate);
    case Function::Sign: return test(a > 0, 1, test(a < 0, -1));
    case Function::Clamp: return min(max(a, b), c);
    case Function::ClampMin: return max(a, b);
    case Function::ClampMax: return min(a, b);
    case Function::Where: return test(c != 0, a, b);
    case Function::IsFinite: return test(abs(a) < INFINITY);
    case Function::IsInf: return test(abs(a) == INFINITY);
    case Function::IsNan: return test(a == a, 0, 1);  // NOLINT(misc-redundant-expression)
    case Function::LogicalAnd: return test(a != 0, test(b != 0));
    case Function::LogicalOr: return test(a != 0, 1, test(b != 0));
    case Function::LogicalXor: return test(a != 0, test(b == 0), test(b != 0));
    case Function::LogicalNot: return test(a == 0);
    case Function::BitwiseAnd: return a & b;
    case Function::BitwiseOr: return a | b;
    case Function::BitwiseXor: return (a | b) & ~(a & b);
    case Function::BitwiseNot: return ~a;
    case Function::Sigmoid: return gated(1, -a);
    case Function::Swish: return gated(a, a * -b);
    case Function::Gelu: return gelu(a);
    case Function::FasterGelu: return gated(a, a * -1.702);
    case Function::FasterGeluV2: return parabolic_gelu(a);
    case Function::GeGlu: return gelu(b) * a;
    case Function::SwiGlu: return gated(b, b * -c) * a;
    case Function::ReGlu: return max(b, 0) * a;
  }
  return a;
}

bool is_between(Function function, Function first, Function last) {
  return function >= first && function <= last;
}

bool takes_integers(Function function) {
  return function == Function::Power || is_between(function, Function::Sign, Function::Where) ||
         is_between(function, Function::LogicalAnd, Function::BitwiseNot);
}

// A series needs room on a chip too. Swish has no such argument, and the rest may do without.
Scratch::Need need_of(Function function) {
  if (function == Function::Swish || function == Function::Clamp ||
      is_between(function, Function::Where, Function::BitwiseOr))
    return Scratch::None;
  const bool series = function < Function::Exp || is_between(function, Function::Power, Function::Fmod) ||
                      is_between(function, Function::Sigmoid, Function::SwiGlu);
  return series ? Scratch::Always : Scratch::Perhaps;
}

// Each tile is read before it is written, so only a source at another address is spoilt.
void check_overlap(Routine& routine, const char* api, const View& dst, const View& src, int64_t count) {
  const auto bytes = [&](const View& view) { return isa::Region(view.place.address, count * view.step / 8); };
  if (src.is_vector() && src.place.address != dst.place.address && bytes(dst).overlaps(bytes(src)))
    routine.request()
        .core()
        .warning(FindingKind::Overlap, "the `dst` of `{}` overlaps part of its `{}`", api, src.name)
        .fix("give `dst` a buffer of its own");
}

}  // namespace

void apply(const Invocation& invocation, Function function, int64_t count, const Argument& dst,
           const Argument& a, const Argument& b, const Argument& c) {
  using namespace api::vector;
  Routine routine(invocation);
  if (!routine) return;
  routine.request().require(is_between(function, Function::BitwiseAnd, Function::BitwiseNot)
                                ? Key("library.Bitwise")
                            : takes_integers(function) ? Key("library.Power")
                                                       : Key("library.Sin"),
                            a.type);

  const View result = routine.output("dst", dst, one_row(count));
  const bool only_chooses = is_between(function, Function::Sign, Function::Where);
  Pass& pass = routine.pass(1, count);
  const auto load = [&](const char* name, const Argument& argument) {
    const View view = routine.input(name, argument, one_row(count));
    if (routine) check_overlap(routine, invocation.api, result, view, count);
    return only_chooses || numeric::is_integer(view.type) ? pass.load_as_is(view) : pass.load(view);
  };
  const Value first = load("src0", a), second = load("src1", b), third = load("src2", c);
  pass.store(result, value_of(function, first, second, third, dst.type));
  routine.run({need_of(function)});
}

void arange(const Invocation& invocation, const Argument& dst, uint64_t first, uint64_t step, int64_t count) {
  Routine routine(invocation);
  if (!routine) return;
  Pass& pass = routine.pass(1, count);
  const bool whole = numeric::is_integer(dst.type);
  const auto scalar = [&](uint64_t code) {
    return whole ? pass.load_as_is(View::of_scalar(dst.type, code))
                 : pass.load(View::of_scalar(dst.type, code));
  };
  const Value start = scalar(first), stride = scalar(step);
  pass.store(routine.output("dst", dst, one_row(count)),
             pass.column_numbers(whole ? dst.type : DataType::Float) * stride + start);
  routine.run({Scratch::None});
}

void filter(const Invocation& invocation, const Filter& call) {
  Routine routine(invocation);
  if (!routine) return;
  const Extents extents = call.extents;
  const View a = routine.input("src0", call.a, extents), b = routine.input("src1", call.b, extents);
  View mask = routine.input(
      "mask", call.mask,
      {extents.rows, call.mask_has_bits ? divide_up(extents.columns, 8) : extents.columns, call.mask_pitch});
  Pass& pass = routine.pass(extents.rows, extents.columns);
  const Value kept = call.scale == 1 ? pass.load_as_is(a) : pass.convert(pass.load(a) * call.scale, a.type);
  const Value otherwise = pass.load_as_is(b);
  if (call.mask_has_bits) mask.step = 1;
  pass.store(routine.output("dst", call.dst, extents),
             call.mask_has_bits ? pass.choose_by_bit(mask, kept, otherwise)
                                : where(pass.load_as_is(mask) != 0, kept, otherwise));
  routine.run({Scratch::Perhaps});
}

}  // namespace jumar::abi::vector
