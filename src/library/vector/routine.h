// A routine of the high-level library is one instruction of the vector pipe, as a register-vector function
// is: it names the matrices that it touches, which gives its footprint, and then computes on their rows.
#pragma once

#include <valarray>

#include "api/vector/request.h"
#include "isa/vector/values.h"
#include "jumar/abi/routines.h"

namespace jumar::library {

using abi::vector::Argument;
using abi::vector::Extents;
using abi::vector::Form;
using abi::vector::Invocation;
using Integer = __int128;
using Row = std::valarray<float>;

constexpr Extents one_row(int64_t columns) { return {1, columns, columns}; }
constexpr Extents one_column(int64_t rows) { return {rows, 1, 1}; }
constexpr int64_t block_lanes(DataType type) { return 8 * isa::vector::kBlockBytes / bits_of(type); }
constexpr int64_t divide_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t round_up(int64_t value, int64_t unit) { return divide_up(value, unit) * unit; }

// Rows of numbers in UB. A scalar reads as rows of one value, and an absent operand as zeros that ignore
// what is written.
class Matrix {
 public:
  explicit operator bool() const { return source_.form != Form::Absent; }
  DataType type() const { return source_.layout.type; }
  int64_t columns() const { return extents_.columns; }

  // A row's codes, with no gaps.
  std::vector<std::byte> codes(int64_t row) const;
  void set_codes(int64_t row, const std::byte* codes) const;

  template <class Value = float>
  std::valarray<Value> read(int64_t row = 0) const {
    std::valarray<Value> values(columns());
    if (*this && columns() > 0) isa::vector::decode_all(type(), codes(row).data(), &values[0], values.size());
    return values;
  }
  // Values that the row lacks are zeros.
  void write(int64_t row, const Row& values) const;
  void write(int64_t row, const std::valarray<Integer>& values) const;

  // For statistics, which have one value in each row.
  float at(int64_t row) const { return read(row)[0]; }
  void fill(int64_t row, float value) const { write(row, Row(value, columns())); }

 private:
  friend class Routine;

  template <class Visit>
  void for_each_piece(int64_t row, Visit&& visit) const;

  isa::vector::Source source_;
  Extents extents_{};
  int64_t fractal_rows_ = 0;
  Conversion conversion_;
};

class Routine {
 public:
  explicit Routine(const Invocation& invocation);

  explicit operator bool() const { return static_cast<bool>(request_); }
  api::vector::Request& request() { return request_; }

  // `fractal_rows` is the height of an NZ matrix, whose columns come in strips of 16.
  Matrix input(const char* name, const Argument& argument, const Extents& extents, int64_t fractal_rows = 0);
  Matrix output(const char* name, const Argument& argument, const Extents& extents, int64_t fractal_rows = 0);
  // An output whose values are only moved, or are rounded in another way.
  Matrix output(const char* name, const Argument& argument, const Extents& extents, Conversion conversion);

  // The routine leaves junk in this much of its scratch buffer, on the chips that compute through memory.
  void use_scratch(uint64_t bytes);
  // `passes` is about how many basic instructions would go over the largest matrix.
  void run(unsigned passes, std::function<void()> recipe);

 private:
  Matrix matrix(const char* name, const Argument& argument, const Extents& extents, int64_t fractal_rows,
                isa::AccessKind kind);

  const Invocation& invocation_;
  abi::vector::Call call_;
  api::vector::Request request_;
  isa::Footprint footprint_;
  isa::Region scratch_;
  uint64_t largest_ = 0;
  DataType type_ = DataType::Float;
};

// With SIMD, and with none of a float's drift over a long row.
Row exponential(const Row& values);
float total(const Row& values);

}  // namespace jumar::library
