// The graph engine's way to make a tiling context and to find its function, on which the libraries' unit
// tests build.
#pragma once

#include "jumar/operator/definition.h"

namespace gert {

template <class Context>
class ContextHolder {
 public:
  ContextHolder() = default;
  explicit ContextHolder(jumar::operators::Call call)
      : call_(std::make_shared<jumar::operators::Call>(std::move(call))),
        context_(std::make_shared<Context>(*call_)) {}

  Context* GetContext() const { return context_.get(); }

 private:
  std::shared_ptr<jumar::operators::Call> call_;
  std::shared_ptr<Context> context_;
};

template <class Builder>
class OpContextBuilderBase {
 public:
  Builder& OpType(const ge::AscendString& type) { return set(call_.type, type.GetString()); }
  Builder& OpName(const ge::AscendString& name) { return set(call_.name, name.GetString()); }
  Builder& IONum(size_t inputs, size_t outputs) {
    return IOInstanceNum(std::vector<uint32_t>(inputs, 1), std::vector<uint32_t>(outputs, 1));
  }
  Builder& IOInstanceNum(const std::vector<uint32_t>& inputs, const std::vector<uint32_t>& outputs) {
    return set(call_.inputs.ends, ends_of(inputs)), set(call_.outputs.ends, ends_of(outputs));
  }

  template <class Value>
  Builder& AppendAttr(const Value& value) {
    if constexpr (std::is_integral_v<Value> && !std::is_same_v<Value, bool>)
      call_.attributes.append(static_cast<int64_t>(value));
    else
      call_.attributes.append(value);
    return static_cast<Builder&>(*this);
  }
  Builder& AppendAttr(const ge::AscendString& text) { return AppendAttr(std::string(text.GetString())); }
  Builder& AppendAttr(const std::vector<ge::AscendString>& texts) {
    std::vector<std::string> plain;
    for (const ge::AscendString& text : texts) plain.emplace_back(text.GetString());
    return AppendAttr(plain);
  }

 protected:
  template <class Field, class Value>
  Builder& set(Field& field, Value value) {
    field = value;
    return static_cast<Builder&>(*this);
  }

  jumar::operators::Call call_;

 private:
  static std::vector<size_t> ends_of(const std::vector<uint32_t>& counts) {
    std::vector<size_t> ends(counts.size());
    std::partial_sum(counts.begin(), counts.end(), ends.begin());
    return ends;
  }
};

class OpTilingContextBuilder : public OpContextBuilderBase<OpTilingContextBuilder> {
  using Builder = OpTilingContextBuilder;

 public:
  Builder& InputTensors(const std::vector<Tensor*>& tensors) {
    return set(call_.inputs.tensors, copies(tensors));
  }
  Builder& OutputTensors(const std::vector<Tensor*>& tensors) {
    return set(call_.outputs.tensors, copies(tensors));
  }
  Builder& CompileInfo(const void* info) { return set(call_.compile_info, borrowed(info)); }
  Builder& PlatformInfo(const void* platform) {
    return set(call_.given_platform, static_cast<fe::PlatFormInfos*>(const_cast<void*>(platform)));
  }
  Builder& Deterministic(int32_t on) { return set(call_.deterministic, on); }
  Builder& DeterministicLevel(int32_t level) { return set(call_.deterministic_level, level); }
  Builder& TilingData(const gert::TilingData* data) { return set(call_.tiling, borrowed(data)); }
  Builder& TilingDataSize(size_t bytes) {
    return set(call_.tiling, jumar::operators::share<gert::TilingData>(gert::TilingData::CreateCap(bytes)));
  }
  Builder& Workspace(const ContinuousVector* sizes) { return set(call_.workspaces, borrowed(sizes)); }

  ContextHolder<TilingContext> Build() {
    for (jumar::operators::Arguments* side : {&call_.inputs, &call_.outputs})
      for (size_t& end : side->ends) end = std::min(end, side->tensors.size());
    return ContextHolder<TilingContext>(call_);
  }

 private:
  template <class T>
  static std::shared_ptr<T> borrowed(const T* object) {
    return {std::shared_ptr<void>(), const_cast<T*>(object)};
  }
  static std::vector<Tensor> copies(const std::vector<Tensor*>& tensors) {
    std::vector<Tensor> all;
    for (const Tensor* tensor : tensors)
      if (tensor) all.push_back(*tensor);
    return all;
  }
};

// The libraries' helpers derive from these too. They build nothing.
class OpInferDataTypeContextBuilder : public OpContextBuilderBase<OpInferDataTypeContextBuilder> {};
class OpInferShapeContextBuilder : public OpContextBuilderBase<OpInferShapeContextBuilder> {};
class OpInferShapeRangeContextBuilder : public OpContextBuilderBase<OpInferShapeRangeContextBuilder> {};
class OpTilingParseContextBuilder : public OpContextBuilderBase<OpTilingParseContextBuilder> {};

struct OpImplKernelRegistry {
  struct OpImplFunctions {
    OpImplRegisterV2::TilingKernelFunc tiling;
    OpImplRegisterV2::InferShapeKernelFunc infer_shape;
    OpImplRegisterV2::InferDataTypeKernelFunc infer_datatype;
  };
};

// It holds the operators that are linked into the program.
class OpImplSpaceRegistryV2 {
 public:
  const OpImplKernelRegistry::OpImplFunctions* GetOpImpl(const char* type) {
    const auto found = jumar::operators::definitions().find(type);
    if (found == jumar::operators::definitions().end()) return nullptr;
    return &(functions_[type] = {found->second.tile, found->second.infer_shape, found->second.infer_type});
  }

 private:
  std::map<std::string, OpImplKernelRegistry::OpImplFunctions> functions_;
};

class DefaultOpImplSpaceRegistryV2 {
 public:
  static DefaultOpImplSpaceRegistryV2& GetInstance() {
    static DefaultOpImplSpaceRegistryV2 instance;
    return instance;
  }
  std::shared_ptr<OpImplSpaceRegistryV2> GetSpaceRegistry() const { return registry_; }

 private:
  std::shared_ptr<OpImplSpaceRegistryV2> registry_ = std::make_shared<OpImplSpaceRegistryV2>();
};

}  // namespace gert
