// Some operations are short for the usual lanes and long for the rest: the sine of a huge angle, a remainder
// with a huge quotient, a maximum that must skip a NaN. The kernel takes the short path, tests the tile, and
// takes the long path too only if some lane needs it. No lane's result depends on what the others hold.
#include <numbers>

#include "compiler/passes/passes.h"
#include "compiler/passes/pieces.h"
#include "compiler/passes/real.h"

namespace jumar::compiler {
namespace real {
namespace {

// Whether every lane is a number below `limit`, as a scalar.
Real all_below(Real x, double limit) {
  for (int axis = x.value->type.rank(); axis-- > 0;) x.value = x.build->reduce(Opcode::Max, x.value, axis);
  return x < limit;
}

Real piece_of(Real whole, const Piece& piece) { return {&piece.build, piece.of(whole.value)}; }

// 2^(step * n) in every lane of `like`, for a scalar n.
Real spread_power(Real like, Real n, int step) {
  return {like.build, like.build->broadcast(power_of_two(n * step + 127).value, like.value->type.shape)};
}

// The two functions below give the angle within pi / 2 of zero whose sine is sin(x + phase * pi).

// Pi comes in short pieces, whose multiples are exact up to this angle.
constexpr double kLargestNearAngle = 1e5;

Real near_angle(Real x, double phase) {
  const Real half_turns = rint(x * std::numbers::inv_pi + phase), multiple = half_turns - phase;
  double remaining = std::numbers::pi;
  for (const int bits : {6, 14, 22, 30, 52}) {
    const double piece = std::ldexp(std::round(std::ldexp(remaining, bits)), -bits);
    x = x - multiple * piece;
    remaining -= piece;
  }
  return where(is_odd(half_turns), -x, x);
}

// The nth group of 12 bits after the point in 1 / (2 pi), as a scalar.
Real digit_of_turn(Real n) {
  constexpr std::array<int64_t, 3> kDigits = {0x28BE60DB9391054, 0xA7F09D5F47D4D37, 0x7036D8A5664F10E};
  Builder& build = *n.build;
  const auto digits = [&](size_t index) { return Real{&build, build.word(kDigits[index], {Element::I64})}; };
  const Real word = where(n < 5, digits(0), where(n < 10, digits(1), digits(2)));
  const Real shift{&build, build.convert((48 - n.with(Opcode::Rem, n.number(5)) * 12).value, Element::I64)};
  return {&build, build.convert((word.with(Opcode::Shr, shift) & word.number(4095)).value, Element::F32)};
}

// Payne and Hanek's reduction. Half of x times one digit is exact, so its whole turns can be dropped. The sum
// is kept in two parts, of which the coarse one is exact too.
Real far_angle(Real x, double phase) {
  const auto add_digit = [&](Builder& inner, Value* counter, const Values& so_far) {
    const Real n{&inner, counter}, whole{&inner, x.value}, scale = spread_power(whole, n + 1, -6);
    const Real digit = Real{&inner, inner.broadcast(digit_of_turn(n).value, x.value->type.shape)} * scale;
    Real coarse{&inner, so_far[0]}, fine{&inner, so_far[1]};
    for (const Real half : {upper_half(whole), whole - upper_half(whole)}) {
      const Real turns = half * scale * digit, fraction = turns - rint(turns), rounded = fraction + 12 - 12;
      coarse = coarse + rounded;
      fine = fine + (fraction - rounded);
    }
    return Values{coarse.value, fine.value};
  };
  const Values sum = x.build->loop(0, 15, 1, {x.number(phase / 2).value, x.number(0).value}, add_digit);
  const Real coarse{x.build, sum[0]}, fine{x.build, sum[1]}, half_turns = rint(coarse * 2);
  const Real angle = (coarse - half_turns * 0.5 + fine) * (2 * std::numbers::pi);
  return where(is_odd(half_turns), -angle, angle);
}

// Takes up to 4096 times `divisor` from `rest`, exactly. Neither is negative.
Real without_multiple(Real rest, Real divisor) {
  const Real times = floor(rest / divisor), upper = upper_half(divisor);
  const Real left = rest - times * upper - times * (divisor - upper);
  // The quotient may have been rounded up to a whole number.
  return where(rest < divisor, rest, where(left < 0, left + divisor, left));
}

// Long division, 12 bits at a time, from the largest quotient that floats can have.
Real long_remainder(Real rest, Real divisor) {
  const auto step = [&](Builder& inner, Value* counter, const Values& so_far) {
    const Real unit{&inner, divisor.value}, scale = spread_power(unit, 23 - Real{&inner, counter}, 4);
    return Values{without_multiple({&inner, so_far[0]}, unit * scale * scale * scale).value};
  };
  return {rest.build, rest.build->loop(0, 24, 1, {rest.value}, step)[0]};
}

// Reduces the numbers among the lanes. If there are none, the two extremes cross.
Real extreme_number(Real x, bool is_max, int axis) {
  const auto extreme = [&](Opcode combiner, double neutral) {
    return Real{x.build, x.build->reduce(combiner, where(equal(x, x), x, x.number(neutral)).value, axis)};
  };
  const Real high = extreme(Opcode::Max, -INFINITY), low = extreme(Opcode::Min, INFINITY);
  return where(high < low, high.number(NAN), is_max ? high : low);
}

Real reduce_numbers(Real x, Opcode combiner, int axis) {
  const bool is_max = combiner == Opcode::MaxNum;
  const Real usual{x.build, x.build->reduce(is_max ? Opcode::Max : Opcode::Min, x.value, axis)};
  const Real has_no_nan = all_below(usual.with(Opcode::Min, usual.number(0)), 1);
  const auto revise = [&](const Piece& piece, Value* so_far) {
    return piece.build.binary(combiner, so_far, extreme_number(piece_of(x, piece), is_max, axis).value);
  };
  return {x.build, revise_by_pieces(*x.build, usual.value, has_no_nan.value, x.value->type, axis, revise)};
}

// An undefined lane must not steer the kernel, so where there may be one the long path is always taken.
class RarePaths {
 public:
  RarePaths(Builder& build, bool may_test) : build_(build), may_test_(may_test) {}

  Value* expand(const Op& op) const {
    const auto operand = [&](size_t index) { return Real{&build_, op.operands[index]}; };
    if (op.opcode == Opcode::Reduce) {
      const std::optional<Opcode> combiner = simple_combiner(op);
      if (!combiner || !skips_nan(*combiner)) return nullptr;
      return reduce_numbers(operand(0), *combiner, static_cast<int>(op.numbers[0])).value;
    }
    if (op.opcode != Opcode::Math) return nullptr;
    if (op.text == "fmod") return remainder(operand(0), operand(1)).value;
    return op.text == "sin" || op.text == "cos" ? sine(operand(0), op.text == "cos" ? 0.5 : 0).value
                                                : nullptr;
  }

 private:
  Real is_usual(Real measure, double limit) const {
    return may_test_ ? all_below(measure, limit) : Real{&build_, build_.word(0, {Element::Bool})};
  }

  Real sine(Real x, double phase) const {
    const Real is_near = is_usual(abs(x), kLargestNearAngle);
    const auto revise = [&](const Piece& piece, Value* near) {
      const Real part = piece_of(x, piece);
      return where(abs(part) < kLargestNearAngle, {&piece.build, near}, far_angle(part, phase)).value;
    };
    const Real angle{&build_, replace_by_pieces(build_, near_angle(x, phase).value, is_near.value, revise)};
    const auto coefficient = [](int n) { return alternating(n) / factorial(2 * n + 1); };
    return clamp(angle * series(angle * angle, 7, coefficient), -1, 1);
  }

  Real remainder(Real x, Real y) const {
    const Real size = abs(x), divisor = abs(y), takes_one_step = is_usual(size * 0x1p-11 - divisor, 0x1p-149);
    const auto divide = [&](const Piece& piece, Value*) {
      return long_remainder(piece_of(size, piece), piece_of(divisor, piece)).value;
    };
    Value* rest =
        replace_by_pieces(build_, without_multiple(size, divisor).value, takes_one_step.value, divide);
    return copysign({&build_, rest}, x);
  }

  Builder& build_;
  bool may_test_;
};

}  // namespace
}  // namespace real

void expand_rare_paths(Kernel& kernel, bool lanes_may_be_undefined) {
  rewrite_values(kernel, [&](const Op& op, Builder& build) {
    return real::RarePaths(build, !lanes_may_be_undefined).expand(op);
  });
}

}  // namespace jumar::compiler
