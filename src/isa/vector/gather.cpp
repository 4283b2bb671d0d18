#include "isa/vector/gather.h"

#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "numeric/convert.h"

namespace jumar::isa::vector {
namespace {

template <class Visit>
void for_each_lane(const Lanes& lanes, Visit&& visit) {
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat)
    lanes.for_each_run(repeat, [&](uint32_t lane, uint32_t end) {
      for (; lane < end; ++lane) visit(repeat, lane);
    });
}

}  // namespace

IndexedMove::IndexedMove(const char* api, const Layout& regular, const Index& index, const Lanes& lanes)
    : VectorInstruction(api,
                        index.scatters             ? Opcode::Scatter
                        : regular.block_lanes == 1 ? Opcode::GatherBlocks
                                                   : Opcode::Gather,
                        regular.type, lanes.repeats),
      regular_(regular),
      indexed_(Layout::dense(index.scatters ? "dst" : "src", index.indexed, regular.type, lanes.width)),
      table_(Layout::dense(index.scatters ? "dstOffset" : "srcOffset", index.offsets, DataType::UInt32,
                           lanes.width)),
      index_(index),
      lanes_(lanes) {
  cover(table_, AccessKind::Read, lanes);
  for (Access& access : footprint) access.steers = true;
  cover(regular, index.scatters ? AccessKind::Read : AccessKind::Write, lanes);
}

std::vector<uint32_t> IndexedMove::course() const {
  std::vector<uint32_t> offsets;
  for_each_lane(lanes_, [&](uint64_t repeat, uint32_t lane) {
    offsets.push_back(index_.base + numeric::load(DataType::UInt32, table_.at(repeat, lane), 0));
  });
  return offsets;
}

void IndexedMove::locate() {
  offsets_ = course();
  cover_scattered(indexed_, index_.scatters ? AccessKind::Write : AccessKind::Read, offsets_,
                  regular_.bytes(1));
}

void IndexedMove::execute() const {
  const uint64_t size = regular_.bytes(1);
  std::vector<std::byte> moving(offsets_.size() * size);
  for (const bool reading : {true, false}) {
    size_t next = 0;
    for_each_lane(lanes_, [&](uint64_t repeat, uint32_t lane) {
      std::byte* memory =
          reading == index_.scatters ? regular_.at(repeat, lane) : (indexed_.place + offsets_[next]).data();
      std::byte* held = &moving[size * next++];
      std::memcpy(reading ? held : memory, reading ? memory : held, size);
    });
  }
}

std::optional<Collision> IndexedMove::collision() const {
  if (!index_.scatters) return {};
  std::vector<ScatteredLane> lanes;
  for_each_lane(lanes_, [&](uint64_t repeat, uint32_t lane) {
    lanes.push_back({indexed_.place.address + offsets_[lanes.size()],
                     numeric::load(regular_.type, regular_.at(repeat, lane), 0),
                     static_cast<uint32_t>(repeat * lanes_.width + lane)});
  });
  return find_collision(lanes, regular_.bytes(1));
}

uint32_t IndexedMove::largest_offset() const {
  uint32_t largest = 0;
  for (const uint32_t offset : offsets_) largest = std::max(largest, offset - index_.base);
  return largest;
}

Aliasing IndexedMove::aliasing() const {
  const uintptr_t low = regular_.place.address, high = low + regular_.extent(lanes_);
  const auto address_of = [&](uint32_t offset) { return indexed_.place.address + offset; };
  if (std::ranges::none_of(offsets_, [&](uint32_t offset) { return address_of(offset) - low < high - low; }))
    return Aliasing::None;
  std::unordered_map<uintptr_t, uint64_t> replaced_in;  // the first repeat to write each element
  std::vector<std::pair<uintptr_t, uint64_t>> reads;
  std::unordered_set<uintptr_t> written;
  for_each_lane(lanes_, [&](uint64_t repeat, uint32_t lane) {
    uintptr_t to = low + regular_.offset(repeat, lane), from = address_of(offsets_[reads.size()]);
    if (index_.scatters) std::swap(to, from);
    reads.emplace_back(from, repeat);
    written.insert(to);
    if (to != from) replaced_in.try_emplace(to, repeat);
  });
  Aliasing worst = Aliasing::None;
  for (const auto& [from, repeat] : reads) {
    const auto found = replaced_in.find(from);
    if (found != replaced_in.end() && found->second < repeat) return Aliasing::Chained;
    if (written.contains(from)) worst = Aliasing::Shifted;
  }
  return worst;
}

Interpolate::Interpolate(const char* api, const Layout& dst, const Terms& terms, const Lanes& lanes,
                         Conversion conversion)
    : VectorInstruction(api, Opcode::Interpolate, dst.type, lanes.repeats * terms.count),
      dst_(dst),
      terms_(terms),
      lanes_(lanes),
      conversion_(conversion) {
  const uint64_t blocks = work.repeats * kRepeatBlocks;
  add("src0Offset", AccessKind::Read, terms.offsets, blocks * sizeof(uint32_t)).steers = true;
  add("src1", AccessKind::Read, terms.weights, dst.bytes(terms.weight_per_block ? blocks : work.repeats))
      .element_bytes = 2;
  cover(dst, AccessKind::Write, lanes);
}

std::vector<uint32_t> Interpolate::course() const {
  std::vector<uint32_t> offsets(work.repeats * kRepeatBlocks);
  std::memcpy(offsets.data(), terms_.offsets.data(), offsets.size() * sizeof(uint32_t));
  return offsets;
}

void Interpolate::locate() {
  offsets_ = course();
  cover_scattered(Layout::dense("src0", terms_.src, dst_.type, lanes_.width), AccessKind::Read, offsets_,
                  kBlockBytes);
}

void Interpolate::execute() const {
  spoil_scratch();
  const DataType type = dst_.type;
  const auto element = [&](const Place& place, uint64_t index) {
    return numeric::decode(type, numeric::load(type, place.data(), index));
  };
  const auto rounded = [&](double value) {
    return numeric::decode(type, numeric::encode(type, value, conversion_));
  };
  for_each_lane(lanes_, [&](uint64_t repeat, uint32_t lane) {
    double sum = 0;
    for (uint64_t term = repeat * terms_.count; term < (repeat + 1) * terms_.count; ++term) {
      const uint64_t block = term * kRepeatBlocks + lane / dst_.block_lanes;
      const double weight = element(terms_.weights, terms_.weight_per_block ? block : term);
      sum = rounded(sum + rounded(weight * element(terms_.src + offsets_[block], lane % dst_.block_lanes)));
    }
    numeric::store(type, dst_.at(repeat, lane), 0, numeric::encode(type, sum));
  });
}

}  // namespace jumar::isa::vector
