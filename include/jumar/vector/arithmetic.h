// Element-wise arithmetic and logic. Each name has a form that takes a count, and most have one that takes
// a mask, repeats and strides. A macro declares each family, as only the name and the operation differ.
#pragma once

#include "jumar/vector/arguments.h"

#define JUMAR_OP(name) jvec::Operation::name
#define JUMAR_REPEATS(Params) jvec::Mask mask, jvec::Repeats repeatTime, const Params &repeatParams

#define JUMAR_UNARY(Name)                                                                                    \
  template <class T, bool isSetMask = true>                                                                  \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                               \
                         JUMAR_REPEATS(UnaryRepeatParams)) {                                                 \
    jvec::unary(jvec::repeated<isSetMask>(#Name, mask, repeatTime), JUMAR_OP(Name), dst, src, repeatParams); \
  }                                                                                                          \
  template <class T>                                                                                         \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {              \
    jvec::map(jvec::counted(#Name, count), JUMAR_OP(Name), jvec::strided(dst), jvec::strided(src));          \
  }

#define JUMAR_UNARY_WITH_PRECISION(Name, kDefault)                                                           \
  template <class T, bool isSetMask = true, const Name##Config& config = kDefault>                           \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                               \
                         JUMAR_REPEATS(UnaryRepeatParams)) {                                                 \
    jvec::unary(jvec::repeated<isSetMask>(#Name, mask, repeatTime, config.algorithm()), JUMAR_OP(Name), dst, \
                src, repeatParams);                                                                          \
  }                                                                                                          \
  template <class T, const Name##Config& config = kDefault>                                                  \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {              \
    jvec::map(jvec::counted(#Name, count, config.algorithm()), JUMAR_OP(Name), jvec::strided(dst),           \
              jvec::strided(src));                                                                           \
  }

// `Source` is the sources' type, and the rest are the template's parameters.
#define JUMAR_BINARY_FORMS(Name, operation, converts, Source, ...)                                         \
  template <__VA_ARGS__, bool isSetMask = true>                                                            \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,                       \
                         const LocalTensor<Source>& src1, JUMAR_REPEATS(BinaryRepeatParams)) {             \
    if constexpr (converts) jvec::check_conversion<true, T, LocalTensor<Source>>(#Name);                   \
    jvec::binary(jvec::repeated<isSetMask>(#Name, mask, repeatTime), JUMAR_OP(operation), dst, src0, src1, \
                 repeatParams);                                                                            \
  }                                                                                                        \
  template <__VA_ARGS__>                                                                                   \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,                       \
                         const LocalTensor<Source>& src1, int32_t count) {                                 \
    if constexpr (converts) jvec::check_conversion<true, T, LocalTensor<Source>>(#Name);                   \
    jvec::map(jvec::counted(#Name, count), JUMAR_OP(operation), jvec::strided(dst), jvec::strided(src0),   \
              jvec::strided(src1));                                                                        \
  }
#define JUMAR_BINARY(Name, operation) JUMAR_BINARY_FORMS(Name, operation, false, T, class T)
#define JUMAR_BINARY_WIDENING(Name, operation) JUMAR_BINARY_FORMS(Name, operation, false, U, class T, class U)
#define JUMAR_BINARY_CONVERTING(Name, operation) \
  JUMAR_BINARY_FORMS(Name, operation, true, U, class T, class U)

// The forms with the scalar's type spelled out.
#define JUMAR_SCALAR_LAST(Name, operation, Source, Scalar)                                                \
  template <class T, class U, bool isSetMask = true>                                                      \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,                       \
                         const Scalar& scalarValue, JUMAR_REPEATS(UnaryRepeatParams)) {                   \
    jvec::with_scalar(jvec::repeated<isSetMask>(#Name, mask, repeatTime), JUMAR_OP(operation), dst, src,  \
                      scalarValue, 1, repeatParams);                                                      \
  }                                                                                                       \
  template <class T, class U, bool isSetMask = true>                                                      \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,                       \
                         const Scalar& scalarValue, int32_t count) {                                      \
    jvec::with_scalar(jvec::counted<isSetMask>(#Name, count), JUMAR_OP(operation), dst, src, scalarValue, \
                      1);                                                                                 \
  }

#define JUMAR_SCALAR(Name, operation)                                                                     \
  JUMAR_SCALAR_LAST(Name, operation, T, jumar::Given<U>)                                                  \
  template <class Named = BinaryDefaultType, bool isSetMask = true,                                       \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class A, class B>                \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const A& src0, const B& src1,                         \
                         JUMAR_REPEATS(UnaryRepeatParams)) {                                              \
    jvec::check_scalar<Named>(#Name, src0, src1, config.scalarTensorIndex);                               \
    jvec::check_conversion<false, T, A, B>(#Name);                                                        \
    if constexpr (!isSetMask) jvec::check_placeholder(#Name, mask);                                       \
    jvec::with_scalar(jvec::repeated<isSetMask>(#Name, mask, repeatTime), JUMAR_OP(operation), dst, src0, \
                      src1, config.scalarTensorIndex, repeatParams);                                      \
  }                                                                                                       \
  template <class Named = BinaryDefaultType, bool isSetMask = true,                                       \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class A, class B>                \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, int32_t count) {        \
    jvec::check_scalar<Named>(#Name, src0, src1, config.scalarTensorIndex);                               \
    jvec::check_conversion<false, T, A, B>(#Name);                                                        \
    jvec::with_scalar(jvec::counted<isSetMask>(#Name, count), JUMAR_OP(operation), dst, src0, src1,       \
                      config.scalarTensorIndex);                                                          \
  }

#define JUMAR_SHIFT(Name)                                                                                   \
  JUMAR_SCALAR_LAST(Name, Name, T, jumar::Given<U>)                                                         \
  template <class T, bool isSetMask = true>                                                                 \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue,        \
                         JUMAR_REPEATS(UnaryRepeatParams)) {                                                \
    Name<T, PrimT<T>, isSetMask>(dst, src, scalarValue, mask, repeatTime, repeatParams);                    \
  }                                                                                                         \
  template <class T, bool isSetMask = true>                                                                 \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue,        \
                         int32_t count) {                                                                   \
    Name<T, PrimT<T>, isSetMask>(dst, src, scalarValue, count);                                             \
  }                                                                                                         \
  template <class T, class U>                                                                               \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1, \
                         int32_t count) {                                                                   \
    jvec::map(jvec::counted(#Name, count), JUMAR_OP(Name), jvec::strided(dst), jvec::strided(src0),         \
              jvec::strided(src1));                                                                         \
  }

#define JUMAR_MULS_CAST(Name)                                                                                \
  template <class = BinaryDefaultType, class = BinaryDefaultType,                                            \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class A, class B>                   \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, uint32_t count) {          \
    jvec::check_scalar<T>(#Name, src0, src1, config.scalarTensorIndex);                                      \
    jvec::check_conversion<true, T, A, B>(#Name);                                                            \
    jvec::with_scalar(jvec::counted(#Name, count), JUMAR_OP(Mul), dst, src0, src1, config.scalarTensorIndex, \
                      jvec::RoundMode::Round);                                                               \
  }

namespace AscendC {

JUMAR_UNARY(Abs)
JUMAR_UNARY(Neg)
JUMAR_UNARY(Not)
JUMAR_UNARY(Relu)
JUMAR_UNARY_WITH_PRECISION(Exp, DEFAULT_EXP_CONFIG)
JUMAR_UNARY_WITH_PRECISION(Ln, DEFAULT_LN_CONFIG)
JUMAR_UNARY_WITH_PRECISION(Reciprocal, DEFAULT_RECIPROCAL_CONFIG)
JUMAR_UNARY_WITH_PRECISION(Rsqrt, DEFAULT_RSQRT_CONFIG)
JUMAR_UNARY_WITH_PRECISION(Sqrt, DEFAULT_SQRT_CONFIG)

JUMAR_BINARY(Add, Add)
JUMAR_BINARY(Sub, Sub)
JUMAR_BINARY(Mul, Mul)
JUMAR_BINARY(Max, Max)
JUMAR_BINARY(Min, Min)
JUMAR_BINARY(And, And)
JUMAR_BINARY(Or, Or)
JUMAR_BINARY(Prelu, LeakyRelu)
JUMAR_BINARY(AddRelu, AddRelu)
JUMAR_BINARY(SubRelu, SubRelu)
JUMAR_BINARY(AbsSub, AbsSub)
JUMAR_BINARY(FusedAbsSub, AbsSub)
JUMAR_BINARY(FusedMulAdd, MulDstAdd)
JUMAR_BINARY(MulAddRelu, MulDstAddRelu)
JUMAR_BINARY(FusedMulAddRelu, MulDstAddRelu)
JUMAR_BINARY_WIDENING(MulAddDst, MulAddDst)
JUMAR_BINARY_CONVERTING(MulCast, Mul)
JUMAR_BINARY_CONVERTING(AddReluCast, AddRelu)
JUMAR_BINARY_CONVERTING(SubReluCast, SubRelu)
JUMAR_BINARY_CONVERTING(AddDeqRelu, AddDeqRelu)
JUMAR_BINARY_WIDENING(ExpSub, ExpSub)
JUMAR_BINARY_WIDENING(FusedExpSub, ExpSub)

JUMAR_SCALAR(Adds, Add)
JUMAR_SCALAR(Subs, Sub)
JUMAR_SCALAR(Muls, Mul)
JUMAR_SCALAR(Divs, Div)
JUMAR_SCALAR(Maxs, Max)
JUMAR_SCALAR(Mins, Min)
JUMAR_SCALAR(Ands, And)
JUMAR_SCALAR(Ors, Or)
JUMAR_SCALAR(LeakyRelu, LeakyRelu)
JUMAR_SCALAR_LAST(Axpy, MulAddDst, U, PrimT<U>)
JUMAR_SHIFT(ShiftLeft)
JUMAR_SHIFT(ShiftRight)
JUMAR_MULS_CAST(MulsCast)
JUMAR_MULS_CAST(FusedMulsCast)

// The magnitude of complex numbers.
template <class T, class U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
JUMAR_INLINE void Abs(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t count) {
  jvec::map(jvec::counted("Abs", count), JUMAR_OP(Abs), jvec::strided(dst), jvec::strided(src));
}

template <class T, bool isSetMask = true, const DivConfig& config = DEFAULT_DIV_CONFIG>
JUMAR_INLINE void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                      JUMAR_REPEATS(BinaryRepeatParams)) {
  jvec::binary(jvec::repeated<isSetMask>("Div", mask, repeatTime, config.algorithm()), JUMAR_OP(Div), dst,
               src0, src1, repeatParams);
}
template <class T, const DivConfig& config = DEFAULT_DIV_CONFIG>
JUMAR_INLINE void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                      int32_t count) {
  jvec::map(jvec::counted("Div", count, config.algorithm()), JUMAR_OP(Div), jvec::strided(dst),
            jvec::strided(src0), jvec::strided(src1));
}

template <bool isSetMask>
JUMAR_INLINE void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
                             const LocalTensor<int32_t>& src1, JUMAR_REPEATS(BinaryRepeatParams)) {
  AddDeqRelu<half, int32_t, isSetMask>(dst, src0, src1, mask, repeatTime, repeatParams);
}

template <class T, bool isSetMask = true>
JUMAR_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue,
                             JUMAR_REPEATS(UnaryRepeatParams), bool roundEn) {
  jvec::with_scalar(jvec::repeated<isSetMask>("ShiftRight", mask, repeatTime),
                    roundEn ? JUMAR_OP(ShiftRightRounding) : JUMAR_OP(ShiftRight), dst, src, scalarValue, 1,
                    repeatParams);
}
template <class T, class U, bool isSetMask = true>
JUMAR_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const jumar::Given<U>& scalarValue, JUMAR_REPEATS(UnaryRepeatParams),
                             bool roundEn) {
  ShiftRight<T, isSetMask>(dst, src, scalarValue, mask, repeatTime, repeatParams, roundEn);
}

// dst0 gets the low half of each product and dst1 the high half.
template <class T>
JUMAR_INLINE void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                       const LocalTensor<T>& src1, uint32_t count) {
  jvec::multiply_wide(jvec::counted("Mull", count), jvec::strided(dst0), jvec::strided(dst1),
                      jvec::strided(src0), jvec::strided(src1));
}

}  // namespace AscendC

#undef JUMAR_MULS_CAST
#undef JUMAR_SHIFT
#undef JUMAR_SCALAR
#undef JUMAR_SCALAR_LAST
#undef JUMAR_BINARY_CONVERTING
#undef JUMAR_BINARY_WIDENING
#undef JUMAR_BINARY
#undef JUMAR_BINARY_FORMS
#undef JUMAR_UNARY_WITH_PRECISION
#undef JUMAR_UNARY
#undef JUMAR_REPEATS
#undef JUMAR_OP
