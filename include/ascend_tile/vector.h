// Tile operations that take more than one vector instruction, or one on another element type.
#pragma once

#include "ascend_tile/sync.h"

namespace tile {

template <class T>
using Tile = AscendC::LocalTensor<T>;
// Conditions, one bit to a lane.
using Bits = Tile<uint8_t>;

// Select takes only floats, so other types go through it as the float of their width.
template <class T>
using FloatLike = std::conditional_t<sizeof(T) == 2, half, float>;

template <class T>
constexpr int32_t kPerRepeat = 256 / sizeof(T);
// The most repeats of one instruction that keep the next one's operands aligned.
constexpr int32_t kMostRepeats = 240;

template <class To, class From>
__aicore__ inline Tile<To> view(Tile<From> tile) {
  return tile.template ReinterpretCast<To>();
}

template <class T>
__aicore__ inline int32_t halfwords(int32_t lanes) {
  return (lanes * sizeof(T) + 1) / 2;
}

template <class T>
__aicore__ inline void fill(const Tile<T>& target, Wide<T> value, int32_t lanes) {
  const auto bits = bit_cast<Unsigned<sizeof(T)>>(narrow<T>(value));
  if constexpr (sizeof(T) <= 2) {
    AscendC::Duplicate(view<uint16_t>(target), uint16_t(sizeof(T) == 1 ? bits * 0x101 : bits),
                       halfwords<T>(lanes));
  } else {
    const Tile<uint32_t> words = view<uint32_t>(target);
    const int32_t count = lanes * sizeof(T) / 4;
    AscendC::Duplicate(words, uint32_t(bits), count);
    const uint32_t high = uint64_t(bits) >> 32;
    if (sizeof(T) == 4 || high == uint32_t(bits)) return;
    vector_barrier();
    for (int32_t done = 0; done < count; done += 64) {
      uint64_t odd_words[2] = {0xAAAAAAAAAAAAAAAAULL >> larger(done + 64 - count, 0), 0};
      AscendC::Duplicate(words[done], high, odd_words, 1, 1, 8);
    }
  }
}

// For the start of a kernel: every pipe waits for it.
__aicore__ inline void clear_ub(int32_t bytes) {
  fill(Tile<float>(AscendC::TPosition::VECCALC, 0, bytes / 4), 0.0f, bytes / 4);
  fence<AscendC::HardEvent::V_S>();
}

template <class T>
__aicore__ inline void copy(const Tile<T>& target, const Tile<T>& source, int32_t lanes) {
  AscendC::DataCopy(view<uint16_t>(target), view<uint16_t>(source), round_up(halfwords<T>(lanes), 16));
}

// Fills each row from its own block of `source`, or all of them from its one row.
template <class T>
__aicore__ inline void stretch_rows(const Tile<T>& target, const Tile<T>& source, int32_t rows,
                                    int32_t columns, int32_t pitch, bool from_blocks) {
  using Word = Unsigned<sizeof(T)>;
  const AscendC::CopyRepeatParams steps{1, !from_blocks, uint16_t(rows > 1 ? pitch / kPerBlock<T> : 0),
                                        from_blocks};
  for (int32_t column = 0; column < columns; column += kPerRepeat<T>)
    for (int32_t row = 0; row < rows; row += kMostRepeats)
      AscendC::Copy(view<Word>(target)[row * pitch + column],
                    view<Word>(source)[from_blocks ? row * kPerBlock<T> : column],
                    uint64_t(smaller(columns - column, kPerRepeat<T>)),
                    uint8_t(smaller(rows - row, kMostRepeats)), steps);
}

template <class T>
__aicore__ inline void repeat_row(const Tile<T>& target, const Tile<T>& row, int32_t rows, int32_t pitch) {
  stretch_rows(target, row, rows, pitch, pitch, false);
}

// A column is broadcast in two steps: each lane becomes a block, and each block a row.
template <class T>
__aicore__ inline void spread_lanes(const Tile<T>& blocks, const Tile<T>& column, int32_t lanes) {
  using Word = Unsigned<sizeof(T)>;
  for (int32_t lane = 0; lane < lanes; lane += 8 * kMostRepeats)
    AscendC::Brcb(view<Word>(blocks)[lane * kPerBlock<T>], view<Word>(column)[lane],
                  uint8_t(smaller((lanes - lane + 7) / 8, kMostRepeats)), {1, 8});
}

template <class T>
__aicore__ inline void repeat_blocks(const Tile<T>& target, const Tile<T>& blocks, int32_t rows,
                                     int32_t pitch) {
  stretch_rows(target, blocks, rows, pitch, pitch, true);
}

template <class T>
__aicore__ inline void bitwise_and(const Tile<T>& target, const Tile<T>& left, const Tile<T>& right,
                                   int32_t lanes) {
  AscendC::And(view<uint16_t>(target), view<uint16_t>(left), view<uint16_t>(right), halfwords<T>(lanes));
}

template <class T>
__aicore__ inline void bitwise_or(const Tile<T>& target, const Tile<T>& left, const Tile<T>& right,
                                  int32_t lanes) {
  AscendC::Or(view<uint16_t>(target), view<uint16_t>(left), view<uint16_t>(right), halfwords<T>(lanes));
}

template <class T>
__aicore__ inline void bitwise_not(const Tile<T>& target, const Tile<T>& source, int32_t lanes) {
  AscendC::Not(view<uint16_t>(target), view<uint16_t>(source), halfwords<T>(lanes));
}

template <class T>
__aicore__ inline void shift_right_unsigned(const Tile<T>& target, const Tile<T>& source, T count,
                                            int32_t lanes) {
  using Word = Unsigned<sizeof(T)>;
  AscendC::ShiftRight(view<Word>(target), view<Word>(source), Word(count), lanes);
}

// Where the plain instructions take subnormal operands for zeros, 1e-40 / 1e-40 would be NaN.
#if ASCEND_TILE_HAS(flushes_subnormals)
inline constexpr AscendC::DivConfig kDivision{AscendC::DivAlgo::PRECISION_1ULP_FTZ_FALSE};
inline constexpr AscendC::LnConfig kLogarithm{AscendC::LnAlgo::PRECISION_1ULP_FTZ_FALSE};
inline constexpr AscendC::SqrtConfig kRoot{AscendC::SqrtAlgo::PRECISION_1ULP_FTZ_FALSE};
#endif

template <class T>
__aicore__ inline void quotient(const Tile<T>& target, const Tile<T>& left, const Tile<T>& right,
                                int32_t lanes) {
#if ASCEND_TILE_HAS(flushes_subnormals)
  AscendC::Div<T, kDivision>(target, left, right, lanes);
#else
  AscendC::Div(target, left, right, lanes);
#endif
}

template <class T>
__aicore__ inline void logarithm(const Tile<T>& target, const Tile<T>& source, int32_t lanes) {
#if ASCEND_TILE_HAS(flushes_subnormals)
  AscendC::Ln<T, kLogarithm>(target, source, lanes);
#else
  AscendC::Ln(target, source, lanes);
#endif
}

// The only form that keeps subnormal floats gives 0 for the largest ones, so floats take the plain form.
template <class T>
__aicore__ inline void square_root(const Tile<T>& target, const Tile<T>& source, int32_t lanes) {
#if ASCEND_TILE_HAS(flushes_subnormals)
  if constexpr (sizeof(T) == 2) return AscendC::Sqrt<T, kRoot>(target, source, lanes);
#endif
  AscendC::Sqrt(target, source, lanes);
}

// Comparisons take whole repeats.
template <class T>
__aicore__ inline void compare(const Bits& target, const Tile<T>& left, const Tile<T>& right,
                               AscendC::CMPMODE mode, int32_t lanes) {
  AscendC::Compare(target, left, right, mode, round_up(lanes, kPerRepeat<T>));
}

template <class T>
__aicore__ inline void compare_with(const Bits& target, const Tile<T>& left, Wide<T> right,
                                    AscendC::CMPMODE mode, int32_t lanes) {
  AscendC::Compares(target, left, narrow<T>(right), mode, round_up(lanes, kPerRepeat<T>));
}

template <class T>
__aicore__ inline void select(const Tile<T>& target, const Bits& bits, const Tile<T>& chosen,
                              const Tile<T>& other, int32_t lanes) {
  using Float = FloatLike<T>;
  AscendC::Select(view<Float>(target), bits, view<Float>(chosen), view<Float>(other),
                  AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE, lanes);
}

template <class T>
__aicore__ inline void select_or(const Tile<T>& target, const Bits& bits, const Tile<T>& chosen, T other,
                                 int32_t lanes) {
  using Float = FloatLike<T>;
  AscendC::Select(view<Float>(target), bits, view<Float>(chosen), bit_cast<Float>(other),
                  AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, lanes);
}

// Makes a 0 or a 1 of each bit.
__aicore__ inline void unpack(const Tile<half>& target, const Bits& bits, int32_t lanes) {
  fill(target, 1.0f, lanes);
  vector_barrier();
  select_or(target, bits, target, narrow<half>(0.0f), lanes);
}

enum Reduction { Sum, Max, Min };

template <Reduction kKind, class... Operands>
__aicore__ inline void combine(const Operands&... operands) {
  if constexpr (kKind == Sum) AscendC::Add(operands...);
  if constexpr (kKind == Max) AscendC::Max(operands...);
  if constexpr (kKind == Min) AscendC::Min(operands...);
}

// Reduces `count` runs of `lanes` lanes each, which are `run_pitch` apart, to values `target_pitch` apart.
template <Reduction kKind, class T>
__aicore__ inline void reduce_runs(const Tile<T>& target, int32_t target_pitch, const Tile<T>& source,
                                   int32_t run_pitch, int32_t count, int32_t lanes) {
  using AscendC::ReduceType;
  constexpr ReduceType kType = kKind == Sum   ? ReduceType::SUM
                               : kKind == Max ? ReduceType::MAX
                                              : ReduceType::MIN;
  for (int32_t run = 0; run < count; run += kMostRepeats)
    AscendC::ReduceRepeat<kType>(target[run * target_pitch], source[run * run_pitch], lanes,
                                 smaller(count - run, kMostRepeats), target_pitch, 1,
                                 run_pitch / kPerBlock<T>, AscendC::ReduceOrder::ORDER_ONLY_VALUE);
}

// Reduces each row to one lane. A long row is first reduced to one value for each repeat's worth of it.
template <Reduction kKind>
__aicore__ inline void reduce_rows(const Tile<float>& target, Tile<float> source, Tile<float> scratch,
                                   int32_t rows, int32_t columns, int32_t pitch) {
  constexpr int32_t kRun = kPerRepeat<float>;
  while (columns > kRun) {
    const int32_t whole_runs = columns / kRun, runs = (columns + kRun - 1) / kRun,
                  next_pitch = round_up(runs, 8);
    const bool row_by_row = rows < whole_runs;
    for (int32_t row = 0; row_by_row && row < rows; ++row)
      reduce_runs<kKind>(scratch[row * next_pitch], 1, source[row * pitch], kRun, whole_runs, kRun);
    for (int32_t run = row_by_row ? whole_runs : 0; run < runs; ++run)
      reduce_runs<kKind>(scratch[run], next_pitch, source[run * kRun], pitch, rows,
                         smaller(columns - run * kRun, kRun));
    vector_barrier();
    source = scratch;
    scratch = scratch[rows * next_pitch];
    columns = runs;
    pitch = next_pitch;
  }
  reduce_runs<kKind>(target, 1, source, pitch, rows, columns);
}

// Combines two or more consecutive slices of `lanes` lanes each.
template <Reduction kKind, class T>
__aicore__ inline void reduce_slices(const Tile<T>& target, const Tile<T>& source, int32_t slices,
                                     int32_t lanes) {
  for (int32_t slice = 1; slice < slices; ++slice) {
    if (slice > 1) vector_barrier();
    combine<kKind>(target, slice > 1 ? target : source, source[slice * lanes], lanes);
  }
}

// Running sums of consecutive slices, from the last if `backwards`.
template <class T>
__aicore__ inline void scan_slices(const Tile<T>& target, const Tile<T>& source, int32_t slices,
                                   int32_t lanes, bool backwards) {
  const int32_t step = backwards ? -lanes : lanes;
  int32_t at = backwards ? (slices - 1) * lanes : 0;
  copy(target[at], source[at], lanes);
  for (int32_t slice = 1; slice < slices; ++slice, at += step) {
    vector_barrier();
    AscendC::Add(target[at + step], target[at], source[at + step], lanes);
  }
}

}  // namespace tile
