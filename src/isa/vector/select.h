// The instructions that make and use one bit for each lane.
#pragma once

#include <optional>

#include "isa/steered.h"
#include "isa/vector/vector_instruction.h"

namespace jumar::isa::vector {

using abi::vector::Comparison;

// Masked lanes give 0, unless they keep their bits of the compare mask.
class Compare final : public VectorInstruction {
 public:
  // With no dst, the bits go to the compare mask.
  Compare(const char* api, Comparison comparison, const std::optional<Place>& dst, const Source& a,
          const Source& b, const Lanes& lanes, Results& results);
  void execute() const override;

  bool keeps_masked_bits = false;

 private:
  template <class Value>
  void compare_as() const;

  Comparison comparison_;
  std::optional<Layout> dst_;
  Source a_, b_;
  Lanes lanes_, written_;
  Results* results_;
};

// Bits in memory, or the same 128 for each repeat.
struct BitSource {
  std::optional<Layout> layout;
  LaneBits fixed = 0;

  // The bits of eight lanes, from a multiple of eight on.
  uint8_t byte_at(uint64_t repeat, uint32_t lane) const {
    return layout ? static_cast<uint8_t>(*layout->at(repeat, lane))
                  : static_cast<uint8_t>(fixed >> (lane % 128));
  }
};

class Select final : public VectorInstruction {
 public:
  Select(const char* api, const Layout& dst, const BitSource& bits, const Source& a, const Source& b,
         const Lanes& lanes);
  void execute() const override;

 private:
  template <class Word>
  void select_as() const;

  Layout dst_;
  BitSource bits_;
  Source a_, b_;
  Lanes lanes_;
};

// Packs the lanes whose bit is 1 at the start of dst. A repeat may be of any width.
class Compress final : public VectorInstruction, public Steered {
 public:
  Compress(const char* api, const Place& dst, const Layout& src, const BitSource& bits, const Lanes& lanes,
           Results& results);
  std::vector<uint32_t> course() const override;
  void locate() override;
  void execute() const override;

 private:
  Layout dst_, src_;
  BitSource bits_;
  Lanes lanes_;
  Results* results_;
  std::vector<uint32_t> kept_;  // offsets into src
};

// Loads the compare mask.
class SetCompareMask final : public VectorInstruction {
 public:
  SetCompareMask(const char* api, const Place& src, Results& results);
  void execute() const override;

 private:
  Place src_;
  Results* results_;
};

}  // namespace jumar::isa::vector
