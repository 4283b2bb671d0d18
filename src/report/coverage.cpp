#include "report/coverage.h"

#include <algorithm>

#include "base/text.h"

namespace jumar::report {
namespace {

// The calls that move or compute data. A name that ends in * stands for all that start so.
constexpr auto kWorkCalls = std::to_array<std::string_view>({
    "DataCopy*",
    "Copy",
    "LoadData*",
    "LoadImageToLocal",
    "Mmad*",
    "Fixpipe",
    "InitConstValue",
    "Fill",
    "Add",
    "Adds",
    "AddRelu*",
    "AddDeqRelu",
    "Sub",
    "Subs",
    "SubRelu*",
    "Mul",
    "Muls",
    "MulAdd*",
    "MulCast",
    "Div",
    "Divs",
    "Max",
    "Maxs",
    "Min",
    "Mins",
    "And",
    "Or",
    "Not",
    "Xor",
    "ShiftLeft",
    "ShiftRight",
    "Abs",
    "Exp",
    "Ln",
    "Log*",
    "Sqrt",
    "Rsqrt",
    "Reciprocal",
    "Relu",
    "LeakyRelu",
    "Axpy",
    "FusedMulAdd*",
    "Cast",
    "CastDeq*",
    "Compare",
    "Compares",
    "CompareScalar",
    "Select",
    "Gather",
    "Gatherb",
    "GatherMask",
    "Scatter",
    "Duplicate",
    "Brcb",
    "Broadcast",
    "CreateVecIndex",
    "Transpose",
    "TransDataTo5HD",
    "Reduce*",
    "WholeReduce*",
    "BlockReduce*",
    "PairReduce*",
    "RepeatReduce*",
    "Sort",
    "Sort32",
    "MrgSort*",
    "SoftMax*",
    "Sigmoid",
    "Silu",
    "Tanh",
    "Gelu",
    "LayerNorm",
    "RmsNorm",
    "asc_copy_*",
    "asc_mmad*",
    "asc_vf_call",
});

bool is_work(std::string_view name) {
  return std::ranges::any_of(kWorkCalls, [&](std::string_view known) {
    return known.ends_with('*') ? name.starts_with(known.substr(0, known.size() - 1)) : name == known;
  });
}

// Whether the preprocessor kept each line, judged by whether its branch of an #if has any code.
std::vector<bool> lines_kept(const SourceFile& source, const std::set<uint32_t>& compiled) {
  std::vector<bool> kept(source.line_count() + 1, true);
  std::vector<uint32_t> open;
  for (uint32_t number = 1; number <= source.line_count(); ++number) {
    if (!base::trimmed(source.line(number)).starts_with('#')) continue;
    const std::string_view directive = source.directive(number);
    if ((directive.starts_with("el") || directive.starts_with("endif")) && !open.empty()) {
      const auto code = compiled.upper_bound(open.back());
      if (code == compiled.end() || *code > number)
        std::fill(kept.begin() + open.back(), kept.begin() + number, false);
      open.pop_back();
    }
    // From here on the line table has other numbers.
    if (directive.starts_with("line ")) std::fill(kept.begin() + number, kept.end(), false);
    if (directive.starts_with("if") || directive.starts_with("el")) open.push_back(number);
  }
  return kept;
}

std::optional<CallText> call_made_at(const Position& at, Sources& sources) {
  const SourceFile* source = sources.find(at.file);
  const std::optional<Statement> statement = source ? source->statement_at(at) : std::nullopt;
  return statement ? source->call_at(statement->span.begin) : std::nullopt;
}

// The same call, with the same destination or source, or else with most of the same words.
bool resemble(const CallText& one, const CallText& other) {
  if (one.name != other.name || one.arguments.size() != other.arguments.size()) return false;
  size_t same = 0;
  for (size_t index = 0; index < one.arguments.size(); ++index) {
    const auto ours = words_of(one.arguments[index]), theirs = words_of(other.arguments[index]);
    if (ours.empty() || theirs.empty() || ours[0] != theirs[0]) continue;
    if (index < 2) return true;
    ++same;
  }
  return 2 * same >= one.arguments.size();
}

}  // namespace

void add_coverage(const std::string& file, const SourceFile& source, const std::set<Position>& reached,
                  const std::set<uint32_t>& compiled, Coverage& coverage) {
  const std::vector<bool> kept = lines_kept(source, compiled);
  const std::string& code = source.code();
  const auto position_of = [&](size_t offset) {
    const uint32_t line = source.line_of(offset);
    return Position{file, line, static_cast<uint32_t>(offset - source.line_start(line) + 1)};
  };
  for (const std::string_view word : words_of(code)) {
    if (!is_work(word)) continue;
    const std::optional<Statement> statement = source.statement_at(position_of(word.data() - code.data()));
    if (!statement) continue;
    const auto [begin, end] = statement->span;
    const std::optional<CallText> call = source.call_at(begin);
    const Position at = position_of(begin);
    if (!call || call->name.data() != word.data() || !kept[at.line]) continue;
    // A vector function is one instruction, so the register operations inside it leave no site.
    const std::string_view qualifier = std::string_view(code).substr(begin, word.data() - &code[begin]);
    if (qualifier.ends_with("Reg::") || qualifier.ends_with("MicroAPI::")) continue;
    const auto next = reached.lower_bound(at);
    const bool ran =
        reached.contains({file, at.line}) || (next != reached.end() && *next < position_of(end - 1));
    (ran ? coverage.ran : coverage.never_ran).insert(at);
  }
}

std::vector<Position> lookalikes(const Finding& finding, const Coverage& coverage, Sources& sources) {
  std::vector<Position> similar;
  if (finding.severity == Severity::Advice || finding.labels.empty()) return similar;
  const std::optional<CallText> faulty = call_made_at(finding.labels[0].call.at, sources);
  if (!faulty) return similar;
  for (const Position& at : coverage.never_ran)
    if (const std::optional<CallText> call = call_made_at(at, sources); call && resemble(*faulty, *call))
      similar.push_back(at);
  return similar;
}

}  // namespace jumar::report
