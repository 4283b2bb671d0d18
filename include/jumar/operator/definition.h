// How an operator project declares its prototype and registers its host functions. The builders only fill
// in a Definition, which libjumar keeps by the operator's type.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "jumar/operator/contexts.h"
#include "jumar/operator/graph_operator.h"
#include "jumar/operator/logging.h"
#include "jumar/operator/parameters.h"

// The vendor's headers let these names go without `std::`.
using std::map;
using std::string;
using std::vector;

namespace optiling {

// The graph compiler asks these. One call of an operator does not.
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator& op, ge::AscendString& result);
using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator& op, const ge::AscendString& config,
                                                  ge::AscendString& result);

struct OpCheckFuncHelper {
  OpCheckFuncHelper(const ge::AscendString& /*question*/, const ge::AscendString& /*type*/, OP_CHECK_FUNC) {}
};

}  // namespace optiling

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"

namespace jumar::operators {

struct Signature {
  std::deque<ops::OpParamDef> inputs, outputs;
  std::map<std::string, std::string> settings;
};

struct Definition {
  Signature common;
  std::map<std::string, Signature> chips;  // what each supported chip changes
  std::deque<ops::OpAttrDef> attributes;
  bool launches_for_empty_outputs = false, is_strict_on_formats = false, falls_back = false;

  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*infer_type)(gert::InferDataTypeContext*) = nullptr;
  ge::graphStatus (*prepare)(gert::TilingParseContext*) = nullptr;
  ge::graphStatus (*tile)(gert::TilingContext*) = nullptr;
  std::function<std::shared_ptr<void>()> make_compile_info;
  std::vector<int32_t> inputs_with_values;
};

// What HCCL needs to know of an operator that communicates.
struct Communication {
  std::vector<std::string> groups;  // each names an attribute
  std::vector<std::string> chips;   // that have a server type of their own
};

#pragma GCC visibility push(default)
std::map<std::string, Definition>& definitions();
// Reports the rules that a finished prototype breaks.
void check(const Definition& definition, const Communication& communication);
// The same for the rules that need every initialiser to have run.
void check_registered_functions();

// The `main` of a project's host code. src/runtime/operator/serve.cpp describes its requests.
int serve(int argc, char** argv);
#pragma GCC visibility pop

template <class Named>
Named& find_or_add(std::deque<Named>& all, const char* name) {
  for (Named& one : all)
    if (one.name == name) return one;
  return all.emplace_back(name);
}

// An operator's settings for a CPU. Jumar runs only its AI Core kernel, so these are checked and no more.
template <class Self>
class CpuSettings {
 public:
  Self& Engine(const char* value) { return fixed("Engine", value, Self::kEngine); }
  Self& OpkernelLib(const char* value) { return fixed("OpkernelLib", value, Self::kLibrary); }
  Self& OpKernelLib(const char* value) { return OpkernelLib(value); }
  Self& FunctionName(const char* value) { return fixed("FunctionName", value, "RunCpuKernel"); }
  Self& ComputeCost(const char* value) { return fixed("ComputeCost", value, "100"); }
  Self& FlagAsync(bool flag) { return fixed("FlagAsync", flag ? "true" : "false", "false"); }
  Self& FlagPartial(bool flag) { return fixed("FlagPartial", flag ? "true" : "false", "false"); }
  Self& UserDefined(bool flag) { return fixed("UserDefined", flag ? "true" : "false", "true"); }
  Self& KernelSo(const char*) { return static_cast<Self&>(*this); }
  Self& ExtendCfgInfo(const char*, const char*) { return static_cast<Self&>(*this); }

 private:
  Self& fixed(const char* api, std::string_view value, const char* only) {
    expect(value == only, api, (std::string("the value ") + only).c_str());
    return static_cast<Self&>(*this);
  }
};

}  // namespace jumar::operators

namespace ops {

enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT };
enum HcclServerType : uint32_t { AICPU, AICORE, CCU, MAX };

struct OpAICPUDef : jumar::operators::CpuSettings<OpAICPUDef> {
  static constexpr const char *kEngine = "DNN_VM_AICPU", *kLibrary = "CUSTAICPUKernel";
};
struct OpHostCPUDef : jumar::operators::CpuSettings<OpHostCPUDef> {
  static constexpr const char *kEngine = "DNN_VM_HOST_CPU", *kLibrary = "CUSTHOSTCPUKernel";
};

class OpMC2Def : public jumar::operators::Communication {
 public:
  OpMC2Def& HcclGroup(const char* group) { return HcclGroup(std::vector{group}); }
  OpMC2Def& HcclGroup(const std::vector<const char*>& all) {
    groups.insert(groups.end(), all.begin(), all.end());
    return *this;
  }
  // Without this, {"a", "b"} could also be a range of characters.
  OpMC2Def& HcclGroup(std::initializer_list<const char*> all) { return HcclGroup(std::vector(all)); }
  void HcclServerType(enum HcclServerType type, const char* chip = nullptr) {
    jumar::operators::expect(type < MAX, "HcclServerType", "AICPU, AICORE or CCU");
    if (chip != nullptr && *chip != 0) chips.emplace_back(chip);
  }
};

class OpAICoreConfig : public jumar::operators::Signature {
 public:
  OpAICoreConfig(const char* /*chip*/ = nullptr) {}

  OpParamDef& Input(const char* name) { return find_or_add(inputs, name); }
  OpParamDef& Output(const char* name) { return find_or_add(outputs, name); }
  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
    const std::string_view mode = value;
    jumar::operators::expect(
        std::string_view(key) != "aclnnSupport.value" || mode == "support_aclnn" || mode == "aclnn_only", key,
        "the value support_aclnn or aclnn_only");
    return set(this, settings[key], value);
  }

  // Settings for the vendor's graph compiler, which change nothing about one call.
  OpAICoreConfig& DynamicCompileStaticFlag(bool) { return *this; }
  OpAICoreConfig& DynamicFormatFlag(bool) { return *this; }
  OpAICoreConfig& DynamicRankSupportFlag(bool) { return *this; }
  OpAICoreConfig& DynamicShapeSupportFlag(bool) { return *this; }
  OpAICoreConfig& NeedCheckSupportFlag(bool) { return *this; }
  OpAICoreConfig& PrecisionReduceFlag(bool) { return *this; }
};

class OpAICoreDef {
 public:
  explicit OpAICoreDef(jumar::operators::Definition& definition) : definition_(definition) {}

  OpAICoreDef& SetTiling(ge::graphStatus (*tile)(gert::TilingContext*)) {
    return jumar::operators::set(this, definition_.tile, tile);
  }
  OpAICoreDef& AddConfig(const char* chip, const OpAICoreConfig& changes = {}) {
    return set(this, definition_.chips[chip], changes);
  }
  OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launches) {
    return jumar::operators::set(this, definition_.launches_for_empty_outputs, launches);
  }
  OpAICoreDef& SetCheckSupport(optiling::OP_CHECK_FUNC) { return *this; }
  optiling::OP_CHECK_FUNC GetCheckSupport() const { return nullptr; }
  optiling::OP_CHECK_FUNC GetOpSelectFormat() const { return nullptr; }
  OpAICoreDef& SetOpSelectFormat(optiling::OP_CHECK_FUNC) { return *this; }
  OpAICoreDef& SetOpSpecInfo(optiling::OP_CHECK_FUNC) { return *this; }
  OpAICoreDef& SetOpSupportInfo(optiling::OP_CHECK_FUNC) { return *this; }
  OpAICoreDef& SetParamGeneralize(optiling::PARAM_GENERALIZE_FUNC) { return *this; }

 private:
  jumar::operators::Definition& definition_;
};

class OpDef {
 public:
  explicit OpDef(const char* type) : definition_(jumar::operators::definitions()[type]), core_(definition_) {}

  OpParamDef& Input(const char* name) { return find_or_add(definition_.common.inputs, name); }
  OpParamDef& Output(const char* name) { return find_or_add(definition_.common.outputs, name); }
  OpAttrDef& Attr(const char* name) { return find_or_add(definition_.attributes, name); }
  OpAICoreDef& AICore() { return core_; }
  OpAICPUDef& AICPU() { return device_cpu_; }
  OpHostCPUDef& HostCPU() { return host_cpu_; }
  OpMC2Def& MC2() { return communication_; }
  OpDef& SetInferShape(ge::graphStatus (*infer)(gert::InferShapeContext*)) {
    return jumar::operators::set(this, definition_.infer_shape, infer);
  }
  OpDef& SetInferDataType(ge::graphStatus (*infer)(gert::InferDataTypeContext*)) {
    return jumar::operators::set(this, definition_.infer_type, infer);
  }
  OpDef& FormatMatchMode(FormatCheckOption mode) {
    return jumar::operators::set(this, definition_.is_strict_on_formats, mode == FormatCheckOption::STRICT);
  }

  // For the vendor's graph compiler and generated files.
  OpDef& SetInferShapeRange(ge::graphStatus (*)(gert::InferShapeRangeContext*)) { return *this; }
  OpDef& EnableFallBack() { return jumar::operators::set(this, definition_.falls_back, true); }
  OpDef& Comment(CommentSection, const char*) { return *this; }

  // OP_ADD calls this.
  bool finish() const {
    check(definition_, communication_);
    return true;
  }

 private:
  jumar::operators::Definition& definition_;
  OpAICoreDef core_;
  OpAICPUDef device_cpu_;
  OpHostCPUDef host_cpu_;
  OpMC2Def communication_;
};

}  // namespace ops

namespace gert {

class OpImplRegisterV2 {
 public:
  using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
  using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
  using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
  using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);

  explicit OpImplRegisterV2(const char* type) : definition_(jumar::operators::definitions()[type]) {}

  OpImplRegisterV2& InferShape(InferShapeKernelFunc infer) {
    return jumar::operators::set(this, definition_.infer_shape, infer);
  }
  OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc) { return *this; }
  OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc infer) {
    return jumar::operators::set(this, definition_.infer_type, infer);
  }
  OpImplRegisterV2& InferOutDataTypeSameWithFirstInput() {
    return InferDataType([](InferDataTypeContext* context) {
      for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index)
        context->SetOutputDataType(index, context->GetInputDataType(0));
      return ge::GRAPH_SUCCESS;
    });
  }
  // For the graph compiler, and for the choice among prebuilt kernels.
  template <class... Value>
  OpImplRegisterV2& PrivateAttr(const char*, const Value&...) {
    return *this;
  }
  OpImplRegisterV2& GenSimplifiedKey(ge::graphStatus (*)(TilingContext*, char*)) { return *this; }
  OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
  OpImplRegisterV2& HostInputs(std::initializer_list<int32_t>) { return *this; }
  OpImplRegisterV2& Tiling(TilingKernelFunc tile, size_t /*capacity*/ = 0) {
    return jumar::operators::set(this, definition_.tile, tile);
  }
  template <class CompileInfo>
  OpImplRegisterV2& TilingParse(ge::graphStatus (*prepare)(TilingParseContext*)) {
    definition_.make_compile_info = [] { return std::make_shared<CompileInfo>(); };
    return jumar::operators::set(this, definition_.prepare, prepare);
  }
  OpImplRegisterV2& InputsDataDependency(const std::vector<int32_t>& inputs) {
    definition_.inputs_with_values.insert(definition_.inputs_with_values.end(), inputs.begin(), inputs.end());
    return *this;
  }
  OpImplRegisterV2& TilingInputsDataDependency(const std::vector<int32_t>& inputs,
                                               std::initializer_list<TilingPlacement> = {}) {
    return InputsDataDependency(inputs);
  }

 private:
  jumar::operators::Definition& definition_;
};

}  // namespace gert

namespace optiling {

using SinkTilingFunc = std::function<ge::graphStatus(gert::TilingContext*)>;

// The tiling runs on the host here, wherever a device would run it.
class DeviceOpImplRegister {
 public:
  DeviceOpImplRegister(const char* type) : type_(type) {}

  DeviceOpImplRegister& Tiling(const SinkTilingFunc& tile) {
    using Plain = gert::OpImplRegisterV2::TilingKernelFunc;
    const Plain* plain = tile.target<Plain>();
    closures()[type_] = tile;
    gert::OpImplRegisterV2(type_.c_str()).Tiling(plain ? *plain : call_closure);
    return *this;
  }

 private:
  // A definition holds a plain function, so a closure is found by the type of its node.
  static std::map<std::string, SinkTilingFunc>& closures() {
    static std::map<std::string, SinkTilingFunc> all;
    return all;
  }
  static ge::graphStatus call_closure(gert::TilingContext* context) {
    const auto found = closures().find(context->GetNodeType());
    return found == closures().end() ? ge::GRAPH_FAILED : found->second(context);
  }

  std::string type_;
};

}  // namespace optiling

#define JUMAR_JOIN_NOW(a, b) a##b
#define JUMAR_JOIN(a, b) JUMAR_JOIN_NOW(a, b)
#define JUMAR_AT_START(Type) [[maybe_unused]] static const Type JUMAR_JOIN(jumar_registered_, __COUNTER__) =
#define OP_ADD(Type, ...) JUMAR_AT_START(bool) Type(#Type).::ops::OpDef::finish()
#define IMPL_OP(Type) JUMAR_AT_START(::gert::OpImplRegisterV2)::gert::OpImplRegisterV2(#Type)
#define IMPL_OP_OPTILING(Type) IMPL_OP(Type)
#define IMPL_OP_INFERSHAPE(Type) IMPL_OP(Type)
#define DEVICE_IMPL_OP_OPTILING(Type) \
  JUMAR_AT_START(::optiling::DeviceOpImplRegister)::optiling::DeviceOpImplRegister(#Type)
// What AddConfig says of the same chip wins, whichever comes first.
#define REGISTER_OP_AICORE_CONFIG(Type, chip, ...)             \
  JUMAR_AT_START(bool)::jumar::operators::definitions()[#Type] \
      .chips.try_emplace(#chip, (__VA_ARGS__)())               \
      .second
