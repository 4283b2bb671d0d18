#include "library/vector/elementary.h"

#include <cmath>
#include <numbers>
#include <span>

namespace jumar::library {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

constexpr double kInfinity = INFINITY, kNan = NAN;

// The lowest power comes first.
Value polynomial(Value x, std::span<const double> coefficients) {
  Value sum = coefficients.back();
  for (size_t power = coefficients.size() - 1; power-- > 0;) sum = sum * x + coefficients[power];
  return sum;
}

// The first terms of a Taylor series in odd powers. `coefficient` gives that of x^(2n + 1).
template <size_t kTerms>
Value odd_series(Value x, double (*coefficient)(double n)) {
  std::array<double, kTerms> coefficients{};
  for (size_t n = 0; n < kTerms; ++n) coefficients[n] = coefficient(static_cast<double>(n));
  return polynomial(x * x, coefficients) * x;
}

double alternating(double n) { return std::pow(-1, n); }
double factorial(double n) { return std::tgamma(n + 1); }

Value with_sign_of(Value x, Value magnitude) { return where(x < 0, -magnitude, magnitude); }
Value fraction(Value x) { return x - rounded(x, Rounding::Floor); }

// Up to a right angle either way.
Value small_sin(Value x) {
  return odd_series<6>(x, [](double n) { return alternating(n) / factorial(2 * n + 1); });
}

// Takes off `turns` times pi in pieces of 6 bits, whose products are exact.
Value reduced(Value x, Value turns) {
  double rest = pi;
  for (int piece = 0; piece < 5; ++piece) {
    const double unit = std::exp2(std::ilogb(rest) - 5), leading = std::round(rest / unit) * unit;
    x = x - turns * leading;
    rest -= leading;
  }
  return x - turns * rest;
}

// sin(x + quarters * pi / 2)
template <int kQuarters>
Value shifted_sin(Value x) {
  constexpr double kFarthest = 4e5, kWidest = 1.65;
  const Value turns = rounded(x * (1 / pi) + kQuarters / 2.0);
  const Value angle = max(min(reduced(x, turns - kQuarters / 2.0), kWidest), -kWidest);
  const Value near = small_sin(angle * (fraction(turns * 0.5) * -4 + 1));
  if (!x.pass->chip.has("exact_remainders")) return near;
  return x.pass->exactly(
      [](double argument, double value) {
        return !(std::abs(argument) > kFarthest) ? value
               : kQuarters == 0                  ? std::sin(argument)
                                                 : std::cos(argument);
      },
      x, near);
}

// The factor undoes the rounding of 1 + x.
Value log_of_one_plus(Value x) {
  const Value sum = x + 1;
  return where(sum == 1, x, log(sum) * (x / (sum - 1)));
}

// exp(x) / 2, without overflowing before the result does.
Value half_exp(Value x) {
  const Value root = exp(x * 0.5);
  return root * 0.5 * root;
}

// For x of at least 0. The coefficients are a least-squares fit of exp(x^2) erfc(x) / t, up to x = 10.5.
Value positive_erfc(Value x) {
  constexpr double kFit[] = {0.282081902, 0.282462209,  0.242415607, 0.205623046,  -0.0340417065,
                             0.289476395, -0.497691303, 0.289871156, -0.0601973608};
  const Value t = 2 / (x + 2);
  return polynomial(t, kFit) * t * exp(-(x * x));
}

// The gamma function's recurrence moves a small argument this far, to where its asymptotic series is good.
constexpr double kShift = 4;

Value positive_log_gamma(Value x) {
  const Value product = where(x < kShift, x * (x + 1) * (x + 2) * (x + 3), 1), correction = log(product);
  const Value z = where(x < kShift, x + kShift, x), inverse = 1 / z;
  constexpr double kStirling[] = {1.0 / 12, -1.0 / 360, 1.0 / 1260};
  const Value tail =
      polynomial(inverse * inverse, kStirling) * inverse + (std::log(2 * pi) / 2 - 0.5) - correction;
  return (z - 0.5) * (log(z) - 1) + tail;
}

Value positive_digamma(Value x) {
  Value skipped = 0;
  for (int step = 0; step < kShift; ++step) skipped = skipped + 1 / (x + step);
  const Value z = x + kShift, inverse = 1 / z;
  constexpr double kSeries[] = {0, 1.0 / 2, 1.0 / 12, 0, -1.0 / 120, 0, 1.0 / 252};
  return log(z) - (polynomial(inverse, kSeries) + skipped);
}

}  // namespace

Value sin(Value x) { return shifted_sin<0>(x); }
Value cos(Value x) { return shifted_sin<1>(x); }

// The reciprocal and the half-angle formula bring the tangent below 0.42.
Value atan(Value x) {
  const Value size = abs(x), tangent = min(size, 1 / size);
  const Value angle = odd_series<8>(tangent / (sqrt(tangent * tangent + 1) + 1),
                                    [](double n) { return 2 * alternating(n) / (2 * n + 1); });
  return with_sign_of(x, where(size > 1, -angle + pi / 2, angle));
}

Value asin(Value x) { return atan(x / sqrt((-x + 1) * (x + 1))); }
Value acos(Value x) { return atan(sqrt((-x + 1) / (x + 1))) * 2; }

Value sinh(Value x) {
  const Value far = half_exp(x) - half_exp(-x);
  return where(abs(x) < 0.25, odd_series<3>(x, [](double n) { return 1 / factorial(2 * n + 1); }), far);
}

Value cosh(Value x) { return half_exp(x) + half_exp(-x); }

Value tanh(Value x) {
  constexpr double kSeries[] = {1, -1.0 / 3, 2.0 / 15};
  const Value far = -2 / (exp(x * 2) + 1) + 1, square = x * x;
  return where(square < 0.015, polynomial(square, kSeries) * x, far);
}

Value asinh(Value x) {
  const Value size = abs(x), square = x * x;
  const Value near = log_of_one_plus(size + square / (sqrt(square + 1) + 1));
  return with_sign_of(x, where(size > 1e4, log(size) + ln2, near));
}

Value acosh(Value x) {
  const Value excess = x - 1, near = log_of_one_plus(excess + sqrt(excess) * sqrt(x + 1));
  return where(x > 1e4, log(x) + ln2, near);
}

Value atanh(Value x) { return (log_of_one_plus(x) - log_of_one_plus(-x)) * 0.5; }

Value erf(Value x) {
  const Value size = abs(x), far = with_sign_of(x, -positive_erfc(size) + 1);
  const auto coefficient = [](double n) {
    return 2 * std::numbers::inv_sqrtpi * alternating(n) / (factorial(n) * (2 * n + 1));
  };
  return where(size < 0.3, odd_series<4>(x, coefficient), far);
}

Value erfc(Value x) {
  const Value tail = positive_erfc(abs(x));
  return where(x < 0, -tail + 2, tail);
}

// A negative argument is reflected. The zeros at 1 and 2 are exact.
Value log_gamma(Value x) {
  const Value series = positive_log_gamma(abs(x)), positive = where(abs(x - 1.5) == 0.5, 0, series);
  const Value reflected = -(log(abs(small_sin((x - rounded(x)) * pi) * x) * (1 / pi)) + series);
  return where(abs(x) == kInfinity, kInfinity, where(x < 0, reflected, positive));
}

Value digamma(Value x) {
  const Value positive = positive_digamma(where(x < 0, -x + 1, x)), offset = x - rounded(x);
  const Value sine = where(offset == 0, kNan, small_sin(offset * pi));
  const Value cotangent = small_sin((abs(offset) - 0.5) * -pi) / sine;
  return where(x < 0, positive - cotangent * pi, positive);
}

// A negative base needs a whole exponent, and an odd one gives a negative result.
Value power(Value base, Value exponent) {
  const Value size = abs(base);
  const Value magnitude = where(size == 1, 1, where(exponent == 0, 1, exp(log(size) * exponent)));
  const Value sign = where(fraction(exponent * 0.5) == 0.5, -1, 1);
  const Value of_negative = where(rounded(exponent) == exponent, sign, where(size == kInfinity, 1, kNan));
  return where(base < 0, of_negative, 1) * magnitude;
}

Value hypot(Value a, Value b) {
  const Value longer = max(abs(a), abs(b)), ratio = min(abs(a), abs(b)) / longer;
  const Value length = where(longer == 0, 0, sqrt(ratio * ratio + 1) * longer);
  return where(abs(a) == kInfinity, kInfinity, where(abs(b) == kInfinity, kInfinity, length));
}

// The divisor is split in two halves of 12 bits. A quotient that was rounded up leaves too little.
Value fmod(Value a, Value b) {
  if (a.pass->chip.has("exact_remainders"))
    return a.pass->exactly([](double x, double y) { return std::fmod(x, y); }, a, b);
  const Value size = abs(a), divisor = abs(b), quotient = rounded(size / divisor, Rounding::Truncate);
  const Value scaled = min(divisor, 1e34) * 4097, high = scaled - (scaled - divisor);
  const Value rest = size - quotient * high - quotient * (divisor - high);
  return where(size < divisor, a, with_sign_of(a, where(rest < 0, rest + divisor, rest)));
}

}  // namespace jumar::library
