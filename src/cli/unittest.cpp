// `jumar unittest`.
#include "cli/arguments.h"
#include "cli/checked_run.h"
#include "cli/environment.h"
#include "driver/system/error.h"
#include "report/run_options.h"

namespace jumar::cli {

int unittest_command(const Strings& words) {
  base::Options options = report::default_options();
  Strings folders, arguments;
  parse({"unittest",
         "Builds, runs and checks the kernel unit tests of a library's operator. The words after `--` go to "
         "gtest.",
         {{"FOLDER", "An operator, with op_host, op_kernel and tests/ut/op_kernel", &folders}},
         &options,
         &arguments},
        words);
  if (folders.size() != 1) driver::fail("name one operator's folder");
  report::choose_chip(options);
  report::check_files(options);
  Strings command{required_python(), "-m", "jumar.operators.unit_tests", folders[0]};
  driver::append(command, arguments);
  return run_and_report(command, options);
}

}  // namespace jumar::cli
