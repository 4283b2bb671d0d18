#include "isa/registers/flow.h"

#include <algorithm>

namespace jumar::isa {
namespace {

constexpr uint32_t round_up(uint32_t value, uint32_t grain) { return (value + grain - 1) & ~(grain - 1); }

}  // namespace

uint16_t LaneMap::needed(uint32_t demand) const {
  const int bytes = static_cast<int>(demand * scale + 1) / 2 + bias;
  return bytes <= 0 ? 0 : std::min<uint32_t>(reach, round_up(bytes, grain));
}

void RegisterFlow::clear() {
  values_.assign(1, Value{});
  touches_.clear();
  lines_.clear();
  barriers_.clear();
  collisions_.clear();
}

void RegisterFlow::trim() {
  propagate_demand();
  for (Touch& touch : touches_) {
    Line& line = lines_[touch.line];
    if (line.port == Port::VectorLoad) touch.bytes = bytes_that_matter(touch);
    if (!touch.bytes) continue;
    line.changes_register |= line.high != 0 && line.through != touch.through;
    line.through = touch.through;
    line.low = std::min(line.low, touch.offset);
    line.high = std::max(line.high, touch.end());
  }
}

void RegisterFlow::propagate_demand() {
  const auto raise = [&](ValueId id, uint16_t demand) {
    if (id) values_[id].demand = std::max(values_[id].demand, demand);
  };
  for (size_t id = values_.size() - 1; id > 0; --id) {
    const Value& value = values_[id];
    if (!value.demand) continue;
    const uint16_t needed = value.map.needed(value.demand);
    for (const ValueId source : value.sources) raise(source, needed);
    for (const ValueId source : value.in_place) raise(source, std::max(needed, value.demand));
  }
}

uint32_t RegisterFlow::bytes_that_matter(const Touch& load) const {
  const uint32_t demand = values_[load.value].demand;
  if (demand <= load.lane) return 0;
  if (demand >= load.lane + load.span) return load.bytes;
  return round_up(((demand - load.lane) * load.bytes + load.span - 1) / load.span, load.grain);
}

}  // namespace jumar::isa
