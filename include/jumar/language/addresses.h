// Lets a program take the address of an API function, as in `Fold<AscendC::Max>(...)`.
//
// The pointer's type spells out the vendor's parameters. Ours differ: one `Mask` stands for both sorts of
// mask, and a count is wide enough to show that it is out of range. So each name has overloads that fit any
// pointer type and pass the call on. No call can choose them, because only a pointer's type tells their
// `Result`.
#pragma once

#include "jumar/abi/types.h"

// clang-format off
#define JUMAR_ADDRESSABLE(Name)                                                                  \
  template <auto... kOptions, class Result, class... Parameters>                                 \
  JUMAR_INLINE Result Name(Parameters... given) { return Name<kOptions...>(given...); }          \
  template <class T, auto... kOptions, class Result, class... Parameters>                        \
  JUMAR_INLINE Result Name(Parameters... given) { return Name<T, kOptions...>(given...); }       \
  template <class T, class U, auto... kOptions, class Result, class... Parameters>               \
  JUMAR_INLINE Result Name(Parameters... given) { return Name<T, U, kOptions...>(given...); }

#define JUMAR_EACH(X) \
  X(Abs) X(AbsSub) X(Acos) X(Acosh) X(Add) X(AddDeqRelu) X(AddRelu) X(AddReluCast) X(Adds) X(And) X(Ands) \
  X(AscendDequant) X(AscendQuant) X(Asin) X(Asinh) X(Atan) X(Atanh) X(Axpy) X(BilinearInterpolation) \
  X(BlockReduceMax) X(BlockReduceMin) X(BlockReduceSum) X(Brcb) X(Cast) X(CastDeq) X(CastDequant) X(Ceil) \
  X(Compare) X(CompareScalar) X(Compares) X(Copy) X(Cos) X(Cosh) X(CreateVecIndex) X(DataCopy) \
  X(DataCopyPad) X(Digamma) X(Div) X(Divs) X(Duplicate) X(Erf) X(Erfc) X(Exp) X(ExpSub) X(FasterGelu) \
  X(FasterGeluV2) X(Floor) X(Fmod) X(Frac) X(FusedAbsSub) X(FusedExpSub) X(FusedMulAdd) X(FusedMulAddRelu) \
  X(Gather) X(Gatherb) X(GeGLU) X(Gelu) X(Hypot) X(LeakyRelu) X(Lgamma) X(Ln) X(Log) X(Log10) X(Log2) \
  X(Max) X(Maxs) X(Min) X(Mins) X(Mul) X(MulAddDst) X(MulAddRelu) X(MulCast) X(Muls) X(Neg) X(Not) X(Or) \
  X(Ors) X(PairReduceSum) X(Power) X(Prelu) X(ReGlu) X(Reciprocal) X(ReduceDataBlock) X(ReduceMax) \
  X(ReduceMin) X(ReducePairElem) X(ReduceRepeat) X(ReduceSum) X(Relu) X(Round) X(Rsqrt) X(Scatter) \
  X(Select) X(ShiftLeft) X(ShiftRight) X(Sigmoid) X(Sign) X(Sin) X(Sinh) X(Sqrt) X(Sub) X(SubRelu) \
  X(SubReluCast) X(Subs) X(SwiGLU) X(Tan) X(Tanh) X(Trunc) X(VectorPadding) X(WholeReduceMax) \
  X(WholeReduceMin) X(WholeReduceSum) X(Xor)
// clang-format on

namespace AscendC {
JUMAR_EACH(JUMAR_ADDRESSABLE)
}  // namespace AscendC

#undef JUMAR_EACH
#undef JUMAR_ADDRESSABLE
