#include "base/text.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/input_error.h"

namespace jumar::base {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

// Takes one character from the front of `text`, or one byte if that is not valid UTF-8.
char32_t take_character(std::string_view& text) {
  constexpr std::array<char32_t, 5> kSmallest = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text[0]);
  const size_t length = lead < 0x80 ? 1 : lead < 0xC0 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  bool valid = length != 0 && length <= text.size() && lead < 0xF8;
  char32_t code = length == 1 ? lead : lead & (0x7F >> length);
  for (size_t index = 1; valid && index < length; ++index) {
    valid = (text[index] & 0xC0) == 0x80;
    code = code << 6 | (text[index] & 0x3F);
  }
  valid = valid && code >= kSmallest[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  text.remove_prefix(valid ? length : 1);
  return valid ? code : kReplacement;
}

bool is_control(char32_t code) {
  const bool reorders_text = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || reorders_text;
}

bool is_wide(char32_t code) {
  return (code >= 0x2E80 && code <= 0xD7A3) || (code >= 0xF900 && code <= 0xFAFF) ||
         (code >= 0xFF01 && code <= 0xFF60) || code >= 0x1F300;
}

std::string cleaned(std::string_view original, bool keep_controls) {
  const std::string whole = decoded(original);
  std::string result;
  for (std::string_view text = whole; !text.empty();) {
    const char* const start = text.data();
    const char32_t code = take_character(text);
    if (code == '\t' && !keep_controls)
      result += "    ";
    else if (code == kReplacement || (is_control(code) && !keep_controls))
      result += "\uFFFD";
    else
      result.append(start, text.data());
  }
  return result;
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const size_t left = text.size();
    if (take_character(text) == kReplacement && text.size() + 1 == left) return false;
  }
  return true;
}

std::string decoded(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  iconv_t converter = iconv_open("UTF-8", "GB18030");
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::string(text);
  std::string result(2 * text.size(), '\0');
  char *from = const_cast<char*>(text.data()), *to = result.data();
  size_t unread = text.size(), room = result.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  return unread == 0 ? result.substr(0, result.size() - room) : std::string(text);
}

std::string with_line_feeds(std::string text) {
  for (size_t at = 0; (at = text.find('\r', at)) != text.npos; ++at)
    if (text[at + 1] != '\n') text[at] = '\n';
  return text;
}

std::string with_plain_letters(std::string_view original) {
  constexpr std::pair<char32_t, char> kOthers[] = {
      {U'\u00A0', ' '}, {U'\u3000', ' '}, {U'、', ','}, {U'【', '['}, {U'】', ']'}};
  const std::string whole = decoded(original);
  std::string result;
  for (std::string_view text = whole; !text.empty();) {
    const char* const start = text.data();
    const char32_t code = take_character(text);
    const auto* other = std::ranges::find(kOthers, code, &std::pair<char32_t, char>::first);
    if (code >= U'！' && code <= U'～')
      result += static_cast<char>('!' + (code - U'！'));
    else if (other != std::end(kOthers))
      result += other->second;
    else
      result.append(start, text.data());
  }
  return result;
}

std::string valid_utf8(std::string_view text) { return cleaned(text, true); }

std::string printable(std::string_view text) { return cleaned(text, false); }

size_t display_width(std::string_view text) {
  const std::string shown = printable(text);
  size_t width = 0;
  for (text = shown; !text.empty();) width += is_wide(take_character(text)) ? 2 : 1;
  return width;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlanks);
  return first == text.npos ? "" : text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

std::vector<std::string> split_words(std::string_view text, Quoting quoting, std::string_view origin) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool escaped =
        text[at] == '\\' && at + 1 < text.size() && (quoting != Quoting::Shell || quote != '\'');
    const char letter = text[escaped ? ++at : at];
    const bool is_blank = letter == ' ' || letter == '\t' || letter == '\r';
    if (quote == 0 && (letter == '\n' || (is_blank && !escaped))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool is_quote = quote != 0 ? letter == quote : letter == '"' || letter == '\'';
    if (is_quote && !escaped && quoting != Quoting::Makefile)
      quote = quote != 0 ? '\0' : letter;
    else
      words.back() += letter;
  }
  if (quote != 0 && quoting == Quoting::Shell)
    throw InputError(fmt::format("{}: a {} is never closed", origin, quote));
  return words;
}

std::string shell_quote(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-+=/.,:@").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string result = "'";
  for (const char letter : text) result += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return result + "'";
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : noun.ends_with("ch") ? "es" : "s");
}

}  // namespace jumar::base
