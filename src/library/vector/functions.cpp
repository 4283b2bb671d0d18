// The library's element-wise functions, generators and filters.
#include <cmath>
#include <numbers>

#include "library/vector/routine.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// The tanh form of GELU, as a sigmoid.
double gelu(double x) { return x * sigmoid(1.5957691216057308 * (x + 0.044715 * x * x * x)); }

// GELU with a parabola in the place of erf.
double parabolic_gelu(double x) {
  const double distance = std::min(std::abs(0.7071 * x), 1.769) - 1.769;
  return x * (std::copysign(0.5 - 0.1444 * distance * distance, x) + 0.5);
}

// By reflection and recurrence up to where the asymptotic series is exact enough.
double digamma(double x) {
  if (x == 0) return std::copysign(INFINITY, -x);
  if (x < 0)
    return x == std::floor(x)
               ? NAN
               : digamma(1 - x) - std::numbers::pi / std::tan(std::numbers::pi * std::fmod(x, 1));
  double sum = 0;
  while (x < 10) sum -= 1 / x++;
  const double square = 1 / (x * x);
  return sum + std::log(x) - 0.5 / x - square * (1.0 / 12 - square * (1.0 / 120 - square / 252));
}

double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

// What floats and integers have in common.
template <class Value>
Value choose(Function function, Value a, Value b, Value c) {
  switch (function) {
    case Function::Sign: return (a > 0) - (a < 0);
    case Function::Clamp: return std::min(std::max(a, b), c);
    case Function::ClampMin: return std::max(a, b);
    case Function::ClampMax: return std::min(a, b);
    case Function::Where: return c != 0 ? a : b;
    case Function::LogicalAnd: return a != 0 && b != 0;
    case Function::LogicalOr: return a != 0 || b != 0;
    case Function::LogicalXor: return (a != 0) != (b != 0);
    case Function::LogicalNot: return a == 0;
    default: return a;
  }
}

double value_of(Function function, double a, double b, double c) {
  switch (function) {
    case Function::Acos: return std::acos(a);
    case Function::Acosh: return std::acosh(a);
    case Function::Asin: return std::asin(a);
    case Function::Asinh: return std::asinh(a);
    case Function::Atan: return std::atan(a);
    case Function::Atanh: return std::atanh(a);
    case Function::Cos: return std::cos(a);
    case Function::Cosh: return std::cosh(a);
    case Function::Sin: return std::sin(a);
    case Function::Sinh: return std::sinh(a);
    case Function::Tan: return std::tan(a);
    case Function::Tanh: return std::tanh(a);
    case Function::Erf: return std::erf(a);
    case Function::Erfc: return std::erfc(a);
    case Function::Digamma: return digamma(a);
    case Function::Lgamma: return log_gamma(a);
    case Function::Exp: return std::exp(a);
    case Function::Log: return std::log(a);
    case Function::Log2: return std::log2(a);
    case Function::Log10: return std::log10(a);
    case Function::Power: return std::pow(a, b);
    case Function::Hypot: return std::hypot(a, b);
    case Function::Fmod: return std::fmod(a, b);
    case Function::Fma: return a * b + c;
    case Function::Ceil: return std::ceil(a);
    case Function::Floor: return std::floor(a);
    case Function::Rint: return std::nearbyint(a);
    case Function::Trunc: return std::trunc(a);
    case Function::Frac: return a - std::trunc(a);
    case Function::IsFinite: return std::isfinite(a);
    case Function::IsInf: return std::isinf(a);
    case Function::IsNan: return std::isnan(a);
    case Function::Sigmoid: return sigmoid(a);
    case Function::Swish: return a * sigmoid(a * b);
    case Function::Gelu: return gelu(a);
    case Function::FasterGelu: return a * sigmoid(1.702 * a);
    case Function::FasterGeluV2: return parabolic_gelu(a);
    case Function::GeGlu: return a * gelu(b);
    case Function::SwiGlu: return a * b * sigmoid(b * c);
    case Function::ReGlu: return a * std::max(b, 0.0);
    default: return choose(function, a, b, c);
  }
}

// The low 64 bits. A negative exponent leaves only what survives truncation.
Integer power(Integer base, Integer exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  uint64_t result = 1, square = base;
  for (uint64_t rest = exponent < 0 ? -exponent : exponent; rest != 0; rest /= 2, square *= square)
    if (rest % 2 != 0) result *= square;
  return result;
}

Integer value_of(Function function, Integer a, Integer b, Integer c) {
  switch (function) {
    case Function::Power: return power(a, b);
    case Function::BitwiseAnd: return a & b;
    case Function::BitwiseOr: return a | b;
    case Function::BitwiseXor: return a ^ b;
    case Function::BitwiseNot: return ~a;
    default: return choose(function, a, b, c);
  }
}

template <class Value, class Precise>
void apply_as(Function function, const Matrix& dst, const Matrix& first, const Matrix& second,
              const Matrix& third) {
  std::valarray<Value> a = first.read<Value>();
  const std::valarray<Value> b = second.read<Value>(), c = third.read<Value>();
  for (size_t i = 0; i < a.size(); ++i)
    a[i] = static_cast<Value>(value_of(function, Precise{a[i]}, Precise{b[i]}, Precise{c[i]}));
  dst.write(0, a);
}

bool takes_integers(Function function) {
  return function == Function::Power || (function >= Function::Sign && function <= Function::Where) ||
         (function >= Function::LogicalAnd && function <= Function::BitwiseNot);
}

// Whether it takes a series, or else one or two instructions.
bool is_approximated(Function function) {
  return function < Function::Log || (function >= Function::Power && function <= Function::Fmod) ||
         function >= Function::Sigmoid;
}

using Counter = std::array<uint32_t, 4>;

Counter philox_block(Counter words, std::array<uint32_t, 2> key, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * words[0], second = uint64_t{0xCD9E8D57} * words[2];
    words = {static_cast<uint32_t>(second >> 32) ^ words[1] ^ key[0], static_cast<uint32_t>(second),
             static_cast<uint32_t>(first >> 32) ^ words[3] ^ key[1], static_cast<uint32_t>(first)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return words;
}

}  // namespace

void apply(const Invocation& invocation, Function function, int64_t count, const Argument& dst,
           const Argument& a, const Argument& b, const Argument& c) {
  using namespace api::vector;
  Routine routine(invocation);
  if (!routine) return;
  const bool bitwise = function >= Function::BitwiseAnd && function <= Function::BitwiseNot;
  const TypeSet floats = bitwise ? 0 : kHalfFloat | kBFloat16;
  const TypeSet types = floats | (takes_integers(function) ? kIntegers | set_of(DataType::Bool) : 0);
  routine.request().require({types & ~kBFloat16, types, types}, a.type);
  const Extents extents = one_row(count);
  const Matrix first = routine.input("src0", a, extents), second = routine.input("src1", b, extents),
               third = routine.input("src2", c, extents);
  const Matrix result = function == Function::Where ? routine.output("dst", dst, extents, Conversion{})
                                                    : routine.output("dst", dst, extents);
  const bool series = is_approximated(function);
  if ((series && function != Function::Swish) || invocation.scratch.form != Form::Absent)
    routine.use_scratch(numeric::bytes_of(a.type, count));
  routine.run(series ? 12 : 2, [=] {
    numeric::is_integer(first.type()) ? apply_as<Integer, Integer>(function, result, first, second, third)
                                      : apply_as<float, double>(function, result, first, second, third);
  });
}

void arange(const Invocation& invocation, const Argument& dst, uint64_t first, uint64_t step, int64_t count) {
  Routine routine(invocation);
  if (!routine) return;
  const Matrix result = routine.output("dst", dst, one_row(count));
  routine.run(1, [=] {
    const DataType type = result.type();
    std::vector<std::byte> codes(numeric::bytes_of(type, count));
    for (int64_t i = 0; i < count; ++i) {
      const double value =
          numeric::decode(type, first) + static_cast<double>(i) * numeric::decode(type, step);
      numeric::store(type, codes.data(), i,
                     numeric::is_integer(type) ? first + i * step : numeric::encode(type, value));
    }
    result.set_codes(0, codes.data());
  });
}

void philox(const Invocation& invocation, const Argument& dst, const Philox& start, const Extents& extents) {
  using namespace api::vector;
  Routine routine(invocation);
  if (!routine) return;
  routine.request().require({0, 0, kInt32s | set_of(DataType::Float)}, dst.type);
  const Matrix result = routine.output("dst", dst, {extents.rows, extents.columns, extents.columns});
  routine.run(2 * start.rounds, [=] {
    std::vector<uint32_t> words(round_up(extents.columns, 4));
    for (int64_t row = 0; row < extents.rows; ++row) {
      auto counter = std::bit_cast<unsigned __int128>(start.counter) + row * extents.pitch / 4;
      for (size_t i = 0; i < words.size(); i += 4)
        std::ranges::copy(
            philox_block(std::bit_cast<Counter>(counter++), std::to_array(start.key), start.rounds),
            &words[i]);
      // A float is uniform in [0, 1): 23 random bits, over 2^23.
      if (result.type() == DataType::Float)
        for (uint32_t& word : words)
          word = std::bit_cast<uint32_t>(static_cast<float>(word & 0x7fffff) * 0x1p-23F);
      result.set_codes(row, reinterpret_cast<const std::byte*>(words.data()));
    }
  });
}

void filter(const Invocation& invocation, const Filter& call) {
  Routine routine(invocation);
  if (!routine) return;
  const Extents extents = call.extents;
  const Matrix a = routine.input("src0", call.a, extents), b = routine.input("src1", call.b, extents);
  const Matrix mask = routine.input(
      "mask", call.mask,
      {extents.rows, call.mask_has_bits ? divide_up(extents.columns, 8) : extents.columns, call.mask_pitch});
  const Matrix dst = routine.output("dst", call.dst, extents, Conversion{});
  routine.run(3, [=, bits = call.mask_has_bits, scale = call.scale] {
    for (int64_t row = 0; row < extents.rows; ++row) {
      const Row chosen = a.read(row), flags = mask.read(row);
      Row result = b.read(row);
      for (size_t i = 0; i < result.size(); ++i)
        if (bits ? ((static_cast<unsigned>(flags[i / 8]) >> (i % 8)) & 1) != 0 : flags[i] != 0)
          result[i] = chosen[i] * scale;
      dst.write(row, result);
    }
  });
}

}  // namespace jumar::abi::vector
