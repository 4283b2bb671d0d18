#include "report/report.h"

#include <algorithm>

#include "report/fence_evidence.h"
#include "report/source.h"

namespace jumar::report {
namespace {

// The lines of both sides of a conflict. Further labels only explain it.
std::pair<Position, Position> lines_of(const Finding& finding) {
  const auto line = [&](size_t index) {
    return index < finding.labels.size() ? finding.labels[index].call.at : Position{};
  };
  return {line(0), line(1)};
}

auto cause_of(const Finding& finding) {
  const auto lines = lines_of(finding);
  const bool anonymous = finding.rule.empty() || !lines.first;
  return std::tuple(finding.severity, lines, finding.kind, finding.rule, anonymous ? finding.message : "");
}

template <class T>
void append_new(std::vector<T>& items, std::vector<T>& more) {
  for (T& item : more)
    if (std::ranges::find(items, item) == items.end()) items.push_back(std::move(item));
}

template <class T>
void append(std::vector<T>& items, std::vector<T>& more) {
  items.insert(items.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

void absorb(Finding& finding, Finding& repeat) {
  finding.count += repeat.count;
  finding.cores.merge(repeat.cores);
  if (repeat.gain_us && !finding.gain_us)
    std::tie(finding.gain_us, finding.notes) = std::tie(repeat.gain_us, repeat.notes);
  if (finding.follows && finding.cause != repeat.cause) finding.cause = repeat.follows ? "" : repeat.cause;
  finding.follows &= repeat.follows;
  // Weakening a fence must be right for every repeat.
  if (finding.kernels.empty())
    append_new(finding.edits, repeat.edits);
  else if (finding.edits != repeat.edits)
    finding.edits.clear();
  finding.kernels.merge(repeat.kernels);
  finding.other_callers.merge(repeat.other_callers);
  for (const Label& label : repeat.labels)
    finding.other_callers.insert(label.call.callers.begin(), label.call.callers.end());
  for (const Label& label : finding.labels)
    for (const Position& caller : label.call.callers) finding.other_callers.erase(caller);
}

}  // namespace

const Position* users_call(const Label& label) {
  const std::vector<Position>& callers = label.call.callers;
  const auto folder_of = [](const Position& at) { return at.file.substr(0, at.file.rfind('/')); };
  for (const Position& caller : callers)
    if (is_header(label.call.at.file) && caller.file != label.call.at.file &&
        folder_of(caller) == folder_of(callers.back()))
      return &caller;
  return label.shared && !callers.empty() ? callers.data() : nullptr;
}

bool needs_callers(const Finding& finding, const Label& label) {
  return !label.call.callers.empty() && (users_call(label) || !finding.other_callers.empty());
}

std::set<Position> callers_involved(const Finding& finding) {
  std::set<Position> callers = finding.other_callers;
  for (const Label& label : finding.labels)
    if (needs_callers(finding, label)) callers.insert(label.call.callers.begin(), label.call.callers.end());
  return callers;
}

void merge(Report& report, Report part) {
  if (report.arch.empty() || (report.kernels.empty() && !part.kernels.empty() && !part.arch.empty())) {
    report.arch = part.arch;
    report.arch_source = part.arch_source;
    report.soc = part.soc;
  }
  require_agreement(report, part);
  require_agreement(part, report);
  report.made_by.merge(part.made_by);
  append(report.findings, part.findings);
  append(report.suppressed, part.suppressed);
  append(report.kernels, part.kernels);
  append_new(report.rewrites, part.rewrites);
  report.incomplete |= part.incomplete;
  Coverage& coverage = report.coverage;
  coverage.ran.merge(part.coverage.ran);
  coverage.never_ran.merge(part.coverage.never_ran);
  std::erase_if(coverage.never_ran, [&](const Position& at) { return coverage.ran.contains(at); });
}

void normalize(std::vector<Finding>& findings) {
  std::map<decltype(cause_of(Finding{})), Finding> by_cause;
  for (Finding& finding : findings) {
    const auto [entry, added] = by_cause.try_emplace(cause_of(finding));
    if (added)
      entry->second = std::move(finding);
    else
      absorb(entry->second, finding);
  }
  std::multimap<std::pair<Severity, double>, Finding*> ranked;
  for (auto& [cause, finding] : by_cause)
    ranked.insert({{finding.severity, -finding.gain_us.value_or(-1)}, &finding});
  findings.clear();
  for (const auto& [rank, finding] : ranked) findings.push_back(std::move(*finding));
}

}  // namespace jumar::report
