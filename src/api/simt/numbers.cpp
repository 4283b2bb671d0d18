// The conversions of SIMT code, and the special functions that the C library lacks. The latter compute in
// double.
#include <cmath>
#include <numbers>

#include "api/control/control.h"
#include "api/simt/function.h"
#include "numeric/convert.h"

namespace jumar::abi::vector::simt {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::pi;

// A kernel that is all SIMT cannot set the CTRL register, and never saturates.
bool saturates(DataType to, bool asked) {
  machine::Core* core = machine::Core::current_or_null();
  if (!core) return asked;
  return !api::simt::is_whole_kernel(*core) && api::Control(*core).saturates_cast(to, asked);
}

// The reductions are exact, so whole and half numbers give exact zeros.
double sin_pi(double x) {
  const double turn = std::remainder(x, 2);
  const double folded = std::abs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn;
  return folded == 0 ? std::copysign(0, x) : std::sin(pi * folded);
}
double cos_pi(double x) { return std::sin(pi * (0.5 - std::abs(std::remainder(x, 2)))); }

double scaled_erfc(double x) {
  if (!(x > 25)) return std::exp(x * x) * std::erfc(x);
  const double term = 0.5 / (x * x);
  return inv_sqrtpi / x * (1 - term * (1 - 3 * term));
}

// Newton's method on log(erfc), which is concave, so that every step from this start comes closer.
double inverse_erfc(double y) {
  if (!(y > 0 && y < 2)) return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
  if (y > 1) return -inverse_erfc(2 - y);
  double x = std::sqrt(std::abs(std::log(y)));
  for (int step = 0; step < 8; ++step) x += std::log(std::erfc(x) / y) * scaled_erfc(x) / (2 * inv_sqrtpi);
  return x;
}

double inverse_erf(double y) {
  return std::abs(y) < 1e-4 ? y / (2 * inv_sqrtpi) * (1 + pi / 12 * y * y) : inverse_erfc(1 - y);
}

// Its series has only positive terms, and overflows a float long before it gets slow.
double bessel_i(int order, double x) {
  double term = order == 0 ? 1 : x / 2, sum = term;
  for (double k = 1; std::abs(term) > 1e-12 * std::abs(sum); ++k)
    sum += term *= x * x / (4 * k * (k + order));
  return sum;
}

double value_of(Special function, double x) {
  switch (function) {
    case Special::SinPi: return sin_pi(x);
    case Special::CosPi: return cos_pi(x);
    case Special::TanPi: return sin_pi(x) / cos_pi(x);
    case Special::ErfInv: return inverse_erf(x);
    case Special::ErfcInv: return inverse_erfc(x);
    case Special::Erfcx: return scaled_erfc(x);
    case Special::NormCdfInv: return -std::numbers::sqrt2 * inverse_erfc(2 * x);
    case Special::BesselI0: return bessel_i(0, x);
    case Special::BesselI1: return bessel_i(1, x);
  }
  return NAN;
}

}  // namespace

uint64_t convert(DataType to, DataType from, uint64_t bits, Rounding rounding, bool saturate) {
  if (to == from)
    return numeric::encode(to, numeric::round_to_integer(numeric::decode(from, bits), rounding));
  return numeric::convert(
      to, from, bits, {rounding, numeric::is_integer(to) || (bits_of(to) < 32 && saturates(to, saturate))});
}

float special(Special function, float x) { return static_cast<float>(value_of(function, x)); }

}  // namespace jumar::abi::vector::simt
