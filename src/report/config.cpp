#include "report/config.h"

#include <toml++/toml.h>

#include "arch/chip_file.h"
#include "base/files.h"
#include "base/spelling.h"
#include "base/text.h"
#include "diag/finding.h"
#include "report/chip.h"
#include "report/kinds.h"

namespace jumar::report {
namespace {

std::string place_of(const toml::source_region& where) {
  return fmt::format("{}:{}", where.path ? *where.path : base::kConfigName, where.begin.line);
}

[[noreturn]] void reject(const toml::source_region& where, std::string_view why) {
  throw base::InputError(fmt::format("{}: {}", place_of(where), why));
}

// Turns `key = value` into the words that say the same on a command line.
void add_arguments(const std::string& key, bool is_flag, const toml::node& value,
                   std::vector<std::string>& arguments) {
  const std::string option = (key.size() == 1 ? "-" : "--") + key;
  if (is_flag) {
    if (!value.is_boolean()) reject(value.source(), fmt::format("`{}` takes true or false, unquoted", key));
    if (value.value_or(false)) arguments.push_back(option);
  } else if (const auto* items = value.as_array()) {
    for (const toml::node& item : *items) add_arguments(key, false, item, arguments);
  } else if (const auto* number = value.as_integer()) {
    arguments.insert(arguments.end(), {option, std::to_string(number->get())});
  } else if (const auto* text = value.as_string()) {
    arguments.insert(arguments.end(), {option, text->get()});
  } else {
    reject(value.source(), fmt::format("`{}` takes a string or a whole number", key));
  }
}

void read_options(const toml::table& table, const std::filesystem::path& folder, base::Options& options) {
  const std::map<std::string, bool> is_flag = base::option_keys();
  for (const auto& [name, value] : table) {
    const std::string key(name.str());
    if (!is_flag.contains(key)) {
      std::vector<std::string> keys;
      keys.reserve(is_flag.size());
      for (const auto& known : is_flag) keys.push_back(known.first);
      reject(value.source(), fmt::format("unknown option `{}`{}", key,
                                         base::suggestion(key, keys, "; `jumar run --help` lists them")));
    }
    std::vector<std::string> arguments;
    add_arguments(key, is_flag.at(key), value, arguments);
    base::parse_options(arguments, place_of(value.source()), options);
    if (key != "arch" && key != "soc") continue;
    if (base::names_chip_file(options.arch)) options.arch = folder / options.arch;
    try {
      choose_chip(options);
    } catch (const base::InputError& error) {
      reject(value.source(), error.what());
    }
  }
  if (options.names_chip()) {
    const arch::Soc& soc = *choose_chip(options).soc;
    options.configured_chip = soc.name;
    options.configured_chip_file = arch::file_of(soc.arch);
  }
  options.arch = options.soc = "";
}

std::string read_kind(const toml::node& value) {
  std::string kind = base::lower_case(base::trimmed(base::with_plain_letters(value.value_or(std::string()))));
  if (diag::kind_named(kind)) return kind;
  reject(value.source(), fmt::format("`{}` is not a kind of finding{}", kind, suggest_kind(kind)));
}

std::string escaped_for_glob(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view("*?[\\").find(letter) != text.npos) result += '\\';
    result += letter;
  }
  return result;
}

base::Suppression read_suppression(const toml::table& table, const std::filesystem::path& folder) {
  base::Suppression rule;
  for (const auto& [key, value] : table) {
    const std::string text = value.value_or(std::string());
    if (key == "line" && value.value_or(0) > 0)
      rule.line = value.value_or(0);
    else if (key == "kind")
      rule.kind = read_kind(value);
    else if (key == "file" && !text.empty())
      rule.file = (std::filesystem::path(escaped_for_glob(folder.string())) / text).lexically_normal();
    else if (key == "function" && !text.empty())
      rule.function = text;
    else if (key == "line" || key == "file" || key == "function")
      reject(value.source(), fmt::format("`{}` takes {}", key.str(),
                                         key == "line" ? "a number from 1" : "a pattern, in quotes"));
    else if (key != "reason")
      reject(value.source(),
             fmt::format("[[suppress]] has no `{}`{}", key.str(),
                         base::suggestion(key.str(), {"kind", "file", "function", "line", "reason"},
                                          "; it takes kind, file, function, line and reason")));
  }
  if (rule.kind.empty() && rule.file.empty() && rule.function.empty())
    reject(table.source(), "[[suppress]] needs a kind, a file or a function");
  return rule;
}

}  // namespace

void read_config(const std::filesystem::path& file, base::Options& options) {
  const std::filesystem::path folder = file.parent_path();
  toml::table config;
  try {
    config = toml::parse(base::decoded(base::read_text(file)), file.string());
  } catch (const toml::parse_error& error) {
    reject(error.source(), error.description());
  }
  for (const auto& [key, value] : config) {
    if (key == "options" && value.is_table())
      read_options(*value.as_table(), folder, options);
    else if (key == "suppress" && value.is_array_of_tables())
      for (const toml::node& rule : *value.as_array())
        options.suppressions.push_back(read_suppression(*rule.as_table(), folder));
    else
      reject(value.source(), fmt::format("`{}` is neither [options] nor [[suppress]]{}", key.str(),
                                         base::option_keys().contains(std::string(key.str()))
                                             ? "; put it under [options]"
                                             : base::suggestion(key.str(), {"[options]", "[[suppress]]"})));
  }
  for (std::string* path : base::outputs_of(options))
    if (!path->empty()) *path = folder / *path;
  if (!options.baseline.empty()) options.baseline = folder / options.baseline;
  if (!options.opbase.empty()) options.opbase = folder / options.opbase;
  for (std::string& path : options.include_folders) path = folder / path;
}

}  // namespace jumar::report
