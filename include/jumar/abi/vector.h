// The vector unit's work on tensors in UB. A repeat covers 8 blocks of 32 bytes of the widest operand, and
// a mask picks its lanes. Parameters keep the API's units, so that their ranges can be checked.
#pragma once

#include "jumar/abi/arithmetic.h"
#include "jumar/abi/types.h"

namespace jumar::abi::vector {

// How a call says which elements it covers. In Counter mode every mask is a count of elements.
enum class Coverage : uint8_t {
  Count,     // the first `mask` elements
  Leading,   // the first `mask` lanes of each repeat
  Bits,      // the lanes that `bits` names; it has a second word only if a repeat has over 64 lanes
  Register,  // whatever the mask register holds
};

// What a config's `algo` asks of Div, Exp and the like. A chip with vector registers takes subnormal sources
// and results of these for zeros, unless it is asked to keep them.
enum class Algorithm : uint8_t {
  Intrinsic,
  Flushing,
  Exact,
  ExactWithSubnormals,
  WithSubnormals,
};
constexpr bool keeps_subnormals(Algorithm algorithm) { return algorithm >= Algorithm::ExactWithSubnormals; }

constexpr bool has_algorithm(Algorithm algorithm, DataType type) {
  if (algorithm <= Algorithm::Flushing || type == DataType::Float) return true;
  return type == (algorithm == Algorithm::Exact            ? DataType::Complex64
                  : algorithm == Algorithm::WithSubnormals ? DataType::Half
                                                           : DataType::Float);
}

// What every call has.
struct Call {
  const char* api;  // what the user called; static storage
  Coverage coverage = Coverage::Count;
  int64_t mask = 0;
  int64_t repeats = 1;
  const uint64_t* bits = nullptr;
  bool auto_synced = true;  // false for the C API
  Algorithm algorithm = Algorithm::Intrinsic;
};

enum class Form : uint8_t {
  Absent,
  Vector,
  Scalar,   // `tensor.address` holds its bits
  Element,  // the tensor's first element, used as a scalar
};

// As a repeat stride: each repeat starts where the one before ended.
inline constexpr int32_t kDense = INT32_MIN;

struct Argument {
  Operand tensor;
  DataType type = DataType::Opaque;
  Form form = Form::Absent;
  int32_t block_stride = 1;  // in blocks, start to start
  int32_t repeat_stride = kDense;
};

constexpr Argument scalar_argument(DataType type, uint64_t bits) { return {{bits}, type, Form::Scalar}; }

// The result is converted to dst's type, which gives AddReluCast, MulCast and their kin.
enum class Operation : uint8_t {
  Copy,  // a; from a scalar, it fills
  Convert,
  RoundToInteger,
  ShiftRightRounding,
  JUMAR_ARITHMETIC(JUMAR_ENUMERATOR)
};

// The values of AscendC::RoundMode and AscendC::CMPMODE.
enum class RoundMode : uint8_t { None, Rint, Floor, Ceil, Round, Trunc, Odd, Hybrid };
enum class Comparison : uint8_t { Less, Greater, Equal, LessEqual, GreaterEqual, NotEqual };

// For rules that only a call's form can break. `breach` completes a sentence that starts with the call's
// name.
JUMAR_ENTRY void warn(const char* api, const char* breach);
JUMAR_ENTRY void refuse(const char* api, const char* breach);  // an error

// Registers. The type is the one that the mask is meant for, if the call names one.
JUMAR_ENTRY void set_mask(uint64_t high, uint64_t low, DataType type = DataType::Opaque);
JUMAR_ENTRY void set_leading_mask(int64_t lanes, bool as_count, DataType type);
JUMAR_ENTRY void set_mask_counts(bool counter_mode);
constexpr uint64_t deq_parameters(float scale, int16_t offset, bool is_signed) {
  return __builtin_bit_cast(uint32_t, scale) | uint64_t(offset & 0x1ff) << 37 | uint64_t{is_signed} << 46;
}
// A half, or deq_parameters() if the scale's type is float.
JUMAR_ENTRY void set_deq_scale(uint64_t bits, DataType type);
// Each array has 16 elements.
JUMAR_ENTRY void set_deq_table(const Operand& table, const float* scales, const int16_t* offsets,
                               const bool* are_signed);
JUMAR_ENTRY void set_compare_mask(const Operand& src);
JUMAR_ENTRY void get_compare_mask(const Operand& dst);

// What the last instruction of its kind left for the scalar unit. Reading one waits for the vector pipe,
// except in the C API.
enum class Result : uint8_t {
  Sum,
  Extreme,  // the value in the low 32 bits, and its index above
  Kept,     // how many elements compress() kept
  Merged,   // 16 bits for each list: how many records merge() took from it
};
JUMAR_ENTRY uint64_t result(const Call& call, Result which, DataType type = DataType::Opaque);

// Element by element.
JUMAR_ENTRY void map(const Call& call, Operation operation, const Argument& dst, const Argument& a,
                     const Argument& b = {}, RoundMode mode = RoundMode::None);
// Mull: the lower and the upper half of each product.
JUMAR_ENTRY void multiply_wide(const Call& call, const Argument& low, const Argument& high, const Argument& a,
                               const Argument& b);
// Cast. From int32_t to half it multiplies by the deq scale; from float to float it rounds to an integer.
JUMAR_ENTRY void cast(const Call& call, const Argument& dst, const Argument& src, RoundMode mode);
// From int16_t to 8 bits, into one half of each block. `per_lane` takes 16 scales from the deq table.
JUMAR_ENTRY void dequantize(const Call& call, const Argument& dst, const Argument& src, bool per_lane,
                            bool upper_half);
// The Copy API, whose Counter mode counts the elements of each repeat.
JUMAR_ENTRY void copy(const Call& call, const Argument& dst, const Argument& src);
JUMAR_ENTRY void count_up(const Call& call, const Argument& dst, uint64_t first);
JUMAR_ENTRY void pad(const Call& call, const Argument& dst, const Argument& src, int mode, bool on_right);

// Writes one bit for each lane. With no dst, one repeat goes to the compare mask.
JUMAR_ENTRY void compare(const Call& call, Comparison comparison, const Argument& dst, const Argument& a,
                         const Argument& b);
// Takes a where the bit is 1, else b. Every repeat reads the same bits unless they `advance`. With no `bits`
// the compare mask holds them, or their address if they advance; with no b it holds that scalar.
JUMAR_ENTRY void select(const Call& call, const Argument& dst, const Argument& bits, bool advance,
                        const Argument& a, const Argument& b);
// GatherMask. `pattern` is a tensor of bits, or a scalar from 1 to 7. Coverage::Count is its Counter mode.
JUMAR_ENTRY void compress(const Call& call, const Argument& dst, const Argument& src,
                          const Argument& pattern);

enum class Reduction : uint8_t { Sum, Max, Min };
enum class Group : uint8_t { Pair, Block, Repeat };
enum class ReduceOrder : uint8_t { ValueIndex, IndexValue, OnlyValue, OnlyIndex };

// One result for each group. dst's repeat stride is in units of what one repeat writes.
JUMAR_ENTRY void reduce(const Call& call, Reduction reduction, Group group, const Argument& dst,
                        const Argument& src, ReduceOrder order = ReduceOrder::OnlyValue);
JUMAR_ENTRY void reduce_all(const Call& call, Reduction reduction, const Argument& dst, const Argument& src,
                            const Operand& scratch, bool with_index);

// Offsets are uint32_t, in bytes from `base` bytes into the tensor that they index.
JUMAR_ENTRY void gather(const Call& call, const Argument& dst, const Operand& src, const Operand& offsets,
                        uint32_t base);
JUMAR_ENTRY void scatter(const Call& call, const Operand& dst, const Argument& src, const Operand& offsets,
                         uint32_t base);
JUMAR_ENTRY void gather_blocks(const Call& call, const Argument& dst, const Operand& src,
                               const Operand& offsets);
struct Interpolation {
  Operand src, offsets, weights, scratch;
  int64_t dst_step;  // in elements, from one repeat to the next
  int64_t terms;     // repeats that are summed into one repeat of dst
  bool weight_per_block;
};
JUMAR_ENTRY void interpolate(const Call& call, const Argument& dst, const Interpolation& interpolation);

// Rearrangements, which ignore the mask.
JUMAR_ENTRY void broadcast_to_blocks(const Call& call, const Argument& dst, const Operand& src);
// One matrix of 16 x 16. The form `with_params` has fewer types.
JUMAR_ENTRY void transpose(const Call& call, const Argument& dst, const Operand& src,
                           bool with_params = false);
// Between NCHW and NHWC.
struct Images {
  int64_t count, channels, pixels;
  bool to_channels_last;
  Operand scratch;
};
JUMAR_ENTRY void transpose_images(const Call& call, const Argument& dst, const Operand& src,
                                  const Images& images);
struct BlockLists {
  Operand dst[16], src[16];
  DataType type;
  uint16_t dst_repeat_stride, src_repeat_stride;
  bool dst_upper_half, src_upper_half;  // for 8-bit types
};
JUMAR_ENTRY void transpose_blocks(const Call& call, const BlockLists& lists);
// Each has `call.mask` elements. Joined, `whole` is `even` and `odd` in turn.
struct Strands {
  Operand whole[2], even, odd;
  DataType type;
  bool one_tensor = false;  // whole[1] goes on where whole[0] ends
};
JUMAR_ENTRY void interleave(const Call& call, const Strands& strands);
JUMAR_ENTRY void deinterleave(const Call& call, const Strands& strands);

// Sorting is by falling score, and stable. A record is a score and an index in 8 bytes, or on dav-2002 a
// proposal of 8 elements.
// Only the page of `Sort32` asks that each operand start on a whole repeat.
JUMAR_ENTRY void sort_32(const Call& call, const Argument& dst, const Operand& scores, const Operand& indices,
                         bool starts_on_repeats = false);
JUMAR_ENTRY void sort_16_proposals(const Call& call, const Argument& dst, const Operand& src);
JUMAR_ENTRY void set_proposal_field(const Call& call, const Argument& dst, const Operand& src, int field);
JUMAR_ENTRY void get_proposal_field(const Call& call, const Argument& dst, const Operand& src, int field);
struct MergeLists {
  Operand lists[4];
  uint16_t lengths[4];
  uint16_t valid;  // a bit for each list
  bool stop_when_one_ends;
  bool proposals;
};
JUMAR_ENTRY void merge(const Call& call, const Argument& dst, const MergeLists& lists);

}  // namespace jumar::abi::vector

namespace jumar::abi {

// Bits `first` to `last` of the CTRL register, on either kind of core.
JUMAR_ENTRY void set_control(int first, int last, uint64_t value);
JUMAR_ENTRY void reset_control(int first, int last);
JUMAR_ENTRY uint64_t control(int first, int last);

}  // namespace jumar::abi
