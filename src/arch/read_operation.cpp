// One entry under [operations].
#include "arch/toml_values.h"

namespace jumar::arch {
namespace {

// As in the manual, b16 stands for every type of 16 bits.
constexpr std::array<std::string_view, 5> kWidths = {"b4", "b8", "b16", "b32", "b64"};

TypeSet types_in(const Entry& entry, std::string_view text) {
  constexpr auto kNames = std::span(kNamesOf<DataType, kTypeCount>).subspan(1);  // Opaque has no name
  TypeSet types = 0;
  for (const std::string_view word : words_of(text)) {
    const size_t width = std::ranges::find(kWidths, word) - kWidths.begin();
    if (width == kWidths.size()) types |= set_of(1 + entry.choice("type", word, kNames));
    for (size_t type = 0; type < kTypeCount && width < kWidths.size(); ++type)
      if (bits_of(static_cast<DataType>(type)) == 4U << width) types |= set_of(type);
  }
  return types;
}

// Takes what follows `mark` off the end of `text`.
std::string_view cut_after(std::string_view& text, std::string_view mark) {
  const size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = text.substr(at + mark.size());
  text = text.substr(0, at);
  return rest;
}

Signature signature_in(const Entry& entry) {
  std::string_view text = entry.text();
  const std::string_view modes = cut_after(text, ":"), result = cut_after(text, "->"),
                         second = cut_after(text, ",");
  if (words_of(text).empty() || words_of(result).empty())
    entry.reject(R"(a signature is written as "half -> float" or "half, half -> float")");
  Signature signature{types_in(entry, text), types_in(entry, words_of(second).empty() ? text : second),
                      types_in(entry, result), words_of(modes).empty() ? set_of(kRoundModes.size()) - 1 : 0};

  for (const std::string_view mode : words_of(modes))
    signature.modes |= set_of(entry.choice("rounding mode", mode, kRoundModes));
  return signature;
}

std::array<Entry, 2> pair_in(const Entry& entry) {
  const std::vector<Entry> items = entry.array();
  if (items.size() != 2) entry.reject(fmt::format("`{}` takes two numbers", entry.key));
  return {items[0], items[1]};
}

Range range_in(const Entry& entry) {
  const auto [first, last] = pair_in(entry);
  const int64_t low = first.integer(INT64_MIN, INT64_MAX);
  return {low, last.integer(low, INT64_MAX)};
}

}  // namespace

void read_operation(const Entry& entry, Operation& operation) {
  for (const Entry& field : entry.table()) {
    if (field.key == "types") {
      operation.types = types_in(field, field.text());
    } else if (field.key == "count_types") {
      operation.count_types = types_in(field, field.text());
    } else if (field.key == "tolerated_types") {
      operation.tolerated_types = types_in(field, field.text());
    } else if (field.key == "unlisted_on") {
      operation.unlisted_on = field.texts();
    } else if (field.key == "signatures") {
      operation.signatures.clear();
      for (const Entry& item : field.array()) operation.signatures.push_back(signature_in(item));
    } else if (field.key == "forms") {
      operation.forms = {};
      for (const std::string_view form : words_of(field.text())) operation.forms[form] = form;
    } else if (field.key == "ranges") {
      for (const Entry& item : field.table()) operation.ranges[item.key] = range_in(item);
    } else if (field.key == "alignments") {
      for (const Entry& item : field.table()) operation.alignments[item.key] = item.integer(1, UINT16_MAX);
    } else {
      field.reject_unknown("key", field.key,
                           {"types", "count_types", "tolerated_types", "unlisted_on", "signatures", "forms",
                            "ranges", "alignments"});
    }
  }
}

}  // namespace jumar::arch
