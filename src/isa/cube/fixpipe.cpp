#include "isa/cube/fixpipe.h"

#include <algorithm>
#include <cstring>

#include "numeric/convert.h"

namespace jumar::isa {
namespace {

using abi::cube::Dequant;
using abi::cube::Layout;
using abi::cube::Scaling;
using abi::cube::Split;

constexpr int64_t kSumBytes = 4;
constexpr int64_t kSumRowBytes = kFractalRows * kSumBytes;

}  // namespace

Fixpipe::Fixpipe(const Endpoints& ends, const abi::cube::Fixpipe& shape, const Extras& extras)
    : Movement(ends, Opcode::Fixpipe),
      shape_(shape),
      extras_(extras),
      dst_bytes_(numeric::bytes_of(shape.dst_type)),
      part_m_(shape.split == Split::Rows ? shape.m / 2 : shape.m),
      part_n_(shape.split == Split::Columns ? shape.n / 2 : shape.n) {
  unit_flag = extras.unit_flag;
  add_reads();
  if (shape.scaling == Scaling::PerColumn) {
    Access& table =
        add("the quantisation table", AccessKind::Read, extras.quant_table, shape.n * sizeof(uint64_t));
    table.element_bytes = sizeof(uint64_t);
    table.rounding = kFractalRows * sizeof(uint64_t);
  }
  add_writes(ends.dst);
  if (shape.split != Split::None) add_writes(extras.second_dst);
  work.m = shape.m * shape.matrices;
  work.n = shape.n;
}

int64_t Fixpipe::dst_column_width() const {
  if (shape_.channel_split) return kFractalRows / 2;
  return dst_bytes_ == 1 ? 2 * kFractalRows : kFractalRows;
}

void Fixpipe::add_reads() {
  // Unit flags pass between whole fractals, so with them the padding counts as read.
  const bool whole = unit_flag != UnitFlag::Off;
  const int64_t m = whole ? round_up(shape_.m, kFractalRows) : shape_.m;
  const int64_t n = whole ? round_up(shape_.n, kFractalRows) : shape_.n;
  const Loop rows{m, shape_.src_row_stride * kSumRowBytes};
  const Loop columns{n / kFractalRows, shape_.src_stride * kSumRowBytes};
  const Loop matrices{shape_.matrices, shape_.src_matrix_stride * kSumRowBytes};
  reads(0, kSumRowBytes, {rows, columns, matrices});
  reads(columns.count * columns.src_step, n % kFractalRows * kSumBytes, {rows, matrices});
  for (Access& access : footprint) {
    access.element_bytes = kSumBytes;
    access.rounding = kFractalRows * kSumRowBytes;
  }
}

template <class Visit>
void Fixpipe::for_each_group(Visit&& visit) const {
  const int64_t step = shape_.dst_stride * dst_bytes_;
  const auto add_lines = [&](int64_t first, int64_t count, int64_t elements) {
    visit(first * step, elements * dst_bytes_,
          Loops{{count, kSumRowBytes, step},
                {shape_.matrices, shape_.src_matrix_stride * kSumRowBytes,
                 shape_.dst_matrix_stride * dst_bytes_}});
  };
  if (shape_.layout == Layout::RowMajor) return add_lines(0, part_m_, part_n_);
  if (shape_.layout == Layout::ColumnMajor) return add_lines(0, part_n_, part_m_);
  const int64_t width = dst_column_width();
  add_lines(0, part_n_ / width, part_m_ * width);
  add_lines(part_n_ / width, 1, part_m_ * (part_n_ % width));
}

void Fixpipe::add_writes(const Place& to) {
  const AccessKind kind = ends_.store.atomic() ? AccessKind::Atomic : AccessKind::Write;
  for_each_group([&](int64_t offset, int64_t run_bytes, const Loops& lines) {
    for (Access& access : add_runs("dst", kind, to, offset, run_bytes, lines)) {
      access.element_bytes = dst_bytes_;
      if (shape_.layout == Layout::Nz) access.alignment = kBlockBytes;
    }
  });
}

bool Fixpipe::writes_twice() const {
  bool twice = false;
  for_each_group(
      [&](int64_t, int64_t run_bytes, const Loops& lines) { twice |= lines.writes_twice(run_bytes); });
  return twice;
}

uint64_t Fixpipe::quant_word(int64_t column) const {
  uint64_t word = shape_.quant;
  if (shape_.scaling == Scaling::PerColumn)
    std::memcpy(&word, extras_.quant_table.data() + column * sizeof word, sizeof word);
  return word;
}

std::vector<Quantiser> Fixpipe::quantisers() const {
  std::vector<Quantiser> columns;
  for (int64_t column = 0; shape_.scaling != Scaling::None && column < shape_.n; ++column)
    columns.push_back(Quantiser::from_word(quant_word(column), extras_.quant_word, shape_.dst_type));
  return columns;
}

void Fixpipe::locate() {
  if (!extras_.on_invalid_scale || !std::ranges::all_of(footprint, &Access::in_bounds)) return;
  // The check of undefined values follows a word that nothing wrote, and knows whether its column is used.
  constexpr uint64_t kUnwritten = ~uint64_t{0};
  for (int64_t column = 0; column < shape_.n - shape_.padding; ++column) {
    const uint64_t word = quant_word(column);
    const float factor = Quantiser::from_word(word, extras_.quant_word, shape_.dst_type).factor;
    if (word != kUnwritten && !is_valid_factor(factor)) return extras_.on_invalid_scale(factor);
  }
}

void Fixpipe::execute() const {
  const OutputStage stage{ends_.type, shape_.dst_type, extras_.rounding, shape_.relu, extras_.slope};
  const std::vector<Quantiser> columns = quantisers();
  std::vector<std::byte> sums(shape_.n * kSumBytes), values(shape_.n * dst_bytes_);
  const int64_t whole = shape_.n / kFractalRows, column_step = shape_.src_stride * kSumRowBytes;
  for (int64_t matrix = 0; matrix < shape_.matrices; ++matrix) {
    const int64_t offset = matrix * shape_.dst_matrix_stride * dst_bytes_;
    std::byte* first = dst() + offset;
    std::byte* second = shape_.split == Split::None ? nullptr : extras_.second_dst.data() + offset;
    for (int64_t row = 0; row < shape_.m; ++row) {
      const std::byte* from =
          src() + (matrix * shape_.src_matrix_stride + row * shape_.src_row_stride) * kSumRowBytes;
      for (int64_t i = 0; i < whole; ++i)
        std::memcpy(&sums[i * kSumRowBytes], from + i * column_step, kSumRowBytes);
      std::memcpy(sums.data() + whole * kSumRowBytes, from + whole * column_step,
                  shape_.n % kFractalRows * kSumBytes);
      stage.convert(values.data(), sums.data(), shape_.n, columns);
      if (row < part_m_)
        store_row(first, row, values.data());
      else if (row < 2 * part_m_)
        store_row(second, row - part_m_, values.data());
      if (shape_.split == Split::Columns) store_row(second, row, values.data() + part_n_ * dst_bytes_);
    }
  }
}

void Fixpipe::store_row(std::byte* to, int64_t row, const std::byte* values) const {
  const int64_t step = shape_.dst_stride * dst_bytes_;
  if (shape_.layout == Layout::RowMajor) return ends_.store(to + row * step, values, part_n_ * dst_bytes_);
  // A column-major matrix is an Nz one whose columns are one element wide.
  const int64_t width = shape_.layout == Layout::Nz ? dst_column_width() : 1;
  for (int64_t column = 0; column < part_n_; column += width, to += step) {
    const int64_t bytes = std::min(width, part_n_ - column) * dst_bytes_;
    ends_.store(to + row * bytes, values + column * dst_bytes_, bytes);
  }
}

AccumulatorCopy::AccumulatorCopy(const Endpoints& ends, const abi::cube::AccumulatorCopy& shape,
                                 const Place& table, Conversion rounding)
    : Movement(ends, Opcode::Copy), shape_(shape), table_(table), rounding_(rounding) {
  const abi::Bursts& given = shape.bursts;
  const int64_t src_row = numeric::bytes_of(ends.type, kFractalRows);
  const int64_t dst_row = numeric::bytes_of(shape.dst_type, kFractalRows);
  const bool half_blocks = dst_row < kBlockBytes && shape.store_mode < 2;
  if (half_blocks) dst_offset_ = shape.store_mode * dst_row;
  rows_ = {given.length * (shape.first_rows ? 1 : kFractalRows), src_row,
           half_blocks ? kBlockBytes : dst_row};
  const bool outwards = ends.src.space == Space::L0C;
  const int64_t fractal_bytes = kFractalRows * (outwards ? src_row : dst_row);
  if (shape.first_rows) (outwards ? rows_.src_step : rows_.dst_step) = fractal_bytes;
  bursts_ = {given.count,
             rows_.count * rows_.src_step + given.src_gap * (outwards ? fractal_bytes : kBlockBytes),
             rows_.count * rows_.dst_step + given.dst_gap * (outwards ? kBlockBytes : fractal_bytes)};
  for (Access& access : reads(0, src_row, {rows_, bursts_})) access.element_bytes = src_row / kFractalRows;
  for (Access& access : writes(dst_offset_, dst_row, {rows_, bursts_}))
    access.element_bytes = dst_row / kFractalRows;
  if (shape.per_column) {
    // Factors of half are shared by every burst.
    const int64_t sets = shape.dequant == Dequant::ByHalf ? 1 : given.count;
    add("deqTensorAddr", AccessKind::Read, table, sets * kFractalRows * factor_bytes());
  }
}

Quantiser AccumulatorCopy::quantiser(int64_t index) const {
  const bool by_half = shape_.dequant == Dequant::ByHalf;
  uint64_t word = shape_.factor;
  if (shape_.per_column)
    std::memcpy(&word, table_.data() + (by_half ? index % kFractalRows : index) * factor_bytes(),
                factor_bytes());
  if (by_half) return {.factor = numbers::decode_float(DataType::Half, word & UINT16_MAX)};
  Quantiser how = Quantiser::from_word(word, QuantWord::OfVectorPipe, shape_.dst_type);
  how.relu = how.relu && !shape_.per_column;
  return how;
}

void AccumulatorCopy::execute() const {
  const OutputStage stage{ends_.type, shape_.dst_type, rounding_, shape_.relu};
  std::vector<Quantiser> columns(shape_.dequant == Dequant::None ? 0 : kFractalRows);
  for (int64_t burst = 0; burst < bursts_.count; ++burst) {
    for (size_t i = 0; i < columns.size(); ++i) columns[i] = quantiser(burst * kFractalRows + i);
    for (int64_t row = 0; row < rows_.count; ++row)
      stage.convert(dst() + dst_offset_ + burst * bursts_.dst_step + row * rows_.dst_step,
                    src() + burst * bursts_.src_step + row * rows_.src_step, kFractalRows, columns);
  }
}

}  // namespace jumar::isa
