// Element-wise functions, activations and folds. Included twice: see library.h.

#define JUMAR_APPLY(Name, function, ...) \
  jvec::apply(JUMAR_INVOKE(Name), jvec::Function::function, __VA_ARGS__)

// `options` are the Invocation's. The last arguments are the template parameters after T.
#define JUMAR_LIST(...) __VA_ARGS__
#define JUMAR_OF_ONE(Name, options, ...)                                                             \
  template <class T, __VA_ARGS__>                                                                    \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                       \
                         JUMAR_SCRATCH jvec::Count count = {}) {                                     \
    jvec::apply(JUMAR_INVOKE(Name, JUMAR_LIST options), jvec::Function::Name, count.or_size_of(src), \
                jvec::strided(dst), jvec::strided(src));                                             \
  }
#define JUMAR_MATH(Name) JUMAR_OF_ONE(Name, (), bool = false)
#define JUMAR_REUSING(Name) JUMAR_OF_ONE(Name, (isReuseSource), bool isReuseSource = false)
#define JUMAR_GELU(Name) \
  JUMAR_OF_ONE(Name, (), bool /*highPrecision*/ = false, bool /*highPerformance*/ = false)
#define JUMAR_WITH_ALGORITHMS(Name, reuses, kDefault)                                \
  JUMAR_OF_ONE(Name, (reuses && isReuseSource, false, config.algo != kDefault.algo), \
               bool isReuseSource = false, const Name##Config& config = kDefault)

#define JUMAR_OF_TWO(Name, function, options, ...)                                                          \
  template <class T, __VA_ARGS__>                                                                           \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                         JUMAR_SCRATCH jvec::Count count = {}) {                                            \
    jvec::require(count.value >= 0 || src0.GetSize() == src1.GetSize(), #Name, "two sources of one size",   \
                  jumar::Severity::Warning);                                                                \
    jvec::apply(JUMAR_INVOKE(Name, JUMAR_LIST options), jvec::Function::function, count.or_size_of(src0),   \
                jvec::strided(dst), jvec::strided(src0), jvec::strided(src1));                              \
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

#define JUMAR_FOLD(Name, kind)                                                                              \
  template <class T, class Axes, bool isReuseSource = false>                                                \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                              \
                         JUMAR_SCRATCH const uint32_t* srcShape, bool srcInnerPad) {                        \
    const int64_t pitch = srcInnerPad ? jvec::block_multiple(srcShape[1], sizeof(PrimT<T>)) : srcShape[1];  \
    jvec::fold(JUMAR_INVOKE(Name, isReuseSource), jvec::Fold::kind, jvec::strided(dst), jvec::strided(src), \
               {srcShape[0], srcShape[1], pitch}, std::is_same_v<Axes, Pattern::Reduce::AR>, srcInnerPad);  \
  }

namespace AscendC {

// clang-format off
JUMAR_MATH(Acos) JUMAR_MATH(Acosh) JUMAR_MATH(Asin) JUMAR_MATH(Asinh) JUMAR_MATH(Atanh) JUMAR_MATH(Cosh)
JUMAR_MATH(Sinh) JUMAR_MATH(Tan) JUMAR_MATH(Erfc) JUMAR_MATH(Log2) JUMAR_MATH(Sigmoid) JUMAR_MATH(Sign)
JUMAR_MATH(Ceil) JUMAR_MATH(Floor) JUMAR_MATH(Round) JUMAR_MATH(Trunc) JUMAR_MATH(Frac)
JUMAR_REUSING(Digamma) JUMAR_REUSING(Lgamma)
JUMAR_WITH_ALGORITHMS(Cos, true, defaultCosConfig) JUMAR_WITH_ALGORITHMS(Sin, true, defaultSinConfig)
JUMAR_WITH_ALGORITHMS(Atan, false, defaultAtanConfig) JUMAR_WITH_ALGORITHMS(Erf, false, defaultErfConfig)
JUMAR_WITH_ALGORITHMS(Tanh, false, DEFAULT_TANH_CONFIG)
JUMAR_GELU(Gelu) JUMAR_GELU(FasterGelu) JUMAR_GELU(FasterGeluV2)
JUMAR_OF_TWO(Hypot, Hypot, (), bool = false) JUMAR_OF_TWO(Xor, BitwiseXor, (), bool = false)
JUMAR_OF_TWO(GeGLU, GeGlu, (), bool = false) JUMAR_OF_TWO(ReGlu, ReGlu, (), bool = false)
JUMAR_OF_TWO(Fmod, Fmod, (false, false, config.algo != FmodAlgo::NORMAL, config.iterationNum),
             bool = false, const FmodConfig& config = DEFAULT_FMOD_CONFIG)
JUMAR_CONFIGURED(Rint) JUMAR_CONFIGURED(IsNan) JUMAR_CONFIGURED(IsInf)
JUMAR_BOUNDED(ClampMin) JUMAR_BOUNDED(ClampMax)
JUMAR_FOLD(ReduceSum, Sum) JUMAR_FOLD(ReduceMean, Mean) JUMAR_FOLD(ReduceProd, Product)
JUMAR_FOLD(ReduceMax, Max) JUMAR_FOLD(ReduceMin, Min) JUMAR_FOLD(ReduceAny, Any) JUMAR_FOLD(ReduceAll, All)

template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false>
JUMAR_INLINE void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, JUMAR_SCRATCH uint32_t count) {
  jvec::apply(JUMAR_INVOKE(Exp, isReuseSource, false, false, taylorExpandLevel), jvec::Function::Exp, count,
              jvec::strided(dst), jvec::strided(src));
}
// clang-format on

template <class T, bool = false, const PowerConfig& config = defaultPowerConfig, class Base, class Exponent>
JUMAR_INLINE void Power(const LocalTensor<T>& dst, const Base& base, const Exponent& exponent,
                        JUMAR_SCRATCH jvec::Count count = {}) {
  jvec::apply(JUMAR_INVOKE(Power, false, false, config.algo != PowerAlgo::INTRINSIC), jvec::Function::Power,
              count.or_size_of(base, exponent), jvec::strided(dst), jvec::either<T>(base),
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
  jvec::require(!jvec::same_start(sines, cosines), "SinCos", "a buffer of its own for each result");
  // It has the whole range of the other algorithm. A result that replaces the source is computed last.
  const bool sines_last = jvec::same_start(sines, src);
  for (const bool sine : {!sines_last, sines_last})
    jvec::apply(JUMAR_INVOKE(SinCos, false, false, true), sine ? jvec::Function::Sin : jvec::Function::Cos,
                count, jvec::strided(sine ? sines : cosines), jvec::strided(src));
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
  jvec::require(reduceDim == -1, "Sum", "a `reduceDim` of -1", jumar::Severity::Warning);
  jvec::sum_rows(JUMAR_INVOKE(Sum), jvec::Fold::Sum, jvec::strided(dst), jvec::strided(src),
                 {params.outter, params.n, params.inner}, jumar::data_type_of<PrimT<T>>);
}

template <class T, class Accumulator = T, bool = false, bool = false, int32_t reduceDim = -1>
JUMAR_INLINE void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       JUMAR_SCRATCH const MeanParams& params) {
  jvec::require(reduceDim == -1, "Mean", "a `reduceDim` of -1", jumar::Severity::Warning);
  jvec::sum_rows(JUMAR_INVOKE(Mean), jvec::Fold::Mean, jvec::strided(dst), jvec::strided(src),
                 {params.outter, params.n, params.inner}, jumar::data_type_of<PrimT<Accumulator>>);
}

template <class T, bool isReuseSource = false>
JUMAR_INLINE void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                               const LocalTensor<T>& src1, JUMAR_SCRATCH uint32_t count) {
  jvec::xor_sum(JUMAR_INVOKE(ReduceXorSum, isReuseSource), jvec::strided(dst), jvec::strided(src0),
                jvec::strided(src1), count);
}

template <class T, const CumSumConfig& config = defaultCumSumConfig>
JUMAR_INLINE void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
                         JUMAR_SCRATCH const CumSumInfo& info) {
  jvec::cumulative_sum(JUMAR_INVOKE(CumSum, false, false, config.algorithm != CumSumAlgorithm{}),
                       jvec::strided(dst), jvec::only_if(config.outputLastRow, lastRow), jvec::strided(src),
                       {info.outter, info.inner, info.inner}, config.isLastAxis);
}

// Modes 1 and 2 have a byte for each element and modes 3 and 4 a bit; 2 and 3 have no gaps between rows.
template <class T, bool isInitBitMode = false, uint32_t mode = 0>
JUMAR_INLINE void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<uint8_t>& mask, JUMAR_SCRATCH float keepProb,
                          const DropOutShapeInfo& info) {
  const int64_t rows = info.firstAxis, columns = info.srcLastAxis;
  const bool bits = mode == 0 ? info.maskLastAxis < columns : mode > 2;
  const int64_t used = bits ? jumar::divide_up(columns, 8) : columns;
  const bool has_gaps = mode != 2 && mode != 3 && info.maskLastAxis != used;
  jvec::require(mode <= 4, "DropOut", "a `dropOutMode` from 0 to 4");
  jvec::require(info.maskLastAxis > 0, "DropOut", "a `maskLastAxis` above 0");
  jvec::require(!has_gaps || used % 2 == 0, "DropOut",
                "an even number of used bytes in each row of a padded mask");
  jvec::require(!has_gaps || rows == 1 || info.maskLastAxis % ONE_BLK_SIZE == 0, "DropOut",
                "the rows of a padded mask to be multiples of 32 bytes", jumar::Severity::Warning);
  jvec::require(keepProb > 0 && keepProb < 1, "DropOut", "a `keepProb` between 0 and 1",
                keepProb == 1 ? jumar::Severity::Warning : jumar::Severity::Error);
  const jvec::Extents extents = mode == 2 || mode == 3 || (!has_gaps && (!bits || columns % 8 == 0))
                                    ? jvec::Extents{1, rows * columns, 0}
                                    : jvec::Extents{rows, columns, columns};
  jvec::filter(JUMAR_INVOKE(DropOut),
               {jvec::strided(dst), jvec::strided(src), jvec::scalar<T>(0), jvec::strided(mask), extents,
                info.maskLastAxis, bits, 1 / keepProb, has_gaps});
}

}  // namespace AscendC

#undef JUMAR_FOLD
#undef JUMAR_BOUNDED
#undef JUMAR_CONFIGURED
#undef JUMAR_OF_TWO
#undef JUMAR_WITH_ALGORITHMS
#undef JUMAR_GELU
#undef JUMAR_REUSING
#undef JUMAR_MATH
#undef JUMAR_OF_ONE
#undef JUMAR_LIST
#undef JUMAR_APPLY
