// An edit that adds lines must restore the numbers of those after it, without knowing which branches of an
// #if will be compiled.
#pragma once

#include <string>

#include "driver/rewrite/tokens.h"

namespace jumar::driver::rewrite {

class LineNumbers {
 public:
  // An #elif, an #else or an #endif.
  struct BranchEnd {
    const char* start;  // of its #if
    Token last;         // its own last token
  };

  LineNumbers(std::string_view text, const std::vector<Directive>& directives);

  // Directives that give the text after them the number of this token's line.
  std::string resume_at(Token token);

  size_t lines_before(const char* place) const;
  size_t bytes_before(Token token) const;  // on its line

  const std::vector<BranchEnd>& branch_ends() const { return branch_ends_; }

  // For each #line of the user's that resume_at() had to ask about: its name, and the text to put before
  // that.
  std::vector<std::pair<Token, std::string>> marks() const;

 private:
  // A #line of the user's, or the start of the text.
  struct Numbering {
    Token name;
    const char* end;
    size_t number;                     // of the line that `end` is on
    const char* branch_end = nullptr;  // after which it may or may not have taken effect
    bool is_marked = false;
  };

  std::string mark_of(const Numbering& numbering) const;

  std::string_view text_;
  std::vector<const char*> line_ends_;
  std::vector<Numbering> numberings_;
  std::vector<BranchEnd> branch_ends_;
};

}  // namespace jumar::driver::rewrite
