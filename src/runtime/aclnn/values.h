// What aclnn's handles stand for. Use these with the device locked.
#pragma once

#include <any>

#include "aclnn/acl_meta.h"
#include "opdev/op_errno.h"
#include "runtime/operator/call.h"

namespace jumar::aclnn {

using operators::Extents;
using runtime::HostCall;

struct Tensor {
  ge::DataType type;
  ge::Format format;
  Extents shape, strides, storage_shape;
  int64_t offset;
  void* storage;

  void* first_element() const;
};

struct Scalar {
  ge::DataType type;
  std::vector<char> bytes;
};

using TensorList = std::vector<const aclTensor*>;
using ScalarList = std::vector<const aclScalar*>;

std::map<const void*, std::any>& live_values();

template <class Handle, class Value>
Handle* add_value(Value value) {
  void* const handle = runtime::Devices::instance().new_handle();
  live_values().emplace(handle, std::move(value));
  return static_cast<Handle*>(handle);
}

// Fails the call, with a finding, for a handle that is null, of another kind, or destroyed.
void report_bad_handle(HostCall& call, const void* handle, std::string_view parameter, const char* kind);

template <class Value>
inline constexpr const char* kKindOf = "aclOpExecutor";
template <>
inline constexpr const char* kKindOf<Tensor> = "aclTensor";
template <>
inline constexpr const char* kKindOf<TensorList> = "aclTensorList";
template <>
inline constexpr const char* kKindOf<Scalar> = "aclScalar";
template <>
inline constexpr const char* kKindOf<ScalarList> = "aclScalarList";
template <>
inline constexpr const char* kKindOf<std::vector<bool>> = "aclBoolArray";
template <>
inline constexpr const char* kKindOf<std::vector<float>> = "aclFloatArray";
template <>
inline constexpr const char* kKindOf<std::vector<int64_t>> = "aclIntArray";

// Null after it has failed the call.
template <class Value>
Value* find_value(HostCall& call, const void* handle, std::string_view parameter) {
  const auto found = live_values().find(handle);
  Value* const value = found == live_values().end() ? nullptr : std::any_cast<Value>(&found->second);
  if (!value) report_bad_handle(call, handle, parameter, kKindOf<Value>);
  return value;
}

}  // namespace jumar::aclnn
