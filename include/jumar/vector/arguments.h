// Turns the arguments of the vector API into the plain structs that its entry points take.
#pragma once

#include <initializer_list>
#include "jumar/abi/vector.h"
#include "jumar/core/tensor.h"
#include "jumar/vector/params.h"

namespace jumar::vector {

using namespace abi::vector;
using AscendC::LocalTensor;
using AscendC::PrimT;

template <class T>
JUMAR_INLINE bool same_start(const LocalTensor<T>& a, const LocalTensor<T>& b) {
  return a.address_.bufferAddr == b.address_.bufferAddr;
}

// Takes either form of the `mask` parameter: a number of leading lanes, or an array of bits.
struct Mask {
  JUMAR_INLINE Mask(uint64_t leading) : lanes(leading) {}
  template <class Word>
  JUMAR_INLINE Mask(Word* words) : bits(words) {}

  uint64_t lanes = 0;
  const uint64_t* bits = nullptr;
};

// The API's `repeatTime` has 8 bits. Taking more lets Jumar report a value that would wrap.
using Repeats = int64_t;

template <bool kSetsMask = true>
JUMAR_INLINE Call repeated(const char* api, Mask mask, Repeats repeats,
                           Algorithm algorithm = Algorithm::Intrinsic) {
  const Coverage coverage = !kSetsMask ? Coverage::Register : mask.bits ? Coverage::Bits : Coverage::Leading;
  return {api, coverage, static_cast<int64_t>(mask.lanes), repeats, mask.bits, true, algorithm};
}

template <bool kSetsMask = true>
JUMAR_INLINE Call counted(const char* api, int64_t count, Algorithm algorithm = Algorithm::Intrinsic) {
  const Coverage coverage = kSetsMask || JUMAR_HAS(counts_ignore_mask) ? Coverage::Count : Coverage::Register;
  return {api, coverage, count, 1, nullptr, true, algorithm};
}

// For the calls whose pages insist on the placeholder. Elsewhere the manual only suggests it.
JUMAR_INLINE void check_placeholder(const char* api, Mask mask) {
  if (mask.bits ? mask.bits[0] != 0 : mask.lanes != AscendC::MASK_PLACEHOLDER)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "`%s` ignores its mask when `isSetMask` is false, so it must be `MASK_PLACEHOLDER`", api);
}

// For calls that have no mask.
JUMAR_INLINE Call unmasked(const char* api, Repeats repeats) { return repeated<false>(api, 0, repeats); }

template <class T>
inline constexpr DataType type_of = data_type_of<PrimT<T>>;

template <class T>
JUMAR_INLINE Argument strided(const LocalTensor<T>& tensor, int32_t block_stride = 1,
                              int32_t repeat_stride = kDense) {
  return {operand(tensor), type_of<T>, Form::Vector, block_stride, repeat_stride};
}

template <class T, class Value>
JUMAR_INLINE Argument scalar(const Value& value) {
  return scalar_argument(type_of<T>, bit_pattern(static_cast<PrimT<T>>(value)));
}

template <class T>
inline constexpr bool is_tensor = false;
template <class T>
inline constexpr bool is_tensor<LocalTensor<T>> = true;

// A tensor and a scalar, in either order. The scalar may be the first element of a second tensor, and then
// `scalar_index` says which of the two that is.
struct TensorAndScalar {
  template <class A, class B>
  JUMAR_INLINE TensorAndScalar(const A& first, const B& second, int scalar_index, int32_t block_stride = 1,
                               int32_t repeat_stride = kDense) {
    static_assert(is_tensor<A> || is_tensor<B>, "one of the two sources must be a tensor");
    if constexpr (is_tensor<A>)
      a = strided(first, block_stride, repeat_stride);
    else
      a = scalar<typename B::PrimType>(first);
    if constexpr (is_tensor<B>)
      b = strided(second, block_stride, repeat_stride);
    else
      b = scalar<typename A::PrimType>(second);
    if constexpr (is_tensor<A> && is_tensor<B>) (scalar_index == 0 ? a : b).form = Form::Element;
  }

  Argument a, b;
};

// `Named` is the type that the call names, if it does. Only then does a chip with no flexible forms convert a
// scalar.
template <class Named, class A, class B>
JUMAR_INLINE void check_scalar(const char* api, const A& a, const B& b, int scalar_index) {
  if constexpr (is_tensor<A> && is_tensor<B>) {
    if ((scalar_index == 0 ? a.address_ : b.address_).index_varies)
      warn(api, "takes an element as its scalar only if the index is a constant expression");
  } else if constexpr (is_tensor<A> && !JUMAR_HAS(flexible_scalar) &&
                       std::is_same_v<Named, AscendC::BinaryDefaultType>) {
    if constexpr (data_type_of<typename A::PrimType> != data_type_of<std::remove_cv_t<B>>)
      warn(api, "needs a scalar of the same type as the elements");
  }
}

// Some names share an instruction, and differ only in whether they convert.
template <bool kConverts, class T, class A, class B = A>
JUMAR_INLINE void check_conversion(const char* api) {
  using Source = typename std::conditional_t<is_tensor<A>, A, B>::PrimType;
  if constexpr (kConverts == (type_of<T> == data_type_of<Source>))
    refuse(api, kConverts ? "needs a `dst` of another type than its sources"
                          : "needs a `dst` of the same type as its sources");
}

template <class T, class U>
JUMAR_INLINE void unary(const Call& call, Operation operation, const LocalTensor<T>& dst,
                        const LocalTensor<U>& src, const AscendC::UnaryRepeatParams& strides) {
  map(call, operation, strided(dst, strides.dstBlkStride, strides.dstRepStride),
      strided(src, strides.srcBlkStride, strides.srcRepStride));
}

template <class T, class U>
JUMAR_INLINE void binary(const Call& call, Operation operation, const LocalTensor<T>& dst,
                         const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                         const AscendC::BinaryRepeatParams& strides) {
  map(call, operation, strided(dst, strides.dstBlkStride, strides.dstRepStride),
      strided(src0, strides.src0BlkStride, strides.src0RepStride),
      strided(src1, strides.src1BlkStride, strides.src1RepStride));
}

template <class T, class A, class B>
JUMAR_INLINE void with_scalar(const Call& call, Operation operation, const LocalTensor<T>& dst, const A& a,
                              const B& b, int scalar_index, const AscendC::UnaryRepeatParams& strides) {
  const TensorAndScalar sources(a, b, scalar_index, strides.srcBlkStride, strides.srcRepStride);
  map(call, operation, strided(dst, strides.dstBlkStride, strides.dstRepStride), sources.a, sources.b);
}

template <class T, class A, class B>
JUMAR_INLINE void with_scalar(const Call& call, Operation operation, const LocalTensor<T>& dst, const A& a,
                              const B& b, int scalar_index,
                              abi::vector::RoundMode mode = abi::vector::RoundMode::None) {
  const TensorAndScalar sources(a, b, scalar_index);
  map(call, operation, strided(dst), sources.a, sources.b, mode);
}

}  // namespace jumar::vector

namespace AscendC {
namespace jvec = jumar::vector;
}
