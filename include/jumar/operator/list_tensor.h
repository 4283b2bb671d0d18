// A list of tensors, as an operator with a variable number of inputs receives it. In 64-bit words:
//
//   the offset in bytes of the addresses
//   for each tensor: its rank (low half) and its index (high half), then its extents
//   for each tensor: its address
//
// A scalar still has one word for extents; that is inferred, not documented.
#pragma once

#include "jumar/abi/core.h"
#include "jumar/core/tensor.h"

namespace AscendC {

template <class T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* extents) { extents_ = extents; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t axis) const { return extents_[axis]; }
  T* GetDataPtr() const { return data_; }
  GlobalTensor<T> GetDataObj() const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint64_t* extents_ = nullptr;
  uint32_t rank_ = 0, index_ = 0;
  T* data_ = nullptr;
};

class ListTensorDesc {
  static constexpr uint32_t kUnchecked = 0xffffffff;

 public:
  ListTensorDesc() = default;
  ListTensorDesc(void* list, uint32_t bytes = kUnchecked, uint32_t tensors = kUnchecked) {
    Init(list, bytes, tensors);
  }

  void Init(void* list, uint32_t bytes = kUnchecked, uint32_t tensors = kUnchecked) {
    words_ = static_cast<const uint64_t*>(list);
    addresses_ = words_ + words_[0] / sizeof(uint64_t);
    size_ = 0;
    for (const uint64_t* entry = words_ + 1; entry < addresses_; entry = After(entry)) ++size_;
    if (tensors != kUnchecked && tensors != size_)
      Complain("the list holds %lu tensors, not %lu", size_, tensors);
    const uint64_t used = words_[0] + size_ * sizeof(uint64_t);
    if (bytes != kUnchecked && bytes < used)
      Complain("the list takes %lu bytes, more than its length of %lu", used, bytes);
  }

  uint32_t GetSize() const { return size_; }

  template <class T>
  T* GetDataPtr(uint32_t index) const {
    return Has(index) ? reinterpret_cast<T*>(addresses_[index]) : nullptr;
  }

  template <class T>
  void GetDesc(TensorDesc<T>& description, uint32_t index) const {
    if (!Has(index)) return;
    const uint64_t* entry = words_ + 1;
    for (uint32_t skipped = 0; skipped < index; ++skipped) entry = After(entry);
    description.rank_ = static_cast<uint32_t>(*entry);
    description.index_ = static_cast<uint32_t>(*entry >> 32);
    description.data_ = GetDataPtr<T>(index);
    if (description.extents_ == nullptr)
      return Complain("`GetDesc` has nowhere to put the %lu extents of tensor %lu: call `SetShapeAddr` first",
                      description.rank_, index);
    for (uint32_t axis = 0; axis < description.rank_; ++axis) description.extents_[axis] = entry[1 + axis];
  }

 private:
  static const uint64_t* After(const uint64_t* entry) {
    const auto rank = static_cast<uint32_t>(*entry);
    return entry + 1 + (rank == 0 ? 1 : rank);
  }
  static void Complain(const char* format, unsigned long first, unsigned long second) {
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Error, format, first, second);
  }
  bool Has(uint32_t index) const {
    if (index >= size_) Complain("there is no tensor %lu in a list of %lu", index, size_);
    return index < size_;
  }

  const uint64_t* words_ = nullptr;
  const uint64_t* addresses_ = nullptr;
  uint32_t size_ = 0;
};

}  // namespace AscendC
