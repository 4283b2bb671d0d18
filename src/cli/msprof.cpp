// Stands in for the vendor's profiler: `msprof [op [simulator]] [--output=DIR] PROGRAM [ARGUMENTS]`.
#include <fmt/chrono.h>
#include <unistd.h>

#include "base/spelling.h"
#include "base/text.h"
#include "cli/checked_run.h"
#include "driver/system/error.h"
#include "driver/system/files.h"
#include "report/run_options.h"

namespace jumar::cli {
namespace {

constexpr std::string_view kUsage = R"(Usage: msprof [op [simulator]] [--output=DIR] PROGRAM [ARGUMENTS]

Jumar's stand-in for the vendor's profiler. It runs a program that was built with Jumar and writes the
profiler's CSV files, with modelled times. `op simulator` also writes a Chrome trace.
--application="PROGRAM ARGUMENTS" and --soc-version=NAME are understood too.
)";

// These choose counters or repeat launches. The model gives all that it knows, once.
const Strings kWithoutEffect = {"--aic-metrics", "--ai-core",     "--aic-mode",     "--aic-freq",
                                "--task-time",   "--warm-up",     "--launch-count", "--replay-mode",
                                "--ascendcl",    "--runtime-api", "--l2",           "--timeout"};

[[noreturn]] void reject(const std::string& option) {
  Strings known = {"--output", "--application", "--soc-version"};
  driver::append(known, kWithoutEffect);
  const std::optional<std::string> meant = base::nearest(option, known, 2);
  driver::fail("msprof: {} is not supported by Jumar{}", option,
               meant ? "; did you mean `" + *meant + "`?" : "");
}

}  // namespace

int msprof_command(const Strings& words) {
  auto next = words.begin();
  const auto take = [&](std::string_view word) {
    if (next == words.end() || *next != word) return false;
    ++next;
    return true;
  };
  const bool by_operator = take("op"), simulator = by_operator && take("simulator");
  base::Options options = report::default_options();
  std::string output = ".";
  Strings command;
  while (next != words.end() && next->starts_with('-')) {
    const std::string word = *next++, option = word.substr(0, word.find('='));
    if (option == "--help" || option == "-h") {
      fmt::print("{}", kUsage);
      return 0;
    }
    if (option == word && next == words.end()) driver::fail("msprof: {} needs a value", option);
    const std::string value = option == word ? *next++ : word.substr(option.size() + 1);
    if (option == "--output")
      output = value;
    else if (option == "--application")
      command = split_words(value, base::Quoting::Shell, "msprof: --application");
    else if (option == "--soc-version")
      options.soc = value;
    else if (std::ranges::count(kWithoutEffect, option) > 0)
      fmt::print(stderr, "jumar: msprof: {} has no effect on the model\n", option);
    else
      reject(option);
  }
  command.insert(command.end(), next, words.end());
  if (command.empty()) driver::fail("msprof: no program to run; see `msprof --help`");
  if (driver::is_file(command[0])) command[0] = driver::absolute_path(command[0]);

  options.csv = fmt::format("{}/{}_{:%Y%m%d%H%M%S}_{}", output, by_operator ? "OPPROF" : "PROF",
                            fmt::localtime(std::time(nullptr)), getpid());
  if (simulator) options.trace = options.csv + "/simulator/trace.json";
  report::choose_chip(options);
  report::check_files(options);
  const int status = run_and_report(command, options);
  fmt::print(stderr,
             "jumar: the times in {} are modelled, not measured; instruction-cache misses are not modelled\n",
             options.csv);
  return status;
}

}  // namespace jumar::cli
