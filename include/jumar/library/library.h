// The high-level vector library.
#pragma once

#include "jumar/abi/routines.h"
#include "jumar/library/params.h"
#include "jumar/std/std.h"
#include "jumar/vector/vector.h"

namespace jumar::vector {

template <class Scalar>
inline constexpr DataType element_type = data_type_of<Scalar>;
template <class T>
inline constexpr DataType element_type<LocalTensor<T>> = type_of<T>;

// A tensor as it is, and anything else as a scalar of type T.
template <class T, class Value>
JUMAR_INLINE Argument either(const Value& value) {
  if constexpr (is_tensor<Value>)
    return strided(value);
  else
    return scalar<T>(value);
}

template <class T>
JUMAR_INLINE Argument only_if(bool wanted, const T& value) {
  return wanted ? either<float>(value) : Argument{};
}

JUMAR_INLINE void require(bool holds, const char* api, const char* rule,
                          Severity severity = Severity::Error) {
  if (!holds) break_rule(api, rule, severity);
}

// The manual wants a scalar to have the type of the tensors. Jumar converts any other.
template <class T, class... Values>
JUMAR_INLINE void require_scalars_of(const char* api) {
  require(((is_tensor<Values> || std::is_same_v<Values, PrimT<T>>) && ...), api,
          "scalars of the type of its tensors", Severity::Warning);
}

// A count that may be left out, for the size of the first tensor.
struct Count {
  JUMAR_INLINE Count() = default;
  template <class Number, std::enable_if_t<std::is_convertible_v<Number, uint32_t>, int> = 0>
  JUMAR_INLINE Count(Number number) : value(static_cast<uint32_t>(number)) {}

  template <class First, class... Rest>
  JUMAR_INLINE int64_t or_size_of(const First& first, const Rest&... rest) const {
    if constexpr (is_tensor<First>)
      return value >= 0 ? value : first.GetSize();
    else
      return or_size_of(rest...);
  }

  int64_t value = -1;
};

constexpr int64_t block_multiple(int64_t count, int64_t element_bytes) {
  return round_up(count * element_bytes, AscendC::ONE_BLK_SIZE) / element_bytes;
}

template <class T>
JUMAR_INLINE Extents last_axis(const LocalTensor<T>& tensor, uint32_t rows, uint32_t columns) {
  const AscendC::ShapeInfo info = tensor.shapeInfo_;
  if (info.shapeDim == 0 || info.shape[info.shapeDim - 1] == 0) return {rows, columns, columns};
  const int64_t pitch = info.shape[info.shapeDim - 1];
  return {static_cast<int64_t>(GetShapeSize(info)) / pitch,
          info.originalShapeDim > 0 ? info.originalShape[info.originalShapeDim - 1] : pitch, pitch};
}

// The extents of a Layout's shape.
struct Axes {
  template <class... Numbers>
  JUMAR_INLINE explicit Axes(const AscendC::Std::tuple<Numbers...>& shape)
      : Axes(shape, std::index_sequence_for<Numbers...>()) {}
  template <class Shape, size_t... kAxis>
  JUMAR_INLINE Axes(const Shape& shape, std::index_sequence<kAxis...>)
      : rank(sizeof...(kAxis)), extents{static_cast<int64_t>(AscendC::Std::get<kAxis>(shape))...} {}

  size_t rank;
  int64_t extents[8];
};

// The shape comes from the first of these that has one: the config, the argument, the source tensor, the
// tiling.
template <bool kFractal, uint32_t kRows = 0, uint32_t kColumns = 0, bool kChecksTiling = true, class T,
          class U, class Tiling>
JUMAR_INLINE Softmax softmax_of(Softmax::Kind kind, const LocalTensor<T>& dst, const LocalTensor<U>& src,
                                const Tiling& tiling, const AscendC::SoftMaxShapeInfo& shape) {
  require(shape.oriSrcM <= shape.srcM || shape.srcM == 0, "SoftMaxShapeInfo",
          "an `oriSrcM` of at most `srcM`");
  if constexpr (!kChecksTiling && kColumns == 0)
    require(shape.srcK == 0 || tiling.srcK == 0 || (tiling.srcM == shape.srcM && tiling.srcK == shape.srcK),
            "isCheckTiling = false", "a tiling that was made for this shape", Severity::Warning);
  Softmax call{kind, strided(dst), strided(src)};
  call.extents = shape.srcM != 0 && shape.srcK != 0 ? Extents{shape.oriSrcM, shape.oriSrcK, shape.srcK}
                                                    : last_axis(src, tiling.srcM, tiling.srcK);
  if constexpr (kRows != 0 && kColumns != 0) {
    const int64_t pitch = call.extents.pitch;
    call.extents = {kRows, kColumns, pitch >= kColumns ? pitch : block_multiple(kColumns, sizeof(PrimT<U>))};
  }
  if (kFractal) call.fractal_rows = shape.srcM != 0 ? shape.srcM : call.extents.rows;
  return call;
}

template <class T>
JUMAR_INLINE Softmax with_totals(Softmax call, const LocalTensor<T>& sum, const LocalTensor<T>& max) {
  call.sum = strided(sum);
  call.max = strided(max);
  return call;
}

template <class T>
JUMAR_INLINE Softmax continuing(Softmax call, bool updates, const LocalTensor<T>& in_sum,
                                const LocalTensor<T>& in_max, const Argument& exp_max = {}) {
  call.updates = updates;
  call.in_sum = strided(in_sum);
  call.in_max = strided(in_max);
  call.exp_max = exp_max;
  return call;
}

template <class Tiling>
JUMAR_INLINE Extents rows_of(const Tiling& tiling) {
  return {int64_t{tiling.bLength} * tiling.sLength, tiling.originalHLength, tiling.hLength};
}

JUMAR_INLINE WelfordCounts counts_of(const Argument& tensor, const AscendC::WelfordFinalizePara& para,
                                     const AscendC::WelfordFinalizeConfig& config) {
  return {tensor,
          para.rnLength,
          para.abLength,
          para.headCount,
          para.headCountLength,
          para.tailCount,
          para.tailCountLength,
          para.abRec,
          para.rRec,
          para.rRecWithCorrection,
          config.isCorrection};
}

JUMAR_INLINE int64_t rows_asked(const char*, const AscendC::QuantizeParams& params) { return params.m; }
JUMAR_INLINE int64_t rows_asked(const char* api, const AscendC::AscendQuantParam& params) {
  require(params.n != 0 && params.calCount % params.n == 0, api, "a `calCount` that is a multiple of `n`");
  return params.n == 0 ? 0 : params.calCount / params.n;
}

// Gives each scale and offset of an m x n matrix the tile that the policy says.
JUMAR_INLINE Affine by_policy(Affine call, QuantizationPolicy policy, int64_t m, int64_t n, int64_t group,
                              bool groups_columns) {
  using Policy = QuantizationPolicy;
  call.extents = {m, n, n};
  call.tile_rows = policy < Policy::PER_TOKEN                       ? m
                   : policy == Policy::PER_GROUP && !groups_columns ? group
                                                                    : 1;
  call.tile_columns = policy == Policy::PER_CHANNEL ? 1
                      : policy != Policy::PER_GROUP ? n
                      : groups_columns              ? group
                                                    : 1;
  return call;
}

template <class D, class S, class Scale, class Offset>
JUMAR_INLINE Affine affine(const LocalTensor<D>& dst, const LocalTensor<S>& src, const Scale& scale,
                           const Offset& offset, bool has_offset, bool offset_first = false,
                           AscendC::RoundMode mode = {}) {
  Affine call{strided(dst), strided(src), either<float>(scale), only_if(has_offset, offset)};
  call.offset_first = offset_first;
  call.mode = static_cast<RoundMode>(mode);
  call.scale_type = element_type<Scale>;
  call.offset_type = element_type<Offset>;
  return call;
}

JUMAR_INLINE Affine sharing(Affine call) {
  call.may_share = true;
  return call;
}

// For the forms that take a policy. The older names have only two of them.
template <bool kOlder, QuantizationPolicy kPolicy, class Scale, class Params>
JUMAR_INLINE Affine with_policy(const char* api, Affine call, const Params& params, int32_t k_axis,
                                bool transposed = false) {
  using Policy = QuantizationPolicy;
  require(kPolicy <= Policy::PER_GROUP && (!kOlder || kPolicy >= Policy::PER_TOKEN), api,
          "a policy that is not reserved");
  require(is_tensor<Scale> != (kPolicy == Policy::PER_TENSOR), api,
          "a scalar scale for PER_TENSOR, and a tensor for any other policy");
  require(kOlder || call.offset.form == Form::Absent ||
              (bits_of(call.src.type) != 4 && bits_of(call.dst.type) != 4),
          api, "`hasOffset` to be false for a float of 4 bits");
  require(kPolicy != Policy::PER_GROUP || k_axis == 0 || k_axis == 1, api, "a `kDim` of 0 or 1");
  // Only a quantisation takes one offset with many scales.
  require(call.offset.form == Form::Absent || call.offset.form == call.scale.form ||
              (call.offset.form == Form::Scalar && !call.offset_first),
          api, "an offset that is a scalar for PER_TENSOR, and else has the form of the scale");
  call.has_policy = true;
  call.by_rows = kPolicy >= Policy::PER_TOKEN;
  call.group_size = kPolicy == Policy::PER_GROUP ? int64_t{params.groupSize} : -1;
  return by_policy(call, kPolicy, rows_asked(api, params), params.n, params.groupSize,
                   (k_axis != 0) != transposed);
}

// The counts in a config that has them all stand for those of the call.
JUMAR_INLINE int64_t fixed_or(const AscendC::AscendQuantConfig& config, uint32_t fixed, int64_t given) {
  return config.calcCount != 0 && config.workLocalSize != 0 && fixed != 0 ? fixed : given;
}

// Rows of `scales` elements, each with its own scale; or one row, if there is only one scale.
JUMAR_INLINE Affine by_channel(const char* api, const Affine& call, int64_t count, int64_t scales) {
  if (call.scale.form == Form::Scalar || scales == 0)
    return by_policy(call, QuantizationPolicy::PER_TENSOR, 1, count, 0, true);
  require(count % scales == 0, api, "a count that is a multiple of the number of scales");
  return by_policy(call, QuantizationPolicy::PER_CHANNEL, count / scales, scales, 0, true);
}

JUMAR_INLINE void check_config(const Invocation& invocation, const AscendC::AscendQuantConfig& config) {
  const uint64_t room = invocation.scratch.tensor.length;
  require(room == 0 || config.workLocalSize <= room, invocation.api,
          "a `workLocalSize` of at most the size of `sharedTmpBuffer`");
  require(config.offsetCount == 0 || config.offsetCount == config.scaleCount, invocation.api,
          "an `offsetCount` in its config that equals `scaleCount`");
}

// From the argument if it says, else from the shape of the scales, else from their number.
template <class Scales>
JUMAR_INLINE int64_t groups_along_k(const Scales& scales, int64_t given, int64_t count, int64_t k,
                                    bool transposed) {
  if constexpr (is_tensor<Scales>) {
    const AscendC::ShapeInfo info = scales.shapeInfo_;
    if (given == 0)
      return info.shapeDim == 2 ? info.shape[transposed ? 1 : 0]
             : count == 0       ? 0
                                : scales.GetSize() * k / count;
  }
  return given;
}

// The source is [k, n], or [n, k] if it is transposed, and groups lie along k.
JUMAR_INLINE Affine along_k(const Affine& call, int64_t count, int64_t k, int64_t groups, bool transposed) {
  constexpr int64_t kMxGroup = 32;
  const int64_t n = k == 0 ? 0 : count / k;
  const int64_t group = call.scale_type == DataType::Fp8E8M0 ? kMxGroup
                        : groups == 0                        ? 0
                                                             : divide_up(k, groups);
  require(!transposed || k * bits_of(call.src.type) % 256 == 0, "AscendAntiQuant",
          "a `k` that is a multiple of 32 bytes, if it is transposed");
  if (call.scale.form == Form::Scalar)
    return by_policy(call, QuantizationPolicy::PER_TENSOR, 1, count, 0, true);
  require(k != 0 && count % k == 0, "AscendAntiQuant", "a `k` that divides the size of its source");
  return by_policy(call, QuantizationPolicy::PER_GROUP, transposed ? n : k, transposed ? k : n, group,
                   transposed);
}

}  // namespace jumar::vector

// Nearly every routine comes with and without a `sharedTmpBuffer`, so their declarations are read twice.
#define JUMAR_SCRATCH const LocalTensor<uint8_t>&sharedTmpBuffer,
#define JUMAR_SCRATCH_IS_AT(position) (sharedTmpBuffer.GetPosition() == static_cast<int32_t>(position))
#define JUMAR_LAST_SCRATCH , const LocalTensor<uint8_t>& sharedTmpBuffer
#define JUMAR_INVOKE(Name, ...) \
  jvec::Invocation { #Name, jvec::strided(sharedTmpBuffer), __VA_ARGS__ }
#include "jumar/library/forms.h"
#undef JUMAR_SCRATCH
#undef JUMAR_SCRATCH_IS_AT
#undef JUMAR_LAST_SCRATCH
#undef JUMAR_INVOKE

#define JUMAR_SCRATCH
#define JUMAR_SCRATCH_IS_AT(position) true
#define JUMAR_LAST_SCRATCH
#define JUMAR_INVOKE(Name, ...) \
  jvec::Invocation { #Name, {}, __VA_ARGS__ }
#include "jumar/library/forms.h"
#undef JUMAR_SCRATCH
#undef JUMAR_SCRATCH_IS_AT
#undef JUMAR_LAST_SCRATCH
#undef JUMAR_INVOKE

#include "jumar/library/single_forms.h"
