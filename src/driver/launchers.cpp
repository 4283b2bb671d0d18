#include "driver/launchers.h"

#include <fmt/core.h>

#include "base/files.h"
#include "driver/passes.h"
#include "driver/rewrite/signatures.h"
#include "driver/system/files.h"
#include "driver/system/process.h"

namespace jumar::driver {
namespace {

constexpr const char* kHeader = R"(// Written by Jumar.
#pragma once

#include <stdint.h>

#include "acl/acl.h"

#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(name) aclrtlaunch_##name
#endif

{};
)";

bool is_number(const std::string& word) {
  return is_any_of(word, {"const", "bool", "char", "short", "int", "long", "signed", "unsigned", "float",
                          "double", "size_t"}) ||
         (starts_with_any(word, {"int", "uint"}) && word.ends_with("_t"));
}

struct Launcher {
  std::string head, body;
};

// The header cannot name the kernel's own types, so pointers are untyped and a struct is passed by address.
Launcher launcher_for(const rewrite::Signature& kernel) {
  Strings parameters{"uint32_t blocks", "aclrtStream stream"}, arguments;
  for (const rewrite::Parameter& parameter : kernel.parameters) {
    const Strings& words = parameter.type;
    const std::string type = join(words, " "), name = fmt::format("argument{}", arguments.size());
    const bool by_value = std::all_of(words.begin(), words.end(), is_number);
    const bool is_pointer = contains(type, "*");
    parameters.push_back((by_value ? type : "const void*") + " " + name);
    arguments.push_back((by_value ? "" : is_pointer ? "(" + type + ")" : "*(" + type + "*)") + name);
  }
  return {fmt::format("extern \"C\" uint32_t aclrtlaunch_{}({})", kernel.name, join(parameters, ", ")),
          fmt::format(" {{\n  {}<<<blocks, nullptr, stream>>>({});\n  return 0;\n}}\n", kernel.name,
                      join(arguments, ", "))};
}

// An untouched file keeps its time, and so causes no rebuild.
void update_file(const std::string& path, const std::string& text) {
  if (try_read_file(path) != text) write_file(path, text);
}

// The file as the vector cores see it, with `__global__` left in. Empty if the preprocessor fails, which the
// build of the file will then report.
std::string expanded(const std::string& source, const CompileFlags& flags, const std::string& wrapper) {
  const TemporaryFolder folder = draft_folder();
  write_file(folder / "start.h", "#include <jumar/language/prelude.h>\n#undef __global__\n");
  Strings command = pass_command(Pass::Vector, flags);
  append(command, {"-E", "-P", "-w", "-include", folder / "start.h"});
  for (const std::string& header : flags.forced_includes) append(command, {"-include", header});
  append(command, {"-MD", "-MQ", wrapper, "-MF", wrapper + ".d", "-o", folder / "text", "-x", "c++", source});
  return run_captured(command).status == 0 ? read_file(folder / "text") : "";
}

}  // namespace

void write_launchers(const std::string& source, const CompileFlags& flags, const std::string& wrapper) {
  const std::string folder = folder_of(absolute_path(wrapper)) + "/include", path = absolute_path(source);
  make_folders(folder);
  const std::string kernels = expanded(path, flags, wrapper);
  std::string text = fmt::format("// Written by Jumar.\n#include \"{}\"\n#include \"acl/acl.h\"\n", path);
  for (const rewrite::Signature& kernel : rewrite::plain_kernels(base::lex(kernels).code)) {
    const Launcher launcher = launcher_for(kernel);
    update_file(fmt::format("{}/aclrtlaunch_{}.h", folder, kernel.name), fmt::format(kHeader, launcher.head));
    text += "\n" + launcher.head + launcher.body;
  }
  write_file(wrapper, text);
}

}  // namespace jumar::driver
