#include "report/folding.h"

#include <algorithm>

namespace jumar::report {
namespace {

Finding fold_group(std::vector<Finding> group) {
  const auto first = std::ranges::min_element(
      group, {}, [](const Finding& finding) { return std::pair(finding.severity, finding.follows); });
  Finding head = std::move(*first);
  group.erase(first);
  // The fix of a race that merely follows comes too late for the others.
  for (const Finding& finding : group)
    for (const Edit& edit : finding.edits)
      if (head.follows && std::ranges::count(head.edits, edit) == 0) head.edits.push_back(edit);
  head.folded = std::move(group);
  return head;
}

}  // namespace

void fold(std::vector<Finding>& findings) {
  std::vector<std::vector<Finding>> groups;
  std::map<std::pair<std::string, bool>, size_t> group_of;
  for (Finding& finding : findings) {
    size_t index = groups.size();
    if (!finding.cause.empty())
      index = group_of.try_emplace({finding.cause, finding.in_baseline}, index).first->second;
    groups.resize(std::max(groups.size(), index + 1));
    groups[index].push_back(std::move(finding));
  }
  findings.clear();
  for (std::vector<Finding>& group : groups) findings.push_back(fold_group(std::move(group)));
}

uint64_t total_count(const Finding& finding) {
  uint64_t count = finding.count;
  for (const Finding& other : finding.folded) count += other.count;
  return count;
}

std::set<Position> folded_lines(const Finding& finding) {
  std::set<Position> lines;
  for (const Finding& other : finding.folded) {
    lines.merge(callers_involved(other));
    for (const Label& label : other.labels)
      if (label.call.at) lines.insert(label.call.at);
  }
  for (const Label& label : finding.labels) lines.erase(label.call.at);
  for (const Position& caller : callers_involved(finding)) lines.erase(caller);
  return lines;
}

}  // namespace jumar::report
