// The inputs, outputs and attributes of an operator's prototype.
#pragma once

#include <optional>
#include <variant>

#include "jumar/abi/host.h"
#include "jumar/operator/values.h"

namespace jumar::operators {

// A prototype that breaks a rule may still describe the call that is made here.
inline void expect(bool holds, const char* api, const char* rule) {
  if (!holds) abi::report_on_host(Severity::Warning, "`%s` needs %s", api, rule);
}

// Sets one field of a builder, and returns the builder.
template <class Builder, class Field, class Value>
Builder& set(Builder* builder, Field& field, const Value& value) {
  field = value;
  return *builder;
}

}  // namespace jumar::operators

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };

// clang-format off
enum class ScalarType : uint32_t {
  UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16, INVALID_DTYPE = UINT32_MAX,
};
// clang-format on

union ScalarNum {
  ScalarNum() : value_u64(0) {}
  explicit ScalarNum(uint64_t value) : value_u64(value) {}
  explicit ScalarNum(int64_t value) : value_i64(value) {}
  explicit ScalarNum(float value) : value_f32(value) {}

  uint64_t value_u64;
  int64_t value_i64;
  float value_f32;
};

struct ScalarVar {
  ScalarVar() = default;
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  ScalarVar(ScalarType type, Number number)
      : scalar_type(type),
        scalar_num(is_real()                    ? ScalarNum(static_cast<float>(number))
                   : type == ScalarType::UINT64 ? ScalarNum(static_cast<uint64_t>(number))
                                                : ScalarNum(static_cast<int64_t>(number))) {}

  bool is_real() const { return scalar_type == ScalarType::FLOAT32 || scalar_type == ScalarType::FLOAT16; }
  bool operator==(const ScalarVar& other) const {
    return scalar_type == other.scalar_type &&
           (is_real() ? scalar_num.value_f32 == other.scalar_num.value_f32
                      : scalar_num.value_u64 == other.scalar_num.value_u64);
  }

  ScalarType scalar_type = ScalarType::INVALID_DTYPE;
  ScalarNum scalar_num;
};

}  // namespace ops

namespace jumar::operators {

struct Parameter {
  std::string name;
  ops::Option presence = ops::REQUIRED;
  // Entry i of every parameter makes one supported combination, unless any entry goes with all of them.
  std::vector<ge::DataType> types;
  std::vector<ge::Format> formats;
  bool any_type = false, any_format = false;
  std::string follows;  // an earlier input
  ops::FollowType follows_in = ops::FollowType::ALL;
  bool values_needed = false;
  std::vector<ops::ScalarVar> initial;  // of an output: one value, or one for each type
  bool shape_from_kernel = false;

  // How aclnn takes it.
  bool is_made_contiguous = false, takes_views = false;
  bool is_scalar = false, is_scalar_list = false, is_converted = false;
  ge::DataType converted_to = ge::DT_UNDEFINED;
  std::string converted_like;  // an input
  uint32_t version = 0;

  // These shape only the vendor's binaries, and are kept to be checked.
  std::vector<ge::DataType> binary_types;
  std::vector<ge::Format> binary_formats;
  bool has_unknown_shape_formats = false;
  enum class InitialForm { None, Zero, One, List } initial_form = InitialForm::None;
};

using AttributeValue = std::variant<int64_t, float, bool, std::string, std::vector<int64_t>,
                                    std::vector<float>, std::vector<bool>, std::vector<std::vector<int64_t>>>;

struct Attribute {
  std::string name;
  AttributeValue value;
  bool required = true, has_default = false;
  uint32_t version = 0;
};

}  // namespace jumar::operators

namespace ops {

class OpParamDef : public jumar::operators::Parameter {
 public:
  explicit OpParamDef(const char* parameter) { name = parameter; }

  OpParamDef& ParamType(Option option) { return set(this, presence, option); }
  OpParamDef& DataType(const std::vector<ge::DataType>& all) { return list(types, any_type, all, false); }
  OpParamDef& DataTypeList(const std::vector<ge::DataType>& all) { return list(types, any_type, all, true); }
  OpParamDef& Format(const std::vector<ge::Format>& all) { return list(formats, any_format, all, false); }
  OpParamDef& FormatList(const std::vector<ge::Format>& all) { return list(formats, any_format, all, true); }
  OpParamDef& Follow(const char* input, FollowType kind = FollowType::ALL) {
    follows_in = kind;
    return set(this, follows, input);
  }
  OpParamDef& ValueDepend(Option option, DependScope = DependScope::ALL) {
    return set(this, values_needed, option != IGNORE);
  }
  OpParamDef& InitValue(uint64_t value) {
    jumar::operators::expect(value == 0, "InitValue", "a `ScalarVar` for any value but 0");
    return start_with(InitialForm::Zero, {ScalarVar(ScalarType::UINT64, 0)});
  }
  OpParamDef& InitValue(const ScalarVar& value) { return start_with(InitialForm::One, {value}); }
  OpParamDef& InitValue(const std::vector<ScalarVar>& values) {
    return start_with(InitialForm::List, values);
  }
  OpParamDef& OutputShapeDependOnCompute() { return set(this, shape_from_kernel, true); }

  OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>& all) {
    return set(this, binary_types, all);
  }
  OpParamDef& FormatForBinQuery(const std::vector<ge::Format>& all) { return set(this, binary_formats, all); }
  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) {
    return set(this, has_unknown_shape_formats, true);
  }
  OpParamDef& Scalar() { return set(this, is_scalar, true); }
  OpParamDef& ScalarList() { return set(&Scalar(), is_scalar_list, true); }
  OpParamDef& To(ge::DataType type) { return set(&set(this, converted_to, type), is_converted, true); }
  OpParamDef& To(const char* input) { return set(&To(ge::DT_UNDEFINED), converted_like, input); }
  OpParamDef& Version(uint32_t number) { return set(this, version, number); }
  OpParamDef& AutoContiguous() { return set(this, is_made_contiguous, true); }
  OpParamDef& IgnoreContiguous() { return set(this, takes_views, true); }
  OpParamDef& Comment(const char*) { return *this; }

 private:
  OpParamDef& start_with(InitialForm form, const std::vector<ScalarVar>& values) {
    jumar::operators::expect(initial_form == InitialForm::None || initial_form == form, "InitValue",
                             "to be called in only one of its forms for an output");
    initial_form = form;
    return set(this, initial, values);
  }
  template <class T>
  OpParamDef& list(std::vector<T>& field, bool& any, const std::vector<T>& all, bool as_list) {
    jumar::operators::expect(field.empty() || any == as_list, name.c_str(),
                             "either `DataType` or `DataTypeList`, and either `Format` or `FormatList`");
    any = as_list;
    return set(this, field, all);
  }
};

class OpAttrDef : public jumar::operators::Attribute {
 public:
  explicit OpAttrDef(const char* attribute) : text_(attribute) { name = attribute; }

  OpAttrDef& AttrType(Option option) {
    jumar::operators::expect(option == REQUIRED || option == OPTIONAL, "AttrType", "REQUIRED or OPTIONAL");
    return set(this, required, option == REQUIRED);
  }
  OpAttrDef& Int() { return hold<int64_t>({}); }
  OpAttrDef& Int(int64_t given) { return hold(std::optional(given)); }
  OpAttrDef& Float() { return hold<float>({}); }
  OpAttrDef& Float(float given) { return hold(std::optional(given)); }
  OpAttrDef& Bool() { return hold<bool>({}); }
  OpAttrDef& Bool(bool given) { return hold(std::optional(given)); }
  OpAttrDef& String() { return hold<std::string>({}); }
  OpAttrDef& String(const char* given) { return hold<std::string>(given); }
  OpAttrDef& ListInt() { return hold<std::vector<int64_t>>({}); }
  OpAttrDef& ListInt(const std::vector<int64_t>& given) { return hold(std::optional(given)); }
  OpAttrDef& ListFloat() { return hold<std::vector<float>>({}); }
  OpAttrDef& ListFloat(const std::vector<float>& given) { return hold(std::optional(given)); }
  OpAttrDef& ListBool() { return hold<std::vector<bool>>({}); }
  OpAttrDef& ListBool(const std::vector<bool>& given) { return hold(std::optional(given)); }
  OpAttrDef& ListListInt() { return hold<std::vector<std::vector<int64_t>>>({}); }
  OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& given) {
    return hold(std::optional(given));
  }
  OpAttrDef& Version(uint32_t number) { return set(this, version, number); }
  OpAttrDef& Comment(const char*) { return *this; }

  ge::AscendString& GetName() const { return text_; }
  bool IsRequired() const { return required; }

 private:
  template <class Value>
  OpAttrDef& hold(const std::optional<Value>& given) {
    has_default = given.has_value();
    value.emplace<Value>(given.value_or(Value{}));  // an assignment draws a false warning from GCC 12
    return *this;
  }

  mutable ge::AscendString text_;
};

}  // namespace ops
