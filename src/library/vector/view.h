// Where a matrix keeps its elements. The pass that uses a view gives its extents.
#pragma once

#include <utility>

#include "isa/vector/lanes.h"
#include "jumar/abi/routines.h"

namespace jumar::library {

using abi::vector::Argument;
using abi::vector::Extents;
using abi::vector::Form;

constexpr int64_t block_lanes(DataType type) { return 8 * isa::vector::kBlockBytes / bits_of(type); }
constexpr Extents one_row(int64_t columns) { return {1, columns, columns}; }

struct Size {
  int64_t rows, columns;
};

struct View {
  const char* name = "";
  Form form = Form::Absent;  // or Scalar, or Vector
  DataType type = DataType::Opaque;
  isa::Place place;
  uint64_t scalar = 0;
  // In bits, from one row to the next and from one column to the next. With 0, all share their elements.
  int64_t pitch = 0, step = 0;
  // Columns may come in strips, as those of an NZ matrix do. The view begins `lead` columns into one.
  int64_t strip_columns = 0, strip_step = 0, lead = 0;
  int64_t copies = 1;       // a store writes each value this many times over
  bool on_a_block = false;  // the user must have put it on one
  int held = -1;            // which of its program's statistics it is, until that has a place

  static View of_scalar(DataType type, uint64_t code) { return {"scalar", Form::Scalar, type, {}, code}; }

  explicit operator bool() const { return form != Form::Absent; }
  bool is_vector() const { return form == Form::Vector; }
  bool is_dense() const { return step == bits_of(type) && copies == 1; }
  bool is_plain() const { return is_dense() && strip_columns == 0; }

  View at(int64_t row, int64_t column) const {
    View moved = *this;
    int64_t bits = row * pitch + column * step;
    if (strip_columns != 0) {
      moved.lead = (lead + column) % strip_columns;
      bits += (lead + column) / strip_columns * (strip_step - strip_columns * step);
    }
    moved.place = place + bits / 8;
    moved.on_a_block = on_a_block && bits == 0;
    return moved;
  }
  View transposed() const {
    View turned = *this;
    std::swap(turned.pitch, turned.step);
    return turned;
  }
  // The first row, for every row.
  View first_row() const {
    View row = *this;
    row.pitch = 0;
    return row;
  }
  // The first column, laid out as a row. Statistics have this form.
  View line() const { return transposed().first_row(); }
};

}  // namespace jumar::library
