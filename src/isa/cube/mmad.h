// The matrix product. The cube works on whole fractals along m and n, so rows and columns of padding are
// computed too; along k it stops exactly.
#pragma once

#include <optional>

#include "isa/cube/fractal.h"
#include "jumar/abi/cube.h"

namespace jumar::isa {

class Mmad final : public Instruction {
 public:
  // A or B.
  struct Factor {
    Place place;
    DataType type = DataType::Half;
    FractalSteps steps;
    std::optional<Place> scales;  // MX
  };

  struct Operands {
    Place c;
    DataType c_type = DataType::Float;
    Factor a, b;
    int64_t m = 0, n = 0, k = 0;
    abi::cube::Initial initial = abi::cube::Initial::Zero;
    Place bias;
    bool gemv = false;  // A is one plain row
    // If set, B holds half of k, and these say which two of each four places its values have.
    std::optional<std::span<const uint8_t>> sparse_indices;
    int hf32_dropped_bits = 0;
    abi::cube::Ties hf32_ties = abi::cube::Ties::ToEven;
  };

  Mmad(const char* api_name, const Operands& operands);
  void execute() const override;

  const Operands& operands() const { return op_; }
  int64_t a_bands() const { return divide_up(op_.m, kFractalRows); }
  int64_t b_bands() const { return divide_up(op_.n, kFractalRows); }
  // The fractals along k.
  int64_t a_columns() const { return divide_up(op_.k, fractal_columns(bits_of(op_.a.type))); }
  int64_t b_columns() const { return op_.sparse_indices ? divide_up(a_columns(), 2) : a_columns(); }

 private:
  void add_factor(const char* operand, const Factor& factor, int64_t bands, int64_t columns);
  void add_scales(const char* operand, const Factor& factor, int64_t bands);
  int64_t panel_floats() const;
  static void pack(const Factor& factor, int64_t band, int64_t columns, float* panel);
  void pack_row(float* panel) const;
  void spread_sparse(int64_t band, float* panel) const;
  void adjust(const Factor& factor, int64_t band, float* panel) const;
  uint8_t scale_code(const Factor& factor, int64_t row, int64_t k) const;
  bool has_huge_scale(const Factor& factor, int64_t rows) const;
  void start_from_bias() const;
  void multiply(const float* a, const float* b, int64_t panel, const Place& c) const;
  void multiply_in_double(const float* a, const float* b, int64_t b_band, const Place& c) const;

  Operands op_;
};

}  // namespace jumar::isa
