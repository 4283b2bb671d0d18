// The user's source files, read just well enough to find statements and names in them.
#pragma once

#include <memory>

#include "report/report.h"

namespace jumar::report {

// Byte offsets into a file.
struct Span {
  size_t begin = 0, end = 0;

  bool holds(size_t offset) const { return begin <= offset && offset < end; }
  auto operator<=>(const Span&) const = default;
};

struct Statement {
  Span span;
  bool bare_body = false;  // the body of an if, an else or a loop, with no braces of its own
  bool after_label = false;
};

struct CallText {
  std::string_view name;  // with no namespace and no template arguments
  std::vector<std::string_view> arguments;
};

class SourceFile {
 public:
  SourceFile(std::string saved, bool is_python);

  // The file's own bytes. All else is about text(), in which a bare CR has become LF.
  const std::string& saved() const { return saved_; }
  const std::string& text() const { return text_; }
  // The text with comments, literals and preprocessor lines blanked.
  const std::string& code() const { return code_; }
  std::string_view code_in(Span span) const {
    return std::string_view(code_).substr(span.begin, span.end - span.begin);
  }
  bool is_python() const { return is_python_; }
  std::string_view line_ending() const;

  // Lines count from 1. One that the file lacks is empty.
  uint32_t line_count() const { return line_starts_.size() - 1; }
  std::string_view line(uint32_t number) const;  // without its ending
  size_t line_start(uint32_t number) const;
  uint32_t line_of(size_t offset) const;
  std::string_view indentation(uint32_t number) const;
  // The comment on a line, and whether nothing else is on it.
  std::string_view comment(uint32_t number) const;
  bool is_blank(uint32_t number) const;
  // What follows the `#` of the directive that this line is part of; else empty.
  std::string_view directive(uint32_t number) const;

  // Where a position's column points, or else the start of the code on its line.
  size_t offset_of(const Position& at) const;
  // The name, with its namespaces, that a position points at; or else the whole line.
  Span highlight(const Position& at) const;
  std::optional<Statement> statement_at(const Position& at) const;
  // The call whose name starts at this offset.
  std::optional<CallText> call_at(size_t offset) const;
  // The variable that the statement here declares or assigns, or the buffer that it initialises.
  std::string name_made_at(const Position& at) const;

  size_t skip_blanks(size_t offset) const;
  // One past the bracket that closes the one at `open`.
  size_t group_end(size_t open) const;
  // Past `if (...)`, `else` and the like; `offset` itself if none starts here.
  size_t header_end(size_t offset) const;
  // npos if it has none.
  size_t statement_end(size_t offset) const;

 private:
  std::string_view word_at(size_t offset) const;
  size_t qualified_name_end(size_t offset) const;
  bool opens_block(size_t brace) const;
  size_t boundary_before(size_t offset) const;
  size_t label_end(size_t offset) const;

  std::string saved_, text_, code_;
  std::vector<size_t> line_starts_;  // and the end of the file
  std::map<uint32_t, Span> comments_;
  bool is_python_;
};

// Reads each file once.
class Sources {
 public:
  // Null if the file cannot be read.
  const SourceFile* find(const std::string& path);

 private:
  std::map<std::string, std::unique_ptr<SourceFile>> files_;
};

bool is_header(std::string_view path);
// A header or a source, in C++ or Ascend C.
bool is_cpp(std::string_view path);

bool is_word_letter(char letter);

// The identifiers in a piece of code.
std::vector<std::string_view> words_of(std::string_view code);

}  // namespace jumar::report
