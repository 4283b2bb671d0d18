#include "api/simt/tally.h"

#include <algorithm>
#include <utility>

#include "jumar/abi/simt.h"

namespace jumar::api::simt {
namespace {

using abi::vector::simt::kWarpSize;
using isa::kSimtLineBytes;

// A lane moves at most 8 bytes at once.
uint64_t pieces_of(const Span& span) { return (span.manner.bytes + 7) / 8; }

}  // namespace

void Tally::add(std::span<const Span> spans) {
  last_accesses_.clear();
  for (const Span& span : spans) {
    Access access = span.joins == Span::kNone ? Access{} : last_accesses_[span.joins];
    for (uint32_t first = span.first_thread, end = 0; first < span.end_thread; first = end) {
      end = std::min<uint32_t>(span.end_thread, first / kWarpSize * kWarpSize + kWarpSize);
      if (first != span.first_thread) access = {};
      span.memory->space == Space::GM ? add_to_gm(access, span, first, end)
                                      : add_to_ub(access, span, first, end);
    }
    last_accesses_.push_back(access);
  }
}

void Tally::add_to_gm(Access& access, const Span& span, uint32_t first, uint32_t end) {
  const uintptr_t low = span.address_of(first) / kSimtLineBytes,
                  high = (span.address_of(end - 1) + span.manner.bytes - 1) / kSimtLineBytes;
  const uintptr_t before = std::exchange(access.last_unit, high);
  gm_accesses_ += before == 0 ? pieces_of(span) : 0;
  gm_lines_ += pieces_of(span) * std::min<uint64_t>(high - low + (low != before), end - first);
  if (span.manner.kind() == isa::AccessKind::Atomic) add_atomics(span, first, end);
}

// Posted atomics of up to 32 bits on different words of a line travel as one.
void Tally::add_atomics(const Span& span, uint32_t first, uint32_t end) {
  const bool posted = span.posted && span.manner.bytes <= sizeof(uint32_t);
  uintptr_t before = 0;
  for (uint32_t thread = first; thread < end; ++thread) {
    const uintptr_t line = span.address_of(thread) / kSimtLineBytes * kSimtLineBytes;
    if (!posted)
      ++atomics_[line].returning;
    else if (std::exchange(before, line) != line || span.last_address == span.address)
      ++atomics_[line].posted;
  }
}

// Loads and stores of one word merge; atomics on it do not.
void Tally::add_to_ub(Access& access, const Span& span, uint32_t first, uint32_t end) {
  const uint8_t before = access.turns;
  const auto use = [&](uintptr_t word) {
    access.turns = std::max(access.turns, ++access.load[word % kSubBanks]);
  };
  if (span.manner.kind() == isa::AccessKind::Atomic) {
    for (uint32_t thread = first; thread < end; ++thread) use(span.address_of(thread) / kSubBankBytes);
  } else {
    const uintptr_t low = span.address_of(first) / kSubBankBytes,
                    high = (span.address_of(end - 1) + span.manner.bytes - 1) / kSubBankBytes;
    const uintptr_t rows = (high - low + 1) / kSubBanks;
    ub_turns_ += rows;
    for (uintptr_t word = low + rows * kSubBanks; word <= high; ++word)
      if (word != access.last_unit) use(word);
    access.last_unit = high;
  }
  ub_turns_ += access.turns - before;
}

void Tally::describe(isa::SimtWork& work) const {
  work.gm_accesses = gm_accesses_;
  work.gm_lines = gm_lines_;
  work.ub_turns = ub_turns_;
  // Of equally busy lines, blocks that share them must agree on one.
  const auto busiest = std::ranges::max_element(atomics_, {}, [](const auto& entry) {
    return std::pair(entry.second.returning + entry.second.posted, ~entry.first);
  });
  if (busiest != atomics_.end()) std::tie(work.busiest_line, work.atomics) = *busiest;
}

}  // namespace jumar::api::simt
