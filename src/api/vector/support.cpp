#include "api/vector/support.h"

namespace jumar::api::vector {
namespace {

using abi::vector::Operation;
using abi::vector::RoundMode;
using enum DataType;

constexpr unsigned kNone = set_of(RoundMode::None), kRint = set_of(RoundMode::Rint),
                   kOdd = set_of(RoundMode::Odd);
constexpr unsigned kTrunc = set_of(RoundMode::Trunc);
constexpr unsigned kFive = kRint | kTrunc | set_of(RoundMode::Floor, RoundMode::Ceil, RoundMode::Round);
constexpr unsigned kSix = kFive | kNone;
constexpr unsigned kAway = set_of(RoundMode::Round, RoundMode::Hybrid);
constexpr unsigned kIgnored = 0xff;

struct CastRule {
  TypeSet from, to;
  Support modes;
};

constexpr CastRule kCasts[] = {
    {set_of(Half), set_of(Float), {kNone, kNone, kNone}},
    {set_of(Float), set_of(Half), {kNone | kOdd, kSix | kOdd, kSix | kOdd}},
    {set_of(BFloat16), set_of(Float), {0, kNone, kNone}},
    {set_of(Float), set_of(BFloat16, Int16, Float), {0, kFive, kFive}},
    {set_of(Float), set_of(Int32, Int64), {kFive, kFive, kFive}},
    {set_of(Float), set_of(Fp8E4M3, Fp8E5M2), {0, 0, kRint}},
    {set_of(Float, Half), set_of(HiFloat8), {0, 0, kAway}},
    {set_of(Half), set_of(Int4), {kNone, kSix, kSix}},
    {set_of(Half), kInt8s, {kSix & ~kRint, kSix, kSix}},
    {set_of(Half), set_of(Int16), {kRint, kFive, kFive}},
    {set_of(Half), set_of(Int32), {kFive, kFive, kFive}},
    {set_of(Half), set_of(BFloat16), {0, 0, kFive}},
    {set_of(BFloat16), set_of(Int32), {0, kFive, kFive}},
    {set_of(BFloat16), set_of(Half, Fp4E2M1, Fp4E1M2), {0, 0, kFive}},
    {set_of(Fp4E2M1, Fp4E1M2), set_of(BFloat16), {0, 0, kNone}},
    {set_of(Fp8E4M3, Fp8E5M2, HiFloat8), set_of(Float), {0, 0, kNone}},
    {set_of(HiFloat8), set_of(Half), {0, 0, kNone}},
    {set_of(Int4), set_of(Half), {0, kNone, kNone}},
    {set_of(Int4), set_of(Int16, BFloat16), {0, 0, kNone}},
    {kInt8s, set_of(Half), {kNone, kNone, kNone}},
    {set_of(Int8), set_of(Int16, Int32), {0, 0, kNone}},
    {set_of(UInt8), set_of(UInt16, UInt32), {0, 0, kNone}},
    {set_of(Int16), set_of(Half), {kNone, kSix, kSix}},
    {set_of(Int16), set_of(Float), {0, kNone, kNone}},
    {set_of(Int16), set_of(Int4, Int32), {0, 0, kNone}},
    {kInt16s, set_of(UInt8, UInt32), {0, 0, kNone}},
    {set_of(Int32), set_of(Int16), {kNone, kNone, kNone}},
    {set_of(Int32), set_of(Half), {kIgnored, kIgnored, kIgnored}},
    {set_of(Int32), set_of(Float), {kNone, kSix, kSix}},
    {set_of(Int32), set_of(Int64), {0, kNone, kNone}},
    {kInt32s, kInt16s | set_of(UInt8), {0, 0, kNone}},
    {set_of(Int64), set_of(Int32), {0, kNone, kNone}},
    {set_of(Int64), set_of(Float), {0, kFive, kFive}},
    {set_of(Int64), set_of(Double), {0, 0, kFive}},
    {set_of(Double), set_of(BFloat16, Float), {0, 0, kFive}},
    {set_of(Double), set_of(Int32, Int64), {0, 0, kTrunc}},
    {set_of(Complex32), set_of(Complex64), {0, 0, kNone}},
    {set_of(Complex64), set_of(Complex32), {0, 0, kSix | kOdd}},
    {set_of(Complex64), set_of(Complex64), {0, 0, kFive}},
};

}  // namespace

Support support_for(Operation operation, bool scalar) {
  constexpr TypeSet kComplex = set_of(Complex32, Complex64), kFloats = kHalfFloat | kBFloat16;
  constexpr TypeSet kSigned = kArithmetic | set_of(Int8, Int64);
  // Before dav-3510, most operations take either two tensors or a tensor and a scalar.
  const auto older = [](bool has_form, TypeSet types, TypeSet on_3510) {
    return has_form ? Support{types, types, on_3510} : Support{0, 0, on_3510};
  };
  switch (operation) {
    case Operation::Copy: return older(true, kMovable, kEveryType);
    case Operation::Convert: return older(true, kEveryType, kEveryType);
    case Operation::RoundToInteger: return older(false, 0, kFloats);
    case Operation::Abs: return older(true, kHalfFloat, kSigned | kComplex);
    case Operation::Neg: return older(false, 0, kSigned);
    case Operation::Not: return older(true, kInt16s, kIntegers | kHalfFloat);
    case Operation::Relu: return older(true, kHalfFloat | set_of(Int32), kHalfFloat | set_of(Int32, Int64));
    case Operation::Exp:
    case Operation::Ln:
    case Operation::Sqrt:
    case Operation::Rsqrt: return older(true, kHalfFloat, kHalfFloat);
    case Operation::Reciprocal: return older(true, kHalfFloat, kHalfFloat | kInt64s);
    case Operation::Add: return older(true, kArithmetic, kIntegers | kFloats | kComplex);
    case Operation::Sub: return older(!scalar, kArithmetic, kIntegers | kFloats | kComplex);
    case Operation::Mul: return older(true, kArithmetic, (kIntegers & ~kInt8s) | kFloats | kComplex);
    case Operation::MulHigh: return older(false, 0, kInt32s);
    case Operation::Div: return older(!scalar, kHalfFloat, (kIntegers & ~kInt8s) | kHalfFloat | kComplex);
    case Operation::Max:
    case Operation::Min: return older(true, kArithmetic, kIntegers | kFloats);
    case Operation::And:
    case Operation::Or: return older(!scalar, kInt16s, kIntegers);
    case Operation::ShiftLeft:
    case Operation::ShiftRight: return {0, scalar ? kInt16s | kInt32s : 0, kIntegers};
    case Operation::ShiftRightRounding: return {0, kInt16s | kInt32s, 0};
    case Operation::AddRelu:
    case Operation::SubRelu:
      return older(true, kHalfFloat | set_of(Int16), kHalfFloat | set_of(Int16) | kInt64s);
    case Operation::AbsSub:
    case Operation::ExpSub: return older(false, 0, kHalfFloat);
    case Operation::LeakyRelu: return older(scalar, kHalfFloat, kHalfFloat);
    case Operation::MulAddDst:
    case Operation::MulDstAdd:
    case Operation::MulDstAddRelu: return older(true, kHalfFloat, kFloats | kInt64s);
    case Operation::AddDeqRelu: return older(true, set_of(Int32), set_of(Int32));
  }
  return {};
}

bool converts(Arch arch, Operation operation, DataType to, DataType from) {
  const auto is = [&](DataType source, TypeSet results) {
    return from == source && (results & set_of(to)) != 0;
  };
  const bool from_int64 = is(Int64, set_of(Int32, Float));
  switch (operation) {
    case Operation::Abs: return is(Complex32, set_of(Half)) || is(Complex64, set_of(Float));
    case Operation::Mul:
      return is(Half, kInt8s) || from_int64 || (arch == Arch::Dav3510 && is(Float, set_of(Half)));
    case Operation::AddRelu:
    case Operation::SubRelu:
      return is(Half, set_of(Int8)) || is(Int16, set_of(Int8)) || is(Float, set_of(Half)) || from_int64;
    case Operation::ExpSub:
    case Operation::MulAddDst: return is(Half, set_of(Float));
    case Operation::AddDeqRelu: return is(Int32, set_of(Half));
    default: return false;
  }
}

unsigned cast_modes(Arch arch, DataType to, DataType from) {
  for (const CastRule& rule : kCasts)
    if ((rule.from & set_of(from)) != 0 && (rule.to & set_of(to)) != 0) return rule.modes.on(arch);
  return 0;
}

}  // namespace jumar::api::vector
