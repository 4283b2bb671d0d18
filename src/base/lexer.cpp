#include "base/lexer.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"

namespace jumar::base {
namespace {

bool is_high(char byte) { return static_cast<unsigned char>(byte) >= 0x80; }
bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_word(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || is_digit(byte) || byte == '_' ||
         byte == '$' || is_high(byte);
}

class Lexer {
 public:
  Lexer(std::string_view text, Language language) : text_(text), language_(language), gbk_(!is_utf8(text)) {
    if (text.starts_with("\xEF\xBB\xBF")) at_ = 3;
  }

  LexedFile run() {
    bool line_start = true;
    while (skip_blanks(), at_ < text_.size()) {
      if (peek() == '\n') {
        ++at_;
        line_start = true;
      } else if (line_start && peek() == '#') {
        directive();
      } else {
        file_.code.add(token());
        line_start = false;
      }
    }
    file_.code.match_brackets();
    return std::move(file_);
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool at_line_end() const { return at_ >= text_.size() || peek() == '\n'; }
  void skip(size_t count) { at_ = std::min(at_ + count, text_.size()); }

  bool skip_splice() {
    if (peek() != '\\') return false;
    size_t length = 1;
    while (peek(length) == ' ' || peek(length) == '\t' || peek(length) == '\r') ++length;
    if (peek(length) != '\n') return false;
    skip(length + 1);
    return true;
  }

  void skip_character(std::vector<const char*>& false_backslashes) {
    const bool pair = gbk_ && is_high(peek()) && static_cast<unsigned char>(peek(1)) >= 0x40;
    if (pair && peek(1) == '\\') false_backslashes.push_back(&text_[at_ + 1]);
    skip(pair ? 2 : 1);
  }

  // Stops at the end of a line, unless that is spliced or inside a comment.
  void skip_blanks() {
    while (!at_line_end()) {
      const size_t start = at_;
      const bool is_cpp = language_ == Language::Cpp;
      if (is_cpp ? peek() == '/' && peek(1) == '/' : peek() == '#') {
        while (!at_line_end())
          if (!skip_splice()) skip_character(file_.false_backslashes_in_comments);
        file_.comments.push_back(text_.substr(start, at_ - start));
      } else if (is_cpp && peek() == '/' && peek(1) == '*') {
        const size_t end = text_.find("*/", at_ + 2);
        at_ = end == text_.npos ? text_.size() : end + 2;
        file_.comments.push_back(text_.substr(start, at_ - start));
      } else if (static_cast<unsigned char>(peek()) <= ' ') {
        ++at_;
      } else if (!skip_splice()) {
        return;
      }
    }
  }

  void directive() {
    ++at_;
    skip_blanks();
    if (at_line_end()) return;
    Directive found{token().text};
    while (skip_blanks(), !at_line_end()) {
      const size_t count = found.tokens.size();
      const bool names_header =
          count == 0 ? found.name.starts_with("include") : found.tokens[count - 2] == "__has_include";
      found.tokens.add(names_header && peek() == '<' ? quoted('>') : token());
    }
    if (found.name.starts_with("if") || found.name.starts_with("el") || found.name == "endif")
      file_.code.add({TokenKind::Conditional, found.name});
    found.tokens.match_brackets();
    file_.directives.push_back(std::move(found));
  }

  Token since(size_t start, TokenKind kind) const { return {kind, text_.substr(start, at_ - start)}; }

  Token token() {
    const size_t start = at_;
    if (peek() == '"' || peek() == '\'') return quoted(peek());
    if (is_digit(peek())) {
      while (is_word(peek()) || peek() == '.' || (peek() == '\'' && is_word(peek(1)))) ++at_;
      return since(start, TokenKind::Literal);
    }
    if (is_word(peek())) {
      while (is_word(peek())) ++at_;
      const Token word = since(start, TokenKind::Identifier);
      constexpr std::array kRawPrefixes = {"R", "LR", "uR", "UR", "u8R"};
      if (peek() != '"' || std::ranges::count(kRawPrefixes, word.text) == 0) return word;
      skip_raw_string();
      return since(start, TokenKind::Literal);
    }
    const std::string_view rest = text_.substr(at_);
    const bool is_pair = rest.starts_with("::") || rest.starts_with("->") || rest.starts_with("##");
    skip(rest.starts_with("...") ? 3 : is_pair ? 2 : 1);
    return since(start, TokenKind::Punctuation);
  }

  // An unclosed literal, such as an apostrophe under `#if 0`, ends with its line.
  Token quoted(char closer) {
    const size_t start = at_++;
    while (!at_line_end() && peek() != closer) {
      if (skip_splice()) continue;
      if (peek() == '\\') ++at_;
      skip_character(file_.false_backslashes_in_literals);
    }
    if (peek() == closer) ++at_;
    return since(start, TokenKind::Literal);
  }

  void skip_raw_string() {
    const size_t open = std::min(text_.find('(', at_), text_.size());
    const std::string closer = ")" + std::string(text_.substr(at_ + 1, open - at_ - 1)) + '"';
    const size_t end = text_.find(closer, open);
    at_ = end == text_.npos ? text_.size() : end + closer.size();
  }

  std::string_view text_;
  Language language_;
  bool gbk_;
  size_t at_ = 0;
  LexedFile file_;
};

}  // namespace

// Each branch of a conditional starts from the brackets that were open at its #if, so that two
// spellings of one opening line do not count twice.
void Tokens::match_brackets() {
  partners_.assign(size(), kNone);
  enclosing_.assign(size(), kNone);
  size_t open = kNone;
  std::vector<size_t> open_at_if;
  for (size_t i = 0; i < size(); ++i) {
    const Token& token = tokens_[i];
    enclosing_[i] = open;
    if (token.kind == TokenKind::Conditional) {
      if (token.text.starts_with("if")) open_at_if.push_back(open);
      if (open_at_if.empty()) continue;
      if (token.text.starts_with("el")) open = open_at_if.back();
      if (token.text == "endif") open_at_if.pop_back();
    } else if (token.kind == TokenKind::Punctuation) {
      const char mark = token.text[0];
      const char opener = mark == ')' ? '(' : mark == ']' ? '[' : mark == '}' ? '{' : '\0';
      if (mark == '(' || mark == '[' || mark == '{') {
        open = i;
      } else if (open != kNone && tokens_[open].text[0] == opener) {
        partners_[i] = open;
        partners_[open] = i;
        enclosing_[i] = open = enclosing_[open];
      }
    }
  }
}

LexedFile lex(std::string_view text, Language language) { return Lexer(text, language).run(); }

}  // namespace jumar::base
