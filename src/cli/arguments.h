// Reads a command's words. CLI11 is slow to compile, so only arguments.cpp includes it.
#pragma once

#include <variant>

#include "base/options.h"
#include "base/spelling.h"
#include "cli/commands.h"

namespace jumar::cli {

// A name without a dash is positional. A bool is a flag, and a list takes any number of words.
struct Argument {
  const char* name;
  const char* help;
  std::variant<bool*, std::string*, Strings*> target;
  const char* value_name = "";  // in the help
};

struct Syntax {
  const char* command;
  const char* description;
  std::vector<Argument> arguments;
  base::Options* run_options = nullptr;  // if the command takes the options of `jumar run`
  Strings* passed_on = nullptr;          // if it takes words after `--`, which are then not read
};

// Ends the command with status 0.
struct HelpPrinted {};

// Throws UserError or HelpPrinted.
void parse(const Syntax& syntax, const Strings& words);

using base::suggestion;

// The value of an option that counts something.
uint32_t count_in(std::string_view text, std::string_view option);

}  // namespace jumar::cli
