// Builds the context of a tiling function by hand, so that a host program can call that function alone.
#pragma once

#include <tuple>

#include "jumar/operator/definition.h"

#pragma GCC visibility push(default)
namespace context_ascendc {

class KernelRunContextHolder {
 public:
  explicit KernelRunContextHolder(jumar::operators::Call call = {}) : call_(std::move(call)) {}
  KernelRunContextHolder(const KernelRunContextHolder&) = delete;

  template <class T>
  T* GetContext() const {
    return &std::get<T>(views_);
  }
  gert::ComputeNodeInfo* MutableComputeNodeInfo() { return &call_; }

 private:
  jumar::operators::Call call_;
  mutable std::tuple<gert::KernelContext, gert::TilingContext, gert::TilingParseContext,
                     gert::InferShapeContext, gert::InferDataTypeContext>
      views_{call_, call_, call_, call_, call_};
};

// After a call that breaks a rule, which is reported, it builds nothing and gives a null pointer.
class ContextBuilder {
 public:
  ContextBuilder& Inputs(std::vector<void*> inputs) {
    return jumar::operators::set(this, call_.raw_inputs, inputs);
  }
  ContextBuilder& Outputs(std::vector<void*> outputs) {
    return jumar::operators::set(this, call_.raw_outputs, outputs);
  }
  std::shared_ptr<KernelRunContextHolder> BuildKernelRunContext();

  ContextBuilder& SetOpNameType(const std::string& name, const std::string& type);
  ContextBuilder& NodeIoNum(size_t inputs, size_t outputs);
  ContextBuilder& IrInstanceNum(const std::vector<uint32_t>& counts);
  ContextBuilder& AddInputTd(int32_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                             const gert::StorageShape& shape, void* values = nullptr);
  ContextBuilder& AddInputTd(int32_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                             const gert::StorageShape& shape, const std::string& file);
  ContextBuilder& AddOutputTd(int32_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                              const gert::StorageShape& shape);

  ContextBuilder& AddAttr(const std::string& name, int64_t value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, int value) { return add(name, int64_t{value}); }
  ContextBuilder& AddAttr(const std::string& name, bool value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, float value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, const char* value) {
    return add(name, std::string(value));
  }
  ContextBuilder& AddAttr(const std::string& name, const std::string& value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, const std::vector<float>& values) {
    return add(name, values);
  }
  ContextBuilder& AddAttr(const std::string& name, const std::vector<bool>& values) {
    return add(name, values);
  }
  ContextBuilder& AddAttr(const std::string& name, const std::vector<int64_t>& values) {
    return add(name, values);
  }
  ContextBuilder& AddAttr(const std::string& name, const std::vector<std::string>& values) {
    return add(name, values);
  }
  ContextBuilder& AddAttr(const std::string& name, const std::vector<std::vector<int64_t>>& values) {
    return add(name, values);
  }

  ContextBuilder& CompileInfo(void* info);
  ContextBuilder& PlatformInfo(void* platform);
  ContextBuilder& AddPlatformInfo(const char* chip);
  ContextBuilder& TilingData(void* data);
  ContextBuilder& Workspace(gert::ContinuousVector* sizes);
  std::shared_ptr<KernelRunContextHolder> BuildTilingContext();

 private:
  template <class Value>
  ContextBuilder& add(const std::string& name, const Value& value) {
    if (require(attribute_names_.insert(name).second, "AddAttr", "a name that it has not had before"))
      call_.attributes.append(value);
    return *this;
  }
  bool require(bool holds, const char* api, const char* rule);
  gert::Tensor* place(const char* api, jumar::operators::Arguments& arguments, int32_t index);

  jumar::operators::Call call_;
  std::set<std::string> attribute_names_;
  std::optional<size_t> input_parameters_;
  bool has_instances_ = false, is_for_tiling_ = false, failed_ = false;
};

using TilingFunc = uint32_t (*)(gert::TilingContext*);

class OpTilingRegistry {
 public:
  // The library must have been built by Jumar.
  bool LoadTilingLibrary(const char* path) const;
  TilingFunc GetTilingFunc(const char* type) const;
};

}  // namespace context_ascendc
#pragma GCC visibility pop
