// Names as people type them: in any letter case, and now and then misspelt.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jumar::base {

std::string lower_case(std::string_view text);

// The choice that the fewest edits make of `word`, if `most_edits` are enough. Letter case does not count.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& choices,
                                   size_t most_edits);

// "; did you mean `x`?" if one of the choices is near enough.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices,
                       const std::string& otherwise = "");

}  // namespace jumar::base
