// The arguments that a prototype gives its first-phase function. The generator and the call both go by this.
#pragma once

#include "runtime/operator/prototype.h"

namespace jumar::aclnn {

enum class Form : uint8_t {
  Tensor,
  TensorList,
  Scalar,
  ScalarList,
  IntArray,
  FloatArray,
  BoolArray,
  Int,
  Float,
  Bool,
  String,
  Nested,
};

struct Argument {
  enum class Side : uint8_t { Input, Attribute, Output };

  Side side;
  size_t index;  // on that side of the prototype
  Form form;
  std::string name;
  bool is_optional = false;
  bool is_written = false;  // an input that is also an output
};

// Inputs, attributes, and then those outputs that are not inputs. What came with a later version is left out.
std::vector<Argument> arguments_of(const operators::Prototype& prototype, uint32_t version,
                                   bool takes_values_as_tensors);

}  // namespace jumar::aclnn
