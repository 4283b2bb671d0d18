// The instructions whose addresses come from a tensor of uint32_t offsets, in bytes.
#pragma once

#include "isa/scatter.h"
#include "isa/steered.h"
#include "isa/vector/vector_instruction.h"
#include "jumar/numbers/formats.h"

namespace jumar::isa::vector {

// Moves each lane of `regular` to or from its own offset into `indexed`. A lane may be a whole block.
class IndexedMove final : public VectorInstruction, public Steered {
 public:
  struct Index {
    Place indexed, offsets;
    uint32_t base;
    bool scatters;
  };

  IndexedMove(const char* api, const Layout& regular, const Index& index, const Lanes& lanes);
  std::vector<uint32_t> course() const override;
  void locate() override;
  void execute() const override;
  // Between locate() and execute().
  std::optional<Collision> collision() const;
  uint32_t largest_offset() const;
  // Chained if a repeat reads an element that an earlier one has replaced, and Shifted for any other overlap.
  Aliasing aliasing() const;

 private:
  Layout regular_, indexed_, table_;
  Index index_;
  Lanes lanes_;
  std::vector<uint32_t> offsets_;
};

// Each repeat of dst is a weighted sum of `terms` repeats of gathered blocks of half.
class Interpolate final : public VectorInstruction, public Steered {
 public:
  struct Terms {
    Place src, offsets, weights;
    uint32_t count;
    bool weight_per_block;
  };

  Interpolate(const char* api, const Layout& dst, const Terms& terms, const Lanes& lanes,
              Conversion conversion);
  std::vector<uint32_t> course() const override;
  void locate() override;
  void execute() const override;

 private:
  Layout dst_;
  Terms terms_;
  Lanes lanes_;
  Conversion conversion_;
  std::vector<uint32_t> offsets_;
};

}  // namespace jumar::isa::vector
