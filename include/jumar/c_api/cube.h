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

template <class T>
JUMAR_INLINE void drain(const abi::Transfer& transfer, const Drain& how) {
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
  if (!JUMAR_HAS(c_api_v2) && !how.to_rows) fixpipe.dst_stride *= 256 / bits_of(to);
  fixpipe.relu = how.relu != 0;
  fixpipe.leaky = how.relu == kLeakyRelu;
  fixpipe.channel_split = how.channel_split;
  fixpipe.split = static_cast<abi::cube::Split>(how.split);
  abi::cube::fixpipe_from_registers(transfer, fixpipe);
}

// A bias is read from the start of BT.
template <class C, class A, class B>
JUMAR_INLINE void mmad(const char* api, C* c, A* a, B* b, int64_t m, int64_t k, int64_t n, uint8_t unit_flag,
                       bool option, bool from_bias, bool from_zero, bool scaled, bool sparse = false) {
  using abi::cube::Initial;
  const Initial initial = from_zero ? Initial::Zero : from_bias ? Initial::Bias : Initial::Accumulator;
  constexpr bool kNewer = JUMAR_HAS(c_api_v2);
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
                   !(kNewer && option),
                   !kNewer && option,
                   scaled,
                   sparse});
}

}  // namespace jumar::c_api

// `option` is disable_gemv on dav-3510 and k_direction_align on dav-2201.
#define JUMAR_MMAD(name, scaled)                                                                  \
  template <class C, class A, class B>                                                            \
  JUMAR_INLINE void name(C* c, A* a, B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag, \
                         bool option, bool from_bias, bool from_zero) {                           \
    jumar::c_api::mmad(#name, c, a, b, m, k, n, unit_flag, option, from_bias, from_zero, scaled); \
  }                                                                                               \
  template <class C, class A, class B>                                                            \
  JUMAR_INLINE void name(C* c, A* a, B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t, uint8_t,  \
                         uint8_t unit_flag, bool option, bool offsets_weights, bool from_bias,    \
                         bool from_zero) {                                                        \
    if (offsets_weights) jumar::abi::unsupported("is_weight_offset in `" #name "`");              \
    name(c, a, b, m, k, n, unit_flag, option, from_bias, from_zero);                              \
  }                                                                                               \
  JUMAR_WITH_SYNC(name)
JUMAR_MMAD(asc_mmad, false)
JUMAR_MMAD(asc_mmad_s4, false)
JUMAR_MMAD(asc_mmad_mx, true)
#undef JUMAR_MMAD

JUMAR_INLINE void asc_mmad_sparse(int32_t* c, int8_t* a, int8_t* b, uint16_t m, uint16_t k, uint16_t n,
                                  uint8_t unit_flag, bool from_bias, bool from_zero) {
  jumar::c_api::mmad("asc_mmad_sparse", c, a, b, m, k, n, unit_flag, false, from_bias, from_zero, false,
                     true);
}
JUMAR_WITH_SYNC(asc_mmad_sparse)

// The order in which the cube produces its fractals changes no result.
inline void asc_set_mmad_direction_m() {}
inline void asc_set_mmad_direction_n() {}

// Bit 45 of CTRL makes the cube read fp8_e4m3fn_t as hifloat8_t.
JUMAR_INLINE void asc_enable_hif8() {
  jumar::abi::needs(JUMAR_HAS(c_api_v2), "`asc_enable_hif8`");
  jumar::abi::set_control(45, 45, 1);
}
JUMAR_INLINE void asc_enable_fp8() {
  jumar::abi::needs(JUMAR_HAS(c_api_v2), "`asc_enable_fp8`");
  jumar::abi::set_control(45, 45, 0);
}

JUMAR_INLINE void asc_enable_hf32() { jumar::abi::cube::set_hf32(true); }
JUMAR_INLINE void asc_enable_hf32_trans(uint32_t towards_zero) {
  if (towards_zero > 1)
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Error,
                       "`asc_enable_hf32_trans` takes 0 or 1, not %u", towards_zero);
  using jumar::abi::cube::Ties;
  jumar::abi::cube::set_hf32_rounding(towards_zero != 0 ? Ties::TowardsZero : Ties::ToEven);
}
JUMAR_INLINE void asc_set_fp32_mode() { jumar::abi::cube::set_hf32(false); }

JUMAR_INLINE void asc_set_l0c_copy_prequant(uint64_t scale) { jumar::abi::cube::set_fixpipe_quant(scale); }
JUMAR_INLINE void asc_set_l0c2gm_nz2nd(uint64_t matrices, uint64_t src_stride, uint64_t dst_stride) {
  jumar::abi::needs(JUMAR_HAS(c_api_v2), "`asc_set_l0c2gm_nz2nd`");
  AscendC::SetFixpipeNz2ndFlag(matrices, src_stride, dst_stride);
}
JUMAR_INLINE void asc_set_l0c_copy_params(uint16_t matrices, uint16_t src_stride, uint16_t dst_stride) {
  jumar::abi::needs(!JUMAR_HAS(c_api_v2), "`asc_set_l0c_copy_params`");
  AscendC::SetFixpipeNz2ndFlag(matrices, src_stride, dst_stride);
}
// The table's address in FB is in units of 128 bytes.
JUMAR_INLINE void asc_set_l0c2gm_config(uint64_t relu_table, uint64_t quant_table, bool clear_unit_flags) {
  jumar::c_api::state<jumar::c_api::DrainTables>() = {relu_table, quant_table, clear_unit_flags};
  jumar::abi::cube::set_fixpipe_quant_table({uint32_t(quant_table * 128), 0, 0, jumar::Space::FB});
  if (clear_unit_flags) jumar::abi::cube::clear_unit_flags();
}

JUMAR_INLINE uint64_t asc_get_l0c2gm_relu() {
  jumar::abi::needs(!JUMAR_HAS(c_api_v2), "`asc_get_l0c2gm_relu`");
  return jumar::c_api::state<jumar::c_api::DrainTables>().relu;
}
JUMAR_INLINE uint64_t asc_get_l0c2gm_prequant() {
  jumar::abi::needs(!JUMAR_HAS(c_api_v2), "`asc_get_l0c2gm_prequant`");
  return jumar::c_api::state<jumar::c_api::DrainTables>().quant;
}
JUMAR_INLINE uint64_t asc_get_l0c2gm_unitflag() {
  jumar::abi::needs(!JUMAR_HAS(c_api_v2), "`asc_get_l0c2gm_unitflag`");
  return jumar::c_api::state<jumar::c_api::DrainTables>().clears_unit_flags;
}

JUMAR_INLINE void asc_set_l0c2gm_lrelu_alpha(float slope) { jumar::abi::cube::set_fixpipe_slope(slope); }
// Bits 13 to 31 are those of a float. The top half is for the second stage, which Jumar refuses to run.
JUMAR_INLINE void asc_set_l0c2gm_relu_alpha(uint64_t bits) {
  jumar::abi::needs(JUMAR_HAS(c_api_v2), "`asc_set_l0c2gm_relu_alpha`");
  asc_set_l0c2gm_lrelu_alpha(jumar::from_bit_pattern<float>(uint32_t(bits) >> 13 << 13));
}

JUMAR_INLINE void asc_copy_l12bt(uint64_t offset, const void* src, uint32_t size) {
  jumar::abi::copy_elements(jumar::c_api::transfer("asc_copy_l12bt", reinterpret_cast<void*>(offset),
                                                   jumar::Space::BT, src, jumar::Space::L1),
                            size);
}
template <class T>
JUMAR_INLINE void asc_copy_l12bt(uint64_t offset, const T* src, uint16_t widens, uint16_t count,
                                 uint16_t blocks, uint16_t src_gap, uint16_t dst_gap) {
  jumar::abi::Transfer transfer = jumar::c_api::transfer("asc_copy_l12bt", reinterpret_cast<void*>(offset),
                                                         jumar::Space::BT, src, jumar::Space::L1);
  if (!widens || transfer.type != jumar::DataType::BFloat16)
    transfer.type = widens ? jumar::DataType::Half : jumar::DataType::Float;
  jumar::abi::copy_bursts(transfer, {count, blocks, src_gap, dst_gap});
}
JUMAR_WITH_SYNC(asc_copy_l12bt)

#if JUMAR_HAS(c_api_v2)
JUMAR_INLINE void asc_set_gm2l1_nz_para(uint64_t fields) {
  __builtin_memcpy(&jumar::c_api::state<jumar::c_api::NzParameters>(), &fields, sizeof fields);
}

// Its top 16 bits are the stride from row to row in L0C, for column-major output.
JUMAR_INLINE void asc_set_l0c2gm_channel_para(uint64_t fields) {
  jumar::abi::cube::set_fixpipe_row_stride(fields >> 48);
}

#define JUMAR_TO_NZ(name, column_major)                                                                      \
  template <class T>                                                                                         \
  JUMAR_INLINE void name(T* dst, const T* src, uint64_t pitch, jumar::c_api::CacheMode cache, uint16_t rows, \
                         uint32_t columns, uint64_t matrix_stride, bool small_c0) {                          \
    jumar::c_api::copy_to_nz<T>(JUMAR_TRANSFER(name, L1, GM, cache), pitch, rows, columns, matrix_stride,    \
                                column_major, small_c0);                                                     \
  }                                                                                                          \
  JUMAR_WITH_SYNC(name)
JUMAR_TO_NZ(asc_copy_gm2l1_nd2nz, false)
JUMAR_TO_NZ(asc_copy_gm2l1_dn2nz, true)
#undef JUMAR_TO_NZ

#define JUMAR_LOAD(name, to, transpose)                                                                  \
  template <class T>                                                                                     \
  JUMAR_INLINE void name(T* dst, const T* src, uint16_t m_start, uint16_t k_start, uint8_t m_step,       \
                         uint8_t k_step, int16_t src_stride, uint16_t dst_stride) {                      \
    jumar::abi::cube::load_block(JUMAR_TRANSFER(name, to, L1),                                           \
                                 {m_start, k_start, m_step, k_step, src_stride, dst_stride, transpose}); \
  }                                                                                                      \
  JUMAR_WITH_SYNC(name)
JUMAR_LOAD(asc_copy_l12l0a, L0A, false)
JUMAR_LOAD(asc_copy_l12l0b, L0B, false)
JUMAR_LOAD(asc_copy_l12l0a_transpose, L0A, true)
JUMAR_LOAD(asc_copy_l12l0b_transpose, L0B, true)
#undef JUMAR_LOAD

template <class T>
JUMAR_INLINE void asc_copy_l12l0b_trans(T* dst, const T* src, uint16_t start, uint8_t repeat,
                                        uint16_t src_stride, uint16_t dst_gap, uint16_t dst_fractal_gap,
                                        uint16_t src_fractal_gap) {
  jumar::abi::cube::load_transposed(
      JUMAR_TRANSFER(asc_copy_l12l0b_trans, L0B, L1),
      {start, repeat, src_stride, dst_gap, dst_fractal_gap, src_fractal_gap, true});
}
JUMAR_WITH_SYNC(asc_copy_l12l0b_trans)

template <class... Arguments>
JUMAR_INLINE void asc_copy_l12l0a_mx(Arguments... arguments) {
  load_cbuf_to_ca_mx(arguments...);
}
template <class... Arguments>
JUMAR_INLINE void asc_copy_l12l0b_mx(Arguments... arguments) {
  load_cbuf_to_cb_mx(arguments...);
}
JUMAR_WITH_SYNC(asc_copy_l12l0a_mx)
JUMAR_WITH_SYNC(asc_copy_l12l0b_mx)

// The three ways out differ in the parameters between the strides and `clip`.
#define JUMAR_DRAIN(name, to, cache_mode, halves, core, ...)                                               \
  template <class T, class U>                                                                              \
  JUMAR_INLINE void name(                                                                                  \
      T* dst, const U* src, uint16_t n, uint16_t m, uint32_t dst_stride, uint16_t src_stride, __VA_ARGS__, \
      uint8_t clip, uint8_t unit_flag, uint64_t quantisation, uint8_t relu, bool channel_split,            \
      bool to_rows, uint64_t quantisation_after, uint8_t relu_after, bool clip_after, uint8_t elementwise, \
      bool dequantises_elementwise, bool pads_c0, bool broadcasts, bool to_columns) {                      \
    jumar::abi::Transfer transfer = JUMAR_TRANSFER(name, to, L0C, cache_mode);                             \
    transfer.sub_block = core;                                                                             \
    const bool later_steps = clip || quantisation_after || relu_after || clip_after || elementwise ||      \
                             dequantises_elementwise || pads_c0 || broadcasts;                             \
    jumar::c_api::drain<T>(transfer, {n, m, dst_stride, src_stride, unit_flag, quantisation, relu,         \
                                      channel_split, to_rows, to_columns, later_steps, halves});           \
  }
JUMAR_DRAIN(asc_copy_l0c2gm, GM, cache, 0, 0, jumar::c_api::CacheMode cache)
JUMAR_DRAIN(asc_copy_l0c2l1, L1, cache, 0, 0, jumar::c_api::CacheMode cache)
JUMAR_DRAIN(asc_copy_l0c2ub, UB, 0, split, !split && sub_block, uint8_t split, bool sub_block)
#undef JUMAR_DRAIN

template <class T, class U>
JUMAR_INLINE void asc_copy_l0c2l1(T* dst, const U* src, uint16_t n, uint16_t m, uint32_t dst_stride,
                                  uint16_t src_stride, uint8_t clip, uint8_t unit_flag, uint64_t quantisation,
                                  uint8_t relu, bool channel_split, bool to_rows, uint64_t quantisation_after,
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
JUMAR_INLINE void asc_copy_gm2l1_nd2nz(T* dst, const T* src, uint16_t matrices, uint16_t rows,
                                       uint16_t columns, uint16_t src_matrix_stride, uint16_t src_pitch,
                                       uint16_t column_stride, uint16_t row_stride,
                                       uint16_t dst_matrix_stride) {
  jumar::abi::copy_nd_to_nz(
      JUMAR_TRANSFER(asc_copy_gm2l1_nd2nz, L1, GM),
      {matrices, rows, columns, src_matrix_stride, src_pitch, column_stride, row_stride, dst_matrix_stride});
}
JUMAR_WITH_SYNC(asc_copy_gm2l1_nd2nz)

#define JUMAR_LOADS(buffer, to)                                                                          \
  JUMAR_LOAD(asc_copy_gm2##buffer, to, GM)                                                               \
  JUMAR_LOAD(asc_copy_l12##buffer, to, L1)                                                               \
  template <class T>                                                                                     \
  JUMAR_INLINE void asc_copy_l12##buffer##_trans(T* dst, const T* src, uint16_t start, uint8_t repeat,   \
                                                 uint16_t src_stride, uint16_t dst_gap, bool descending, \
                                                 uint16_t dst_fractal_gap) {                             \
    jumar::abi::cube::load_transposed(                                                                   \
        JUMAR_TRANSFER(asc_copy_l12##buffer##_trans, to, L1),                                            \
        {start, repeat, src_stride, dst_gap, dst_fractal_gap, 0, false, descending});                    \
  }                                                                                                      \
  JUMAR_WITH_SYNC(asc_copy_l12##buffer##_trans)
#define JUMAR_LOAD(name, to, from)                                                                   \
  template <class T>                                                                                 \
  JUMAR_INLINE void name(T* dst, const T* src, uint16_t start, uint8_t repeat, uint16_t src_stride,  \
                         uint16_t dst_gap) {                                                         \
    jumar::abi::cube::load_2d(JUMAR_TRANSFER(name, to, from), {start, repeat, src_stride, dst_gap}); \
  }                                                                                                  \
  JUMAR_WITH_SYNC(name)
JUMAR_LOADS(l0a, L0A)
JUMAR_LOADS(l0b, L0B)
#undef JUMAR_LOAD
#undef JUMAR_LOADS

#define JUMAR_DRAIN(name, to)                                                                            \
  template <class T, class U>                                                                            \
  JUMAR_INLINE void name(T* dst, const U* src, uint16_t n, uint16_t m, uint32_t dst_stride,              \
                         uint16_t src_stride, uint8_t unit_flag, uint64_t quantisation, uint8_t relu,    \
                         bool channel_split, bool to_rows) {                                             \
    jumar::c_api::drain<T>(JUMAR_TRANSFER(name, to, L0C), {n, m, dst_stride, src_stride, unit_flag,      \
                                                           quantisation, relu, channel_split, to_rows}); \
  }                                                                                                      \
  JUMAR_WITH_SYNC(name)
JUMAR_DRAIN(asc_copy_l0c2gm, GM)
JUMAR_DRAIN(asc_copy_l0c2l1, L1)
#undef JUMAR_DRAIN
#endif
