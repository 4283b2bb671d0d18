// The rewriter's rules. Each looks at the token at `at`, and edits the text if its construct starts there.
#pragma once

#include <map>
#include <string>

#include "driver/rewrite/line_numbers.h"
#include "driver/rewrite/rewriter.h"

namespace jumar::driver::rewrite {

class Edits {
 public:
  Edits(std::string_view text, const std::vector<Directive>& directives)
      : text_(text), lines_(text, directives) {}

  void replace(const char* begin, const char* end, std::string text) {
    edits_.emplace(std::pair(begin, end), std::move(text));
  }
  void replace(Token token, std::string text) { replace(token.begin(), token.end(), std::move(text)); }
  void before(Token token, std::string text) { replace(token.begin(), token.begin(), std::move(text)); }
  void after(Token token, std::string text) { replace(token.end(), token.end(), std::move(text)); }

  // An edit that adds lines must end with this.
  std::string resume_at(Token token) { return lines_.resume_at(token); }
  size_t offset_of(Token token) const { return token.begin() - text_.data(); }
  // Puts the code that follows each edit so far back at its own line and column.
  void keep_columns(const Tokens& code);
  std::optional<std::string> apply();

 private:
  void renumber_after_branches();

  std::string_view text_;
  LineNumbers lines_;
  std::multimap<std::pair<const char*, const char*>, std::string> edits_;  // in the order made, for one place
};

struct Context {
  const Tokens& tokens;
  bool in_macro;  // the tokens follow #define
  const Options& options;
  Edits& edits;
  CoreGuess& cores;
};

// launches.cpp
void rewrite_launch(const Context& context, size_t at);

// functions.cpp
void rewrite_kernel(const Context& context, size_t at);
void rewrite_function_qualifier(const Context& context, size_t at);
void rewrite_vector_function(const Context& context, size_t at);
void rewrite_device_function(const Context& context, size_t at);
void rewrite_main(const Context& context, size_t at);

// constants.cpp
void rewrite_global_table(const Context& context, size_t at);
void rewrite_static_setting(const Context& context, size_t at);

// expressions.cpp
void rewrite_mixed_choice(const Context& context, size_t at);
void rewrite_test_launch(const Context& context, size_t at);

// address_registers.cpp
void rewrite_address_register(const Context& context, size_t at);

// storage.cpp
void rewrite_on_chip(const Context& context, size_t at);
void rewrite_block_local(const Context& context, size_t at);

// Whether the token is a word after which an expression may start.
bool precedes_expression(Token token);
bool is_on_chip_qualifier(Token token);

}  // namespace jumar::driver::rewrite
