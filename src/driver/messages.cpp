#include "driver/messages.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "driver/system/files.h"

namespace jumar::driver {
namespace {

// clang quotes source as `  12 | text`, and marks it on lines of the form `     | ^~~`.
struct Excerpt {
  size_t number;  // 0 on a line of marks
  size_t text_start;
};

std::optional<Excerpt> parse_excerpt(const std::string& line) {
  const size_t bar = line.find_first_not_of(" 0123456789");
  if (bar == line.npos || bar == 0 || line[bar] != '|') return std::nullopt;
  return Excerpt{std::strtoul(line.c_str(), nullptr, 10), bar + 2};
}

// The user's text for a line that the rewriter changed.
std::optional<std::string> original_line(const SourceFile& file, size_t number, std::string_view shown) {
  const Strings lines = split(file.text, '\n');
  if (number > lines.size()) return std::nullopt;
  const std::string& line = lines[number - 1];
  const bool changed = contains(shown, "JUMAR_") || !contains(*file.rewritten.text, "\n" + line + "\n");
  return changed ? std::optional(base::printable(replace_all(line, "\r", ""))) : std::nullopt;
}

}  // namespace

Strings split_into_reports(const Strings& lines) {
  Strings reports{""};
  bool has_headline = false;
  std::string includers;
  for (const std::string& line : lines) {
    if (line.ends_with(" generated.")) continue;
    if (line.starts_with("In file included from ")) {
      if (!contains(line, "<built-in>")) includers += line + '\n';
      continue;
    }
    const std::optional<Diagnostic> diagnostic = parse_diagnostic(line);
    if (diagnostic && !diagnostic->text.starts_with("note") && std::exchange(has_headline, true))
      reports.emplace_back();
    reports.back() += std::exchange(includers, "") + line + '\n';
  }
  return reports;
}

std::optional<Diagnostic> parse_diagnostic(const std::string& line) {
  size_t end = line.npos;
  for (const char* level : {": error: ", ": fatal error: ", ": warning: ", ": note: "})
    end = std::min(end, line.find(level));
  if (end == line.npos || end == 0 || parse_excerpt(line)) return std::nullopt;
  const size_t second = line.rfind(':', end - 1);
  const size_t first = second == line.npos || second == 0 ? line.npos : line.rfind(':', second - 1);
  if (first == line.npos) return Diagnostic{"", 0, 0, line.substr(end + 2)};
  return Diagnostic{line.substr(0, first), static_cast<uint32_t>(std::atoi(&line[first + 1])),
                    static_cast<uint32_t>(std::atoi(&line[second + 1])), line.substr(end + 2)};
}

std::string tidy_messages(const std::string& messages, const SourceFiles& files) {
  Strings lines;
  const SourceFile* rewritten = nullptr;
  bool restored = false;
  for (std::string& line : split(messages, '\n')) {
    const std::optional<Excerpt> excerpt = parse_excerpt(line);
    if (const std::optional<Diagnostic> diagnostic = parse_diagnostic(line)) {
      rewritten = nullptr;
      restored = false;
      for (const SourceFile* file : files)
        if (file->rewritten.text && file->path == absolute_path(diagnostic->file)) rewritten = file;
    } else if (excerpt && excerpt->number == 0 && restored) {
      continue;  // the marks were made for other columns
    } else if (excerpt && excerpt->number != 0 && rewritten != nullptr) {
      const std::optional<std::string> original = original_line(*rewritten, excerpt->number, line);
      restored = original.has_value();
      if (restored) line = line.substr(0, excerpt->text_start) + *original;
    }
    lines.push_back(std::move(line));
  }

  std::string result;
  std::set<std::string> seen;
  for (const std::string& report : split_into_reports(lines))
    if (seen.insert(report).second) result += report;
  return result;
}

void print_messages(const std::string& messages) {
  const std::string here = current_folder() + "/";
  for (std::string line : split(messages, '\n')) {
    for (const std::string lead : {"", "In file included from "})
      if (line.starts_with(lead + here)) line.erase(lead.size(), here.size());
    fmt::print(stderr, "{}\n", line);
  }
}

}  // namespace jumar::driver
