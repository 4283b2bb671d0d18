// Between global memory and the vector core.
#pragma once

#include "ascend_tile/programs.h"
#include "ascend_tile/sync.h"

namespace tile {

// The lanes along one axis that a mask leaves.
struct Span {
  int32_t extent, first, end;

  __aicore__ inline explicit Span(int32_t lanes) : extent(lanes), first(0), end(lanes) {}

  // Keeps each lane i with start + slope * i < limit.
  __aicore__ inline Span below(int64_t start, int64_t slope, int64_t limit) const {
    return limit == INT64_MIN ? when(false) : at_most(start, slope, limit - 1);
  }
  // Distances are unsigned, since 64 signed bits may not hold them.
  __aicore__ inline Span at_most(int64_t start, int64_t slope, int64_t limit) const {
    Span kept = *this;
    const uint64_t last = extent - 1;
    if (slope > 0)
      kept.end =
          limit < start ? 0 : smaller(int32_t(smaller((uint64_t(limit) - start) / slope, last)) + 1, end);
    else if (limit < start)
      kept.first =
          larger(int32_t(smaller((uint64_t(start) - limit - 1) / -uint64_t(slope), last)) + 1, first);
    return kept;
  }
  __aicore__ inline Span when(bool condition) const { return condition ? *this : at_most(1, 1, 0); }
  __aicore__ inline int32_t size() const { return larger(end - first, 0); }
};

// Whether T holds every index of a tile, given the first one and the step along each axis.
template <class T>
struct Progression {
  static constexpr uint64_t kAll = Unsigned<sizeof(T)>(-1), kLeast = std::is_signed_v<T> ? ~(kAll >> 1) : 0;
  uint64_t room_below, room_above;
  bool fits = true;

  __aicore__ inline explicit Progression(T first)
      : room_below(first - kLeast), room_above(kAll - room_below) {}

  __aicore__ inline Progression along(int64_t step, int32_t lanes) const {
    Progression rest = *this;
    uint64_t& room = step < 0 ? rest.room_below : rest.room_above;
    const uint64_t size = magnitude(step), steps = lanes - 1;
    rest.fits = fits && size <= room / steps;
    room -= size * steps;
    return rest;
  }
};

struct Box {
  Span rows, columns;
  int64_t row_stride;  // in elements of global memory

  __aicore__ inline bool is_empty() const { return rows.size() == 0 || columns.size() == 0; }
  __aicore__ inline bool is_whole() const {
    return rows.size() == rows.extent && columns.size() == columns.extent;
  }
  // Up to `count` rows from `start` on, numbered from 0.
  __aicore__ inline Box band(int32_t start, int32_t count) const {
    const Span all(smaller(count, rows.extent - start));
    return {all.below(start, 1, rows.end).below(-start, -1, 1 - rows.first), columns, row_stride};
  }
};

__aicore__ inline Box box(int32_t rows, int32_t columns, int64_t row_stride) {
  return {Span(rows), Span(columns), row_stride};
}

__aicore__ inline Box dense_box(int32_t rows, int32_t columns) { return box(rows, columns, columns); }

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> global(__gm__ T* pointer) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(pointer);
  return tensor;
}

constexpr int32_t kMostBursts = 4095;  // of one copy

// One DMA's share of a box: all its rows, unless they overlap or the gap or the count does not fit the
// instruction.
template <class T>
struct Burst {
  uint16_t rows;
  uint32_t bytes, gap;

  __aicore__ inline Burst(const Box& box, int32_t row) : bytes(box.columns.size() * sizeof(T)) {
    const int64_t between = box.row_stride * int64_t(sizeof(T)) - bytes;
    const bool fits = between >= 0 && between <= INT32_MAX;
    rows = fits ? smaller(box.rows.end - row, kMostBursts) : 1;
    gap = fits ? between : 0;
  }
};

// Lanes that share a block of 32 bytes with the box get `other`; the caller pads the rest.
template <class T>
__aicore__ inline void load(const AscendC::LocalTensor<T>& target, int32_t pitch, __gm__ T* corner,
                            const Box& box, Wide<T> other) {
  if (box.is_empty()) return;
  const int32_t left = box.columns.first % kPerBlock<T>, start = box.columns.first - left;
  const int32_t end = round_up(box.columns.end, kPerBlock<T>);
  const AscendC::DataCopyPadExtParams<T> padding{true, uint8_t(left), uint8_t(end - box.columns.end),
                                                 narrow<T>(other)};
  for (int32_t row = box.rows.first; row < box.rows.end;) {
    const Burst<T> burst(box, row);
    const AscendC::DataCopyExtParams shape{burst.rows, burst.bytes, burst.gap,
                                           uint32_t(pitch - (end - start)) / kPerBlock<T>, 0};
    AscendC::DataCopyPad(target[row * pitch + start],
                         global(corner + row * box.row_stride + box.columns.first), shape, padding);
    row += burst.rows;
  }
}

enum class Update { Replace, Add, Max, Min };

template <Update kUpdate, class T>
__aicore__ inline void begin_update() {
  if constexpr (kUpdate == Update::Add) AscendC::SetAtomicAdd<T>();
  if constexpr (kUpdate == Update::Max) AscendC::SetAtomicMax<T>();
  if constexpr (kUpdate == Update::Min) AscendC::SetAtomicMin<T>();
}

template <Update kUpdate>
__aicore__ inline void end_update() {
  if constexpr (kUpdate != Update::Replace) AscendC::DisableDmaAtomic();
}

// The box's first column must start a block of 32 bytes.
template <Update kUpdate = Update::Replace, class T>
__aicore__ inline void store(__gm__ T* corner, const Box& box, const AscendC::LocalTensor<T>& source,
                             int32_t pitch) {
  if (box.is_empty()) return;
  begin_update<kUpdate, T>();
  const uint32_t skipped = (pitch - round_up(box.columns.size(), kPerBlock<T>)) / kPerBlock<T>;
  for (int32_t row = box.rows.first; row < box.rows.end;) {
    if (kUpdate == Update::Replace && row > box.rows.first) barrier<PIPE_MTE3>();
    const Burst<T> burst(box, row);
    const AscendC::DataCopyExtParams shape{burst.rows, burst.bytes, skipped, burst.gap, 0};
    AscendC::DataCopyPad(global(corner + row * box.row_stride + box.columns.first),
                         source[row * pitch + box.columns.first], shape);
    row += burst.rows;
  }
  end_update<kUpdate>();
}

// A vector core sends or receives the rows of a message from `first_row` on.
template <class T>
__aicore__ inline void send(Channel& channel, const AscendC::LocalTensor<T>& source, int32_t first_row,
                            int32_t rows, int32_t columns, int32_t pitch) {
  store(channel.begin_write<T, PIPE_MTE3>() + first_row * columns, dense_box(rows, columns), source, pitch);
  channel.end_write<PIPE_MTE3>();
}

template <class T>
__aicore__ inline void receive(Channel& channel, const AscendC::LocalTensor<T>& target, int32_t first_row,
                               int32_t rows, int32_t columns, int32_t pitch) {
  load(target, pitch, channel.begin_read<T>() + first_row * columns, dense_box(rows, columns), 0);
  channel.end_read();
}

// Single elements. The scalar unit's cache is not coherent, so only read_cached uses it.
template <class T>
__aicore__ inline Wide<T> read_cached(__gm__ T* pointer) {
  return widen<T>(*pointer);
}

template <class T>
__aicore__ inline Wide<T> read(__gm__ T* pointer) {
  return widen(
      bit_cast<T>(AscendC::ReadGmByPassDCache(reinterpret_cast<__gm__ Unsigned<sizeof(T)>*>(pointer))));
}

template <class T>
__aicore__ inline Wide<T> receive_scalar(Channel& channel) {
  __gm__ T* const slot = channel.begin_read<T>();
  fence<AscendC::HardEvent::MTE2_S>();
  const Wide<T> value = read(slot);
  fence<AscendC::HardEvent::S_MTE2>();
  channel.end_read();
  return value;
}

template <class T>
__aicore__ inline void write(__gm__ T* pointer, Wide<T> value) {
  using Bits = Unsigned<sizeof(T)>;
  AscendC::WriteGmByPassDCache(reinterpret_cast<__gm__ Bits*>(pointer), bit_cast<Bits>(narrow<T>(value)));
}

template <class T>
__aicore__ inline Wide<T> get(const AscendC::LocalTensor<T>& tile, int32_t lane) {
  return widen<T>(tile.GetValue(lane));
}

template <class T>
__aicore__ inline void set(const AscendC::LocalTensor<T>& tile, int32_t lane, Wide<T> value) {
  tile.SetValue(lane, narrow<T>(value));
}

// For a core whose pipes are idle. Only a DMA is atomic, so the lane borrows the tile's first place.
template <Update kUpdate, class T>
__aicore__ inline void store_lane(__gm__ T* pointer, const AscendC::LocalTensor<T>& tile, int32_t lane) {
  if constexpr (kUpdate == Update::Replace) {
    write(pointer, get(tile, lane));
  } else {
    const T first = tile.GetValue(0);
    tile.SetValue(0, tile.GetValue(lane));
    fence<AscendC::HardEvent::S_MTE3>();
    store<kUpdate>(pointer, dense_box(1, 1), tile, kPerBlock<T>);
    fence<AscendC::HardEvent::MTE3_S>();
    tile.SetValue(0, first);
  }
}

}  // namespace tile
