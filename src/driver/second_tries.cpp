#include "driver/second_tries.h"

#include <fmt/core.h>

#include "base/lexer.h"
#include "base/text.h"
#include "driver/installation.h"
#include "driver/messages.h"
#include "driver/system/files.h"

namespace jumar::driver {
namespace {

std::vector<Diagnostic> errors_with(const std::string& messages, std::string_view words) {
  std::vector<Diagnostic> errors;
  for (const std::string& line : split(messages, '\n'))
    if (const auto error = parse_diagnostic(line); error && contains(error->text, words))
      errors.push_back(*error);
  return errors;
}

size_t offset_of(const Diagnostic& place, std::string_view text) {
  size_t start = 0;
  for (uint32_t line = 1; line < place.line; ++line) start = text.find('\n', start) + 1;
  return start + place.column - 1;
}

bool add_new(Strings& words, const std::string& word) {
  const bool is_new = std::ranges::count(words, word) == 0;
  if (is_new) words.push_back(word);
  return is_new;
}

// The length that is replaced at each offset, and the new text; the last comes first.
using Edits = std::map<size_t, std::pair<size_t, std::string>, std::greater<>>;

// `offset` is that of the array's length.
void clear_array(const std::string& text, const base::Tokens& code, size_t offset, Edits& edits) {
  size_t at = 0;
  while (at < code.size() && code[at].begin() < text.data() + offset) ++at;
  size_t name = code.enclosing(at) - 1, equals = code.partner(name + 1) + 1;
  while (code[name] == "]") name = code.partner(name) - 1;
  while (code[equals] == "[") equals = code.partner(equals) + 1;
  const size_t open = equals + (code[equals] == "="), close = code.partner(open);
  const bool is_zero = close == open + 1 || (close == open + 2 && code[open + 1] == "0");
  if (code[open] != "{" || !is_zero || code[close + 1] != ";") return;
  const std::string_view old(code[equals].begin(), code[close].end());
  edits[old.data() - text.data()] = {
      old.size(),
      fmt::format("; static_assert(__is_trivial(__typeof__(*{0}))); __builtin_memset({0}, 0, sizeof {0}){1}",
                  code[name].text, std::string(std::ranges::count(old, '\n'), '\n'))};
}

}  // namespace

bool learn_common_words(const std::string& messages, CompileFlags& flags) {
  const std::string words = installation().include_folder + "/jumar/operator/common_words.h";
  bool is_news = false;
  for (const char* lead :
       {"use of undeclared identifier '", "unknown type name '", "no matching function for call to '",
        "no template named '", "' in namespace 'AscendC'"})
    for (const Diagnostic& error : errors_with(messages, lead)) {
      const std::string name = split(error.text, '\'')[1], macro = "JUMAR_NEEDS_" + name;
      if (flags.cores_only && contains(read_file(words), macro + "\n")) {
        add_new(flags.forced_includes, words);
        is_news |= add_new(flags.macros, "-D" + macro);
      }
    }
  return is_news;
}

bool learn_mixed_choices(const std::string& messages, CompileFlags& flags) {
  bool is_news = false;
  for (const Diagnostic& error : errors_with(messages, "conditional expression is ambiguous; ")) {
    const size_t middle = error.text.find(" can be converted to ");
    const std::string first = error.text.substr(0, middle), second = error.text.substr(middle + 1);
    const bool first_is_small = contains(first, "half'") || contains(first, "bfloat16_t'");
    if (middle == std::string::npos ||
        !(first_is_small || contains(second, "half'") || contains(second, "bfloat16_t'")))
      continue;
    const std::string& other = first_is_small ? second : first;
    const bool other_is_wider = contains(other, "float'") || contains(other, "double'");
    const size_t offset = offset_of(error, base::with_line_feeds(try_read_file(error.file).value_or("")));
    is_news |=
        flags.mixed_choices[real_path(error.file)].emplace(offset, first_is_small == other_is_wider).second;
  }
  return is_news;
}

std::optional<std::string> without_gcc_extensions(const std::string& source, const std::string& messages) {
  std::string text = base::with_line_feeds(read_file(source));
  const base::Tokens code = base::lex(text).code;
  Edits edits;
  for (const Diagnostic& error : errors_with(messages, "variable-sized object may not be initialized"))
    if (error.file == source) clear_array(text, code, offset_of(error, text), edits);
  for (const Diagnostic& error : errors_with(messages, "arithmetic on a pointer to void"))
    if (const size_t at = offset_of(error, text);
        error.file == source && text.substr(at, 2) != "+=" && text[at] == '+')
      edits[at] = {0, "+ ::jumar::operators::InBytes{} "};
  if (edits.empty()) return std::nullopt;
  for (const auto& [at, edit] : edits) text.replace(at, edit.first, edit.second);
  return text;
}

}  // namespace jumar::driver
