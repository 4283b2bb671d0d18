// The instructions of the DMA engines.
#pragma once

#include <optional>

#include "isa/copy/movement.h"

namespace jumar::isa {

// Runs of bytes, unchanged.
class BurstCopy final : public Movement {
 public:
  struct Shape {
    int64_t bytes = 0;
    Loops loops;
    int64_t src_offset = 0, dst_offset = 0;
  };

  BurstCopy(const Endpoints& ends, const Shape& shape, Opcode what = Opcode::Copy);
  void execute() const override;

 private:
  Shape shape_;
};

// Runs of `count` floats, which widen from 16 bits or narrow to them.
class ConvertingCopy final : public Movement {
 public:
  ConvertingCopy(const Endpoints& ends, DataType dst_type, int64_t count, const Loops& loops,
                 Conversion rounding = {});
  void execute() const override;

 private:
  DataType dst_type_;
  int64_t count_;
  Loops loops_;
  Conversion rounding_;
};

// Lines of whole blocks. Each has `left` bytes of padding, then the bursts that `packed` joins, then padding
// to the end of `line_bytes`.
class PaddingCopy final : public Movement {
 public:
  struct Shape {
    int64_t bytes = 0, left = 0, line_bytes = 0;
    Loop packed;
    Loops lines;
    std::optional<uint64_t> value;  // without one, the line's first element is repeated
    bool padding_is_junk = false;
  };

  PaddingCopy(const Endpoints& ends, const Shape& shape);
  void execute() const override;

 private:
  Shape shape_;
};

// Cuts the rows of a matrix into cells, and lays out each column of cells on its own. Steps are bytes.
class NdToNzCopy final : public Movement {
 public:
  struct Shape {
    int64_t rows = 0, columns = 0;
    int64_t src_pitch = 0;  // to the next row, or to the next column if `column_major`
    bool column_major = false;
    int64_t cell_bytes = kBlockBytes;
    int64_t dst_row_step = kBlockBytes, dst_column_step = 0;
    Loop matrices;
  };

  NdToNzCopy(const Endpoints& ends, const Shape& shape);
  void execute() const override;

  const Shape& shape() const { return shape_; }
  int64_t cell_columns() const { return divide_up(shape_.columns * ends_.element_bytes, shape_.cell_bytes); }

 private:
  void copy_rows(std::byte* to, const std::byte* from) const;
  void copy_columns(std::byte* to, const std::byte* from) const;
  // Narrow cells are followed by zeros up to the next block.
  int64_t trailing_bytes() const;

  Shape shape_;
};

// NDDMA: elements along up to five axes, each with its own strides and padding.
class AxesCopy final : public Movement {
 public:
  AxesCopy(const Endpoints& ends, const abi::Axes& axes, uint32_t invalidations);
  void execute() const override;

  // How often its core had invalidated the NDDMA cache when it was issued.
  uint32_t invalidations() const { return invalidations_; }

 private:
  // `from` is null inside constant padding.
  void copy_axis(size_t axis, std::byte* to, const std::byte* from) const;

  abi::Axes axes_;
  uint32_t invalidations_;
};

class FillRuns final : public Movement {
 public:
  FillRuns(const Endpoints& ends, int64_t bytes, const Loops& loops, uint64_t element, int64_t src_bytes = 0);
  void execute() const override;

 private:
  int64_t bytes_;
  Loops loops_;
  uint64_t element_;
};

}  // namespace jumar::isa
