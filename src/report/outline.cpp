#include "report/outline.h"

#include <algorithm>

#include "base/text.h"

namespace jumar::report {
namespace {

using Kind = Region::Kind;

constexpr size_t npos = std::string::npos;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool heads_statement(std::string_view word) {
  return is_one_of(word, {"if", "constexpr", "for", "while", "switch", "return"});
}

// Each word with its offset.
std::vector<std::pair<std::string_view, size_t>> words_in(const SourceFile& source, Span span) {
  std::vector<std::pair<std::string_view, size_t>> words;
  for (const std::string_view word : words_of(source.code_in(span)))
    words.emplace_back(word, word.data() - source.code().data());
  return words;
}

// Empty unless the text before a brace is the head of a function.
std::vector<std::string_view> names_in_head(const SourceFile& source, Span head) {
  std::vector<std::string_view> names;
  for (const auto& [word, offset] : words_in(source, head)) {
    const std::string_view before = source.code_in({head.begin, offset});
    const bool in_angles = std::ranges::count(before, '<') > std::ranges::count(before, '>');
    if (names.empty() && !in_angles && is_one_of(word, {"class", "struct", "union", "namespace"})) return {};
    if (heads_statement(word) && word != "constexpr") return {};
    if (word == "operator" || source.call_at(offset)) names.push_back(word);
  }
  return names;
}

class RegionFinder {
 public:
  RegionFinder(const SourceFile& source, Span body) : source_(source), body_(body) {}

  std::vector<Region> find() {
    for (const auto& [word, offset] : words_in(source_, body_)) {
      if (is_one_of(word, {"if", "else"})) add_body(Kind::Branch, offset);
      if (is_one_of(word, {"for", "while", "do"})) add_body(Kind::Loop, offset);
      if (word == "switch") add_cases(offset);
      if (is_one_of(word, {"return", "break", "continue"})) add_rest(word, offset);
      if (word == "goto") regions_.push_back({Kind::Tangle, body_, offset});
      if (starts_statement(offset) && !heads_statement(word)) look_at_statement(offset, offset + word.size());
    }
    add_alternatives();
    std::ranges::sort(regions_, {},
                      [](const Region& region) { return std::pair(region.keyword, region.span); });
    return std::move(regions_);
  }

 private:
  Span body_after(size_t keyword) const {
    const size_t begin = source_.header_end(keyword);
    return {begin, std::min(source_.statement_end(begin), body_.end)};
  }

  void add_body(Kind kind, size_t keyword) { regions_.push_back({kind, body_after(keyword), keyword}); }

  void add_cases(size_t keyword) {
    const Span cases = switches_.emplace_back(body_after(keyword));
    const size_t first = regions_.size();
    for (const auto& [word, offset] : words_in(source_, cases)) {
      if (!is_one_of(word, {"case", "default"})) continue;
      if (regions_.size() > first) regions_.back().span.end = offset;
      regions_.push_back({Kind::Branch, {offset, cases.end}, offset});
    }
  }

  // The innermost so far that holds the offset, or else the function.
  Span around(size_t offset, Kind kind) const {
    Span span = body_;
    for (const Region& region : regions_)
      if (region.kind == kind && region.span.holds(offset) && region.span.begin > span.begin)
        span = region.span;
    return span;
  }

  void add_rest(std::string_view word, size_t keyword) {
    const Span scope = word == "return" ? body_ : around(keyword, Kind::Loop);
    const auto is_left = [&](Span cases) { return cases.holds(keyword) && cases.begin > scope.begin; };
    if (word == "break" && std::ranges::any_of(switches_, is_left)) return;
    const size_t begin = std::min(source_.statement_end(keyword), scope.end);
    if (around(keyword, Kind::Branch) != body_)
      regions_.push_back({Kind::Branch, {begin, scope.end}, keyword});
  }

  bool starts_statement(size_t offset) const {
    const std::string_view before = base::trimmed(source_.code_in({body_.begin, offset}));
    return !before.empty() && std::string_view(";{}").find(before.back()) != npos;
  }

  void look_at_statement(size_t offset, size_t word_end) {
    const std::string& code = source_.code();
    size_t next = source_.skip_blanks(word_end);
    if (code[next] == '(') {
      next = source_.skip_blanks(source_.group_end(next));
      if (code[next] == '{') return regions_.push_back({Kind::Loop, {next, source_.group_end(next)}, offset});
    }
    // After `=` or a declared name, an operator only chooses a value.
    if (is_word_letter(code[next])) return;
    while ((next = code.find_first_of("([{}];)=?&|", next)) < body_.end &&
           (code[next] == '(' || code[next] == '['))
      next = source_.group_end(next);
    if (next < body_.end &&
        (code[next] == '?' || is_one_of(source_.code_in({next, next + 3}), {"&& ", "|| "})))
      if (const Span rest{next, std::min(code.find(';', next), body_.end)};
          has_call(source_, rest) && source_.code_in(rest).find(" = ") == npos)
        regions_.push_back({Kind::Tangle, body_, offset});
  }

  void add_alternatives() {
    std::vector<Region> open;
    for (uint32_t line = source_.line_of(body_.begin); line <= source_.line_of(body_.end - 1); ++line) {
      if (source_.line(line - 1).ends_with('\\')) continue;
      const std::string_view directive = source_.directive(line);
      const size_t offset = source_.line_start(line);
      if (directive.starts_with("if")) open.push_back({Kind::Alternative, {offset, offset}, offset});
      if (open.empty() || !(directive.starts_with("el") || directive.starts_with("endif"))) continue;
      open.back().span = {open.back().span.end, offset};
      regions_.push_back(open.back());
      if (directive.starts_with("endif")) open.pop_back();
    }
  }

  const SourceFile& source_;
  Span body_;
  std::vector<Region> regions_;
  std::vector<Span> switches_;
};

}  // namespace

std::vector<Function> functions_of(const SourceFile& source) {
  std::vector<Function> functions;
  const std::string& code = source.code();
  for (size_t head = 0, mark = 0; (mark = code.find_first_of(";{}", head)) != npos;) {
    Function function;
    if (code[mark] == '{') function.names = names_in_head(source, {head, mark});
    head = function.names.empty() ? mark + 1 : source.group_end(mark);
    function.body = {mark, head};
    if (!function.names.empty()) functions.push_back(std::move(function));
  }
  return functions;
}

std::vector<Region> regions_of(const SourceFile& source, Span body) {
  return RegionFinder(source, body).find();
}

bool has_call(const SourceFile& source, Span span) {
  return std::ranges::any_of(words_in(source, span), [&](const auto& entry) {
    const auto& [word, offset] = entry;
    return !heads_statement(word) && word != "sizeof" && !word.ends_with("_cast") && source.call_at(offset);
  });
}

}  // namespace jumar::report
