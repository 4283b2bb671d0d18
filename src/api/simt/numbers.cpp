// The conversions of SIMT code, and the special functions that the C library lacks. The latter compute in
// double.
#include <cmath>
#include <numbers>
#include <optional>

#include "api/control/control.h"
#include "api/simt/function.h"
#include "jumar/numbers/numbers.h"
#include "numeric/convert.h"

namespace jumar::abi::vector::simt {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::pi;

// A kernel that is all SIMT cannot set the CTRL register, and never saturates.
std::optional<api::Control> control() {
  machine::Core* core = machine::Core::current_or_null();
  if (!core || api::simt::is_whole_kernel(*core)) return {};
  return api::Control(*core);
}

bool in_thread() {
  machine::Core* core = machine::Core::current_or_null();
  return core && api::simt::Function::running(*core);
}

Conversion conversion_of(DataType to, DataType from, Rounding rounding, bool asked) {
  if (numeric::is_integer(to)) return {rounding, true};
  const std::optional<api::Control> bits = control();
  if (!bits || to == DataType::Float) return {rounding};
  if (from == DataType::Int32 || from == DataType::UInt32) return {rounding, asked};
  // These have no form that asks.
  const bool loses_no_range =
      to == from || (to == DataType::BFloat16 && from == DataType::Half) || from == DataType::HiFloat8;
  return loses_no_range ? Conversion{rounding, bits->saturates_floats()}
                        : bits->register_cast(to, rounding, asked);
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

// The chip divides the two, and a division takes subnormals for zeros.
double angle(float y, float x) {
  if (std::fpclassify(y) == FP_SUBNORMAL && std::fpclassify(x) == FP_SUBNORMAL) return NAN;
  return std::atan2(x == 0 ? y : numbers::without_subnormal(y), x);
}

// Beyond `most` the manual promises nothing, except for an infinity.
double within(const char* call, double x, float most) {
  if (std::abs(x) > most && !std::isinf(x)) report_beyond(call, static_cast<float>(x), most);
  return x;
}

double value_of(Special function, double x, double y) {
  if (function <= Special::TanPi && std::isinf(static_cast<float>(x * pi))) return NAN;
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
    case Special::Atan2: return angle(x, y);
    case Special::Sinh: return std::sinh(within("sinhf", x, 89.4F));
    case Special::Cosh: return std::cosh(within("coshf", x, 89.4F));
    case Special::Asinh: return std::asinh(within("asinhf", x, 65504));
    case Special::Acosh: return std::acosh(x < 1 ? x : within("acoshf", x, 65504));
  }
  return NAN;
}

}  // namespace

uint64_t convert(DataType to, DataType from, uint64_t bits, Rounding rounding, bool saturate) {
  const Conversion how = conversion_of(to, from, rounding, saturate);
  if (to == from)
    return numeric::encode(to, numeric::round_to_integer(numeric::decode(from, bits), rounding), how);
  // Unlike IEEE 754, a value beyond half's exponents overflows even if it is rounded towards zero.
  // The manual's one exception is a negative float that is rounded up.
  const double value = numeric::decode(from, bits);
  const bool excepted = from == DataType::Float && rounding == Rounding::Ceil && value < 0;
  const bool overflows = to == DataType::Half && std::abs(value) >= 0x1p16 && !excepted;
  return numeric::convert(to, from, bits, overflows ? Conversion{.saturate = how.saturate} : how);
}

uint16_t saturated(DataType type, uint16_t bits) {
  if ((bits & INT16_MAX) <= numbers::format_of(type).largest) return bits;
  const std::optional<api::Control> mode = in_thread() ? control() : std::nullopt;
  if (!mode || !mode->saturates_cast(type, false)) return bits;
  return numeric::encode(type, numeric::decode(type, bits), {.saturate = true});
}

void require_kernel(bool all_simt, const char* call) {
  machine::Core* core = machine::Core::current_or_null();
  if (core && api::simt::is_whole_kernel(*core) != all_simt)
    core->not_on_this_chip(
        fmt::format("`{}` in {}", call, all_simt ? "a mixed kernel" : "a kernel that is all SIMT"));
}

void expect_own_saturation(DataType from) {
  machine::Core* core = machine::Core::current_or_null();
  if (!core) return;
  const std::optional<api::Control> bits = control();
  if (!bits)
    core->warning(FindingKind::BadParameter, "`_sat` has no effect in a kernel that is all SIMT")
        .fix("clamp the value before converting it");
  else if (bits->overrides_calls() && !numeric::is_integer(from))
    core->warning(FindingKind::BadParameter,
                  "this conversion's choice of saturation has no effect while bit 60 of CTRL is 1")
        .note(bits->saturates_floats() ? "bit 48 decides, and makes it saturate"
                                       : "bit 48 decides, and keeps it from saturating")
        .fix("call `SetCtrlSpr<60, 60>(0)` before `asc_vf_call`");
}

void report_beyond(const char* call, float value, float most) {
  if (machine::Core* core = machine::Core::current_or_null())
    core->warning(FindingKind::BadParameter, "`{}` gets {}, but the chip's takes only values up to {}", call,
                  value, most);
}

// The operator `/` on float; see src/driver/ir/threads.cpp. A thread's takes subnormal operands for zeros.
extern "C" JUMAR_ENTRY float jumar_hook_divide(float dividend, float divisor) {
  const float a = numbers::without_subnormal(dividend), b = numbers::without_subnormal(divisor);
  return (a != dividend || b != divisor) && in_thread() ? a / b : dividend / divisor;
}

float special(Special function, float x, float y) { return static_cast<float>(value_of(function, x, y)); }

}  // namespace jumar::abi::vector::simt
