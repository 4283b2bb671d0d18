// The C API's cube calls: the way into L1, L0A and L0B, Mmad, and the ways out of L0C.
#pragma once

#include "jumar/abi/vector.h"
#include "jumar/c_api/loads.h"
#include "jumar/cube/builtins.h"
#include "jumar/cube/fixpipe.h"

// Jumar has no step after Fixpipe's first quantisation, so it runs only NoConv.
enum QuantMode_post {
  NoConv,
  QS162B8_POST,
  VQS162B8_POST,
  QF162B8_POST,
  VQF162B8_POST,
  QS162S4_POST,
  VQS162S4_POST,
  QF162S4_POST,
  VQF162S4_POST,
  QS162S16_POST,
  VQS162S16_POST,
  QF162S16_POST,
  VQF162S16_POST
};

namespace jumar::c_api {

// Four fields of 16 bits, all but the first in blocks of 32 bytes.
struct NzParameters {
  uint16_t matrices, row_stride, column_stride, matrix_stride;
};

template <class T>
JUMAR_INLINE void copy_to_nz(const abi::Transfer& transfer, uint64_t pitch, int64_t rows, int64_t columns,
                             uint64_t matrix_stride, bool column_major, bool small_c0) {
  const NzParameters& nz = state<NzParameters>();
  constexpr int64_t kBytes = sizeof(T);
  if (nz.matrices == 0)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "`%s` copies nothing, because `asc_set_gm2l1_nz_para` has not set a count of matrices",
                transfer.api);
  if (small_c0 && columns > 4)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "smallc0_en of `%s` has no effect, because d_value is above 4", transfer.api);
  abi::copy_nd_to_nz(
      transfer, {nz.matrices, rows, columns, int64_t(matrix_stride) / kBytes, int64_t(pitch) / kBytes,
                 nz.column_stride, nz.row_stride, nz.matrix_stride * 32 / kBytes, column_major, small_c0});
}

inline constexpr uint8_t kLeakyRelu = 2;

// What asc_set_l0c2gm_config was last given.
struct DrainTables {
  uint64_t relu, quant;
  bool clears_unit_flags;
};

struct Drain {
  uint16_t n, m;
  uint32_t dst_stride;
  uint16_t src_stride;
  uint8_t unit_flag;
  uint64_t quantisation;
  uint8_t relu;
  bool channel_split, to_rows, to_columns = false;
  bool later_steps = false;  // any of the options that Jumar lacks
  uint8_t split = 0;
};

inline constexpr Types kAccumulators = kTypes<int32_t, float>;

JUMAR_INLINE constexpr Types results_of_drain(Space to, DataType from) {
  const Types same = Types{1} << static_cast<int>(from), narrow = kInts8 | kTypes<half>;
  if (kVersion2) return to == Space::L1 ? same | narrow : same | narrow | kBFloat | kFp8 | kHiFloat;
  // One way of making uint8_t is listed for each destination.
  const bool of_floats = from == DataType::Float;
  return kTypes<int8_t, half> | (of_floats ? kBFloat : kTypes<int16_t>) | (to == Space::GM ? same : 0) |
         (of_floats == (to == Space::GM) ? kTypes<uint8_t> : 0);
}

// The manual's strides start at 1, but the vendor's samples give 0 for a single matrix.
JUMAR_INLINE void set_matrices(const char* api, uint64_t matrices, uint64_t src_stride, uint64_t dst_stride) {
  not_zero(api, "nd_num", matrices);
  in_range(api, "nd_num", matrices, 0, UINT16_MAX);
  in_range(api, "dst_nd_stride", dst_stride, matrices > 1, UINT32_MAX);
  AscendC::SetFixpipeNz2ndFlag(matrices, src_stride, dst_stride);
}

// A register holds the top 19 bits of a float.
JUMAR_INLINE void check_finite(const char* api, uint32_t factor) {
  if ((factor >> 23 & 0xff) == 0xff)
    abi::report(FindingKind::BadParameter, Severity::Error, "a factor of `%s` is infinite or NaN", api);
}

template <class T>
JUMAR_INLINE void issue_drain(const abi::Transfer& transfer, const Drain& how) {
  if (how.later_steps || how.relu > kLeakyRelu)
    abi::unsupported(
        "clipping, a table of ReLU slopes, element-wise steps or a second quantisation out of L0C");
  using Layout = AscendC::CO2Layout;
  const auto mode = static_cast<QuantMode_t>(how.quantisation);
  const DataType to = std::is_void_v<T> ? cube::result_of(mode, transfer.type)
                                        : data_type_of<std::conditional_t<std::is_void_v<T>, int, T>>;
  abi::cube::Fixpipe fixpipe =
      cube::fixpipe_of({how.n, how.m, how.src_stride, how.dst_stride, mode, how.unit_flag},
                       how.to_columns ? Layout::COLUMN_MAJOR
                       : how.to_rows  ? Layout::ROW_MAJOR
                                      : Layout::NZ,
                       transfer.type, to);
  // dav-2201 counts an Nz stride in blocks.
  if (!kVersion2 && !how.to_rows) fixpipe.dst_stride *= 256 / bits_of(to);
  fixpipe.relu = how.relu != 0;
  fixpipe.leaky = how.relu == kLeakyRelu;
  fixpipe.channel_split = how.channel_split;
  fixpipe.split = static_cast<abi::cube::Split>(how.split);
  abi::cube::fixpipe_from_registers(transfer, fixpipe);
}

// With the rules of the C API's pages.
template <class T>
JUMAR_INLINE void drain(const abi::Transfer& transfer, const Drain& how) {
  if constexpr (!std::is_void_v<T>)
    takes_pair(transfer.api, is_in(results_of_drain(transfer.dst.space, transfer.type), data_type_of<T>),
               data_type_of<T>, transfer.type);
  not_zero(transfer.api, "n_size or m_size", how.n && how.m);
  not_zero(transfer.api, "the destination's stride", how.dst_stride);
  if (how.to_rows) in_range(transfer.api, "m_size", how.m, 0, 8192);
  if (transfer.dst.space == Space::GM)
    aligned_in_gm(transfer.api, reinterpret_cast<void*>(transfer.dst.address));
  issue_drain<T>(transfer, how);
}

// The manual makes the offset from a pointer, divided by 16. Only its low bits would be there on a chip.
JUMAR_INLINE void* in_bias_table(uint64_t offset) { return reinterpret_cast<void*>(offset % (1 << 20)); }

// A bias is read from the start of BT.
template <class C, class A, class B>
JUMAR_INLINE void mmad(const char* api, C* c, A* a, B* b, int64_t m, int64_t k, int64_t n, uint8_t unit_flag,
                       bool option, bool from_bias, bool from_zero, bool scaled, bool sparse = false) {
  using abi::cube::Initial;
  const Initial initial = from_zero ? Initial::Zero : from_bias ? Initial::Bias : Initial::Accumulator;
  if (scaled && !option && m > 1)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "`%s` needs disable_gemv unless left_height is 1, but it is %ld", api, m);
  abi::cube::mmad({api,
                   operand(c, Space::L0C),
                   operand(a, Space::L0A),
                   operand(b, Space::L0B),
                   {0, 0, 0, Space::BT},
                   data_type_of<C>,
                   data_type_of<A>,
                   data_type_of<B>,
                   m,
                   n,
                   k,
                   initial,
                   unit_flag,
                   !(kVersion2 && option),
                   !kVersion2 && option,
                   scaled,
                   sparse});
}

}  // namespace jumar::c_api

namespace jumar::c_api::calls {

// `option` is disable_gemv on dav-3510 and k_direction_align on dav-2201.
#define JUMAR_MMAD(name, scaled, types)                                                         \
  template <class C, class A, class B>                                                          \
  JUMAR_INLINE void name(C* c, A* a, B* b, U16 m, U16 k, U16 n, uint8_t unit_flag, bool option, \
                         bool from_bias, bool from_zero) {                                      \
    takes(#name, types, data_type_of<A>);                                                       \
    mmad(#name, c, a, b, m, k, n, unit_flag, option, from_bias, from_zero, scaled);             \
  }
JUMAR_MMAD(asc_mmad, false, kTypes<int8_t> | kFloats | kBFloat | (kVersion2 ? kFp8 | kHiFloat : 0))
JUMAR_MMAD(asc_mmad_s4, false, kInt4)
JUMAR_MMAD(asc_mmad_mx, true, kFp8 | kFp4)
#undef JUMAR_MMAD

#define JUMAR_WITH_OFFSETS(name)                                                                     \
  template <class C, class A, class B>                                                               \
  JUMAR_INLINE void name(C* c, A* a, B* b, U16 m, U16 k, U16 n, uint8_t, uint8_t, uint8_t unit_flag, \
                         bool option, bool offsets_weights, bool from_bias, bool from_zero) {        \
    if (offsets_weights) abi::unsupported("is_weight_offset in `" #name "`");                        \
    name(c, a, b, m, k, n, unit_flag, option, from_bias, from_zero);                                 \
  }
JUMAR_WITH_OFFSETS(asc_mmad)
JUMAR_WITH_OFFSETS(asc_mmad_s4)
#undef JUMAR_WITH_OFFSETS
JUMAR_WITH_SYNC(asc_mmad)
JUMAR_WITH_SYNC(asc_mmad_s4)
JUMAR_WITH_SYNC(asc_mmad_mx)

template <class C, class A>
JUMAR_INLINE void asc_mmad_sparse(C* c, A* a, A* b, U16 m, U16 k, U16 n, uint8_t unit_flag, bool from_bias,
                                  bool from_zero) {
  mmad("asc_mmad_sparse", c, a, b, m, k, n, unit_flag, false, from_bias, from_zero, false, true);
}
JUMAR_WITH_SYNC(asc_mmad_sparse)

// The order in which the cube produces its fractals changes no result.
inline void asc_set_mmad_direction_m() {}
inline void asc_set_mmad_direction_n() {}

// Bit 45 of CTRL makes the cube read fp8_e4m3fn_t as hifloat8_t.
JUMAR_INLINE void asc_enable_hif8() {
  only_in_version(2, __func__);
  abi::set_control(45, 45, 1);
}
JUMAR_INLINE void asc_enable_fp8() {
  only_in_version(2, __func__);
  abi::set_control(45, 45, 0);
}

JUMAR_INLINE void asc_enable_hf32() { abi::cube::set_hf32(true); }
JUMAR_INLINE void asc_enable_hf32_trans(uint32_t mode) { abi::c_api::set_hf32_rounding(mode); }
JUMAR_INLINE void asc_set_fp32_mode() { abi::cube::set_hf32(false); }

JUMAR_INLINE void asc_set_l0c_copy_prequant(uint64_t scale) { abi::cube::set_fixpipe_quant(scale); }
JUMAR_INLINE void asc_set_l0c2gm_nz2nd(uint64_t matrices, uint64_t src_stride, uint64_t dst_stride) {
  only_in_version(2, __func__);
  in_range(__func__, "src_nd_stride", src_stride, 0, UINT16_MAX);
  set_matrices(__func__, matrices, src_stride, dst_stride);
}
JUMAR_INLINE void asc_set_l0c_copy_params(U16 matrices, U16 src_stride, U16 dst_stride) {
  only_in_version(1, __func__);
  in_range(__func__, "src_nd_stride", src_stride, matrices > 1, 512);
  set_matrices(__func__, matrices, src_stride, dst_stride);
}
// The table's address in FB is in units of 128 bytes.
JUMAR_INLINE void asc_set_l0c2gm_config(uint64_t relu_table, uint64_t quant_table, bool clear_unit_flags) {
  state<DrainTables>() = {relu_table, quant_table, clear_unit_flags};
  abi::cube::set_fixpipe_quant_table({uint32_t(quant_table * 128), 0, 0, Space::FB});
  if (clear_unit_flags) abi::cube::clear_unit_flags();
}

JUMAR_INLINE uint64_t asc_get_l0c2gm_relu() {
  only_in_version(1, __func__);
  return state<DrainTables>().relu;
}
JUMAR_INLINE uint64_t asc_get_l0c2gm_prequant() {
  only_in_version(1, __func__);
  return state<DrainTables>().quant;
}
JUMAR_INLINE uint64_t asc_get_l0c2gm_unitflag() {
  only_in_version(1, __func__);
  return state<DrainTables>().clears_unit_flags;
}

template <class T>
JUMAR_INLINE void asc_set_l0c2gm_lrelu_alpha(T slope) {
  takes("asc_set_l0c2gm_lrelu_alpha", kFloats, data_type_of<T>);
  abi::cube::set_fixpipe_slope(static_cast<float>(slope));
}
// Bits 13 to 31 are those of a float. The top half is for the second stage, which Jumar refuses to run.
JUMAR_INLINE void asc_set_l0c2gm_relu_alpha(uint64_t bits) {
  only_in_version(2, __func__);
  check_finite(__func__, bits >> 32);
  asc_set_l0c2gm_lrelu_alpha(from_bit_pattern<float>(uint32_t(bits) >> 13 << 13));
}
// Only that second stage reads this register.
JUMAR_INLINE void asc_set_l0c2gm_quant_post(uint64_t bits) {
  only_in_version(2, __func__);
  check_finite(__func__, bits);
}

JUMAR_INLINE void asc_copy_l12bt(uint64_t offset, const void* src, uint32_t size) {
  void* dst = in_bias_table(offset);
  abi::copy_elements(JUMAR_TRANSFER(asc_copy_l12bt, BT, L1), size);
}
template <class T>
JUMAR_INLINE void asc_copy_l12bt(uint64_t offset, const T* src, uint16_t widens, U16 count, U16 blocks,
                                 U16 src_gap, U16 dst_gap) {
  check_bursts("asc_copy_l12bt", count, blocks);
  void* dst = in_bias_table(offset);
  abi::Transfer transfer = JUMAR_TRANSFER(asc_copy_l12bt, BT, L1);
  if (!widens || transfer.type != DataType::BFloat16)
    transfer.type = widens ? DataType::Half : DataType::Float;
  abi::copy_bursts(transfer, {count, blocks, src_gap, dst_gap});
}
JUMAR_WITH_SYNC_IF(asc_copy_l12bt, == 3)

#if JUMAR_HAS(c_api_v2)
JUMAR_INLINE void asc_set_gm2l1_nz_para(uint64_t fields) {
  __builtin_memcpy(&state<NzParameters>(), &fields, sizeof fields);
}

// Its top 16 bits are the stride from row to row in L0C, for column-major output.
JUMAR_INLINE void asc_set_l0c2gm_channel_para(uint64_t fields) {
  not_zero(__func__, "the stride in bits 48 to 63", fields >> 48);
  abi::cube::set_fixpipe_row_stride(fields >> 48);
}

#define JUMAR_TO_NZ(name, column_major)                                                                     \
  template <class T>                                                                                        \
  JUMAR_INLINE void name(T* dst, const T* src, uint64_t pitch, CubeCache cache, U16 rows, uint32_t columns, \
                         uint64_t matrix_stride, bool small_c0) {                                           \
    copy_to_nz<T>(JUMAR_TRANSFER(name, L1, GM, kPaddedLoads, cache.bypasses), pitch, rows, columns,         \
                  matrix_stride, column_major, small_c0);                                                   \
  }                                                                                                         \
  JUMAR_WITH_SYNC(name)
JUMAR_TO_NZ(asc_copy_gm2l1_nd2nz, false)
JUMAR_TO_NZ(asc_copy_gm2l1_dn2nz, true)
#undef JUMAR_TO_NZ

#define JUMAR_LOAD(name, to, transpose)                                                           \
  template <class T>                                                                              \
  JUMAR_INLINE void name(T* dst, const T* src, U16 m_start, U16 k_start, U8 m_step, U8 k_step,    \
                         int16_t src_stride, U16 dst_stride) {                                    \
    abi::cube::load_block(JUMAR_TRANSFER(name, to, L1, kBlockTypes),                              \
                          {m_start, k_start, m_step, k_step, src_stride, dst_stride, transpose}); \
  }                                                                                               \
  JUMAR_WITH_SYNC(name)
JUMAR_LOAD(asc_copy_l12l0a, L0A, false)
JUMAR_LOAD(asc_copy_l12l0b, L0B, false)
JUMAR_LOAD(asc_copy_l12l0a_transpose, L0A, true)
JUMAR_LOAD(asc_copy_l12l0b_transpose, L0B, true)
#undef JUMAR_LOAD

template <class T>
JUMAR_INLINE void asc_copy_l12l0b_trans(T* dst, const T* src, U16 start, U8 repeat, U16 src_stride,
                                        U16 dst_gap, U16 dst_fractal_gap, U16 src_fractal_gap) {
  not_zero("asc_copy_l12l0b_trans", "repeat", repeat);
  abi::cube::load_transposed(JUMAR_TRANSFER(asc_copy_l12l0b_trans, L0B, L1, kBlockTypes & ~kInts16),
                             {start, repeat, src_stride, dst_gap, dst_fractal_gap, src_fractal_gap, true});
}
JUMAR_WITH_SYNC(asc_copy_l12l0b_trans)

#define JUMAR_LOAD_SCALES(name, to)                                                                  \
  template <class T>                                                                                 \
  JUMAR_INLINE void name(uint64_t dst, const T* src, U16 x_start, U16 y_start, U8 x_step, U8 y_step, \
                         U16 src_stride, U16 dst_stride) {                                           \
    takes(#name, kScale, data_type_of<T>);                                                           \
    cube::load_scales<Space::to>(#name, dst, src,                                                    \
                                 {x_start, y_start, x_step, y_step, src_stride, dst_stride});        \
  }                                                                                                  \
  JUMAR_WITH_SYNC(name)
JUMAR_LOAD_SCALES(asc_copy_l12l0a_mx, L0AMx)
JUMAR_LOAD_SCALES(asc_copy_l12l0b_mx, L0BMx)
#undef JUMAR_LOAD_SCALES

// The three ways out differ in the parameters between the strides and `clip`.
#define JUMAR_DRAIN(name, to, bypasses_l2, halves, core, ...)                                                \
  template <class T, class U>                                                                                \
  JUMAR_INLINE void name(T* dst, const U* src, U16 n, U16 m, uint32_t dst_stride, U16 src_stride,            \
                         __VA_ARGS__, uint8_t clip, uint8_t unit_flag, uint64_t quantisation, uint8_t relu,  \
                         bool channel_split, bool to_rows, uint64_t quantisation_after, uint8_t relu_after,  \
                         bool clip_after, uint8_t elementwise, bool /*dequantises_elementwise*/,             \
                         bool pads_c0, bool broadcasts, bool to_columns) {                                   \
    abi::Transfer transfer = JUMAR_TRANSFER(name, to, L0C, kAccumulators, bypasses_l2);                      \
    transfer.sub_block = core;                                                                               \
    const bool later_steps =                                                                                 \
        clip || quantisation_after || relu_after || clip_after || elementwise || pads_c0 || broadcasts;      \
    drain<T>(transfer, {n, m, dst_stride, src_stride, unit_flag, quantisation, relu, channel_split, to_rows, \
                        to_columns, later_steps, halves});                                                   \
  }
JUMAR_DRAIN(asc_copy_l0c2gm, GM, cache.bypasses, 0, 0, CubeCache cache)
JUMAR_DRAIN(asc_copy_l0c2l1, L1, cache.bypasses, 0, 0, StoreCache cache)
JUMAR_DRAIN(asc_copy_l0c2ub, UB, false, split, !split && sub_block, uint8_t split, bool sub_block)
#undef JUMAR_DRAIN

template <class T, class U>
JUMAR_INLINE void asc_copy_l0c2l1(T* dst, const U* src, U16 n, U16 m, uint32_t dst_stride, U16 src_stride,
                                  uint8_t clip, uint8_t unit_flag, uint64_t quantisation, uint8_t relu,
                                  bool channel_split, bool to_rows, uint64_t quantisation_after,
                                  uint8_t relu_after, bool clip_after, uint8_t elementwise,
                                  bool dequantises_elementwise, bool pads_c0) {
  asc_copy_l0c2l1(dst, src, n, m, dst_stride, src_stride, 0, clip, unit_flag, quantisation, relu,
                  channel_split, to_rows, quantisation_after, relu_after, clip_after, elementwise,
                  dequantises_elementwise, pads_c0, false, false);
}
JUMAR_WITH_SYNC(asc_copy_l0c2gm)
JUMAR_WITH_SYNC(asc_copy_l0c2l1)
JUMAR_WITH_SYNC(asc_copy_l0c2ub)

#else
template <class T>
JUMAR_INLINE void asc_copy_gm2l1_nd2nz(T* dst, const T* src, U16 matrices, U16 rows, U16 columns,
                                       U16 src_matrix_stride, U16 src_pitch, U16 column_stride,
                                       U16 row_stride, U16 dst_matrix_stride) {
  not_zero(__func__, "src_d_value, dst_nz_c0_stride or dst_nz_n_stride",
           src_pitch && column_stride && row_stride);
  if (matrices > 1) not_zero(__func__, "dst_nz_matrix_stride", dst_matrix_stride);
  in_range(__func__, "dst_nz_c0_stride", column_stride, 0, 16384);
  in_range(__func__, "dst_nz_n_stride", row_stride, 0, 16384);
  aligned_in_gm(__func__, src, sizeof(T));
  abi::copy_nd_to_nz(
      JUMAR_TRANSFER(asc_copy_gm2l1_nd2nz, L1, GM, kNumbers & ~kTypes<uint16_t>),
      {matrices, rows, columns, src_matrix_stride, src_pitch, column_stride, row_stride, dst_matrix_stride});
}
JUMAR_WITH_SYNC(asc_copy_gm2l1_nd2nz)

#define JUMAR_LOADS(buffer, to)                                                                              \
  JUMAR_LOAD(asc_copy_gm2##buffer, to, GM)                                                                   \
  JUMAR_LOAD(asc_copy_l12##buffer, to, L1)                                                                   \
  template <class T>                                                                                         \
  JUMAR_INLINE void asc_copy_l12##buffer##_trans(T* dst, const T* src, U16 start, U8 repeat, U16 src_stride, \
                                                 U16 dst_gap, bool descending, U16 dst_fractal_gap) {        \
    abi::cube::load_transposed(JUMAR_TRANSFER(asc_copy_l12##buffer##_trans, to, L1, kFractalTypes),          \
                               {start, repeat, src_stride, dst_gap, dst_fractal_gap, 0, false, descending}); \
  }                                                                                                          \
  JUMAR_WITH_SYNC(asc_copy_l12##buffer##_trans)
// Pairs of int4b_t move as bytes, since unlike LoadData these calls take them from GM too.
#define JUMAR_LOAD(name, to, from)                                                                  \
  template <class T>                                                                                \
  JUMAR_INLINE void name(T* dst, const T* src, U16 start, U8 repeat, U16 src_stride, U16 dst_gap) { \
    not_zero(#name, "repeat", repeat);                                                              \
    abi::Transfer transfer = JUMAR_TRANSFER(name, to, from, kFractalTypes | kInt4);                 \
    if (transfer.type == DataType::Int4) transfer.type = DataType::Int8;                            \
    abi::cube::load_2d(transfer, {start, repeat, src_stride, dst_gap});                             \
  }                                                                                                 \
  JUMAR_WITH_SYNC(name)
JUMAR_LOADS(l0a, L0A)
JUMAR_LOADS(l0b, L0B)
#undef JUMAR_LOAD
#undef JUMAR_LOADS

#define JUMAR_DRAIN(name, to)                                                                        \
  template <class T, class U>                                                                        \
  JUMAR_INLINE void name(T* dst, const U* src, U16 n, U16 m, uint32_t dst_stride, U16 src_stride,    \
                         uint8_t unit_flag, uint64_t quantisation, uint8_t relu, bool channel_split, \
                         bool to_rows) {                                                             \
    drain<T>(JUMAR_TRANSFER(name, to, L0C, kAccumulators),                                           \
             {n, m, dst_stride, src_stride, unit_flag, quantisation, relu, channel_split, to_rows}); \
  }                                                                                                  \
  JUMAR_WITH_SYNC(name)
JUMAR_DRAIN(asc_copy_l0c2gm, GM)
JUMAR_DRAIN(asc_copy_l0c2l1, L1)
#undef JUMAR_DRAIN
#endif

}  // namespace jumar::c_api::calls
