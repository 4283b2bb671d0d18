// Users' text, as they save it and as it is safe to show. Sources need not be UTF-8: GBK comments are common.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jumar::base {

bool is_utf8(std::string_view text);

// In UTF-8. Text that is neither that nor GBK keeps its bytes.
std::string decoded(std::string_view text);

// A bare CR ends a line for clang, so it becomes LF. Every byte keeps its offset.
std::string with_line_feeds(std::string text);

// A Chinese input method types letters, blanks and punctuation in full width. This gives their ASCII forms.
std::string with_plain_letters(std::string_view text);

// GBK is converted. In other text, each byte that is not part of valid UTF-8 becomes U+FFFD.
std::string valid_utf8(std::string_view text);

// Valid UTF-8 with no control characters, so that it cannot steer a terminal. A tab becomes four spaces.
std::string printable(std::string_view text);

// The columns that printable(text) takes.
size_t display_width(std::string_view text);

std::string_view trimmed(std::string_view text);

// Each lets a backslash escape the next letter. A makefile has no quotes, and a shell no escapes in single
// ones.
enum class Quoting : uint8_t { Makefile, ResponseFile, Shell };

// Nothing is expanded. Throws InputError, which names `origin`, if a shell's quote is never closed.
std::vector<std::string> split_words(std::string_view text, Quoting quoting, std::string_view origin = "");

// One word for a POSIX shell, whatever it holds.
std::string shell_quote(std::string_view text);

// "1 error", "2 errors".
std::string counted(uint64_t count, std::string_view noun);

}  // namespace jumar::base
