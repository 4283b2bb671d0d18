// Typed values from a chip file. Each function throws InputError, with the file and line, on any other.
#pragma once

#include <toml++/toml.h>

#include <algorithm>
#include <ranges>

#include "arch/operations.h"

namespace jumar::arch {

struct Entry {
  std::string_view key;
  const toml::node& value;

  [[noreturn]] void reject(std::string_view why) const;
  // `what` is as in "feature". Suggests the nearest of `known`.
  [[noreturn]] void reject_unknown(std::string_view what, std::string_view word,
                                   const std::vector<std::string>& known) const;

  std::vector<Entry> table() const;
  std::vector<Entry> array() const;
  bool flag() const;
  int64_t integer(int64_t low, int64_t high) const;
  double amount() const;  // finite, and not negative
  const std::string& text() const;
  std::vector<std::string> texts() const;

  // Where `word` is among `names`.
  template <class Names>
  size_t choice(std::string_view what, std::string_view word, const Names& names) const {
    const auto found = std::ranges::find(names, word);
    if (found == std::end(names)) reject_unknown(what, word, {std::begin(names), std::end(names)});
    return found - std::begin(names);
  }
};

// The parts of `text` between blanks.
std::vector<std::string_view> words_of(std::string_view text);

// The names of the first kCount values of an enumeration.
template <class Enum, size_t kCount>
inline constexpr std::array<std::string_view, kCount> kNamesOf = [] {
  std::array<std::string_view, kCount> names;
  for (size_t index = 0; index < kCount; ++index) names[index] = name_of(static_cast<Enum>(index));
  return names;
}();

// These add to what is already there. Without a base, [timing] must have every constant that the chip needs.
void read_operation(const Entry& entry, Operation& operation);
void read_timing(const Entry& section, bool needs_plain, bool needs_simt, Speeds& speeds);

}  // namespace jumar::arch
