// Coverage of a tile kernel's Python, whose lines the generated code names.
#include <algorithm>

#include "base/text.h"
#include "report/coverage.h"

namespace jumar::report {
namespace {

// Triton's and TileLang's, by how their names start.
constexpr auto kWorkCalls =
    std::to_array<std::string_view>({".load(", ".store(", ".dot(", ".atomic_", ".copy(", ".gemm"});

// A statement, or the header of a compound one.
struct LogicalLine {
  uint32_t first, last;
  size_t indentation;
  std::string code;
};

std::vector<LogicalLine> logical_lines(const SourceFile& source) {
  std::vector<LogicalLine> lines;
  int64_t depth = 0;
  bool in_text = false;
  for (uint32_t number = 1; number <= source.line_count(); ++number) {
    const std::string_view text = source.line(number);
    const bool was_in_text = in_text;
    for (size_t at = 0; (at = text.find(R"(""")", at)) != text.npos; at += 3) in_text = !in_text;
    const std::string_view code =
        base::trimmed(std::string_view(source.code()).substr(source.line_start(number), text.size()));
    if (was_in_text || code.empty()) continue;
    if (depth <= 0) lines.push_back({number, number, source.indentation(number).size(), ""});
    lines.back().last = number;
    lines.back().code += code;
    for (const char letter : code)
      depth += (letter == '(' || letter == '[' || letter == '{') -
               (letter == ')' || letter == ']' || letter == '}');
  }
  return lines;
}

}  // namespace

void add_python_coverage(const std::string& file, const SourceFile& source, const std::set<Position>& reached,
                         Coverage& coverage) {
  struct Function {
    size_t indentation = 0;
    bool ran = false;
    std::vector<Position> missed;
  };
  // A function in which nothing ran is the host's, or a kernel that was not launched.
  std::vector<Function> open;
  const auto close_down_to = [&](size_t indentation) {
    for (; !open.empty() && open.back().indentation >= indentation; open.pop_back())
      if (open.back().ran) coverage.never_ran.insert(open.back().missed.begin(), open.back().missed.end());
  };
  for (const LogicalLine& line : logical_lines(source)) {
    close_down_to(line.indentation);
    if (line.code.starts_with("def ")) open.push_back({line.indentation});
    if (open.empty()) continue;
    const auto next = reached.lower_bound({file, line.first});
    const bool ran = next != reached.end() && next->line <= line.last;
    open.back().ran |= ran;
    if (std::ranges::none_of(kWorkCalls, [&](auto call) { return line.code.find(call) != line.code.npos; }))
      continue;
    if (ran)
      coverage.ran.insert({file, line.first});
    else
      open.back().missed.push_back({file, line.first});
  }
  close_down_to(0);
}

}  // namespace jumar::report
