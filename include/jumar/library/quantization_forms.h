// Quantisation and its inverses. Included twice: see library.h.

#define JUMAR_TENSORS(D, S) const LocalTensor<D>&dst, const LocalTensor<S>&src
#define JUMAR_BY_POLICY(Name, policy, groupsColumns, ...)                                           \
  jvec::quantize(                                                                                   \
      JUMAR_INVOKE(Name),                                                                           \
      jvec::by_policy(jvec::affine(dst, src, scale, offset, config.hasOffset, __VA_ARGS__), policy, \
                      jvec::rows_asked(params), params.n, params.groupSize, groupsColumns))

#define JUMAR_QUANT_OPERANDS jvec::in_quant_precision(jvec::affine(dst, src, scale, offset, true))

// These have two sets of template parameters: the source's type alone, or both types.
#define JUMAR_ASCEND_QUANT(D, ...)                                                                           \
  template <__VA_ARGS__>                                                                                     \
  JUMAR_INLINE void AscendQuant(JUMAR_TENSORS(D, S), JUMAR_SCRATCH float scale, float offset,                \
                                jvec::Count count = {}) {                                                    \
    jvec::quantize(JUMAR_INVOKE(AscendQuant),                                                                \
                   jvec::by_channel(JUMAR_QUANT_OPERANDS, count.or_size_of(src), 0));                        \
  }                                                                                                          \
  template <__VA_ARGS__>                                                                                     \
  JUMAR_INLINE void AscendQuant(JUMAR_TENSORS(D, S), JUMAR_SCRATCH const LocalTensor<S>& scale,              \
                                PrimT<S> offset, jvec::Count scales = {}, jvec::Count count = {}) {          \
    jvec::quantize(JUMAR_INVOKE(AscendQuant),                                                                \
                   jvec::by_channel(JUMAR_QUANT_OPERANDS, count.or_size_of(src), scales.or_size_of(scale))); \
  }                                                                                                          \
  template <__VA_ARGS__>                                                                                     \
  JUMAR_INLINE void AscendQuant(JUMAR_TENSORS(D, S), JUMAR_SCRATCH const LocalTensor<S>& scale,              \
                                const LocalTensor<S>& offset, jvec::Count scales = {},                       \
                                jvec::Count /*offsets*/ = {}, jvec::Count count = {}) {                      \
    jvec::quantize(JUMAR_INVOKE(AscendQuant),                                                                \
                   jvec::by_channel(JUMAR_QUANT_OPERANDS, count.or_size_of(src), scales.or_size_of(scale))); \
  }

namespace AscendC {

template <const QuantizeConfig& config, class D, class S, class Scale, class Offset>
JUMAR_INLINE void Quantize(JUMAR_TENSORS(D, S), JUMAR_SCRATCH const Scale& scale, const Offset& offset,
                           const QuantizeParams& params) {
  JUMAR_BY_POLICY(Quantize, config.policy, config.kDim != 0, false, config.roundMode);
}
template <const DequantizeConfig& config, class D, class S, class Scale, class Offset>
JUMAR_INLINE void Dequantize(JUMAR_TENSORS(D, S), const Scale& scale, const Offset& offset,
                             JUMAR_SCRATCH const DequantizeParams& params) {
  JUMAR_BY_POLICY(Dequantize, config.policy, config.kDim != 0, true);
}
template <const AntiQuantizeConfig& config, class D, class S, class Scale, class Offset>
JUMAR_INLINE void AntiQuantize(JUMAR_TENSORS(D, S), const Scale& scale, const Offset& offset,
                               JUMAR_SCRATCH const AntiQuantizeParams& params) {
  JUMAR_BY_POLICY(AntiQuantize, config.policy, config.kDim != 0, true);
}

template <class D, class S, class Scale, bool = false, const AscendQuantConfig& config,
          const AscendQuantPolicy& policy, class Offset>
JUMAR_INLINE void AscendQuant(JUMAR_TENSORS(D, S), JUMAR_SCRATCH const LocalTensor<Scale>& scale,
                              const Offset& offset, const AscendQuantParam& params) {
  JUMAR_BY_POLICY(AscendQuant, policy, config.kDim != 0, false, config.roundMode);
}
template <class D, class S, class Scale, const AscendDeQuantConfig& config, const AscendDeQuantPolicy& policy>
JUMAR_INLINE void AscendDequant(JUMAR_TENSORS(D, S), const LocalTensor<Scale>& scale,
                                const LocalTensor<Scale>& offset,
                                JUMAR_SCRATCH const AscendDeQuantParam& params) {
  JUMAR_BY_POLICY(AscendDequant, policy, config.kDim != 0, true);
}
template <class D, class S, class Scale, const AscendAntiQuantConfig& config,
          const AscendAntiQuantPolicy& policy>
JUMAR_INLINE void AscendAntiQuant(JUMAR_TENSORS(D, S), const LocalTensor<Scale>& scale,
                                  const LocalTensor<Scale>& offset,
                                  JUMAR_SCRATCH const AscendAntiQuantParam& params) {
  JUMAR_BY_POLICY(AscendAntiQuant, policy, (config.kDim != 0) != config.isTranspose, true);
}

JUMAR_ASCEND_QUANT(int8_t, class S, bool = false, const AscendQuantConfig& = ASCEND_QUANT_DEFAULT_CFG)
JUMAR_ASCEND_QUANT(D, class D, class S, bool = false)

// One long row is taken as rows of calCount, unless the mode says otherwise.
template <class D, class = void, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW, class Scale>
JUMAR_INLINE void AscendDequant(JUMAR_TENSORS(D, int32_t), const Scale& deqScale,
                                JUMAR_SCRATCH DequantParams params) {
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
  jvec::quantize(JUMAR_INVOKE(AscendDequant), jvec::by_channel(jvec::affine(dst, src, deqScale, 0, false),
                                                               src.GetSize(), count.or_size_of(deqScale)));
}

template <class S, class D, bool isTranspose, class Parameter>
JUMAR_INLINE void AscendAntiQuant(JUMAR_TENSORS(D, S), const Parameter& offset,
                                  const jumar::Given<Parameter>& scale, JUMAR_SCRATCH uint32_t k,
                                  const AntiQuantShapeInfo& shape = {}) {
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
#undef JUMAR_QUANT_OPERANDS
#undef JUMAR_BY_POLICY
#undef JUMAR_TENSORS
