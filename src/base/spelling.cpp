#include "base/spelling.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace jumar::base {
namespace {

// Swapping two neighbours, the commonest slip, is one edit.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1), last = row, before_last = row;
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < from.size(); ++i) {
    before_last = std::exchange(last, row);
    row[0] = i + 1;
    for (size_t j = 0; j < to.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, last[j + 1] + 1, last[j] + (from[i] != to[j])});
      if (i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j])
        row[j + 1] = std::min(row[j + 1], before_last[j - 1] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& choices,
                                   size_t most_edits) {
  std::optional<std::string> best;
  size_t least = most_edits + 1;
  for (const std::string& choice : choices) {
    const size_t distance = edit_distance(lower_case(word), lower_case(choice));
    if (distance >= least) continue;
    least = distance;
    best = choice;
  }
  return best;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& choices,
                       const std::string& otherwise) {
  const std::optional<std::string> choice = nearest(word, choices, std::max<size_t>(2, word.size() / 2));
  return choice ? "; did you mean `" + *choice + "`?" : otherwise;
}

}  // namespace jumar::base
