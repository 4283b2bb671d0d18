#include "runtime/aclnn/arguments.h"

#include "numeric/convert.h"
#include "runtime/acl/copies.h"
#include "runtime/aclnn/signature.h"
#include "runtime/operator/element_types.h"

namespace jumar::aclnn {
namespace {

using operators::Parameter;

template <class T>
T value_at(const void* address) {
  return *static_cast<const T*>(address);
}

bool is_dense(const Tensor& tensor) {
  const Extents dense = runtime::dense_strides(tensor.shape);
  for (size_t axis = 0; axis < dense.size(); ++axis)
    if (tensor.shape[axis] != 1 && tensor.strides[axis] != dense[axis])
      return std::ranges::count(tensor.shape, 0) != 0;
  return true;
}

// Adds one element to a tensor that only the host has.
void append(operators::Tensor& tensor, ge::DataType type, const void* value) {
  const operators::ElementType *to = operators::element_type(tensor.type),
                               *from = operators::element_type(type);
  const size_t bytes = divide_up(operators::bits_of(tensor.type), size_t{8});
  tensor.values.resize(tensor.values.size() + bytes);
  char* const place = tensor.values.data() + tensor.values.size() - bytes;
  if (tensor.type == type) {
    std::memcpy(place, value, bytes);
  } else if (to && from && !numeric::is_complex(to->number) && !numeric::is_complex(from->number)) {
    const Conversion how = numeric::is_integer(to->number) ? Conversion{Rounding::Truncate} : Conversion{};
    const uint64_t code = numeric::load(from->number, value, 0);
    numeric::store(to->number, place, 0, numeric::convert(to->number, from->number, code, how));
  } else {
    throw operators::Refusal(
        operators::Refusal::Cause::Arguments,
        fmt::format("a scalar of {} cannot be converted to {}", ge::TypeUtils::DataTypeToSerialString(type),
                    ge::TypeUtils::DataTypeToSerialString(tensor.type)));
  }
  tensor.shape = {static_cast<int64_t>(tensor.values.size() / bytes)};
}

class Reader {
 public:
  Reader(HostCall& call, const operators::Prototype& prototype) : call_(call), prototype_(prototype) {
    given.inputs.resize(prototype.inputs.size());
    given.input_handles.resize(prototype.inputs.size());
    given.outputs.resize(prototype.outputs.size());
    given.output_handles.resize(prototype.outputs.size());
  }

  void read_tensors(const Argument& argument, const void* handle) {
    const bool is_input = argument.side == Argument::Side::Input;
    TensorList& handles = (is_input ? given.input_handles : given.output_handles)[argument.index];
    if (argument.form == Form::Tensor) {
      handles = {static_cast<const aclTensor*>(handle)};
    } else if (const auto* list = find_value<TensorList>(call_, handle, argument.name)) {
      std::ranges::copy_if(*list, std::back_inserter(handles), std::identity());
    }
    for (const aclTensor* item : handles)
      if (const Tensor* found = find_value<Tensor>(call_, item, argument.name))
        (is_input ? given.inputs : given.outputs)[argument.index].push_back(
            {found->type, found->format, found->shape, found->storage_shape,
             is_dense(*found) ? Extents{} : found->strides, found->first_element()});
  }

  // Call it after read_tensors(), since a scalar may take the type of a later input.
  void read_scalars(const Argument& argument, const void* handle) {
    const Parameter& parameter = prototype_.inputs[argument.index];
    ScalarList items{static_cast<const aclScalar*>(handle)};
    if (argument.form == Form::ScalarList) {
      const auto* list = find_value<ScalarList>(call_, handle, argument.name);
      items = list ? *list : ScalarList{};
    }
    operators::Tensor tensor{parameter.converted_to};
    if (const auto like = prototype_.input_named(parameter.converted_like);
        like && !given.inputs[*like].empty())
      tensor.type = given.inputs[*like][0].type;
    for (const aclScalar* item : items)
      if (const Scalar* scalar = find_value<Scalar>(call_, item, argument.name)) {
        if (tensor.type == ge::DT_UNDEFINED) tensor.type = scalar->type;
        append(tensor, scalar->type, scalar->bytes.data());
      }
    if (!items.empty()) given.inputs[argument.index] = {tensor};
  }

  template <class T>
  void read_array(const Argument& argument, const void* handle, ge::DataType type) {
    const auto* values = find_value<std::vector<T>>(call_, handle, argument.name);
    if (!values || (values->empty() && argument.is_optional)) return;
    const std::vector<ge::DataType>& listed = prototype_.inputs[argument.index].types;
    operators::Tensor tensor{.type = std::ranges::count(listed, type) != 0 ? type : listed[0], .shape = {0}};
    for (const T value : *values) append(tensor, type, &value);
    given.inputs[argument.index] = {tensor};
  }

  // With no address it gets its default.
  void read_attribute(const operators::Attribute& attribute, const void* address) {
    std::visit(
        [&]<class Kind>(const Kind& usual) {
          using Stored = std::conditional_t<std::is_same_v<Kind, float>, double, Kind>;
          Stored value = usual;
          if constexpr (std::is_arithmetic_v<Kind>) {
            if (address) value = value_at<Stored>(address);
          } else if (address && (value_at<const void*>(address) || attribute.required)) {
            read_indirect(attribute.name, value_at<const void*>(address), value);
          }
          given.attributes.append(value);
        },
        attribute.value);
  }

  Given given;

 private:
  void read_indirect(const std::string& name, const void* text, std::string& value) {
    text ? void(value = static_cast<const char*>(text)) : report_bad_handle(call_, text, name, "");
  }
  template <class T>
  void read_indirect(const std::string& name, const void* handle, std::vector<T>& value) {
    if (const auto* found = find_value<std::vector<T>>(call_, handle, name)) value = *found;
  }
  void read_indirect(const std::string& name, const void*, std::vector<Extents>&) {
    call_.error(FindingKind::Unsupported,
                "has the `ListListInt` attribute `{}`, which is not supported by Jumar's aclnn", name);
  }

  HostCall& call_;
  const operators::Prototype& prototype_;
};

}  // namespace

Given read_arguments(HostCall& call, const operators::Prototype& prototype, const JumarFunction& function,
                     const void* const* addresses) {
  Reader reader(call, prototype);
  const std::vector<Argument> arguments =
      arguments_of(prototype, function.version, function.takes_values_as_tensors);
  std::vector<const void*> attributes(prototype.definition.attributes.size());
  std::vector<std::pair<const Argument*, const void*>> scalars;
  for (const Argument& argument : arguments) {
    const void* const address = *addresses++;
    if (argument.side == Argument::Side::Attribute) {
      attributes[argument.index] = address;
      continue;
    }
    const auto* const handle = value_at<const void*>(address);
    if (!handle && (argument.is_optional || argument.form == Form::TensorList)) continue;
    switch (argument.form) {
      case Form::Scalar:
      case Form::ScalarList: scalars.emplace_back(&argument, handle); break;
      case Form::IntArray: reader.read_array<int64_t>(argument, handle, ge::DT_INT64); break;
      case Form::FloatArray: reader.read_array<float>(argument, handle, ge::DT_FLOAT); break;
      case Form::BoolArray: reader.read_array<bool>(argument, handle, ge::DT_BOOL); break;
      default: reader.read_tensors(argument, handle);
    }
  }
  for (const auto& [argument, handle] : scalars) reader.read_scalars(*argument, handle);
  for (size_t index = 0; index < attributes.size(); ++index)
    reader.read_attribute(prototype.definition.attributes[index], attributes[index]);

  Given& given = reader.given;
  for (size_t index = 0; index < prototype.outputs.size(); ++index)
    if (const std::optional<size_t> input = prototype.input_named(prototype.outputs[index].name)) {
      given.outputs[index] = given.inputs[*input];
      given.output_handles[index] = given.input_handles[*input];
    }
  return std::move(given);
}

}  // namespace jumar::aclnn
