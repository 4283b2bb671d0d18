#include "report/polling_loop.h"

#include <algorithm>

namespace jumar::report {
namespace {

// Looks at the text from the start of a statement to some point in it.
bool starts_waiting_loop(std::string_view head) {
  const std::vector<std::string_view> words = words_of(head);
  if (std::ranges::count(words, "while") || std::ranges::count(words, "do")) return true;
  std::string packed(head);
  std::erase_if(packed, [](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
  });
  return packed.find("for(;") != std::string::npos;
}

std::string_view head_before(std::string_view code, size_t end) {
  size_t begin = end;
  for (int parentheses = 0; begin > 0; --begin) {
    const char letter = code[begin - 1];
    parentheses += (letter == ')') - (letter == '(');
    if (parentheses <= 0 && (letter == ';' || letter == '{' || letter == '}')) break;
  }
  return code.substr(begin, end - begin);
}

}  // namespace

bool is_in_waiting_loop(const SourceFile& source, const Position& at) {
  const std::string_view code = source.code();
  size_t offset = source.offset_of(at);
  if (starts_waiting_loop(head_before(code, offset))) return true;
  for (int depth = 0; offset > 0; --offset) {
    depth += (code[offset - 1] == '}') - (code[offset - 1] == '{');
    if (depth >= 0) continue;
    if (starts_waiting_loop(head_before(code, offset - 1))) return true;
    depth = 0;
  }
  return false;
}

}  // namespace jumar::report
