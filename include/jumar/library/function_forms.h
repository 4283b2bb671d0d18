// Element-wise functions, activations and folds. Included twice: see library.h.

#define JUMAR_APPLY(Name, function, ...) \
  jvec::apply(JUMAR_INVOKE(Name), jvec::Function::function, __VA_ARGS__)

// The template arguments after T choose among algorithms and precisions, which all agree here.
#define JUMAR_OF_ONE(Name, function, ...)                                                       \
  template <class T, bool = false, __VA_ARGS__>                                                 \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                         JUMAR_SCRATCH jvec::Count count = {}) {                                \
    JUMAR_APPLY(Name, function, count.or_size_of(src), jvec::strided(dst), jvec::strided(src)); \
  }
#define JUMAR_MATH(Name) JUMAR_OF_ONE(Name, Name, const auto&...)
#define JUMAR_GELU(Name) JUMAR_OF_ONE(Name, Name, bool = false)

#define JUMAR_OF_TWO(Name, function)                                                                        \
  template <class T, bool = false, const auto & ...>                                                        \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                         JUMAR_SCRATCH jvec::Count count = {}) {                                            \
    JUMAR_APPLY(Name, function, count.or_size_of(src0), jvec::strided(dst), jvec::strided(src0),            \
                jvec::strided(src1));                                                                       \
  }

#define JUMAR_CONFIGURED(Name)                                                 \
  template <const jvec::ReuseConfig& = jvec::kDefaultReuse, class T, class U>  \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, \
                         JUMAR_SCRATCH uint32_t count) {                       \
    JUMAR_APPLY(Name, Name, count, jvec::strided(dst), jvec::strided(src));    \
  }

#define JUMAR_BOUNDED(Name)                                                                                  \
  template <class T, bool = false>                                                                           \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, JUMAR_SCRATCH PrimT<T> bound, \
                         uint32_t count) {                                                                   \
    JUMAR_APPLY(Name, Name, count, jvec::strided(dst), jvec::strided(src), jvec::scalar<T>(bound));          \
  }

#define JUMAR_FOLD(Name, kind)                                                                             \
  template <class T, class Axes, bool isReuseSource = false>                                               \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                             \
                         JUMAR_SCRATCH const uint32_t* srcShape, bool srcInnerPad) {                       \
    const int64_t pitch = srcInnerPad ? jvec::block_multiple(srcShape[1], sizeof(PrimT<T>)) : srcShape[1]; \
    jvec::fold(jvec::reusing(JUMAR_INVOKE(Name), isReuseSource), jvec::Fold::kind, jvec::strided(dst),     \
               jvec::strided(src), {srcShape[0], srcShape[1], pitch},                                      \
               std::is_same_v<Axes, Pattern::Reduce::AR>);                                                 \
  }

namespace AscendC {

// clang-format off
JUMAR_MATH(Acos) JUMAR_MATH(Acosh) JUMAR_MATH(Asin) JUMAR_MATH(Asinh) JUMAR_MATH(Atan) JUMAR_MATH(Atanh)
JUMAR_MATH(Cos) JUMAR_MATH(Cosh) JUMAR_MATH(Sin) JUMAR_MATH(Sinh) JUMAR_MATH(Tan) JUMAR_MATH(Tanh)
JUMAR_MATH(Erf) JUMAR_MATH(Erfc) JUMAR_MATH(Digamma) JUMAR_MATH(Lgamma)
JUMAR_MATH(Log) JUMAR_MATH(Log2) JUMAR_MATH(Log10) JUMAR_MATH(Sigmoid)
JUMAR_MATH(Ceil) JUMAR_MATH(Floor) JUMAR_MATH(Trunc) JUMAR_MATH(Frac) JUMAR_MATH(Sign)
JUMAR_OF_ONE(Round, Rint, const auto&...)
JUMAR_GELU(Gelu) JUMAR_GELU(FasterGelu) JUMAR_GELU(FasterGeluV2)
JUMAR_OF_TWO(Hypot, Hypot) JUMAR_OF_TWO(Fmod, Fmod) JUMAR_OF_TWO(Xor, BitwiseXor)
JUMAR_OF_TWO(GeGLU, GeGlu) JUMAR_OF_TWO(ReGlu, ReGlu)
JUMAR_CONFIGURED(Rint) JUMAR_CONFIGURED(IsNan) JUMAR_CONFIGURED(IsInf)
JUMAR_CONFIGURED(BitwiseNot) JUMAR_CONFIGURED(LogicalNot)
JUMAR_BOUNDED(ClampMin) JUMAR_BOUNDED(ClampMax)
JUMAR_FOLD(ReduceSum, Sum) JUMAR_FOLD(ReduceMean, Mean) JUMAR_FOLD(ReduceProd, Product)
JUMAR_FOLD(ReduceMax, Max) JUMAR_FOLD(ReduceMin, Min) JUMAR_FOLD(ReduceAny, Any) JUMAR_FOLD(ReduceAll, All)

template <class T, uint8_t taylorExpandLevel, bool = false>
JUMAR_INLINE void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, JUMAR_SCRATCH uint32_t count) {
  JUMAR_APPLY(Exp, Exp, count, jvec::strided(dst), jvec::strided(src));
}
// clang-format on

template <class T, bool = false, const PowerConfig& = defaultPowerConfig, class Base, class Exponent>
JUMAR_INLINE void Power(const LocalTensor<T>& dst, const Base& base, const Exponent& exponent,
                        JUMAR_SCRATCH jvec::Count count = {}) {
  JUMAR_APPLY(Power, Power, count.or_size_of(base, exponent), jvec::strided(dst), jvec::either<T>(base),
              jvec::either<T>(exponent));
}

template <const FmaConfig& = DEFAULT_FMA_CONFIG, class T>
JUMAR_INLINE void Fma(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                      const LocalTensor<T>& src2, JUMAR_SCRATCH uint32_t count) {
  JUMAR_APPLY(Fma, Fma, count, jvec::strided(dst), jvec::strided(src0), jvec::strided(src1),
              jvec::strided(src2));
}

template <const SinCosConfig& = DEFAULT_SINCOS_CONFIG, class T>
JUMAR_INLINE void SinCos(const LocalTensor<T>& sines, const LocalTensor<T>& cosines,
                         const LocalTensor<T>& src, JUMAR_SCRATCH uint32_t count) {
  // A result that replaces the source is computed last.
  const bool sines_last = jvec::same_start(sines, src);
  for (const bool sine : {!sines_last, sines_last})
    jvec::apply(JUMAR_INVOKE(SinCos), sine ? jvec::Function::Sin : jvec::Function::Cos, count,
                jvec::strided(sine ? sines : cosines), jvec::strided(src));
}

template <class T, bool = false>
JUMAR_INLINE void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                         float beta, JUMAR_SCRATCH jvec::Count count = {}) {
  JUMAR_APPLY(SwiGLU, SwiGlu, count.or_size_of(src0), jvec::strided(dst), jvec::strided(src0),
              jvec::strided(src1), jvec::scalar<float>(beta));
}

template <class T, int32_t reduceDim = -1, bool = false, bool = false>
JUMAR_INLINE void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      JUMAR_SCRATCH const SumParams& params) {
  jvec::fold(JUMAR_INVOKE(Sum), jvec::Fold::Sum, jvec::strided(dst), jvec::strided(src),
             {params.outter, params.n, params.inner}, true);
}

template <class T, class Accumulator = T, bool = false, bool = false, int32_t reduceDim = -1>
JUMAR_INLINE void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       JUMAR_SCRATCH const MeanParams& params) {
  jvec::fold(JUMAR_INVOKE(Mean), jvec::Fold::Mean, jvec::strided(dst), jvec::strided(src),
             {params.outter, params.n, params.inner}, true);
}

template <class T, bool = false>
JUMAR_INLINE void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                               const LocalTensor<T>& src1, JUMAR_SCRATCH uint32_t count) {
  jvec::xor_sum(JUMAR_INVOKE(ReduceXorSum), jvec::strided(dst), jvec::strided(src0), jvec::strided(src1),
                count);
}

template <class T, const CumSumConfig& config = defaultCumSumConfig>
JUMAR_INLINE void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
                         JUMAR_SCRATCH const CumSumInfo& info) {
  jvec::cumulative_sum(JUMAR_INVOKE(CumSum), jvec::strided(dst), jvec::only_if(config.outputLastRow, lastRow),
                       jvec::strided(src), {info.outter, info.inner, info.inner}, config.isLastAxis);
}

// Modes 1 and 2 have a byte for each element and modes 3 and 4 a bit; 2 and 3 have no gaps between rows.
template <class T, bool isInitBitMode = false, uint32_t mode = 0>
JUMAR_INLINE void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<uint8_t>& mask, JUMAR_SCRATCH float keepProb,
                          const DropOutShapeInfo& info) {
  const int64_t rows = info.firstAxis, columns = info.srcLastAxis;
  const bool bits = mode == 0 ? info.maskLastAxis < columns : mode > 2;
  const jvec::Extents extents =
      mode == 2 || mode == 3 ? jvec::Extents{1, rows * columns, 0} : jvec::Extents{rows, columns, columns};
  jvec::filter(JUMAR_INVOKE(DropOut), {jvec::strided(dst), jvec::strided(src), jvec::scalar<T>(0),
                                       jvec::strided(mask), extents, info.maskLastAxis, bits, 1 / keepProb});
}

}  // namespace AscendC

#undef JUMAR_FOLD
#undef JUMAR_BOUNDED
#undef JUMAR_CONFIGURED
#undef JUMAR_OF_TWO
#undef JUMAR_GELU
#undef JUMAR_MATH
#undef JUMAR_OF_ONE
#undef JUMAR_APPLY
