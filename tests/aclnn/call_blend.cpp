// Calls Blend as the vendor's samples would, in C++11. The argument chooses a variation.
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnn_blend.h"

// The header of these needs C++17.
namespace jumar {
namespace abi {
namespace framework {
void* allocate(size_t bytes, aclrtStream stream);
void release(void* memory);
}  // namespace framework
}  // namespace abi
}  // namespace jumar

using Extents = std::vector<int64_t>;

// Twelve numbers that count up.
void* storage(float first) {
  std::vector<float> values(12);
  std::iota(values.begin(), values.end(), first);
  void* memory = nullptr;
  aclrtMalloc(&memory, 48, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(memory, 48, values.data(), 48, ACL_MEMCPY_HOST_TO_DEVICE);
  return memory;
}

aclTensor* view(void* memory, const Extents& shape = {2, 3}, const Extents& strides = {3, 1},
                int64_t offset = 0, aclDataType type = ACL_FLOAT) {
  const int64_t length = 12;
  return aclCreateTensor(shape.data(), shape.size(), type, strides.data(), offset, ACL_FORMAT_NCHW, &length,
                         1, memory);
}

void print(const void* memory) {
  float values[12];
  aclrtMemcpy(values, 48, memory, 48, ACL_MEMCPY_DEVICE_TO_HOST);
  for (const float value : values) std::printf("%g ", value);
  std::printf("\n");
}

int main(int, char** words) {
  const std::string how = words[1];
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtStream stream = nullptr;
  aclrtCreateStream(&stream);
  void *x = storage(0), *y = storage(100), *total = storage(200), *workspace = nullptr;
  aclTensor* input = how == "views"  ? view(x, {2, 3}, {1, 4}, 1)
                     : how == "rank" ? view(x, {6}, {1})
                     : how == "type" ? view(x, {2, 3}, {3, 1}, 0, ACL_INT32)
                                     : view(x);
  aclTensor* sum = how == "views" ? view(total, {2, 3}, {6, 2}) : view(total);
  aclTensor* out = how == "strided output" ? view(y, {2, 3}, {6, 2}) : view(y);
  int64_t three = 3, offsets[] = {10, 20}, first = 0;
  const aclScalar* scale = aclCreateScalar(&three, ACL_INT64);
  const aclTensor* items[] = {view(storage(1000)), view(storage(2000))};
  const aclTensorList* others = aclCreateTensorList(items, 2);
  if (how == "destroyed") aclDestroyTensorList(others);

  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;
  const aclnnStatus status =
      how == "version" ? aclnnBlendV1GetWorkspaceSize(
                             input, view(storage(50)), scale, aclCreateIntArray(offsets, 2), others, sum, 0.5,
                             aclCreateIntArray(&first, 1), "minus", out, &bytes, &executor)
                       : aclnnBlendGetWorkspaceSize(input, nullptr, scale, aclCreateIntArray(offsets, 2),
                                                    others, sum, 0.5, nullptr, out, &bytes, &executor);
  if (status != 0) return std::printf("%d %s\n", status, aclGetRecentErrMsg()), 0;
  if (how == "freed workspace") {
    // As torch's extensions do.
    workspace = jumar::abi::framework::allocate(bytes, stream);
    jumar::abi::framework::release(workspace);
  } else {
    aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  }
  if (how == "repeat") aclSetAclOpExecutorRepeatable(executor);
  aclnnBlend(workspace, how == "small workspace" ? bytes - 1 : bytes, executor, stream);  // launch
  if (how == "repeat") aclSetInputTensorAddr(executor, 0, input, storage(7));
  if (how == "repeat" || how == "twice") aclnnBlend(workspace, bytes, executor, stream);
  if (how != "no wait") aclrtSynchronizeStream(stream);
  print(y);
  print(total);
}
