// The Tensor API's questions about a layout, and the layout of a slice.
#pragma once

#include "jumar/std/std.h"

namespace jumar::layouts {

template <size_t... i, class Shape, class Stride>
constexpr size_t last_index(const Shape& shape, const Stride& stride, std::index_sequence<i...>);

// The index of the last element.
template <class Shape, class Stride>
constexpr size_t last_index(const Shape& shape, const Stride& stride) {
  if constexpr (Std::is_tuple_v<Shape>) {
    return last_index(shape, stride, IndicesOf<Shape>{});
  } else {
    return (static_cast<size_t>(shape) - 1) * static_cast<size_t>(stride);
  }
}

template <size_t... i, class Shape, class Stride>
constexpr size_t last_index(const Shape& shape, const Stride& stride, std::index_sequence<i...>) {
  return (size_t{0} + ... + last_index(Std::get<i>(shape), Std::get<i>(stride)));
}

template <class Shape, class Coord, class Wanted, size_t... i>
JUMAR_INLINE constexpr auto cut_modes(const Shape& shape, const Coord& coord, const Wanted& wanted,
                                      std::index_sequence<i...>);

// The shape of a slice. It stops at the tensor's edge, and along a mode of fractals it holds whole ones.
template <class Shape, class Coord, class Wanted>
JUMAR_INLINE constexpr auto cut(const Shape& shape, const Coord& coord, const Wanted& wanted) {
  if constexpr (Std::is_tuple_v<Coord>) {
    static_assert(kRank<Coord> == kRank<Shape> && kRank<Wanted> == kRank<Shape>,
                  "Slice needs a coordinate and a shape of the tensor's rank");
    return cut_modes(shape, coord, wanted, IndicesOf<Shape>{});
  } else {
    const int64_t left = static_cast<int64_t>(product(shape)) - static_cast<int64_t>(coord);
    const int64_t extent = Std::min(static_cast<int64_t>(product(wanted)), Std::max(left, int64_t{0}));
    if constexpr (Std::is_tuple_v<Shape>) {
      static_assert(kRank<Shape> == 2, "Slice needs modes of one or two levels");
      const auto inner = Std::get<0>(shape);
      return Std::make_tuple(inner, Std::ceil_division(extent, static_cast<int64_t>(inner)));
    } else {
      return extent;
    }
  }
}

template <class Shape, class Coord, class Wanted, size_t... i>
JUMAR_INLINE constexpr auto cut_modes(const Shape& shape, const Coord& coord, const Wanted& wanted,
                                      std::index_sequence<i...>) {
  return Std::make_tuple(cut(Std::get<i>(shape), Std::get<i>(coord), Std::get<i>(wanted))...);
}

// A tuple without the listed elements. If only one tuple is left, it stands for the whole.
template <size_t from, size_t... dropped, class Whole, class... Kept>
JUMAR_INLINE constexpr auto without(const Whole& whole, const Kept&... kept) {
  if constexpr (from < kRank<Whole> && ((from == dropped) || ...)) {
    return without<from + 1, dropped...>(whole, kept...);
  } else if constexpr (from < kRank<Whole>) {
    return without<from + 1, dropped...>(whole, kept..., Std::get<from>(whole));
  } else if constexpr (sizeof...(Kept) == 1 && (Std::is_tuple_v<Kept> && ...)) {
    return (kept, ...);
  } else {
    return Std::make_tuple(kept...);
  }
}

// Another shape and stride under the same pattern.
template <class OldShape, class OldStride, class Info, class Shape, class Stride>
JUMAR_INLINE constexpr auto like(const AscendC::Layout<OldShape, OldStride, Info>&, const Shape& shape,
                                 const Stride& stride) {
  return AscendC::Layout<Shape, Stride, Info>(shape, stride);
}

}  // namespace jumar::layouts

namespace AscendC::Te {

using AscendC::Coord;
using AscendC::Crd2Idx;
using AscendC::Layout;
using AscendC::MakeCoord;
using AscendC::MakeLayout;
using AscendC::MakeShape;
using AscendC::MakeStride;
using AscendC::Shape;
using AscendC::Stride;

template <class... Extents>
using Tile = Std::tuple<Extents...>;
template <class... Extents>
constexpr Tile<Extents...> MakeTile(const Extents&... extents) {
  return {extents...};
}

using _0 = Std::Int<0>;
using _1 = Std::Int<1>;
using _2 = Std::Int<2>;
using _3 = Std::Int<3>;
using _4 = Std::Int<4>;
using _8 = Std::Int<8>;
using _16 = Std::Int<16>;
using _32 = Std::Int<32>;
using _64 = Std::Int<64>;
using _128 = Std::Int<128>;
using _256 = Std::Int<256>;
using _512 = Std::Int<512>;

template <size_t... path, class... Types>
JUMAR_INLINE constexpr auto Get(const Std::tuple<Types...>& whole) {
  return jumar::layouts::descend<path...>(whole);
}

template <size_t... path, class... Parts>
constexpr auto Get(const Layout<Parts...>& layout) {
  return MakeLayout(layout.template Shape<path...>(), layout.template Stride<path...>());
}

template <size_t... modes, class... Parts>
constexpr auto GetShape(const Layout<Parts...>& layout) {
  return jumar::layouts::choose<modes...>(layout.Shape());
}

template <size_t... modes, class... Parts>
constexpr auto GetStride(const Layout<Parts...>& layout) {
  return jumar::layouts::choose<modes...>(layout.Stride());
}

template <size_t... modes, class... Parts>
constexpr auto Select(const Layout<Parts...>& layout) {
  return MakeLayout(GetShape<modes...>(layout), GetStride<modes...>(layout));
}

template <size_t... path, class... Parts>
constexpr auto Rank(const Layout<Parts...>& layout) {
  return layout.template Rank<path...>();
}

template <size_t... path, class... Parts>
constexpr auto Size(const Layout<Parts...>& layout) {
  return layout.template Size<path...>();
}

template <size_t... modes, class... Parts>
constexpr size_t Capacity(const Layout<Parts...>& layout) {
  return layout.template Capacity<modes...>();
}

template <size_t... modes, class... Parts>
constexpr size_t Coshape(const Layout<Parts...>& layout) {
  return jumar::layouts::last_index(GetShape<modes...>(layout), GetStride<modes...>(layout)) + 1;
}

template <size_t... modes, class... Parts>
constexpr size_t Cosize(const Layout<Parts...>& layout) {
  return Coshape<modes...>(layout);
}

// Drops modes of extent 1.
template <size_t... modes, class... Parts>
JUMAR_INLINE constexpr auto Squeeze(const Layout<Parts...>& layout) {
  using jumar::layouts::without;
  return jumar::layouts::like(layout, without<0, modes...>(layout.Shape()),
                              without<0, modes...>(layout.Stride()));
}

namespace AttrInfo {
using Shape = Std::Int<0>;
using Stride = Std::Int<1>;
using Row = Std::Int<0>;
using Column = Std::Int<1>;
}  // namespace AttrInfo

// One number of a matrix's layout. Level 0 is inside a fractal, and level 1 counts fractals.
template <class Part, class Axis, size_t... level, class... Parts>
constexpr auto GetElement(const Layout<Parts...>& layout) {
  return layout.template Get<Part::value, Axis::value, level...>();
}

}  // namespace AscendC::Te
