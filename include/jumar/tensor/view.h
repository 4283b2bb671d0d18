// Turns a tensor's type into the plain numbers that the library takes, and binds an atom to its parameters.
#pragma once

#include "jumar/tensor/tensor.h"

namespace jumar::tensors {

namespace Std = AscendC::Std;

template <class Shape, class Stride>
JUMAR_INLINE abi::TensorAxis axis_of(const Shape& shape, const Stride& stride) {
  if constexpr (Std::is_tuple_v<Shape>) {
    static_assert(layouts::kRank<Shape> == 2 && layouts::kDepth<Shape> == 1,
                  "a matrix's modes have one or two levels");
    return {static_cast<int64_t>(Std::get<0>(shape)), static_cast<int64_t>(Std::get<1>(shape)),
            static_cast<int64_t>(Std::get<0>(stride)), static_cast<int64_t>(Std::get<1>(stride))};
  } else {
    return {1, static_cast<int64_t>(shape), 0, static_cast<int64_t>(stride)};
  }
}

// A shape is (elements), (rows, columns) or (batch, (rows, columns)).
template <class Shape, class Stride>
JUMAR_INLINE void describe(abi::TensorView& view, const Shape& shape, const Stride& stride) {
  constexpr size_t rank = layouts::kRank<Shape>;
  static_assert(rank == 1 || rank == 2,
                "Copy and Mmad take a matrix or one batch of them: Squeeze the other modes");
  const auto& first = Std::get<0>(shape);
  const auto& last = Std::get<rank - 1>(shape);
  if constexpr (rank == 1) {
    view.rows = {1, 1, 0, 0};
    view.columns = axis_of(first, Std::get<0>(stride));
  } else if constexpr (!Std::is_tuple_v<decltype(first)> && Std::is_tuple_v<decltype(last)>) {
    view.batch = static_cast<int64_t>(first);
    view.batch_stride = static_cast<int64_t>(Std::get<0>(stride));
    describe(view, last, Std::get<1>(stride));
  } else {
    view.rows = axis_of(first, Std::get<0>(stride));
    view.columns = axis_of(last, Std::get<1>(stride));
  }
}

// A bare pointer that is only an offset is taken to lie in `expected`.
template <class Tensor>
JUMAR_INLINE abi::TensorView view_of(const Tensor& tensor, [[maybe_unused]] Space expected) {
  using Where = typename Tensor::iterator::location;
  using T = typename Tensor::valueType;
  abi::TensorView view;
  view.address = reinterpret_cast<uintptr_t>(tensor.Data().Get());
  if constexpr (std::is_same_v<Where, Anywhere>) {
    view.space = abi::space_of(tensor.Data().Get(), expected);
  } else {
    view.space = Where::space;
  }
  view.type = data_type_of<T>;
  view.element_bits = bits_of_type<T>;
  view.bypass_l2 = tensor.Engine().GetCacheMode() == static_cast<uint8_t>(Te::CacheMode::CACHE_MODE_DISABLE);
  view.batch = 1;
  view.batch_stride = 0;
  describe(view, tensor.Shape(), tensor.Stride());
  return view;
}

// The static settings of an operation, in the form that users write their own in.
template <class Settings>
struct DefaultTrait {
  using TraitType = Settings;
  static constexpr Settings value{};
};

// The traits of an atom after `with`: the parameters follow the operands in every call.
template <class Traits, class Parameters>
struct Bound {
  Parameters parameters;

  template <class... Operands>
  JUMAR_INLINE void Call(const Operands&... operands) const {
    Traits{}.Call(operands..., parameters);
  }
};

}  // namespace jumar::tensors
