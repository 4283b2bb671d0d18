// Answers one request about an operator project's host code, which is linked into the calling program:
//
//   program REQUEST.json REPLY.json
//
// An empty request gets the program's path and the prototypes. Any other describes one call: `type`,
// `attributes`, and `inputs` and `outputs` with a list of tensors for each parameter. If it says `infer`, the
// operator's own functions supply the outputs' shapes and types. The reply has the outputs and all that the
// tiling decided.
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "base/files.h"
#include "base/json_value.h"
#include "jumar/operator/definition.h"
#include "jumar/operator/tiling_data.h"
#include "runtime/operator/tiling_key.h"

namespace jumar::operators {
namespace {

using base::Json;

std::map<std::string, Definition>& definitions() {
  static std::map<std::string, Definition> all;
  return all;
}

Json describe(const std::deque<Parameter>& parameters) {
  Json all = Json::array();
  for (const Parameter& parameter : parameters)
    all.push_back({{"name", parameter.name},
                   {"optional", parameter.presence == Presence::Optional},
                   {"is_list", parameter.presence == Presence::List},
                   {"types", parameter.types},
                   {"formats", parameter.formats},
                   {"any_type", parameter.any_type},
                   {"any_format", parameter.any_format},
                   {"follows", parameter.follows},
                   {"values_needed", parameter.values_needed}});
  return all;
}

Json describe(const Signature& signature) {
  return {{"inputs", describe(signature.inputs)},
          {"outputs", describe(signature.outputs)},
          {"settings", signature.settings}};
}

Json describe(const Definition& definition) {
  Json whole = describe(definition.common);
  whole["chips"] = Json::object();
  for (const auto& [chip, changes] : definition.chips) whole["chips"][chip] = describe(changes);
  whole["attributes"] = Json::array();
  for (const Attribute& attribute : definition.attributes)
    whole["attributes"].push_back(
        {{"name", attribute.name},
         {"required", attribute.required},
         {"default", std::visit([](const auto& value) { return Json(value); }, attribute.value)}});
  whole["inputs_with_values"] = definition.inputs_with_values;
  return whole;
}

Json describe_project() {
  Json reply = {{"program", std::filesystem::read_symlink("/proc/self/exe")},
                {"operators", Json::object()},
                {"structs", Json::array()},
                {"tiling_types", tiling::registered_types()}};
  for (const auto& [type, definition] : definitions()) reply["operators"][type] = describe(definition);
  for (const tiling::Field& field : tiling::declared_fields())
    reply["structs"].push_back(
        {{"struct", field.owner}, {"type", field.type}, {"name", field.name}, {"count", field.count}});
  return reply;
}

gert::Shape shape_from(const Json& extents) {
  gert::Shape shape;
  for (const Json& extent : extents) shape.AppendDim(extent);
  return shape;
}

Arguments arguments_from(const Json& parameters) {
  Arguments arguments;
  for (const Json& tensors : parameters) {
    for (const Json& tensor : tensors) {
      std::vector<char> values;
      if (tensor.contains("values")) {
        std::ifstream file(tensor["values"].get<std::string>(), std::ios::binary);
        values.assign(std::istreambuf_iterator<char>(file), {});
      }
      arguments.tensors.emplace_back(
          gert::StorageShape(shape_from(tensor["shape"]), shape_from(tensor["storage"])),
          gert::CompileTimeTensorDesc(tensor["type"], tensor["format"]), std::move(values));
    }
    arguments.ends.push_back(arguments.tensors.size());
  }
  return arguments;
}

// Owns the attributes' values, in the forms that RuntimeAttrs hands out.
class AttributeStore {
 public:
  const void* hold(int64_t, const Json& value) { return keep(value.get<int64_t>()); }
  const void* hold(float, const Json& value) { return keep(Real{value, value}); }
  // Tilings read these through wider pointers too.
  const void* hold(bool, const Json& value) { return keep(int64_t{value.get<bool>()}); }
  const void* hold(const std::string&, const Json& value) { return keep(value.get<std::string>())->c_str(); }

  template <class T>
  const void* hold(const std::vector<T>&, const Json& values) {
    using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
    const auto given = values.get<std::vector<T>>();
    return keep(
        gert::ContinuousVector(keep(std::vector<Stored>(given.begin(), given.end()))->data(), given.size()));
  }

 private:
  template <class T>
  const T* keep(T value) {
    return static_cast<const T*>(kept_.emplace_back(std::make_shared<T>(std::move(value))).get());
  }

  std::vector<std::shared_ptr<void>> kept_;
};

template <class Context>
void run_step(const char* step, const std::function<ge::graphStatus(Context*)>& function, Call& call) {
  Context context(call);
  if (function && function(&context) != ge::GRAPH_SUCCESS)
    throw std::runtime_error(fmt::format("the {} of {} refused the call", step, call.type));
}

void infer_outputs(const Definition& definition, Call& call) {
  run_step("type inference", definition.infer_type, call);
  run_step("shape inference", definition.infer_shape, call);
  for (gert::Tensor& output : call.outputs.tensors)
    output.GetShape().MutableStorageShape() = output.GetOriginShape();
}

Json decisions_of(const Call& call) {
  const auto* tiling = static_cast<const uint8_t*>(call.tiling.GetData());
  Json reply = {{"tiling", std::vector(tiling, tiling + std::min(call.tiling.GetDataSize(),
                                                                 call.tiling.GetCapacity()))},
                {"key", call.tiling_key},
                {"blocks", call.blocks},
                {"dynamic_ub_bytes", call.dynamic_ub_bytes},
                {"workspace_bytes", call.workspaces.front()},
                {"outputs", Json::array()}};
  for (const gert::Tensor& output : call.outputs.tensors) {
    Json shape = Json::array();
    for (size_t axis = 0; axis < output.GetOriginShape().GetDimNum(); ++axis)
      shape.push_back(output.GetOriginShape()[axis]);
    reply["outputs"].push_back({{"shape", shape}, {"type", output.GetDataType()}});
  }
  if (const Instantiation* chosen = instantiation_of(call.tiling_key)) {
    for (const auto& argument : chosen->arguments)
      reply["template_arguments"].push_back({{"value", argument.value}, {"is_type", argument.is_type}});
    if (chosen->kernel_type) reply["kernel_type"] = *chosen->kernel_type;
    reply["deterministic"] = chosen->deterministic;
  }
  return reply;
}

Json answer_call(const Json& request) {
  Call call{.type = request["type"],
            .inputs = arguments_from(request["inputs"]),
            .outputs = arguments_from(request["outputs"])};
  const Definition& definition = definitions().at(call.type);
  AttributeStore store;
  std::vector<const void*> attributes;
  for (const Attribute& declared : definition.attributes) {
    const Json& value = request["attributes"].at(attributes.size());
    attributes.push_back(
        std::visit([&](const auto& kind) { return store.hold(kind, value); }, declared.value));
  }
  call.attributes = gert::RuntimeAttrs(std::move(attributes));

  if (request["infer"].get<bool>()) {
    if (!definition.infer_shape)
      throw std::runtime_error(
          fmt::format("{} infers no shapes, so the call must give its outputs", call.type));
    infer_outputs(definition, call);
  }
  if (!definition.tile) throw std::runtime_error(fmt::format("{} registers no tiling function", call.type));
  if (definition.make_compile_info) call.compile_info = definition.make_compile_info();
  run_step("TilingParse function", definition.prepare, call);
  run_step("tiling", definition.tile, call);
  return decisions_of(call);
}

}  // namespace

Definition& definition_of(const char* type) { return definitions()[type]; }

int serve(int argc, char** argv) {
  try {
    if (argc != 3) throw std::runtime_error("expected the files of a request and of its reply");
    const Json request = Json::parse(std::ifstream(argv[1]));
    base::write_file(argv[2], base::dump(request.empty() ? describe_project() : answer_call(request)));
    return 0;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
  }
}

}  // namespace jumar::operators
