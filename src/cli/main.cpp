#include <cstring>

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "driver/installation.h"
#include "driver/system/error.h"
#include "driver/system/files.h"
#include "report/finish.h"

namespace jumar::cli {
namespace {

struct Command {
  std::string_view name, summary;
  int (*run)(const Strings& words);
};

constexpr Command kCommands[] = {
    {"run", "Build, run and check a program, or run any command with Jumar active", run_command},
    {"profile", "The same, with modelled times and advice on speed", profile_command},
    {"test", "Find the inputs that break an operator, or each of a library", test_command},
    {"fuzz", "Run a kernel on many shapes, and shrink those that fail", fuzz_command},
    {"tune", "Rank a kernel's correct configurations by modelled time", tune_command},
    {"compile", "Write the Ascend C of a script's Triton and TileLang kernels", compile_command},
    {"cc", "Compile and link, with the flags of the vendor's compiler", cc_command},
    {"unittest", "Run the kernel unit tests of a library's operator", unittest_command},
    {"package", "Build the aclnn library of some operators of a library", package_command},
    {"env", "Print shell lines that lead CMake and bisheng to Jumar", env_command},
    {"doctor", "Say what will be used, and why", doctor_command},
    {"explain", "Give the rule and an example for a kind of finding, or an error code", explain_command},
    {"report", "Merge stored reports, and show them again", report_command},
    {"diff", "Compare the modelled times of two reports", diff_command},
    {"demo", "Show a race, and its fix", demo_command},
    {"msprof", "Profile a program as the vendor's msprof would, with modelled times", msprof_command},
    {"msopgen", "Start a custom operator project, as the vendor's msopgen would", msopgen_command},
    {"npu-smi", "List the simulated devices, as the vendor's npu-smi would", npu_smi_command},
};

void print_usage(std::FILE* stream) {
  fmt::print(stream,
             "Jumar runs, checks and profiles Ascend C programs on a CPU.\n\nUsage: jumar COMMAND ...\n\n");
  for (const Command& command : kCommands) fmt::print(stream, "  {:<9}{}\n", command.name, command.summary);
  fmt::print(stream, "\n`jumar COMMAND --help` lists a command's options.\n");
}

int dispatch(const Strings& words) {
  if (driver::file_name_of(words[0]) == "bisheng") return cc_command({words.begin() + 1, words.end()});
  if (words.size() == 1) {
    print_usage(stderr);
    return report::kStatusBadInput;
  }
  const std::string& name = words[1];
  if (name == "help" && words.size() == 3 && words[2] != name)
    return dispatch({words[0], words[2], "--help"});
  if (driver::is_any_of(name, {"--help", "-h", "help"})) {
    print_usage(stdout);
    return 0;
  }
  if (name == "--version") {
    fmt::print("jumar {}\n", driver::version());
    return 0;
  }
  Strings names;
  for (const Command& command : kCommands) {
    if (command.name == name) return command.run({words.begin() + 2, words.end()});
    names.emplace_back(command.name);
  }
  if (driver::is_file(name)) driver::fail("`{0}` is not a command; did you mean `jumar run {0}`?", name);
  driver::fail("unknown command `{}`{}", name, suggestion(name, names, "; `jumar --help` lists them"));
}

int refuse(std::string_view cause) {
  std::fputs(fmt::format("jumar: {}\n", base::printable(cause)).c_str(), stderr);
  return report::kStatusBadInput;
}

}  // namespace
}  // namespace jumar::cli

int main(int count, char** words) {
  using namespace jumar::cli;
  try {
    const int status = dispatch({words, words + count});
    if (std::fflush(stdout) != 0)
      return refuse(fmt::format("cannot write the output: {}", std::strerror(errno)));
    return status;
  } catch (const HelpPrinted&) {
    return 0;
  } catch (const std::bad_alloc&) {
    return refuse("out of memory");
  } catch (const std::exception& error) {
    return refuse(error.what());
  }
}
