#include "report/parts.h"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <sstream>

#include "report/files.h"
#include "report/json.h"

namespace jumar::report {
namespace {

namespace fs = std::filesystem;

// Removing this file tells that a part was lost. Unlike writing one, that works on a full disk.
constexpr const char* kNothingLost = "nothing-lost";
// A line for each launch, "CHECKED BLOCKS NAME", and an empty one after it if it was completed.
constexpr const char* kJournal = ".launches";

fs::path journal_of(fs::path part) { return part.replace_extension(kJournal); }

// The file is not kept open, since a program may close descriptors that it does not know. A failure is left
// for save_part() to meet.
void append_to_journal(const fs::path& part, std::string_view text) {
  const int journal = open(journal_of(part).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (journal < 0) return;
  std::ignore = write(journal, text.data(), text.size());
  close(journal);
}

Report read_journal(const fs::path& file) {
  Report report;
  std::istringstream lines(read_file(file).value_or(""));
  for (std::string line; std::getline(lines, line);) {
    Kernel kernel{.completed = false};
    std::istringstream fields(line);
    if (std::getline(fields >> kernel.checked >> kernel.blocks >> std::ws, kernel.name))
      report.kernels.push_back(std::move(kernel));
    else if (line.empty() && !report.kernels.empty())
      report.kernels.back().completed = true;
  }
  return report;
}

}  // namespace

void expect_parts(const fs::path& folder) { write_file(folder / kNothingLost, ""); }

fs::path new_part_path(const fs::path& folder) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return folder / fmt::format("{:020}-{}.json", std::chrono::nanoseconds(now).count(), getpid());
}

bool save_part(const fs::path& path, const Report& part) {
  std::error_code ignored;
  if (!fs::is_directory(path.parent_path(), ignored)) return false;
  const bool saved = attempt([&] { write_file(path, to_json(part, JsonForm::Part)); });
  fs::remove(saved ? journal_of(path) : path.parent_path() / kNothingLost, ignored);
  return saved;
}

void journal_launch(const fs::path& part, const Kernel& kernel) {
  append_to_journal(part, fmt::format("{:d} {} {}\n", kernel.checked, kernel.blocks, kernel.name));
}

void journal_completion(const fs::path& part) { append_to_journal(part, "\n"); }

Report collect(const fs::path& folder) {
  std::error_code ignored;
  const std::set<fs::path> files(fs::directory_iterator(folder, ignored), fs::directory_iterator());
  Report report{.incomplete = !fs::exists(folder / kNothingLost, ignored)};
  for (const fs::path& file : files) {
    if (file.extension() == kJournal) merge(report, read_journal(file));
    if (file.extension() == ".json" && !attempt([&] { merge(report, read_report(file)); }))
      report.incomplete = true;
  }
  return report;
}

}  // namespace jumar::report
