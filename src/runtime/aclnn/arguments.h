// Reads the arguments of a first-phase function.
#pragma once

#include "jumar/abi/aclnn.h"
#include "runtime/aclnn/values.h"

namespace jumar::aclnn {

// The handle behind each tensor of one side, where there is one.
using Handles = std::vector<TensorList>;

struct Given {
  operators::Tensors inputs, outputs;
  gert::RuntimeAttrs attributes;
  Handles input_handles, output_handles;
};

// A bad argument fails the call. `addresses` has that of each argument.
Given read_arguments(HostCall& call, const operators::Prototype& prototype, const JumarFunction& function,
                     const void* const* addresses);

}  // namespace jumar::aclnn
