#include "driver/rewrite/line_numbers.h"

#include <fmt/core.h>

#include <charconv>

#include "driver/system/text.h"

namespace jumar::driver::rewrite {

LineNumbers::LineNumbers(std::string_view text, const std::vector<Directive>& directives)
    : text_(text), numberings_{{{}, text.data(), 1}} {
  for (size_t at = 0; (at = text.find('\n', at)) != text.npos; ++at) line_ends_.push_back(text.data() + at);
  std::vector<const char*> open;
  for (const auto& [name, tokens] : directives) {
    const Token last = tokens.size() > 0 ? tokens[tokens.size() - 1] : Token{.text = name};
    // A preprocessor's own output has the number in place of the word.
    const std::string_view number = name == "line" ? tokens[0].text : name;
    size_t next = 0;
    std::from_chars(number.data(), number.data() + number.size(), next);
    if (next > 0) numberings_.push_back({Token{.text = name}, last.end(), next - 1});
    if (name.starts_with("if")) open.push_back(name.data());
    if (open.empty() || !starts_with_any(name, {"el", "endif"})) continue;
    branch_ends_.push_back({open.back(), last});
    for (Numbering& numbering : numberings_)
      if (numbering.end > open.back() && !numbering.branch_end) numbering.branch_end = name.data();
    if (name == "endif") open.pop_back();
  }
}

size_t LineNumbers::lines_before(const char* place) const {
  return std::ranges::lower_bound(line_ends_, place) - line_ends_.begin();
}

size_t LineNumbers::bytes_before(Token token) const {
  const size_t lines = lines_before(token.begin());
  return token.begin() - (lines == 0 ? text_.data() : line_ends_[lines - 1] + 1);
}

std::string LineNumbers::resume_at(Token token) {
  std::string choices;
  for (auto next = std::ranges::upper_bound(numberings_, token.begin(), {}, &Numbering::end);;) {
    Numbering& numbering = *--next;
    const size_t line = numbering.number + lines_before(token.begin()) - lines_before(numbering.end);
    if (!numbering.branch_end || numbering.branch_end > token.begin())
      return choices.empty()
                 ? fmt::format("#line {}\n", line)
                 : fmt::format(
                       "#undef JUMAR_LINE\n{}#else\n#define JUMAR_LINE {}\n#endif\n#line JUMAR_LINE\n",
                       choices, line);
    numbering.is_marked = true;
    choices += fmt::format("#{} defined({})\n#define JUMAR_LINE {}\n", choices.empty() ? "if" : "elif",
                           mark_of(numbering), line);
  }
}

std::vector<std::pair<Token, std::string>> LineNumbers::marks() const {
  std::vector<std::pair<Token, std::string>> marks;
  for (const Numbering& numbering : numberings_)
    if (numbering.is_marked) marks.emplace_back(numbering.name, "define " + mark_of(numbering) + "\n#");
  return marks;
}

std::string LineNumbers::mark_of(const Numbering& numbering) const {
  return fmt::format("JUMAR_NUMBERED_{}_{}", hash_of(text_), numbering.end - text_.data());
}

}  // namespace jumar::driver::rewrite
