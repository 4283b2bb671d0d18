#include "isa/vector/sort.h"

#include <cstring>
#include <numeric>

#include "numeric/convert.h"

namespace jumar::isa::vector {

int32_t RecordFormat::rank_of(const std::byte* record) const {
  const uint64_t code = numeric::load(score_type, record + score_offset, 0);
  const uint64_t sign = uint64_t{1} << (bits_of(score_type) - 1);
  const auto magnitude = static_cast<int32_t>(code & (sign - 1));
  if (static_cast<uint32_t>(magnitude) > numbers::format_of(score_type).infinity) return INT32_MAX;
  return (code & sign) != 0 ? -magnitude : magnitude;
}

SortGroups::SortGroups(const char* api, DataType type, const Place& dst, const Place& src,
                       const std::optional<Place>& indices, uint64_t repeats)
    : VectorInstruction(api, Opcode::Sort, type, repeats),
      format_(indices ? RecordFormat::indexed(type) : RecordFormat::proposal(type)),
      group_(indices ? 32 : 16),
      dst_(dst),
      src_(src),
      indices_(indices) {
  const uint64_t records = repeats * group_;
  const uint16_t score_bytes = numeric::bytes_of(type);
  add(indices ? "src0" : "src", AccessKind::Read, src, records * (indices ? score_bytes : format_.bytes))
      .element_bytes = score_bytes;
  if (indices)
    add("src1", AccessKind::Read, *indices, records * sizeof(uint32_t)).element_bytes = sizeof(uint32_t);
  add("dst", AccessKind::Write, dst, records * format_.bytes).element_bytes = score_bytes;
}

void SortGroups::execute() const {
  const uint32_t size = format_.bytes;
  const size_t score_bytes = numeric::bytes_of(format_.score_type);
  std::array<std::byte, 16 * kBlockBytes> records{};
  std::array<int64_t, 32> keys{};
  for (uint64_t first = 0; first < work.repeats * group_; first += group_) {
    if (!indices_) std::memcpy(records.data(), src_.data() + first * size, group_ * size);
    for (uint32_t i = 0; i < group_; ++i) {
      std::byte* record = &records[i * size];
      if (indices_) {
        std::memcpy(record, src_.data() + (first + i) * score_bytes, score_bytes);
        std::memcpy(record + 4, indices_->data<uint32_t>() + first + i, sizeof(uint32_t));
      }
      keys[i] = -int64_t{format_.rank_of(record)} * 32 + i;
    }
    std::sort(keys.begin(), keys.begin() + group_);
    for (uint32_t i = 0; i < group_; ++i)
      std::memcpy(dst_.data() + (first + i) * size, &records[(keys[i] & 31) * size], size);
  }
}

Merge::Merge(const char* api, const RecordFormat& format, const Place& dst, const Lists& lists,
             Results& results)
    : VectorInstruction(api, Opcode::MergeSort, format.score_type, 0),
      format_(format),
      dst_(dst),
      lists_(lists),
      results_(&results) {
  static constexpr std::array<const char*, kLists> kNames = {"src1", "src2", "src3", "src4"};
  work.repeats = divide_up(lists.repeats * total_bytes(), kRepeatBytes);
  for (size_t list = 0; list < kLists; ++list) {
    if (lists.lengths[list] == 0) continue;
    Access& access =
        add(kNames[list], AccessKind::Read, lists.starts[list], lists.lengths[list] * format.bytes,
            {{lists.repeats, static_cast<int64_t>(total_bytes())}});
    access.alignment = format.bytes;
    access.steers = lists.stops_when_one_ends;
  }
}

uint64_t Merge::total_bytes() const {
  return std::accumulate(lists_.lengths.begin(), lists_.lengths.end(), uint64_t{0}) * format_.bytes;
}

bool Merge::overwrites_source() const {
  uint64_t bytes = lists_.repeats * total_bytes();
  // With suspension, only the shortest list's worth is sure to be written.
  for (const uint32_t length : lists_.lengths)
    if (lists_.stops_when_one_ends && length > 0) bytes = std::min<uint64_t>(bytes, length * format_.bytes);
  const uintptr_t end = dst_.address + bytes;
  return std::any_of(footprint.begin(), footprint.end(), [&](const Access& access) {
    return access.reads() && access.region.touches(dst_.address, end);
  });
}

bool Merge::has_unsorted_list() const {
  for (uint64_t repeat = 0; repeat < lists_.repeats; ++repeat)
    for (size_t list = 0; list < kLists; ++list) {
      int32_t lowest = INT32_MAX;
      for (uint64_t record = 0; record < lists_.lengths[list]; ++record) {
        const int32_t rank =
            format_.rank_of(lists_.starts[list].data() + repeat * total_bytes() + record * format_.bytes);
        if (rank != INT32_MAX && rank > lowest) return true;
        lowest = std::min(lowest, rank);
      }
    }
  return false;
}

std::array<uint32_t, Merge::kLists> Merge::merge(uint64_t repeat, std::vector<std::byte>& merged) const {
  constexpr int64_t kEnded = INT64_MIN;
  std::array<uint32_t, kLists> taken{};
  std::array<int64_t, kLists> ranks{};
  const uint64_t start = repeat * total_bytes();
  const auto head = [&](size_t list) {
    return lists_.starts[list].data() + start + taken[list] * format_.bytes;
  };
  const auto look = [&](size_t list) {
    ranks[list] = taken[list] < lists_.lengths[list] ? format_.rank_of(head(list)) : kEnded;
  };
  for (size_t list = 0; list < kLists; ++list) look(list);
  while (true) {
    const size_t best = std::max_element(ranks.begin(), ranks.end()) - ranks.begin();
    if (ranks[best] == kEnded) return taken;
    merged.insert(merged.end(), head(best), head(best) + format_.bytes);
    ++taken[best];
    look(best);
    if (lists_.stops_when_one_ends && ranks[best] == kEnded) return taken;
  }
}

// The bytes of the result.
std::vector<uint32_t> Merge::course() const {
  if (!lists_.stops_when_one_ends) return {static_cast<uint32_t>(lists_.repeats * total_bytes())};
  std::vector<std::byte> merged;
  merge(0, merged);
  return {static_cast<uint32_t>(merged.size())};
}

void Merge::locate() {
  const uint32_t bytes = course().front();
  Access& access = add("dst", AccessKind::Write, dst_, bytes);
  access.element_bytes = numeric::bytes_of(format_.score_type);
  if (format_.bytes == 16) access.alignment = 16;
}

void Merge::execute() const {
  std::vector<std::byte> merged;
  merged.reserve(lists_.repeats * total_bytes());
  std::array<uint32_t, kLists> taken{};
  for (uint64_t repeat = 0; repeat < lists_.repeats; ++repeat) taken = merge(repeat, merged);
  std::copy(merged.begin(), merged.end(), dst_.data());
  results_->merged = 0;
  for (size_t list = 0; list < kLists; ++list) results_->merged |= uint64_t{taken[list]} << (16 * list);
}

}  // namespace jumar::isa::vector
