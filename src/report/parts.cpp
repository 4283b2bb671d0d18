#include "report/parts.h"

#include <unistd.h>

#include <chrono>

#include "base/files.h"
#include "report/journal.h"
#include "report/json.h"

namespace jumar::report {
namespace {

namespace fs = std::filesystem;

// Removing this file tells that a part was lost. Unlike writing one, that works on a full disk.
constexpr const char* kNothingLost = "nothing-lost";

}  // namespace

void expect_parts(const fs::path& folder) { base::write_file(folder / kNothingLost, ""); }

fs::path new_part_path(const fs::path& folder) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return folder / fmt::format("{:020}-{}.json", std::chrono::nanoseconds(now).count(), getpid());
}

bool save_part(const fs::path& path, const Report& part) {
  std::error_code ignored;
  if (!fs::is_directory(path.parent_path(), ignored)) return false;
  const bool saved = base::attempt([&] { base::write_file(path, to_json(part, JsonForm::Part)); });
  if (!saved) fs::remove(path.parent_path() / kNothingLost, ignored);
  return saved;
}

Report collect(const fs::path& folder) {
  std::error_code ignored;
  const std::set<fs::path> files(fs::directory_iterator(folder, ignored), fs::directory_iterator());
  Report report{.incomplete = !fs::exists(folder / kNothingLost, ignored)};
  for (const fs::path& file : files) {
    if (file.extension() == Journal::kExtension) merge(report, Journal::read(file));
    if (file.extension() == ".json" && !base::attempt([&] { merge(report, read_report(file)); }))
      report.incomplete = true;
  }
  return report;
}

}  // namespace jumar::report
