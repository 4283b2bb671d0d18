// The instructions that move elements by a fixed pattern.
#pragma once

#include <array>

#include "isa/vector/vector_instruction.h"

namespace jumar::isa::vector {

// Transposes, broadcasts and interleavings are all copies between two strided views.
class Rearrange final : public VectorInstruction {
 public:
  // Steps are in bytes.
  struct Axis {
    uint64_t count = 1;
    int64_t dst_step = 0, src_step = 0;
  };
  struct Move {
    Layout dst, src;           // for their names, places and alignments
    uint32_t bytes;            // moved at each point
    std::array<Axis, 4> axes;  // innermost first
  };

  Rearrange(const char* api, Opcode what, std::vector<Move> moves);
  // Each move reads all of its source before it writes.
  void execute() const override;

  bool overwrites_source() const { return overwrites_source_; }

 private:
  std::vector<Move> moves_;
  bool overwrites_source_ = false;
};

// TransDataTo5HD: element i of each of 16 blocks goes to row i of the output.
class TransposeBlocks final : public VectorInstruction {
 public:
  static constexpr size_t kBlocks = 16;
  struct Side {
    std::array<Place, kBlocks> blocks;
    int64_t repeat_step;
  };

  // An 8-bit type uses 16 bytes of each block.
  TransposeBlocks(const char* api, DataType type, const Side& dst, const Side& src, uint64_t repeats);
  void execute() const override;

  Aliasing aliasing() const;

 private:
  template <class Word>
  void transpose_as() const;

  Side dst_, src_;
};

}  // namespace jumar::isa::vector
