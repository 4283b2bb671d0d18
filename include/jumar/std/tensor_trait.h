// TensorTrait: a tensor's element type, position and layout, as one type argument.
#pragma once

#include "jumar/core/types.h"
#include "jumar/std/layout.h"

namespace AscendC {

template <class T, TPosition position = TPosition::GM, class LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
 public:
  using LiteType = T;
  using LiteLayoutType = LayoutType;
  static constexpr TPosition tPos = position;

  constexpr TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}

  constexpr LayoutType& GetLayout() { return layout_; }
  constexpr const LayoutType& GetLayout() const { return layout_; }
  constexpr void SetLayout(const LayoutType& layout) { layout_ = layout; }
  constexpr auto& GetShape() const { return layout_.GetShape(); }
  constexpr auto& GetStride() const { return layout_.GetStride(); }

 private:
  LayoutType layout_;
};

template <class T, TPosition position, class LayoutType>
JUMAR_INLINE constexpr auto MakeTensorTrait(const LayoutType& layout) {
  // The page leaves out the floats of 8 and 4 bits too, but the vendor's Matmul templates pass them.
  using jumar::DataType;
  constexpr DataType kType = jumar::data_type_of<std::remove_cv_t<T>>;
  jumar::listed_if(kType != DataType::Opaque && kType != DataType::Bool && kType != DataType::Double &&
                       kType != DataType::Complex32 && kType != DataType::Complex64,
                   "`MakeTensorTrait` of this type");
  return TensorTrait<T, position, LayoutType>(layout);
}

template <class T>
struct is_tensorTrait : Std::false_type {};
template <class T, TPosition position, class LayoutType>
struct is_tensorTrait<TensorTrait<T, position, LayoutType>> : Std::true_type {};

}  // namespace AscendC
