#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <numeric>

#include "driver/system/error.h"

namespace jumar::cli {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 0; i < to.size(); ++i)
      diagonal =
          std::exchange(row[i + 1], std::min({row[i] + 1, row[i + 1] + 1, diagonal + (letter != to[i])}));
  }
  return row.back();
}

[[noreturn]] void reject(const CLI::App& command, const std::string& word) {
  if (!word.starts_with("-")) driver::fail("`{}` does not take `{}`", command.get_name(), word);
  Strings names;
  for (const CLI::Option* option : command.get_options())
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  const std::string flag = word.substr(0, word.find('='));
  driver::fail("unknown option `{}`{}", flag,
               suggestion(flag, names, fmt::format("; `{} --help` lists them", command.get_name())));
}

}  // namespace

void parse(const Syntax& syntax, const Strings& words) {
  CLI::App command(syntax.description, fmt::format("jumar {}", syntax.command));
  command.allow_extras();
  for (const Argument& argument : syntax.arguments) {
    if (bool* const* flag = std::get_if<bool*>(&argument.target)) {
      command.add_flag(argument.name, **flag, std::string(argument.help));
    } else if (std::string* const* value = std::get_if<std::string*>(&argument.target)) {
      command.add_option(argument.name, **value, argument.help)->type_name("");
    } else {
      command.add_option(argument.name, *std::get<Strings*>(argument.target), argument.help)->type_name("");
    }
  }
  if (syntax.run_options != nullptr) report::add_options(command, *syntax.run_options);
  try {
    command.parse(Strings(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", command.help());
    throw HelpPrinted{};
  } catch (const CLI::Error& error) {
    driver::fail("{}", error.what());
  }
  for (const std::string& word : command.remaining()) reject(command, word);
}

std::string suggestion(std::string_view word, const Strings& choices, const std::string& otherwise) {
  size_t least = std::max<size_t>(2, word.size() / 2) + 1;
  std::string result = otherwise;
  for (const std::string& choice : choices) {
    const size_t distance = edit_distance(word, choice);
    if (distance >= least) continue;
    least = distance;
    result = "; did you mean `" + choice + "`?";
  }
  return result;
}

}  // namespace jumar::cli
