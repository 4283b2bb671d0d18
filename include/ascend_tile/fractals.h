// The cube core's work on regions of a kernel's own buffers. A matrix in L1 or L0C is columns of fractals,
// and `height` is the padded height of the whole matrix that a region is part of.
#pragma once

#include "ascend_tile/cube.h"

namespace tile {

// Where an element lies, given where it would if the buffer's matrices were dense and row-major.
__aicore__ inline int32_t in_fractals(int32_t offset, int32_t rows, int32_t columns, int32_t height,
                                      int32_t width, int32_t fractal_width) {
  const int32_t matrix = offset / (rows * columns), row = offset / columns % rows, column = offset % columns;
  return matrix * height * width + (column / fractal_width * height + row) * fractal_width +
         column % fractal_width;
}

// Fills a region of `rows` by `columns` from a box, and with zeros beyond it.
template <class T>
__aicore__ inline void load_fractals(const AscendC::LocalTensor<T>& target, int32_t height, int32_t rows,
                                     int32_t columns, __gm__ T* corner, const Box& box) {
  if (rows == 0 || columns == 0) return;
  const int32_t strips = round_up(columns, kPerBlock<T>) / kPerBlock<T>;
  if (box.rows.end < rows || box.columns.end <= (strips - 1) * kPerBlock<T>) {
    AscendC::Fill(AscendC::LocalTensor<T>(target).template ReinterpretCast<uint16_t>(),
                  AscendC::InitConstValueParams<uint16_t>(strips, rows, height - rows, 0));
    if (box.is_empty()) return;
    barrier<PIPE_MTE2>();
  }
  load_rows(target, height, corner, box, box.rows.end);
}

enum class Side { Left, Right };

// dav-2201 transposes 32-bit elements of such a matrix only as an image with a 1 x 1 filter.
template <Side kSide, class T>
__aicore__ inline void stage_as_image(const AscendC::LocalTensor<T>& target,
                                      const AscendC::LocalTensor<T>& source, int32_t height, int32_t outer,
                                      int32_t depth) {
  AscendC::LoadData3DParamsV2<T> image;
  image.l1H = image.strideW = image.strideH = image.filterW = image.filterH = 1;
  image.dilationFilterW = image.dilationFilterH = 1;
  image.l1W = height;
  image.channelSize = image.kExtension = outer;
  image.mExtension = depth;
  image.enTranspose = kSide == Side::Left;
  AscendC::LoadData(target, source, image);
}

// From L1 to L0A or L0B. The source is `kTransposed` if its rows run along the outer axis, M or N.
template <Side kSide, bool kTransposed, class T>
__aicore__ inline void stage(const AscendC::LocalTensor<T>& target, const AscendC::LocalTensor<T>& source,
                             int32_t height, int32_t outer, int32_t depth) {
  depth = round_up(depth, sizeof(T) == 1 ? 32 : 16);
  const int32_t strips = depth / kPerBlock<T>;
  if constexpr (kLeftIsNz && !kTransposed) {
    AscendC::LoadData2DParamsV2 part;
    part.mStep = part.dstStride = outer / 16;
    part.kStep = strips;
    part.srcStride = height / 16;
    AscendC::LoadData(target, source, part);
  } else if constexpr (!kTransposed && kSide == Side::Left) {
    for (int32_t m = 0; m < outer; m += 16)
      stage_fractals(target[m * depth], source[m * kPerBlock<T>], strips, height / 16, false);
  } else if constexpr (!kTransposed) {
    const int32_t together = height == outer ? strips : 1;
    for (int32_t strip = 0; strip < strips; strip += together)
      stage_fractals(target[strip * outer * kPerBlock<T>], source[strip * height * kPerBlock<T>],
                     together * outer / 16, 1, false);
  } else if constexpr (!kLeftIsNz && sizeof(T) == 4) {
    stage_as_image<kSide>(target, source, height, outer, depth);
  } else if constexpr (kLeftIsNz || kSide == Side::Right) {
    stage_right<true>(target, source, outer, height, 0, depth);
  } else if constexpr (sizeof(T) == 2) {
    stage_left<true>(target, source, outer, height, 0, depth);
  } else {
    // Each square of 32 becomes two fractals, one above the other.
    AscendC::LoadData2dTransposeParams squares;
    squares.repeatTimes = strips;
    squares.srcStride = 1;
    squares.dstFracGap = strips - 1;
    for (int32_t m = 0; m < outer; m += 32)
      AscendC::LoadDataWithTranspose(target[m * depth], source[m * height], squares);
  }
}

template <class Sum, class Left, class Right>
__aicore__ inline void multiply_fractals(const AscendC::LocalTensor<Sum>& sum,
                                         const AscendC::LocalTensor<Left>& left,
                                         const AscendC::LocalTensor<Right>& right, int32_t m, int32_t n,
                                         int32_t k, bool clears) {
  AscendC::MmadParams shape;
  shape.m = larger(m, 2);  // a single row would be read as a vector
  shape.n = n;
  shape.k = k;
  shape.kDirectionAlign = sizeof(Left) == 4 && !kLeftIsNz;
  shape.cmatrixInitVal = clears;
  AscendC::Mmad(sum, left, right, shape);
}

template <Update kUpdate, class T, class Sum>
__aicore__ inline void store_fractals(__gm__ T* corner, const Box& box, const AscendC::LocalTensor<Sum>& sum,
                                      int32_t height, bool rectifies) {
  begin_update<kUpdate, T>();
  store_sum(corner, box, sum, height, rectifies);
  end_update<kUpdate>();
}

__aicore__ inline void sync_cube_cores() {
  constexpr uint16_t kFlag = 11;  // the first of those that are kept for SyncAll
  barrier<PIPE_ALL>();
  AscendC::CrossCoreSetFlag<0, PIPE_FIX>(kFlag);
  AscendC::CrossCoreWaitFlag<0>(kFlag);
}

}  // namespace tile
