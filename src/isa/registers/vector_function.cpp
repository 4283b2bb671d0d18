#include "isa/registers/vector_function.h"

#include <algorithm>
#include <utility>

namespace jumar::isa {
namespace {

// Calls visit(word, bits) for each word of a bitmap that holds some of [begin, end), which is not empty.
template <class Visit>
void for_each_word(uint32_t begin, uint32_t end, Visit visit) {
  const uint32_t last = (end - 1) / 64;
  uint64_t bits = ~uint64_t{0} << begin % 64;
  for (uint32_t word = begin / 64; word < last; ++word) visit(word, std::exchange(bits, ~uint64_t{0}));
  visit(last, bits & ~uint64_t{0} >> (63 - (end - 1) % 64));
}

void set_bits(std::vector<uint64_t>& bitmap, uint32_t begin, uint32_t end) {
  for_each_word(begin, end, [&](uint32_t word, uint64_t bits) { bitmap[word] |= bits; });
}

}  // namespace

void FootprintBuilder::Runs::add(uint64_t begin, uint64_t end) {
  if (!runs.empty() && begin <= runs.back().end) {
    if (begin >= runs.back().begin) return void(runs.back().end = std::max(runs.back().end, end));
    ascend = false;
  }
  runs.push_back({begin, end});
}

void FootprintBuilder::add_unwritten(Runs& runs, const Touch& load) const {
  uint64_t written = 0, unwritten = 0;
  for_each_word(load.offset, load.end(), [&](uint32_t word, uint64_t bits) {
    written |= bits & written_[word];
    unwritten |= bits & ~written_[word];
  });
  if (!written) return runs.add(load.offset, load.end());
  if (!unwritten) return;
  for_each_word(load.offset, load.end(), [&](uint32_t word, uint64_t bits) {
    for_each_run_of_bits(word * 64, bits & ~written_[word],
                         [&](uint64_t begin, uint64_t end) { runs.add(begin, end); });
  });
}

// A gather has thousands of runs, so a bitmap is quicker than comparing them.
void FootprintBuilder::sort(std::vector<Run>& runs, const Line& line) {
  for (const auto [begin, end] : runs) set_bits(scratch_, begin, end);
  runs.clear();
  for_each_word(line.low, line.high, [&](uint32_t word, uint64_t) {
    append_runs(runs, word * 64, std::exchange(scratch_[word], 0));
  });
}

void FootprintBuilder::describe(VectorFunction& function, const Place& memory) {
  const std::span<const Line> lines = function.flow.lines();
  by_line_.resize(std::max(by_line_.size(), lines.size()));
  for (const Touch& touch : function.flow.touches()) {
    if (!touch.bytes) continue;
    if (stores(lines[touch.line].port)) {
      set_bits(written_, touch.offset, touch.end());
      by_line_[touch.line].add(touch.offset, touch.end());
    } else {
      add_unwritten(by_line_[touch.line], touch);
    }
  }

  for (size_t index = 0; index < lines.size(); ++index) {
    const Line& line = lines[index];
    auto& [runs, ascend] = by_line_[index];
    if (runs.empty()) continue;
    if (!std::exchange(ascend, true)) sort(runs, line);
    const bool writes = stores(line.port);
    for (Access& access : function.add_runs(writes ? "a store" : "a load",
                                            writes ? AccessKind::Write : AccessKind::Read, memory, runs)) {
      access.site = line.site;
      access.place = memory + line.low;
    }
    if (writes) std::fill(&written_[line.low / 64], &written_[(line.high - 1) / 64] + 1, 0);
    runs.clear();
  }
}

}  // namespace jumar::isa
