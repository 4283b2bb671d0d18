// The rules of a prototype, which the vendor's build would apply.
#include "jumar/operator/definition.h"

#include <algorithm>

#include "diag/leniencies.h"

namespace jumar::operators {
namespace {

using Parameters = std::deque<ops::OpParamDef>;

// The vendor's build pastes an attribute's name into a Python script that has these words.
constexpr std::string_view kTakenNames =
    " and as assert break class continue def del elif else except finally for from global if import in is "
    "lambda "
    "not or pass raise return try while with yield False None True nonlocal arg __inputs__ __outputs__ "
    "__attrs__ "
    "options bisheng bisheng_path tikcpp_path impl_mode custom_compile_options custom_all_compile_options "
    "soc_version soc_short custom_compile_options_soc custom_all_compile_options_soc origin_func_name "
    "ascendc_src_dir_ex ascendc_src_dir ascendc_src_file src op_type code_channel op_info compile_op "
    "get_code_channel result isinstance attr get_current_build_config _build_args get_dtype_fmt_options "
    "shutil os "
    "get_kernel_source ascendc_api_version_header_path ascendc_api_version_file ascendc_api_version re ";

void expect_of(bool holds, const std::string& name, const char* rule) {
  if (!holds) expect(false, name.c_str(), rule);
}

const Parameter* find_named(const Parameters& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &Parameter::name);
  return found == all.end() ? nullptr : &*found;
}

void check_either(const Parameter& one, const Parameters& inputs, size_t combinations) {
  const auto fits = [&](size_t count, bool any) { return any || count <= 1 || count == combinations; };
  expect_of(fits(one.types.size(), one.any_type) && fits(one.formats.size(), one.any_format), one.name,
            "a type and a format for each combination that the other parameters list");
  expect_of(!one.has_unknown_shape_formats || !(one.any_type || one.any_format), one.name,
            "no `UnknownShapeFormat` beside `DataTypeList` or `FormatList`");
  expect_of(one.binary_types.empty() || (one.binary_types.size() == one.types.size() && !one.is_converted),
            one.name, "one `DataTypeForBinQuery` for each type, and no `To` beside it");
  expect_of(one.binary_formats.empty() ||
                (one.binary_formats.size() == one.formats.size() && !one.is_scalar && !one.values_needed),
            one.name, "one `FormatForBinQuery` for each format, and no `Scalar` or `ValueDepend` beside it");
  expect_of(one.converted_like.empty() || find_named(inputs, one.converted_like), one.name,
            "an input's name for `To`");
  expect_of(!one.is_converted || one.is_scalar, one.name, "`Scalar` or `ScalarList` for `To`");
  expect_of(one.version == 0 || one.presence == ops::OPTIONAL, one.name, "to be optional for `Version`");
  expect_of(one.presence != ops::IGNORE, one.name, "a `ParamType` of REQUIRED, OPTIONAL or DYNAMIC");
  if (one.follows.empty()) return;
  const Parameter* followed = find_named(inputs, one.follows);
  expect_of(followed && followed != &one, one.name, "another input's name for `Follow`");
  expect_of(!followed || followed->follows.empty() || followed->follows_in == one.follows_in, one.name,
            "the `FollowType` of the input that it follows");
}

bool is_integer(ge::DataType type) {
  constexpr ge::DataType kIntegers[] = {ge::DT_INT8,  ge::DT_UINT8,  ge::DT_INT16, ge::DT_UINT16,
                                        ge::DT_INT32, ge::DT_UINT32, ge::DT_INT64, ge::DT_UINT64};
  return std::ranges::count(kIntegers, type) != 0;
}

void check_zeroed_types(const Parameter& output) {
  const auto is_listed = [](ge::DataType type) {
    return is_integer(type) || type == ge::DT_FLOAT || type == ge::DT_FLOAT16;
  };
  if (!std::ranges::all_of(output.types, is_listed))
    abi::report_on_host(diag::severity_of(diag::Leniency::ZeroOfUnlistedType),
                        "`%s` needs integers, float or half for `InitValue(0)`", output.name.c_str());
}

void check_input(const Parameter& input) {
  expect_of(!input.shape_from_kernel && input.initial.empty(), input.name,
            "to be an output for `OutputShapeDependOnCompute` or `InitValue`");
  expect_of(input.follows.empty() || input.follows_in != ops::FollowType::SHAPE, input.name,
            "to be an output to follow a shape");
  if (!input.values_needed) return;
  const auto all_are = [&](ge::DataType type) {
    return std::ranges::count(input.types, type) == std::ssize(input.types);
  };
  const bool whole = std::ranges::all_of(input.types, is_integer);
  expect_of(all_are(ge::DT_FLOAT) || all_are(ge::DT_BOOL) ||
                (whole && std::ranges::count(input.types, ge::DT_INT64) != 0),
            input.name, "only floats, only bools, or integers with DT_INT64 among them, for `ValueDepend`");
}

void check_output(const Parameter& output) {
  expect_of(!output.values_needed && !output.is_scalar, output.name,
            "to be an input for `ValueDepend`, `Scalar` or `ScalarList`");
  if (output.initial_form == Parameter::InitialForm::Zero) check_zeroed_types(output);
  if (output.initial_form != Parameter::InitialForm::List || output.types.empty()) return;
  bool agrees = output.initial.size() == output.types.size();
  for (size_t index = 0; agrees && index < output.types.size(); ++index)
    agrees = output.initial[index] ==
             output.initial[std::ranges::find(output.types, output.types[index]) - output.types.begin()];
  expect_of(agrees, output.name, "one `InitValue` for each type, and equal values for equal types");
}

// They are numbered together, from 1.
void check_versions(const Definition& definition) {
  std::set<uint32_t> versions{0};
  for (const Parameter& input : definition.common.inputs) versions.insert(input.version);
  for (const Attribute& attribute : definition.attributes) versions.insert(attribute.version);
  expect(*versions.rbegin() + 1 == versions.size(), "Version", "numbers that start at 1 and leave no gap");
}

}  // namespace

std::map<std::string, Definition>& definitions() {
  static std::map<std::string, Definition> all;
  return all;
}

void check_registered_functions() {
  for (const auto& [type, definition] : definitions())
    expect_of(!definition.falls_back || (definition.infer_shape && definition.infer_type), type,
              "functions that infer its shapes and its types, for `EnableFallBack`");
}

void check(const Definition& definition, const Communication& communication) {
  const auto& [inputs, outputs, settings] = definition.common;
  size_t combinations = 1;
  for (const Parameters* side : {&inputs, &outputs})
    for (const Parameter& one : *side)
      combinations = std::max(combinations, one.any_type ? 0 : one.types.size());
  for (const Parameters* side : {&inputs, &outputs})
    for (const Parameter& one : *side) {
      check_either(one, inputs, combinations);
      side == &inputs ? check_input(one) : check_output(one);
    }
  check_versions(definition);
  for (const Attribute& attribute : definition.attributes) {
    expect_of(kTakenNames.find(" " + attribute.name + " ") == std::string_view::npos, attribute.name,
              "another name, as the vendor's build uses this one");
    expect_of(attribute.required || attribute.has_default, attribute.name,
              "a default value, as it is optional");
    expect_of(attribute.version == 0 || !attribute.required, attribute.name, "to be optional for `Version`");
    // An output may have an input's name, which means that it is written in place.
    expect_of(!find_named(inputs, attribute.name) && !find_named(outputs, attribute.name), attribute.name,
              "a name that no input or output has");
  }
  for (const std::string& group : communication.groups) {
    const auto found = std::ranges::find(definition.attributes, group, &Attribute::name);
    expect_of(found != definition.attributes.end() && found->required &&
                  std::holds_alternative<std::string>(found->value),
              group, "to be a required String attribute for `HcclGroup`");
  }
  for (const std::string& chip : communication.chips)
    expect_of(definition.chips.contains(chip), chip, "an `AddConfig` for `HcclServerType`");
}

}  // namespace jumar::operators
