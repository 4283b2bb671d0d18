// `jumar run` and `jumar profile`.
#include <unistd.h>

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/checked_run.h"
#include "cli/package.h"
#include "driver/build.h"
#include "driver/host_code.h"
#include "driver/system/error.h"
#include "driver/system/process.h"
#include "report/run_options.h"

namespace jumar::cli {
namespace {

using namespace driver;

bool can_be_built(const std::string& file) {
  return is_any_of(base::lower_case(extension_of(file)),
                   {".asc", ".cce", ".cpp", ".cc", ".cxx", ".o", ".a", ".so"});
}

void require_files(const Strings& files, std::string_view command) {
  for (const std::string& file : files) {
    if (is_file(file)) continue;
    if (is_folder(file)) fail("{}: is a folder", file);
    if (&file != files.data() && !can_be_built(file))
      fail("{}: no such file; a program's own arguments go after `--`", file);
    if (find_program(file))
      fail("{0}: no such file; to run a command, use `jumar {1} -- {0}`", file, command);
    fail("{}: no such file", file);
  }
}

// In the words of lld, and of the GNU linker.
bool lacks_main(const BuildFailure& failure) {
  return contains(failure.messages, "undefined symbol: main\n") ||
         contains(failure.messages, "undefined reference to `main'");
}

// With a `package`, the files are plain C++ that calls its aclnn functions.
int build_and_run(const Strings& files, const Strings& arguments, Strings flags, const base::Options& options,
                  const std::string& package = "") {
  if (!package.empty()) append(flags, {"-I", package + "/op_api/include"});
  for (const std::string& define : options.defines) append(flags, {"-D", define});
  for (const std::string& folder : options.include_folders) append(flags, {"-I", folder});
  CompileFlags compile_flags = parse_command_line(flags).flags;
  const report::ChosenChip chip = report::choose_chip(options);
  compile_flags.arch = chip.soc->arch;
  try {
    Strings inputs = package.empty() ? files : compile_host_code(files, compile_flags);
    if (!package.empty()) inputs.push_back(package + "/op_api/lib/libcust_opapi.so");
    Strings command{build_program(inputs, compile_flags)};
    append(command, arguments);
    return run_and_report(command, options, package.empty() ? std::optional(chip) : std::nullopt);
  } catch (const BuildFailure& failure) {
    if (lacks_main(failure))
      fail(
          "there is no `main` in {}: name the host's source too, or launch the kernel from Python with "
          "`jumar.kernel`",
          join(files, ", "));
    return report_build_failure(failure, options, chip);
  }
}

int run_or_profile(const Strings& words, bool profile) {
  base::Options options = report::default_options();
  options.profile |= profile;
  Strings files, arguments;
  std::string compiler_flags, operator_folder;
  bool simt = false, separate = false;
  const char* name = profile ? "profile" : "run";
  parse({name,
         "Builds, runs and checks a program. The words after `--` are its arguments.\n"
         "With no FILE they are a command, such as pytest or ctest, which runs with Jumar active.",
         {{"FILE", "Sources (.asc, .cpp), a program built with Jumar, or a .py script", &files},
          {"--operator", "The sources call this operator through aclnn", &operator_folder, "FOLDER"},
          {"--enable-simt", "The sources' kernels are SIMT kernels", &simt},
          {"--device-link", "Kernels call device functions in other files, as with -dc", &separate},
          {"--compiler-flags", "Further flags of `jumar cc`, as one argument", &compiler_flags, "FLAGS"}},
         &options,
         &arguments},
        words);
  report::choose_chip(options);
  report::check_files(options);

  if (!operator_folder.empty() && (files.empty() || !std::ranges::all_of(files, can_be_built)))
    fail("--operator goes with C++ sources; for another program, build the library with `jumar package`");
  if (files.empty()) {
    if (arguments.empty()) fail("nothing to run: use `jumar {0} FILE` or `jumar {0} -- COMMAND`", name);
    return run_and_report(arguments, options);
  }
  require_files(files, name);
  const auto other = std::find_if_not(files.begin(), files.end(), can_be_built);
  if (other == files.end()) {
    Strings flags = split_words(compiler_flags, base::Quoting::Shell, "--compiler-flags");
    if (simt) flags.push_back("--enable-simt");
    if (separate) flags.push_back("-dc");
    if (operator_folder.empty()) return build_and_run(files, arguments, flags, options);
    const TemporaryFolder package;
    const int status = write_package({operator_folder}, package.path(), options);
    return status != 0 ? status : build_and_run(files, arguments, flags, options, package.path());
  }
  if (files.size() > 1)
    fail("{} is not a source file; a program's own arguments go after `--`",
         other == files.begin() ? files[1] : *other);
  if (extension_of(files[0]) == ".py") return run_script(files[0], arguments, options);
  if (access(files[0].c_str(), X_OK) != 0)
    fail("{} is neither a source (.asc, .cpp), a .py script nor a program", files[0]);
  arguments.insert(arguments.begin(), absolute_path(files[0]));
  return run_and_report(arguments, options);
}

}  // namespace

int run_command(const Strings& words) { return run_or_profile(words, false); }
int profile_command(const Strings& words) { return run_or_profile(words, true); }

}  // namespace jumar::cli
