#include "isa/registers/flow.h"

#include <algorithm>
#include <bit>

#include "diag/names.h"

namespace jumar::isa {
namespace {

constexpr uint32_t kBlockBytes = 64;
// A search that has met this many values gives up and assumes a dependence.
constexpr size_t kSearchLimit = 256;

constexpr uint32_t round_up(uint32_t value, uint32_t grain) { return (value + grain - 1) & ~(grain - 1); }

// The bits of [begin, end) that fall in this block.
uint64_t bits_in(uint32_t block, uint32_t begin, uint32_t end) {
  const uint32_t first = block * kBlockBytes;
  const uint32_t low = std::max(begin, first) - first, high = std::min(end - first, kBlockBytes);
  return ~uint64_t{0} >> (kBlockBytes - (high - low)) << low;
}

}  // namespace

uint16_t LaneMap::needed(uint32_t demand) const {
  const int bytes = static_cast<int>(demand * scale + 1) / 2 + bias;
  return bytes <= 0 ? 0 : std::min<uint32_t>(reach, round_up(bytes, grain));
}

RegisterFlow::RegisterFlow(uint32_t memory_bytes)
    : blocks_(memory_bytes / kBlockBytes + 1), used_blocks_(blocks_.size() / 64 + 1) {
  clear();
}

void RegisterFlow::clear() {
  values_.assign(1, Value{});
  touches_.clear();
  barriers_.clear();
  fenced_below_ = {};
  last_ordered_ = {};
  summary_.reads.clear();
  summary_.writes.clear();
  summary_.hazards.clear();
}

const RegisterFlow::Summary& RegisterFlow::summarize() {
  propagate_demand();
  auto barrier = barriers_.begin();
  for (uint32_t index = 0; index < touches_.size(); ++index) {
    for (; barrier != barriers_.end() && barrier->before_touch == index; ++barrier)
      for (unsigned pair = 0; pair < 16; ++pair)
        if (barrier->from >> pair / 4 & barrier->to >> pair % 4 & 1)
          fenced_below_[pair / 4][pair % 4] = index;
    replay(index);
  }
  collect_runs();
  return summary_;
}

void RegisterFlow::propagate_demand() {
  const auto raise = [&](ValueId id, uint16_t demand) {
    values_[id].demand = std::max(values_[id].demand, demand);
  };
  for (size_t id = values_.size() - 1; id > 0; --id) {
    const Value& value = values_[id];
    if (!value.demand) continue;
    const uint16_t needed = value.map.needed(value.demand);
    for (const ValueId source : value.sources) raise(source, needed);
    for (const ValueId source : value.in_place) raise(source, std::max(needed, value.demand));
  }
}

uint32_t RegisterFlow::bytes_that_matter(const Touch& touch) const {
  if (touch.port != Port::VectorLoad) return touch.bytes;
  const uint32_t demand = values_[touch.value].demand;
  if (demand <= touch.lane) return 0;
  if (demand >= touch.lane + touch.span) return touch.bytes;
  return round_up(((demand - touch.lane) * touch.bytes + touch.span - 1) / touch.span, touch.grain);
}

void RegisterFlow::replay(uint32_t index) {
  const Touch& touch = touches_[index];
  const uint32_t end = touch.offset + bytes_that_matter(touch);
  if (end == touch.offset) return;
  for (uint32_t at = touch.offset / kBlockBytes; at * kBlockBytes < end; ++at) {
    Block& block = blocks_[at];
    used_blocks_[at / 64] |= uint64_t{1} << at % 64;
    const uint64_t bytes = bits_in(at, touch.offset, end);
    if (stores(touch.port)) {
      // Where a load came between two stores, each was judged against it.
      judge(block.load, index, at, bytes);
      judge(block.store, index, at, bytes & ~block.load.bytes);
      block.written |= bytes;
      block.store = {index, bytes};
      block.load.bytes &= ~bytes;
    } else {
      judge(block.store, index, at, bytes);
      // The value now descends from that store, and so from what the store waited for.
      if (block.store.bytes & bytes) values_[touch.value].sources[2] = touches_[block.store.touch].value;
      block.read |= bytes & ~block.written;
      block.load = {index, bytes};
    }
  }
}

inline void RegisterFlow::judge(const Last& earlier, uint32_t later, uint32_t block, uint64_t bytes) {
  const uint64_t shared = earlier.bytes & bytes;
  if (!shared || (last_ordered_[0] == earlier.touch && last_ordered_[1] == later)) return;
  last_ordered_ = {earlier.touch, later};
  judge_pair(earlier.touch, later, block * kBlockBytes + std::countr_zero(shared));
}

void RegisterFlow::judge_pair(uint32_t earlier, uint32_t later, uint32_t begin) {
  const Touch &first = touches_[earlier], &second = touches_[later];
  // Scalars keep their order among themselves, and where a loaded scalar goes cannot be followed.
  if (first.through == second.through || first.port == Port::ScalarLoad) return;
  if (earlier < fenced_below_[index_of(first.port)][index_of(second.port)]) return;
  const auto same_callers = [&](const Hazard& known) {
    return known.earlier.caller == first.caller && known.later.caller == second.caller;
  };
  if (std::ranges::any_of(summary_.hazards, same_callers) || derives_from(second.value, first.value)) return;

  const uint32_t end =
      std::min(first.offset + bytes_that_matter(first), second.offset + bytes_that_matter(second));
  summary_.hazards.push_back({first, second, begin, end});
}

bool RegisterFlow::derives_from(ValueId value, ValueId origin) {
  search_.assign(1, value);
  for (size_t next = 0; next < search_.size(); ++next) {
    if (next == kSearchLimit) return true;
    const Value& at = values_[search_[next]];
    for (const ValueId source :
         {at.sources[0], at.sources[1], at.sources[2], at.in_place[0], at.in_place[1]}) {
      if (source == origin) return true;
      if (source > origin && std::ranges::find(search_, source) == search_.end()) search_.push_back(source);
    }
  }
  return false;
}

void RegisterFlow::collect_runs() {
  for (size_t word = 0; word < used_blocks_.size(); ++word) {
    for (uint64_t& used = used_blocks_[word]; used; used &= used - 1) {
      const uint32_t at = word * 64 + std::countr_zero(used);
      append_runs(summary_.reads, at * kBlockBytes, blocks_[at].read);
      append_runs(summary_.writes, at * kBlockBytes, blocks_[at].written);
      blocks_[at] = {};
    }
  }
}

}  // namespace jumar::isa
