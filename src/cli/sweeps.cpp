// `jumar fuzz` and `jumar tune`. This reads their command lines, and python/jumar/sweeps does the work.
#include <functional>

#include "base/json_value.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/python_tools.h"
#include "driver/system/error.h"
#include "driver/system/files.h"
#include "report/chip.h"
#include "report/run_options.h"

namespace jumar::cli {
namespace {

using base::Json;
using driver::fail;

constexpr const char* kTargetHelp =
    "A function, as FILE.py:FUNCTION, or files that `jumar run` takes. Then any NAME=VALUES";
constexpr const char* kValuesHelp =
    "\nVALUES is A,B,C or FIRST..LAST or FIRST..LAST:STEP. A function gets each NAME as a keyword, and a\n"
    "program gets it where {NAME} stands after `--`. A macro is swept with -D NAME=VALUES.";

Json counts_in(const std::string& list, std::string_view option) {
  Json counts = Json::array();
  for (const std::string& word : driver::split(base::with_plain_letters(list), ','))
    counts.push_back(count_in(base::trimmed(word), option));
  return counts;
}

// `own_settings` gives the keywords of the Python function that follow from the options in `own`.
int sweep(const char* name, const std::string& description, std::vector<Argument> own, const Strings& words,
          const std::function<Json()>& own_settings) {
  const base::Options standing = report::default_options();
  base::Options options = standing;
  Strings target, arguments;
  std::string jobs, dask;
  bool afresh = false;
  own.insert(own.begin(), {"TARGET", kTargetHelp, &target});
  own.insert(own.end(), {{"-j,--jobs", "Cases to run at once (default: one for each processor)", &jobs, "N"},
                         {"--dask", "Run the cases on the Dask cluster at this address", &dask, "ADDRESS"},
                         {"--afresh", "Do not take up an interrupted sweep", &afresh}});
  parse({name, (description + kValuesHelp).c_str(), own, &options, &arguments}, words);
  report::choose_chip(options);
  report::check_files(options);

  const Strings swept_defines(options.defines.begin() + std::ssize(standing.defines), options.defines.end());
  options.defines = standing.defines;
  const std::string report_file = options.report;
  for (size_t index = 0; std::string * file : outputs_of(options)) {
    if (*file != *outputs_of(standing)[index++] && file != &options.report)
      fail("`jumar {}` cannot write {}: of the files of `jumar run`, it has only --report", name, *file);
    file->clear();
  }
  Json settings = own_settings();
  settings.update({{"arguments", arguments}, {"seed", options.seed}, {"resume", !afresh}});
  if (!jobs.empty()) settings["jobs"] = count_in(jobs, "--jobs");

  const driver::TemporaryFolder scratch;
  const std::string draft = scratch / "report.json";
  const Json request{{"command", name},
                     {"words", target},
                     {"defines", swept_defines},
                     {"options", to_variable(options)},
                     {"settings", settings},
                     {"dask", dask},
                     {"report", report_file.empty() ? "" : draft}};
  unsetenv(base::kOptionsVariable);
  const int status = run_python_tool("jumar.sweeps", {base::dump(request)});
  // A draft that a full disk cut short must not replace an earlier report.
  if (const std::optional<std::string> result = driver::try_read_file(draft);
      result && result->ends_with("}\n"))
    driver::write_file(report_file, *result);
  return status;
}

}  // namespace

int fuzz_command(const Strings& words) {
  std::string runs = "100", tiles, cores;
  return sweep(
      "fuzz",
      "Runs a kernel on sizes around tile and core boundaries, which --seed picks. Shrinks each case that\n"
      "fails, and lists the lines that no case reached. For example: jumar fuzz check.py:add n=1..65536",
      {{"--runs", "Cases to draw (default: 100)", &runs, "N"},
       {"--tiles", "The kernel's tile sizes (default: powers of two)", &tiles, "A,B"},
       {"--cores", "The core counts that it divides its work by (default: 8 and the chip's)", &cores, "A,B"}},
      words, [&] {
        return Json{{"runs", count_in(runs, "--runs")},
                    {"tiles", counts_in(tiles, "--tiles")},
                    {"cores", counts_in(cores, "--cores")}};
      });
}

int tune_command(const Strings& words) {
  std::string kernel;
  return sweep(
      "tune",
      "Runs every configuration, drops those that fail or draw an error or a warning, and ranks the\n"
      "rest by modelled time. For example: jumar tune add.asc -D TILE=512,2048 -D BUFFERS=1,2",
      {{"--kernel", "Count the time of this kernel alone", &kernel, "NAME"}}, words,
      [&] { return kernel.empty() ? Json::object() : Json{{"kernel", kernel}}; });
}

}  // namespace jumar::cli
