#include "library/matmul/job.h"

namespace jumar::matmul {

std::vector<Tile> list_tiles(const Job& job, bool columns_first) {
  const int64_t down = divide_up(job.a.size, job.a.base), across = divide_up(job.b.size, job.b.base);
  const int64_t k_step = job.description.config.isPartialOutput ? job.base_k : job.k;
  const api::Policy policy = job.description.policy;
  std::vector<Tile> tiles;
  for (int64_t index = 0; index < down * across; ++index) {
    const int64_t row = columns_first ? index / across : index % down;
    const int64_t column = columns_first ? index % across : index / down;
    if ((policy == api::Policy::UpperTriangle && row > column) ||
        (policy == api::Policy::LowerTriangle && row < column))
      continue;
    for (int64_t k = 0; k < job.k; k += k_step)
      tiles.push_back({piece_at(row * job.a.base, job.a.base, job.a.size),
                       piece_at(column * job.b.base, job.b.base, job.b.size), piece_at(k, k_step, job.k)});
  }
  return tiles;
}

Canvas Canvas::of(const api::Description& description, const abi::Operand& data, int64_t rows,
                  int64_t columns) {
  return {
      data, description.c.type, description.c.format, rows, columns, description.config.isEnableChannelSplit};
}

int64_t Canvas::fractal_width() const {
  return bits_of(type) == 32 && !channel_split ? kFractalRows : block_elements(type);
}

int64_t Canvas::stride() const {
  switch (format) {
    case api::Format::Rows: return columns;
    case api::Format::PaddedRows: return round_up(columns, block_elements(type));
    case api::Format::Columns: return rows;
    default: return round_up(rows, kFractalRows) * fractal_width();
  }
}

int64_t Canvas::bytes() const {
  const int64_t strides = format == api::Format::Fractals  ? divide_up(columns, fractal_width())
                          : format == api::Format::Columns ? columns
                                                           : rows;
  return bytes_of(type, strides * stride());
}

Canvas Canvas::from(int64_t row, int64_t column) const {
  const int64_t offset = format == api::Format::Fractals
                             ? column / fractal_width() * stride() + row * fractal_width()
                         : format == api::Format::Columns ? column * stride() + row
                                                          : row * stride() + column;
  Canvas rest = *this;
  rest.data = data + bytes_of(type, offset);
  return rest;
}

}  // namespace jumar::matmul
