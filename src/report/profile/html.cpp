#include <algorithm>

#include "base/files.h"
#include "report/json.h"
#include "report/profile/writers.h"

namespace jumar::report {
namespace {

struct Asset {
  std::string_view name, text;
};

constexpr Asset kAssets[] = {
#include "page.inc"
};

std::string_view asset(std::string_view name) { return std::ranges::find(kAssets, name, &Asset::name)->text; }

// In JSON a `<` is always inside a string, so this keeps users' text from closing the script element.
std::string for_script(std::string_view json) {
  std::string safe;
  safe.reserve(json.size());
  for (const char letter : json) letter == '<' ? safe += "\\u003c" : safe += letter;
  return safe;
}

std::string sources_json(const Report& report, Sources& sources) {
  std::set<std::string> files;
  for (const Finding& finding : report.findings)
    for (const Label& label : finding.labels) files.insert(label.call.at.file);
  for (const Kernel& kernel : report.kernels)
    for (const Position& at : kernel.lines) files.insert(at.file);
  std::string members;
  for (const std::string& file : files)
    if (const SourceFile* source = sources.find(file))
      members += fmt::format("{}[{},{}]", members.empty() ? "" : ",", json_string(base::short_path(file)),
                             json_string(source->text()));
  return "[" + members + "]";
}

}  // namespace

std::string to_html(const Report& report, Sources& sources) {
  const std::string data = fmt::format(R"({{"report":{},"sources":{}}})", to_json(report, JsonForm::Page),
                                       sources_json(report, sources));
  return fmt::format(fmt::runtime(asset("page.html")), fmt::arg("style", asset("page.css")),
                     fmt::arg("data", for_script(data)), fmt::arg("timeline", asset("timeline.js")),
                     fmt::arg("page", asset("page.js")));
}

}  // namespace jumar::report
