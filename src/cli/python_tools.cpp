#include "cli/python_tools.h"

#include <algorithm>

#include "cli/environment.h"
#include "driver/cache.h"
#include "driver/installation.h"
#include "driver/system/error.h"
#include "driver/system/files.h"
#include "driver/system/process.h"
#include "report/json.h"

namespace jumar::cli {

int run_python_tool(const std::string& module, const Strings& arguments) {
  activate();
  // Unlike -m, this keeps the user's files, which are in the working directory, from hiding any module.
  Strings command{required_python(), "-c",
                  fmt::format("import sys; sys.path[0] = sys.argv.pop(1); import runpy; "
                              "runpy.run_module('{}', run_name='__main__')",
                              module),
                  driver::installation().python_folder};
  driver::append(command, arguments);
  return driver::run_attached(command).status;
}

void add_rewrite_patch(report::Report& report) {
  if (std::ranges::none_of(report.rewrites, &report::Rewrite::applied)) return;
  try {
    const driver::TemporaryFolder scratch = driver::draft_folder();
    const std::string notes = scratch / "rewrites.json", diff = scratch / "rewrites.patch";
    driver::write_file(notes, to_json({.rewrites = report.rewrites}, report::JsonForm::Part));
    if (run_python_tool("jumar.patching", {notes, diff}) != 0) driver::fail("Jumar's Python failed");
    report.rewrite_patch = driver::read_file(diff);
    report.rewrites = report::read_report(notes).rewrites;
  } catch (const std::runtime_error& error) {
    // The rest of the report must not be lost.
    for (report::Rewrite& rewrite : report.rewrites)
      if (rewrite.applied) rewrite.patch_note = error.what();
  }
}

}  // namespace jumar::cli
