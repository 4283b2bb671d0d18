// Fixpipe, DataCopy out of L0C, and their registers.
#pragma once

#include "jumar/abi/cube.h"
#include "jumar/copy/transfer.h"
#include "jumar/cube/fixpipe_params.h"

namespace jumar::cube {

// srcNdStride counts fractals on dav-2201, and their rows on dav-3510, in every kind of parameters.
inline constexpr int kRowsPerNdStride = JUMAR_HAS(fixpipe_v2) ? 1 : 16;

// The type that a mode yields, where Int8 stands for either sign.
constexpr DataType result_of(QuantMode_t mode, DataType source) {
  switch (mode) {
    case NoQuant: return source;
    case F322F16:
    case DEQF16:
    case VDEQF16:
    case QF322F16_PRE:
    case VQF322F16_PRE: return DataType::Half;
    case F322BF16:
    case QS322BF16_PRE:
    case VQS322BF16_PRE:
    case QF322BF16_PRE:
    case VQF322BF16_PRE: return DataType::BFloat16;
    case QF322F32_PRE:
    case VQF322F32_PRE: return DataType::Float;
    case QF322FP8_PRE:
    case VQF322FP8_PRE: return DataType::Fp8E4M3;
    case QF322B8_PRE:
    case VQF322B8_PRE:
    case REQ8:
    case VREQ8: return DataType::Int8;
    case QF322HIF8_PRE:
    case VQF322HIF8_PRE:
    case QF322HIF8_PRE_HYBRID:
    case VQF322HIF8_PRE_HYBRID: return DataType::HiFloat8;
    case SHIFTS322S16:
    case VSHIFTS322S16: abi::unsupported("a shift to int16_t on the way out of L0C");
    default: abi::unsupported("this number for `quantPre`; give the mode by its name");
  }
}

constexpr bool takes_integers(QuantMode_t mode) {
  return mode == DEQF16 || mode == VDEQF16 || mode == REQ8 || mode == VREQ8 || mode == QS322BF16_PRE ||
         mode == VQS322BF16_PRE;
}

constexpr abi::cube::Scaling scaling_of(QuantMode_t mode) {
  using abi::cube::Scaling;
  switch (mode) {
    case NoQuant:
    case F322F16:
    case F322BF16: return Scaling::None;
    case VREQ8:
    case VDEQF16:
    case VQF322B8_PRE:
    case VQF322FP8_PRE:
    case VQF322HIF8_PRE:
    case VQF322HIF8_PRE_HYBRID:
    case VQS322BF16_PRE:
    case VQF322F16_PRE:
    case VQF322BF16_PRE:
    case VQF322F32_PRE: return Scaling::PerColumn;
    default: return Scaling::Scalar;
  }
}

inline abi::cube::Fixpipe fixpipe_of(const ExtentParams& p, AscendC::CO2Layout layout, DataType from,
                                     DataType to) {
  const DataType yielded = result_of(p.quantPre, from);
  if (p.quantPre != NoQuant && takes_integers(p.quantPre) != (from == DataType::Int32))
    abi::report(FindingKind::BadParameter, Severity::Error, "quantPre is not for the source's type");
  else if (yielded != (to == DataType::UInt8 ? DataType::Int8 : to))
    abi::report(FindingKind::BadParameter, Severity::Error, "quantPre does not yield the destination's type");
  abi::cube::Fixpipe op;
  op.m = p.mSize, op.n = p.nSize;
  op.src_stride = p.srcStride, op.dst_stride = p.dstStride;
  op.layout = static_cast<abi::cube::Layout>(layout);
  op.dst_type = to;
  op.scaling = scaling_of(p.quantPre);
  op.hybrid_rounding = p.quantPre == QF322HIF8_PRE_HYBRID || p.quantPre == VQF322HIF8_PRE_HYBRID;
  op.unit_flag = p.unitFlag;
  return op;
}

// The older parameters count an Nz stride in blocks. dav-2201 writes L1 only as Nz.
inline abi::cube::Fixpipe older_fixpipe_of(const abi::Transfer& moved, const ExtentParams& p,
                                           AscendC::CO2Layout layout, DataType to) {
  if (JUMAR_HAS(fixpipe_l1_only_nz) && moved.dst.space == Space::L1) layout = AscendC::CO2Layout::NZ;
  abi::cube::Fixpipe op = fixpipe_of(p, layout, moved.type, to);
  if (layout == AscendC::CO2Layout::NZ) op.dst_stride *= 256 / bits_of(to);
  return op;
}

inline void fixpipe(const abi::Transfer& moved, DataType to, AscendC::CO2Layout layout,
                    const abi::Operand& table, const AscendC::FixpipeParamsV220& p) {
  abi::cube::Fixpipe op = older_fixpipe_of(moved, p, layout, to);
  op.matrices = p.ndNum, op.src_matrix_stride = p.srcNdStride * kRowsPerNdStride,
  op.dst_matrix_stride = p.dstNdStride;
  op.quant = p.deqScalar, op.quant_table = table;
  op.relu = p.reluEn, op.channel_split = p.isChannelSplit;
  abi::cube::fixpipe(moved, op);
}

template <AscendC::CO2Layout Layout>
inline void fixpipe(abi::Transfer moved, DataType to, AscendC::CO2Layout, const abi::Operand& table,
                    const AscendC::FixpipeParamsArch3510<Layout>& p) {
  if (!JUMAR_HAS(fixpipe_v2)) abi::not_on_this_chip("FixpipeParamsArch3510", "FixpipeParamsV220");
  abi::cube::Fixpipe op = fixpipe_of(p, Layout, moved.type, to);
  if constexpr (Layout == AscendC::CO2Layout::ROW_MAJOR) {
    op.matrices = p.params.ndNum;
    op.src_matrix_stride = p.params.srcNdStride, op.dst_matrix_stride = p.params.dstNdStride;
  } else if constexpr (Layout == AscendC::CO2Layout::COLUMN_MAJOR) {
    op.matrices = p.params.dnNum, op.src_row_stride = p.params.srcNzC0Stride;
    op.src_matrix_stride = p.params.srcNzMatrixStride, op.dst_matrix_stride = p.params.dstDnMatrixStride;
  }
  op.quant = p.deqScalar, op.quant_table = table;
  op.relu = p.reluEn, op.channel_split = p.isChannelSplit;
  if (moved.dst.space == Space::UB) op.split = static_cast<abi::cube::Split>(p.dualDstCtl);
  moved.sub_block = op.split == abi::cube::Split::None && p.subBlockId;
  abi::cube::fixpipe(moved, op);
}

template <class Source>
inline void fixpipe(const abi::Transfer&, DataType, AscendC::CO2Layout, const abi::Operand&,
                    const AscendC::FixpipeParams<Source>&) {
  abi::unsupported("`Fixpipe` with the old `FixpipeParams`");
}

template <const AscendC::FixpipeConfig& Config, class Dst, class Src>
JUMAR_INLINE abi::Transfer fixpipe_transfer(const Dst& dst, const Src& src) {
  abi::Transfer moved = copy::transfer("Fixpipe", dst, src);
  moved.src = in_l0c("Fixpipe", src);
  constexpr bool kToUb = Config.isToUB;
  if (kToUb ? moved.dst.space == Space::L1 : moved.dst.space == Space::UB)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "isToUB in the FixpipeConfig must say whether the destination is in UB");
  return moved;
}

inline void copy_out(const abi::Transfer& moved, DataType to, const AscendC::DataCopyCO12DstParams& p) {
  if (p.clipReluPre != 0 || p.eltWiseOp != 0) abi::not_on_this_chip("clipReluPre or eltWiseOp", nullptr);
  if (p.reluPre > 1) abi::not_on_this_chip("a reluPre above 1", "0, or 1 for a plain ReLU");
  abi::cube::Fixpipe op =
      older_fixpipe_of(moved, p, p.nz2ndEn ? AscendC::CO2Layout::ROW_MAJOR : AscendC::CO2Layout::NZ, to);
  op.relu = p.reluPre != 0, op.channel_split = p.channelSplit;
  abi::cube::fixpipe_from_registers(moved, op);
}

}  // namespace jumar::cube

namespace AscendC {

template <class T, class U, const FixpipeConfig& Config = CFG_ROW_MAJOR, template <class> class Tensor,
          class Params = FixpipeParamsV220>
JUMAR_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const Params& params) {
  jumar::cube::fixpipe(jumar::cube::fixpipe_transfer<Config>(dst, src), jumar::data_type_of<PrimT<T>>,
                       Config.format, {}, params);
}
template <class T, class U, const FixpipeConfig& Config = CFG_ROW_MAJOR, class S = uint64_t,
          template <class> class Tensor, class Params = FixpipeParamsV220>
JUMAR_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& table,
                          const Params& params) {
  static_assert(std::is_same_v<PrimT<S>, uint64_t>, "quantisation words are uint64_t");
  jumar::cube::fixpipe(jumar::cube::fixpipe_transfer<Config>(dst, src), jumar::data_type_of<PrimT<T>>,
                       Config.format, jumar::operand(table), params);
}

template <class T, class U>
JUMAR_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<U>& src,
                           const DataCopyCO12DstParams& params) {
  jumar::cube::copy_out(jumar::copy::transfer("DataCopy", dst, src), jumar::data_type_of<PrimT<T>>, params);
}
template <class T, class U>
JUMAR_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                           const DataCopyCO12DstParams& params) {
  jumar::cube::copy_out(jumar::copy::transfer("DataCopy", dst, src), jumar::data_type_of<PrimT<T>>, params);
}

template <class T, bool SetRelu = false>
JUMAR_INLINE void SetFixPipeConfig(const LocalTensor<T>& table, bool clear_unit_flags = false) {
  jumar::abi::needs(JUMAR_HAS(fixpipe), "`SetFixPipeConfig`");
  static_assert(!SetRelu, "no chip reads a table of ReLU factors");
  const jumar::abi::Operand words = jumar::operand(table);
  // A tensor in L0C stands for no table, when only the unit flags are to be cleared.
  if (!clear_unit_flags && (words.space != jumar::Space::FB || !std::is_same_v<PrimT<T>, uint64_t>))
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Error,
                       "`SetFixPipeConfig` needs a tensor of uint64_t in FB, at C2PIPE2GM");
  jumar::abi::cube::set_fixpipe_quant_table(words);
  if (clear_unit_flags) jumar::abi::cube::clear_unit_flags();
}
template <class T>
JUMAR_INLINE void SetFixPipeConfig(const LocalTensor<T>& /*reserved*/, const LocalTensor<T>& table,
                                   bool clear_unit_flags = false) {
  SetFixPipeConfig(table, clear_unit_flags);
}
JUMAR_INLINE void SetFixpipePreQuantFlag(uint64_t quant) {
  jumar::abi::needs(JUMAR_HAS(fixpipe), "`SetFixpipePreQuantFlag`");
  jumar::abi::cube::set_fixpipe_quant(quant);
}
JUMAR_INLINE void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t src_stride,
                                      jumar::copy::Widened<uint16_t, uint32_t> dst_stride) {
  jumar::abi::needs(JUMAR_HAS(fixpipe), "`SetFixpipeNz2ndFlag`");
  jumar::abi::cube::set_fixpipe_matrices(matrices, src_stride * jumar::cube::kRowsPerNdStride, dst_stride);
}
JUMAR_INLINE void SetFixPipeClipRelu(uint64_t) {
  jumar::abi::not_on_this_chip("`SetFixPipeClipRelu`", nullptr);
}
template <class T>
JUMAR_INLINE void SetFixPipeAddr(const LocalTensor<T>&, uint16_t) {
  jumar::abi::not_on_this_chip("`SetFixPipeAddr`", nullptr);
}

}  // namespace AscendC
