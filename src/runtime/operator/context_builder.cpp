#include "jumar/operator/context_builder.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <utility>

#include "arch/soc.h"
#include "numeric/convert.h"
#include "runtime/operator/package.h"

namespace context_ascendc {

using jumar::DataType;
using jumar::operators::Arguments;

namespace {

void lay_out(Arguments& arguments, const std::vector<uint32_t>& counts) {
  arguments = {};
  for (const uint32_t count : counts) {
    arguments.tensors.resize(arguments.tensors.size() + count);
    arguments.ends.push_back(arguments.tensors.size());
  }
}

}  // namespace

bool ContextBuilder::require(bool holds, const char* api, const char* rule) {
  if (!holds && !std::exchange(failed_, true))
    jumar::abi::report_on_host(jumar::Severity::Error, "`ContextBuilder::%s` needs %s", api, rule);
  return holds;
}

ContextBuilder& ContextBuilder::SetOpNameType(const std::string& name, const std::string& type) {
  call_.name = name;
  call_.type = type;
  return *this;
}

ContextBuilder& ContextBuilder::NodeIoNum(size_t inputs, size_t outputs) {
  input_parameters_ = inputs;
  lay_out(call_.outputs, std::vector<uint32_t>(outputs, 1));
  return *this;
}

ContextBuilder& ContextBuilder::IrInstanceNum(const std::vector<uint32_t>& counts) {
  has_instances_ = true;
  lay_out(call_.inputs, counts);
  return *this;
}

gert::Tensor* ContextBuilder::place(const char* api, Arguments& arguments, int32_t index) {
  return require(input_parameters_ && has_instances_, api, "`NodeIoNum` and `IrInstanceNum` before it") &&
                 require(index >= 0 && std::cmp_less(index, arguments.tensors.size()), api,
                         "an index below the number of tensors")
             ? &arguments.tensors[index]
             : nullptr;
}

// The values of a half or a bfloat16 tensor are given as floats.
ContextBuilder& ContextBuilder::AddInputTd(int32_t index, ge::DataType type, ge::Format origin,
                                           ge::Format storage, const gert::StorageShape& shape,
                                           void* values) {
  gert::Tensor* tensor = place("AddInputTd", call_.inputs, index);
  if (!tensor) return *this;
  *tensor = {shape, {type, storage, origin}};
  if (!values) return *this;
  std::vector<char> bytes(tensor->GetSize());
  if (type == ge::DT_FLOAT16 || type == ge::DT_BF16)
    jumar::numeric::narrow(type == ge::DT_BF16 ? DataType::BFloat16 : DataType::Half,
                           static_cast<const float*>(values), bytes.data(), tensor->GetShapeSize());
  else
    std::copy_n(static_cast<const char*>(values), bytes.size(), bytes.data());
  *tensor = {shape, *tensor, std::move(bytes)};
  return *this;
}

ContextBuilder& ContextBuilder::AddInputTd(int32_t index, ge::DataType type, ge::Format origin,
                                           ge::Format storage, const gert::StorageShape& shape,
                                           const std::string& file) {
  gert::Tensor* tensor = place("AddInputTd", call_.inputs, index);
  if (!tensor) return *this;
  *tensor = {shape, {type, storage, origin}};
  std::vector<char> bytes(tensor->GetSize());
  const bool is_whole = std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)).good();
  if (require(is_whole, "AddInputTd", "a file that holds the whole tensor"))
    *tensor = {shape, *tensor, std::move(bytes)};
  return *this;
}

ContextBuilder& ContextBuilder::AddOutputTd(int32_t index, ge::DataType type, ge::Format origin,
                                            ge::Format storage, const gert::StorageShape& shape) {
  if (gert::Tensor* tensor = place("AddOutputTd", call_.outputs, index))
    *tensor = {shape, {type, storage, origin}};
  return *this;
}

ContextBuilder& ContextBuilder::CompileInfo(void* info) {
  is_for_tiling_ = true;
  call_.compile_info = {std::shared_ptr<void>(), info};
  return *this;
}

ContextBuilder& ContextBuilder::PlatformInfo(void* platform) {
  is_for_tiling_ = true;
  call_.given_platform = static_cast<fe::PlatFormInfos*>(platform);
  return *this;
}

ContextBuilder& ContextBuilder::AddPlatformInfo(const char* chip) {
  is_for_tiling_ = true;
  call_.platform.soc = chip ? jumar::arch::find_soc(chip) : nullptr;
  require(!chip || call_.platform.soc, "AddPlatformInfo", "the name of a chip that Jumar knows");
  return *this;
}

ContextBuilder& ContextBuilder::TilingData(void* data) {
  is_for_tiling_ = true;
  call_.tiling = {std::shared_ptr<void>(), static_cast<gert::TilingData*>(data)};
  return *this;
}

ContextBuilder& ContextBuilder::Workspace(gert::ContinuousVector* sizes) {
  is_for_tiling_ = true;
  call_.workspaces = {std::shared_ptr<void>(), sizes};
  return *this;
}

std::shared_ptr<KernelRunContextHolder> ContextBuilder::BuildKernelRunContext() {
  require(!is_for_tiling_, "BuildKernelRunContext",
          "`Inputs` and `Outputs`, not the setters of a tiling context");
  if (failed_) return nullptr;
  // A TilingParse function finds the platform in its second input, and fills in its first output.
  jumar::operators::Call call = call_;
  if (call.raw_inputs.size() > 1) call.given_platform = static_cast<fe::PlatFormInfos*>(call.raw_inputs[1]);
  if (!call.raw_outputs.empty()) call.compile_info = {std::shared_ptr<void>(), call.raw_outputs[0]};
  return std::make_shared<KernelRunContextHolder>(std::move(call));
}

std::shared_ptr<KernelRunContextHolder> ContextBuilder::BuildTilingContext() {
  require(input_parameters_.has_value() == has_instances_, "BuildTilingContext",
          "both `NodeIoNum` and `IrInstanceNum`, or neither");
  return failed_ ? nullptr : std::make_shared<KernelRunContextHolder>(call_);
}

bool OpTilingRegistry::LoadTilingLibrary(const char* path) const {
  if (path && dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW)) return true;
  fmt::print(stderr, "jumar: LoadTilingLibrary: {}\n", path ? dlerror() : "the path is null");
  return false;
}

TilingFunc OpTilingRegistry::GetTilingFunc(const char* type) const {
  for (const auto* all : {&jumar::operators::definitions(), &jumar::operators::packaged_definitions()})
    if (const auto found = all->find(type ? type : ""); found != all->end()) return found->second.tile;
  return nullptr;
}

}  // namespace context_ascendc
