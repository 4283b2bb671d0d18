// Quantisation and its inverses. Included twice: see library.h.

#define JUMAR_TENSORS(D, S) const LocalTensor<D>&dst, const LocalTensor<S>&src
#define JUMAR_BY_POLICY(Name, older, policy, transposed, ...)                                           \
  jvec::with_policy<older, policy, std::decay_t<decltype(scale)>>(                                      \
      #Name, jvec::affine(dst, src, scale, offset, config.hasOffset, __VA_ARGS__), params, config.kDim, \
      transposed)
#define JUMAR_QUANTIZE(Name, ...) jvec::quantize(JUMAR_INVOKE(Name), JUMAR_BY_POLICY(Name, __VA_ARGS__))

#define JUMAR_QUANT(config, scales)                                                                          \
  jvec::check_config(JUMAR_INVOKE(AscendQuant), config);                                                     \
  jvec::quantize(JUMAR_INVOKE(AscendQuant),                                                                  \
                 jvec::by_channel("AscendQuant", jvec::sharing(jvec::affine(dst, src, scale, offset, true)), \
                                  jvec::fixed_or(config, config.calcCount, count.or_size_of(src)),           \
                                  jvec::fixed_or(config, config.scaleCount, scales)))

// These have two sets of template parameters: the source's type alone, or both types.
#define JUMAR_ASCEND_QUANT(D, config, ...)                                                          \
  template <__VA_ARGS__>                                                                            \
  JUMAR_INLINE void AscendQuant(JUMAR_TENSORS(D, S), JUMAR_SCRATCH float scale, float offset,       \
                                jvec::Count count = {}) {                                           \
    JUMAR_QUANT(config, 0);                                                                         \
  }                                                                                                 \
  template <__VA_ARGS__>                                                                            \
  JUMAR_INLINE void AscendQuant(JUMAR_TENSORS(D, S), JUMAR_SCRATCH const LocalTensor<S>& scale,     \
                                PrimT<S> offset, jvec::Count scales = {}, jvec::Count count = {}) { \
    JUMAR_QUANT(config, scales.or_size_of(scale));                                                  \
  }                                                                                                 \
  template <__VA_ARGS__>                                                                            \
  JUMAR_INLINE void AscendQuant(JUMAR_TENSORS(D, S), JUMAR_SCRATCH const LocalTensor<S>& scale,     \
                                const LocalTensor<S>& offset, jvec::Count scales = {},              \
                                jvec::Count offsets = {}, jvec::Count count = {}) {                 \
    jvec::require(scales.or_size_of(scale) == offsets.or_size_of(offset), "AscendQuant",            \
                  "as many offsets as scales");                                                     \
    JUMAR_QUANT(config, scales.or_size_of(scale));                                                  \
  }

namespace AscendC {

template <const QuantizeConfig& config, class D, class S, class Scale, class Offset>
JUMAR_INLINE void Quantize(JUMAR_TENSORS(D, S), JUMAR_SCRATCH const Scale& scale, const Offset& offset,
                           const QuantizeParams& params) {
  JUMAR_QUANTIZE(Quantize, false, config.policy, false, false, config.roundMode);
}
template <const DequantizeConfig& config, class D, class S, class Scale, class Offset>
JUMAR_INLINE void Dequantize(JUMAR_TENSORS(D, S), const Scale& scale, const Offset& offset,
                             JUMAR_SCRATCH const DequantizeParams& params) {
  jvec::require(!config.hasOffset, "Dequantize", "`hasOffset` to be false");
  JUMAR_QUANTIZE(Dequantize, false, config.policy, false, true);
}
template <const AntiQuantizeConfig& config, class D, class S, class Scale, class Offset>
JUMAR_INLINE void AntiQuantize(JUMAR_TENSORS(D, S), const Scale& scale, const Offset& offset,
                               JUMAR_SCRATCH const AntiQuantizeParams& params) {
  JUMAR_QUANTIZE(AntiQuantize, false, config.policy, false, true);
}

template <class D, class S, class Scale, bool = false, const AscendQuantConfig& config,
          const AscendQuantPolicy& policy, class Offset>
JUMAR_INLINE void AscendQuant(JUMAR_TENSORS(D, S), JUMAR_SCRATCH const LocalTensor<Scale>& scale,
                              const Offset& offset, const AscendQuantParam& params) {
  jvec::quantize(JUMAR_INVOKE(AscendQuant),
                 jvec::sharing(JUMAR_BY_POLICY(AscendQuant, true, policy, false, false, config.roundMode)));
}
template <class D, class S, class Scale, const AscendDeQuantConfig& config, const AscendDeQuantPolicy& policy>
JUMAR_INLINE void AscendDequant(JUMAR_TENSORS(D, S), const LocalTensor<Scale>& scale,
                                const LocalTensor<Scale>& offset,
                                JUMAR_SCRATCH const AscendDeQuantParam& params) {
  jvec::require(!config.hasOffset, "AscendDequant", "`hasOffset` to be false");
  JUMAR_QUANTIZE(AscendDequant, true, policy, false, true);
}
template <class D, class S, class Scale, const AscendAntiQuantConfig& config,
          const AscendAntiQuantPolicy& policy>
JUMAR_INLINE void AscendAntiQuant(JUMAR_TENSORS(D, S), const LocalTensor<Scale>& scale,
                                  const LocalTensor<Scale>& offset,
                                  JUMAR_SCRATCH const AscendAntiQuantParam& params) {
  JUMAR_QUANTIZE(AscendAntiQuant, true, policy, config.isTranspose, true);
}

JUMAR_ASCEND_QUANT(int8_t, config, class S, bool = false,
                   const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG)
JUMAR_ASCEND_QUANT(D, ASCEND_QUANT_DEFAULT_CFG, class D, class S, bool = false)

// One long row is taken as rows of calCount, unless the mode says otherwise.
template <class D, class = void, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW, class Scale>
JUMAR_INLINE void AscendDequant(JUMAR_TENSORS(D, int32_t), const Scale& deqScale,
                                JUMAR_SCRATCH DequantParams params) {
  jvec::require(params.calCount >= 1 && params.calCount <= params.n, "AscendDequant",
                "a `calCount` from 1 to `n`");
  if (mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW && params.m == 1 && params.calCount != 0 &&
      params.n % params.calCount == 0 && params.calCount * sizeof(PrimT<D>) % ONE_BLK_SIZE == 0)
    params = {params.n / params.calCount, params.calCount, params.calCount};
  jvec::Affine call = jvec::by_policy(jvec::affine(dst, src, deqScale, 0, false), QuantizePolicy::PER_CHANNEL,
                                      params.m, params.calCount, 0, true);
  call.extents.pitch = params.n;
  call.dst_pitch = jvec::block_multiple(params.n, sizeof(PrimT<D>));
  jvec::quantize(JUMAR_INVOKE(AscendDequant), call);
}
template <class D, class Scale, DeQuantMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
JUMAR_INLINE void AscendDequant(JUMAR_TENSORS(D, int32_t), const LocalTensor<Scale>& deqScale,
                                JUMAR_SCRATCH jvec::Count count = {}) {
  jvec::quantize(JUMAR_INVOKE(AscendDequant),
                 jvec::by_channel("AscendDequant", jvec::affine(dst, src, deqScale, 0, false), src.GetSize(),
                                  count.or_size_of(deqScale)));
}

template <class S, class D, bool isTranspose, class Parameter>
JUMAR_INLINE void AscendAntiQuant(JUMAR_TENSORS(D, S), const Parameter& offset,
                                  const jumar::Given<Parameter>& scale, JUMAR_SCRATCH uint32_t k,
                                  const AntiQuantShapeInfo& shape = {}) {
  jvec::require(shape.offsetHeight == shape.scaleHeight && shape.offsetWidth == shape.scaleWidth,
                "AscendAntiQuant", "one shape for its offset and its scale", jumar::Severity::Warning);
  const int64_t groups = jvec::groups_along_k(offset, isTranspose ? shape.offsetWidth : shape.offsetHeight,
                                              src.GetSize(), k, isTranspose);
  jvec::quantize(JUMAR_INVOKE(AscendAntiQuant),
                 jvec::along_k(jvec::affine(dst, src, scale, offset, true, true), src.GetSize(), k, groups,
                               isTranspose));
}
template <class S, class D, bool isTranspose, class Scale>
JUMAR_INLINE void AscendAntiQuant(JUMAR_TENSORS(D, S), const Scale& scale, JUMAR_SCRATCH uint32_t k,
                                  const AntiQuantShapeInfo& shape = {}) {
  const int64_t groups = jvec::groups_along_k(scale, isTranspose ? shape.scaleWidth : shape.scaleHeight,
                                              src.GetSize(), k, isTranspose);
  jvec::quantize(JUMAR_INVOKE(AscendAntiQuant), jvec::along_k(jvec::affine(dst, src, scale, 0, false),
                                                              src.GetSize(), k, groups, isTranspose));
}

}  // namespace AscendC

#undef JUMAR_ASCEND_QUANT
#undef JUMAR_QUANT
#undef JUMAR_QUANTIZE
#undef JUMAR_BY_POLICY
#undef JUMAR_TENSORS
