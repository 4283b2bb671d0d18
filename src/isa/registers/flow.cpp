#include "isa/registers/flow.h"

#include <algorithm>
#include <ranges>

namespace jumar::isa {
namespace {

constexpr uint32_t round_down(uint32_t value, uint32_t grain) { return value & ~(grain - 1); }
constexpr uint32_t round_up(uint32_t value, uint32_t grain) { return round_down(value + grain - 1, grain); }

}  // namespace

uint16_t LaneMap::needed(uint32_t demand) const {
  const int bytes = static_cast<int>(demand * scale + 1) / 2 + bias;
  return bytes <= 0 ? 0 : std::min<uint32_t>(reach, round_up(bytes, grain));
}

void RegisterFlow::clear() {
  values_.assign(1, Value{});
  operations_.clear();
  touches_.clear();
  lines_.clear();
  barriers_.clear();
  collisions_.clear();
}

void RegisterFlow::trim() {
  propagate_demand();
  for (Touch& touch : touches_) {
    Line& line = lines_[touch.line];
    if (line.port == Port::VectorLoad) trim_load(touch);
    if (!touch.bytes) continue;
    line.changes_register |= line.high != 0 && line.through != touch.through;
    line.through = touch.through;
    line.low = std::min(line.low, touch.offset);
    line.high = std::max(line.high, touch.end());
  }
}

DataType RegisterFlow::last_computed_type() const {
  for (const Operation& operation : operations_ | std::views::reverse)
    if (operation.type != DataType::Opaque) return operation.type;
  return DataType::Opaque;
}

void RegisterFlow::describe(Body& body) const {
  std::vector<Body::Id> producers(values_.size());
  for (size_t index = 0; index < operations_.size(); ++index) {
    const Operation& operation = operations_[index];
    const ValueId end = index + 1 < operations_.size() ? operations_[index + 1].first_value : values_.size();
    Body::Operation described{operation.opcode, operation.type, operation.turns};
    for (ValueId id = operation.first_value; id < end; ++id) {
      for (const ValueId source : values_[id].sources) described.take(producers[source]);
      for (const ValueId source : values_[id].in_place) described.take(producers[source]);
    }
    std::fill(producers.begin() + operation.first_value, producers.begin() + end, body.add(described));
  }
}

void RegisterFlow::propagate_demand() {
  const auto raise = [&](ValueId id, uint32_t start, uint32_t end) {
    if (!id || start >= end) return;
    Value& source = values_[id];
    source.demand_start = std::min<uint32_t>(source.demand_start, start);
    source.demand = std::max<uint32_t>(source.demand, end);
  };
  for (size_t id = values_.size() - 1; id > 0; --id) {
    const Value& value = values_[id];
    if (!value.demand) continue;
    const LaneMap& map = value.map;
    const uint32_t own_start = map.keeps_lanes() ? value.demand_start : 0;
    const uint32_t start = round_down(std::max<uint32_t>(own_start, map.start), map.grain),
                   end = map.needed(value.demand);
    for (const ValueId source : value.sources) raise(source, start, end);
    raise(value.in_place[0], 0, std::max<uint32_t>(end, value.demand));
    raise(value.in_place[1], std::max<uint32_t>(own_start, map.kept_start),
          std::max<uint32_t>(end, value.demand));
  }
}

void RegisterFlow::trim_load(Touch& load) const {
  const Value& value = values_[load.value];
  const uint32_t first = std::max<uint32_t>(value.demand_start, load.lane),
                 last = std::min<uint32_t>(value.demand, load.lane + load.span);
  if (first >= last) return void(load.bytes = 0);
  if (last - first == load.span) return;
  const uint32_t begin = round_down((first - load.lane) * load.bytes / load.span, load.grain);
  load.bytes = round_up(((last - load.lane) * load.bytes + load.span - 1) / load.span, load.grain) - begin;
  load.offset += begin;
}

}  // namespace jumar::isa
