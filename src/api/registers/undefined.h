// Which bits of a register or a mask are undefined. Each operation derives those of its result from those of
// its sources: a move moves them, arithmetic spreads them over their lane, and an inactive lane drops them.
// In a run for timing only, the same bits stand for values that were skipped.
#pragma once

#include "api/registers/lanes.h"
#include "diag/site.h"

namespace jumar::abi::vector::reg {

// A Plane is Bytes for a register, and Bits for a mask.
template <class Plane>
struct Undefined {
  Undefined() {}  // NOLINT(modernize-use-equals-default): most values are defined, and never touch `bits`

  static Undefined cleared() {
    Undefined none;
    none.bits = {};
    return none;
  }

  // Of several origins, that of the lowest lane stays, since padding is in the highest.
  void add(const Plane& more, diag::Site from) {
    const uint32_t first = from ? first_set(more) : kBytes;
    if (first == kBytes) return;
    const bool lowest = !origin || first < first_set(bits);
    bits = origin ? bits | more : more;
    if (lowest) origin = from;
  }

  diag::Site origin;  // where undefined bits entered a register; nowhere if there are none
  Plane bits;         // valid only with an origin
};

using UndefinedBytes = Undefined<Bytes>;
using UndefinedBits = Undefined<Bits>;

inline constexpr std::array<uint8_t, 2 * kBytes> kNoBits{};

// Some bytes, and the undefined bits of each.
struct Data {
  const uint8_t* bytes = nullptr;
  const uint8_t* undefined = kNoBits.data();
  diag::Site origin;

  Data from(uint32_t start) const { return {bytes + start, undefined + start, origin}; }
};

// Room for such bytes.
template <size_t kSize>
struct Staged {
  Staged() {}  // NOLINT(modernize-use-equals-default): as above

  // Calls move(to, from...) for the sources' bytes, and for their undefined bits.
  template <class Move, class... Sources>
  void fill(Move move, const Sources&... sources) {
    move(bytes.data(), sources.bytes...);
    for (const diag::Site from : {sources.origin...})
      if (!origin) origin = from;
    if (origin) move(undefined.data(), sources.undefined...);
  }
  operator Data() const { return {bytes.data(), origin ? undefined.data() : kNoBits.data(), origin}; }

  std::array<uint8_t, kSize> bytes, undefined;
  diag::Site origin;
};

// What is undefined in move(source), where `move` puts bits in other places, or zeros.
template <class Move, class From>
auto undefined_after(Move move, const From& source) {
  Undefined<decltype(move(source.undefined))> result;
  if (source.origin) result.add(move(source.undefined), source.origin);
  return result;
}

template <class Move, class From>
auto undefined_after(Move move, const From& a, const From& b) {
  const From none;
  auto result = undefined_after([&](const auto& plane) { return move(plane, none.undefined); }, a);
  if (b.origin) result.add(move(none.undefined, b.undefined), b.origin);
  return result;
}

// A plane's least and greatest value, bit by bit. Logic on these says which results are certain: 0 & x is 0.
template <class Plane>
struct Bounds {
  static Bounds of(const Plane& value, const Plane& undefined) {
    return {value & ~undefined, value | undefined};
  }
  Plane undefined() const { return high & ~low; }

  Bounds operator~() const { return {~high, ~low}; }
  Bounds operator&(const Bounds& other) const { return {low & other.low, high & other.high}; }
  Bounds operator|(const Bounds& other) const { return {low | other.low, high | other.high}; }
  Bounds operator^(const Bounds& other) const { return (*this & ~other) | (~*this & other); }

  Plane low, high;
};

}  // namespace jumar::abi::vector::reg
