// The lanes of one scatter land in no fixed order, so no two may go to one place.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "diag/site.h"

namespace jumar::isa {

struct ScatteredLane {
  uintptr_t address;
  uint64_t value;
  uint32_t lane;
};

struct Collision {
  ScatteredLane first, second;
  uint32_t bytes;
  diag::Site site;  // within a vector function

  bool does_harm() const { return first.value != second.value; }
};

// The lowest place that gets two different values, or else one value twice. It may sort the lanes.
inline std::optional<Collision> find_collision(std::span<ScatteredLane> lanes, uint32_t bytes) {
  if (!std::ranges::is_sorted(lanes, {}, &ScatteredLane::address))
    std::ranges::sort(lanes, {}, [](const ScatteredLane& at) { return std::pair(at.address, at.lane); });
  auto found = std::ranges::adjacent_find(lanes, [](const ScatteredLane& a, const ScatteredLane& b) {
    return a.address == b.address && a.value != b.value;
  });
  if (found == lanes.end()) found = std::ranges::adjacent_find(lanes, {}, &ScatteredLane::address);
  if (found == lanes.end()) return {};
  return Collision{found[0], found[1], bytes};
}

}  // namespace jumar::isa
