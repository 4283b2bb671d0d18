// Every element-wise instruction: arithmetic, logic, conversion, copy and fill.
#pragma once

#include "isa/vector/arithmetic.h"
#include "isa/vector/vector_instruction.h"

namespace jumar::isa::vector {

class Map final : public VectorInstruction {
 public:
  using Sources = std::array<Source, 3>;  // as Inputs

  Map(const char* api, const Formula& formula, const Layout& dst, const Sources& sources, const Lanes& lanes);
  void execute() const override;

  Aliasing aliasing_with(size_t source) const { return aliasing_[source]; }

 private:
  Formula formula_;
  Layout dst_;
  Sources sources_;
  Lanes lanes_;
  std::array<Aliasing, 3> aliasing_{};
};

}  // namespace jumar::isa::vector
