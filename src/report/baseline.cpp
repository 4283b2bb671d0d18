#include "report/baseline.h"

#include <algorithm>
#include <filesystem>

namespace jumar::report {
namespace {

constexpr size_t kSides = 2;

// FNV-1a, which is the same in every build. Blanks do not count.
void add_to_hash(uint64_t& hash, std::string_view text) {
  for (const unsigned char letter : text)
    if (!std::isspace(letter)) hash = (hash ^ letter) * 0x100000001B3U;
  hash *= 0x100000001B3U;
}

std::string fingerprint_of(FindingKind kind, Severity severity, const std::vector<Position>& sides,
                           Sources& sources) {
  uint64_t hash = 0xCBF29CE484222325U;
  add_to_hash(hash, diag::name_of(kind));
  add_to_hash(hash, diag::name_of(severity));
  for (const Position& at : sides) {
    add_to_hash(hash, std::filesystem::path(at.file).filename().string());
    add_to_hash(hash, at.function);
    const SourceFile* source = sources.find(at.file);
    add_to_hash(hash, source
                          ? source->code().substr(source->line_start(at.line), source->line(at.line).size())
                          : std::to_string(at.line));
  }
  return fmt::format("{:016x}", hash);
}

std::vector<Position> sides_of(const Finding& finding) {
  std::vector<Position> sides;
  for (const Label& label : finding.labels)
    if (sides.size() < kSides) sides.push_back(label.call.at);
  return sides;
}

// The lines of its labels, and the calls that lead to them.
std::vector<Position> places_of(const Finding& finding) {
  std::set<Position> places = finding.other_callers;
  for (const Label& label : finding.labels) {
    places.insert(label.call.at);
    places.insert(label.call.callers.begin(), label.call.callers.end());
  }
  return {places.begin(), places.end()};
}

bool is_same_line(const Position& one, const Position& other) {
  return one.file == other.file && one.line == other.line;
}

// The fingerprints that a finding would have at each severity, were it located in any of these ways.
std::set<std::string> fingerprints_of(FindingKind kind, const std::vector<std::vector<Position>>& ways,
                                      Sources& sources) {
  std::set<std::string> fingerprints;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Advice})
    for (const std::vector<Position>& sides : ways)
      fingerprints.insert(fingerprint_of(kind, severity, sides, sources));
  return fingerprints;
}

class Matcher {
 public:
  Matcher(const Finding& finding, Sources& sources)
      : finding_(finding),
        sources_(sources),
        own_(fingerprints_of(finding.kind, {sides_of(finding)}, sources)) {}

  // A finding with no line has only its rule to tell it from others of its kind.
  bool has_same_text(const Finding& known) const {
    if (known.kind != finding_.kind) return false;
    if (known.fingerprint.empty()) return has_same_line(known);
    return own_.contains(known.fingerprint) && (!finding_.labels.empty() || known.rule == finding_.rule);
  }

  bool has_same_line(const Finding& known) const {
    return !known.labels.empty() && !finding_.labels.empty() &&
           is_same_line(known.labels[0].call.at, finding_.labels[0].call.at);
  }

  bool is_called_from(const Finding& known) const {
    return !known.labels.empty() && !finding_.labels.empty() &&
           std::ranges::any_of(finding_.labels[0].call.callers,
                               [&](const Position& at) { return is_same_line(at, known.labels[0].call.at); });
  }

  // Whether this may be `known`, with other sides: its lines are among this one's, or are calls that lead
  // here.
  bool refines(const Finding& known) {
    if (known.kind != finding_.kind || known.fingerprint.empty()) return false;
    if (known.labels.empty()) return known.rule == finding_.rule && !known.rule.empty();
    if (refined_.empty()) {
      const std::vector<Position> places = places_of(finding_);
      std::vector<std::vector<Position>> ways;
      for (const Position& first : places) {
        ways.insert(ways.end(), {{first}, {first, {}}, {{}, first}});
        for (const Position& second : places) ways.push_back({first, second});
      }
      refined_ = fingerprints_of(finding_.kind, ways, sources_);
    }
    return refined_.contains(known.fingerprint);
  }

 private:
  const Finding& finding_;
  Sources& sources_;
  std::set<std::string> own_, refined_;
};

}  // namespace

void add_fingerprints(std::vector<Finding>& findings, Sources& sources) {
  for (Finding& finding : findings)
    finding.fingerprint = fingerprint_of(finding.kind, finding.severity, sides_of(finding), sources);
}

void apply_baseline(std::vector<Finding>& findings, const std::vector<Finding>& baseline, Sources& sources) {
  std::vector<Matcher> matchers;
  matchers.reserve(findings.size());
  for (const Finding& finding : findings) matchers.emplace_back(finding, sources);
  std::set<const Finding*> used;
  const auto accept = [&](bool uses_up, const auto& matches) {
    for (size_t index = 0; index < findings.size(); ++index) {
      Finding& finding = findings[index];
      if (finding.in_baseline || finding.kind == FindingKind::Unsupported) continue;
      const auto old = std::ranges::find_if(
          baseline, [&](const Finding& known) { return matches(finding, matchers[index], known); });
      finding.in_baseline = old != baseline.end();
      if (finding.in_baseline && uses_up) used.insert(&*old);
    }
  };
  // Among findings on lines with the same text, those that have changed least are the old ones.
  for (const bool may_have_moved : {false, true})
    for (const bool may_be_rejudged : {false, true})
      accept(true, [&](const Finding& finding, const Matcher& matcher, const Finding& known) {
        return !used.contains(&known) && matcher.has_same_text(known) &&
               (may_have_moved || matcher.has_same_line(known)) &&
               (may_be_rejudged || known.severity == finding.severity);
      });
  // One old finding may have become several: one for each severity, or for each line inside a function.
  accept(false, [&](const Finding& finding, Matcher& matcher, const Finding& known) {
    if (!used.contains(&known)) return matcher.refines(known);
    if (matcher.has_same_line(known))
      return known.severity != finding.severity && matcher.has_same_text(known);
    return matcher.is_called_from(known) && matcher.refines(known);
  });
}

}  // namespace jumar::report
