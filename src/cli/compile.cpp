// `jumar compile`: of a script, which it runs, or of a file of tile IR, which is what front ends hand it.
#include "compiler/compile.h"

#include "base/files.h"
#include "cli/arguments.h"
#include "cli/checked_run.h"
#include "compiler/analysis/arrays.h"
#include "compiler/emit.h"
#include "compiler/ir/interpreter.h"
#include "compiler/ir/text.h"
#include "driver/system/error.h"
#include "driver/system/files.h"
#include "report/finish.h"
#include "report/json.h"
#include "report/run_options.h"

namespace jumar::cli {
namespace {

using driver::fail;

struct Request {
  std::string file, folder;
  Strings arrays, arguments;
  bool dump_ir = false, json = false, interpret = false;
  base::Options options = report::default_options();
};

report::Position position_of(const compiler::Location& location) {
  return {driver::absolute_path(location.file), static_cast<uint32_t>(std::max(location.line, 1))};
}

void add(report::Report& report, const compiler::Remarks& remarks) {
  for (const compiler::RewriteNote& note : remarks.rewrites)
    report.rewrites.push_back({.name = std::string(note.name),
                               .applied = note.applied,
                               .reason = note.reason,
                               .at = position_of(note.location),
                               .constants = note.constants,
                               .pointer = note.pointer,
                               .before_line = note.before_line});
  for (const compiler::Remark& remark : remarks.findings)
    report.findings.push_back({remark.kind,
                               remark.severity,
                               "tile compiler",
                               remark.message,
                               remark.fix,
                               {{{position_of(remark.location)}}}});
}

// What a front end needs in order to call the launcher, and to know when it may.
std::string describe(const compiler::Kernel& kernel, const std::string& source) {
  Strings fixed, written;
  for (size_t index = 0; index < kernel.parameters.size(); ++index)
    if (kernel.parameters[index].fixed) fixed.push_back(std::to_string(index));
  for (const int array : compiler::written_arrays(kernel)) written.push_back(std::to_string(array));
  return fmt::format(
      R"("source": "{}", "launcher": "{}", "fixed": [{}], "grid_fixed": {}, "written": [{}], )", source,
      compiler::launcher_name(kernel), compiler::join(fixed), kernel.grid_fixed, compiler::join(written));
}

// Each pointer starts at the file that has its array's number. The files are updated in place.
void interpret(const compiler::Kernel& kernel, const Strings& files) {
  std::vector<compiler::Word> arguments;
  for (const compiler::Parameter& parameter : kernel.parameters) {
    const bool is_pointer = parameter.value->type.pointer;
    if (is_pointer ? parameter.array >= std::ssize(files) : !parameter.given)
      fail("--interpret needs {} for `{}`", is_pointer ? "an --array" : "a `given` value",
           parameter.value->name);
    arguments.push_back(is_pointer ? compiler::address_of(parameter.array) : *parameter.given);
  }
  if (!kernel.grid) fail("--interpret needs a `given` grid");
  compiler::Arrays arrays;
  for (const std::string& file : files) {
    const std::string bytes = driver::read_file(file);
    arrays.emplace_back(bytes.begin(), bytes.end());
  }
  compiler::interpret(kernel, *kernel.grid, arguments, arrays);
  for (size_t index = 0; index < files.size(); ++index)
    driver::write_file(files[index], std::string(arrays[index].begin(), arrays[index].end()));
}

int compile_ir(const Request& request) {
  const report::ChosenChip chip = report::choose_chip(request.options);
  compiler::Settings settings{chip.soc, request.options.rewrites};
  if (request.dump_ir)
    settings.observe = [](std::string_view pass, const compiler::Kernel& kernel) {
      fmt::print(stderr, "# after {}\n{}\n", pass, print(kernel));
    };

  compiler::Remarks remarks;
  std::string description;
  try {
    compiler::Kernel kernel = compiler::parse(base::read_text(request.file), request.file);
    if (request.interpret) {
      interpret(kernel, request.arrays);
    } else {
      optimize(kernel, settings, remarks);
      const std::string source = compiler::identifier(kernel.name) + "_kernel.asc";
      driver::write_file(request.folder + "/" + source, generate(kernel, settings, remarks));
      description = describe(kernel, source);
    }
  } catch (const compiler::CompileError& error) {
    remarks.findings = {{error.kind, Severity::Error, error.location, error.what(), error.fix}};
  }
  report::Report report;
  name_chip(report, chip);
  add(report, remarks);
  if (!request.json) return report::finish(std::move(report), request.options, 0);
  fmt::print("{{{}\"report\": {}}}\n", description, report::to_json(report, report::JsonForm::Part));
  return 0;
}

}  // namespace

int compile_command(const Strings& words) {
  Request request;
  parse(
      {"compile",
       "Runs a script, and writes each tile kernel that it launches as a CMake project in Ascend C.\n"
       "The words after `--` are the script's arguments. Given tile IR, writes one Ascend C file.",
       {{"FILE", "A .py script, or a .tile file", &request.file},
        {"-o,--output", "The folder to write to", &request.folder, "DIR"},
        {"--dump-ir", "Print the tile IR after each pass", &request.dump_ir},
        {"--json", "For a .tile file: describe the result on stdout, for a front end", &request.json},
        {"--interpret", "For a .tile file: run it in the reference interpreter instead", &request.interpret},
        {"--array", "For --interpret: the files that hold arrays 0, 1 and so on", &request.arrays, "FILE"}},
       &request.options,
       &request.arguments},
      words);
  if (request.file.empty() || (request.folder.empty() && !request.interpret))
    fail("use `jumar compile SCRIPT.py -o FOLDER`");
  if (!driver::is_file(request.file)) fail("{}: no such file", request.file);
  const std::string extension = driver::extension_of(request.file);
  if (extension != ".py" && extension != ".tile")
    fail("{} is neither a .py script nor a .tile file; `jumar cc` builds Ascend C", request.file);
  if (extension == ".py" && (request.json || request.interpret))
    fail("--json and --interpret take a .tile file");
  if (!request.json) report::check_files(request.options);
  if (!request.interpret) driver::make_folders(request.folder);
  if (extension == ".tile") return compile_ir(request);

  setenv("JUMAR_EXPORT_DIR", driver::absolute_path(request.folder).c_str(), 1);
  if (request.dump_ir) setenv("JUMAR_DUMP_IR", "1", 1);
  return run_script(request.file, request.arguments, request.options);
}

}  // namespace jumar::cli
