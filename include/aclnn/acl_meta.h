// The values that aclnn functions take. Each is a description on the host; a tensor's elements stay on the
// device.
#pragma once

#include "acl/acl_base.h"

#ifdef __cplusplus
#include <cstdint>
#include <cstdlib>

extern "C" {
#else
#include <stdbool.h>
#endif

#ifndef ACLNN_META
#define ACLNN_META
typedef int32_t aclnnStatus;
typedef struct aclTensor aclTensor;
typedef struct aclTensorList aclTensorList;
typedef struct aclScalar aclScalar;
typedef struct aclScalarList aclScalarList;
typedef struct aclBoolArray aclBoolArray;
typedef struct aclFloatArray aclFloatArray;
typedef struct aclIntArray aclIntArray;
typedef struct aclOpExecutor aclOpExecutor;

static const aclnnStatus OK = 0;
#endif

// Strides and the offset count elements. With no strides the view is dense.
ACL_FUNC_VISIBILITY aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType type,
                                               const int64_t* strides, int64_t offset, aclFormat format,
                                               const int64_t* storage_shape, uint64_t storage_rank,
                                               void* storage);
ACL_FUNC_VISIBILITY aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* shape, uint64_t rank,
                                              aclDataType type, const int64_t* strides, int64_t offset,
                                              aclFormat format, const int64_t* storage_shape,
                                              uint64_t storage_rank, void* storage);
// These copy the values.
ACL_FUNC_VISIBILITY aclScalar* aclCreateScalar(void* value, aclDataType type);
ACL_FUNC_VISIBILITY aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t count);
ACL_FUNC_VISIBILITY aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count);
ACL_FUNC_VISIBILITY aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count);
// A list owns its items, and destroys them with itself.
ACL_FUNC_VISIBILITY aclTensorList* aclCreateTensorList(const aclTensor* const* items, uint64_t count);
ACL_FUNC_VISIBILITY aclScalarList* aclCreateScalarList(const aclScalar* const* items, uint64_t count);

ACL_FUNC_VISIBILITY aclnnStatus aclDestroyTensor(const aclTensor* tensor);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyTensorList(const aclTensorList* list);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyScalar(const aclScalar* scalar);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyScalarList(const aclScalarList* list);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyBoolArray(const aclBoolArray* array);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyFloatArray(const aclFloatArray* array);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyIntArray(const aclIntArray* array);

// The caller releases what these three give with delete[].
ACL_FUNC_VISIBILITY aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** shape, uint64_t* rank);
ACL_FUNC_VISIBILITY aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides, uint64_t* rank);
ACL_FUNC_VISIBILITY aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** shape, uint64_t* rank);
ACL_FUNC_VISIBILITY aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset);
ACL_FUNC_VISIBILITY aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* type);
ACL_FUNC_VISIBILITY aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format);
ACL_FUNC_VISIBILITY aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** storage);
ACL_FUNC_VISIBILITY aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* storage);
ACL_FUNC_VISIBILITY aclnnStatus aclGetTensorListSize(const aclTensorList* list, uint64_t* count);
ACL_FUNC_VISIBILITY aclnnStatus aclGetScalarListSize(const aclScalarList* list, uint64_t* count);
ACL_FUNC_VISIBILITY aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* count);
ACL_FUNC_VISIBILITY aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* count);
ACL_FUNC_VISIBILITY aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* count);

// An executor serves one launch, unless it is made repeatable. Then its user destroys it.
ACL_FUNC_VISIBILITY aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor);
ACL_FUNC_VISIBILITY aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor);

// These move a tensor of an executor to other storage. `index` counts tensors, and `parameter` parameters.
// Where the name says neither input nor output, the outputs follow the inputs.
ACL_FUNC_VISIBILITY aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                                 void* storage);
ACL_FUNC_VISIBILITY aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index,
                                                      aclTensor* tensor, void* storage);
ACL_FUNC_VISIBILITY aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index,
                                                       aclTensor* tensor, void* storage);
ACL_FUNC_VISIBILITY aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor* executor, size_t parameter,
                                                        size_t item, aclTensorList* list, void* storage);
ACL_FUNC_VISIBILITY aclnnStatus aclSetDynamicInputTensorAddr(aclOpExecutor* executor, size_t parameter,
                                                             size_t item, aclTensorList* list, void* storage);
ACL_FUNC_VISIBILITY aclnnStatus aclSetDynamicOutputTensorAddr(aclOpExecutor* executor, size_t parameter,
                                                              size_t item, aclTensorList* list,
                                                              void* storage);

#ifdef __cplusplus
}
#endif
