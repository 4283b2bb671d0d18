#include "runtime/operator/wrong_elements.h"

#include <fmt/ranges.h>

#include "machine/memory/global_memory.h"
#include "runtime/session.h"

namespace jumar::operators {
namespace {

constexpr size_t kMostLines = 3;

// "0..3, 7"
std::string as_ranges(const std::set<uint32_t>& numbers) {
  std::vector<std::string> ranges;
  for (auto first = numbers.begin(); first != numbers.end();) {
    auto last = first;
    while (numbers.contains(*last + 1)) ++last;
    ranges.push_back(first == last ? std::to_string(*first) : fmt::format("{}..{}", *first, *last));
    first = std::next(last);
  }
  return fmt::format("{}", fmt::join(ranges, ", "));
}

}  // namespace

void report_writers(const machine::AllocationUse& use, const base::Json& wrong) {
  const uintptr_t start = use.allocation->begin;
  machine::DefinedBytes is_wrong(start, use.allocation->end);
  for (const base::Json& run : wrong["runs"])
    is_wrong.define(start + run[0].get<size_t>(), start + run[1].get<size_t>());
  std::vector<diag::Site> lines;
  std::set<uint32_t> blamed, all;
  use.for_each([&](const machine::PastAccess& access, const isa::Region& region) {
    if (access.kind == isa::AccessKind::Read) return;
    all.insert(access.block);
    region.for_each_run([&](uintptr_t begin, uintptr_t end) {
      end = std::min(end, use.allocation->end);
      if (begin >= end || is_wrong.first_defined(begin, end) == end) return;
      blamed.insert(access.block);
      if (lines.size() < kMostLines && std::ranges::count(lines, access.site) == 0)
        lines.push_back(access.site);
    });
  });
  if (lines.empty()) return;
  diag::FindingDraft draft = runtime::Session::instance().host_findings().add(
      FindingKind::Mismatch, wrong["is_error"] ? Severity::Error : Severity::Warning,
      {"wrong elements", lines[0], {}}, "", "{}", wrong["message"].get<std::string>());
  draft.here("this stores wrong elements");
  for (const diag::Site line : std::span(lines).subspan(1)) draft.label({line, "and so does this"});
  draft.note(blamed == all
                 ? "every block that writes this output stores some"
                 : fmt::format("they come only from {} {}, of the {} that write this output",
                               blamed.size() == 1 ? "block" : "blocks", as_ranges(blamed), all.size()));
}

}  // namespace jumar::operators
