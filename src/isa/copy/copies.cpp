#include "isa/copy/copies.h"

#include <algorithm>
#include <cstring>

#include "isa/copy/streaming.h"
#include "numeric/convert.h"

namespace jumar::isa {
namespace {

Loops nested(const Loop& inner, const Loops& outer) {
  Loops loops{inner};
  for (const Loop& loop : outer.all()) loops.wrap_in(loop);
  return loops;
}

template <size_t Bytes>
void gather_elements(std::byte* to, int64_t to_step, const std::byte* from, int64_t from_step,
                     int64_t count) {
  for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * to_step, from + i * from_step, Bytes);
}

void gather_elements(int64_t bytes, std::byte* to, int64_t to_step, const std::byte* from, int64_t from_step,
                     int64_t count) {
  if (to_step == bytes && from_step == bytes) return void(std::memcpy(to, from, count * bytes));
  switch (bytes) {
    case 1: return gather_elements<1>(to, to_step, from, from_step, count);
    case 2: return gather_elements<2>(to, to_step, from, from_step, count);
    case 4: return gather_elements<4>(to, to_step, from, from_step, count);
    case kBlockBytes: return gather_elements<kBlockBytes>(to, to_step, from, from_step, count);
    default:
      for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * to_step, from + i * from_step, bytes);
  }
}

}  // namespace

BurstCopy::BurstCopy(const Endpoints& ends, const Shape& shape, Opcode what)
    : Movement(ends, what), shape_(shape) {
  reads(shape.src_offset, shape.bytes, shape.loops);
  writes(shape.dst_offset, shape.bytes, shape.loops);
  work.bursts = shape.loops.iterations();
}

void BurstCopy::execute() const {
  shape_.loops.for_each([&](int64_t to, int64_t from) {
    std::byte* target = dst() + shape_.dst_offset + to;
    const std::byte* source = src() + shape_.src_offset + from;
    ends_.store.streams ? stream_bytes(target, source, shape_.bytes)
                        : ends_.store(target, source, shape_.bytes);
  });
}

ConvertingCopy::ConvertingCopy(const Endpoints& ends, DataType dst_type, int64_t count, const Loops& loops,
                               Conversion rounding)
    : Movement(ends, Opcode::Copy), dst_type_(dst_type), count_(count), loops_(loops), rounding_(rounding) {
  allow_rounding(reads(0, numeric::bytes_of(ends.type, count), loops), 2 * kBlockBytes);
  allow_rounding(writes(0, numeric::bytes_of(dst_type, count), loops), 4 * kBlockBytes);
  for (Access& access : footprint)
    access.element_bytes = numeric::bytes_of(access.writes() ? dst_type : ends.type);
  work.bursts = loops.iterations();
}

void ConvertingCopy::execute() const {
  loops_.for_each([&](int64_t to, int64_t from) {
    if (dst_type_ == DataType::Float)
      numeric::widen(ends_.type, src() + from, reinterpret_cast<float*>(dst() + to), count_);
    else
      numeric::narrow(dst_type_, reinterpret_cast<const float*>(src() + from), dst() + to, count_, rounding_);
  });
}

PaddingCopy::PaddingCopy(const Endpoints& ends, const Shape& shape)
    : Movement(ends, Opcode::Copy), shape_(shape) {
  const Loops bursts = nested(shape.packed, shape.lines);
  reads(0, shape.bytes, bursts);
  if (shape.padding_is_junk) {
    const int64_t end = shape.left + shape.packed.count * shape.bytes;
    writes(shape.left, end - shape.left, shape.lines);
    for (Access& left : writes(0, shape.left, shape.lines)) left.junk = true;
    for (Access& right : writes(end, shape.line_bytes - end, shape.lines)) right.junk = true;
  } else {
    writes(0, shape.line_bytes, shape.lines);
  }
  work.bursts = bursts.iterations();
}

void PaddingCopy::execute() const {
  const int64_t end = shape_.left + shape_.packed.count * shape_.bytes;
  shape_.lines.for_each([&](int64_t to, int64_t from) {
    std::byte* line = dst() + to;
    gather_elements(shape_.bytes, line + shape_.left, shape_.bytes, src() + from, shape_.packed.src_step,
                    shape_.packed.count);
    uint64_t element = shape_.value.value_or(0);
    if (!shape_.value)
      std::memcpy(&element, src() + from, std::min({ends_.element_bytes, shape_.bytes, int64_t{8}}));
    repeat_element(line, shape_.left, element, ends_.element_bytes);
    repeat_element(line + end, shape_.line_bytes - end, element, ends_.element_bytes);
  });
}

NdToNzCopy::NdToNzCopy(const Endpoints& ends, const Shape& shape)
    : Movement(ends, Opcode::ConvertingCopy), shape_(shape) {
  const int64_t lines = shape.column_major ? shape.columns : shape.rows;
  const int64_t line_bytes = (shape.column_major ? shape.rows : shape.columns) * ends.element_bytes;
  reads(0, line_bytes, {{lines, shape.src_pitch}, shape.matrices});
  const Loops cells{
      {shape.rows, 0, shape.dst_row_step}, {cell_columns(), 0, shape.dst_column_step}, shape.matrices};
  allow_rounding(writes(0, shape.cell_bytes, cells), kBlockBytes);
  allow_rounding(writes(shape.rows * shape.dst_row_step, trailing_bytes(), {shape.matrices}), kBlockBytes);
  work.bursts = lines * shape.matrices.count;
}

int64_t NdToNzCopy::trailing_bytes() const {
  const int64_t bytes = shape_.rows * shape_.dst_row_step;
  return round_up(bytes, kBlockBytes) - bytes;
}

void NdToNzCopy::execute() const {
  Loops{shape_.matrices}.for_each([&](int64_t to, int64_t from) {
    if (shape_.columns * ends_.element_bytes % shape_.cell_bytes != 0) {
      std::byte* last_column = dst() + to + (cell_columns() - 1) * shape_.dst_column_step;
      for (int64_t row = 0; row < shape_.rows; ++row)
        std::memset(last_column + row * shape_.dst_row_step, 0, shape_.cell_bytes);
    }
    std::memset(dst() + to + shape_.rows * shape_.dst_row_step, 0, trailing_bytes());
    if (shape_.column_major)
      copy_columns(dst() + to, src() + from);
    else
      copy_rows(dst() + to, src() + from);
  });
}

void NdToNzCopy::copy_rows(std::byte* to, const std::byte* from) const {
  // Rows of a large matrix lie too far apart for the host's prefetcher to follow.
  constexpr int64_t kRowsAhead = 16, kCacheLine = 64;
  // Columns of cells tend to share their sets in the host's cache, so each gets whole lines at a time.
  constexpr int64_t kRowsAtOnce = 4;
  const int64_t bytes = shape_.columns * ends_.element_bytes, cell = shape_.cell_bytes;
  const int64_t whole = bytes / cell, rest = bytes % cell, pitch = shape_.src_pitch;
  const int64_t column_step = shape_.dst_column_step;
  int64_t row = 0;
  if (cell == kBlockBytes && shape_.dst_row_step == kBlockBytes && rest == 0 &&
      column_step >= shape_.rows * cell)
    for (; row + kRowsAtOnce <= shape_.rows;
         row += kRowsAtOnce, to += kRowsAtOnce * cell, from += kRowsAtOnce * pitch)
      for (int64_t column = 0; column < whole; ++column)
        for (int64_t i = 0; i < kRowsAtOnce; ++i) {
          const std::byte* source = from + i * pitch + column * kBlockBytes;
          if (column % (kCacheLine / kBlockBytes) == 0) __builtin_prefetch(source + kRowsAhead * pitch, 0, 2);
          std::memcpy(to + column * column_step + i * kBlockBytes, source, kBlockBytes);
        }
  for (; row < shape_.rows; ++row, to += shape_.dst_row_step, from += pitch) {
    gather_elements(cell, to, column_step, from, cell, whole);
    if (rest != 0) std::memcpy(to + whole * column_step, from + whole * cell, rest);
  }
}

void NdToNzCopy::copy_columns(std::byte* to, const std::byte* from) const {
  const int64_t element = ends_.element_bytes;
  for (int64_t column = 0; column < shape_.columns; ++column) {
    const int64_t at = column * element;
    gather_elements(element, to + at / shape_.cell_bytes * shape_.dst_column_step + at % shape_.cell_bytes,
                    shape_.dst_row_step, from + column * shape_.src_pitch, element, shape_.rows);
  }
}

AxesCopy::AxesCopy(const Endpoints& ends, const abi::Axes& axes, uint32_t invalidations)
    : Movement(ends, Opcode::ConvertingCopy), axes_(axes), invalidations_(invalidations) {
  const int64_t element = ends.element_bytes;
  Loops read, written;
  for (const abi::Axes::Axis& axis : std::span(axes.axes, axes.rank)) {
    read.wrap_in({int64_t(axis.size), int64_t(axis.src_stride) * element});
    written.wrap_in(
        {int64_t(axis.left_pad + axis.size + axis.right_pad), 0, int64_t(axis.dst_stride) * element});
  }
  reads(0, element, read);
  writes(0, element, written);
  const int64_t burst = axes.axes[0].src_stride == 1 ? std::max<int64_t>(axes.axes[0].size, 1) : 1;
  work.bursts = read.iterations() / burst;
}

void AxesCopy::execute() const { copy_axis(axes_.rank - 1, dst(), src()); }

void AxesCopy::copy_axis(size_t axis, std::byte* to, const std::byte* from) const {
  const abi::Axes::Axis& along = axes_.axes[axis];
  const int64_t element = ends_.element_bytes, size = along.size;
  const int64_t to_step = along.dst_stride * element, from_step = along.src_stride * element;
  for (int64_t index = -int64_t{along.left_pad}; index < size + along.right_pad; ++index, to += to_step) {
    const int64_t nearest = std::clamp<int64_t>(index, 0, size - 1);
    const bool has_source = from && (nearest == index || axes_.pad_with_nearest);
    const std::byte* source = has_source ? from + nearest * from_step : nullptr;
    if (axis > 0) {
      copy_axis(axis - 1, to, source);
    } else if (!source) {
      repeat_element(to, element, axes_.pad_value, element);
    } else {
      const int64_t count = index == 0 ? size : 1;
      gather_elements(element, to, to_step, source, from_step, count);
      index += count - 1;
      to += (count - 1) * to_step;
    }
  }
}

FillRuns::FillRuns(const Endpoints& ends, int64_t bytes, const Loops& loops, uint64_t element,
                   int64_t src_bytes)
    : Movement(ends, Opcode::Fill), bytes_(bytes), loops_(loops), element_(element) {
  ends_.store = {};
  reads(0, src_bytes, {});
  writes(0, bytes, loops);
  work.bursts = loops.iterations();
}

void FillRuns::execute() const {
  loops_.for_each(
      [&](int64_t to, int64_t) { repeat_element(dst() + to, bytes_, element_, ends_.element_bytes); });
}

}  // namespace jumar::isa
