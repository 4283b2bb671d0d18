// A tensor is a pointer that knows its buffer, and a layout.
#pragma once

#include "jumar/abi/core.h"
#include "jumar/abi/tensor.h"
#include "jumar/tensor/frames.h"

namespace jumar::tensors {

template <Space where>
struct In {
  static constexpr Space space = where;
};

// Qualifiers such as __cbuf__ leave no trace in a type here, so a bare pointer's buffer is found from its
// address when the tensor is used.
struct Anywhere {};

}  // namespace jumar::tensors

namespace AscendC {
template <class T>
class GlobalTensor;
template <class T>
class LocalTensor;
}  // namespace AscendC

namespace AscendC::Te {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;

enum class CacheMode : uint8_t {
  CACHE_MODE_NORMAL = 0,
  CACHE_MODE_DISABLE = 4,
  CACHE_MODE_LAST,
  CACHE_MODE_PERSISTENT
};

struct Location {
  using GM = jumar::tensors::In<jumar::Space::GM>;
  using UB = jumar::tensors::In<jumar::Space::UB>;
  using L1 = jumar::tensors::In<jumar::Space::L1>;
  using L0A = jumar::tensors::In<jumar::Space::L0A>;
  using L0B = jumar::tensors::In<jumar::Space::L0B>;
  using L0C = jumar::tensors::In<jumar::Space::L0C>;
  using L0ScaleA = jumar::tensors::In<jumar::Space::L0AMx>;
  using L0ScaleB = jumar::tensors::In<jumar::Space::L0BMx>;
  using BIAS = jumar::tensors::In<jumar::Space::BT>;
  using FIXBUF = jumar::tensors::In<jumar::Space::FB>;
};

// In the cube's buffers, which no scalar instruction reads, it may hold a plain offset.
template <class Where, class Pointer>
class HardwareMemPtr {
 public:
  using location = Where;
  using elementType = Std::remove_pointer_t<Pointer>;

  JUMAR_INLINE constexpr HardwareMemPtr(Pointer pointer = nullptr) : pointer_(pointer) {}
  JUMAR_INLINE constexpr Pointer Get() const { return pointer_; }

  // Four-bit values count one by one.
  JUMAR_INLINE HardwareMemPtr operator+(int64_t elements) const {
    const int64_t bytes = elements * int64_t{jumar::bits_of_type<elementType>} / 8;
    return reinterpret_cast<Pointer>(reinterpret_cast<uintptr_t>(pointer_) + bytes);
  }
  JUMAR_INLINE elementType& operator*() const { return *pointer_; }
  JUMAR_INLINE elementType& operator[](int64_t index) const { return *(*this + index); }

 private:
  Pointer pointer_;
};

// From an address in bytes.
template <class Where, class T, class Address>
JUMAR_INLINE auto MakeMemPtr(Address address) {
  const auto bytes = (uint64_t)address;  // an integer or a pointer
  if constexpr (Std::is_same_v<Where, Location::UB>) {
    return HardwareMemPtr<Where, T*>(static_cast<T*>(jumar::abi::on_chip_address(Where::space, bytes)));
  } else {
    return HardwareMemPtr<Where, T*>(reinterpret_cast<T*>(bytes));
  }
}

template <class Where = jumar::tensors::Anywhere, int&... deduced_only, class T>
JUMAR_INLINE constexpr auto MakeMemPtr(T* pointer) {
  return HardwareMemPtr<Where, T*>(pointer);
}

template <class Where = void, int&... deduced_only, class Old, class Pointer>
JUMAR_INLINE constexpr auto MakeMemPtr(HardwareMemPtr<Old, Pointer> pointer) {
  return HardwareMemPtr<Std::conditional_t<Std::is_void_v<Where>, Old, Where>, Pointer>(pointer.Get());
}

template <class Iterator>
class ViewEngine {
 public:
  using iterator = Iterator;
  using elementType = typename Iterator::elementType;
  using valueType = Std::remove_cv_t<elementType>;
  using reference = elementType&;

  JUMAR_INLINE constexpr ViewEngine(iterator begin = {}, CacheMode mode = {}) : begin_(begin), mode_(mode) {}
  JUMAR_INLINE constexpr const iterator& Begin() const { return begin_; }
  JUMAR_INLINE constexpr iterator& Begin() { return begin_; }
  JUMAR_INLINE constexpr uint8_t GetCacheMode() const { return static_cast<uint8_t>(mode_); }
  JUMAR_INLINE constexpr void SetCacheMode(CacheMode mode) { mode_ = mode; }
  JUMAR_INLINE ViewEngine operator+(int64_t elements) const { return {begin_ + elements, mode_}; }

 private:
  iterator begin_;
  CacheMode mode_;
};

template <class EngineType, class LayoutType>
struct TensorAttribute {};

}  // namespace AscendC::Te

namespace jumar::tensors {

namespace Te = AscendC::Te;

template <class Engine, class Layout>
JUMAR_INLINE constexpr auto tensor_of(const Engine& engine, const Layout& layout) {
  using Attribute = Te::TensorAttribute<Engine, Layout>;
  if constexpr (AscendC::Std::is_one_of_v<typename Engine::iterator::location, In<Space::GM>, Anywhere>) {
    return AscendC::GlobalTensor<Attribute>(engine, layout);
  } else {
    return AscendC::LocalTensor<Attribute>(engine, layout);
  }
}

}  // namespace jumar::tensors

namespace AscendC {
namespace Te {

template <class Attribute>
class BaseTensor;

template <class EngineType, class LayoutType>
class BaseTensor<TensorAttribute<EngineType, LayoutType>> {
 public:
  using iterator = typename EngineType::iterator;
  using valueType = typename EngineType::valueType;
  using elementType = typename EngineType::elementType;
  using reference = typename EngineType::reference;
  using engineType = EngineType;
  using layoutType = LayoutType;
  static constexpr int rank = LayoutType::rank;

  constexpr BaseTensor() = default;
  JUMAR_INLINE constexpr BaseTensor(const EngineType& engine, const LayoutType& layout)
      : engine_(engine), layout_(layout) {}

  constexpr const BaseTensor& Tensor() const { return *this; }
  JUMAR_INLINE constexpr const EngineType& Engine() const { return engine_; }
  JUMAR_INLINE constexpr EngineType& Engine() { return engine_; }
  JUMAR_INLINE constexpr const LayoutType& Layout() const { return layout_; }
  JUMAR_INLINE constexpr const iterator& Data() const { return engine_.Begin(); }
  JUMAR_INLINE constexpr iterator& Data() { return engine_.Begin(); }
  JUMAR_INLINE constexpr auto& Shape() const { return layout_.Shape(); }
  JUMAR_INLINE constexpr auto& Stride() const { return layout_.Stride(); }
  constexpr auto Size() const { return layout_.Size(); }
  constexpr auto Capacity() const { return layout_.Capacity(); }

  template <class CoordType>
  JUMAR_INLINE reference operator[](const CoordType& coord) const {
    return Data()[layout_(coord)];
  }

  // `part` is a shape, or a layout whose shape counts.
  template <class CoordType, class Part>
  JUMAR_INLINE auto Slice(const CoordType& coord, const Part& part) const {
    if constexpr (is_layout_v<Part>) {
      return Slice(coord, part.Shape());
    } else {
      const auto shape = jumar::layouts::cut(Shape(), coord, part);
      return jumar::tensors::tensor_of(engine_ + layout_(coord),
                                       jumar::layouts::like(layout_, shape, Stride()));
    }
  }

  // Everything from a coordinate on.
  template <class CoordType>
  JUMAR_INLINE auto operator()(const CoordType& coord) const {
    return Slice(coord, Shape());
  }
  template <class First, class Second, class... Rest>
  JUMAR_INLINE auto operator()(const First& first, const Second& second, const Rest&... rest) const {
    return Slice(MakeCoord(first, second, rest...), Shape());
  }

 private:
  EngineType engine_;
  LayoutType layout_;
};

}  // namespace Te

template <class EngineType, class LayoutType>
class GlobalTensor<Te::TensorAttribute<EngineType, LayoutType>>
    : public Te::BaseTensor<Te::TensorAttribute<EngineType, LayoutType>> {
 public:
  using GlobalTensor::BaseTensor::BaseTensor;
  constexpr void SetL2CacheHint(Te::CacheMode mode) { this->Engine().SetCacheMode(mode); }
};

template <class EngineType, class LayoutType>
class LocalTensor<Te::TensorAttribute<EngineType, LayoutType>>
    : public Te::BaseTensor<Te::TensorAttribute<EngineType, LayoutType>> {
 public:
  using LocalTensor::BaseTensor::BaseTensor;
};

}  // namespace AscendC

namespace AscendC::Te {

template <class T, class = void>
inline constexpr bool IsAttrTensorV = false;
template <class T>
inline constexpr bool IsAttrTensorV<T, std::void_t<typename Std::remove_cvref_t<T>::engineType>> = true;

template <class Tensor, class Pattern>
inline constexpr bool IsSatisfiedPtnFormatV =
    Std::is_same_v<GetLayoutPattern<typename Std::remove_cvref_t<Tensor>::layoutType>, Pattern>;

// From a layout, a shape, or a shape and a stride.
template <class Iterator, class First, class... Rest>
JUMAR_INLINE constexpr auto MakeTensor(const Iterator& begin, const First& first, const Rest&... rest) {
  if constexpr (is_layout_v<First>) {
    return jumar::tensors::tensor_of(ViewEngine<Iterator>(begin), first);
  } else {
    return MakeTensor(begin, MakeLayout(first, rest...));
  }
}

template <class Iterator, class First, class... Rest>
JUMAR_INLINE constexpr auto MakeTensor(const ViewEngine<Iterator>& engine, const First& first,
                                       const Rest&... rest) {
  auto tensor = MakeTensor(engine.Begin(), first, rest...);
  tensor.Engine() = engine;
  return tensor;
}

template <class Attribute, class CoordType, class Part>
JUMAR_INLINE auto Slice(const BaseTensor<Attribute>& tensor, const CoordType& coord, const Part& part) {
  return tensor.Slice(coord, part);
}

template <size_t... modes, class Attribute>
JUMAR_INLINE auto Squeeze(const BaseTensor<Attribute>& tensor) {
  return jumar::tensors::tensor_of(tensor.Engine(), Squeeze<modes...>(tensor.Layout()));
}

}  // namespace AscendC::Te
