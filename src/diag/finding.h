// A finding as data. src/report turns it into text, JSON, SARIF and patches.
#pragma once

#include <fmt/core.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "diag/site.h"
#include "jumar/abi/types.h"

namespace jumar::diag {

// One line involved in a finding.
struct Label {
  Site site;
  std::string text;
  std::optional<Pipe> pipe;
  std::string core;  // "aic0", "aiv3", "core2"; empty for the host
};

// A change to the statement at `site` that removes the finding's cause.
struct Edit {
  enum class Action : uint8_t { InsertBefore, InsertAfter, Replace, Remove };
  Action action;
  Site site;
  std::vector<std::string> lines;
};

struct Finding {
  FindingKind kind;
  Severity severity;
  std::string message;        // stands alone
  std::vector<Label> labels;  // the first is where it happened
  std::vector<std::string> notes;
  std::string fix;
  std::vector<Edit> edits;
  std::vector<Site> replaced;  // the fences that this advice would remove or replace, all or none
  std::vector<std::pair<Pipe, Pipe>> replacement;  // the fences, from and to, that would stand there instead
  std::vector<Site> buffers;  // where the buffers involved were made, which tells the user's names for them
  // Findings of one kind with the same culprit are folded: it is the line that made a buffer too small, or
  // freed it too soon. The detail tells apart the things that one line makes.
  Site culprit;
  std::string culprit_detail;
  std::string_view rule;  // with the lines, tells one cause from another; static storage
  uint64_t count = 1;
  std::set<std::string> cores;
};

// Adds detail to a finding that has just been reported. It does nothing for a repeat.
class FindingDraft {
 public:
  explicit FindingDraft(Finding* finding = nullptr) : finding_(finding) {}

  // Whether this is the first of its cause, and so worth the work of describing.
  explicit operator bool() const { return finding_ != nullptr; }
  Finding* operator->() const { return finding_; }

  // Gives the first label its text.
  FindingDraft& here(std::string_view text, std::optional<Pipe> pipe = {});
  FindingDraft& label(Label label);
  FindingDraft& note(std::string_view text);
  FindingDraft& fix(std::string_view text);
  FindingDraft& edit(Edit edit);
  FindingDraft& buffer(Site made_at);
  FindingDraft& culprit(Site site, std::string detail = {});

 private:
  Finding* finding_;
};

// What makes two findings one: the same rule broken at the same one or two sites.
struct Cause {
  std::string_view rule;
  Site site;
  Site other;

  auto operator<=>(const Cause&) const = default;
};

// Keeps one finding per cause, with a count, in the order first seen. Not thread-safe.
class FindingLog {
 public:
  template <class... Args>
  [[gnu::cold, gnu::noinline]] FindingDraft add(FindingKind kind, Severity severity, const Cause& cause,
                                                const std::string& core,
                                                fmt::format_string<const Args&...> message,
                                                const Args&... args) {
    FindingDraft draft = count(kind, severity, cause, core);
    if (draft) draft->message = fmt::vformat(message, fmt::make_format_args(args...));
    return draft;
  }

  // As add(), but the caller writes the message.
  [[gnu::cold]] FindingDraft count(FindingKind kind, Severity severity, const Cause& cause,
                                   const std::string& core);

  void merge(const FindingLog& other);
  template <class Predicate>
  void erase_if(Predicate unwanted) {
    std::erase_if(order_, [&](const Cause& cause) { return unwanted(cause) && by_cause_.erase(cause) != 0; });
  }
  std::vector<Finding> findings() const;
  bool empty() const { return order_.empty(); }

 private:
  std::map<Cause, Finding> by_cause_;
  std::vector<Cause> order_;
};

std::string_view name_of(FindingKind kind);
std::string_view name_of(Severity severity);
std::optional<FindingKind> kind_named(std::string_view name);
std::vector<FindingKind> all_kinds();

}  // namespace jumar::diag
