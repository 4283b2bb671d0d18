// Comparison, selection, and the operators of LocalTensor.
#pragma once

#include "jumar/vector/arguments.h"

namespace jumar::vector {

constexpr Comparison comparison_of(AscendC::CMPMODE mode) { return static_cast<Comparison>(mode); }

// The destination of a comparison. Only that of two tensors may be signed.
template <bool kOfTensors = true, class U>
JUMAR_INLINE Argument bits_for(const char* api, const LocalTensor<U>& dst) {
  if constexpr (type_of<U> != DataType::UInt8 && !(kOfTensors && type_of<U> == DataType::Int8))
    warn(api, kOfTensors ? "needs a `dst` of uint8_t or int8_t" : "needs a `dst` of uint8_t");
  return strided(dst);
}

// In mode 1 one source is a scalar, even if it is passed as a tensor.
template <class Named, class T, class U, class A, class B>
JUMAR_INLINE void select_by_mode(const Call& call, const LocalTensor<T>& dst, const LocalTensor<U>& bits,
                                 const A& a, const B& b, AscendC::SELMODE mode, int scalar_index,
                                 const AscendC::BinaryRepeatParams& strides) {
  TensorAndScalar sources(a, b, scalar_index, strides.src0BlkStride, strides.src0RepStride);
  if constexpr (is_tensor<A> && is_tensor<B>)
    if (mode != AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE || !JUMAR_HAS(flexible_scalar)) {
      sources.a.form = Form::Vector;
      sources.b = strided(b, strides.src1BlkStride, strides.src1RepStride);
    }
  if ((sources.a.form == Form::Vector && sources.b.form == Form::Vector) ==
      (mode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE))
    warn(call.api, "takes a scalar source in VSEL_TENSOR_SCALAR_MODE, and in no other mode");
  if (mode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE) check_scalar<Named>(call.api, a, b, scalar_index);
  select(call, strided(dst, strides.dstBlkStride, strides.dstRepStride), strided(bits),
         mode != AscendC::SELMODE::VSEL_CMPMASK_SPR, sources.a, sources.b);
}

// What `a + b` or `a < b` yields. Assigning it to a tensor issues the instruction.
template <class T, class Kind>
struct Expression {
  using IsTensorExpression = void;

  template <class U>
  JUMAR_INLINE void assign_to(const LocalTensor<U>& dst) const {
    if constexpr (std::is_same_v<Kind, Comparison>)
      compare(counted(api, a.GetSize()), kind, bits_for(api, dst), strided(a), strided(b));
    else if (kind == Operation::And || kind == Operation::Or)
      bitwise(dst.template ReinterpretCast<Word>());
    else
      map(counted(api, dst.GetSize()), kind, strided(dst), strided(a), strided(b));
  }

  const char* api;
  Kind kind;
  LocalTensor<T> a, b;

 private:
  // Every chip has And and Or on 16 bits.
  using Word = std::conditional_t<sizeof(PrimT<T>) == 4, uint16_t, T>;

  JUMAR_INLINE void bitwise(const LocalTensor<Word>& dst) const {
    map(counted(api, dst.GetSize()), kind, strided(dst), strided(a.template ReinterpretCast<Word>()),
        strided(b.template ReinterpretCast<Word>()));
  }
};

}  // namespace jumar::vector

#define JUMAR_TENSOR_OPERATOR(symbol, Kind, name)                                         \
  template <class T>                                                                      \
  JUMAR_INLINE jvec::Expression<T, jvec::Kind> operator symbol(const LocalTensor<T>& a,   \
                                                               const LocalTensor<T>& b) { \
    return {"operator" #symbol, jvec::Kind::name, a, b};                                  \
  }

#define JUMAR_COMPARE_WITH_SCALAR(Name)                                                                 \
  template <class Named = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,          \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B>              \
  JUMAR_INLINE void Name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE cmpMode,      \
                         jvec::Mask mask, jvec::Repeats repeatTime, const UnaryRepeatParams& strides) { \
    jvec::check_scalar<Named>(#Name, src0, src1, config.scalarTensorIndex);                             \
    const jvec::TensorAndScalar sources(src0, src1, config.scalarTensorIndex, strides.srcBlkStride,     \
                                        strides.srcRepStride);                                          \
    if constexpr (!isSetMask && (jvec::is_tensor<B> || !jvec::is_tensor<A>))                            \
      jvec::check_placeholder(#Name, mask);                                                             \
    jvec::compare(jvec::repeated<isSetMask>(#Name, mask, repeatTime), jvec::comparison_of(cmpMode),     \
                  jvec::bits_for<false>(#Name, dst), sources.a, sources.b);                             \
  }                                                                                                     \
  template <class Named = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,          \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B>              \
  JUMAR_INLINE void Name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE cmpMode,      \
                         uint32_t count) {                                                              \
    jvec::check_scalar<Named>(#Name, src0, src1, config.scalarTensorIndex);                             \
    const jvec::TensorAndScalar sources(src0, src1, config.scalarTensorIndex);                          \
    jvec::compare(jvec::counted(#Name, count), jvec::comparison_of(cmpMode),                            \
                  jvec::bits_for<false>(#Name, dst), sources.a, sources.b);                             \
  }

namespace AscendC {

JUMAR_TENSOR_OPERATOR(+, Operation, Add)
JUMAR_TENSOR_OPERATOR(-, Operation, Sub)
JUMAR_TENSOR_OPERATOR(*, Operation, Mul)
JUMAR_TENSOR_OPERATOR(/, Operation, Div)
JUMAR_TENSOR_OPERATOR(&, Operation, And)
JUMAR_TENSOR_OPERATOR(|, Operation, Or)
JUMAR_TENSOR_OPERATOR(<, Comparison, Less)
JUMAR_TENSOR_OPERATOR(>, Comparison, Greater)
JUMAR_TENSOR_OPERATOR(==, Comparison, Equal)
JUMAR_TENSOR_OPERATOR(<=, Comparison, LessEqual)
JUMAR_TENSOR_OPERATOR(>=, Comparison, GreaterEqual)
JUMAR_TENSOR_OPERATOR(!=, Comparison, NotEqual)

JUMAR_COMPARE_WITH_SCALAR(Compares)
JUMAR_COMPARE_WITH_SCALAR(CompareScalar)

template <class T, class U, bool isSetMask = true>
JUMAR_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                          CMPMODE cmpMode, jvec::Mask mask, jvec::Repeats repeatTime,
                          const BinaryRepeatParams& strides) {
  jvec::compare(jvec::repeated<isSetMask>("Compare", mask, repeatTime), jvec::comparison_of(cmpMode),
                jvec::bits_for("Compare", dst),
                jvec::strided(src0, strides.src0BlkStride, strides.src0RepStride),
                jvec::strided(src1, strides.src1BlkStride, strides.src1RepStride));
}
template <class T, class U>
JUMAR_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                          CMPMODE cmpMode, uint32_t count) {
  jvec::compare(jvec::counted("Compare", count), jvec::comparison_of(cmpMode), jvec::bits_for("Compare", dst),
                jvec::strided(src0), jvec::strided(src1));
}
// Into the compare mask.
template <class T, bool isSetMask = true>
JUMAR_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
                          jvec::Mask mask, const BinaryRepeatParams& strides) {
  jvec::compare(jvec::repeated<isSetMask>("Compare", mask, 1), jvec::comparison_of(cmpMode), {},
                jvec::strided(src0, strides.src0BlkStride), jvec::strided(src1, strides.src1BlkStride));
}

template <class T>
JUMAR_INLINE void GetCmpMask(const LocalTensor<T>& dst) {
  if constexpr (sizeof(PrimT<T>) > 4) jvec::warn("GetCmpMask", "takes types of up to 32 bits");
  jvec::get_compare_mask(jumar::operand(dst));
}
template <class T>
JUMAR_INLINE void SetCmpMask(const LocalTensor<T>& src) {
  jvec::set_compare_mask(jumar::operand(src));
}

template <class Named = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class U, class A, class B>
JUMAR_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const A& src0,
                         const B& src1, SELMODE selMode, jvec::Mask mask, jvec::Repeats repeatTime,
                         const BinaryRepeatParams& strides) {
  jvec::select_by_mode<Named>(jvec::repeated<isSetMask>("Select", mask, repeatTime), dst, selMask, src0, src1,
                              selMode, config.scalarTensorIndex, strides);
}
template <class Named = BinaryDefaultType, class = BinaryDefaultType,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class U, class A, class B>
JUMAR_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const A& src0,
                         const B& src1, SELMODE selMode, uint32_t count) {
  jvec::select_by_mode<Named>(jvec::counted("Select", count), dst, selMask, src0, src1, selMode,
                              config.scalarTensorIndex, {});
}
// The compare mask holds the bits, or in mode 2 their address.
template <class T, SELMODE selMode>
JUMAR_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                         jvec::Repeats repeatTime, const BinaryRepeatParams& strides) {
  if constexpr (selMode == SELMODE::VSEL_TENSOR_SCALAR_MODE)
    jvec::refuse("Select", "has no VSEL_TENSOR_SCALAR_MODE in the form with two tensors and no selMask");
  jvec::select(jvec::unmasked("Select", repeatTime),
               jvec::strided(dst, strides.dstBlkStride, strides.dstRepStride), {},
               selMode != SELMODE::VSEL_CMPMASK_SPR,
               jvec::strided(src0, strides.src0BlkStride, strides.src0RepStride),
               jvec::strided(src1, strides.src1BlkStride, strides.src1RepStride));
}
// The compare mask holds the scalar.
template <class T, class U>
JUMAR_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                         jvec::Repeats repeatTime, const BinaryRepeatParams& strides) {
  jvec::select(jvec::unmasked("Select", repeatTime),
               jvec::strided(dst, strides.dstBlkStride, strides.dstRepStride), jvec::strided(selMask), true,
               jvec::strided(src0, strides.src0BlkStride, strides.src0RepStride), {});
}

// `src1Pattern` is a tensor of bits, or a built-in pattern from 1 to 7.
template <class T, class = void, GatherMaskMode = defaultGatherMaskMode, class Pattern>
JUMAR_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                             const Pattern& src1Pattern, bool reduceMode, uint32_t mask,
                             const GatherMaskParams& params, uint64_t& rsvdCnt) {
  const jvec::TensorAndScalar sources(src0.template ReinterpretCast<uint8_t>(), src1Pattern, 0, 1,
                                      params.src1RepeatStride);
  jvec::compress(
      {"GatherMask", reduceMode ? jvec::Coverage::Count : jvec::Coverage::Register, mask, params.repeatTimes},
      jvec::strided(dst), jvec::strided(src0, params.src0BlockStride, params.src0RepeatStride), sources.b);
  rsvdCnt = jvec::result({"GatherMask"}, jvec::Result::Kept);
}
template <class T, GatherMaskMode>
JUMAR_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern,
                             bool reduceMode, uint32_t mask, const GatherMaskParams& params,
                             uint64_t& rsvdCnt) {
  GatherMask(dst, src0, src1Pattern, reduceMode, mask, params, rsvdCnt);
}

}  // namespace AscendC

#undef JUMAR_COMPARE_WITH_SCALAR
#undef JUMAR_TENSOR_OPERATOR
