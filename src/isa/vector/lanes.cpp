#include "isa/vector/lanes.h"

#include <cstring>

#include "numeric/convert.h"

namespace jumar::isa::vector {
namespace {

// More than any UB: an operand that reaches further is out of bounds, and is reported as that.
constexpr uint64_t kLargestExtent = 1 << 20;

// Most pieces are one block, and a copy of fixed size is one instruction.
void copy_piece(std::byte* to, const std::byte* from, uint64_t bytes) {
  if (bytes == kBlockBytes)
    std::memcpy(to, from, kBlockBytes);
  else
    std::memcpy(to, from, bytes);
}

template <class Visit>
void for_each_piece(const Layout& layout, const Lanes& lanes, const Tile::Window& window, Visit&& visit) {
  for (uint64_t row = 0; row < window.count; ++row)
    layout.for_each_piece(lanes, window.first + row, [&](uint32_t lane, uint32_t count) {
      visit((row * window.pitch + lane) * layout.bits / 8, layout.at(window.first + row, lane),
            layout.bytes(count));
    });
}

bool same_lanes(const Layout& a, const Layout& b, const Lanes& lanes) {
  return a.place.address == b.place.address && a.bits == b.bits && a.block_lanes == b.block_lanes &&
         (a.block_step == b.block_step || lanes.end <= a.block_lanes) &&
         (a.repeat_step == b.repeat_step || lanes.repeats == 1);
}

// Follows the instruction repeat by repeat, marking each byte of dst with the repeat that last wrote it.
Aliasing trace(const Layout& dst, const Lanes& written, const Layout& src, const Lanes& read) {
  enum Mark : uint8_t { Untouched, Earlier, Current };
  std::vector<uint8_t> marks(dst.extent(written), Untouched);
  const auto mark = [&](uint64_t repeat, Mark value) {
    dst.for_each_piece(written, repeat, [&](uint32_t lane, uint32_t count) {
      std::memset(&marks[dst.offset(repeat, lane)], value, dst.bytes(count));
    });
  };
  const auto reads = [&](uint64_t repeat, Mark value) {
    bool found = false;
    src.for_each_piece(read, repeat, [&](uint32_t lane, uint32_t count) {
      const int64_t start = src.at(repeat, lane) - dst.place.data();
      const int64_t begin = std::max<int64_t>(start, 0);
      const int64_t end = std::min<int64_t>(start + src.bytes(count), std::ssize(marks));
      found = found || (begin < end && std::memchr(&marks[begin], value, end - begin) != nullptr);
    });
    return found;
  };
  Aliasing worst = Aliasing::Behind;
  for (uint64_t repeat = 0; repeat < std::min(written.repeats, read.repeats); ++repeat) {
    if (reads(repeat, Earlier)) return Aliasing::Chained;
    mark(repeat, Current);
    const bool in_place = dst.at(repeat, 0) == src.at(repeat, 0) &&
                          (dst.block_step == src.block_step || read.end <= src.block_lanes);
    if (!in_place && reads(repeat, Current)) worst = Aliasing::Shifted;
    mark(repeat, Earlier);
  }
  return worst;
}

}  // namespace

Lanes Lanes::counted(uint32_t width, uint64_t count) {
  if (count <= width) return leading(width, 1, count);
  return {width, (count - 1) / width + 1, width, static_cast<uint32_t>((count - 1) % width + 1)};
}

Lanes Lanes::leading(uint32_t width, uint64_t repeats, uint64_t count) {
  const auto end = static_cast<uint32_t>(std::min<uint64_t>(count, width));
  return {width, end == 0 ? 0 : repeats, end, end};
}

Lanes Lanes::masked(uint32_t width, uint64_t repeats, LaneBits mask) {
  // The mask has 128 bits. All of them together cover a wider repeat too.
  if (mask == first_lanes(128)) return leading(width, repeats, width);
  mask &= first_lanes(width);
  const auto high = static_cast<uint64_t>(mask >> 64);
  Lanes lanes = leading(width, repeats,
                        high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(mask)));
  lanes.holes = ~mask & first_lanes(lanes.end);
  return lanes;
}

Layout Layout::dense(const char* name, const Place& place, DataType type, uint32_t width) {
  const uint32_t bits = bits_of(type);
  return {name, place, type, bits, 8 * kBlockBytes / bits, kBlockBytes, width * bits / 8};
}

Layout Layout::of_bits(const char* name, const Place& place, int64_t repeat_step) {
  return {name,        place,       DataType::UInt8, 1,          8 * kBlockBytes,
          kBlockBytes, repeat_step, kBlockBytes,     kBlockBytes};
}

Layout Layout::advanced(int64_t distance) const {
  Layout rest = *this;
  rest.place = place + distance;
  if (distance != 0) rest.alignment = bytes(1);
  return rest;
}

bool Layout::contiguous(const Lanes& lanes) const {
  return lanes.holes == 0 && (blocks_adjoin() || lanes.end <= block_lanes) &&
         (lanes.repeats == 1 || repeat_step * 8 == int64_t{lanes.end} * bits);
}

uint64_t Layout::extent(const Lanes& lanes) const {
  if (contiguous(lanes)) return bytes(lanes.span(0, lanes.repeats));
  const auto past = [&](uint64_t repeat) {
    const uint32_t last = lanes.end_of(repeat) - 1;
    // Blocks may lie on top of each other, so the last lane need not be the furthest.
    const uint32_t last_of_block_before = last < block_lanes ? last : (last & ~(block_lanes - 1)) - 1;
    return std::max(offset(repeat, last), offset(repeat, last_of_block_before)) + bytes(1);
  };
  return std::max(past(lanes.repeats - 1), past(lanes.repeats - std::min<uint64_t>(lanes.repeats, 2)));
}

uint64_t Source::uniform_value() const {
  return form == Form::Element ? numeric::load(layout.type, layout.place.data(), 0) : scalar;
}

void Tile::load(const Layout& layout, const Lanes& lanes, const Window& window) {
  for_each_piece(layout, lanes, window, [&](uint64_t offset, const std::byte* memory, uint64_t size) {
    copy_piece(bytes + offset, memory, size);
  });
}

void Tile::load(const Source& source, const Lanes& lanes, const Window& window) {
  if (source.is_vector()) return load(source.layout, lanes, window);
  fill(bytes, source.layout.bytes(window.count * window.pitch), source.uniform_value(),
       source.layout.bytes(1));
}

void Tile::store(const Layout& layout, const Lanes& lanes, const Window& window) const {
  for_each_piece(layout, lanes, window, [&](uint64_t offset, std::byte* memory, uint64_t size) {
    copy_piece(memory, bytes + offset, size);
  });
}

void fill(void* destination, uint64_t bytes, uint64_t value, unsigned value_bytes) {
  value &= static_cast<uint64_t>(first_lanes(8 * value_bytes));
  for (unsigned filled = value_bytes; filled < sizeof value; filled *= 2) value |= value << (8 * filled);
  auto* next = static_cast<std::byte*>(destination);
  for (uint64_t word = 0; word < bytes / sizeof value; ++word, next += sizeof value)
    std::memcpy(next, &value, sizeof value);
  std::memcpy(next, &value, bytes % sizeof value);
}

Aliasing aliasing(const Layout& dst, const Lanes& written, const Layout& src, const Lanes& read) {
  if (written.empty() || read.empty()) return Aliasing::None;
  const uint64_t dst_extent = dst.extent(written);
  if (dst.place.address + dst_extent <= src.place.address ||
      src.place.address + src.extent(read) <= dst.place.address)
    return Aliasing::None;
  if (same_lanes(dst, src, written) && dst.contiguous(written)) return Aliasing::Exact;
  return dst_extent > kLargestExtent ? Aliasing::Behind : trace(dst, written, src, read);
}

}  // namespace jumar::isa::vector
