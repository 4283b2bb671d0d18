// Tells whether two cores stored the same values in the same bytes of GM or L1, as they do when every core
// runs the same set-up code. That is a race that no order can change. Such stores come early, so only a
// core's first few are remembered.
#pragma once

#include <algorithm>
#include <map>
#include <string_view>

#include "machine/observer.h"

namespace jumar::check {

class StoreDigests {
 public:
  // Call before the instruction has its effect.
  void note(const machine::Op& op, const isa::Instruction& instruction) {
    constexpr size_t kRemembered = 32, kBytesHashed = 32 << 10;
    const auto stores = [](const isa::Access& access) {
      return (access.place.space == Space::GM || access.place.space == Space::L1) &&
             access.kind == isa::AccessKind::Write;
    };
    if (digests_.size() == kRemembered || bytes_ >= kBytesHashed || !instruction.rerunnable ||
        std::ranges::none_of(instruction.footprint, stores))
      return;
    size_t digest = op.site.id;
    const auto mix = [&](size_t value) { digest = digest * 1000003 ^ value; };
    for (const isa::Access& access : instruction.footprint) {
      if (!access.in_bounds) return;
      if (access.reads()) bytes_ += access.region.bytes();
      access.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
        mix(end - begin);
        mix(access.writes()
                ? begin
                : std::hash<std::string_view>{}({reinterpret_cast<const char*>(begin), end - begin}));
      });
    }
    digests_.emplace(op.sequence, digest);
  }

  bool same(uint32_t sequence, const StoreDigests& other, uint32_t other_sequence) const {
    const auto own = digests_.find(sequence), theirs = other.digests_.find(other_sequence);
    return own != digests_.end() && theirs != other.digests_.end() && own->second == theirs->second;
  }

 private:
  size_t bytes_ = 0;
  std::map<uint32_t, size_t> digests_;  // by sequence number
};

}  // namespace jumar::check
