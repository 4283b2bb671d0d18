#include "report/config.h"

#include <toml++/toml.h>

#include "diag/finding.h"
#include "report/text.h"

namespace jumar::report {
namespace {

[[noreturn]] void reject(const toml::source_region& where, std::string_view why) {
  throw InputError(fmt::format("{}:{}: {}", where.path ? *where.path : "jumar.toml", where.begin.line, why));
}

// Turns `key = value` into the words that say the same on a command line.
void add_arguments(std::string_view key, const toml::node& value, std::vector<std::string>& arguments) {
  const std::string option = fmt::format("{}{}", key.size() == 1 ? "-" : "--", key);
  if (const auto* items = value.as_array()) {
    for (const toml::node& item : *items) add_arguments(key, item, arguments);
  } else if (const auto* enabled = value.as_boolean()) {
    if (enabled->get()) arguments.push_back(option);
  } else if (const auto* number = value.as_integer()) {
    arguments.insert(arguments.end(), {option, std::to_string(number->get())});
  } else if (const auto* text = value.as_string()) {
    arguments.insert(arguments.end(), {option, text->get()});
  } else {
    reject(value.source(), fmt::format("`{}` must be a string, a whole number, a boolean or a list", key));
  }
}

std::string escaped_for_glob(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view("*?[\\").find(letter) != text.npos) result += '\\';
    result += letter;
  }
  return result;
}

Suppression read_suppression(const toml::table& table, const std::filesystem::path& folder) {
  Suppression rule;
  for (const auto& [key, value] : table) {
    const std::string text = value.value_or(std::string());
    if (key == "line" && value.value_or(0) > 0)
      rule.line = value.value_or(0);
    else if (key == "kind" && diag::kind_named(text))
      rule.kind = text;
    else if (key == "kind")
      reject(value.source(), fmt::format("`{}` is not a kind of finding; `jumar explain` lists them", text));
    else if (key == "file" && !text.empty())
      rule.file = (std::filesystem::path(escaped_for_glob(folder.string())) / text).lexically_normal();
    else if (key == "function" && !text.empty())
      rule.function = text;
    else if (key != "reason")
      reject(value.source(), "[[suppress]] takes the strings kind, file, function and reason, and a line");
  }
  if (rule.kind.empty() && rule.file.empty() && rule.function.empty())
    reject(table.source(), "[[suppress]] needs a kind, a file or a function");
  return rule;
}

}  // namespace

void read_config(const std::filesystem::path& file, Options& options) {
  const std::filesystem::path folder = file.parent_path();
  toml::table config;
  try {
    config = toml::parse_file(file.string());
  } catch (const toml::parse_error& error) {
    reject(error.source(), error.description());
  }
  std::vector<std::string> arguments;
  for (const auto& [key, value] : config) {
    if (key == "options" && value.is_table())
      for (const auto& [name, setting] : *value.as_table()) add_arguments(name.str(), setting, arguments);
    else if (key == "suppress" && value.is_array_of_tables())
      for (const toml::node& rule : *value.as_array())
        options.suppressions.push_back(read_suppression(*rule.as_table(), folder));
    else
      reject(value.source(), fmt::format("`{}` is neither [options] nor [[suppress]]", key.str()));
  }
  parse_options(arguments, file.string(), options);
  for (std::string* path : outputs_of(options))
    if (!path->empty()) *path = folder / *path;
  if (!options.baseline.empty()) options.baseline = folder / options.baseline;
  for (std::string& path : options.include_folders) path = folder / path;
}

}  // namespace jumar::report
