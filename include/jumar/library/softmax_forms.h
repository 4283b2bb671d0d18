// The softmax family. S is the type of the statistics. Included twice: see library.h.

#define JUMAR_SHAPE JUMAR_SCRATCH const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {}
#define JUMAR_FIXED_SHAPE config.oriSrcM, config.oriSrcK, config.isCheckTiling
#define JUMAR_SOFTMAX_OF(kind, ...) \
  jvec::softmax_of<__VA_ARGS__>(jvec::Softmax::kind, dst, src, tiling, shape)

namespace AscendC {

template <class T, bool = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class S>
JUMAR_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                          const LocalTensor<T>& src, JUMAR_SHAPE) {
  jvec::require(config.mode == SoftmaxMode::SOFTMAX_NORMAL, "SoftMax", "the mode SOFTMAX_NORMAL",
                jumar::Severity::Warning);
  jvec::softmax(JUMAR_INVOKE(SoftMax, false, isBasicBlock && config.oriSrcK == 0),
                jvec::with_totals(JUMAR_SOFTMAX_OF(Plain, isDataFormatNZ, JUMAR_FIXED_SHAPE), sum, max));
}

template <class T, bool = false, bool isBasicBlock = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
JUMAR_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, JUMAR_SHAPE) {
  jvec::require(config.mode == SoftmaxMode::SOFTMAX_NORMAL, "SoftMax", "the mode SOFTMAX_NORMAL",
                jumar::Severity::Warning);
  jvec::softmax(JUMAR_INVOKE(SoftMax, false, isBasicBlock && config.oriSrcK == 0),
                JUMAR_SOFTMAX_OF(Plain, false, JUMAR_FIXED_SHAPE));
}

// Its logarithm is to base 10.
template <class T, bool = false, bool isDataFormatNZ = false>
JUMAR_INLINE void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,
                             const LocalTensor<T>& src, JUMAR_SCRATCH const LogSoftMaxTiling& tiling,
                             const SoftMaxShapeInfo& shape = {}) {
  jvec::softmax(JUMAR_INVOKE(LogSoftMax),
                jvec::with_totals(JUMAR_SOFTMAX_OF(Logarithmic, isDataFormatNZ), sum, max));
}

template <class T, bool = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class S>
JUMAR_INLINE void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& inSum,
                                const LocalTensor<S>& inMax, const LocalTensor<T>& src, JUMAR_SHAPE) {
  jvec::softmax(JUMAR_INVOKE(SimpleSoftMax, false, isBasicBlock),
                jvec::continuing(JUMAR_SOFTMAX_OF(FromStatistics, isDataFormatNZ, JUMAR_FIXED_SHAPE), true,
                                 inSum, inMax));
}

#define JUMAR_FLASH_TENSORS \
  const LocalTensor<S>&sum, const LocalTensor<S>&max, const LocalTensor<T>&src, const LocalTensor<T>&expMax
#define JUMAR_FLASH_OF(kind, ...)                                                                            \
  jvec::continuing(jvec::with_totals(JUMAR_SOFTMAX_OF(kind, __VA_ARGS__), sum, max), isUpdate, inSum, inMax, \
                   jvec::strided(expMax))

template <class T, bool = false, bool isBasicBlock = false, class S>
JUMAR_INLINE void SoftmaxFlash(const LocalTensor<T>& dst, JUMAR_FLASH_TENSORS, const LocalTensor<S>& inSum,
                               const LocalTensor<S>& inMax, JUMAR_SCRATCH const SoftMaxTiling& tiling,
                               bool isUpdate = false, const SoftMaxShapeInfo& shape = {}) {
  jvec::softmax(JUMAR_INVOKE(SoftmaxFlash, false, isBasicBlock), JUMAR_FLASH_OF(Flash, false));
}

template <class T, bool isUpdate = false, bool = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class S>
JUMAR_INLINE void SoftmaxFlashV2(const LocalTensor<T>& dst, JUMAR_FLASH_TENSORS, const LocalTensor<S>& inSum,
                                 const LocalTensor<S>& inMax, JUMAR_SHAPE) {
  jvec::Softmax call = JUMAR_FLASH_OF(FlashUnscaled, isDataFormatNZ, JUMAR_FIXED_SHAPE);
  call.packed = config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
  jvec::softmax(JUMAR_INVOKE(SoftmaxFlashV2, false, isBasicBlock && config.oriSrcK == 0), call);
}

template <class T, bool isUpdate = false, bool = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class S>
JUMAR_INLINE void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<S>& reduceMax,
                                 JUMAR_FLASH_TENSORS, const LocalTensor<S>& inSum,
                                 const LocalTensor<S>& inMax, JUMAR_SHAPE) {
  if (config.mode != SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC)
    return jvec::break_rule(
        "SoftmaxFlashV2",
        "SOFTMAX_OUTPUT_WITHOUT_BRC in the form with `outReduceMax`, and does nothing in another mode");
  jvec::require(!isDataFormatNZ, "SoftmaxFlashV2", "ND in the form with `outReduceMax`");
  jvec::Softmax call = JUMAR_FLASH_OF(FlashUnscaled, false, config.oriSrcM, config.oriSrcK);
  call.packed = true;
  call.local_max = jvec::strided(reduceMax);
  jvec::softmax(JUMAR_INVOKE(SoftmaxFlashV2, false, isBasicBlock && config.oriSrcK == 0), call);
}

template <class T, class S, bool isUpdate = false, bool = false, bool = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
JUMAR_INLINE void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<S>& mean, JUMAR_FLASH_TENSORS,
                                 const LocalTensor<S>& inMean, const LocalTensor<S>& inSum,
                                 const LocalTensor<S>& inMax, JUMAR_SCRATCH const SoftMaxTiling& tiling,
                                 const SoftMaxParams& shape) {
  jvec::Softmax call = JUMAR_FLASH_OF(FlashShifted, false, JUMAR_FIXED_SHAPE);
  if (shape.splitMeanCnt != 8) jumar::abi::not_on_this_chip("`SoftmaxFlashV3` with this splitMeanCnt", "8");
  jvec::require(!isDataFormatNZ, "SoftmaxFlashV3", "the format ND");
  jvec::require(shape.srcM == shape.oriSrcM, "SoftmaxFlashV3", "`srcM` to equal `oriSrcM`");
  call.mean = jvec::strided(mean);
  call.in_mean = jvec::strided(inMean);
  call.step = shape.loopCnt;
  call.alpha = shape.alpha;
  jvec::softmax(JUMAR_INVOKE(SoftmaxFlashV3), call);
}

template <class T, bool = false, bool isDataFormatNZ = false>
JUMAR_INLINE void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad,
                              const LocalTensor<T>& src, JUMAR_SCRATCH const SoftMaxTiling& tiling,
                              bool isFront = false, const SoftMaxShapeInfo& shape = {}) {
  jvec::Softmax call =
      isFront ? JUMAR_SOFTMAX_OF(GradientSum, isDataFormatNZ) : JUMAR_SOFTMAX_OF(Gradient, isDataFormatNZ);
  call.gradient = jvec::strided(grad);
  jvec::softmax(JUMAR_INVOKE(SoftmaxGrad), call);
}

template <class T, bool isBasicBlock = false, bool isDataFormatNZ = false>
JUMAR_INLINE void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad,
                                   const LocalTensor<T>& src, JUMAR_SHAPE) {
  jvec::Softmax call = JUMAR_SOFTMAX_OF(GradientSum, isDataFormatNZ);
  call.gradient = jvec::strided(grad);
  jvec::softmax(JUMAR_INVOKE(SoftmaxGradFront, false, isBasicBlock), call);
}

}  // namespace AscendC

#undef JUMAR_FLASH_OF
#undef JUMAR_FLASH_TENSORS
#undef JUMAR_SOFTMAX_OF
#undef JUMAR_FIXED_SHAPE
#undef JUMAR_SHAPE
