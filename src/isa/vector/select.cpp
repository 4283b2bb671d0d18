#include "isa/vector/select.h"

#include <cstring>

#include "isa/vector/values.h"

namespace jumar::isa::vector {
namespace {

// The whole bytes that hold the bits of these lanes.
Lanes without_holes(Lanes lanes) {
  lanes.holes = 0;
  return lanes;
}

// Eight bytes of 0 or 1. The product puts each in its own place in the top byte.
std::byte pack_bits(const uint8_t* holds) {
  uint64_t word = 0;
  std::memcpy(&word, holds, sizeof word);
  return static_cast<std::byte>((word * 0x0102040810204080) >> 56);
}

}  // namespace

Compare::Compare(const char* api, Comparison comparison, const std::optional<Place>& dst, const Source& a,
                 const Source& b, const Lanes& lanes, Results& results)
    : VectorInstruction(api, Opcode::Compare, a.layout.type, lanes.repeats),
      comparison_(comparison),
      a_(a),
      b_(b),
      lanes_(lanes),
      written_(without_holes(lanes)),
      results_(&results) {
  cover(a, lanes);
  cover(b, lanes);
  if (!dst) return;
  dst_ = Layout::of_bits("dst", *dst, lanes.width / 8);
  if (lanes.last_end == lanes.end && lanes.repeats > 1) written_.end = written_.last_end = lanes.width;
  cover(*dst_, AccessKind::Write, written_);
}

template <class Value>
void Compare::compare_as() const {
  const uint32_t width = lanes_.width;
  Tile codes, bits;
  Value a[kRepeatBytes], b[kRepeatBytes];
  uint8_t holds[kRepeatBytes];
  const auto read = [&](const Source& source, const Tile::Window& window, Value* values) {
    if (!source.is_vector() && window.first > 0) return;
    codes.load(source, lanes_, window);
    decode_all(source.layout.type, codes.bytes, values, width);
  };
  std::memset(codes.bytes, 0, kRepeatBytes);
  for_each_window(lanes_, 1, width, [&](const Tile::Window& window) {
    read(a_, window, a);
    read(b_, window, b);
    compare_all(comparison_, a, b, holds, width);
    if (lanes_.holes != 0 || lanes_.end_of(window.first) < width)
      for (uint32_t lane = 0; lane < width; ++lane) holds[lane] &= lanes_.has(window.first, lane);
    for (uint32_t lane = 0; lane < width; lane += 8) bits.bytes[lane / 8] = pack_bits(holds + lane);
    if (dst_) return bits.store(*dst_, written_, window);
    LaneBits mask = 0;
    std::memcpy(&mask, bits.bytes, std::min<size_t>(width / 8, sizeof mask));
    const LaneBits active = first_lanes(lanes_.end_of(window.first)) & ~lanes_.holes;
    results_->compare_mask = mask | (keeps_masked_bits ? results_->compare_mask & ~active : 0);
  });
}

void Compare::execute() const {
  const DataType type = a_.layout.type;
  if (type == DataType::Double) return compare_as<double>();
  if (type == DataType::Float || bits_of(type) <= 16) return compare_as<float>();
  compare_as<__int128>();
}

Select::Select(const char* api, const Layout& dst, const BitSource& bits, const Source& a, const Source& b,
               const Lanes& lanes)
    : VectorInstruction(api, Opcode::Select, dst.type, lanes.repeats),
      dst_(dst),
      bits_(bits),
      a_(a),
      b_(b),
      lanes_(lanes) {
  if (bits.layout) cover(*bits.layout, AccessKind::Read, without_holes(lanes));
  cover(a, lanes);
  cover(b, lanes);
  cover(dst, AccessKind::Write, lanes);
}

template <class Word>
void Select::select_as() const {
  Tile chosen, other;
  for_each_window(lanes_, 1, lanes_.width, [&](const Tile::Window& window) {
    chosen.load(a_, lanes_, window);
    if (b_.is_vector() || window.first == 0) other.load(b_, lanes_, window);
    for (uint32_t lane = 0; lane < lanes_.end_of(window.first); lane += 8) {
      const unsigned bits = bits_.byte_at(window.first, lane);
      Word *a = chosen.as<Word>() + lane, *b = other.as<Word>() + lane;
      for (unsigned i = 0; i < 8; ++i) a[i] ^= (a[i] ^ b[i]) & ((bits & (1U << i)) != 0 ? Word{0} : ~Word{0});
    }
    chosen.store(dst_, lanes_, window);
  });
}

void Select::execute() const {
  switch (dst_.bits) {
    case 16: return select_as<uint16_t>();
    case 32: return select_as<uint32_t>();
    case 64: return select_as<uint64_t>();
    default: return select_as<uint8_t>();
  }
}

Compress::Compress(const char* api, const Place& dst, const Layout& src, const BitSource& bits,
                   const Lanes& lanes, Results& results)
    : VectorInstruction(api, Opcode::GatherMask, src.type,
                        lanes.repeats * divide_up(src.bytes(lanes.end), kRepeatBytes)),
      dst_(Layout::dense("dst", dst, src.type, lanes.width)),
      src_(src),
      bits_(bits),
      lanes_(lanes),
      results_(&results) {
  if (bits.layout) cover(*bits.layout, AccessKind::Read, lanes);
  for (Access& access : footprint) access.steers = true;
  cover(src, AccessKind::Read, lanes);
}

std::vector<uint32_t> Compress::course() const {
  std::vector<uint32_t> kept;
  for (uint64_t repeat = 0; repeat < lanes_.repeats; ++repeat)
    for (uint32_t lane = 0; lane < lanes_.end_of(repeat); ++lane)
      if (((bits_.byte_at(repeat, lane & ~7U) >> (lane % 8)) & 1) != 0)
        kept.push_back(src_.offset(repeat, lane));
  return kept;
}

void Compress::locate() {
  kept_ = course();
  if (!kept_.empty()) cover(dst_, AccessKind::Write, Region(dst_.place.address, dst_.bytes(kept_.size())));
}

void Compress::execute() const {
  std::vector<std::byte> packed(dst_.bytes(kept_.size()));
  for (size_t i = 0; i < kept_.size(); ++i)
    numeric::store(src_.type, packed.data(), i, numeric::load(src_.type, (src_.place + kept_[i]).data(), 0));
  std::copy(packed.begin(), packed.end(), dst_.place.data());
  results_->kept = kept_.size();
}

SetCompareMask::SetCompareMask(const char* api, const Place& src, Results& results)
    : VectorInstruction(api, Opcode::MaskMove, DataType::UInt8, 1), src_(src), results_(&results) {
  Access& access = add("src", AccessKind::Read, src, sizeof(LaneBits));
  access.alignment = access.rounding = sizeof(LaneBits);
}

void SetCompareMask::execute() const { std::memcpy(&results_->compare_mask, src_.data(), sizeof(LaneBits)); }

}  // namespace jumar::isa::vector
