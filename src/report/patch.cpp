#include "report/patch.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"

namespace jumar::report {
namespace {

using Action = diag::Edit::Action;
using Lines = std::vector<std::string>;

constexpr uint32_t kContextLines = 3;

// All that the edits ask of one statement.
struct Rework {
  Statement statement;
  std::vector<Lines> before, after;
  std::optional<Lines> instead;
};

struct Replacement {
  Span span;
  std::string text;

  bool operator<(const Replacement& other) const { return span < other.span; }
};

Lines split_lines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

void add_once(std::vector<Lines>& groups, const Lines& lines) {
  if (std::ranges::find(groups, lines) == groups.end()) groups.push_back(lines);
}

void add_edit(Rework& rework, const Edit& edit) {
  if (edit.action == Action::InsertBefore) return add_once(rework.before, edit.lines);
  if (edit.action == Action::InsertAfter) return add_once(rework.after, edit.lines);
  // One statement may need different replacements on different paths; it then needs them all.
  if (!rework.instead)
    rework.instead = edit.lines;
  else if (!edit.lines.empty() && edit.lines != *rework.instead)
    add_once(rework.after, edit.lines);
}

class FileEditor {
 public:
  explicit FileEditor(const SourceFile& source) : source_(source) {
    for (const std::string_view word : words_of(source.code())) names_.emplace(word);
  }

  std::vector<Change> apply(const std::map<Span, Rework>& reworks) {
    for (const auto& [span, rework] : reworks) plan(rework);
    std::vector<Change> changes;
    for (auto next = replacements_.begin(); next != replacements_.end();) {
      const uint32_t first = source_.line_of(next->span.begin);
      uint32_t last = first;
      size_t copied = source_.line_start(first);
      std::string text;
      for (; next != replacements_.end() && source_.line_of(next->span.begin) <= last; ++next) {
        if (next->span.begin < copied) continue;  // inside a statement that has just been replaced
        text += slice(copied, next->span.begin) + next->text;
        copied = next->span.end;
        last = source_.line_of(std::max(copied, next->span.begin + 1) - 1);
      }
      const size_t end = source_.line_start(last + 1);
      changes.push_back(narrowed({first, split_lines(slice(source_.line_start(first), end)),
                                  split_lines(text + slice(copied, end))}));
    }
    return changes;
  }

 private:
  void add(Replacement replacement) { replacements_.insert(std::move(replacement)); }
  std::string slice(size_t begin, size_t end) const { return source_.text().substr(begin, end - begin); }

  static Change narrowed(Change change) {
    auto& [line, removed, added] = change;
    while (!removed.empty() && !added.empty() && removed.back() == added.back()) {
      removed.pop_back();
      added.pop_back();
    }
    for (; !removed.empty() && !added.empty() && removed.front() == added.front(); ++line) {
      removed.erase(removed.begin());
      added.erase(added.begin());
    }
    return change;
  }

  // Lines that declare a variable get a scope of their own where its name could clash.
  void append_scoped(Lines& all, const Lines& lines, bool always) {
    bool clashes = false;
    for (const std::string& line : lines) {
      const auto words = words_of(std::string_view(line).substr(0, line.find(" = ")));
      if (line.find(" = ") != line.npos && words.size() > 1)
        clashes |= !names_.emplace(words.back()).second || always;
    }
    if (clashes) all.emplace_back("{");
    for (const std::string& line : lines) all.push_back(clashes ? "    " + line : line);
    if (clashes) all.emplace_back("}");
  }

  void plan(const Rework& rework) {
    const auto& [span, bare_body, after_label] = rework.statement;
    Lines before, after;
    for (const Lines& lines : rework.before) append_scoped(before, lines, after_label);
    if (rework.instead) append_scoped(before, *rework.instead, after_label);
    for (const Lines& lines : rework.after)
      append_scoped(rework.instead ? before : after, lines, after_label);

    const uint32_t first = source_.line_of(span.begin), last = source_.line_of(span.end - 1);
    const size_t line_end = source_.line_start(last) + source_.line(last).size();
    const bool starts_line = span.begin == source_.line_start(first) + source_.indentation(first).size();
    const bool ends_line =
        base::trimmed(std::string_view(source_.code()).substr(span.end, line_end - span.end)).empty();
    if (rework.instead && before.empty()) {
      if (starts_line && ends_line && !bare_body && !after_label && source_.comment(last).find("/*") != 0)
        add({{source_.line_start(first), source_.line_start(last + 1)}, ""});
      else
        add({span, bare_body || after_label ? "{}" : ""});
      return;
    }
    const std::string gap =
        starts_line ? fmt::format("{}{}", source_.line_ending(), source_.indentation(first)) : " ";
    if (bare_body) {
      before.insert(before.begin(), "{");
      (rework.instead ? before : after).emplace_back("}");
    }
    std::string head, tail;
    for (const std::string& line : before) head += line + gap;
    for (const std::string& line : after) tail += gap + line;
    if (rework.instead) return add({span, head.substr(0, head.size() - gap.size())});
    // A trailing comment stays with its statement.
    const bool past_comment = starts_line && ends_line && source_.comment(last).starts_with("//");
    const size_t end = past_comment ? line_end : span.end;
    add({{span.begin, span.begin}, head});
    add({{end, end}, tail});
  }

  const SourceFile& source_;
  std::set<std::string, std::less<>> names_;
  std::multiset<Replacement> replacements_;
};

void add_line(std::string& hunk, char mark, std::string_view line) {
  hunk += fmt::format("{}{}{}", mark, line, line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

// As `patch` reads it: a tab ends a name that has spaces in it, and odder names are quoted as in C.
std::string name_in_diff(const std::string& path) {
  const auto is_odd = [](unsigned char letter) { return letter < ' ' || letter == '"' || letter == '\\'; };
  if (std::ranges::none_of(path, is_odd) && base::trimmed(path) == path)
    return path.find(' ') == path.npos ? path : path + '\t';
  std::string quoted = "\"";
  for (const unsigned char letter : path)
    quoted += is_odd(letter) ? fmt::format("\\{:03o}", letter) : std::string(1, letter);
  return quoted + '"';
}

// To `patch` a bare CR ends no line, so such a file is replaced as a whole.
Change whole_file_change(const SourceFile& source, const std::vector<Change>& changes) {
  const bool has_line_feeds = source.saved().find('\n') != std::string::npos;
  std::string result;
  size_t copied = 0;
  for (const Change& change : changes) {
    result += source.saved().substr(copied, source.line_start(change.line) - copied);
    for (const std::string& line : change.added) result += line;
    copied = source.line_start(change.line + change.removed.size());
  }
  result += source.saved().substr(copied);
  if (!has_line_feeds) std::ranges::replace(result, '\n', '\r');
  return {1, split_lines(source.saved()), split_lines(result)};
}

std::string diff_of(const std::string& path, const SourceFile& source, std::vector<Change> changes) {
  if (source.saved() != source.text()) changes = {whole_file_change(source, changes)};
  const Lines lines = split_lines(source.saved());
  std::string diff = fmt::format("--- {0}\n+++ {0}\n", name_in_diff(path));
  int64_t growth = 0;
  for (auto change = changes.begin(); change != changes.end();) {
    const uint32_t first = std::max(change->line, kContextLines + 1) - kContextLines;
    const int64_t new_first = first + growth;
    uint32_t next = first;
    std::string hunk;
    do {
      for (; next < change->line; ++next) add_line(hunk, ' ', lines[next - 1]);
      for (const std::string& line : change->removed) add_line(hunk, '-', line);
      for (const std::string& line : change->added) add_line(hunk, '+', line);
      next += change->removed.size();
      growth += std::ssize(change->added) - std::ssize(change->removed);
      ++change;
    } while (change != changes.end() && change->line <= next + 2 * kContextLines);
    for (uint32_t count = 0; count < kContextLines && next <= lines.size(); ++count)
      add_line(hunk, ' ', lines[next++ - 1]);
    diff += fmt::format("@@ -{},{} +{},{} @@\n{}", first, next - first, new_first, next + growth - new_first,
                        hunk);
  }
  return diff;
}

}  // namespace

bool can_apply(const std::vector<Edit>& edits, Sources& sources) {
  return !edits.empty() && std::ranges::all_of(edits, [&](const Edit& edit) {
    const SourceFile* source = sources.find(edit.at.file);
    const std::optional<Statement> statement = source ? source->statement_at(edit.at) : std::nullopt;
    if (!statement) return false;
    if (edit.action == Action::InsertBefore || edit.action == Action::InsertAfter) return true;
    // A macro may do more than the call that is to go.
    const std::optional<CallText> call = source->call_at(statement->span.begin);
    return call && (edit.api.empty() || call->name == edit.api);
  });
}

std::map<std::string, std::vector<Change>> changes_for(const std::vector<Edit>& edits, Sources& sources) {
  std::map<std::string, std::map<Span, Rework>> reworks;
  for (const Edit& edit : edits) {
    const Statement statement = *sources.find(edit.at.file)->statement_at(edit.at);
    add_edit(reworks[edit.at.file].try_emplace(statement.span, Rework{statement}).first->second, edit);
  }
  std::map<std::string, std::vector<Change>> changes;
  for (const auto& [file, of_file] : reworks) changes[file] = FileEditor(*sources.find(file)).apply(of_file);
  return changes;
}

Patch make_patch(const std::vector<Finding>& findings, Sources& sources) {
  const auto is_fault = [](const Finding& finding) { return finding.severity != Severity::Advice; };
  const bool has_faults = std::ranges::any_of(findings, is_fault);
  const auto is_outside = [](const Edit& edit) { return base::short_path(edit.at.file).starts_with('/'); };
  Patch patch;
  std::vector<Edit> edits;
  for (const Finding& finding : findings) {
    if (is_fault(finding) != has_faults || !can_apply(finding.edits, sources)) continue;
    // Nothing is known of the run behind such advice in a stored report.
    if (finding.kind == FindingKind::BroadBarrier && finding.kernels.empty()) continue;
    if (std::ranges::any_of(finding.edits, is_outside)) {
      ++patch.outside;
      continue;
    }
    edits.insert(edits.end(), finding.edits.begin(), finding.edits.end());
    ++patch.fixed;
  }
  for (const auto& [file, changes] : changes_for(edits, sources))
    patch.text += diff_of(base::short_path(file), *sources.find(file), changes);
  return patch;
}

}  // namespace jumar::report
