#include "runtime/aclnn/signature.h"

namespace jumar::aclnn {
namespace {

using operators::Parameter;

Form form_of(const Parameter& parameter, bool takes_values_as_tensors) {
  if (parameter.is_scalar) return parameter.is_scalar_list ? Form::ScalarList : Form::Scalar;
  if (parameter.presence == ops::DYNAMIC) return Form::TensorList;
  if (!parameter.values_needed || takes_values_as_tensors || parameter.types.empty()) return Form::Tensor;
  return parameter.types[0] == ge::DT_FLOAT  ? Form::FloatArray
         : parameter.types[0] == ge::DT_BOOL ? Form::BoolArray
                                             : Form::IntArray;
}

std::string camel_case(std::string_view name) {
  std::string joined;
  for (size_t at = 0; at < name.size(); ++at)
    if (name[at] != '_')
      joined += at > 0 && name[at - 1] == '_' ? static_cast<char>(toupper(name[at])) : name[at];
  return joined;
}

}  // namespace

std::vector<Argument> arguments_of(const operators::Prototype& prototype, uint32_t version,
                                   bool takes_values_as_tensors) {
  using enum Argument::Side;
  // In the order of AttributeValue.
  constexpr Form kAttributeForms[] = {Form::Int,      Form::Float,      Form::Bool,      Form::String,
                                      Form::IntArray, Form::FloatArray, Form::BoolArray, Form::Nested};
  std::vector<Argument> all;
  for (size_t index = 0; index < prototype.inputs.size(); ++index) {
    const Parameter& input = prototype.inputs[index];
    const bool is_optional = input.presence == ops::OPTIONAL;
    const bool is_written = std::ranges::count(prototype.outputs, input.name, &Parameter::name) != 0;
    if (input.version <= version)
      all.push_back({Input, index, form_of(input, takes_values_as_tensors),
                     camel_case(input.name) + (is_written    ? "Ref"
                                               : is_optional ? "Optional"
                                                             : ""),
                     is_optional, is_written});
  }
  for (size_t index = 0; index < prototype.definition.attributes.size(); ++index) {
    const operators::Attribute& attribute = prototype.definition.attributes[index];
    const Form form = kAttributeForms[attribute.value.index()];
    const bool is_optional =
        !attribute.required && form != Form::Int && form != Form::Float && form != Form::Bool;
    if (attribute.version <= version)
      all.push_back({Attribute, index, form, camel_case(attribute.name) + (is_optional ? "Optional" : ""),
                     is_optional});
  }
  for (size_t index = 0; index < prototype.outputs.size(); ++index) {
    const Parameter& output = prototype.outputs[index];
    const bool is_optional = output.presence == ops::OPTIONAL;
    if (!prototype.input_named(output.name))
      all.push_back({Output, index, output.presence == ops::DYNAMIC ? Form::TensorList : Form::Tensor,
                     (prototype.outputs.size() == 1 ? "out" : camel_case(output.name) + "Out") +
                         (is_optional ? "Optional" : ""),
                     is_optional});
  }
  return all;
}

}  // namespace jumar::aclnn
