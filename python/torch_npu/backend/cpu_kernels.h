// Runs torch's CPU kernels for the device, and finds where undefined values go through them.
#pragma once

#include "backend.h"

namespace jumar::npu {

// Replaces each tensor in the value, be it one or a list.
void map_tensors(c10::IValue& value, const std::function<at::Tensor(const at::Tensor&)>& change);
void for_each_tensor(const c10::IValue& value, const std::function<void(const at::Tensor&)>& visit);

inline bool is_written(const c10::Argument& argument) {
  return argument.alias_info() != nullptr && argument.alias_info()->isWrite();
}

// The arguments are on the CPU. It takes the types that the chip's operators take.
torch::jit::Stack run_on_cpu(const c10::OperatorHandle& op, const torch::jit::Stack& arguments);

// The same, on copies of the tensors that it writes. They take their places among the arguments.
torch::jit::Stack run_on_copies(const c10::OperatorHandle& op, torch::jit::Stack& arguments);

// The tensors that a call wrote, and then those that it returned.
std::vector<at::Tensor> outputs_of(const c10::OperatorHandle& op, const torch::jit::Stack& arguments,
                                   const torch::jit::Stack& results);

struct UndefinedOutputs {
  std::vector<at::Tensor> flags;  // for each of outputs_of()
  bool all = false;               // its shapes, its failure or a result that is no tensor depend on them
};

// As for an instruction, the operator is rerun with other values in place of the undefined ones, and what
// changes is undefined. `flags` are those of the arguments that have any.
UndefinedOutputs follow_undefined(const c10::OperatorHandle& op, const torch::jit::Stack& arguments,
                                  const std::map<const c10::TensorImpl*, at::Tensor>& flags);

}  // namespace jumar::npu
