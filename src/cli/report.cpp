// `jumar report`.
#include "cli/arguments.h"
#include "cli/python_tools.h"
#include "driver/system/error.h"
#include "report/finish.h"
#include "report/json.h"
#include "report/run_options.h"
#include "report/unchecked.h"

namespace jumar::cli {

int report_command(const Strings& words) {
  Strings files;
  base::Options options = report::default_options();
  parse({"report",
         "Merges stored reports, such as those of several CI jobs, and reports them as one run would.",
         {{"FILE", "Reports that --report wrote", &files}},
         &options},
        words);
  if (files.empty()) driver::fail("nothing to report: use `jumar report FILE.json...`");
  report::check_files(options);
  report::Report whole;
  for (const std::string& file : files) merge(whole, report::read_report(file));
  // Only this command's own baseline counts.
  for (report::Finding& finding : whole.findings) finding.in_baseline = false;
  forget_early_ends(whole);
  if (!options.fix.empty()) add_rewrite_patch(whole);
  return report::finish(std::move(whole), options, 0);
}

}  // namespace jumar::cli
