#include "report/finish.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "report/files.h"
#include "report/json.h"
#include "report/patch.h"
#include "report/profile/writers.h"
#include "report/suppression.h"
#include "report/terminal.h"
#include "report/text.h"

namespace jumar::report {
namespace {

namespace fs = std::filesystem;

// Removing this file tells that a part was lost. Unlike writing one, that works on a full disk.
constexpr const char* kNothingLost = "nothing-lost";

void say(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

// A file that cannot be read or written must not cost the user the rest of the report.
bool attempt(const auto& step) {
  try {
    step();
    return true;
  } catch (const InputError& error) {
    say(fmt::format("jumar: {}\n", printable(error.what())));
    return false;
  }
}

int status_of(const Report& report, bool werror, int otherwise) {
  int status = otherwise;
  for (const Finding& finding : report.findings) {
    if (finding.in_baseline || finding.severity == Severity::Advice) continue;
    if (finding.kind == FindingKind::Unsupported) return kStatusUnsupported;
    if (finding.severity == Severity::Error || werror) status = kStatusFault;
  }
  return status;
}

// Faults come last, where a terminal leaves them in view.
void print_findings(const Report& report, const Options& options, Sources& sources, Style style) {
  constexpr size_t kMostAdviceShown = 8;
  size_t advice = 0;
  for (const Finding& finding : report.findings) {
    if (finding.in_baseline || finding.severity != Severity::Advice) continue;
    if (finding.kind == FindingKind::AutoSync || ++advice <= kMostAdviceShown)
      say(render_finding(finding, report, sources, style));
  }
  if (advice > kMostAdviceShown)
    say(fmt::format("{} of advice not shown; --report lists all\n\n",
                    counted(advice - kMostAdviceShown, "piece")));
  for (const Severity severity : {Severity::Warning, Severity::Error})
    for (const Finding& finding : report.findings)
      if (!finding.in_baseline && finding.severity == severity)
        say(render_finding(finding, report, sources, style));
  if (options.coverage)
    say(render_coverage(report.coverage, sources, style));
  else if (const size_t count = report.coverage.never_ran.size())
    say(fmt::format("{} never ran; --coverage lists them\n", counted(count, "copy and compute line")));
}

void write_patch(const Report& report, const std::string& file, Sources& sources) {
  const Patch patch = make_patch(report.findings, sources);
  const std::string text = patch.text + report.rewrite_patch;
  write_file(file, text);
  const size_t rewrites = std::ranges::count(report.rewrites, true, &Rewrite::patched);
  std::string effect = patch.fixed ? "fixes " + counted(patch.fixed, "finding") : "";
  if (rewrites) effect += fmt::format("{}makes {}", patch.fixed ? " and " : "", counted(rewrites, "rewrite"));
  const std::string name = printable(short_path(file));
  if (!effect.empty())
    say(fmt::format("jumar: {} {}; apply it with `patch -p0{}`\n", name, effect,
                    text.find("\r\n") == name.npos ? "" : " --binary"));
  else
    say(fmt::format("jumar: {} is empty: there is nothing that a patch can fix\n", name));
  if (patch.outside)
    say(fmt::format("jumar: it leaves out {} in files outside the working directory\n",
                    counted(patch.outside, "finding")));
}

}  // namespace

fs::path new_part_path(const fs::path& folder) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return folder / fmt::format("{:020}-{}.json", std::chrono::nanoseconds(now).count(), getpid());
}

void expect_parts(const fs::path& folder) { write_file(folder / kNothingLost, ""); }

bool save_part(const fs::path& path, const Report& part) {
  if (attempt([&] { write_file(path, to_json(part, JsonForm::Part)); })) return true;
  unlink((path.parent_path() / kNothingLost).c_str());
  return false;
}

Report collect(const fs::path& folder) {
  std::set<fs::path> parts;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
    if (entry.path().extension() == ".json") parts.insert(entry.path());
  Report report{.incomplete = !fs::exists(folder / kNothingLost, ignored)};
  for (const fs::path& part : parts)
    if (!attempt([&] { merge(report, read_report(part)); })) report.incomplete = true;
  return report;
}

int finish(Report report, const Options& options, int program_status) {
  normalize(report.findings);
  bool files_good = !report.incomplete;
  const auto use_file = [&](const std::string& path, const auto& step) {
    if (!path.empty()) files_good &= attempt(step);
  };
  // A `jumar run` inside another passes its findings on.
  if (const char* outer = std::getenv(kReportFolderVariable); outer && fs::is_directory(outer))
    files_good &= save_part(new_part_path(outer), report);

  Sources sources;
  add_fingerprints(report.findings, sources);
  apply_suppressions(report, options.suppressions, sources);
  use_file(options.baseline,
           [&] { apply_baseline(report.findings, read_report(options.baseline).findings); });

  const Style style = style_for(STDERR_FILENO, options.color);
  say(render_rewrites(report.rewrites, style));
  say(render_profiles(report, sources, style));
  print_findings(report, options, sources, style);
  use_file(options.report, [&] { write_file(options.report, to_json(report, JsonForm::Final)); });
  use_file(options.sarif, [&] { write_file(options.sarif, to_sarif(report)); });
  use_file(options.fix, [&] { write_patch(report, options.fix, sources); });
  use_file(options.trace, [&] { write_file(options.trace, to_chrome_trace(report)); });
  use_file(options.html, [&] { write_file(options.html, to_html(report, sources)); });
  use_file(options.csv, [&] { write_csv_files(report, options.csv); });
  say(render_summary(report, options.check, program_status, style));
  // A process that could not save its findings still exits with their status.
  const bool tells_findings = program_status == kStatusFault || program_status == kStatusUnsupported;
  return status_of(report, options.werror, files_good || tells_findings ? program_status : kStatusBadInput);
}

}  // namespace jumar::report
