// A vector function as an instruction.
#pragma once

#include "isa/native.h"
#include "isa/registers/flow.h"

namespace jumar::isa {

// Valid only while it is announced, which is at once.
class VectorFunction final : public NativeInstruction {
 public:
  explicit VectorFunction(const RegisterFlow& trimmed)
      : NativeInstruction("vector function", Opcode::VectorFunction), flow(trimmed) {
    work.type = flow.last_computed_type();
  }
  void describe(Body& body) const override { flow.describe(body); }

  // Null for any other instruction.
  static const VectorFunction* of(const Instruction& instruction) {
    return instruction.opcode == Opcode::VectorFunction ? dynamic_cast<const VectorFunction*>(&instruction)
                                                        : nullptr;
  }

  const RegisterFlow& flow;
};

// Gives a function its footprint, line by line. The reads leave out bytes that the function had stored
// itself, but each access's place is still the lowest byte that its line touched.
class FootprintBuilder {
 public:
  explicit FootprintBuilder(uint32_t memory_bytes)
      : written_(memory_bytes / 64 + 1), scratch_(written_.size()) {}

  void describe(VectorFunction& function, const Place& memory);

 private:
  struct Runs {
    std::vector<Run> runs;
    bool ascend = true;

    void add(uint64_t begin, uint64_t end);
  };

  void add_unwritten(Runs& runs, const Touch& load) const;
  void sort(std::vector<Run>& runs, const Line& line);

  std::vector<uint64_t> written_, scratch_;  // a bit for each byte; all clear between calls
  std::vector<Runs> by_line_;
};

}  // namespace jumar::isa
