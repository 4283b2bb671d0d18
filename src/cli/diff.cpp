// `jumar diff`.
#include <unistd.h>

#include <cmath>

#include "cli/arguments.h"
#include "driver/system/error.h"
#include "report/json.h"
#include "report/profile/writers.h"

namespace jumar::cli {
namespace {

report::Report read_profiled(const std::string& file) {
  report::Report report = report::read_report(file);
  if (std::ranges::none_of(report.kernels,
                           [](const report::Kernel& kernel) { return kernel.profile.has_value(); }))
    driver::fail("{} has no modelled times; write it with `jumar profile --report {}`", file, file);
  return report;
}

}  // namespace

int diff_command(const Strings& words) {
  std::string before, after, threshold = "5";
  parse(
      {"diff",
       "Compares the modelled times in two reports of `jumar profile`. Exits with 1 if a kernel got slower.",
       {{"BEFORE", "The earlier report", &before},
        {"AFTER", "The later report", &after},
        {"--threshold", "The slowdown to allow, in percent (default: 5)", &threshold, "PERCENT"}}},
      words);
  if (after.empty()) driver::fail("diff needs two reports: `jumar diff BEFORE.json AFTER.json`");
  char* rest = nullptr;
  const double percent = std::strtod(threshold.c_str(), &rest);
  if (rest == threshold.c_str() || !driver::is_any_of(rest, {"", "%"}) || !std::isfinite(percent) ||
      percent < 0)
    driver::fail("--threshold takes a percentage of 0 or more, not `{}`", threshold);
  const report::Report earlier = read_profiled(before), later = read_profiled(after);
  const report::Comparison comparison =
      report::compare(earlier, later, percent, report::style_for(STDOUT_FILENO, "auto"));
  fmt::print("{}", comparison.text);
  return comparison.slower ? 1 : 0;
}

}  // namespace jumar::cli
