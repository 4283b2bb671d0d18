// The lanes of one scatter land in no fixed order, so two that go to one place must hold one value.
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
};

// The lowest place that gets two different values. It may sort the lanes.
inline std::optional<Collision> find_collision(std::span<ScatteredLane> lanes, uint32_t bytes) {
  if (!std::ranges::is_sorted(lanes, {}, &ScatteredLane::address))
    std::ranges::sort(lanes, {}, [](const ScatteredLane& at) { return std::pair(at.address, at.lane); });
  const auto found = std::ranges::adjacent_find(lanes, [](const ScatteredLane& a, const ScatteredLane& b) {
    return a.address == b.address && a.value != b.value;
  });
  if (found == lanes.end()) return {};
  return Collision{found[0], found[1], bytes};
}

}  // namespace jumar::isa
