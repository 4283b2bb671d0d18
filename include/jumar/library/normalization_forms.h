// The normalisations. Included twice: see library.h.

// The first fields of a Normalization.
#define JUMAR_NORM(kind, hasGamma, hasBeta)                                                          \
  jvec::Normalization::kind, jvec::strided(dst), jvec::strided(src), jvec::only_if(hasGamma, gamma), \
      jvec::only_if(hasBeta, beta), jvec::strided(mean)

#define JUMAR_NORM_WITH_MOMENTS(Name, kind, extents, ...)                                                   \
  template <class T, bool isReuseSource = false, bool isBasicBlock = false>                                 \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& mean,                             \
                         const LocalTensor<T>& variance, const LocalTensor<T>& src,                         \
                         const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                           \
                         JUMAR_SCRATCH PrimT<T> epsilon, const Name##Tiling& tiling) {                      \
    jvec::normalize(                                                                                        \
        JUMAR_INVOKE(Name, isReuseSource&& jvec::Normalization::kind != jvec::Normalization::Batch,         \
                     isBasicBlock),                                                                         \
        {JUMAR_NORM(kind, true, true), jvec::strided(variance), {}, extents, epsilon, {}, 1, __VA_ARGS__}); \
  }

namespace AscendC {

JUMAR_NORM_WITH_MOMENTS(LayerNorm, Layer, jvec::rows_of(tiling), 0)
JUMAR_NORM_WITH_MOMENTS(BatchNorm, Batch,
                        (jvec::Extents{tiling.originalBLength, tiling.meanVarSize, tiling.meanVarSize}), 0)
JUMAR_NORM_WITH_MOMENTS(GroupNorm, Group, (jvec::Extents{tiling.n * tiling.c, tiling.hw, tiling.hwAlignSize}),
                        tiling.c, tiling.d)

template <class U, class T, bool = false, const LayerNormConfig& config = LNCFG_NORM>
JUMAR_INLINE void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<float>& mean,
                            const LocalTensor<float>& spread, const LocalTensor<T>& src,
                            const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,
                            JUMAR_SCRATCH const LayerNormPara& para, const LayerNormSeparateTiling& tiling) {
  jvec::require(tiling.aLength == 0 || para.aLength <= tiling.aLength, "LayerNorm",
                "an `aLength` of at most the A that its tiling was made for");
  jvec::require(
      tiling.rLength == 0 || (tiling.rLength >= para.rLength && tiling.rLength <= para.rLengthWithPadding),
      "LayerNorm", "the R that its tiling was made for", jumar::Severity::Warning);
  jvec::require(!config.isOnlyOutput, "LayerNorm", "`isOnlyOutput` to be false");
  jvec::normalize(JUMAR_INVOKE(LayerNorm), {JUMAR_NORM(Rows, !config.isNoGamma, !config.isNoBeta),
                                            jvec::only_if(!config.isOutputRstd, spread),
                                            jvec::only_if(config.isOutputRstd, spread),
                                            {para.aLength, para.rLength, para.rLengthWithPadding},
                                            epsilon});
}

template <class U, class T, bool = false, const NormalizeConfig& config = NLCFG_NORM>
JUMAR_INLINE void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstd,
                            const LocalTensor<float>& mean, const LocalTensor<float>& variance,
                            const LocalTensor<T>& src, const LocalTensor<U>& gamma,
                            const LocalTensor<U>& beta, JUMAR_SCRATCH float epsilon,
                            const NormalizePara& para) {
  static_assert(config.reducePattern == ReducePattern::AR, "Normalize has only the pattern AR");
  jvec::require(config.aLength == -1 || config.aLength == int64_t{para.aLength}, "Normalize",
                "one `aLength` in its config and its parameters");
  jvec::require(!config.isOnlyOutput, "Normalize", "`isOnlyOutput` to be false", jumar::Severity::Warning);
  jvec::Normalization call{JUMAR_NORM(FromStatistics, !config.isNoGamma, !config.isNoBeta),
                           jvec::strided(variance),
                           jvec::only_if(!config.isOnlyOutput, rstd),
                           {para.aLength, para.rLength, para.rLengthWithPadding},
                           epsilon};
  call.one_statistic = config.aLength == 1;
  jvec::normalize(JUMAR_INVOKE(Normalize), call);
}

// The vendor's sample expects the variance in the third tensor, though its manual calls that rstd.
template <class T, bool isReuseSrc = false, bool isBasicBlock = false>
JUMAR_INLINE void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean,
                           const LocalTensor<T>& variance, const LocalTensor<T>& src,
                           const LocalTensor<T>& gx, const LocalTensor<T>& beta, const LocalTensor<T>& gamma,
                           JUMAR_SCRATCH PrimT<T> alpha, PrimT<T> epsilon, const DeepNormTiling& tiling) {
  jvec::normalize(JUMAR_INVOKE(DeepNorm, isReuseSrc, isBasicBlock), {JUMAR_NORM(Layer, true, true),
                                                                     jvec::strided(variance),
                                                                     {},
                                                                     jvec::rows_of(tiling),
                                                                     epsilon,
                                                                     jvec::strided(gx),
                                                                     alpha});
}

template <class T, bool isBasicBlock = false>
JUMAR_INLINE void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,
                          JUMAR_SCRATCH PrimT<T> epsilon, const RmsNormTiling& tiling) {
  jvec::normalize(JUMAR_INVOKE(RmsNorm, false, isBasicBlock), {jvec::Normalization::RootMeanSquare,
                                                               jvec::strided(dst),
                                                               jvec::strided(src),
                                                               jvec::strided(gamma),
                                                               {},
                                                               {},
                                                               {},
                                                               {},
                                                               jvec::rows_of(tiling),
                                                               epsilon});
}

template <class T, bool isReuseSource = false>
JUMAR_INLINE void LayerNormGrad(const LocalTensor<T>& dx, const LocalTensor<T>& dst, const LocalTensor<T>& dy,
                                const LocalTensor<T>& src, const LocalTensor<T>& variance,
                                const LocalTensor<T>& mean, const LocalTensor<T>& gamma,
                                JUMAR_SCRATCH PrimT<T> epsilon, const LayerNormGradTiling& tiling,
                                const LayerNormGradShapeInfo& shape = {}) {
  jvec::require(shape.dataFormat == DataFormat::ND, "LayerNormGrad", "the format ND");
  jvec::layer_norm_gradient(JUMAR_INVOKE(LayerNormGrad, isReuseSource),
                            {jvec::Normalization::Layer,
                             jvec::strided(dst),
                             jvec::strided(src),
                             jvec::strided(gamma),
                             {},
                             jvec::strided(mean),
                             jvec::strided(variance),
                             {},
                             jvec::rows_of(tiling),
                             epsilon},
                            jvec::strided(dx), jvec::strided(dy));
}

template <class T, bool isReuseSource = false>
JUMAR_INLINE void LayerNormGradBeta(const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
                                    const LocalTensor<T>& normalized, const LocalTensor<T>& dy,
                                    JUMAR_SCRATCH const LayerNormGradBetaTiling& tiling) {
  jvec::layer_norm_weight_gradients(JUMAR_INVOKE(LayerNormGradBeta, isReuseSource),
                                    {jvec::Normalization::Layer,
                                     {},
                                     jvec::strided(normalized),
                                     jvec::strided(gamma),
                                     jvec::strided(beta),
                                     {},
                                     {},
                                     {},
                                     jvec::rows_of(tiling)},
                                    jvec::strided(dy));
}

#define JUMAR_MOMENTS(U)                                                                       \
  const LocalTensor<U>&outMean, const LocalTensor<U>&outVariance, const LocalTensor<U>&inMean, \
      const LocalTensor<U>&inVariance
#define JUMAR_PASS_MOMENTS \
  {jvec::strided(outMean), jvec::strided(outVariance)}, { jvec::strided(inMean), jvec::strided(inVariance) }

template <class T, class U, bool isReuseSource = false,
          const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>
JUMAR_INLINE void WelfordUpdate(JUMAR_MOMENTS(U), const LocalTensor<T>& x,
                                JUMAR_SCRATCH const WelfordUpdateParam& para) {
  jvec::welford_update(JUMAR_INVOKE(WelfordUpdate, isReuseSource), JUMAR_PASS_MOMENTS, jvec::strided(x),
                       {para.rnLength, para.abComputeLength, para.abLength}, para.nRec, config.isInplace);
}

template <bool = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>
JUMAR_INLINE void WelfordFinalize(JUMAR_MOMENTS(float), const LocalTensor<int32_t>& counts,
                                  JUMAR_SCRATCH const WelfordFinalizePara& para) {
  jvec::welford_finalize(JUMAR_INVOKE(WelfordFinalize), JUMAR_PASS_MOMENTS,
                         jvec::counts_of(jvec::strided(counts), para, config));
}

template <bool = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>
JUMAR_INLINE void WelfordFinalize(JUMAR_MOMENTS(float), JUMAR_SCRATCH const WelfordFinalizePara& para) {
  jvec::welford_finalize(JUMAR_INVOKE(WelfordFinalize), JUMAR_PASS_MOMENTS,
                         jvec::counts_of({}, para, config));
}

}  // namespace AscendC

#undef JUMAR_PASS_MOMENTS
#undef JUMAR_MOMENTS
#undef JUMAR_NORM_WITH_MOMENTS
#undef JUMAR_NORM
