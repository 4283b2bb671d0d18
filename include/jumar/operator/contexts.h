// The contexts that an operator's shape inference and tiling receive. Each is a view of one call.
#pragma once

// Projects use these without including them, since the vendor's headers do.
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "jumar/operator/platform_info.h"
#include "jumar/operator/values.h"

namespace gert {

// Where the tensors of one parameter are among those of the call.
struct AnchorInstanceInfo {
  size_t start, count;

  size_t GetInstanceStart() const { return start; }
  size_t GetInstanceNum() const { return count; }
};

}  // namespace gert

namespace jumar::operators {

// An index counts either the tensors of the call or the parameters of the prototype, as each accessor's name
// says. Among the tensors a list takes several places. An absent optional tensor keeps one, which is inferred
// from tilings that work in single-operator calls.
struct Arguments {
  std::vector<gert::Tensor> tensors;
  std::vector<size_t> ends;  // of each parameter's tensors

  size_t count_of(size_t parameter) const { return ends[parameter] - first_of(parameter); }
  size_t first_of(size_t parameter) const { return parameter == 0 ? 0 : ends[parameter - 1]; }

  mutable std::map<size_t, gert::AnchorInstanceInfo> instances{};
  const gert::AnchorInstanceInfo* instance_of(size_t parameter) const {
    if (parameter >= ends.size()) return nullptr;
    size_t start = 0;
    for (size_t earlier = 0; earlier < parameter; ++earlier) start += std::max<size_t>(count_of(earlier), 1);
    return &(instances[parameter] = {start, count_of(parameter)});
  }

  gert::Tensor* of_parameter(size_t parameter, size_t item = 0) {
    return parameter < ends.size() && item < count_of(parameter) ? &tensors[first_of(parameter) + item]
                                                                 : nullptr;
  }
  gert::Tensor* at(size_t index) {
    for (size_t parameter = 0; parameter < ends.size(); ++parameter) {
      const size_t places = std::max<size_t>(count_of(parameter), 1);
      if (index < places) return of_parameter(parameter, index);
      index -= places;
    }
    return nullptr;
  }
};

struct Call {
  // The vendor's build derives the capacity from the tiling's type. This holds any.
  static constexpr size_t kTilingBytes = size_t{1} << 18, kWorkspaces = 16;

  std::string type, name;
  mutable Arguments inputs, outputs;
  gert::RuntimeAttrs attributes;
  fe::PlatFormInfos platform;
  std::shared_ptr<void> compile_info;
  // Of a context that was built by hand.
  fe::PlatFormInfos* given_platform = nullptr;
  std::vector<void*> raw_inputs, raw_outputs;
  int32_t deterministic = 0, deterministic_level = 0;

  // What the tiling decides.
  std::shared_ptr<gert::TilingData> tiling =
      share<gert::TilingData>(gert::TilingData::CreateCap(kTilingBytes));
  std::shared_ptr<gert::ContinuousVector> workspaces =
      share<gert::ContinuousVector>(gert::ContinuousVector::Create<size_t>(kWorkspaces));
  uint64_t tiling_key = 0;
  uint32_t blocks = 0, dynamic_ub_bytes = 0;
  int32_t tiling_condition = 0;
  bool initializes_outputs = false;

  const char* GetNodeName() const { return (name.empty() ? type : name).c_str(); }
  const char* GetNodeType() const { return type.c_str(); }
  size_t GetInputsNum() const { return inputs.tensors.size(); }
  size_t GetOutputsNum() const { return outputs.tensors.size(); }
  size_t GetIrInputsNum() const { return inputs.ends.size(); }
  size_t GetIrOutputsNum() const { return outputs.ends.size(); }
  auto GetInputInstanceInfo(size_t parameter) const { return inputs.instance_of(parameter); }
  auto GetOutputInstanceInfo(size_t parameter) const { return outputs.instance_of(parameter); }
  const gert::CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return inputs.at(index); }
  const gert::CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return outputs.at(index); }
  gert::CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) const { return outputs.at(index); }
};

// The four ways to name an input, for one property of it.
#define JUMAR_INPUT_PROPERTY(Property, read)                                           \
  auto GetInput##Property(size_t index) const { return read(call_.inputs.at(index)); } \
  auto GetDynamicInput##Property(size_t parameter, size_t item) const {                \
    return read(call_.inputs.of_parameter(parameter, item));                           \
  }                                                                                    \
  auto GetRequiredInput##Property(size_t parameter) const {                            \
    return GetDynamicInput##Property(parameter, 0);                                    \
  }                                                                                    \
  auto GetOptionalInput##Property(size_t parameter) const { return GetDynamicInput##Property(parameter, 0); }

class Context {
  static const gert::Tensor* whole(const gert::Tensor* tensor) { return tensor; }
  static const gert::CompileTimeTensorDesc* description(const gert::Tensor* tensor) { return tensor; }

 public:
  explicit Context(Call& call) : call_(call) {}

  const char* GetNodeName() const { return call_.GetNodeName(); }
  const char* GetNodeType() const { return call_.GetNodeType(); }
  const gert::RuntimeAttrs* GetAttrs() const { return &call_.attributes; }
  const Call* GetComputeNodeInfo() const { return &call_; }
  auto GetIrInputInstanceInfo(size_t parameter) const { return call_.GetInputInstanceInfo(parameter); }
  auto GetIrOutputInstanceInfo(size_t parameter) const { return call_.GetOutputInstanceInfo(parameter); }
  size_t GetComputeNodeInputNum() const { return call_.GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return call_.GetOutputsNum(); }
  fe::PlatFormInfos* GetPlatformInfo() const {
    return call_.given_platform ? call_.given_platform : &call_.platform;
  }

  JUMAR_INPUT_PROPERTY(Tensor, whole)
  JUMAR_INPUT_PROPERTY(Desc, description)
  auto GetOutputDesc(size_t index) const { return description(call_.outputs.at(index)); }

  // The plain pointers of a context that was built by hand.
  size_t GetInputNum() const { return call_.raw_inputs.size(); }
  size_t GetOutputNum() const { return call_.raw_outputs.size(); }
  template <class T>
  const T* GetInputPointer(size_t index) const {
    return slot<T>(call_.raw_inputs, index);
  }
  template <class T>
  T* GetOutputPointer(size_t index) const {
    return slot<T>(call_.raw_outputs, index);
  }
  template <class T>
  T GetInputValue(size_t index) const {
    const T* value = GetInputPointer<T>(index);
    return value ? *value : T{};
  }

 protected:
  // What fits in a pointer is held in its place.
  template <class T>
  static T* slot(std::vector<void*>& slots, size_t index) {
    if (index >= slots.size()) return nullptr;
    return static_cast<T*>(sizeof(T) <= sizeof(void*) ? static_cast<void*>(&slots[index]) : slots[index]);
  }

  Call& call_;
};

}  // namespace jumar::operators

namespace gert {

using KernelContext = jumar::operators::Context;
using ComputeNodeInfo = jumar::operators::Call;

template <class T>
class Range {
 public:
  Range(T* least, T* most) : least_(least), most_(most) {}
  explicit Range(T* only = nullptr) : Range(only, only) {}
  T* GetMin() const { return least_; }
  T* GetMax() const { return most_; }
  void SetMin(T* least) { least_ = least; }
  void SetMax(T* most) { most_ = most; }

 private:
  T *least_, *most_;
};

using TensorRange = Range<Tensor>;
using ShapeRange = Range<Shape>;

// Only the graph compiler infers ranges, so functions that take this compile and are never called.
class InferShapeRangeContext : public jumar::operators::Context {
 public:
  const Range<Shape>* GetInputShapeRange(size_t) const { return nullptr; }
  const Range<Shape>* GetRequiredInputShapeRange(size_t) const { return nullptr; }
  const Range<Shape>* GetOptionalInputShapeRange(size_t) const { return nullptr; }
  const Range<Shape>* GetDynamicInputShapeRange(size_t, size_t) const { return nullptr; }
  const Range<Tensor>* GetInputTensorRange(size_t) const { return nullptr; }
  const Range<Tensor>* GetRequiredInputTensorRange(size_t) const { return nullptr; }
  const Range<Tensor>* GetOptionalInputTensorRange(size_t) const { return nullptr; }
  Range<Shape>* GetOutputShapeRange(size_t) const { return nullptr; }
};

class InferShapeContext : public jumar::operators::Context {
  static const Shape* shape(const Tensor* tensor) { return tensor ? &tensor->GetOriginShape() : nullptr; }

 public:
  using Context::Context;

  JUMAR_INPUT_PROPERTY(Shape, shape)
  Shape* GetOutputShape(size_t index) const {
    Tensor* tensor = call_.outputs.at(index);
    return tensor ? &tensor->GetShape().MutableOriginShape() : nullptr;
  }
};

class InferDataTypeContext : public jumar::operators::Context {
  static ge::DataType type(const Tensor* tensor) { return tensor ? tensor->GetDataType() : ge::DT_UNDEFINED; }

 public:
  using Context::Context;

  JUMAR_INPUT_PROPERTY(DataType, type)
  ge::DataType GetOutputDataType(size_t index) const { return type(call_.outputs.at(index)); }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType value) {
    Tensor* tensor = call_.outputs.at(index);
    if (tensor) tensor->SetDataType(value);
    return tensor ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID;
  }
};

class TilingParseContext : public jumar::operators::Context {
 public:
  using Context::Context;

  template <class T>
  T* GetCompiledInfo() const {
    return static_cast<T*>(call_.compile_info.get());
  }
  // Only a kernel that is written in the vendor's Python language has such facts.
  const char* GetCompiledJson() const { return "{}"; }
};

class TilingContext : public jumar::operators::Context {
  static const StorageShape* shape(const Tensor* tensor) { return tensor ? &tensor->GetShape() : nullptr; }
  static const Stride* stride(const Tensor* tensor) { return tensor ? &tensor->GetStride() : nullptr; }
  static bool is_view(const Tensor* tensor) { return tensor && tensor->GetStride().GetDimNum() != 0; }

  template <class Field, class Value>
  static ge::graphStatus set(Field& field, Value value) {
    field = value;
    return ge::GRAPH_SUCCESS;
  }

 public:
  using Context::Context;

  JUMAR_INPUT_PROPERTY(Shape, shape)
  const StorageShape* GetOutputShape(size_t index) const { return shape(call_.outputs.at(index)); }

  template <class T = void>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(call_.compile_info.get());
  }
  int32_t GetDeterministic() const { return call_.deterministic; }
  int32_t GetDeterministicLevel() const { return call_.deterministic_level; }

  // Only a parameter with `IgnoreContiguous` can be one.
  bool InputIsView(size_t index) const { return is_view(GetInputTensor(index)); }
  bool RequiredInputIsView(size_t parameter) const { return DynamicInputIsView(parameter, 0); }
  bool OptionalInputIsView(size_t parameter) const { return DynamicInputIsView(parameter, 0); }
  bool DynamicInputIsView(size_t parameter, size_t item) const {
    return is_view(GetDynamicInputTensor(parameter, item));
  }
  bool OutputIsView(size_t index) const { return is_view(call_.outputs.at(index)); }
  JUMAR_INPUT_PROPERTY(Stride, stride)
  const Stride* GetOutputStride(size_t index) const { return stride(call_.outputs.at(index)); }

  TilingData* GetRawTilingData() const { return call_.tiling.get(); }
  template <class T>
  T* GetTilingData() const {
    if (sizeof(T) > call_.tiling->GetCapacity()) return nullptr;
    call_.tiling->SetDataSize(sizeof(T));
    return static_cast<T*>(call_.tiling->GetData());
  }
  size_t* GetWorkspaceSizes(size_t count) const {
    return call_.workspaces->SetSize(count) == ge::GRAPH_SUCCESS
               ? static_cast<size_t*>(call_.workspaces->MutableData())
               : nullptr;
  }
  size_t GetWorkspaceNum() const { return call_.workspaces->GetSize(); }
  bool NeedAtomic() const { return call_.initializes_outputs; }
  ge::graphStatus SetNeedAtomic(bool needed) { return set(call_.initializes_outputs, needed); }

  uint64_t GetTilingKey() const { return call_.tiling_key; }
  ge::graphStatus SetTilingKey(uint64_t key) { return set(call_.tiling_key, key); }
  int32_t GetTilingCond() const { return call_.tiling_condition; }
  ge::graphStatus SetTilingCond(int32_t condition) { return set(call_.tiling_condition, condition); }
  uint32_t GetBlockDim() const { return call_.blocks; }
  ge::graphStatus SetBlockDim(uint32_t blocks) { return set(call_.blocks, blocks); }
  uint32_t GetSimdNumBlocks() const { return call_.blocks; }
  ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return set(call_.blocks, blocks); }
  ge::graphStatus SetDynUBufSize(uint32_t bytes) { return set(call_.dynamic_ub_bytes, bytes); }
  ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return SetDynUBufSize(bytes); }
  // Asks that all cores start together, which they always do here.
  ge::graphStatus SetScheduleMode(uint32_t) { return ge::GRAPH_SUCCESS; }
};

}  // namespace gert

#undef JUMAR_INPUT_PROPERTY
