// Answers requests about an operator project's host code, which is linked into the calling program. Its
// description has the prototypes. A request describes one call: `type`,
// `attributes`, and `inputs` and `outputs` with a list of tensors for each parameter. If it says `infer`, the
// operator's own functions supply the outputs' shapes and types. The reply has the outputs and all that the
// tiling decided.
#include <fmt/format.h>

#include <ranges>

#include "base/json_value.h"
#include "jumar/operator/definition.h"
#include "jumar/operator/tiling_data.h"
#include "runtime/operator/tiling_key.h"
#include "runtime/python/worker.h"

namespace jumar::operators {
namespace {

struct Refusal : std::runtime_error {
  using runtime_error::runtime_error;
};

using base::Json;

Json initial_values(const Parameter& output) {
  Json all = Json::array();
  for (const ops::ScalarVar& one : output.initial)
    all.push_back(one.is_real()                                ? Json(one.scalar_num.value_f32)
                  : one.scalar_type == ops::ScalarType::UINT64 ? Json(one.scalar_num.value_u64)
                                                               : Json(one.scalar_num.value_i64));
  return all;
}

// A parameter with what it takes from the inputs that it follows. Each of those comes earlier.
Parameter resolved(Parameter parameter, const Definition& definition) {
  using enum ops::FollowType;
  const auto& inputs = definition.common.inputs;
  std::string followed = parameter.follows;
  for (const Parameter& input : inputs | std::views::reverse) {
    if (input.name != followed) continue;
    if (parameter.follows_in == ALL || parameter.follows_in == DTYPE)
      parameter.types = input.types, parameter.any_type = input.any_type;
    if (parameter.follows_in == ALL || parameter.follows_in == FORMAT)
      parameter.formats = input.formats, parameter.any_format = input.any_format;
    followed = input.follows;
  }
  // The operator's own inference wins.
  if (parameter.follows_in == DTYPE || parameter.follows_in == FORMAT || definition.infer_shape)
    parameter.follows.clear();
  return parameter;
}

Json describe(const std::deque<ops::OpParamDef>& parameters, const Definition& definition) {
  Json all = Json::array();
  for (const Parameter& declared : parameters) {
    const Parameter parameter = resolved(declared, definition);
    all.push_back({{"name", parameter.name},
                   {"optional", parameter.presence == ops::OPTIONAL},
                   {"is_list", parameter.presence == ops::DYNAMIC},
                   {"types", parameter.types},
                   {"formats", parameter.formats},
                   {"any_type", parameter.any_type},
                   {"any_format", parameter.any_format},
                   {"follows", parameter.follows},
                   {"values_needed", parameter.values_needed},
                   {"initial", initial_values(parameter)},
                   {"shape_from_kernel", parameter.shape_from_kernel}});
  }
  return all;
}

Json describe(const Signature& signature, const Definition& definition) {
  return {{"inputs", describe(signature.inputs, definition)},
          {"outputs", describe(signature.outputs, definition)},
          {"settings", signature.settings}};
}

Json describe(const Definition& definition) {
  Json whole = describe(definition.common, definition);
  whole["chips"] = Json::object();
  for (const auto& [chip, changes] : definition.chips) whole["chips"][chip] = describe(changes, definition);
  whole["attributes"] = Json::array();
  for (const Attribute& attribute : definition.attributes)
    whole["attributes"].push_back(
        {{"name", attribute.name},
         {"required", attribute.required},
         {"default", std::visit([](const auto& value) { return Json(value); }, attribute.value)}});
  whole["launches_for_empty_outputs"] = definition.launches_for_empty_outputs;
  whole["inputs_with_values"] = definition.inputs_with_values;
  return whole;
}

Json describe_project() {
  tiling::check_registered_types();
  Json reply = {{"operators", Json::object()},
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

Arguments arguments_from(const Json& parameters, std::span<std::byte> shared) {
  Arguments arguments;
  for (const Json& tensors : parameters) {
    for (const Json& tensor : tensors) {
      std::vector<char> values;
      if (tensor.contains("values")) {
        const auto* first =
            reinterpret_cast<const char*>(shared.data()) + tensor["values"]["at"].get<size_t>();
        values.assign(first, first + tensor["values"]["bytes"].get<size_t>());
      }
      arguments.tensors.emplace_back(
          gert::StorageShape(shape_from(tensor["shape"]), shape_from(tensor["storage"])),
          gert::CompileTimeTensorDesc(tensor["type"], tensor["format"]), std::move(values));
    }
    arguments.ends.push_back(arguments.tensors.size());
  }
  return arguments;
}

template <class Context>
void run_step(const char* step, ge::graphStatus (*function)(Context*), Call& call) {
  Context context(call);
  if (function && function(&context) != ge::GRAPH_SUCCESS)
    throw Refusal(fmt::format("the {} of {} refused the call", step, call.type));
}

void infer_outputs(const Definition& definition, Call& call) {
  run_step("type inference", definition.infer_type, call);
  run_step("shape inference", definition.infer_shape, call);
  for (gert::Tensor& output : call.outputs.tensors)
    output.GetShape().MutableStorageShape() = output.GetOriginShape();
}

Json decisions_of(const Call& call) {
  const auto* tiling = static_cast<const uint8_t*>(call.tiling->GetData());
  Json reply = {{"tiling", std::vector(tiling, tiling + std::min(call.tiling->GetDataSize(),
                                                                 call.tiling->GetCapacity()))},
                {"key", call.tiling_key},
                {"blocks", call.blocks},
                {"dynamic_ub_bytes", call.dynamic_ub_bytes},
                {"workspace_bytes", *static_cast<const size_t*>(call.workspaces->GetData())},
                {"initializes_outputs", call.initializes_outputs},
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

Json answer_call(const Json& request, std::span<std::byte> shared) {
  Call call{.type = request["type"],
            .inputs = arguments_from(request["inputs"], shared),
            .outputs = arguments_from(request["outputs"], shared)};
  const Definition& definition = definitions().at(call.type);
  for (const Attribute& declared : definition.attributes) {
    const Json& value = request["attributes"].at(call.attributes.GetAttrNum());
    std::visit(
        [&]<class Kind>(const Kind&) {
          call.attributes.append(value.get<std::conditional_t<std::is_same_v<Kind, float>, double, Kind>>());
        },
        declared.value);
  }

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

int serve(int, char** argv) {
  return python::serve_requests(argv, describe_project, [](const Json& request, std::span<std::byte> shared) {
    try {
      return answer_call(request, shared);
    } catch (const Refusal& refusal) {
      return Json{{"error", refusal.what()}, {"refused", true}};
    }
  });
}

}  // namespace jumar::operators
