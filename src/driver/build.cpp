#include "driver/build.h"

#include "driver/compile.h"
#include "driver/installation.h"
#include "driver/messages.h"
#include "driver/search_path.h"
#include "driver/system/error.h"
#include "driver/system/process.h"

namespace jumar::driver {
namespace {

Strings runtime_libraries() {
  const Installation& own = installation();
  return {"-L" + own.toolkit_home + "/lib64",
          own.library_folder + "/libjumar.so",
          "-Xlinker",
          "-rpath",
          "-Xlinker",
          own.library_folder,
          "-lstdc++",
          "-lm",
          "-pthread"};
}

Strings link_command() {
  Strings command{clang().path, "-Wno-unused-command-line-argument"};
  if (clang().linker) append(command, {"--ld-path=" + *clang().linker, "-Wl,--threads=1"});
  return command;
}

void run_tool(const Strings& command) {
  const ProcessResult result = run_captured(command);
  if (result.status != 0) throw BuildFailure{result.output};
  print_messages(result.output);
}

Product compile_and_warn(const std::string& source, const CompileFlags& flags) {
  Product object = compile(source, flags);
  print_messages(object.messages);
  return object;
}

bool has_flag(const CommandLine& line, std::string_view flag) {
  return std::count(line.plain_flags.begin(), line.plain_flags.end(), flag) > 0;
}

// A rule for make.
std::string dependency_rule(const CommandLine& line, const std::string& output, const Strings& inputs) {
  const auto escaped = [](const std::string& path) {
    return replace_all(replace_all(replace_all(path, " ", "\\ "), "#", "\\#"), "$", "$$");
  };
  std::string text = (line.dependency_target.empty() ? escaped(output) : line.dependency_target) + ":";
  for (const std::string& input : std::set(inputs.begin(), inputs.end()))
    if (is_file(input)) text += " \\\n  " + escaped(input);
  return text + "\n";
}

void write_preprocessed(const CommandLine& line, const std::string& source) {
  const bool wants_rule = has_flag(line, "-M") || has_flag(line, "-MM");
  const std::string text =
      wants_rule ? dependency_rule(line, stem_of(source) + ".o", compile(source, line.flags).inputs)
                 : preprocess(source, line.flags);
  const std::string& output =
      wants_rule && !line.dependency_file.empty() ? line.dependency_file : line.output;
  if (output.empty() || output == "-") return fmt::print("{}", text);
  write_file(output, text);
}

// clang as an ordinary compiler and linker that knows where Jumar's headers and libraries are.
Strings plain_command(const CommandLine& line, const std::vector<Input>& inputs) {
  const bool links = line.action == Action::Link && !inputs.empty();
  Strings command = links ? link_command() : Strings{clang().path, "-Wno-unused-command-line-argument"};
  append(command, line.plain_flags);
  append(command, {"-isystem", installation().include_folder});
  for (const Input& input : inputs)
    append(command, input.language.empty() || input.role != Role::PlainSource
                        ? Strings{input.text}
                        : Strings{"-x", input.language, input.text, "-x", "none"});
  if (links) {
    // CMake names -lc in a project of two languages. Jumar sees the host's threads only if it comes first.
    std::erase(command, "-lc");
    append(command, runtime_libraries());
  }
  if (!line.output.empty()) append(command, {"-o", line.output});
  return command;
}

void archive(const CommandLine& line, const std::vector<Input>& inputs) {
  const std::string output = line.output.empty() ? "a.a" : line.output;
  const TemporaryFolder folder = draft_folder();
  Strings command{"ar", "qcs", folder / "archive"};
  for (const Input& input : inputs) {
    if (input.text.starts_with("-")) continue;
    command.push_back(input.text);
    if (input.role != Role::PlainSource) continue;
    CommandLine one = line;
    one.action = Action::Compile;
    one.plain_flags.push_back("-c");
    one.output = command.back() = folder / fmt::format("{}.{}.o", stem_of(input.text), command.size());
    run_tool(plain_command(one, {input}));
  }
  run_tool(command);
  write_file(output, read_file(folder / "archive"));
}

// Compiles the file, and returns its object if a later step needs that.
std::optional<std::string> build_source(const CommandLine& line, const std::string& source) {
  if (line.action == Action::Preprocess) {
    write_preprocessed(line, source);
    return std::nullopt;
  }
  if (has_flag(line, "-S")) fail("-S is not supported for Ascend C: Jumar makes no code for the chip");
  const Product object = compile_and_warn(source, line.flags);
  const std::string output = line.output.empty() ? stem_of(source) + ".o" : line.output;
  const std::string beside_output = output.substr(0, output.size() - extension_of(output).size()) + ".d";
  if (line.writes_dependencies)
    write_file(line.dependency_file.empty() ? beside_output : line.dependency_file,
               dependency_rule(line, output, object.inputs));
  if (line.action == Action::Compile) write_file(output, read_file(object.path));
  return line.action == Action::Link || line.action == Action::Archive ? std::optional(object.path)
                                                                       : std::nullopt;
}

// A thin archive only names its members.
Strings members_outside(const std::string& input) {
  if (extension_of(input) != ".a" || !read_file(input).starts_with("!<thin>")) return {};
  return split(run_captured({"ar", "t", input}).output, '\n');
}

}  // namespace

int build(const CommandLine& line) {
  const auto is_source = [](const Input& input) { return input.role != Role::LinkerWord; };
  const size_t sources = std::count_if(line.inputs.begin(), line.inputs.end(), is_source);
  if (line.action == Action::Compile && sources > 1 && !line.output.empty())
    fail("-o names one file, but {} sources are compiled", sources);
  for (const Input& input : line.inputs)
    if (is_source(input) && is_file(line.output) && real_path(input.text) == real_path(line.output))
      fail("-o would overwrite the source {}", input.text);

  std::vector<Input> rest;
  for (const Input& input : line.inputs) {
    if (input.role != Role::AscendC) {
      rest.push_back(input);
    } else if (const std::optional<std::string> object = build_source(line, input.text)) {
      rest.push_back({*object, Role::LinkerWord});
    }
  }
  const bool has_plain_source = std::any_of(rest.begin(), rest.end(), is_source);
  if (line.action == Action::Archive) {
    archive(line, rest);
  } else if (line.action == Action::Link && !has_plain_source && !rest.empty() && !has_flag(line, "-v")) {
    run_tool(plain_command(line, rest));
  } else if (has_plain_source || sources == 0 || line.action == Action::Link) {
    Strings command = plain_command(line, rest);
    if (line.flags.separate_device_code) command.push_back("-c");
    return run_attached(command).status == 0 ? 0 : 2;
  }
  return 0;
}

std::string build_program(const Strings& inputs, const CompileFlags& flags) {
  Strings command = link_command(), prebuilt;
  command.push_back("-Wl,--gc-sections");
  for (const std::string& input : inputs) {
    const bool is_prebuilt = is_any_of(extension_of(input), {".o", ".a", ".so"});
    command.push_back(is_prebuilt ? absolute_path(input) : compile_and_warn(input, flags).path);
    prebuilt.push_back(command.back());
  }
  append(command, runtime_libraries());
  const auto link = [&](const TemporaryFolder& folder) {
    append(command, {"-o", folder / "program"});
    // lld also names the system's libraries and the inputs of linker scripts.
    if (clang().linker) append(command, {"-Xlinker", "--dependency-file=" + folder / "program.d"});
    run_tool(command);
    Product program{folder / "program", prebuilt};
    std::ranges::copy_if(read_dependencies(program.path), std::back_inserter(program.inputs), is_file);
    for (const std::string& input : prebuilt) append(program.inputs, members_outside(input));
    if (clang().linker) program.inputs.push_back(*clang().linker);
    append(program.inputs, folders_in("LIBRARY_PATH"));
    return program;
  };
  return cached(Strings(command), "", link).path;
}

}  // namespace jumar::driver
