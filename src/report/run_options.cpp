#include "report/run_options.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/files.h"
#include "base/spelling.h"
#include "base/text.h"
#include "report/config.h"
#include "report/json.h"

namespace jumar::report {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_config() {
  std::error_code error;
  for (fs::path folder = fs::current_path(error);; folder = folder.parent_path()) {
    if (fs::is_regular_file(folder / base::kConfigName, error)) return folder / base::kConfigName;
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

void check_writable(const fs::path& path, bool is_folder) {
  std::error_code error;
  fs::path existing = fs::absolute(path, error);
  const bool exists = fs::exists(existing, error);
  while (existing.has_relative_path() && !fs::exists(existing, error)) existing = existing.parent_path();
  const auto reject = [&](std::string_view why) {
    throw base::InputError(fmt::format("cannot write {}: {}", path.string(), why));
  };
  // `jumar run --fix kernel.asc main.cpp` is an easy slip.
  constexpr std::array kSources = {".asc", ".cce", ".c",  ".cc",   ".cpp", ".cxx",
                                   ".h",   ".hpp", ".py", ".tile", ".toml"};
  if (exists && std::ranges::count(kSources, base::lower_case(path.extension().string())) > 0)
    reject("it is a source; an option that writes a file takes that file's name, as in `--fix fix.patch`");
  const bool needs_folder = is_folder || !exists;
  if (fs::is_directory(existing, error) != needs_folder)
    reject(std::strerror(needs_folder ? ENOTDIR : EISDIR));
  if (access(existing.c_str(), W_OK) != 0) reject(std::strerror(errno));
}

}  // namespace

base::Options default_options() {
  base::Options options;
  if (const std::optional<fs::path> config = find_config()) read_config(*config, options);
  if (const char* variable = std::getenv(base::kOptionsVariable); variable && *variable)
    base::parse_options(base::split_words(variable, base::Quoting::Shell, base::kOptionsVariable),
                        base::kOptionsVariable, options);
  // The enclosing `jumar run` writes these from every process's findings.
  if (std::getenv(base::kReportFolderVariable)) options.report = options.sarif = options.fix = "";
  return options;
}

void check_files(const base::Options& options) {
  if (!options.baseline.empty()) read_report(options.baseline);
  for (const std::string* path : base::outputs_of(options))
    if (!path->empty()) check_writable(*path, path == &options.csv);
}

}  // namespace jumar::report
