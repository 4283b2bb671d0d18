#include "report/suppression.h"

#include <fnmatch.h>
#include <filesystem>

#include <algorithm>

#include "report/spelling.h"
#include "report/text.h"

namespace jumar::report {
namespace {

// `jumar: ignore` covers every kind, and `jumar: ignore[race, overlap]` those that it lists.
bool comment_covers(std::string_view typed, FindingKind kind) {
  const std::string comment = lower_case(with_plain_letters(typed));
  std::string_view rest = comment;
  const auto take = [&](std::string_view word) {
    rest = trimmed(rest);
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

bool rule_covers(const Suppression& rule, const Position& at, FindingKind kind) {
  return (rule.kind.empty() || rule.kind == diag::name_of(kind)) && (!rule.line || rule.line == at.line) &&
         (rule.file.empty() || fnmatch(rule.file.c_str(), at.file.c_str(), FNM_LEADING_DIR) == 0) &&
         (rule.function.empty() || fnmatch(rule.function.c_str(), at.function.c_str(), 0) == 0);
}

bool is_suppressed(const Finding& finding, const std::vector<Suppression>& rules, Sources& sources) {
  // The launch ended there, so the rest of it was not checked.
  if (finding.kind == FindingKind::Unsupported) return false;
  const auto covered = [&](const Position& at) {
    return source_covers(at, finding.kind, sources) ||
           std::ranges::any_of(rules,
                               [&](const Suppression& rule) { return rule_covers(rule, at, finding.kind); });
  };
  if (finding.labels.empty()) return covered({});
  const size_t sides = std::min<size_t>(finding.labels.size(), 2);
  return std::any_of(finding.labels.begin(), finding.labels.begin() + sides, [&](const Label& label) {
    // Accepting one call of a shared function says nothing of the others.
    return covered(label.call.at) || (std::ranges::any_of(label.call.callers, covered) &&
                                      std::ranges::all_of(finding.other_callers, covered));
  });
}

// FNV-1a, which is the same in every build. Blanks do not count.
void add_to_hash(uint64_t& hash, std::string_view text) {
  for (const unsigned char letter : text)
    if (!std::isspace(letter)) hash = (hash ^ letter) * 0x100000001B3U;
  hash *= 0x100000001B3U;
}

bool same_line(const Finding& one, const Finding& other) {
  if (one.kind != other.kind || one.labels.empty() || other.labels.empty()) return false;
  const Position &ours = one.labels[0].call.at, &theirs = other.labels[0].call.at;
  return ours.file == theirs.file && ours.line == theirs.line;
}

}  // namespace

void apply_suppressions(Report& report, const std::vector<Suppression>& rules, Sources& sources) {
  std::vector<Finding> kept;
  for (Finding& finding : report.findings)
    (is_suppressed(finding, rules, sources) ? report.suppressed : kept).push_back(std::move(finding));
  report.findings = std::move(kept);
}

void add_fingerprints(std::vector<Finding>& findings, Sources& sources) {
  for (Finding& finding : findings) {
    uint64_t hash = 0xCBF29CE484222325U;
    add_to_hash(hash, diag::name_of(finding.kind));
    add_to_hash(hash, diag::name_of(finding.severity));
    for (size_t side = 0; side < std::min<size_t>(finding.labels.size(), 2); ++side) {
      const Position& at = finding.labels[side].call.at;
      add_to_hash(hash, std::filesystem::path(at.file).filename().string());
      add_to_hash(hash, at.function);
      const SourceFile* source = sources.find(at.file);
      add_to_hash(hash, source
                            ? source->code().substr(source->line_start(at.line), source->line(at.line).size())
                            : std::to_string(at.line));
    }
    finding.fingerprint = fmt::format("{:016x}", hash);
  }
}

void apply_baseline(std::vector<Finding>& findings, std::vector<Finding> baseline) {
  // Among findings on lines with the same text, those that have not moved are the old ones.
  for (const bool may_have_moved : {false, true}) {
    for (Finding& finding : findings) {
      if (finding.in_baseline || finding.kind == FindingKind::Unsupported) continue;
      const auto old = std::ranges::find_if(baseline, [&](const Finding& known) {
        if (known.fingerprint.empty()) return same_line(known, finding);
        return known.fingerprint == finding.fingerprint && (may_have_moved || same_line(known, finding));
      });
      if (old == baseline.end()) continue;
      finding.in_baseline = true;
      baseline.erase(old);
    }
  }
}

}  // namespace jumar::report
