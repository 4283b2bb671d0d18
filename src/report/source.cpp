#include "report/source.h"

#include <algorithm>

#include "base/files.h"
#include "base/lexer.h"
#include "base/text.h"

namespace jumar::report {
namespace {

constexpr size_t npos = std::string::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return text.ends_with(ending); });
}

}  // namespace

bool is_header(std::string_view path) {
  return ends_with_any(path, {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl"});
}

bool is_cpp(std::string_view path) {
  return is_header(path) || ends_with_any(path, {".asc", ".cce", ".cc", ".cpp", ".cxx"});
}

bool is_word_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_'; }

std::vector<std::string_view> words_of(std::string_view code) {
  std::vector<std::string_view> words;
  for (size_t begin = 0, end = 0; begin < code.size(); begin = end + 1) {
    for (end = begin; end < code.size() && is_word_letter(code[end]);) ++end;
    if (end > begin && !is_digit(code[begin])) words.push_back(code.substr(begin, end - begin));
  }
  return words;
}

SourceFile::SourceFile(std::string saved, bool is_python)
    : saved_(std::move(saved)),
      text_(base::with_line_feeds(saved_)),
      code_(text_.size(), ' '),
      is_python_(is_python) {
  for (size_t offset = 0; offset < text_.size(); ++offset) {
    if (offset == 0 || text_[offset - 1] == '\n') line_starts_.push_back(offset);
    if (text_[offset] == '\n') code_[offset] = '\n';
  }
  line_starts_.push_back(text_.size());

  const base::LexedFile file = base::lex(text_, is_python ? base::Language::Python : base::Language::Cpp);
  for (size_t index = 0; index < file.code.size(); ++index) {
    const base::Token token = file.code[index];
    const bool is_quoted = token.kind == base::TokenKind::Literal && !is_digit(token.text[0]);
    if (!is_quoted && token.kind != base::TokenKind::Conditional)
      code_.replace(token.begin() - text_.data(), token.text.size(), token.text);
  }
  for (const std::string_view comment : file.comments) {
    const size_t begin = comment.data() - text_.data();
    comments_[line_of(begin)] = {begin, begin + comment.size()};
  }
}

std::string_view SourceFile::line_ending() const {
  return std::string_view(text_).substr(0, line_start(2)).ends_with("\r\n") ? "\r\n" : "\n";
}

size_t SourceFile::line_start(uint32_t number) const {
  return number == 0 || number > line_count() ? text_.size() : line_starts_[number - 1];
}

std::string_view SourceFile::line(uint32_t number) const {
  const size_t start = line_start(number);
  std::string_view line = std::string_view(text_).substr(start, text_.find('\n', start) - start);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

uint32_t SourceFile::line_of(size_t offset) const {
  return std::min<uint32_t>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin(),
                            line_count());
}

std::string_view SourceFile::indentation(uint32_t number) const {
  return line(number).substr(0, line(number).find_first_not_of(" \t"));
}

std::string_view SourceFile::comment(uint32_t number) const {
  const auto found = comments_.find(number);
  if (found == comments_.end()) return {};
  return std::string_view(text_).substr(found->second.begin, found->second.end - found->second.begin);
}

bool SourceFile::is_blank(uint32_t number) const {
  return base::trimmed(std::string_view(code_).substr(line_start(number), line(number).size())).empty();
}

std::string_view SourceFile::directive(uint32_t number) const {
  while (line(number - 1).ends_with('\\')) --number;
  const std::string_view text = base::trimmed(line(number));
  return text.starts_with('#') ? base::trimmed(text.substr(1)) : std::string_view();
}

size_t SourceFile::skip_blanks(size_t offset) const {
  return std::min(code_.find_first_not_of(" \t\r\n", offset), code_.size());
}

std::string_view SourceFile::word_at(size_t offset) const {
  size_t end = offset;
  while (end < code_.size() && is_word_letter(code_[end])) ++end;
  return std::string_view(code_).substr(offset, end - offset);
}

size_t SourceFile::qualified_name_end(size_t offset) const {
  offset += word_at(offset).size();
  return code_.compare(offset, 2, "::") == 0 ? qualified_name_end(offset + 2) : offset;
}

size_t SourceFile::offset_of(const Position& at) const {
  // Columns in Python files are those of the generated C++.
  const bool usable = at.column != 0 && at.column <= line(at.line).size() && !is_python_;
  return line_start(at.line) + (usable ? at.column - 1 : indentation(at.line).size());
}

Span SourceFile::highlight(const Position& at) const {
  size_t begin = offset_of(at);
  const size_t start = line_start(at.line);
  if (is_python_ || at.column == 0 || at.column > line(at.line).size())
    return {begin, begin + base::trimmed(std::string_view(code_).substr(start, line(at.line).size())).size()};
  while (begin > start && !word_at(begin).empty() && is_word_letter(code_[begin - 1])) --begin;
  return {begin, std::max(qualified_name_end(begin), begin + 1)};
}

size_t SourceFile::group_end(size_t open) const {
  int depth = 0;
  for (size_t offset = open; (offset = code_.find_first_of("([{}])", offset)) != npos; ++offset) {
    depth += std::string_view("([{").find(code_[offset]) != npos ? 1 : -1;
    if (depth == 0) return offset + 1;
  }
  return code_.size();
}

// A block holds statements or follows a condition. Other braces are initialisers.
bool SourceFile::opens_block(size_t brace) const {
  const std::string_view before = base::trimmed(std::string_view(code_).substr(0, brace));
  return code_.find(';', brace) < group_end(brace) || before.ends_with(')') || before.ends_with("else");
}

// Just after the semicolon or the block's brace that comes before the statement at `offset`.
size_t SourceFile::boundary_before(size_t offset) const {
  // Semicolons in the header of a loop are not boundaries, so look on to the start of the block.
  size_t boundary = npos;
  std::vector<size_t> closers;
  while (offset-- > 0) {
    const char letter = code_[offset];
    if (letter == ')' || letter == ']' || letter == '}') {
      closers.push_back(offset);
    } else if (letter == ';') {
      if (closers.empty() && boundary == npos) boundary = offset + 1;
    } else if (letter == '(' || letter == '[' || letter == '{') {
      const bool block = letter == '{' && closers.size() <= 1 && opens_block(offset);
      if (closers.empty()) {
        if (block) return boundary == npos ? offset + 1 : boundary;
        boundary = npos;
        continue;
      }
      if (block && boundary == npos) boundary = closers.back() + 1;
      closers.pop_back();
    }
  }
  return boundary == npos ? 0 : boundary;
}

size_t SourceFile::header_end(size_t offset) const {
  const std::string_view word = word_at(offset);
  size_t next = skip_blanks(offset + word.size());
  if (word == "else" || word == "do") return next;
  if (word != "if" && word != "for" && word != "while" && word != "switch") return offset;
  if (word_at(next) == "constexpr") next = skip_blanks(next + word_at(next).size());
  // The condition may be a macro with no parentheses, as in `if ASCEND_IS_AIC`.
  return skip_blanks(code_[next] == '(' ? group_end(next) : next + word_at(next).size());
}

size_t SourceFile::label_end(size_t offset) const {
  if (word_at(offset) != "case" && word_at(offset) != "default") return offset;
  size_t colon = code_.find(':', offset);
  while (colon != npos && code_[colon + 1] == ':') colon = code_.find(':', colon + 2);
  return colon == npos ? offset : skip_blanks(colon + 1);
}

size_t SourceFile::statement_end(size_t offset) const {
  if (code_[offset] == '{') return group_end(offset);
  if (const size_t body = header_end(offset); body != offset) {
    const size_t end = statement_end(body);
    if (end == npos) return npos;
    const std::string_view word = word_at(offset), next = word_at(skip_blanks(end));
    const bool goes_on = (word == "if" && next == "else") || (word == "do" && next == "while");
    return goes_on ? statement_end(skip_blanks(end)) : end;
  }
  while ((offset = code_.find_first_of(";([{}", offset)) != npos && code_[offset] != '}') {
    if (code_[offset] == ';') return offset + 1;
    offset = group_end(offset);
  }
  return npos;
}

std::optional<Statement> SourceFile::statement_at(const Position& at) const {
  if (is_python_ || is_blank(at.line)) return std::nullopt;
  const size_t offset = offset_of(at);
  Statement statement;
  size_t begin = skip_blanks(boundary_before(offset));
  while (true) {
    const size_t body = header_end(begin), labelled = label_end(begin);
    if (body != begin && body <= offset) {
      statement.bare_body = true;
      begin = body;
    } else if (labelled != begin && labelled <= offset) {
      statement.after_label = true;
      begin = labelled;
    } else {
      break;
    }
  }
  statement.span = {begin, statement_end(begin)};
  if (statement.span.end == npos || begin > offset) return std::nullopt;
  return statement;
}

std::optional<CallText> SourceFile::call_at(size_t offset) const {
  const std::string_view code = code_;
  size_t next = qualified_name_end(offset);
  const std::string_view qualified = code.substr(offset, next - offset);
  CallText call{qualified.substr(qualified.rfind(':') + 1)};
  next = skip_blanks(next);
  for (int depth = 0; next < code.size() && (depth > 0 || code[next] == '<'); ++next) {
    if (code[next] == ';') return std::nullopt;
    if (code[next] == '(') next = group_end(next) - 1;
    depth += code[next] == '<' ? 1 : code[next] == '>' ? -1 : 0;
  }
  next = skip_blanks(next);
  if (call.name.empty() || code_[next] != '(') return std::nullopt;
  const size_t close = group_end(next) - 1;
  for (size_t begin = next + 1, end = begin; end <= close;) {
    if (end == close || code[end] == ',') {
      call.arguments.push_back(base::trimmed(code.substr(begin, end - begin)));
      begin = ++end;
    } else {
      end = std::string_view("([{").find(code[end]) != npos ? group_end(end) : end + 1;
    }
  }
  return call;
}

std::string SourceFile::name_made_at(const Position& at) const {
  const std::optional<Statement> statement = statement_at(at);
  if (!statement && !is_python_) return {};
  const Span span = statement ? statement->span : highlight(at);
  const std::string_view code = std::string_view(code_).substr(span.begin, span.end - span.begin);
  for (const std::string_view word : words_of(code)) {
    if (!word.starts_with("InitBuf") && !word.starts_with("aclrtMalloc")) continue;
    const std::optional<CallText> call = call_at(word.data() - code_.data());
    if (!call) continue;
    const std::string_view first = call->arguments[0].substr(0, call->arguments[0].find('['));
    if (!words_of(first).empty()) return std::string(words_of(first).back());
  }
  // A declaration's name is the last word before its initialiser, outside template arguments.
  int depth = 0;
  for (size_t index = 0; index < code.size(); ++index) {
    const char letter = code[index];
    depth += letter == '<' ? 1 : letter == '>' && depth > 0 ? -1 : 0;
    if (depth > 0 || std::string_view("=({[").find(letter) == npos) continue;
    const std::string_view before = base::trimmed(code.substr(0, index));
    const std::vector<std::string_view> words = words_of(before);
    if (words.empty() || !is_word_letter(before.back())) break;
    const std::string_view type = before.substr(0, before.size() - words.back().size());
    const bool declares = !type.empty() && std::string_view(" >*&").find(type.back()) != npos &&
                          !type.ends_with("->") && words[0] != "return";
    return letter == '=' || letter == '[' || declares ? std::string(words.back()) : "";
  }
  return {};
}

const SourceFile* Sources::find(const std::string& path) {
  const auto [entry, added] = files_.try_emplace(path);
  std::error_code ignored;
  if (added && std::filesystem::is_regular_file(path, ignored))
    if (std::optional<std::string> text = base::read_file(path))
      entry->second = std::make_unique<SourceFile>(std::move(*text), path.ends_with(".py"));
  return entry->second.get();
}

}  // namespace jumar::report
