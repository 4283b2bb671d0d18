// A node of a graph. Only the graph compiler asks about one, so functions that take it compile and never run.
#pragma once

#include "jumar/abi/core.h"
#include "jumar/operator/graph.h"

namespace jumar::operators {

[[noreturn]] inline void no_graph() { abi::unsupported("the graph engine"); }

}  // namespace jumar::operators

namespace ge {

class TensorDesc {
 public:
  Shape GetShape() const { jumar::operators::no_graph(); }
  Shape GetOriginShape() const { jumar::operators::no_graph(); }
  DataType GetDataType() const { jumar::operators::no_graph(); }
  Format GetFormat() const { jumar::operators::no_graph(); }
  Format GetOriginFormat() const { jumar::operators::no_graph(); }
};

class Tensor {
 public:
  TensorDesc GetTensorDesc() const { jumar::operators::no_graph(); }
  const uint8_t* GetData() const { jumar::operators::no_graph(); }
  size_t GetSize() const { jumar::operators::no_graph(); }
};

class Operator {
 public:
  TensorDesc GetInputDesc(uint32_t) const { jumar::operators::no_graph(); }
  TensorDesc GetInputDescByName(const char*) const { jumar::operators::no_graph(); }
  TensorDesc GetDynamicInputDesc(const char*, uint32_t) const { jumar::operators::no_graph(); }
  TensorDesc GetOutputDesc(uint32_t) const { jumar::operators::no_graph(); }
  TensorDesc GetOutputDescByName(const char*) const { jumar::operators::no_graph(); }
  size_t GetInputsSize() const { jumar::operators::no_graph(); }
  size_t GetOutputsSize() const { jumar::operators::no_graph(); }
  graphStatus GetInputConstData(const char*, Tensor&) const { jumar::operators::no_graph(); }
  graphStatus GetName(AscendString&) const { jumar::operators::no_graph(); }
  graphStatus GetOpType(AscendString&) const { jumar::operators::no_graph(); }
  template <class Value>
  graphStatus GetAttr(const char*, Value&) const {
    jumar::operators::no_graph();
  }
};

}  // namespace ge
