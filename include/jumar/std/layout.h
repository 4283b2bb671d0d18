// A layout maps a coordinate to an index. Its shape and stride are nested tuples of the same form, whose
// leaves are integers or Std::Int constants. The basic API and the Tensor API share this one type, so that
// a program may use both namespaces at once.
#pragma once

#include "jumar/core/listed.h"
#include "jumar/std/tuple.h"

namespace jumar::layouts {

namespace Std = AscendC::Std;

template <class T>
using IndicesOf = std::make_index_sequence<Std::tuple_size_v<T>>;

// The part that a path of indices leads to.
template <class T>
JUMAR_INLINE constexpr T& descend(T& whole) {
  return whole;
}
template <size_t first, size_t... rest, class T>
JUMAR_INLINE constexpr auto& descend(T& whole) {
  return descend<rest...>(Std::get<first>(whole));
}

// All of a tuple, one element of it, or a tuple of several.
template <size_t... i, class T>
JUMAR_INLINE constexpr auto choose(const T& whole) {
  if constexpr (sizeof...(i) <= 1) {
    return descend<i...>(whole);
  } else {
    return Std::make_tuple(Std::get<i>(whole)...);
  }
}

template <class T>
inline constexpr size_t kRank = 1;
template <class... Types>
inline constexpr size_t kRank<Std::tuple<Types...>> = sizeof...(Types);

template <class T>
inline constexpr size_t kDepth = 0;
template <class... Types>
inline constexpr size_t kDepth<Std::tuple<Types...>> = [] {
  size_t deepest = 0;
  ((deepest = kDepth<Types> > deepest ? kDepth<Types> : deepest), ...);
  return deepest + 1;
}();

template <class T>
JUMAR_INLINE constexpr void check_number([[maybe_unused]] const T& value, [[maybe_unused]] const char* api) {
  if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    if (value < 0 && runs_on_core())
      abi::report(FindingKind::BadParameter, Severity::Warning, "`%s` is given the negative number %ld", api,
                  long{value});
  } else if constexpr (std::is_floating_point_v<T>) {
    listed_if(false, "a shape, stride or coordinate that is no integer");
  }
}

JUMAR_INLINE constexpr void check_chip() { listed_if(JUMAR_HAS(layouts), "`Layout` and its parts"); }

template <class... Numbers>
JUMAR_INLINE constexpr Std::tuple<Numbers...> make_checked(const char* api, const Numbers&... numbers) {
  check_chip();
  (check_number(numbers, api), ...);
  return {numbers...};
}

// The number of coordinates in a shape.
template <size_t from = 0, class Shape>
JUMAR_INLINE constexpr auto product(const Shape& shape) {
  if constexpr (!Std::is_tuple_v<Shape>) {
    return shape;
  } else if constexpr (from == kRank<Shape>) {
    return Std::Int<1>{};
  } else if constexpr (from + 1 == kRank<Shape>) {
    return product(Std::get<from>(shape));
  } else {
    return product(Std::get<from>(shape)) * product<from + 1>(shape);
  }
}

// A single number may stand for a nested coordinate: its first mode varies fastest, and its last is
// unbounded.
template <size_t from = 0, class Coord, class Shape, class Stride>
JUMAR_INLINE constexpr auto index_of(const Coord& coord, const Shape& shape, const Stride& stride) {
  if constexpr (!Std::is_tuple_v<Shape>) {
    if constexpr (std::is_floating_point_v<decltype(coord * stride)>)
      listed_if(false, "a coordinate or stride that is no integer");
    return coord * stride;
  } else {
    constexpr bool nested = Std::is_tuple_v<Coord>, last = from + 1 == kRank<Shape>;
    static_assert(!nested || kRank<Coord> == kRank<Shape>, "the coordinate and the layout differ in rank");
    const auto& extent = Std::get<from>(shape);
    const auto& step = Std::get<from>(stride);
    if constexpr (nested && last) {
      return index_of(Std::get<from>(coord), extent, step);
    } else if constexpr (nested) {
      return index_of(Std::get<from>(coord), extent, step) + index_of<from + 1>(coord, shape, stride);
    } else if constexpr (last) {
      return index_of(coord, extent, step);
    } else {
      const auto count = product(extent);
      return index_of(coord % count, extent, step) + index_of<from + 1>(coord / count, shape, stride);
    }
  }
}

// The largest extent times stride: the room that the layout takes with its gaps.
template <size_t from = 0, class Shape, class Stride>
constexpr size_t capacity(const Shape& shape, const Stride& stride) {
  if constexpr (!Std::is_tuple_v<Shape>) {
    return static_cast<size_t>(shape) * static_cast<size_t>(stride);
  } else if constexpr (from == kRank<Shape>) {
    return 0;
  } else {
    const size_t here = capacity(Std::get<from>(shape), Std::get<from>(stride));
    const size_t later = capacity<from + 1>(shape, stride);
    return here > later ? here : later;
  }
}

// The product of the extents from `from` on is the row-major stride of the mode before.
template <class Shape, class Unit>
constexpr auto row_major(const Shape& shape, const Unit& unit);

template <class Shape, class Unit, size_t... i>
constexpr auto row_major_modes(const Shape& shape, const Unit& unit, std::index_sequence<i...>) {
  return Std::make_tuple(row_major(Std::get<i>(shape), product<i + 1>(shape) * unit)...);
}

template <class Shape, class Unit>
constexpr auto row_major([[maybe_unused]] const Shape& shape, const Unit& unit) {
  if constexpr (Std::is_tuple_v<Shape>) {
    return row_major_modes(shape, unit, IndicesOf<Shape>{});
  } else {
    return unit;
  }
}

}  // namespace jumar::layouts

namespace AscendC {

template <class... Extents>
using Shape = Std::tuple<Extents...>;
template <class... Steps>
using Stride = Std::tuple<Steps...>;
template <class... Positions>
using Coord = Std::tuple<Positions...>;

template <class... Extents>
JUMAR_INLINE constexpr Shape<Extents...> MakeShape(const Extents&... extents) {
  jumar::listed_if(sizeof...(Extents) != 0 || !JUMAR_HAS(tensor_api), "a `MakeShape` of no extents");
  return jumar::layouts::make_checked("MakeShape", extents...);
}
template <class... Steps>
JUMAR_INLINE constexpr Stride<Steps...> MakeStride(const Steps&... steps) {
  return jumar::layouts::make_checked("MakeStride", steps...);
}
template <class... Positions>
JUMAR_INLINE constexpr Coord<Positions...> MakeCoord(const Positions&... positions) {
  return jumar::layouts::make_checked("MakeCoord", positions...);
}

// `Info` is the Tensor API's tuple of pattern and trait.
template <class ShapeType, class StrideType, class Info = Std::ignore_t>
struct Layout {
  static constexpr size_t rank = jumar::layouts::kRank<ShapeType>;
  static constexpr size_t depth = jumar::layouts::kDepth<ShapeType>;

  JUMAR_INLINE constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
      : parts_(shape, stride) {
    // A TensorTrait with no layout holds the empty one, on every chip.
    if constexpr (!std::is_same_v<ShapeType, Std::tuple<>>) jumar::layouts::check_chip();
    // The Tensor API also makes layouts of single axes.
    if constexpr (!JUMAR_HAS(tensor_api)) check_tuples();
  }

  JUMAR_INLINE constexpr Layout& layout() { return check_tuples(), *this; }
  JUMAR_INLINE constexpr const Layout& layout() const { return check_tuples(), *this; }

  template <size_t... path>
  JUMAR_INLINE constexpr auto& Get() {
    return jumar::layouts::descend<path...>(parts_);
  }
  template <size_t... path>
  JUMAR_INLINE constexpr auto& Get() const {
    return jumar::layouts::descend<path...>(parts_);
  }
  template <size_t... path>
  JUMAR_INLINE constexpr auto& Shape() {
    return Get<0, path...>();
  }
  template <size_t... path>
  JUMAR_INLINE constexpr auto& Shape() const {
    return Get<0, path...>();
  }
  template <size_t... path>
  JUMAR_INLINE constexpr auto& Stride() {
    return Get<1, path...>();
  }
  template <size_t... path>
  JUMAR_INLINE constexpr auto& Stride() const {
    return Get<1, path...>();
  }
  JUMAR_INLINE constexpr ShapeType& GetShape() { return check_tuples(), Shape(); }
  JUMAR_INLINE constexpr const ShapeType& GetShape() const { return check_tuples(), Shape(); }
  JUMAR_INLINE constexpr StrideType& GetStride() { return check_tuples(), Stride(); }
  JUMAR_INLINE constexpr const StrideType& GetStride() const { return check_tuples(), Stride(); }

  template <size_t... path>
  constexpr auto Rank() const {
    return Std::Int<jumar::layouts::kRank<Std::remove_cvref_t<decltype(Shape<path...>())>>>{};
  }
  template <size_t... path>
  constexpr auto Size() const {
    return jumar::layouts::product(Shape<path...>());
  }
  constexpr auto GetSize() const { return Size(); }
  template <size_t... modes>
  constexpr size_t Capacity() const {
    return jumar::layouts::capacity(jumar::layouts::choose<modes...>(Shape()),
                                    jumar::layouts::choose<modes...>(Stride()));
  }

  template <class CoordType>
  JUMAR_INLINE constexpr auto operator()(const CoordType& coord) const {
    return jumar::layouts::index_of(coord, Shape(), Stride());
  }

 private:
  // Only the basic API's members ask this, since the Tensor API makes layouts of single modes.
  JUMAR_INLINE static constexpr void check_tuples() {
    jumar::listed_if(Std::is_tuple_v<ShapeType> && Std::is_tuple_v<StrideType>,
                     "a `Layout` whose shape or stride is no `Std::tuple`");
  }

  Std::tuple<ShapeType, StrideType> parts_;
};

template <class T>
struct is_layout : Std::false_type {};
template <class... Parts>
struct is_layout<Layout<Parts...>> : Std::true_type {};
template <class T>
inline constexpr bool is_layout_v = is_layout<Std::remove_cvref_t<T>>::value;

template <class ShapeType, class StrideType>
JUMAR_INLINE constexpr auto MakeLayout(const ShapeType& shape, const StrideType& stride) {
  // On the other chips the constructor checks this.
  if constexpr (JUMAR_HAS(tensor_api))
    jumar::listed_if(Std::is_tuple_v<ShapeType> && Std::is_tuple_v<StrideType>,
                     "a `MakeLayout` whose shape or stride is no `Std::tuple`");
  return Layout<ShapeType, StrideType>(shape, stride);
}

// Compact and row-major.
template <class ShapeType>
constexpr auto MakeLayout(const ShapeType& shape) {
  return MakeLayout(shape, jumar::layouts::row_major(shape, Std::Int<1>{}));
}

template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
  return jumar::layouts::index_of(coord, shape, stride);
}
template <class CoordType, class... Parts>
constexpr auto Crd2Idx(const CoordType& coord, const Layout<Parts...>& layout) {
  return layout(coord);
}

}  // namespace AscendC
