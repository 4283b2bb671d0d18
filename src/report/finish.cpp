#include "report/finish.h"

#include <unistd.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "report/baseline.h"
#include "report/folding.h"
#include "report/json.h"
#include "report/parts.h"
#include "report/patch.h"
#include "report/profile/writers.h"
#include "report/suppression.h"
#include "report/terminal.h"
#include "report/unchecked.h"

namespace jumar::report {
namespace {

namespace fs = std::filesystem;

void say(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

int status_of(const Report& report, bool werror, int otherwise) {
  int status = otherwise == 0 && count_ended_early(report) != 0 ? kStatusFault : otherwise;
  for (const Finding& finding : report.findings) {
    if (finding.in_baseline || finding.severity == Severity::Advice) continue;
    if (finding.kind == FindingKind::Unsupported) return kStatusUnsupported;
    if (finding.severity == Severity::Error || werror) status = kStatusFault;
  }
  return status;
}

// Faults come last, where a terminal leaves them in view. Advice waits until the errors are fixed.
void print_findings(const Report& report, const base::Options& options, Sources& sources, Style style) {
  constexpr size_t kMostAdviceShown = 8;
  const size_t most_shown = has_errors(report) ? 0 : kMostAdviceShown;
  size_t advice = 0;
  for (const Finding& finding : report.findings) {
    if (finding.in_baseline || finding.severity != Severity::Advice) continue;
    if (finding.kind == FindingKind::AutoSync || ++advice <= most_shown)
      say(render_finding(finding, report, sources, style));
  }
  if (advice > most_shown)
    say(fmt::format("{} of advice not shown; --report lists all\n\n",
                    base::counted(advice - most_shown, "piece")));
  for (const Severity severity : {Severity::Warning, Severity::Error})
    for (const Finding& finding : report.findings)
      if (!finding.in_baseline && finding.severity == severity)
        say(render_finding(finding, report, sources, style));
  if (options.coverage)
    say(render_coverage(report.coverage, sources, style));
  else if (const size_t count = report.coverage.never_ran.size())
    say(fmt::format("{} never ran; --coverage lists them\n", base::counted(count, "copy and compute line")));
}

void write_patch(const Report& report, const std::string& file, Sources& sources) {
  const Patch patch = make_patch(report.findings, sources);
  const std::string text = patch.text + report.rewrite_patch;
  base::write_file(file, text);
  const size_t rewrites = std::ranges::count(report.rewrites, true, &Rewrite::patched);
  std::string effect = patch.fixed ? "fixes " + base::counted(patch.fixed, "finding") : "";
  if (rewrites)
    effect += fmt::format("{}makes {}", patch.fixed ? " and " : "", base::counted(rewrites, "rewrite"));
  const std::string name = base::printable(base::short_path(file));
  if (!effect.empty())
    say(fmt::format("jumar: {} {}; apply it with `patch -p0{}`\n", name, effect,
                    text.find("\r\n") == name.npos ? "" : " --binary"));
  else
    say(fmt::format("jumar: {} is empty: there is nothing that a patch can fix\n", name));
  if (patch.outside)
    say(fmt::format("jumar: it leaves out {} in files outside the working directory\n",
                    base::counted(patch.outside, "finding")));
}

int conclude(Report& report, const base::Options& options, int program_status, bool expects_launches) {
  warn_if_checks_were_off(report);
  normalize(report.findings);
  bool files_good = !report.incomplete;
  const auto use_file = [&](const std::string& path, const auto& step) {
    if (!path.empty()) files_good &= base::attempt(step);
  };
  // A `jumar run` inside another passes its findings on.
  if (const char* outer = std::getenv(base::kReportFolderVariable); outer && fs::is_directory(outer))
    files_good &= save_part(new_part_path(outer), report);

  // A run that has failed needs no second reason.
  if (expects_launches && report.kernels.empty() && program_status == 0 && !has_errors(report)) {
    report.findings.push_back(no_launch_warning());
    normalize(report.findings);
  }

  Sources sources;
  add_fingerprints(report.findings, sources);
  apply_suppressions(report, options.suppressions, sources);
  use_file(options.baseline,
           [&] { apply_baseline(report.findings, read_report(options.baseline).findings, sources); });
  fold(report.findings);
  warn_if_ended_early(report);

  const Style style = style_for(STDERR_FILENO, options.color);
  say(render_rewrites(report.rewrites, style));
  say(render_profiles(report, sources, style));
  print_findings(report, options, sources, style);
  use_file(options.report, [&] { base::write_file(options.report, to_json(report, JsonForm::Final)); });
  use_file(options.sarif, [&] { base::write_file(options.sarif, to_sarif(report)); });
  use_file(options.fix, [&] { write_patch(report, options.fix, sources); });
  use_file(options.trace, [&] { base::write_file(options.trace, to_chrome_trace(report)); });
  use_file(options.html, [&] { base::write_file(options.html, to_html(report, sources)); });
  use_file(options.csv, [&] { write_csv_files(report, options.csv); });
  say(render_summary(report, program_status, style));
  // A process that could not save its findings still exits with their status.
  const bool tells_findings = program_status == kStatusFault || program_status == kStatusUnsupported;
  return status_of(report, options.werror, files_good || tells_findings ? program_status : kStatusBadInput);
}

}  // namespace

int finish(Report report, const base::Options& options, int program_status) {
  return conclude(report, options, program_status, false);
}

int finish_in_place(Report& report, const base::Options& options) {
  return conclude(report, options, 0, false);
}

int finish_run(Report report, const base::Options& options, int program_status) {
  return conclude(report, options, program_status, !options.may_launch_nothing);
}

}  // namespace jumar::report
