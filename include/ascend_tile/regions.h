// The vector core's work on regions of a kernel's own buffers. Unlike a tile, a region has neighbours, so
// nothing here writes past its last lane.
#pragma once

#include "ascend_tile/memory.h"
#include "ascend_tile/vector.h"

namespace tile {

__aicore__ inline int32_t lanes_of(int64_t count, int32_t extent) {
  return count < 0 ? 0 : count < extent ? count : extent;
}

template <class To, class From>
__aicore__ inline Wide<To> converted(From value) {
  if constexpr (std::is_integral_v<To> && !std::is_integral_v<From>) {
    // Adding 2^23 leaves no fraction, so it rounds to even as Cast does.
    const float unit = value < 0 ? -8388608.0f : 8388608.0f;
    return truncate<To>(magnitude(value) < 8388608.0f ? value + unit - unit : value);
  } else {
    return static_cast<Wide<To>>(value);
  }
}

// What a load of `loaded` leaves of a region of `rows` by `columns`.
struct Padding {
  int32_t loaded_rows, loaded_columns, rows, columns;

  __aicore__ inline Padding(const Box& loaded, int32_t rows, int32_t columns)
      : loaded_rows(loaded.is_empty() ? 0 : loaded.rows.end),
        loaded_columns(loaded.columns.end),
        rows(rows),
        columns(columns) {}

  __aicore__ inline bool is_needed(int32_t per_block) const {
    return columns > 0 && (loaded_rows < rows || round_up(loaded_columns, per_block) < columns);
  }

  template <class T>
  __aicore__ inline void fill(const Tile<T>& target, int32_t pitch, Wide<T> value) const {
    const int32_t start = round_up(loaded_columns, kPerBlock<T>);
    for (int32_t row = 0; row < loaded_rows && start < columns; ++row)
      tile::fill(target[row * pitch + start], value, columns - start);
    const int32_t run = pitch == columns ? rows - loaded_rows : 1;
    for (int32_t row = loaded_rows; row < rows; row += run)
      tile::fill(target[row * pitch], value, run * columns);
  }
};

template <class T>
__aicore__ inline void copy_rows(const Tile<T>& target, const Tile<T>& source, int32_t target_pitch,
                                 int32_t source_pitch, int32_t rows, int32_t columns) {
  if (rows == 0 || columns == 0) return;
  if (columns % kPerBlock<T> != 0 || rows > kMostBursts || source_pitch < columns) {
    for (int32_t row = 0; row < rows; ++row)
      bitwise_or(target[row * target_pitch], source[row * source_pitch], source[row * source_pitch], columns);
    return;
  }
  const auto blocks = [](int32_t lanes) { return uint16_t(lanes / kPerBlock<T>); };
  AscendC::DataCopy(view<uint16_t>(target), view<uint16_t>(source),
                    AscendC::DataCopyParams(rows, blocks(columns), blocks(source_pitch - columns),
                                            blocks(target_pitch - columns)));
}

template <class To, class From>
__aicore__ inline void convert_rows(const Tile<To>& target, const Tile<From>& source, int32_t target_pitch,
                                    int32_t source_pitch, int32_t rows, int32_t columns,
                                    AscendC::RoundMode mode) {
  for (int32_t row = 0; row < rows && columns > 0; ++row)
    AscendC::Cast(target[row * target_pitch], source[row * source_pitch], mode, columns);
}

template <class T>
__aicore__ inline void subtract_scalar(const Tile<T>& target, const Tile<T>& source, Wide<T> value,
                                       int32_t lanes) {
  AscendC::Adds(target, source, narrow<T>(negated(value)), lanes);
}

// The vector unit divides only by a vector.
template <class T>
__aicore__ inline void divide_by_scalar(const Tile<T>& target, const Tile<T>& source, float value,
                                        int32_t lanes) {
  AscendC::Muls(target, source, narrow<T>(1.0f / value), lanes);
}

template <class T>
__aicore__ inline void count_up(const Tile<T>& target, Wide<T> first, int32_t lanes) {
  AscendC::CreateVecIndex(target, narrow<T>(first), lanes);
}

// Reduces each column to one lane.
template <Reduction kKind, class T>
__aicore__ inline void combine_rows(const Tile<T>& target, const Tile<T>& source, int32_t rows,
                                    int32_t columns, int32_t pitch) {
  if (rows == 1) copy_rows(target, source, pitch, pitch, 1, columns);
  for (int32_t row = 1; row < rows && columns > 0; ++row) {
    if (row > 1) vector_barrier();
    combine<kKind>(target, row > 1 ? target : source, source[row * pitch], columns);
  }
}

// Reduces each row to one lane. Long rows are first folded into `scratch`, which has a repeat for each.
template <Reduction kKind, class T>
__aicore__ inline void fold_rows(const Tile<T>& target, Tile<T> source, const Tile<T>& scratch, int32_t rows,
                                 int32_t columns, int32_t pitch) {
  constexpr int32_t kRun = kPerRepeat<T>, kLongestStride = 255;
  if (rows == 0 || columns == 0) return;
  if (columns > kRun) {
    const int32_t blocks = pitch / kPerBlock<T>, together = blocks <= kLongestStride ? kMostRepeats : 1;
    const AscendC::BinaryRepeatParams steps(1, 1, 1, 8, 8, together > 1 ? blocks : 0);
    copy_rows(scratch, source, kRun, pitch, rows, kRun);
    for (int32_t column = kRun; column < columns; column += kRun) {
      vector_barrier();
      for (int32_t row = 0; row < rows; row += together)
        combine<kKind>(scratch[row * kRun], scratch[row * kRun], source[row * pitch + column],
                       uint64_t(smaller(columns - column, kRun)), uint8_t(smaller(rows - row, together)),
                       steps);
    }
    vector_barrier();
    source = scratch;
    columns = pitch = kRun;
  }
  reduce_runs<kKind>(target, 1, source, pitch, rows, columns);
}

template <class T, class Offset>
__aicore__ inline void gather(const Tile<T>& target, const Tile<T>& source, const Tile<Offset>& offsets,
                              uint32_t first_byte, int32_t lanes) {
  AscendC::Gather(target, source, view<uint32_t>(offsets), first_byte, lanes);
}

// Keeps the lanes that a built-in pattern, or a tile of bits, picks.
template <class T, class Pattern>
__aicore__ inline void compress(const Tile<T>& target, const Tile<T>& source, const Pattern& pattern,
                                int32_t lanes) {
  uint64_t kept = 0;
  if constexpr (std::is_integral_v<Pattern>)
    AscendC::GatherMask(target, source, pattern, true, lanes, {1, 1, 8, 0}, kept);
  else
    AscendC::GatherMask(target, source, view<Unsigned<sizeof(T)>>(pattern), true, lanes, {1, 1, 8, 0}, kept);
}

// Merges up to four sorted lists of (value, index) pairs.
__aicore__ inline void merge(const Tile<float>& target, const Tile<float>& a, const Tile<float>& b,
                             const Tile<float>& c, const Tile<float>& d, uint16_t in_a, uint16_t in_b,
                             uint16_t in_c = 0, uint16_t in_d = 0) {
  const uint16_t lengths[4] = {in_a, in_b, in_c, in_d};
  AscendC::MrgSort(target, AscendC::MrgSortSrcList<float>(a, b, c, d),
                   AscendC::MrgSort4Info(lengths, false,
                                         in_d > 0   ? 15
                                         : in_c > 0 ? 7
                                                    : 3,
                                         1));
}

// Gives the first `kept` floats of the sorted pairs. Indices are floats; `scratch` holds 4 * `lanes` of them,
// and one repeat more, since Sort32 starts on a whole repeat.
__aicore__ inline void sort(const Tile<float>& target, const Tile<float>& source, int64_t count,
                            const Tile<float>& scratch, int32_t lanes, int32_t kept) {
  constexpr int32_t kSorted = 32;  // by one repeat of Sort32
  constexpr uint32_t kRepeatBytes = kPerRepeat<float> * sizeof(float);
  Tile<float> pairs = scratch[-uint32_t(scratch.GetPhyAddr()) % kRepeatBytes / sizeof(float)];
  Tile<float> spare = pairs[2 * lanes];
  if (count < lanes) {
    fill(spare, bit_cast<float>(0xFF800000U), lanes);
    vector_barrier();
  }
  copy_rows(spare, source, lanes, lanes, 1, lanes_of(count, lanes));
  count_up(spare[lanes], 0.0f, lanes);
  vector_barrier();
  for (int32_t lane = 0; lane < lanes; lane += kSorted * kMostRepeats)
    AscendC::Sort32(pairs[2 * lane], spare[lane], view<uint32_t>(spare[lanes + lane]),
                    smaller((lanes - lane) / kSorted, kMostRepeats));
  for (int32_t run = kSorted; run < lanes; run *= 4) {
    vector_barrier();
    for (int32_t lane = 0; lane < lanes; lane += 4 * run) {
      const auto length = [&](int32_t list) { return lanes_of(lanes - lane - list * run, run); };
      const auto start = [&](int32_t list) {
        return pairs[2 * (lane + (length(list) > 0 ? list * run : 0))];
      };
      if (length(1) == 0)
        copy(spare[2 * lane], start(0), 2 * length(0));
      else
        merge(spare[2 * lane], start(0), start(1), start(2), start(3), length(0), length(1), length(2),
              length(3));
    }
    const Tile<float> merged = spare;
    spare = pairs;
    pairs = merged;
  }
  vector_barrier();
  copy_rows(target, pairs, kept, kept, 1, kept);
}

}  // namespace tile
