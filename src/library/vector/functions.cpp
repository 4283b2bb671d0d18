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
    case Function::Axpy:
    case Function::Fma: return a * b + c;
    case Function::Ceil: return rounded(a, Rounding::Ceil);
    case Function::Floor: return rounded(a, Rounding::Floor);
    case Function::Rint:
    case Function::Round: return rounded(a);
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

// exp(x) as exp(floor(x)) times the Taylor series of the rest.
Value exp_by_series(Value x, uint32_t terms) {
  constexpr uint32_t kTermsOfAFloat = 12;  // later ones change nothing
  const Value whole = rounded(x, Rounding::Floor), rest = where(abs(x) == INFINITY, 0, x - whole);
  Value sum = 1;
  for (uint32_t term = std::min(terms, kTermsOfAFloat); term > 0; --term) sum = rest * (1.0 / term) * sum + 1;
  return exp(whole) * sum;
}

// A series needs room on a chip too. Some routines have no such argument, and the rest may do without.
Scratch::Need need_of(Function function, DataType type, bool has_buffer) {
  if (function == Function::Log2 && type == DataType::Float) return Scratch::None;
  const bool series =
      function < Function::Exp || is_between(function, Function::Power, Function::Fmod) ||
      (is_between(function, Function::Sigmoid, Function::SwiGlu) && function != Function::Swish);
  if (series) return Scratch::Always;
  const bool never = function == Function::Swish || function == Function::Clamp ||
                     function == Function::Log || function == Function::Log10 ||
                     is_between(function, Function::Where, Function::BitwiseOr);
  return never && !has_buffer ? Scratch::None : Scratch::Perhaps;
}

// Their pages allow it, or do not rule it out.
bool works_in_place(Function function) {
  return function == Function::Round || function == Function::Trunc ||
         is_between(function, Function::Gelu, Function::FasterGeluV2);
}

constexpr Domain kWords{[](float x) { return std::abs(x) >= 0x1p31F && std::isfinite(x); },
                        "arguments from -2147483647 to 2147483647", Severity::Error};

// Beyond its domain a routine gives a wrong number, which is an error; or the function itself has no value,
// and a kernel may go on to drop those lanes.
std::optional<Domain> domain_of(Function function, const Invocation& invocation,
                                const arch::Architecture& chip) {
  constexpr float kLargestHalf = 65504;
  constexpr Domain kHalves{[](float x) { return std::abs(x) > kLargestHalf && std::isfinite(x); },
                           "arguments from -65504 to 65504", Severity::Error};
  switch (function) {
    case Function::Acos:
    case Function::Asin: return Domain{[](float x) { return std::abs(x) > 1; }, "arguments from -1 to 1"};
    case Function::Acosh:
      return Domain{[](float x) { return x < 1 || x > kLargestHalf; }, "arguments from 1 to 65504"};
    case Function::Atanh:
      return Domain{[](float x) { return std::abs(x) <= 0.001F || std::abs(x) >= 0.99F; },
                    "arguments whose magnitude is between 0.001 and 0.99"};
    case Function::Cos:
    case Function::Sin: return invocation.other_algorithm ? std::nullopt : std::optional(kHalves);
    case Function::Asinh: return kHalves;
    case Function::Tan:
      return Domain{[](float x) { return std::abs(x) >= kLargestHalf && std::isfinite(x); },
                    "arguments whose magnitude is below 65504", Severity::Error};
    case Function::Ceil:
    case Function::Floor:
    case Function::Fmod:
    case Function::Frac:
    case Function::Trunc: return chip.has("rounds_through_int32") ? std::optional(kWords) : std::nullopt;
    default: return std::nullopt;
  }
}

// A test gives bool, and a test of floats may also give their type. All else is of one type.
void check_types(Routine& routine, Function function, const View& result, std::span<const View, 3> sources) {
  const DataType type = sources[0].type;
  const bool gives_bool = is_between(function, Function::LogicalAnd, Function::LogicalNot) ||
                          (is_between(function, Function::IsFinite, Function::IsNan) && result.type != type);
  const bool widens = function == Function::Axpy && result.type == DataType::Float;
  routine.require_same_type(result, gives_bool ? DataType::Bool : widens ? DataType::Float : type);
  routine.require_same_type(sources[1], type);
  routine.require_same_type(sources[2], function == Function::Where ? DataType::Bool : result.type);
}

void check_values(Routine& routine, const Invocation& invocation, Function function, int64_t count,
                  std::span<const View, 3> sources) {
  if (const std::optional<Domain> domain = domain_of(function, invocation, routine.request().chip()))
    routine.check_domain(sources[0], one_row(count), *domain);
  const bool rounds_second = function == Function::Power || function == Function::Fmod;
  if (rounds_second && routine.request().has("rounds_through_int32"))
    routine.check_domain(sources[1], one_row(count), kWords);
  if (function != Function::Fmod || !invocation.other_algorithm) return;
  const auto reach = static_cast<float>(std::numeric_limits<float>::digits * invocation.steps);
  routine.check_pairs(sources[0], sources[1], count, "exponents that differ by at most 24 * `iterationNum`",
                      [reach](float a, float b) {
                        return std::isfinite(a) && b != 0 && std::logb(a) - std::logb(b) > reach;
                      });
}

void check_algorithm(Routine& routine, const Invocation& invocation, Function function, DataType type) {
  routine.require_v2(invocation.other_algorithm, "with this algorithm");
  if (function == Function::Power) {
    routine.require(invocation.other_algorithm ? !numeric::is_integer(type) : type != DataType::BFloat16,
                    "INTRINSIC for integers, and DOUBLE_FLOAT_TECH for bfloat16_t");
  } else if (invocation.other_algorithm && (function == Function::Atan || function == Function::Fmod)) {
    routine.require(type == DataType::Float, "float for this algorithm");
    routine.require(function == Function::Atan || (invocation.steps >= 1 && invocation.steps <= 11),
                    "an `iterationNum` from 1 to 11");
  }
}

}  // namespace

void apply(const Invocation& invocation, Function function, int64_t count, const Argument& dst,
           const Argument& a, const Argument& b, const Argument& c) {
  Routine routine(invocation);
  routine.require_type(a.type);
  if (!routine) return;

  const View result = routine.output("dst", dst, one_row(count));
  const bool only_chooses = is_between(function, Function::Sign, Function::Where);
  Pass& pass = routine.pass(1, count);
  const std::array sources{routine.input("src0", a, one_row(count)), routine.input("src1", b, one_row(count)),
                           routine.input("src2", c, one_row(count))};
  const auto load = [&](const View& view) {
    return only_chooses || numeric::is_integer(view.type) ? pass.load_as_is(view) : pass.load(view);
  };
  check_types(routine, function, result, sources);
  const Value first = load(sources[0]), second = load(sources[1]), third = load(sources[2]);
  if (function == Function::Exp && invocation.steps > 0)
    pass.store(result, exp_by_series(first, invocation.steps));
  else if (function == Function::Power && invocation.other_algorithm && !numeric::is_integer(a.type))
    pass.store(result, pass.exactly([](double x, double y) { return std::pow(x, y); }, first, second));
  else
    pass.store(result, value_of(function, first, second, third, dst.type));

  check_algorithm(routine, invocation, function, dst.type);
  routine.check_overlaps(
      {{"dst", works_in_place(function) ? "src0" : ""}, {"dst", function == Function::Axpy ? "src2" : ""}});
  check_values(routine, invocation, function, count, sources);
  if (invocation.reuses_source && a.type == DataType::Float) routine.spoil(sources[0]);
  routine.run({need_of(function, a.type, invocation.scratch.form != Form::Absent)});
}

void arange(const Invocation& invocation, const Argument& dst, uint64_t first, uint64_t step, int64_t count) {
  Routine routine(invocation);
  routine.require_type(dst.type);
  if (!routine) return;
  routine.require(count != 0, "a count above 0", Severity::Warning);
  routine.require(!(numeric::decode(dst.type, step) < 0), "a `diffValue` of at least 0", Severity::Warning);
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
  routine.require_type(call.dst.type);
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
  routine.require_same_type(a, call.dst.type);
  routine.require_same_type(b, call.dst.type);
  routine.require(numeric::is_integer(mask.type) && bits_of(mask.type) <= 32,
                  "a mask of bool, or of integers of up to 32 bits");
  if (extents.rows > 1) routine.require_whole_blocks("a row of the source", extents.columns, call.dst.type);
  pass.store(routine.output("dst", call.dst, extents),
             call.mask_has_bits ? pass.choose_by_bit(mask, kept, otherwise)
                                : where(pass.load_as_is(mask) != 0, kept, otherwise));
  routine.check_overlaps({{"dst", "src0"}, {"dst", "src1"}});
  if (call.packs_mask && extents.rows > 1) routine.spoil(mask);
  routine.run({Scratch::Perhaps});
}

}  // namespace jumar::abi::vector
