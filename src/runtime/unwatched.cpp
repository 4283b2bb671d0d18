#include "runtime/unwatched.h"

#include <mutex>
#include <utility>

#include "jumar/abi/locals.h"

namespace jumar {
namespace {

// Files are noted as the program is loaded, when there is no session yet.
constinit std::mutex unwatched_mutex;

std::set<std::string>& unwatched_files() {
  static auto& files = *new std::set<std::string>;
  return files;
}

}  // namespace

void abi::note_unwatched_locals(const char* file) {
  const std::scoped_lock lock(unwatched_mutex);
  unwatched_files().insert(file);
}

void runtime::report_unwatched_locals(diag::FindingLog& findings) {
  const std::scoped_lock lock(unwatched_mutex);
  for (const std::string& file : std::exchange(unwatched_files(), {}))
    findings
        .add(FindingKind::Unchecked, Severity::Warning, {file, {}, {}}, "",
             "local variables in {} and its headers are not checked for undefined values", file)
        .note("the file does not compile with Jumar's watch on one of its declarations")
        .fix("give its variables and objects an initialiser, such as `{}`");
}

}  // namespace jumar
