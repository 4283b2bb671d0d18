// Splits C++ text into tokens without preprocessing it. Any bytes are accepted.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace jumar::base {

enum class TokenKind : uint8_t {
  Identifier,
  Literal,
  Punctuation,  // one character, or one of `::`, `->`, `##` and `...`
  Conditional,  // stands for a whole #if, #elif, #else or #endif; the text is the directive's name
  End,
};

// The text points into the source, which tells where the token is.
struct Token {
  TokenKind kind = TokenKind::End;
  std::string_view text;

  bool operator==(std::string_view other) const { return kind != TokenKind::Conditional && text == other; }
  bool is_identifier() const { return kind == TokenKind::Identifier; }
  const char* begin() const { return text.data(); }
  const char* end() const { return text.data() + text.size(); }
};

// A run of tokens: all the code of a file, or the rest of one directive.
class Tokens {
 public:
  static constexpr size_t kNone = SIZE_MAX;

  // An index outside the run, even one that has wrapped below zero, gives an End token.
  Token operator[](size_t index) const { return index < tokens_.size() ? tokens_[index] : Token{}; }
  size_t size() const { return tokens_.size(); }
  void add(Token token) { tokens_.push_back(token); }

  // The partner of the round, square or curly bracket at `index`, or kNone.
  size_t partner(size_t index) const { return index < partners_.size() ? partners_[index] : kNone; }
  // The innermost bracket that is open at `index`, or kNone.
  size_t enclosing(size_t index) const { return index < enclosing_.size() ? enclosing_[index] : kNone; }
  void match_brackets();

 private:
  std::vector<Token> tokens_;
  std::vector<size_t> partners_;
  std::vector<size_t> enclosing_;
};

struct Directive {
  std::string_view name;
  Tokens tokens;  // `<a/b.h>` after #include or __has_include is one literal
};

struct LexedFile {
  Tokens code;
  std::vector<Directive> directives;
  std::vector<std::string_view> comments;
  // In GBK, a character's second byte may be that of a backslash. These are in literals and comments.
  std::vector<const char*> false_backslashes_in_literals;
  std::vector<const char*> false_backslashes_in_comments;
};

// Python has its own comments and no directives. That is all that the lexer knows of it.
enum class Language : uint8_t { Cpp, Python };

// Text that is not UTF-8 is taken for GBK.
LexedFile lex(std::string_view text, Language language = Language::Cpp);

}  // namespace jumar::base
