// What an operator's host code learns of its tensors and attributes, and where it puts the tiling.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <new>

#include "jumar/numbers/multiples.h"
#include "jumar/operator/graph.h"

namespace jumar::operators {

// A Float attribute. An aclnn layer that is written by hand may pass a double, and its tiling then reads one.
struct Real {
  float narrow;
  double wide;
};

// The vendor's form of a list with a capacity: one array of bytes, which starts with the object.
template <class List>
std::unique_ptr<uint8_t[]> make_list(size_t capacity, size_t element_bytes) {
  std::unique_ptr<uint8_t[]> bytes(new uint8_t[sizeof(List) + capacity * element_bytes]());
  new (bytes.get()) List(capacity, bytes.get() + sizeof(List));
  return bytes;
}

template <class List>
std::shared_ptr<List> share(std::unique_ptr<uint8_t[]> bytes) {
  const std::shared_ptr<uint8_t[]> owner(std::move(bytes));
  return {owner, reinterpret_cast<List*>(owner.get())};
}

}  // namespace jumar::operators

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(std::initializer_list<int64_t> extents) {
    for (const int64_t extent : extents) AppendDim(extent);
  }

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = std::min(rank, kMaxDimNum); }
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }

  int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? extents_[axis] : kInvalidDimValue; }
  void SetDim(size_t axis, int64_t extent) {
    if (axis >= kMaxDimNum) return;
    extents_[axis] = extent;
    rank_ = std::max(rank_, axis + 1);
  }
  Shape& AppendDim(int64_t extent) {
    SetDim(rank_, extent);
    return *this;
  }
  const int64_t& operator[](size_t axis) const { return extents_.at(axis); }
  int64_t& operator[](size_t axis) { return extents_.at(axis); }

  int64_t GetShapeSize() const {
    int64_t elements = 1;
    for (size_t axis = 0; axis < rank_; ++axis) elements *= extents_[axis];
    return elements;
  }

  bool operator==(const Shape& other) const {
    return std::equal(extents_.begin(), extents_.begin() + rank_, other.extents_.begin(),
                      other.extents_.begin() + other.rank_);
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  std::array<int64_t, kMaxDimNum> extents_{};
};

// In elements, for each axis of a view.
class Stride : public Shape {
 public:
  using Shape::Shape;

  int64_t GetStride(size_t axis) const { return GetDim(axis); }
  void SetStride(size_t axis, int64_t step) { SetDim(axis, step); }
  Stride& AppendStride(int64_t step) {
    AppendDim(step);
    return *this;
  }
};

// The shape that the user gave, and the shape in memory. They differ for fractal formats.
class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const Shape& origin, const Shape& storage) : origin_(origin), storage_(storage) {}

  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }

  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_, storage_;
};

// Jumar's tensors have no expanded dimensions.
struct ExpandDimsType {};

class CompileTimeTensorDesc {
 public:
  CompileTimeTensorDesc(ge::DataType type = ge::DT_UNDEFINED, ge::Format format = ge::FORMAT_ND)
      : CompileTimeTensorDesc(type, format, format == ge::FORMAT_FRACTAL_NZ ? ge::FORMAT_ND : format) {}
  CompileTimeTensorDesc(ge::DataType type, ge::Format format, ge::Format origin)
      : type_(type), format_(format), origin_(origin) {}
  CompileTimeTensorDesc(ge::Format origin, ge::Format format, const ExpandDimsType&)
      : CompileTimeTensorDesc(ge::DT_UNDEFINED, format, origin) {}

  ge::DataType GetDataType() const { return type_; }
  void SetDataType(ge::DataType type) { type_ = type; }
  ge::Format GetStorageFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return origin_; }
  void SetStorageFormat(ge::Format format) { format_ = format; }
  void SetOriginFormat(ge::Format format) { origin_ = format; }
  const CompileTimeTensorDesc& GetFormat() const { return *this; }

 private:
  ge::DataType type_;
  ge::Format format_, origin_;
};
using StorageFormat = CompileTimeTensorDesc;

enum TensorPlacement { kOnDeviceHbm, kOnHost };
enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

struct TensorPlacementUtils {
  static bool IsOnHost(TensorPlacement placement) { return placement == kOnHost; }
  static bool IsOnDevice(TensorPlacement placement) { return placement == kOnDeviceHbm; }
};

struct TensorData {
  explicit TensorData(const void* address = nullptr) : address(address) {}

  const void* address;
};

// It holds values only if the operator declares that it depends on them.
class Tensor : public CompileTimeTensorDesc {
 public:
  Tensor() = default;
  Tensor(const StorageShape& shape, const CompileTimeTensorDesc& description, std::vector<char> values = {})
      : CompileTimeTensorDesc(description), shape_(shape), values_(std::move(values)) {}
  Tensor(const StorageShape& shape, const StorageFormat& format, ge::DataType type) : Tensor(shape, format) {
    SetDataType(type);
  }
  Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement, ge::DataType type,
         const void* values)
      : CompileTimeTensorDesc(type, format.GetStorageFormat(), format.GetOriginFormat()),
        shape_(shape),
        borrowed_(values) {}

  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
  Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }
  TensorPlacement GetPlacement() const { return GetAddr() ? kOnHost : kOnDeviceHbm; }
  const void* GetAddr() const { return values_.empty() ? borrowed_ : values_.data(); }
  void SetData(TensorData data) { values_.clear(), borrowed_ = data.address; }
  template <class T>
  const T* GetData() const {
    return static_cast<const T*>(GetAddr());
  }
  // It has no axes unless the tensor is a view that is not contiguous.
  const Stride& GetStride() const { return stride_; }
  Stride& MutableStride() { return stride_; }

 private:
  StorageShape shape_;
  Stride stride_;
  std::vector<char> values_;
  const void* borrowed_ = nullptr;
};
class TensorV2 : public Tensor {
 public:
  using Tensor::Tensor;
};

// A list attribute, or the sizes of the workspaces.
class ContinuousVector {
 public:
  ContinuousVector(size_t capacity, void* elements) : elements_(elements), capacity_(capacity) {}
  template <class T>
  static std::unique_ptr<uint8_t[]> Create(size_t capacity) {
    return jumar::operators::make_list<ContinuousVector>(capacity, sizeof(T));
  }

  size_t GetSize() const { return size_; }
  size_t GetCapacity() const { return capacity_; }
  ge::graphStatus SetSize(size_t size) {
    if (size <= capacity_) size_ = size;
    return size <= capacity_ ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
  }
  const void* GetData() const { return elements_; }
  void* MutableData() { return elements_; }

 private:
  void* elements_;
  size_t capacity_, size_ = 0;
};

class ContinuousVectorVector {
 public:
  size_t GetSize() const { return lists_.size(); }
  const ContinuousVector* Get(size_t index) const {
    return index < lists_.size() ? lists_[index].get() : nullptr;
  }

 private:
  friend class RuntimeAttrs;

  std::vector<std::shared_ptr<ContinuousVector>> lists_;
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

class RuntimeAttrs {
 public:
  void append(int64_t value) { keep(value); }
  void append(double value) { keep(jumar::operators::Real{static_cast<float>(value), value}); }
  // Tilings read these through wider pointers too.
  void append(bool value) { keep(int64_t{value}); }
  void append(const std::string& value) {
    const auto text = std::make_shared<std::string>(value);
    values_.emplace_back(text, text->data());
  }
  template <class T>
  void append(const std::vector<T>& values) {
    values_.push_back(list_of(values));
  }
  // The texts lie one after another, each with its terminator.
  void append(const std::vector<std::string>& values) {
    std::vector<char> texts;
    for (const std::string& value : values)
      texts.insert(texts.end(), value.c_str(), value.c_str() + value.size() + 1);
    const std::shared_ptr<ContinuousVector> list = list_of(texts);
    list->SetSize(values.size());
    values_.push_back(list);
  }
  void append(const std::vector<std::vector<int64_t>>& values) {
    ContinuousVectorVector lists;
    for (const std::vector<int64_t>& list : values) lists.lists_.push_back(list_of(list));
    keep(lists);
  }

  size_t GetAttrNum() const { return values_.size(); }
  template <class T>
  const T* GetAttrPointer(size_t index) const {
    if (index >= values_.size()) return nullptr;
    if constexpr (std::is_same_v<T, double>)
      return &static_cast<const jumar::operators::Real*>(values_[index].get())->wide;
    return static_cast<const T*>(values_[index].get());
  }
  auto GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  auto GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  auto GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  auto GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  auto GetListInt(size_t index) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(index); }
  auto GetListFloat(size_t index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }
  auto GetListListInt(size_t index) const { return GetAttrPointer<ContinuousVectorVector>(index); }

 private:
  template <class T>
  void keep(const T& value) {
    values_.push_back(std::make_shared<T>(value));
  }
  template <class T>
  static std::shared_ptr<ContinuousVector> list_of(const std::vector<T>& values) {
    auto list = jumar::operators::share<ContinuousVector>(ContinuousVector::Create<T>(values.size()));
    std::copy(values.begin(), values.end(), static_cast<T*>(list->MutableData()));
    list->SetSize(values.size());
    return list;
  }

  std::vector<std::shared_ptr<void>> values_;
};

class alignas(16) TilingData {
 public:
  TilingData(size_t capacity, void* bytes) : bytes_(static_cast<char*>(bytes)), capacity_(capacity) {}
  static std::unique_ptr<uint8_t[]> CreateCap(size_t capacity) {
    return jumar::operators::make_list<TilingData>(capacity, 1);
  }

  size_t GetCapacity() const { return capacity_; }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t bytes) { size_ = bytes; }
  void* GetData() { return bytes_; }
  const void* GetData() const { return bytes_; }

  template <class T>
  ge::graphStatus Append(const T* values, size_t count) {
    if (size_ + count * sizeof(T) > GetCapacity()) return ge::GRAPH_FAILED;
    std::memcpy(bytes_ + size_, values, count * sizeof(T));
    size_ += count * sizeof(T);
    return ge::GRAPH_SUCCESS;
  }
  template <class T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

 private:
  char* bytes_;
  size_t capacity_, size_ = 0;
};

}  // namespace gert
