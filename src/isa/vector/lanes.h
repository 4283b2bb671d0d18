// The geometry that all vector instructions share: which lanes of which repeats take part, and where an
// operand keeps each of them.
#pragma once

#include <algorithm>
#include <bit>

#include "isa/instruction.h"
#include "jumar/abi/vector.h"
#include "jumar/numbers/multiples.h"

namespace jumar::isa::vector {

using abi::vector::Form;
using LaneBits = unsigned __int128;

inline constexpr uint32_t kBlockBytes = 32;
inline constexpr uint32_t kRepeatBlocks = 8;
inline constexpr uint32_t kRepeatBytes = kRepeatBlocks * kBlockBytes;

constexpr uint32_t lanes_per_repeat(DataType type) { return 8 * kRepeatBytes / bits_of(type); }
constexpr LaneBits first_lanes(uint64_t count) {
  return count >= 128 ? ~LaneBits{0} : (LaneBits{1} << count) - 1;
}

struct Lanes {
  uint32_t width = 0;  // of a whole repeat
  uint64_t repeats = 0;
  uint32_t end = 0;       // no lane from here on takes part
  uint32_t last_end = 0;  // the same, in the last repeat
  LaneBits holes = 0;     // the lanes before `end` that are masked off

  static Lanes counted(uint32_t width, uint64_t count);
  static Lanes leading(uint32_t width, uint64_t repeats, uint64_t count);
  static Lanes masked(uint32_t width, uint64_t repeats, LaneBits mask);

  bool empty() const { return repeats == 0; }
  bool whole() const { return last_end == width && holes == 0; }
  uint32_t end_of(uint64_t repeat) const { return repeat + 1 == repeats ? last_end : end; }
  bool has(uint64_t repeat, uint32_t lane) const { return lane < end_of(repeat) && !is_hole(lane); }
  // The lanes of `count` repeats from `first` on, with their holes.
  uint64_t span(uint64_t first, uint64_t count) const {
    return (count - 1) * end + end_of(first + count - 1);
  }

  // Calls visit(begin, end) for each run of lanes that take part.
  template <class Visit>
  void for_each_run(uint64_t repeat, Visit&& visit) const {
    const uint32_t stop = end_of(repeat);
    if (holes == 0) return visit(0U, stop);
    for (uint32_t lane = 0; lane < stop; ++lane) {
      const uint32_t begin = lane;
      while (lane < stop && !is_hole(lane)) ++lane;
      if (lane > begin) visit(begin, lane);
    }
  }

 private:
  bool is_hole(uint32_t lane) const { return lane < 128 && ((holes >> lane) & 1) != 0; }
};

// Where an operand keeps its lanes. Steps are in bytes.
struct Layout {
  const char* name = "";
  Place place;
  DataType type = DataType::Opaque;
  uint32_t bits = 8;          // of one lane
  uint32_t block_lanes = 32;  // a power of two
  int64_t block_step = kBlockBytes;
  int64_t repeat_step = kRepeatBytes;
  uint16_t alignment = kBlockBytes;
  uint16_t rounding = 0;  // as in Access

  // Repeats of `width` lanes, with no gaps.
  static Layout dense(const char* name, const Place& place, DataType type, uint32_t width);
  // One bit for each lane.
  static Layout of_bits(const char* name, const Place& place, int64_t repeat_step);

  // The same operand from further in, where only an element's alignment is asked of it.
  Layout advanced(int64_t distance) const;

  int64_t offset(uint64_t repeat, uint32_t lane) const {
    return repeat * repeat_step + (lane >> std::countr_zero(block_lanes)) * block_step +
           (lane & (block_lanes - 1)) * bits / 8;
  }
  std::byte* at(uint64_t repeat, uint32_t lane) const { return (place + offset(repeat, lane)).data(); }
  uint64_t bytes(uint64_t lanes) const { return (lanes * bits + 7) / 8; }
  bool blocks_adjoin() const { return block_step * 8 == int64_t{block_lanes} * bits; }
  bool contiguous(const Lanes& lanes) const;
  uint64_t extent(const Lanes& lanes) const;  // from `place` to past the last byte

  // Calls visit(lane, count) for each stretch of lanes that is contiguous in memory.
  template <class Visit>
  void for_each_piece(const Lanes& lanes, uint64_t repeat, Visit&& visit) const {
    lanes.for_each_run(repeat, [&](uint32_t lane, uint32_t end) {
      while (lane < end) {
        const uint32_t next = blocks_adjoin() ? end : std::min(end, (lane | (block_lanes - 1)) + 1);
        visit(lane, next - lane);
        lane = next;
      }
    });
  }
};

// A vector, or one value for every lane.
struct Source {
  Form form = Form::Absent;
  Layout layout;
  uint64_t scalar = 0;

  bool is_vector() const { return form == Form::Vector; }
  uint64_t uniform_value() const;
};

// Consecutive repeats of one operand, laid side by side so that a kernel can take them in one call.
struct Tile {
  static constexpr uint64_t kRepeats = 16;

  // Which repeats, and the lanes from the start of one to the start of the next.
  struct Window {
    uint64_t first, count;
    uint32_t pitch;
  };

  // Lanes that take no part are left as they were, here and in memory.
  void load(const Layout& layout, const Lanes& lanes, const Window& window);
  void load(const Source& source, const Lanes& lanes, const Window& window);
  void store(const Layout& layout, const Lanes& lanes, const Window& window) const;

  template <class T>
  T* as() {
    return reinterpret_cast<T*>(bytes);
  }

  alignas(64) std::byte bytes[kRepeats * kRepeatBytes];
};

template <class Visit>
void for_each_window(const Lanes& lanes, uint64_t repeats_at_once, uint32_t pitch, Visit&& visit) {
  for (uint64_t first = 0; first < lanes.repeats; first += repeats_at_once)
    visit(Tile::Window{first, std::min(repeats_at_once, lanes.repeats - first), pitch});
}

// Repeats `value`, of 1, 2, 4 or 8 bytes, over `bytes` bytes.
void fill(void* destination, uint64_t bytes, uint64_t value, unsigned value_bytes);

// How a destination shares bytes with a source, from harmless to harmful.
enum class Aliasing : uint8_t {
  None,
  Exact,    // each lane replaces its own source
  Behind,   // a repeat overwrites what earlier ones have read
  Shifted,  // a repeat overwrites part of what it reads
  Chained,  // a repeat reads what an earlier one wrote
};

Aliasing aliasing(const Layout& dst, const Lanes& written, const Layout& src, const Lanes& read);

}  // namespace jumar::isa::vector
