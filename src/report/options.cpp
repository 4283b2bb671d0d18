#include "report/options.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "report/config.h"
#include "report/files.h"
#include "report/json.h"
#include "report/spelling.h"
#include "report/text.h"

namespace jumar::report {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_config() {
  std::error_code error;
  for (fs::path folder = fs::current_path(error);; folder = folder.parent_path()) {
    if (fs::is_regular_file(folder / kConfigName, error)) return folder / kConfigName;
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

void check_writable(const fs::path& path, bool is_folder) {
  std::error_code error;
  fs::path existing = fs::absolute(path, error);
  const bool exists = fs::exists(existing, error);
  while (existing.has_relative_path() && !fs::exists(existing, error)) existing = existing.parent_path();
  const auto reject = [&](std::string_view why) {
    throw InputError(fmt::format("cannot write {}: {}", path.string(), why));
  };
  // `jumar run --fix kernel.asc main.cpp` is an easy slip.
  constexpr std::array kSources = {".asc", ".cce", ".c",  ".cc",   ".cpp", ".cxx",
                                   ".h",   ".hpp", ".py", ".tile", ".toml"};
  if (exists && std::ranges::count(kSources, lower_case(path.extension().string())) > 0)
    reject("it is a source; an option that writes a file takes that file's name, as in `--fix fix.patch`");
  const bool needs_folder = is_folder || !exists;
  if (fs::is_directory(existing, error) != needs_folder)
    reject(std::strerror(needs_folder ? ENOTDIR : EISDIR));
  if (access(existing.c_str(), W_OK) != 0) reject(std::strerror(errno));
}

}  // namespace

Options default_options() {
  Options options;
  if (const std::optional<fs::path> config = find_config()) read_config(*config, options);
  if (const char* variable = std::getenv(kOptionsVariable); variable && *variable)
    parse_options(split_words(variable, Quoting::Shell, kOptionsVariable), kOptionsVariable, options);
  // The enclosing `jumar run` writes these from every process's findings.
  if (std::getenv(kReportFolderVariable)) options.report = options.sarif = options.fix = "";
  return options;
}

std::string to_variable(const Options& options) {
  std::string result;
  const auto flag = [&](std::string_view name, bool given) {
    if (given) result += (result.empty() ? "" : " ") + shell_quote(name);
  };
  const auto value = [&](std::string_view name, const std::string& text) {
    flag(name, !text.empty());
    flag(text, !text.empty());
  };
  const auto number = [&](std::string_view name, uint64_t amount, uint64_t usual) {
    if (amount != usual) value(name, std::to_string(amount));
  };
  const Options usual;
  value("--arch", options.arch);
  value("--soc", options.soc);
  value("--configured-chip", options.configured_chip);
  for (const std::string& define : options.defines) value("-D", define);
  for (const std::string& folder : options.include_folders) value("-I", absolute_path(folder));
  if (options.auto_sync) value("--cce-auto-sync", *options.auto_sync ? "on" : "off");
  flag("--no-rewrites", !options.rewrites);
  number("--threads", options.threads, usual.threads);
  flag("--no-check", !options.check);
  if (options.adversarial) value("--schedule", "adversarial");
  number("--seed", options.seed, usual.seed);
  number("--step-budget", options.step_budget, usual.step_budget);
  number("--trace-limit", options.trace_limit, usual.trace_limit);
  flag("--profile", options.profile);
  flag("--timing-only", options.timing_only);
  value("--report", absolute_path(options.report));
  value("--sarif", absolute_path(options.sarif));
  value("--fix", absolute_path(options.fix));
  value("--baseline", absolute_path(options.baseline));
  flag("--werror", options.werror);
  flag("--show-auto-sync", options.show_auto_sync);
  flag("--coverage", options.coverage);
  value("--trace", absolute_path(options.trace));
  value("--html", absolute_path(options.html));
  value("--csv", absolute_path(options.csv));
  if (options.color != usual.color) value("--color", options.color);
  return result;
}

void check_files(const Options& options) {
  if (!options.baseline.empty()) read_report(options.baseline);
  for (const std::string* path : outputs_of(options))
    if (!path->empty()) check_writable(*path, path == &options.csv);
}

}  // namespace jumar::report
