// A vector function or a SIMT function: work that has already run natively, and is only described.
#pragma once

#include <bit>
#include <span>

#include "isa/instruction.h"

namespace jumar::isa {

// Bytes from `begin` to `end`, counted from some place.
struct Run {
  uint64_t begin, end;
};

// Calls visit(begin, end) for each run of set bits, the lowest bit being `first`.
template <class Visit>
void for_each_run_of_bits(uint64_t first, uint64_t bits, Visit visit) {
  while (bits) {
    const int low = std::countr_zero(bits);
    visit(first + low, first + low + std::countr_one(bits >> low));
    bits &= bits + (uint64_t{1} << low);
  }
}

// Adds the bytes from `first` on whose bits are set. They must follow those already there.
inline void append_runs(std::vector<Run>& runs, uint64_t first, uint64_t bits) {
  for_each_run_of_bits(first, bits, [&](uint64_t begin, uint64_t end) {
    if (runs.empty() || runs.back().end != begin) runs.push_back({begin, begin});
    runs.back().end = end;
  });
}

class NativeInstruction : public Instruction {
 public:
  NativeInstruction(const char* api_name, Opcode what) : Instruction(api_name, what, Pipe::V) {
    rerunnable = false;
  }

  // The runs ascend. Those of one length at one distance become one strided access. Returns the new
  // accesses, which are valid until the next call.
  std::span<Access> add_runs(const char* operand, AccessKind kind, const Place& origin,
                             std::span<const Run> runs) {
    const size_t known = footprint.size();
    for (size_t first = 0, next = 0; first < runs.size(); first = next) {
      const uint64_t bytes = runs[first].end - runs[first].begin;
      const uint64_t step = first + 1 < runs.size() ? runs[first + 1].begin - runs[first].begin : 0;
      for (next = first + 1; next < runs.size(); ++next)
        if (runs[next].begin != runs[next - 1].begin + step || runs[next].end != runs[next].begin + bytes)
          break;
      const Stride stride{next - first, static_cast<int64_t>(step)};
      add(operand, kind, origin + static_cast<int64_t>(runs[first].begin), bytes, {stride}).alignment = 1;
    }
    return std::span(footprint).subspan(known);
  }

  void execute() const override {}
};

}  // namespace jumar::isa
