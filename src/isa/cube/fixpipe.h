// The ways out of L0C, and dav-2002's ways in.
#pragma once

#include <functional>
#include <optional>

#include "isa/cube/fractal.h"
#include "isa/cube/output_stage.h"
#include "jumar/abi/cube.h"

namespace jumar::isa {

class Fixpipe final : public Movement {
 public:
  struct Extras {
    QuantWord quant_word = QuantWord::WithShift;
    Conversion rounding;
    UnitFlag unit_flag = UnitFlag::Off;
    Place quant_table;
    Place second_dst;            // of a split
    std::optional<float> slope;  // of a leaky ReLU
    // Hears of the first scale in `quant_table` that is not valid, once the pipe has reached this copy.
    std::function<void(float factor)> on_invalid_scale;
  };

  Fixpipe(const Endpoints& ends, const abi::cube::Fixpipe& shape, const Extras& extras);
  void execute() const override;
  void locate() override;

  const abi::cube::Fixpipe& shape() const { return shape_; }
  // The elements across one column of an Nz destination.
  int64_t dst_column_width() const;
  // Whether lines of the result overlap.
  bool writes_twice() const;

 private:
  // Calls visit(offset, run_bytes, loops) for each group of equal lines in one destination.
  template <class Visit>
  void for_each_group(Visit&& visit) const;
  void add_reads();
  void add_writes(const Place& to);
  uint64_t quant_word(int64_t column) const;
  std::vector<Quantiser> quantisers() const;
  // Stores `part_n_` converted values as row `row` of the matrix at `to`.
  void store_row(std::byte* to, int64_t row, const std::byte* values) const;

  abi::cube::Fixpipe shape_;
  Extras extras_;
  int64_t dst_bytes_;        // of an element
  int64_t part_m_, part_n_;  // what each destination gets
};

// The machine keeps the flags, so it has the whole effect.
class ClearUnitFlags final : public Instruction {
 public:
  ClearUnitFlags() : Instruction("SetFixPipeConfig", Opcode::ClearUnitFlags, Pipe::FIX) {
    unit_flag = UnitFlag::ClearAll;
  }
  void execute() const override {}
};

// dav-2002: between L0C and UB, in rows of 16 elements.
class AccumulatorCopy final : public Movement {
 public:
  AccumulatorCopy(const Endpoints& ends, const abi::cube::AccumulatorCopy& shape, const Place& table,
                  Conversion rounding);
  void execute() const override;

  const abi::cube::AccumulatorCopy& shape() const { return shape_; }

 private:
  int64_t factor_bytes() const { return shape_.dequant == abi::cube::Dequant::ByHalf ? 2 : 8; }
  Quantiser quantiser(int64_t index) const;

  abi::cube::AccumulatorCopy shape_;
  Place table_;
  Conversion rounding_;
  Loop rows_, bursts_;
  int64_t dst_offset_ = 0;
};

}  // namespace jumar::isa
