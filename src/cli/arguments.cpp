#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <charconv>

#include "driver/system/error.h"

namespace jumar::cli {

void parse(const Syntax& syntax, const Strings& words) {
  CLI::App command(syntax.description, fmt::format("jumar {}", syntax.command));
  command.allow_extras();
  for (const Argument& argument : syntax.arguments) {
    if (bool* const* flag = std::get_if<bool*>(&argument.target)) {
      command.add_flag(argument.name, **flag, std::string(argument.help));
    } else if (std::string* const* value = std::get_if<std::string*>(&argument.target)) {
      command.add_option(argument.name, **value, argument.help)->type_name(argument.value_name);
    } else {
      command.add_option(argument.name, *std::get<Strings*>(argument.target), argument.help)
          ->type_name(argument.value_name);
    }
  }
  if (syntax.run_options != nullptr) base::add_options(command, *syntax.run_options);
  const auto end = syntax.passed_on != nullptr ? std::ranges::find(words, "--") : words.end();
  if (end != words.end()) syntax.passed_on->assign(end + 1, words.end());
  try {
    command.parse(Strings(std::make_reverse_iterator(end), words.rend()));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", command.help());
    throw HelpPrinted{};
  } catch (const CLI::Error& error) {
    driver::fail("{}", error.what());
  }
  for (const std::string& word : command.remaining()) {
    if (!word.starts_with("-")) driver::fail("`{}` does not take `{}`", command.get_name(), word);
    driver::fail("{}", base::describe_unknown_option(command, word));
  }
}

uint32_t count_in(std::string_view text, std::string_view option) {
  uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count == 0)
    driver::fail("{} takes a whole number from 1 up, not `{}`", option, text);
  return count;
}

}  // namespace jumar::cli
