#include "check/instruction_trial.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>

#include "isa/copy/movement.h"
#include "isa/steered.h"

namespace jumar::check {
namespace {

uint8_t* bytes_at(uintptr_t address) { return reinterpret_cast<uint8_t*>(address); }

// A copy of some stretches of memory, to put back later.
class Snapshot {
 public:
  explicit Snapshot(const std::vector<Stretch>& stretches) : stretches_(stretches) {
    for (const Stretch& stretch : stretches)
      bytes_.insert(bytes_.end(), bytes_at(stretch.begin), bytes_at(stretch.end));
  }

  void restore() const {
    for_each([](uint8_t* now, const uint8_t* then, size_t bytes, size_t) { std::memcpy(now, then, bytes); });
  }

  // Sets in marks[i] the bits of byte i that differ from what memory now holds.
  void mark_changes(std::vector<uint8_t>& marks) const {
    marks.resize(bytes_.size());
    for_each([&](const uint8_t* now, const uint8_t* then, size_t bytes, size_t offset) {
      uint8_t* mark = marks.data() + offset;
      for (size_t index = 0; index < bytes; ++index) mark[index] |= now[index] ^ then[index];
    });
  }

 private:
  template <class Visit>
  void for_each(Visit visit) const {
    size_t offset = 0;
    for (const Stretch& stretch : stretches_) {
      visit(bytes_at(stretch.begin), bytes_.data() + offset, stretch.end - stretch.begin, offset);
      offset += stretch.end - stretch.begin;
    }
  }

  const std::vector<Stretch>& stretches_;
  std::vector<uint8_t> bytes_;
};

// A private stand-in for the GM that a copy reads, or for the GM that it writes. The gaps between the runs
// are never touched, and so cost nothing.
class StandIn {
 public:
  StandIn(const isa::Footprint& footprint, bool written) {
    const auto is_mine = [&](const isa::Access& access) {
      return access.place.space == Space::GM && access.writes() == written && !access.region.empty();
    };
    uintptr_t low = UINTPTR_MAX, high = 0;
    for (const isa::Access& access : footprint) {
      if (!is_mine(access)) continue;
      low = std::min(low, access.region.low());
      high = std::max(high, access.region.high());
    }
    if (low > high) return;
    bytes_ = std::make_unique_for_overwrite<uint8_t[]>(high - low);
    distance_ = static_cast<int64_t>(reinterpret_cast<uintptr_t>(bytes_.get()) - low);
    for (const isa::Access& access : footprint)
      if (is_mine(access) && access.reads())
        access.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
          std::memcpy(bytes_at(begin + distance_), bytes_at(begin), end - begin);
        });
  }

  int64_t distance() const { return distance_; }

 private:
  std::unique_ptr<uint8_t[]> bytes_;
  int64_t distance_ = 0;
};

std::vector<Stretch> displaced(std::vector<Stretch> stretches, const StandIn& dst, const StandIn& src) {
  for (Stretch& stretch : stretches) {
    if (stretch.access->place.space != Space::GM) continue;
    const int64_t distance = (stretch.access->writes() ? dst : src).distance();
    stretch.begin += distance;
    stretch.end += distance;
  }
  return stretches;
}

void fill(const std::vector<Stretch>& junk, uint8_t value) {
  for (const auto& [access, begin, end, known_bits] : junk) {
    uint8_t* bytes = bytes_at(begin);
    if (!known_bits) std::memset(bytes, value, end - begin);
    for (size_t index = 0; known_bits && index < end - begin; ++index)
      bytes[index] = (bytes[index] & known_bits[index]) | (value & ~known_bits[index]);
  }
}

template <class Execute>
std::vector<uint8_t> rerun(Opcode opcode, const std::vector<Stretch>& junk,
                           const std::vector<Stretch>& outputs, Execute execute) {
  const Snapshot inputs(junk), before(outputs);
  std::optional<Snapshot> first;
  std::vector<uint8_t> varies;
  // Only a comparison can hide a value from both zeros and ones.
  const bool compares = isa::is_vector(opcode) || opcode == Opcode::VectorFunction ||
                        opcode == Opcode::Fixpipe ||
                        std::ranges::any_of(outputs, [](const Stretch& one) { return one.access->reads(); });
  const bool multiplies = opcode == Opcode::Mmad;
  for (const uint8_t value : std::span(kTrialFills).first(compares && !multiplies ? kTrialFills.size() : 2)) {
    fill(junk, value);
    execute();
    if (first) {
      first->mark_changes(varies);
    } else {
      first.emplace(outputs);
    }
    before.restore();
  }
  inputs.restore();
  return varies;
}

}  // namespace

bool is_steered_by(const isa::Instruction& instruction, const std::vector<Stretch>& junk) {
  const auto* steered = dynamic_cast<const isa::Steered*>(&instruction);
  if (!steered) return true;
  const Snapshot inputs(junk);
  const std::vector<uint32_t> course = steered->course();
  const bool changes = std::ranges::any_of(kTrialFills, [&](uint8_t value) {
    fill(junk, value);
    return steered->course() != course;
  });
  inputs.restore();
  return changes;
}

std::vector<uint8_t> bits_that_vary(const isa::Instruction& instruction, const std::vector<Stretch>& junk,
                                    const std::vector<Stretch>& outputs) {
  const auto is_global = [](const isa::Access& access) { return access.place.space == Space::GM; };
  if (std::ranges::none_of(instruction.footprint, is_global))
    return rerun(instruction.opcode, junk, outputs, [&] { instruction.execute(); });

  // Only copies reach GM. Anything else could not be moved away from it, and is taken to spoil every result.
  const auto* movement = dynamic_cast<const isa::Movement*>(&instruction);
  if (!movement) {
    std::vector<uint8_t> all;
    for (const Stretch& output : outputs) all.insert(all.end(), output.end - output.begin, UINT8_MAX);
    return all;
  }
  const StandIn dst(instruction.footprint, true), src(instruction.footprint, false);
  return rerun(instruction.opcode, displaced(junk, dst, src), displaced(outputs, dst, src),
               [&] { movement->execute_displaced(dst.distance(), src.distance()); });
}

}  // namespace jumar::check
