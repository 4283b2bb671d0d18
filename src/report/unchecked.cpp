#include "report/unchecked.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace jumar::report {
namespace {

constexpr const char* kChecksOff = "checks off";
constexpr const char* kEndedEarly = "ended early";
constexpr const char* kNoLaunch = "no launch";
constexpr const char* kOutlived = "outlived";

Finding warning(const char* rule, std::string message, const char* fix) {
  return {FindingKind::Unchecked, Severity::Warning, rule, std::move(message), fix};
}

std::string names_of_unfinished(const std::vector<Kernel>& kernels) {
  constexpr size_t kMostNamed = 4;
  std::set<std::string> names;
  for (const Kernel& kernel : kernels)
    if (!kernel.completed) names.insert("`" + kernel.name + "`");
  const auto end = std::next(names.begin(), std::min(names.size(), kMostNamed));
  return fmt::format("{}{}", fmt::join(names.begin(), end, ", "), end == names.end() ? "" : " and others");
}

}  // namespace

bool has_errors(const Report& report) {
  return std::ranges::any_of(report.findings, [](const Finding& finding) {
    return finding.severity == Severity::Error && !finding.in_baseline;
  });
}

size_t count_ended_early(const Report& report) {
  return std::ranges::count(report.kernels, false, &Kernel::completed);
}

void warn_if_checks_were_off(Report& report) {
  if (std::ranges::all_of(report.kernels, &Kernel::checked)) return;
  for (const std::vector<Finding>* findings : {&report.findings, &report.suppressed})
    if (std::ranges::count(*findings, kChecksOff, &Finding::rule) != 0) return;
  report.findings.push_back(warning(kChecksOff, "kernels ran with the checks off",
                                    "run without `--no-check` and `--timing-only`; a process also takes them "
                                    "from JUMAR_OPTIONS and jumar.toml"));
}

void warn_if_ended_early(Report& report) {
  if (count_ended_early(report) == 0 || has_errors(report)) return;
  report.findings.push_back(
      warning(kEndedEarly,
              fmt::format("a launch of {} ended early, so the rest of it was not checked",
                          names_of_unfinished(report.kernels)),
              "fix what ended it: an accepted error, a signal, or a call of `exit`"));
}

void forget_early_ends(Report& report) {
  std::erase_if(report.findings, [](const Finding& finding) { return finding.rule == kEndedEarly; });
}

Finding no_launch_warning() {
  return warning(kNoLaunch, "no kernel was launched",
                 "check that the tests were not all skipped, and that Jumar built the program");
}

Finding outlived_warning(const std::vector<std::string>& processes) {
  Finding finding = warning(kOutlived, "a process outlived the run, and what it launches later is not here",
                            "wait for it before the command ends");
  finding.notes = {fmt::format("still running: {}", fmt::join(processes, ", "))};
  return finding;
}

std::vector<std::string> gaps_in(const Report& report) {
  std::set<std::string> rules;
  for (const std::vector<Finding>* findings : {&report.findings, &report.suppressed})
    for (const Finding& finding : *findings)
      if (finding.kind == FindingKind::Unchecked && finding.rule != kChecksOff && finding.rule != kEndedEarly)
        rules.insert(finding.rule);
  std::vector<std::string> gaps;
  const size_t off = std::ranges::count(report.kernels, false, &Kernel::checked);
  if (off != 0 && off != report.kernels.size())
    gaps.push_back(base::counted(off, "launch") + " with checks off");
  if (const size_t early = count_ended_early(report))
    gaps.push_back(base::counted(early, "launch") + " ended early");
  if (rules.erase(kNoLaunch) != 0)
    gaps.emplace_back(report.kernels.empty() ? "nothing was checked" : "one run launched nothing");
  if (rules.erase(kOutlived) != 0) gaps.emplace_back("a process outlived the run");
  if (!rules.empty()) gaps.emplace_back("part of the run is unchecked");
  return gaps;
}

}  // namespace jumar::report
