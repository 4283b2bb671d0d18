#include "driver/new_project.h"

#include <fmt/ranges.h>

#include <filesystem>
#include <regex>

#include "base/files.h"
#include "base/json_value.h"
#include "base/spelling.h"
#include "base/text.h"
#include "driver/installation.h"
#include "driver/system/error.h"
#include "driver/system/files.h"
#include "jumar/operator/type_codes.h"
#include "runtime/operator/prototype.h"

namespace jumar::driver {
namespace {

using base::Json;
using Files = std::map<std::string, std::string>;

std::string upper_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return text;
}

std::string name_in(const Json& entry, const char* key) {
  if (!entry.contains(key) || !entry[key].is_string()) fail("`{}` is missing in {}", key, entry.dump());
  std::string name = entry[key];
  if (!std::regex_match(name, std::regex(R"([A-Za-z_]\w*)")))
    fail("`{}` is not a name that C++ can use", name);
  return name;
}

// A list, or one text with commas.
Strings texts_in(const Json& entry, const char* key) {
  const Json& value = base::children(entry, key);
  Strings texts = value.is_string() ? split(value.get<std::string>(), ',') : value.get<Strings>();
  for (std::string& text : texts) text = std::string(base::trimmed(text));
  return texts;
}

std::string enumerators(const Strings& given, const std::string& prefix) {
#define JUMAR_NAME(name, ...) #name,
  static const Strings kKnown{JUMAR_GRAPH_TYPES(JUMAR_NAME) JUMAR_GRAPH_FORMATS(JUMAR_NAME)};
#undef JUMAR_NAME
  static const std::map<std::string, std::string> kAliases{{"FP16", "FLOAT16"},   {"HALF", "FLOAT16"},
                                                           {"FP32", "FLOAT"},     {"FLOAT32", "FLOAT"},
                                                           {"FLOAT64", "DOUBLE"}, {"BFLOAT16", "BF16"}};
  Strings spelled;
  for (const std::string& word : given) {
    std::string name = upper_case(word);
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
    name = prefix + (kAliases.contains(name) ? kAliases.at(name) : name);
    if (std::ranges::count(kKnown, name) == 0)
      fail("`{}` is not {}", word, prefix == "DT_" ? "a type" : "a format");
    spelled.push_back("ge::" + name);
  }
  return join(spelled, ", ");
}

std::string presence_in(const Json& entry) {
  const std::string presence = upper_case(entry.value("param_type", entry.value("paramType", "required")));
  if (!is_any_of(presence, {"REQUIRED", "OPTIONAL", "DYNAMIC"}))
    fail("the `param_type` of `{}` must be required, optional or dynamic", name_in(entry, "name"));
  return presence;
}

std::string declare_tensor(const char* side, const Json& entry) {
  const Strings types = texts_in(entry, "type");
  Strings formats = texts_in(entry, "format");
  if (formats.size() <= 1) formats.resize(types.size(), formats.empty() ? "ND" : std::string(formats[0]));
  if (types.empty() || formats.size() != types.size())
    fail("`{}` needs some types, and a format for each", name_in(entry, "name"));
  return fmt::format(
      "    {}(\"{}\")\n        .ParamType({})\n        .DataType({{{}}})\n        .Format({{{}}});\n", side,
      name_in(entry, "name"), presence_in(entry), enumerators(types, "DT_"), enumerators(formats, "FORMAT_"));
}

std::string declare_attribute(const Json& entry) {
  static const std::map<std::string, const char*> kSetters{{"int", "Int"},
                                                           {"float", "Float"},
                                                           {"bool", "Bool"},
                                                           {"string", "String"},
                                                           {"str", "String"},
                                                           {"listint", "ListInt"},
                                                           {"listfloat", "ListFloat"},
                                                           {"listbool", "ListBool"},
                                                           {"listlistint", "ListListInt"}};
  const std::string name = name_in(entry, "name"),
                    type = replace_all(base::lower_case(entry.value("type", "")), "_", "");
  if (!kSetters.contains(type))
    fail("the attribute `{}` has the unknown type `{}`", name, entry.value("type", ""));
  const bool is_optional = presence_in(entry) == "OPTIONAL";
  const Json given = entry.value("default_value", entry.value("defaultValue", Json()));
  std::string value = !is_optional || given.is_null() ? "" : given.dump();
  if (!type.starts_with("str"))
    value = base::lower_case(replace_all(replace_all(replace_all(value, "\"", ""), "[", "{"), "]", "}"));
  return fmt::format("    Attr(\"{}\"){}.{}({});\n", name, is_optional ? ".AttrType(OPTIONAL)" : "",
                     kSetters.at(type), value);
}

void add_operator(const Json& entry, const Strings& chips, Files& files) {
  const std::string type = name_in(entry, "op"), stem = operators::snake_case(type);
  std::string prototype, parameters;
  std::set<std::string> names;
  for (const auto& [key, side] : {std::pair("input_desc", "Input"), std::pair("output_desc", "Output")})
    for (const Json& tensor : base::children(entry, key)) {
      prototype += declare_tensor(side, tensor);
      const std::string name = name_in(tensor, "name");
      parameters += fmt::format("GM_ADDR {}{}, ", name, names.insert(name).second ? "" : "_out");
    }
  for (const Json& attribute : base::children(entry, "attr")) prototype += declare_attribute(attribute);
  std::string configs;
  for (const std::string& chip : chips) configs += fmt::format(".AddConfig(\"{}\")", chip);

  const auto fill = [&](const char* name) {
    std::string text = read_file(fmt::format("{}/project/{}.in", installation().toolkit_home, name));
    for (const auto& [mark, value] : Files{{"@TYPE@", type},
                                           {"@STEM@", stem},
                                           {"@PROTOTYPE@\n", prototype},
                                           {"@CONFIGS@", configs},
                                           {"@PARAMETERS@", parameters}})
      text = replace_all(text, mark, value);
    return text;
  };
  files["op_host/" + stem + ".cpp"] = fill("host.cpp");
  files["op_kernel/" + stem + ".cpp"] = fill("kernel.cpp");
  files["op_kernel/" + stem + "_tiling.h"] = fill("tiling.h");
}

Files operator_files(const NewProject& project) try {
  Json entries = Json::parse(base::decoded(base::read_text(project.prototype)));
  if (!entries.is_array()) entries = Json::array({entries});
  Files files;
  for (const Json& entry : entries)
    if (project.only.empty() || name_in(entry, "op") == project.only)
      add_operator(entry, project.chips, files);
  if (files.empty()) fail("it describes no operator{}", project.only.empty() ? "" : " named " + project.only);
  return files;
} catch (const Json::exception& error) {
  const std::string_view text = error.what();
  fail("{}: {}", project.prototype, text.substr(text.find("] ") + 2));
} catch (const UserError& error) {
  fail("{}: {}", project.prototype, error.what());
}

}  // namespace

void write_project(const NewProject& project) {
  Files files = operator_files(project);
  if (project.adds && !is_folder(project.folder + "/op_host"))
    fail("{} is not an operator project, so nothing can be added to it", project.folder);
  if (!project.adds)
    for (const char* name : {"CMakeLists.txt", "CMakePresets.json", "build.sh", "op_host/CMakeLists.txt",
                             "op_kernel/CMakeLists.txt"})
      files[name] = replace_all(read_file(installation().toolkit_home + "/project/" + name), "@CHIPS@",
                                join(project.chips, ";"));
  for (const auto& [name, text] : files)
    if (const std::string path = project.folder + "/" + name; is_file(path) && read_file(path) != text)
      fail("{} exists, and is left as it is: choose another folder, or add an operator with `-m 1`", path);
  for (const auto& [name, text] : files) base::write_file(project.folder + "/" + name, text);
  using std::filesystem::perms;
  if (!project.adds)
    permissions(std::filesystem::path(project.folder) / "build.sh", perms::owner_exec | perms::group_exec,
                std::filesystem::perm_options::add);
}

}  // namespace jumar::driver
