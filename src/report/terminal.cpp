#include "report/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/files.h"
#include "base/text.h"
#include "report/coverage.h"
#include "report/folding.h"
#include "report/kinds.h"
#include "report/patch.h"
#include "report/unchecked.h"

namespace jumar::report {
namespace {

// What a kind does on a chip does not apply to a fault in a tile kernel's source, or to a wrong call by the
// host.
bool has_usual_symptom(const Finding& finding) {
  const bool by_host = finding.kind == FindingKind::BadParameter && finding.cores.empty();
  return finding.severity != Severity::Advice && finding.rule != "tile compiler" && !by_host;
}

Color color_of(Severity severity) {
  return severity == Severity::Error     ? Color::Red
         : severity == Severity::Warning ? Color::Yellow
                                         : Color::Cyan;
}

std::string line_of(const Position& at) { return fmt::format("{}:{}", base::short_path(at.file), at.line); }

std::string list_of(const auto& positions) {
  constexpr size_t kMostShown = 12;
  std::string list;
  size_t shown = 0;
  for (const Position& at : positions) {
    if (shown == kMostShown) return fmt::format("{} and {} more", list, positions.size() - shown);
    list += (shown++ ? ", " : "") + line_of(at);
  }
  return list;
}

class FindingText {
 public:
  FindingText(const Finding& finding, const Report& report, Sources& sources, Style style)
      : finding_(finding), report_(report), sources_(sources), style_(style), labels_(finding.labels) {
    for (const Label& label : finding.labels) show_users_call(label);
    if (can_apply(finding.edits, sources)) changes_ = changes_for(finding.edits, sources);
    uint32_t highest = 0;
    for (const Label& label : labels_) highest = std::max(highest, label.call.at.line);
    for (const auto& [file, changes] : changes_)
      highest = std::max<uint32_t>(highest, changes.back().line + changes.back().added.size());
    margin_ = std::to_string(highest).size();
  }

  std::string render() {
    const std::string kind =
        fmt::format("{}[{}]", diag::name_of(finding_.severity), diag::name_of(finding_.kind));
    text_ =
        style_.paint(color_of(finding_.severity), kind) + style_.paint(Color::Bold, ": " + finding_.message);
    text_ += '\n';
    std::vector<std::string> files;
    for (const Label& label : labels_)
      if (label.call.at && !std::ranges::count(files, label.call.at.file))
        files.push_back(label.call.at.file);
    for (const std::string& file : files) show_file(file, file == files.front());
    show_notes();
    show_help();
    return text_ + '\n';
  }

 private:
  void show_users_call(const Label& label) {
    const Position* call = users_call(label);
    if (!call || std::ranges::any_of(labels_, [&](const Label& shown) { return shown.call.at == *call; }))
      return;
    labels_.push_back({{*call}, "this call leads to " + line_of(label.call.at)});
  }

  void row(std::string_view number, std::string_view mark, std::string_view content,
           Color color = Color::Blue) {
    text_ +=
        style_.paint(Color::Blue, fmt::format("{:>{}}", number, margin_)) + ' ' + style_.paint(color, mark);
    text_ += content.empty() ? "\n" : fmt::format(" {}\n", content);
  }

  void note(std::string_view text) {
    row("", "=", style_.paint(Color::Bold, "note") + ": " + base::printable(text));
  }

  void heading(std::string_view arrow, std::string_view place) {
    text_ +=
        fmt::format("{:{}}{} {}\n", "", margin_, style_.paint(Color::Blue, arrow), base::printable(place));
  }

  void show_file(const std::string& file, bool is_first) {
    std::vector<const Label*> labels;
    for (const Label& label : labels_)
      if (label.call.at && label.call.at.file == file) labels.push_back(&label);
    const Label& main = *labels.front();
    const std::string chip = fmt::format(" ({}{}{})", report_.arch, main.core.empty() ? "" : ", ", main.core);
    heading(is_first ? "-->" : ":::",
            place_of(main.call.at) + (is_first && !report_.arch.empty() ? chip : ""));
    const SourceFile* source = sources_.find(file);
    std::ranges::sort(labels, {}, [](const Label* label) { return std::pair(label->call.at, label); });
    row("", "|", "");
    uint32_t shown = 0;
    for (const Label* label : labels) {
      const Position& at = label->call.at;
      if (!source || at.line > source->line_count()) {
        row(std::to_string(at.line), "|", base::printable("(the source cannot be read) " + label->text));
        continue;
      }
      if (shown && at.line > shown + 2) text_ += style_.paint(Color::Blue, "...") + '\n';
      for (uint32_t line = shown && at.line <= shown + 2 ? shown + 1 : at.line; line <= at.line; ++line)
        row(std::to_string(line), "|", base::printable(source->line(line)));
      shown = at.line;
      underline(*source, *label);
    }
    row("", "|", "");
  }

  void underline(const SourceFile& source, const Label& label) {
    const bool primary = &label == &labels_.front();
    const Span span = source.highlight(label.call.at);
    const size_t start = source.line_start(label.call.at.line);
    const std::string_view text = source.text();
    std::string marks(
        std::max<size_t>(base::display_width(text.substr(span.begin, span.end - span.begin)), 1),
        primary ? '^' : '-');
    if (!label.text.empty()) marks += " " + label.text;
    if (!label.core.empty() && label.core != finding_.labels.front().core &&
        marks.find(label.core) == text.npos)
      marks += fmt::format(" ({})", label.core);
    row("", "|",
        std::string(base::display_width(text.substr(start, span.begin - start)), ' ') +
            style_.paint(primary ? color_of(finding_.severity) : Color::Blue, marks));
  }

  void show_calls() {
    std::set<std::string> said;
    for (const Label& label : finding_.labels) {
      const Call& call = label.call;
      if (!call.at && !label.text.empty()) note(label.text + " (in code that has no line table)");
      if (!needs_callers(finding_, label)) continue;
      std::string chain = fmt::format("line {} is in `{}`", call.at.line, call.at.function);
      for (const Position& caller : call.callers) chain += ", called from " + line_of(caller);
      if (said.insert(chain).second) note(chain);
    }
    if (!finding_.other_callers.empty()) note("also reached through " + list_of(finding_.other_callers));
    if (finding_.labels.empty()) return;
    const std::string& api = finding_.labels.front().call.api;
    if (!api.empty() && !api.starts_with("operator") && finding_.message.starts_with('`') &&
        finding_.message.find(api) == api.npos)
      note(fmt::format("this happens inside `{}`", api));
  }

  void show_notes() {
    show_calls();
    for (const auto& [name, made_at] : finding_.buffers)
      note(fmt::format("{} is made at {}", name.empty() ? "the buffer" : "buffer `" + name + "`",
                       line_of(made_at)));
    for (const std::string& text : finding_.notes) note(text);
    const std::string_view on_chip = describe(finding_.kind).on_chip;
    if (!on_chip.empty() && has_usual_symptom(finding_)) note(fmt::format("on a chip, {}", on_chip));
    if (!finding_.folded.empty()) {
      const std::set<Position> lines = folded_lines(finding_);
      const bool races = finding_.kind == FindingKind::Race;
      note(fmt::format("the same {} causes {}{}", races ? "missing fence" : "fault",
                       base::counted(finding_.folded.size(), races ? "more race" : "more finding"),
                       lines.empty() ? "" : ", at " + list_of(lines)));
    }
    if (finding_.count > 1) {
      const std::string cores =
          finding_.cores.empty() ? "" : " on " + base::counted(finding_.cores.size(), "core");
      note(fmt::format("seen {} times{}; showing the first", finding_.count, cores));
    }
    if (const std::vector<Position> similar = lookalikes(finding_, report_.coverage, sources_);
        !similar.empty())
      note("the same call is made on lines that never ran, so check them too: " + list_of(similar));
  }

  void show_help() {
    if (finding_.fix.empty() && changes_.empty()) return;
    text_ += style_.paint(Color::Green, "help") + ": ";
    text_ += base::printable(finding_.fix.empty() ? "make this change" : finding_.fix) + '\n';
    for (const auto& [file, changes] : changes_) {
      if (finding_.labels.empty() || file != finding_.labels.front().call.at.file || changes_.size() > 1)
        heading(":::", base::short_path(file));
      row("", "|", "");
      for (const Change& change : changes) {
        show_lines(change.line, change.removed, "-", Color::Red);
        show_lines(change.line, change.added, "+", Color::Green);
      }
      row("", "|", "");
    }
  }

  void show_lines(uint32_t number, const std::vector<std::string>& lines, std::string_view mark,
                  Color color) {
    for (const std::string_view line : lines)
      row(std::to_string(number++), mark,
          style_.paint(color, line.substr(0, line.find_last_not_of("\r\n") + 1)), color);
  }

  const Finding& finding_;
  const Report& report_;
  Sources& sources_;
  Style style_;
  std::vector<Label> labels_;  // the finding's, and then the calls that lead to them
  std::map<std::string, std::vector<Change>> changes_;
  size_t margin_ = 0;
  std::string text_;
};

}  // namespace

std::string Style::paint(Color color, std::string_view text) const {
  return colored ? fmt::format("\033[1;{}m{}\033[0m", static_cast<int>(color), base::printable(text))
                 : base::printable(text);
}

Style style_for(int descriptor, std::string_view when) {
  const char* const terminal = std::getenv("TERM");
  const char* const refusal = std::getenv("NO_COLOR");
  const bool able = isatty(descriptor) && !(terminal && terminal == std::string_view("dumb"));
  return {when == "always" || (when == "auto" && able && !(refusal && *refusal))};
}

std::string place_of(const Position& at) {
  return at.column && !at.file.ends_with(".py") ? fmt::format("{}:{}", line_of(at), at.column) : line_of(at);
}

std::string render_finding(const Finding& finding, const Report& report, Sources& sources, Style style) {
  return FindingText(finding, report, sources, style).render();
}

std::string render_coverage(const Coverage& coverage, Sources& sources, Style style) {
  std::string text =
      style.paint(Color::Bold, "coverage") +
      fmt::format(": {} of {} never ran\n", coverage.never_ran.size(),
                  base::counted(coverage.never_ran.size() + coverage.ran.size(), "copy and compute line"));
  for (const Position& at : coverage.never_ran) {
    const SourceFile* source = sources.find(at.file);
    text += fmt::format("  {}  {}\n", style.paint(Color::Blue, line_of(at)),
                        base::printable(source ? base::trimmed(source->line(at.line)) : ""));
  }
  return text + '\n';
}

std::string render_rewrites(const std::vector<Rewrite>& rewrites, Style style) {
  std::string text;
  for (const Rewrite& rewrite : rewrites) {
    text += style.paint(Color::Cyan, fmt::format("rewrite[{}]", rewrite.name)) +
            base::printable(fmt::format(": {} at {}: {}", rewrite.applied ? "applied" : "not applied",
                                        line_of(rewrite.at), rewrite.reason)) +
            '\n';
    if (!rewrite.patch_note.empty())
      text += fmt::format("  {} the patch: {}\n", rewrite.patched ? "partly in" : "not in",
                          base::printable(rewrite.patch_note));
  }
  return text;
}

std::string render_summary(const Report& report, int program_status, Style style) {
  std::array<size_t, 3> counts{};
  size_t known = 0;
  std::set<FindingKind> kinds;
  for (const Finding& finding : report.findings) {
    ++(finding.in_baseline ? known : counts.at(index_of(finding.severity)));
    if (!finding.in_baseline) kinds.insert(finding.kind);
  }
  std::string text;
  for (const FindingKind kind : kinds)
    text += fmt::format("{}`jumar explain {}`", text.empty() ? "for the rule and an example, run " : " or ",
                        diag::name_of(kind));
  if (!text.empty()) text += '\n';

  const auto [errors, warnings, advice] = counts;
  text += "jumar: ";
  if (report.incomplete) text += style.paint(Color::Red, "this report is incomplete") + ": ";
  text += errors ? style.paint(Color::Red, base::counted(errors, "error"))
                 : style.paint(Color::Green, "no errors");
  if (warnings) text += ", " + style.paint(Color::Yellow, base::counted(warnings, "warning"));
  if (advice) text += fmt::format(", {} of advice", base::counted(advice, "piece"));
  if (known) text += fmt::format(", {} in the baseline", known);
  if (!report.suppressed.empty()) text += fmt::format(", {} suppressed", report.suppressed.size());
  text += " in " + base::counted(report.kernels.size(), "launch");
  if (!report.kernels.empty() && std::ranges::none_of(report.kernels, &Kernel::checked))
    text += " with checks off";
  if (!report.arch.empty()) text += base::printable(" on " + report.arch);
  if (!report.arch_source.empty())
    text += base::printable(
        fmt::format(" ({}from {})", report.soc.empty() ? "" : report.soc + ", ", report.arch_source));
  for (const std::string& gap : gaps_in(report)) text += "; " + style.paint(Color::Yellow, gap);
  if (errors == 0 && program_status != 0)
    text += "; " + style.paint(Color::Red, fmt::format("the program ended with status {}", program_status));
  return text + '\n';
}

}  // namespace jumar::report
