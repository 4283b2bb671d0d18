// The high-level vector library. Tensors are dense unless a pitch, in elements from row to row, is given.
#pragma once

#include "jumar/abi/vector.h"

namespace jumar::abi::vector {

// What every routine has. With no scratch buffer it uses the UB that the TPipe has not given out.
struct Invocation {
  const char* api;
  Argument scratch;
  bool reuses_source = false;    // a chip may then compute there, and need no scratch space
  bool basic_block = false;      // the caller says that the shape is one for the fast path
  bool other_algorithm = false;  // the config asks for the one that is not the default
  uint32_t steps = 0;            // terms of Exp's series; rounds of Fmod
};

// Reports that "`api` needs `rule`". A cube core skips the routine, and this too.
JUMAR_ENTRY void break_rule(const char* api, const char* rule, Severity severity = Severity::Error);

struct Extents {
  int64_t rows, columns, pitch;
};

// clang-format off
enum class Function : uint8_t {
  Acos, Acosh, Asin, Asinh, Atan, Atanh, Cos, Cosh, Sin, Sinh, Tan, Tanh,
  Erf, Erfc, Digamma, Lgamma, Exp, Log, Log2, Log10, Power, Hypot, Fmod, Fma, Axpy,
  Ceil, Floor, Rint, Round, Trunc, Frac, Sign, Clamp, ClampMin, ClampMax, Where,
  IsFinite, IsInf, IsNan, LogicalAnd, LogicalOr, LogicalXor, LogicalNot,
  BitwiseAnd, BitwiseOr, BitwiseXor, BitwiseNot,
  Sigmoid, Swish, Gelu, FasterGelu, FasterGeluV2, GeGlu, SwiGlu, ReGlu,
};
// clang-format on

JUMAR_ENTRY void apply(const Invocation& invocation, Function function, int64_t count, const Argument& dst,
                       const Argument& a, const Argument& b = {}, const Argument& c = {});
JUMAR_ENTRY void arange(const Invocation& invocation, const Argument& dst, uint64_t first, uint64_t step,
                        int64_t count);
struct Philox {
  uint32_t key[2], counter[4];
  int rounds;
};
// The pitch is that of the random stream; dst is dense.
JUMAR_ENTRY void philox(const Invocation& invocation, const Argument& dst, const Philox& start,
                        const Extents& extents);
// DropOut and the Select that takes a byte for each element: dst = mask ? a * scale : b.
struct Filter {
  Argument dst, a, b, mask;
  Extents extents;
  int64_t mask_pitch;
  bool mask_has_bits;
  float scale;
  bool packs_mask;  // it may close the gaps between the rows of the mask, in place
};
JUMAR_ENTRY void filter(const Invocation& invocation, const Filter& call);

// Each row of a statistic is one block of equal values, or one value if it is `packed`.
struct Softmax {
  enum Kind : uint8_t {
    Plain,
    Logarithmic,
    FromStatistics,
    Flash,
    FlashUnscaled,
    FlashShifted,
    Gradient,
    GradientSum
  };

  Kind kind;
  Argument dst, src;
  Argument sum, max, in_sum, in_max, exp_max, local_max, mean, in_mean, gradient;
  Extents extents;
  int64_t fractal_rows;  // 0 for ND; the height of an NZ matrix
  bool updates, packed;
  uint32_t step;  // FlashShifted: which block this is, from 1
  float alpha;
};
JUMAR_ENTRY void softmax(const Invocation& invocation, const Softmax& call);
// Fills each row of dst whose `max` has the bits `from` with the scalar `src`. Returns whether any had.
JUMAR_ENTRY bool adjust_softmax(const Invocation& invocation, const Softmax& call, uint32_t from);

// What a kind does not use, and a gamma or beta that is turned off, is Absent.
struct Normalization {
  // Layer has the shape [B, S, H], and Rows the shape [A, R].
  enum Kind : uint8_t { Layer, Rows, FromStatistics, RootMeanSquare, Batch, Group };

  Kind kind;
  Argument dst, src, gamma, beta, mean, variance, rstd;
  Extents extents;
  float epsilon;
  Argument residual;  // DeepNorm normalises src * alpha + residual
  float alpha;
  int64_t channels, group_channels;  // GroupNorm: each row is a channel
  bool one_statistic;                // Normalize with an `aLength` of 1 in its config
};
JUMAR_ENTRY void normalize(const Invocation& invocation, const Normalization& call);
// `forward.dst` gets the normalised input.
JUMAR_ENTRY void layer_norm_gradient(const Invocation& invocation, const Normalization& forward,
                                     const Argument& dx, const Argument& dy);
// From `forward.src`, the normalised input, to the gradients of `forward.gamma` and `forward.beta`.
JUMAR_ENTRY void layer_norm_weight_gradients(const Invocation& invocation, const Normalization& forward,
                                             const Argument& dy);
struct Moments {
  Argument mean, deviation;  // the latter is a sum of squared distances from the mean
};
// If it is `in_place`, elements from `extents.columns` to the pitch pass through.
JUMAR_ENTRY void welford_update(const Invocation& invocation, const Moments& after, const Moments& before,
                                const Argument& x, const Extents& extents, float weight, bool in_place);
struct WelfordCounts {
  // Or else the last `tail_length` have `tail` samples each, and the rest `head`; with no tail, `rounds`.
  Argument tensor;
  uint32_t rounds, length, head, head_length, tail, tail_length;
  float over_length, over_total, corrected;  // the reciprocals that the caller worked out
  bool corrects;
};
JUMAR_ENTRY void welford_finalize(const Invocation& invocation, const Moments& total, const Moments& parts,
                                  const WelfordCounts& counts);

enum class Fold : uint8_t { Sum, Mean, Product, Max, Min, Any, All };
JUMAR_ENTRY void fold(const Invocation& invocation, Fold kind, const Argument& dst, const Argument& src,
                      const Extents& extents, bool along_rows, bool padded);
// Sum and Mean, which add the neighbours of each row in a tree, as `working`.
JUMAR_ENTRY void sum_rows(const Invocation& invocation, Fold kind, const Argument& dst, const Argument& src,
                          const Extents& extents, DataType working);
JUMAR_ENTRY void xor_sum(const Invocation& invocation, const Argument& dst, const Argument& a,
                         const Argument& b, int64_t count);
JUMAR_ENTRY void cumulative_sum(const Invocation& invocation, const Argument& dst, const Argument& last_row,
                                const Argument& src, const Extents& extents, bool along_rows);

// dst = src * scale + offset, or (src + offset) * scale. A tile of elements shares each scale and offset.
struct Affine {
  Argument dst, src, scale, offset;
  Extents extents;
  int64_t tile_rows, tile_columns;
  bool offset_first;
  RoundMode mode;
  int64_t dst_pitch;  // 0 if it is the source's
  // The forms that take a policy compute in float, and have rules of their own.
  bool has_policy;
  bool may_share;                    // dst may start where src does
  int64_t group_size;                // -1 unless the policy is PER_GROUP
  bool by_rows;                      // the policy is PER_TOKEN or PER_GROUP
  DataType scale_type, offset_type;  // as given: a scalar arrives as a float
};
JUMAR_ENTRY void quantize(const Invocation& invocation, const Affine& call);

// The first `kept` of each row, in order. With no src_index, an index is a position in the row.
struct Ranking {
  Argument dst, dst_index, src, src_index, finished;
  Extents extents;
  int64_t kept;
  bool descending;
  bool is_top_k;      // NaN comes first in either order
  bool merges;        // rather than going by radix
  bool whole_blocks;  // rows of the results are padded to blocks, and all rows share one row of src_index
  bool has_options;   // its config sets the order, or leaves the results unsorted
};
JUMAR_ENTRY void rank(const Invocation& invocation, const Ranking& call);
// Checks an operand of a call that has nothing to do on this chip.
JUMAR_ENTRY void check_scores(const Invocation& invocation, const Argument& src);
// A repeat is 32 records, or 16 proposals on dav-2002.
JUMAR_ENTRY void sort_records(const Invocation& invocation, const Argument& dst, const Operand& src,
                              const Operand& indices, int64_t repeats, bool fully);
JUMAR_ENTRY void split_records(const Invocation& invocation, const Argument& scores, const Operand& indices,
                               const Operand& src, int64_t repeats);

// `axis` is the one that is stretched, in the form that names it.
JUMAR_ENTRY void broadcast(const Invocation& invocation, const Argument& dst, const Operand& src,
                           const uint32_t* dst_shape, const uint32_t* src_shape, int rank, int axis = -1);
// Copies each row's columns to `left` columns into a row of dst, and puts `value` on either side.
JUMAR_ENTRY void pad_rows(const Invocation& invocation, const Argument& dst, const Operand& src,
                          const Extents& extents, int64_t left, int64_t right, int32_t value);
JUMAR_ENTRY void pack_rows(const Invocation& invocation, const Argument& dst, const Operand& src,
                           const Extents& extents);
// `scenario` is an AscendC::TransposeType, and `shape` has four extents, padded in front with ones.
JUMAR_ENTRY void permute(const Invocation& invocation, const Argument& dst, const Operand& src, int scenario,
                         const uint32_t* shape);
// Between NCDHW and either NDC1HWC0 or FRACTAL_Z_3D.
struct Volume {
  int64_t batches, channels, depth, area;
  bool fractal, to_blocked;
};
JUMAR_ENTRY void reformat(const Invocation& invocation, const Argument& dst, const Operand& src,
                          const Volume& volume);

}  // namespace jumar::abi::vector
