#include "arch/toml_values.h"

#include <fmt/ranges.h>

#include <cmath>

#include "base/input_error.h"
#include "base/spelling.h"

namespace jumar::arch {

void Entry::reject(std::string_view why) const {
  const toml::source_region& where = value.source();
  throw base::InputError(fmt::format("{}:{}: {}", *where.path, where.begin.line, why));
}

void Entry::reject_unknown(std::string_view what, std::string_view word,
                           const std::vector<std::string>& known) const {
  constexpr size_t kMostListed = 24;
  const std::string all =
      known.empty() || known.size() > kMostListed ? "" : fmt::format("; use {}", fmt::join(known, ", "));
  reject(fmt::format("unknown {} `{}`{}", what, word, base::suggestion(word, known, all)));
}

std::vector<Entry> Entry::table() const {
  if (!value.is_table()) reject(fmt::format("`{}` must be a table", key));
  std::vector<Entry> entries;
  for (const auto& [name, item] : *value.as_table()) entries.push_back({name.str(), item});
  return entries;
}

std::vector<Entry> Entry::array() const {
  if (!value.is_array()) reject(fmt::format("`{}` takes a list, in square brackets", key));
  std::vector<Entry> items;
  for (const toml::node& item : *value.as_array()) items.push_back({key, item});
  return items;
}

bool Entry::flag() const {
  if (!value.is_boolean()) reject(fmt::format("`{}` takes true or false, unquoted", key));
  return value.as_boolean()->get();
}

int64_t Entry::integer(int64_t low, int64_t high) const {
  const toml::value<int64_t>* number = value.as_integer();
  if (!number || number->get() < low || number->get() > high)
    reject(fmt::format("`{}` takes a whole number from {} to {}", key, low, high));
  return number->get();
}

double Entry::amount() const {
  const double number = value.is_number() ? value.value_or(-1.0) : -1;
  if (!std::isfinite(number) || number < 0) reject(fmt::format("`{}` takes a number, 0 or more", key));
  return number;
}

const std::string& Entry::text() const {
  if (!value.is_string()) reject(fmt::format("`{}` takes a string, in quotes", key));
  return value.as_string()->get();
}

std::vector<std::string> Entry::texts() const {
  std::vector<std::string> all;
  for (const Entry& item : array()) all.push_back(item.text());
  return all;
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto word : std::views::split(text, ' '))
    if (!word.empty()) words.emplace_back(word.begin(), word.end());
  return words;
}

}  // namespace jumar::arch
