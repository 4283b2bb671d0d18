// Sorting and merging, by falling score. Both are stable, and put NaN first.
#pragma once

#include <array>
#include <optional>

#include "isa/steered.h"
#include "isa/vector/vector_instruction.h"

namespace jumar::isa::vector {

struct RecordFormat {
  DataType score_type;
  uint32_t bytes, score_offset;

  // A score in the low bytes, and a uint32_t index in the upper four.
  static RecordFormat indexed(DataType type) { return {type, 8, 0}; }
  // Eight elements, of which the fifth is the score.
  static RecordFormat proposal(DataType type) { return {type, bits_of(type), bits_of(type) / 2}; }

  // Grows with the score.
  int32_t rank_of(const std::byte* record) const;
};

// Sorts each group of records on its own.
class SortGroups final : public VectorInstruction {
 public:
  // Makes groups of 32 indexed records from scores and indices; with no indices, `src` has groups of 16
  // proposals.
  SortGroups(const char* api, DataType type, const Place& dst, const Place& src,
             const std::optional<Place>& indices, uint64_t repeats);
  void execute() const override;

 private:
  RecordFormat format_;
  uint32_t group_;
  Place dst_, src_;
  std::optional<Place> indices_;
};

class Merge : public VectorInstruction, public Steered {
 public:
  static constexpr size_t kLists = 4;
  struct Lists {
    std::array<Place, kLists> starts;
    std::array<uint32_t, kLists> lengths;  // 0 for a list that takes no part
    uint64_t repeats;                      // each starts where the one before ends
    bool stops_when_one_ends;
  };

  Merge(const char* api, const RecordFormat& format, const Place& dst, const Lists& lists, Results& results);
  std::vector<uint32_t> course() const override;
  void locate() override;
  void execute() const override;

  bool overwrites_source() const;
  // Whether a score rises within a list. A NaN, which unwritten bytes are, is passed over.
  bool has_unsorted_list() const;

 private:
  uint64_t total_bytes() const;
  // Appends one repeat's records, and returns how many each list gave.
  std::array<uint32_t, kLists> merge(uint64_t repeat, std::vector<std::byte>& merged) const;

  RecordFormat format_;
  Place dst_;
  Lists lists_;
  Results* results_;
};

}  // namespace jumar::isa::vector
