#include "runtime/aclnn/generate.h"

#include <fmt/ranges.h>

#include "base/files.h"
#include "runtime/aclnn/signature.h"
#include "runtime/operator/kernel_build.h"

namespace jumar::aclnn {
namespace {

using namespace operators;
namespace fs = std::filesystem;

std::string type_of(const Argument& argument) {
  // In the order of Form.
  constexpr const char* kTypes[] = {"aclTensor*",   "aclTensorList*", "aclScalar*",    "aclScalarList*",
                                    "aclIntArray*", "aclFloatArray*", "aclBoolArray*", "int64_t",
                                    "double",       "bool",           "char*",         "void*"};
  const std::string_view type = kTypes[static_cast<size_t>(argument.form)];
  return fmt::format("{}{}", type.ends_with('*') && !argument.is_written ? "const " : "", type);
}

std::string symbol_of(std::string name) {
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return "jumar_package_" + name;
}

// So that make rebuilds only what has changed.
void update_file(const fs::path& path, const std::string& text) {
  if (base::read_file(path) != text) base::write_file(path, text);
}

struct Interface {
  std::string declarations, definitions;
};

// A parameter's name may be a keyword or a macro, so it stands in a comment.
void add_first_phase(Interface& interface, const Prototype& prototype, const std::string& package,
                     const std::string& name, uint32_t version, bool takes_values_as_tensors) {
  std::string declared, defined, addresses;
  size_t number = 0;
  for (const Argument& argument : arguments_of(prototype, version, takes_values_as_tensors)) {
    declared += fmt::format("\n    {} /* {} */,", type_of(argument), argument.name);
    defined += fmt::format("{} a{}, ", type_of(argument), number);
    addresses += fmt::format("&a{}, ", number++);
  }
  interface.declarations += fmt::format(
      "ACL_FUNC_VISIBILITY aclnnStatus {}({}\n    uint64_t* workspaceSize,\n    aclOpExecutor** "
      "executor);\n\n",
      name, declared);
  interface.definitions += fmt::format(R"(
aclnnStatus {0}({1}uint64_t* size, aclOpExecutor** executor) {{
  const JumarFunction function = {{"{0}", "{2}", {3}, {4}}};
  const void* const arguments[] = {{{5}nullptr}};
  return jumar_aclnn_prepare({6}, &function, arguments, size, executor);
}}
)",
                                       name, defined, prototype.type, version, takes_values_as_tensors,
                                       addresses, symbol_of(package));
}

Interface interface_of(const Prototype& prototype, const std::string& package) {
  uint32_t newest = 0;
  for (const Parameter& input : prototype.inputs) newest = std::max(newest, input.version);
  for (const Attribute& attribute : prototype.definition.attributes)
    newest = std::max(newest, attribute.version);
  Interface interface;
  for (uint32_t version = 0; version <= newest; ++version) {
    const std::string name =
        fmt::format("aclnn{}{}", prototype.type, version ? fmt::format("V{}", version) : "");
    add_first_phase(interface, prototype, package, name + "GetWorkspaceSize", version, false);
    if (std::ranges::any_of(prototype.inputs, &Parameter::values_needed))
      add_first_phase(interface, prototype, package, name + "TensorGetWorkspaceSize", version, true);
    const std::string head = fmt::format(
        "aclnnStatus {}(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream "
        "stream)",
        name);
    interface.declarations += fmt::format("ACL_FUNC_VISIBILITY {};\n\n", head);
    interface.definitions += fmt::format(
        "\n{} {{\n  return jumar_aclnn_launch(\"{}\", \"{}\", workspace, workspaceSize, executor, "
        "stream);\n}}\n",
        head, name, prototype.type);
  }
  return interface;
}

// Where a list leaves a choice, each of its types is taken once.
std::set<decltype(Variant::parameters)> combinations_of(const Prototype& prototype) {
  std::set<decltype(Variant::parameters)> all;
  for (size_t combination = 0; combination < prototype.combinations; ++combination)
    for (size_t choice = 0, choices = 1; choice < choices; ++choice) {
      decltype(Variant::parameters) parameters;
      for (const std::vector<Parameter>* side : {&prototype.inputs, &prototype.outputs})
        for (const Parameter& parameter : *side) {
          const std::vector<ge::DataType> types = prototype.types_in(parameter, combination);
          const std::vector<ge::Format> formats = prototype.formats_in(parameter, combination);
          choices = std::max(choices, types.size());
          parameters.emplace_back(types.empty() ? ge::DT_FLOAT : types[choice % types.size()],
                                  formats.empty() ? ge::FORMAT_ND : formats[0]);
        }
      all.insert(parameters);
    }
  return all;
}

}  // namespace

void write_interface(const Package& package, const std::string& name, const std::string& folder) {
  for (const auto& [type, definition] : package.definitions) {
    if (definition.chips.empty()) continue;
    const auto [declarations, definitions] = interface_of({type, definition}, name);
    const std::string stem = "aclnn_" + snake_case(type);
    update_file(fs::path(folder) / (stem + ".h"),
                fmt::format("// Generated by Jumar from the prototype of {}.\n#pragma once\n\n"
                            "#include \"aclnn/acl_meta.h\"\n\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n"
                            "{}#ifdef __cplusplus\n}}\n#endif\n",
                            type, declarations));
    update_file(fs::path(folder) / (stem + ".cpp"),
                fmt::format("// Generated by Jumar from the prototype of {}.\n#include \"{}.h\"\n\n"
                            "#include \"jumar/abi/aclnn.h\"\n\nextern JumarPackage* {};\n{}",
                            type, stem, symbol_of(name), definitions));
  }
}

void write_contents(const Package& package, const std::string& name, const std::string& file) {
  std::string literal;
  for (const uint8_t byte : nlohmann::json::to_cbor(package.contents)) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    literal += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
    if (byte == '\n') literal += "\"\n\"";
  }
  update_file(file,
              fmt::format("#include \"jumar/abi/aclnn.h\"\n\nstatic const char contents[] =\n\"{}\";\n\n"
                          "JumarPackage* {} = jumar_add_package(contents, sizeof contents - 1);\n",
                          literal, symbol_of(name)));
}

void compile_and_keep_kernels(Package& package) {
  std::set<std::string> files;
  for (const auto& [type, by_chip] : package.contents.kernels)
    for (const auto& [chip, kernel] : by_chip) {
      const arch::Soc& soc = *arch::find_soc(chip);
      const Prototype prototype = package.prototype(type, soc);
      for (const auto& parameters : combinations_of(prototype))
        for (const std::string& file :
             compile_kernel(package, prototype, soc, {parameters, kernel.keys.empty() ? 0 : kernel.keys[0]}))
          files.insert(file);
    }
  for (const std::string& file : files)
    if (std::optional<std::string> text = base::read_file(file))
      package.contents.files[file] = std::move(*text);
}

}  // namespace jumar::aclnn
