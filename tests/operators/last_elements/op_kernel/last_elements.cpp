#include "kernel_operator_list_tensor_intf.h"

extern "C" __global__ __aicore__ void last_elements(GM_ADDR tensors, __gm__ int64_t* summary,
                                                    GM_ADDR workspace, GM_ADDR) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  AscendC::ListTensorDesc list(tensors);
  for (uint32_t i = 0; i < list.GetSize(); ++i) {
    uint64_t extents[4], count = 1;
    AscendC::TensorDesc<int32_t> tensor;
    tensor.SetShapeAddr(extents);
    list.GetDesc(tensor, i);
    for (uint32_t axis = 0; axis < tensor.GetDim(); ++axis) count *= tensor.GetShape(axis);
    summary[2 * i] = count;
    summary[2 * i + 1] = tensor.GetDataObj().GetValue(count - 1);
  }
}
