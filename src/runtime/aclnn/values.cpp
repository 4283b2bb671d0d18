#include "runtime/aclnn/values.h"

#include <fmt/ranges.h>

#include "aclnn/aclnn_base.h"
#include "runtime/acl/copies.h"
#include "runtime/operator/element_types.h"

namespace jumar::aclnn {
namespace {

template <class T>
bool has_values(HostCall& call, const T* values, uint64_t count, const char* parameter) {
  return count == 0 || call.require(values, parameter);
}

std::optional<Tensor> make_tensor(HostCall& call, const int64_t* shape, uint64_t rank, aclDataType type,
                                  const int64_t* strides, int64_t offset, aclFormat format,
                                  const int64_t* storage_shape, uint64_t storage_rank, void* storage) {
  if (std::max(rank, storage_shape ? storage_rank : 0) > gert::Shape::kMaxDimNum) {
    call.error(FindingKind::BadParameter, "was given {} axes, but a tensor has at most {}",
               std::max(rank, storage_rank), gert::Shape::kMaxDimNum);
    return std::nullopt;
  }
  if (!has_values(call, shape, rank, "viewDims")) return std::nullopt;
  const Extents extents(shape, shape + rank);
  if (std::ranges::any_of(extents, [](int64_t extent) { return extent < 0; })) {
    call.error(FindingKind::BadParameter, "was given the shape [{}], with a negative extent",
               fmt::format("{}", fmt::join(extents, ", ")));
    return std::nullopt;
  }
  return Tensor{type == ACL_DT_UNDEFINED ? ge::DT_UNDEFINED : static_cast<ge::DataType>(type),
                format == ACL_FORMAT_UNDEFINED ? ge::FORMAT_ND : static_cast<ge::Format>(format),
                extents,
                strides ? Extents(strides, strides + rank) : runtime::dense_strides(extents),
                storage_shape ? Extents(storage_shape, storage_shape + storage_rank) : extents,
                offset,
                storage};
}

template <class Handle, class T>
Handle* create_array(const char* name, const T* values, uint64_t count) {
  HostCall call(name);
  return has_values(call, values, count, "value") ? add_value<Handle>(std::vector<T>(values, values + count))
                                                  : nullptr;
}

template <class Value>
aclnnStatus destroy(const char* name, const void* handle) {
  HostCall call(name);
  const Value* value = handle ? find_value<Value>(call, handle, "argument") : nullptr;
  if (!value) return call.status();
  if constexpr (std::is_same_v<Value, TensorList> || std::is_same_v<Value, ScalarList>)
    for (const void* item : *value)
      if (item && live_values().erase(item) == 0)
        call.error(FindingKind::BadParameter,
                   "destroys the list's items, and one of them is destroyed already")
            .fix("destroy only the list");
  live_values().erase(handle);
  return call.status();
}

// A program gets a code for a null here, so that is no finding.
template <class Value>
aclnnStatus use(const char* name, const void* handle, const void* result, const auto& action) {
  HostCall call(name);
  if (!handle || !result) return call.fail(ACLNN_ERR_PARAM_NULLPTR, "was given a null pointer");
  if (auto* value = find_value<Value>(call, handle, "first argument")) action(*value);
  return call.status();
}

aclnnStatus give_extents(const char* name, const aclTensor* tensor, Extents Tensor::* member,
                         int64_t** extents, uint64_t* rank) {
  return use<Tensor>(name, tensor, rank ? static_cast<void*>(extents) : nullptr, [&](const Tensor& found) {
    *rank = (found.*member).size();
    std::ranges::copy(found.*member, *extents = new int64_t[*rank]);
  });
}

template <class List>
aclnnStatus give_size(const char* name, const void* list, uint64_t* count) {
  return use<List>(name, list, count, [&](const List& found) { *count = found.size(); });
}

}  // namespace

void* Tensor::first_element() const {
  return storage
             ? static_cast<std::byte*>(storage) + offset * static_cast<int64_t>(operators::bits_of(type)) / 8
             : nullptr;
}

std::map<const void*, std::any>& live_values() {
  static auto& all = *new std::map<const void*, std::any>;
  return all;
}

void report_bad_handle(HostCall& call, const void* handle, std::string_view parameter, const char* kind) {
  if (!handle) {
    call.error(FindingKind::BadParameter, "was given a null `{}`", parameter);
  } else if (live_values().contains(handle)) {
    call.error(FindingKind::BadParameter, "needs an `{}` as its `{}`, but was given another kind of value",
               kind, parameter);
  } else {
    call.error(FindingKind::BadParameter, "was given an `{}` that was never created, or has been destroyed",
               kind)
        .note("a list destroys its items with itself, and a launch its executor unless that is repeatable");
  }
  call.set_status(handle ? ACLNN_ERR_PARAM_INVALID : ACLNN_ERR_PARAM_NULLPTR);
}

}  // namespace jumar::aclnn

using namespace jumar::aclnn;

aclnnStatus aclnnInit(const char*) { return OK; }
aclnnStatus aclnnFinalize() { return OK; }

aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType type, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storage_shape,
                           uint64_t storage_rank, void* storage) {
  HostCall call(__func__);
  const std::optional<Tensor> made =
      make_tensor(call, shape, rank, type, strides, offset, format, storage_shape, storage_rank, storage);
  return made ? add_value<aclTensor>(*made) : nullptr;
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* shape, uint64_t rank, aclDataType type,
                          const int64_t* strides, int64_t offset, aclFormat format,
                          const int64_t* storage_shape, uint64_t storage_rank, void* storage) {
  HostCall call(__func__);
  if (auto* found = find_value<Tensor>(call, tensor, "tensor"))
    *found =
        make_tensor(call, shape, rank, type, strides, offset, format, storage_shape, storage_rank, storage)
            .value_or(*found);
  return call.status();
}

aclScalar* aclCreateScalar(void* value, aclDataType type) {
  HostCall call(__func__);
  if (!call.require(value, "value")) return nullptr;
  const auto* first = static_cast<const char*>(value);
  if (aclDataTypeSize(type) != 0)
    return add_value<aclScalar>(
        Scalar{static_cast<ge::DataType>(type), {first, first + aclDataTypeSize(type)}});
  call.error(jumar::FindingKind::BadParameter, "was given the type {}, which no scalar has",
             fmt::underlying(type));
  return nullptr;
}

aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t count) {
  return create_array<aclBoolArray>(__func__, values, count);
}
aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count) {
  return create_array<aclFloatArray>(__func__, values, count);
}
aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count) {
  return create_array<aclIntArray>(__func__, values, count);
}
aclTensorList* aclCreateTensorList(const aclTensor* const* items, uint64_t count) {
  return create_array<aclTensorList>(__func__, items, count);
}
aclScalarList* aclCreateScalarList(const aclScalar* const* items, uint64_t count) {
  return create_array<aclScalarList>(__func__, items, count);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy<Tensor>(__func__, tensor); }
aclnnStatus aclDestroyTensorList(const aclTensorList* list) { return destroy<TensorList>(__func__, list); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroy<Scalar>(__func__, scalar); }
aclnnStatus aclDestroyScalarList(const aclScalarList* list) { return destroy<ScalarList>(__func__, list); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) {
  return destroy<std::vector<bool>>(__func__, array);
}
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) {
  return destroy<std::vector<float>>(__func__, array);
}
aclnnStatus aclDestroyIntArray(const aclIntArray* array) {
  return destroy<std::vector<int64_t>>(__func__, array);
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** shape, uint64_t* rank) {
  return give_extents(__func__, tensor, &Tensor::shape, shape, rank);
}
aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides, uint64_t* rank) {
  return give_extents(__func__, tensor, &Tensor::strides, strides, rank);
}
aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** shape, uint64_t* rank) {
  return give_extents(__func__, tensor, &Tensor::storage_shape, shape, rank);
}
aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return use<Tensor>(__func__, tensor, offset, [&](const Tensor& found) { *offset = found.offset; });
}
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* type) {
  return use<Tensor>(__func__, tensor, type, [&](const Tensor& found) {
    *type = found.type == ge::DT_UNDEFINED ? ACL_DT_UNDEFINED : static_cast<aclDataType>(found.type);
  });
}
aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return use<Tensor>(__func__, tensor, format,
                     [&](const Tensor& found) { *format = static_cast<aclFormat>(found.format); });
}
aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** storage) {
  return use<Tensor>(__func__, tensor, static_cast<void*>(storage),
                     [&](const Tensor& found) { *storage = found.storage; });
}
aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* storage) {
  return use<Tensor>(__func__, tensor, tensor, [&](Tensor& found) { found.storage = storage; });
}

aclnnStatus aclGetTensorListSize(const aclTensorList* list, uint64_t* count) {
  return give_size<TensorList>(__func__, list, count);
}
aclnnStatus aclGetScalarListSize(const aclScalarList* list, uint64_t* count) {
  return give_size<ScalarList>(__func__, list, count);
}
aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* count) {
  return give_size<std::vector<bool>>(__func__, array, count);
}
aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* count) {
  return give_size<std::vector<float>>(__func__, array, count);
}
aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* count) {
  return give_size<std::vector<int64_t>>(__func__, array, count);
}
