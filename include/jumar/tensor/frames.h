// The standard layouts of a matrix. A pattern makes the shape and stride from the rows, the columns and C0,
// the elements in a fractal's 32-byte row. Every extent that is not fixed by the pattern is an int64_t, so
// one layout type serves all of a kernel's tiles.
#pragma once

#include "jumar/numbers/numbers.h"
#include "jumar/tensor/layout.h"

namespace jumar::layouts {

// The element type of a tensor, or T itself.
template <class T, class = void>
struct ElementOf : std::remove_cv<T> {};
template <class T>
struct ElementOf<T, std::void_t<typename T::elementType>> : std::remove_cv<typename T::elementType> {};

template <size_t n>
using Int = Std::Int<n>;

template <size_t n>
JUMAR_INLINE constexpr int64_t groups(int64_t count) {
  return (count + int64_t{n} - 1) / int64_t{n};
}

// One mode of two levels: (inner, outer) extents, or their strides.
template <size_t inner, class Outer>
JUMAR_INLINE constexpr auto mode(Outer outer) {
  return Std::tuple<Int<inner>, Outer>(Int<inner>{}, outer);
}

template <class RowShape, class ColumnShape, class RowStride, class ColumnStride>
JUMAR_INLINE constexpr auto matrix(RowShape rows, ColumnShape columns, RowStride row_stride,
                                   ColumnStride column_stride) {
  return AscendC::MakeLayout(Std::make_tuple(rows, columns), Std::make_tuple(row_stride, column_stride));
}

struct Nz {
  static constexpr size_t kDefaultC0 = 16;
  template <size_t c0>
  JUMAR_INLINE static constexpr auto make(int64_t rows, int64_t columns) {
    return matrix(mode<16>(groups<16>(rows)), mode<c0>(groups<c0>(columns)), mode<c0>(Int<16 * c0>{}),
                  mode<1>(groups<16>(rows) * int64_t{16 * c0}));
  }
};

struct Zz {
  static constexpr size_t kDefaultC0 = 16;
  template <size_t c0>
  JUMAR_INLINE static constexpr auto make(int64_t rows, int64_t columns) {
    return matrix(mode<16>(groups<16>(rows)), mode<c0>(groups<c0>(columns)),
                  mode<c0>(groups<c0>(columns) * int64_t{16 * c0}), mode<1>(Int<16 * c0>{}));
  }
};

struct RowMajor {
  static constexpr size_t kDefaultC0 = 1;
  template <size_t>
  JUMAR_INLINE static constexpr auto make(int64_t rows, int64_t columns) {
    return matrix(rows, columns, columns, Int<1>{});
  }
};

// The same, in two levels like the fractal layouts.
struct NestedRowMajor {
  static constexpr size_t kDefaultC0 = 1;
  template <size_t>
  JUMAR_INLINE static constexpr auto make(int64_t rows, int64_t columns) {
    return matrix(mode<1>(rows), mode<1>(columns), mode<0>(columns), mode<0>(Int<1>{}));
  }
};

// Column-major in pairs of columns, as the scales of a transposed MX matrix are.
struct PairedColumns {
  static constexpr size_t kDefaultC0 = 2;
  template <size_t>
  JUMAR_INLINE static constexpr auto make(int64_t rows, int64_t columns) {
    return matrix(mode<1>(rows), mode<2>(groups<2>(columns)), mode<0>(Int<2>{}), mode<1>(2 * rows));
  }
};

template <class Pattern, size_t default_c0 = Pattern::kDefaultC0>
struct Transposed {
  static constexpr size_t kDefaultC0 = default_c0;
  template <size_t c0>
  JUMAR_INLINE static constexpr auto make(int64_t rows, int64_t columns) {
    const auto other = Pattern::template make<c0>(columns, rows);
    return matrix(other.template Shape<1>(), other.template Shape<0>(), other.template Stride<1>(),
                  other.template Stride<0>());
  }
};

// A trait, a constant or an element type may give C0.
template <class Trait, class = void>
inline constexpr size_t kC0 = 256 / bits_of_type<Trait>;
template <class Trait>
inline constexpr size_t kC0<Trait, std::void_t<decltype(Trait::C0_ELEMENT)>> = Trait::C0_ELEMENT;
template <class T, T c0>
inline constexpr size_t kC0<Std::integral_constant<T, c0>> = c0;

template <class Trait, class = void>
inline constexpr bool kGivesC0 = data_type_of<std::remove_cv_t<Trait>> != DataType::Opaque;
template <class Trait>
inline constexpr bool kGivesC0<Trait, std::void_t<decltype(Trait::C0_ELEMENT)>> = true;
template <class T, T c0>
inline constexpr bool kGivesC0<Std::integral_constant<T, c0>> = true;

}  // namespace jumar::layouts

namespace AscendC::Te {

struct NZLayoutPtn : jumar::layouts::Nz {};
struct ZNLayoutPtn : jumar::layouts::Transposed<NZLayoutPtn> {};
struct ZZLayoutPtn : jumar::layouts::Zz {};
struct NNLayoutPtn : jumar::layouts::Transposed<ZZLayoutPtn, 2> {};
struct NDLayoutPtn : jumar::layouts::RowMajor {};
struct DNLayoutPtn : jumar::layouts::Transposed<NDLayoutPtn> {};
struct NDExtLayoutPtn : jumar::layouts::NestedRowMajor {};
struct DNExtLayoutPtn : jumar::layouts::Transposed<NDExtLayoutPtn> {};
struct ScaleANDLayoutPtn : jumar::layouts::NestedRowMajor {};
struct ScaleBDNLayoutPtn : jumar::layouts::Transposed<ScaleANDLayoutPtn> {};
struct ScaleADNLayoutPtn : jumar::layouts::PairedColumns {};
struct ScaleBNDLayoutPtn : jumar::layouts::Transposed<ScaleADNLayoutPtn> {};

// 32, but 64 for the types that pack two values in a byte.
template <class T = uint8_t>
inline constexpr size_t C0_SIZE =
    jumar::bits_of_type<typename jumar::layouts::ElementOf<T>::type> == 4 ? 64 : 32;
template <class T>
inline constexpr size_t C0_ELEMENT = 256 / jumar::bits_of_type<typename jumar::layouts::ElementOf<T>::type>;
inline constexpr size_t MX_SCALE_K0 = 2;

}  // namespace AscendC::Te

namespace jumar::layouts {

template <size_t c0>
struct Trait {
  static constexpr Int<c0> C0_ELEMENT{};
};

// A layout that names no pattern has one if its constant strides show it.
template <class Layout>
struct PatternOf {
  using type = Std::ignore_t;
};
template <class Shape, class Stride, class Pattern, class Trait>
struct PatternOf<AscendC::Layout<Shape, Stride, Std::tuple<Pattern, Trait>>> {
  using type = Pattern;
};
template <class Shape, class Row, class Column>
struct PatternOf<AscendC::Layout<Shape, Std::tuple<Row, Column>>> {
  template <class Stride>
  static constexpr bool kUnit = std::is_same_v<Stride, Int<1>>;
  using type = std::conditional_t<kUnit<Column>, AscendC::Te::NDLayoutPtn,
                                  std::conditional_t<kUnit<Row>, AscendC::Te::DNLayoutPtn, Std::ignore_t>>;
};
template <class Shape, size_t row, class OuterRow, size_t column, class OuterColumn>
struct PatternOf<AscendC::Layout<
    Shape, Std::tuple<Std::tuple<Int<row>, OuterRow>, Std::tuple<Int<column>, OuterColumn>>>> {
  template <class Stride, size_t value, class Pattern, class Otherwise>
  using If = std::conditional_t<std::is_same_v<Stride, Int<value>>, Pattern, Otherwise>;
  using Plain = If<OuterColumn, 1, AscendC::Te::NDExtLayoutPtn,
                   If<OuterRow, 1, AscendC::Te::DNExtLayoutPtn, Std::ignore_t>>;
  using RowsInside = If<OuterRow, 16 * row, AscendC::Te::NZLayoutPtn,
                        If<OuterColumn, 16 * row, AscendC::Te::ZZLayoutPtn, Std::ignore_t>>;
  using ColumnsInside = If<OuterColumn, 16 * column, AscendC::Te::ZNLayoutPtn,
                           If<OuterRow, 16 * column, AscendC::Te::NNLayoutPtn, Std::ignore_t>>;
  using type = std::conditional_t<row == 0 && column == 0, Plain,
                                  std::conditional_t<column == 1, RowsInside, ColumnsInside>>;
};

}  // namespace jumar::layouts

namespace AscendC::Te {

template <class T, class C0>
using LayoutTrait = jumar::layouts::Trait<C0::value>;
template <class T = uint16_t>
using LayoutTraitDefault = jumar::layouts::Trait<C0_ELEMENT<T>>;

template <class LayoutType>
using GetLayoutPattern = typename jumar::layouts::PatternOf<Std::remove_cvref_t<LayoutType>>::type;

template <class Pattern, class Trait, class ShapeType, class StrideType>
JUMAR_INLINE constexpr auto MakePatternLayout(const ShapeType& shape, const StrideType& stride) {
  jumar::listed_if(Std::is_tuple_v<ShapeType> && Std::is_tuple_v<StrideType>,
                   "a `MakePatternLayout` whose shape or stride is no `Std::tuple`");
  jumar::listed_if(std::is_class_v<Pattern>, "a `MakePatternLayout` with no layout pattern");
  return Layout<ShapeType, StrideType, Std::tuple<Pattern, Trait>>(shape, stride);
}

template <class Pattern, size_t c0 = Pattern::kDefaultC0>
JUMAR_INLINE constexpr auto MakeFrameLayout(int64_t rows, int64_t columns) {
  jumar::layouts::make_checked("MakeFrameLayout", rows, columns);
  const auto one = Pattern::template make<c0>(rows, columns);
  return MakePatternLayout<Pattern, jumar::layouts::Trait<c0>>(one.Shape(), one.Stride());
}

// Matrices that follow each other with no gap.
template <class Pattern, size_t c0 = Pattern::kDefaultC0>
JUMAR_INLINE constexpr auto MakeFrameLayout(int64_t batch, int64_t rows, int64_t columns) {
  jumar::layouts::make_checked("MakeFrameLayout", rows, columns);
  const auto one = Pattern::template make<c0>(rows, columns);
  return MakePatternLayout<Pattern, jumar::layouts::Trait<c0>>(
      MakeShape(batch, one.Shape()), MakeStride(static_cast<int64_t>(one.Size()), one.Stride()));
}

template <class Pattern, class Trait, class... Extents>
JUMAR_INLINE constexpr auto MakeFrameLayout(Extents... extents) {
  jumar::listed_if(jumar::layouts::kGivesC0<Trait>,
                   "a `MakeFrameLayout` whose trait is no constant, element type or type with `C0_ELEMENT`");
  return MakeFrameLayout<Pattern, jumar::layouts::kC0<Trait>>(static_cast<int64_t>(extents)...);
}

template <class Pattern, class Trait = Std::Int<Pattern::kDefaultC0>>
struct FrameLayoutFormat {
  template <class... Extents>
  JUMAR_INLINE constexpr auto operator()(Extents... extents) const {
    return MakeFrameLayout<Pattern, Trait>(extents...);
  }
};

}  // namespace AscendC::Te
