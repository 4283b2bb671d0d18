// `jumar package`.
#include "cli/package.h"

#include "cli/arguments.h"
#include "cli/python_tools.h"
#include "driver/system/error.h"
#include "report/chip.h"
#include "report/run_options.h"

namespace jumar::cli {

int write_package(const Strings& operators, const std::string& folder, base::Options options) {
  // Those are for the program that calls the operators.
  for (std::string* output : outputs_of(options)) output->clear();
  setenv(base::kOptionsVariable, base::to_variable(options).c_str(), 1);
  Strings words{folder};
  driver::append(words, operators);
  return run_python_tool("jumar.operators.package", words);
}

int package_command(const Strings& words) {
  base::Options options = report::default_options();
  Strings operators;
  std::string folder;
  parse({"package",
         "Builds op_api/lib/libcust_opapi.so and op_api/include for operators of a library, such as ops-nn.",
         {{"FOLDER", "Operators, each with op_host and op_kernel", &operators},
          {"-o", "Where to put op_api", &folder, "FOLDER"}},
         &options},
        words);
  if (operators.empty() || folder.empty())
    driver::fail("name some operators' folders, and an output with -o");
  report::choose_chip(options);
  return write_package(operators, folder, options);
}

}  // namespace jumar::cli
