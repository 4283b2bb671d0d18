// Lanes of registers and masks.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>

#include "jumar/abi/registers.h"
#include "jumar/numbers/multiples.h"

namespace jumar::abi::vector::reg {

inline constexpr uint32_t kBlockBytes = 32;

struct alignas(64) Bytes : std::array<uint8_t, kBytes> {};

inline uint64_t lane_of(const uint8_t* bytes, uint32_t width, uint32_t index) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes + index * width, width);
  return bits;
}

inline void set_lane(uint8_t* bytes, uint32_t width, uint32_t index, uint64_t bits) {
  std::memcpy(bytes + index * width, &bits, width);
}

inline Bytes bytes_at(const uint8_t* bytes) {
  Bytes result;
  std::memcpy(result.data(), bytes, kBytes);
  return result;
}

// Calls use(width) with the width as a constant, so that its loops compile to SIMD.
template <class Use>
void with_width(uint32_t width, Use use) {
  switch (width) {
    case 1: return use(std::integral_constant<uint32_t, 1>{});
    case 2: return use(std::integral_constant<uint32_t, 2>{});
    case 4: return use(std::integral_constant<uint32_t, 4>{});
    default: return use(std::integral_constant<uint32_t, 8>{});
  }
}

inline Bytes filled(uint64_t bits, uint32_t width) {
  if (width < 8) bits &= (uint64_t{1} << 8 * width) - 1;
  for (; width < 8; width *= 2) bits |= bits << 8 * width;
  Bytes result;
  for (uint32_t i = 0; i < kBytes / 8; ++i) set_lane(result.data(), 8, i, bits);
  return result;
}

// In a word of a mask, the bit of each lane.
constexpr uint64_t lane_bits(uint32_t width) {
  return width == 1   ? ~uint64_t{0}
         : width == 2 ? 0x5555555555555555
         : width == 4 ? 0x1111111111111111
                      : 0x0101010101010101;
}

// One bit for each byte of a register.
struct Bits {
  std::array<uint64_t, 4> words{};

  bool operator[](uint32_t bit) const { return words[bit / 64] >> bit % 64 & 1; }
  void set(uint32_t bit, bool value = true) { words[bit / 64] |= uint64_t{value} << bit % 64; }
  bool all() const { return !~(words[0] & words[1] & words[2] & words[3]); }

  // Every byte of the lanes that are active.
  Bits widened(uint32_t width) const {
    Bits result;
    for (size_t i = 0; i < 4; ++i) result.words[i] = (words[i] & lane_bits(width)) * ((1U << width) - 1);
    return result;
  }

  // One past the last bit that is set.
  uint16_t reach() const {
    for (int i = 3; i >= 0; --i)
      if (words[i]) return i * 64 + std::bit_width(words[i]);
    return 0;
  }

  // The first bit that is set, or the last bit.
  uint8_t start() const { return std::min(find(true, 0), kBytes - 1); }

  uint32_t count_below(uint32_t end) const {
    uint32_t count = 0;
    for (uint32_t bit = 0; bit < end; bit += 64)
      count += std::popcount(words[bit / 64] << (64 - std::min(64U, end - bit)));
    return count;
  }

  // The first bit from `from` on that has this value, or kBytes.
  uint32_t find(bool value, uint32_t from) const {
    for (; from < kBytes; from = (from | 63) + 1)
      if (const uint64_t rest = (value ? words[from / 64] : ~words[from / 64]) >> from % 64)
        return from + std::countr_zero(rest);
    return kBytes;
  }

  // Calls visit(begin, end) for each run of set bits.
  template <class Visit>
  void for_each_run(Visit visit) const {
    for (uint32_t begin = find(true, 0), end = 0; begin < kBytes; begin = find(true, end))
      visit(begin, end = find(false, begin));
  }
};

// Bitwise logic on whole registers and masks.
template <class Plane>
concept IsPlane = std::same_as<Plane, Bytes> || std::same_as<Plane, Bits>;

template <IsPlane Plane, class Combine>
Plane combined(const Plane& a, const Plane& b, Combine combine) {
  using Words = std::array<uint64_t, sizeof(Plane) / 8>;
  Words result = std::bit_cast<Words>(a);
  const Words other = std::bit_cast<Words>(b);
  for (size_t i = 0; i < result.size(); ++i) result[i] = combine(result[i], other[i]);
  return std::bit_cast<Plane>(result);
}
template <IsPlane Plane>
Plane operator&(const Plane& a, const Plane& b) {
  return combined(a, b, std::bit_and{});
}
template <IsPlane Plane>
Plane operator|(const Plane& a, const Plane& b) {
  return combined(a, b, std::bit_or{});
}
template <IsPlane Plane>
Plane operator^(const Plane& a, const Plane& b) {
  return combined(a, b, std::bit_xor{});
}
template <IsPlane Plane>
Plane operator~(const Plane& a) {
  return combined(a, a, [](uint64_t word, uint64_t) { return ~word; });
}

// The first byte of a register, or bit of a mask, that is not 0; or kBytes.
inline uint32_t first_set(const Bits& bits) { return bits.find(true, 0); }
inline uint32_t first_set(const Bytes& bytes) {
  for (uint32_t i = 0; i < kBytes / 8; ++i)
    if (const uint64_t word = lane_of(bytes.data(), 8, i)) return 8 * i + std::countr_zero(word) / 8;
  return kBytes;
}

// All ones in the bytes whose bits are set.
inline Bytes to_bytes(const Bits& bits) {
  Bytes result{};
  bits.for_each_run(
      [&](uint32_t begin, uint32_t end) { std::memset(&result[begin], UINT8_MAX, end - begin); });
  return result;
}

// All ones in the lanes that are not 0.
inline Bytes whole_lanes(const uint8_t* bytes, uint32_t width) {
  Bytes result;
  with_width(width, [&](auto lane) {
    for (uint32_t i = 0; i < kBytes / lane; ++i)
      set_lane(result.data(), lane, i, lane_of(bytes, lane, i) ? UINT64_MAX : 0);
  });
  return result;
}

// A mask of the lanes that are not 0.
inline Bits nonzero_lanes(const uint8_t* bytes, uint32_t width) {
  Bits result;
  with_width(width, [&](auto lane) {
    for (uint32_t i = 0; i < kBytes / lane; ++i) result.set(i * lane, lane_of(bytes, lane, i) != 0);
  });
  return result;
}

// Repeats each bit `times` times; 0 takes every other bit.
inline Bits spread_bits(const uint8_t* packed, uint32_t times) {
  Bits result;
  for (uint32_t bit = 0; bit < kBytes; ++bit) {
    const uint32_t from = times ? bit >> std::countr_zero(times) : 2 * bit;
    result.set(bit, packed[from / 8] >> from % 8 & 1);
  }
  return result;
}

// The bit of each lane, packed.
inline Bytes pack_bits(const Bits& bits, uint32_t width) {
  Bytes result{};
  for (uint32_t i = 0; i < kBytes / width; ++i) result[i / 8] |= bits[i * width] << i % 8;
  return result;
}

}  // namespace jumar::abi::vector::reg
