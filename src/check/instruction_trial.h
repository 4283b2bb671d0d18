// Finds which results of an instruction depend on the undefined bytes that it reads.
//
// No instruction describes its data flow. It is rerun with other values in place of the undefined ones, and
// the results that change are undefined. That is exact where a rule would be coarse: Select may drop a junk
// lane, and a reduction spreads it. On-chip memory belongs to the calling thread, so a trial changes it and
// puts it back. GM is shared, so a trial works on a copy.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <vector>

#include "isa/instruction.h"

namespace jumar::check {

// As floats these are zero, NaN, huge and positive, and huge and negative.
inline constexpr std::array<uint8_t, 4> kTrialFills = {0x00, 0xFF, 0x7A, 0xF9};

// Some bytes of one access.
struct Stretch {
  const isa::Access* access;
  uintptr_t begin, end;
  const uint8_t* known_bits = nullptr;  // for each byte, those that a trial must leave; null for none
};

// Whether the `junk` decides which bytes the instruction touches.
bool is_steered_by(const isa::Instruction& instruction, const std::vector<Stretch>& junk);

// For each byte of the outputs in turn, the bits that depend on the `junk`, which must not steer.
std::vector<uint8_t> bits_that_vary(const isa::Instruction& instruction, const std::vector<Stretch>& junk,
                                    const std::vector<Stretch>& outputs);

// Calls visit(from, to) for each run of whole elements that have a nonzero mark.
template <class Visit>
void for_each_marked_run(std::span<const uint8_t> marks, size_t element_bytes, Visit visit) {
  const auto first_marked = [&](size_t from, size_t to) -> size_t {
    return std::find_if(marks.begin() + from, marks.begin() + to, std::identity{}) - marks.begin();
  };
  for (size_t at = 0; (at = first_marked(at, marks.size())) < marks.size();) {
    const size_t from = at -= at % element_bytes;
    for (size_t next = 0; at < marks.size(); at = next) {
      next = std::min(at + element_bytes, marks.size());
      if (first_marked(at, next) == next) break;
    }
    visit(from, at);
  }
}

}  // namespace jumar::check
