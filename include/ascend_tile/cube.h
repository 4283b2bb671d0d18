// The cube core's path: global memory, L1, L0A and L0B, L0C, and global memory again.
//
// An operand has an outer axis (M or N) and a depth (K), both padded to whole squares of fractals. In L1 it
// keeps the orientation that it has in memory; it is `transposed` if its rows there run along the outer axis.
#pragma once

#include "ascend_tile/memory.h"

namespace tile {

// Whether L0A holds Nz like L1, so that LoadData2DParamsV2 loads a tile in one go.
#if defined(__NPU_ARCH__) && ASCEND_TILE_HAS(l0a_nz)
constexpr bool kLeftIsNz = true;
#else
constexpr bool kLeftIsNz = false;
#endif

// The elements of T in a fractal of 16 rows.
template <class T>
constexpr int32_t kPerFractal = 512 / sizeof(T);

// dav-2201 transposes 32-bit elements only from fractals that lie side by side, so L1 holds bands of 16 rows.
template <class T, bool kTransposed>
constexpr bool kIsBanded = kTransposed && sizeof(T) == 4 && !kLeftIsNz;

template <class T>
__aicore__ inline void clear_matrix(AscendC::LocalTensor<T> target, int32_t lanes) {
  AscendC::Fill(target.template ReinterpretCast<uint16_t>(),
                AscendC::InitConstValueParams<uint16_t>(1, lanes / kPerBlock<T>, 0, 0));
}

// Makes columns of fractals, each `height` rows high, of the box's first `rows` rows.
template <class T>
__aicore__ inline void load_rows(const AscendC::LocalTensor<T>& target, int32_t height, __gm__ T* corner,
                                 const Box& box, int32_t rows) {
  const bool stride_fits = box.row_stride >= 1 && box.row_stride <= UINT16_MAX;
  const int32_t together = stride_fits ? rows : 1;
  for (int32_t row = 0; row < rows; row += together)
    AscendC::DataCopy(target[row * kPerBlock<T>], global(corner + row * box.row_stride),
                      AscendC::Nd2NzParams(1, together, box.columns.end, 0,
                                           stride_fits ? box.row_stride : box.columns.end, height, 1, 0));
}

template <bool kTransposed, class T>
__aicore__ inline void load_matrix(const AscendC::LocalTensor<T>& target, int32_t outer, int32_t depth,
                                   __gm__ T* corner, const Box& box) {
  const int32_t rows = kTransposed ? depth : outer, columns = kTransposed ? outer : depth;
  if (box.rows.size() < rows || box.columns.size() < columns) {
    clear_matrix(target, outer * depth);
    if (box.is_empty()) return;
    barrier<PIPE_MTE2>();
  }
  const int32_t band = kIsBanded<T, kTransposed> ? 16 : rows;
  for (int32_t row = 0; row < box.rows.end; row += band)
    load_rows(target[row * columns], band, corner + row * box.row_stride, box,
              smaller(box.rows.end - row, band));
}

template <bool kTransposed, class T>
__aicore__ inline void receive_matrix(const AscendC::LocalTensor<T>& target, int32_t outer, int32_t depth,
                                      Channel& channel, int32_t rows, int32_t columns) {
  load_matrix<kTransposed>(target, outer, depth, channel.begin_read<T>(), dense_box(rows, columns));
  channel.end_read();
}

// Moves `count` fractals that are `stride` fractals apart in L1.
template <class T>
__aicore__ inline void stage_fractals(const AscendC::LocalTensor<T>& target,
                                      const AscendC::LocalTensor<T>& source, int32_t count, int32_t stride,
                                      bool transpose) {
  AscendC::LoadData2DParams run;
  run.repeatTimes = count;
  run.srcStride = stride;
  run.ifTranspose = transpose;
  AscendC::LoadData(target, source, run);
}

// Stages the depths from `start` to `start + step`, with the fractals along the outer axis adjacent.
template <bool kTransposed, class T>
__aicore__ inline void stage_right(const AscendC::LocalTensor<T>& target,
                                   const AscendC::LocalTensor<T>& source, int32_t outer, int32_t depth,
                                   int32_t start, int32_t step) {
  if constexpr (kLeftIsNz) {
    AscendC::LoadData2DParamsV2 part;
    part.mStartPosition = kTransposed ? start / 16 : 0;
    part.kStartPosition = kTransposed ? 0 : start / kPerBlock<T>;
    part.mStep = (kTransposed ? step : outer) / 16;
    part.kStep = (kTransposed ? outer : step) / kPerBlock<T>;
    part.srcStride = (kTransposed ? depth : outer) / 16;
    part.dstStride = outer / 16;
    part.ifTranspose = kTransposed;
    AscendC::LoadData(target, source, part);
  } else if constexpr (!kTransposed) {
    stage_fractals(target, source[start * outer], outer * step / kPerFractal<T>, 1, false);
  } else if constexpr (sizeof(T) == 2) {
    for (int32_t k = 0; k < step; k += 16)
      stage_fractals(target[k * outer], source[(start + k) * 16], outer / 16, depth / 16, true);
  } else {
    // A square is two fractals: one above the other for 8 bits, side by side for 32.
    constexpr int32_t kSide = sizeof(T) == 1 ? 32 : 16;
    AscendC::LoadData2dTransposeParams squares;
    squares.repeatTimes = outer / kSide;
    squares.srcStride = sizeof(T) == 1 ? depth / kSide : 1;
    squares.dstGap = sizeof(T) == 1 ? 1 : 0;
    squares.dstFracGap = sizeof(T) == 1 ? 0 : outer / 16 - 1;
    for (int32_t k = 0; k < step; k += kSide)
      AscendC::LoadDataWithTranspose(target[k * outer],
                                     source[(start + k) * (sizeof(T) == 1 ? kSide : outer)], squares);
  }
}

// dav-2201's L0A has the fractals along the depth adjacent instead. Only 16-bit elements may be transposed.
template <bool kTransposed, class T>
__aicore__ inline void stage_left(const AscendC::LocalTensor<T>& target,
                                  const AscendC::LocalTensor<T>& source, int32_t outer, int32_t depth,
                                  int32_t start, int32_t step) {
  if constexpr (kLeftIsNz) {
    stage_right<kTransposed>(target, source, outer, depth, start, step);
  } else {
    for (int32_t m = 0; m < outer; m += 16)
      stage_fractals(target[m * step],
                     source[kTransposed ? m * depth + start * 16 : start * outer + m * kPerBlock<T>],
                     step / kPerBlock<T>, kTransposed ? 1 : outer / 16, kTransposed);
  }
}

template <class Sum, class T>
__aicore__ inline void multiply_add(const AscendC::LocalTensor<Sum>& sum, const AscendC::LocalTensor<T>& left,
                                    const AscendC::LocalTensor<T>& right, int32_t m, int32_t n, int32_t k,
                                    bool& is_empty) {
  AscendC::MmadParams shape;
  shape.m = m;
  shape.n = n;
  shape.k = k;
  shape.cmatrixInitVal = is_empty;
  AscendC::Mmad(sum, left, right, shape);
  is_empty = false;
}

// `rows` is the padded height of the sum.
template <class T, class Sum>
__aicore__ inline void store_sum(__gm__ T* corner, const Box& box, const AscendC::LocalTensor<Sum>& sum,
                                 int32_t rows, bool rectifies = false) {
  if (box.is_empty()) return;
#if defined(__NPU_ARCH__) && ASCEND_TILE_HAS(fixpipe_v2)
  AscendC::FixpipeParamsArch3510<AscendC::CO2Layout::ROW_MAJOR> shape;
#else
  AscendC::FixpipeParamsV220 shape;
#endif
  shape.mSize = box.rows.end;
  shape.nSize = box.columns.end;
  shape.srcStride = rows;
  shape.reluEn = rectifies;
  shape.dstStride = box.rows.end == 1 ? box.columns.end : box.row_stride;
  if constexpr (std::is_same_v<T, half>) shape.quantPre = QuantMode_t::F322F16;
  if constexpr (std::is_same_v<T, bfloat16_t>) shape.quantPre = QuantMode_t::F322BF16;
  AscendC::Fixpipe(global(corner), sum, shape);
}

template <class Sum>
__aicore__ inline void send_sum(Channel& channel, const AscendC::LocalTensor<Sum>& sum, int32_t padded_rows,
                                int32_t rows, int32_t columns) {
  store_sum(channel.begin_write<Sum, PIPE_FIX>(), dense_box(rows, columns), sum, padded_rows);
  channel.end_write<PIPE_FIX>();
}

}  // namespace tile
