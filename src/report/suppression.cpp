#include "report/suppression.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/spelling.h"
#include "base/text.h"

namespace jumar::report {
namespace {

// `jumar: ignore` covers every kind, and `jumar: ignore[race, overlap]` those that it lists.
bool comment_covers(std::string_view typed, FindingKind kind) {
  const std::string comment = base::lower_case(base::with_plain_letters(typed));
  std::string_view rest = comment;
  const auto take = [&](std::string_view word) {
    rest = base::trimmed(rest);
    if (!rest.starts_with(word)) return false;
    rest.remove_prefix(word.size());
    return true;
  };
  do rest.remove_prefix(std::min(rest.find("jumar"), rest.size()));
  while (take("jumar") && !take(":"));
  if (!take("ignore") || (!rest.empty() && is_word_letter(rest[0]))) return false;
  if (!take("[") && !take("(")) return true;
  std::string list(rest.substr(0, rest.find_first_of("])")));
  std::ranges::replace(list, '-', '_');
  std::string name(diag::name_of(kind));
  std::ranges::replace(name, '-', '_');
  return std::ranges::count(words_of(list), name) > 0;
}

// The comment may be on any line of the statement, or alone on the line above.
bool source_covers(const Position& at, FindingKind kind, Sources& sources) {
  const SourceFile* source = sources.find(at.file);
  if (!source) return false;
  const std::optional<Statement> statement = source->statement_at(at);
  uint32_t first = statement ? source->line_of(statement->span.begin) : at.line;
  const uint32_t last = statement ? source->line_of(statement->span.end - 1) : at.line;
  if (source->is_blank(first - 1)) --first;
  for (uint32_t line = first; line <= last; ++line)
    if (comment_covers(source->comment(line), kind)) return true;
  return false;
}

bool rule_covers(const base::Suppression& rule, const Position& at, FindingKind kind) {
  return (rule.kind.empty() || rule.kind == diag::name_of(kind)) && (!rule.line || rule.line == at.line) &&
         (rule.file.empty() || fnmatch(rule.file.c_str(), at.file.c_str(), FNM_LEADING_DIR) == 0) &&
         (rule.function.empty() || fnmatch(rule.function.c_str(), at.function.c_str(), 0) == 0);
}

bool is_suppressed(const Finding& finding, const std::vector<base::Suppression>& rules, Sources& sources) {
  // The launch ended there, so the rest of it was not checked.
  if (finding.kind == FindingKind::Unsupported) return false;
  const auto covered = [&](const Position& at) {
    return source_covers(at, finding.kind, sources) ||
           std::ranges::any_of(
               rules, [&](const base::Suppression& rule) { return rule_covers(rule, at, finding.kind); });
  };
  if (finding.labels.empty()) return covered({});
  const size_t sides = std::min<size_t>(finding.labels.size(), 2);
  return std::any_of(finding.labels.begin(), finding.labels.begin() + sides, [&](const Label& label) {
    // Accepting one call of a shared function says nothing of the others.
    return covered(label.call.at) || (std::ranges::any_of(label.call.callers, covered) &&
                                      std::ranges::all_of(finding.other_callers, covered));
  });
}

}  // namespace

void apply_suppressions(Report& report, const std::vector<base::Suppression>& rules, Sources& sources) {
  std::vector<Finding> kept;
  for (Finding& finding : report.findings)
    (is_suppressed(finding, rules, sources) ? report.suppressed : kept).push_back(std::move(finding));
  report.findings = std::move(kept);
}

}  // namespace jumar::report
