// Broadcasting, padding, transposing and ranking. Included twice: see library.h.

namespace AscendC {

#define JUMAR_BROADCAST(Name)                                                                             \
  template <class T, int32_t dim, int32_t axis, bool = false>                                             \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,  \
                         const uint32_t* srcShape JUMAR_LAST_SCRATCH) {                                   \
    jvec::broadcast(JUMAR_INVOKE(Name), jvec::strided(dst), jumar::operand(src), dstShape, srcShape, dim, \
                    axis);                                                                                \
  }
JUMAR_BROADCAST(Broadcast)
JUMAR_BROADCAST(BroadCast)
#undef JUMAR_BROADCAST

template <class T>
JUMAR_INLINE void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params,
                      JUMAR_SCRATCH const PadTiling& tiling) {
  jvec::pad_rows(JUMAR_INVOKE(Pad), jvec::strided(dst), jumar::operand(src),
                 {tiling.srcHeight, tiling.srcOriWidth, tiling.srcWidth}, params.leftPad, params.rightPad,
                 params.padValue);
}

template <class T>
JUMAR_INLINE void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params,
                        JUMAR_SCRATCH const UnPadTiling& tiling) {
  jvec::require(params.leftPad * sizeof(PrimT<T>) < ONE_BLK_SIZE, "UnPad", "a `leftPad` below 32 bytes",
                jumar::Severity::Warning);
  jvec::pack_rows(JUMAR_INVOKE(UnPad), jvec::strided(dst), jumar::operand(src),
                  {tiling.srcHeight, int64_t{tiling.srcWidth} - params.rightPad, tiling.srcWidth});
}

#define JUMAR_TRANSPOSE(Name)                                                                          \
  template <class T>                                                                                   \
  JUMAR_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                         \
                         JUMAR_SCRATCH TransposeType type, const ConfusionTransposeTiling& tiling) {   \
    jvec::require(tiling.param17 == 0 || tiling.param17 == static_cast<uint32_t>(type), #Name,         \
                  "a tiling that was made for its `transposeType`", jumar::Severity::Warning);         \
    const uint32_t shape[] = {tiling.param0, tiling.param1, tiling.param2, tiling.param3};             \
    jvec::permute(JUMAR_INVOKE(Name), jvec::strided(dst), jumar::operand(src), static_cast<int>(type), \
                  shape);                                                                              \
  }
JUMAR_TRANSPOSE(Transpose)
JUMAR_TRANSPOSE(ConfusionTranspose)
#undef JUMAR_TRANSPOSE

template <const TransDataConfig& config, class T, class SrcLayout, class DstLayout>
JUMAR_INLINE void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            JUMAR_SCRATCH const TransDataParams<SrcLayout, DstLayout>& params) {
  constexpr bool kToBlocked = config.srcFormat == DataFormat::NCDHW;
  constexpr DataFormat kBlocked = kToBlocked ? config.dstFormat : config.srcFormat;
  static_assert(jumar::converts_volumes(config),
                "TransData converts between NCDHW and either NDC1HWC0 or FRACTAL_Z_3D");
  constexpr bool kFractal = kBlocked == DataFormat::FRACTAL_Z_3D;
  const jvec::Axes from(params.srcLayout.Shape()), to(params.dstLayout.Shape());
  const jvec::Axes &plain = kToBlocked ? from : to, &blocked = kToBlocked ? to : from;
  if (plain.rank != 5 || blocked.rank != (kFractal ? 7 : 6))
    return jvec::break_rule("TransData", "shapes that have the axes of their formats");
  jvec::require(jumar::is_same_volume(plain.extents, blocked.extents, kFractal), "TransData",
                "two shapes of one tensor");
  const int64_t* shape = plain.extents;
  jvec::reformat(JUMAR_INVOKE(TransData), jvec::strided(dst), jumar::operand(src),
                 {shape[0], shape[1], shape[2], shape[3] * shape[4], kFractal, kToBlocked});
}

template <class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
          TopKMode mode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>
JUMAR_INLINE void TopK(const LocalTensor<T>& dst, const LocalTensor<int32_t>& dstIndex,
                       const LocalTensor<T>& src, const LocalTensor<int32_t>& srcIndex,
                       const LocalTensor<bool>& finish, JUMAR_SCRATCH int32_t k, const TopkTiling& tiling,
                       const TopKInfo& info, bool isLargest = true) {
  jvec::require(tiling.allDataSize == 0 || tiling.innerDataSize == 2 * info.inner, "TopK",
                "a tiling that was made for its `inner`", jumar::Severity::Warning);
  jvec::require(JUMAR_SCRATCH_IS_AT(TPosition::VECCALC), "TopK", "a `tmpLocal` in VECCALC",
                jumar::Severity::Warning);
  jvec::rank(JUMAR_INVOKE(TopK, isReuseSrc),
             {jvec::strided(dst),
              jvec::strided(dstIndex),
              jvec::strided(src),
              jvec::only_if(isInitIndex, srcIndex),
              jvec::only_if(isHasfinish, finish),
              {info.outter, info.n, info.inner},
              k,
              config.order == TopKOrder::UNSET ? isLargest : config.order == TopKOrder::LARGEST,
              true,
              config.algo == TopKAlgo::MERGE_SORT,
              mode == TopKMode::TOPK_NORMAL,
              config.order != TopKOrder::UNSET || !config.sorted});
}

#define JUMAR_SORT(dstIndex, srcIndex)                               \
  jvec::rank(JUMAR_INVOKE(Sort, isReuseSource), {jvec::strided(dst), \
                                                 dstIndex,           \
                                                 jvec::strided(src), \
                                                 srcIndex,           \
                                                 {},                 \
                                                 {1, count, count},  \
                                                 count,              \
                                                 config.isDescend,   \
                                                 false,              \
                                                 config.type == SortType::MERGE_SORT})

template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
JUMAR_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& src, JUMAR_SCRATCH uint32_t count) {
  JUMAR_SORT({}, {});
}
template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
JUMAR_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndex,
                       const LocalTensor<T>& src, JUMAR_SCRATCH uint32_t count) {
  JUMAR_SORT(jvec::strided(dstIndex), {});
}
template <class T, class U, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
JUMAR_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src,
                       const LocalTensor<U>& srcIndex, JUMAR_SCRATCH uint32_t count) {
  JUMAR_SORT(jvec::strided(dstIndex), jvec::strided(srcIndex));
}
#undef JUMAR_SORT

}  // namespace AscendC
