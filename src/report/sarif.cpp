// SARIF 2.1.0, which code hosts and editors show beside the source.
#include "base/files.h"
#include "base/json_value.h"
#include "report/folding.h"
#include "report/json.h"
#include "report/kinds.h"

namespace jumar::report {
namespace {

std::string uri_of(const std::string& file) {
  const std::string path = base::short_path(file);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char letter : path) {
    const bool plain =
        letter < 0x80 && (std::isalnum(letter) || std::string_view("-._~/").find(letter) != uri.npos);
    uri += plain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

// Brackets would start a link, and braces a placeholder.
base::Json message_of(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '[' || letter == ']' || letter == '\\') escaped += '\\';
    if (letter == '{' || letter == '}') escaped += letter;
    escaped += letter;
  }
  return {{"text", escaped}};
}

base::Json location_of(const Position& at, const std::string& text) {
  base::Json region = {{"startLine", at.line}};
  if (at.column) region["startColumn"] = at.column;
  base::Json location = {
      {"physicalLocation", {{"artifactLocation", {{"uri", uri_of(at.file)}}}, {"region", region}}}};
  if (!text.empty()) location["message"] = message_of(text);
  return location;
}

base::Json result_of(const Finding& finding) {
  constexpr std::array kLevels = {"error", "warning", "note"};
  base::Json result = {
      {"ruleId", diag::name_of(finding.kind)},
      {"ruleIndex", index_of(finding.kind)},
      {"level", kLevels.at(index_of(finding.severity))},
      {"message", message_of(finding.message + (finding.fix.empty() ? "" : "\nFix: " + finding.fix))},
      {"occurrenceCount", total_count(finding)}};
  const auto add = [&](const Position& at, const std::string& text) {
    base::Json& list = result[result.contains("locations") ? "relatedLocations" : "locations"];
    list.push_back(location_of(at, text));
    list.back()["id"] = list.size();
  };
  for (const Label& label : finding.labels)
    if (label.call.at) add(label.call.at, label.text);
  for (const Position& caller : callers_involved(finding)) add(caller, "called from here");
  for (const Position& at : folded_lines(finding)) add(at, "has the same cause");
  if (!finding.fingerprint.empty()) result["partialFingerprints"] = {{"jumar/v1", finding.fingerprint}};
  if (finding.in_baseline) result["baselineState"] = "unchanged";
  return result;
}

}  // namespace

std::string to_sarif(const Report& report) {
  base::Json rules = base::Json::array();
  for (const FindingKind kind : diag::all_kinds())
    rules.push_back({{"id", diag::name_of(kind)},
                     {"shortDescription", {{"text", describe(kind).summary}}},
                     {"fullDescription", {{"text", describe(kind).rule}}},
                     {"help", {{"text", describe(kind).remedy}}}});
  base::Json results = base::Json::array();
  for (const Finding& finding : report.findings) results.push_back(result_of(finding));
  for (const Finding& finding : report.suppressed) {
    results.push_back(result_of(finding));
    results.back()["suppressions"].push_back({{"kind", "external"}});
  }
  const base::Json run = {
      {"tool", {{"driver", {{"name", "Jumar"}, {"version", jumar_version()}, {"rules", rules}}}}},
      {"invocations", base::Json::array({{{"executionSuccessful", !report.incomplete}}})},
      {"results", results},
      {"properties", {{"arch", report.arch}}}};
  return base::dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                     {"version", "2.1.0"},
                     {"runs", base::Json::array({run})}});
}

}  // namespace jumar::report
